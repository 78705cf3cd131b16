// The workbench's server as any program on the machine sees it.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { expect, test } from "vitest";
import { analysed, STRIPPED } from "../project/support.ts";
import { attemptOsteon, scratch } from "../support/programs.ts";
import { served } from "./support.ts";

const stored = analysed(STRIPPED);
const url = new URL((await served([stored.output])).url);
const JSON_TYPE = { "content-type": "application/json" };
const RENAME = { operation: "rename", subject: { place: "function/sub_1370" }, operands: ["reorder"] };

function send(path, { headers = {}, body } = {}) {
  const method = body === undefined ? "GET" : "POST";
  return new Promise((resolve, reject) =>
    request({ host: url.hostname, port: url.port, path, method, headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await readAll(response) }),
    )
      .on("error", reject)
      .end(body),
  );
}

const post = (name, body, headers = {}, query = url.search) =>
  send(`/api/${name}${query}`, { headers: { ...JSON_TYPE, ...headers }, body: JSON.stringify(body) });
const ask = async (name, body) => JSON.parse((await post(name, body)).text);

test("the first line is a URL on the loopback address, with a long token", async () => {
  expect(url.href).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}$/);
  const { status, headers, text } = await send(`/${url.search}`);
  expect([status, headers["content-security-policy"]]).toEqual([200, "frame-ancestors 'none'"]);
  expect(text).toMatch(/default-src 'none'; script-src 'sha256-[^']+';.* connect-src 'self'/);
});

test("nothing is read or changed with no token, or from another origin or host", async () => {
  const before = stored.text();
  const wrong = `?token=${"0".repeat(48)}`;
  const replies = await Promise.all([
    ...["/", "/status", `/${wrong}`, "/?token=", "/?ticket="].map((path) => send(path)),
    ...["", wrong].map((query) => post("edit", RENAME, {}, query)),
    ...["http://other.example", "null", "http://127.0.0.1:1"].map((origin) =>
      post("edit", RENAME, { origin }),
    ),
    post("edit", RENAME, { host: `other.example:${url.port}` }),
  ]);
  expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 403));
  expect(stored.text()).toBe(before);
});

test("no file is served", async () => {
  for (const path of ["/model.yml", "/../model.yml", stored.binary, "/%2e%2e/package.json"])
    expect((await send(`${path}${url.search}`)).status, path).toBe(404);
  expect((await post("constructor", {})).status).toBe(404);
});

test("a bad request is refused with its cause, and the server goes on", async () => {
  const replies = [
    await post("search", { query: "a".repeat(1 << 20) }),
    await post("edit", RENAME, { "content-type": "text/plain" }),
    await send(`/api/page${url.search}`, { headers: JSON_TYPE, body: "{" }),
    await post("edit", { operation: "run", operands: [] }),
    await post("bytes", { address: "0x1000", size: 1 << 30 }),
  ];
  expect(replies.map(({ status }) => status)).toEqual([413, 415, 400, 400, 400]);
  expect((await ask("page", { place: "function/mian" })).error).toContain("main");
  expect((await ask("page", { place: "function/main" })).answer.page.text).toContain("int main(");
});

test("an anchor that makes no sense is never an internal error", async () => {
  const anchors = [
    ...["", "/", "function", "struct/%", "string/0x1370", "address/x", "address/0xffffffffffffffffff"],
    ...["toString/x", "function/main/no/more", "address/0x1371"],
  ].map((place) => ({ place }));
  for (const path of [
    "",
    "/",
    "/Functions",
    "/Functions/x",
    "/TypeDefinitions/1-x/Fields",
    "/History/Edits/0",
  ])
    anchors.push({ place: "function/main", path });
  for (const name of ["page", "locate", "describe", "instructions", "related", "uses", "evidence"])
    for (const anchor of anchors) {
      const { status, text } = await post(name, { ...anchor, from: 0 });
      expect(status, `${name} ${JSON.stringify(anchor)} ${text}`).toBe(200);
    }
});

test("a declaration reads no file", async () => {
  const header = join(scratch({ "private.h": "struct hidden { int x; };" }), "private.h");
  const { error } = await ask("edit", { operation: "declare", operands: [`#include "${header}"`] });
  expect(error).toMatch(/include/);
  expect(stored.text()).not.toContain("hidden");
});

test("a struct that is edited as C under another name is renamed, and none is left over", async () => {
  const structs = () => stored.open().model.typeDefinitions.filter(({ kind }) => kind === "StructDefinition");
  const [before, code] = [
    structs().length,
    (await ask("page", { place: "function/sub_1370" })).answer.page.text,
  ];
  const names = new Set(code.match(/struct_\w+/g));
  expect(names.size).toBe(2);
  for (const [index, name] of [...names].entries()) {
    const subject = { place: `struct/${name}` };
    const { declaration } = (await ask("describe", subject)).answer;
    const declare = (text) => ask("edit", { operation: "declare", subject, operands: [text] });
    // Everywhere, or in its head alone.
    const renamed = declaration.replace(new RegExp(name, index === 0 ? "" : "g"), `named_${index}`);
    expect((await declare(`struct other { int x; };\n${renamed}`)).error).toContain("rename it first");
    expect((await declare(renamed)).error).toBeUndefined();
    expect((await ask("page", { place: "function/sub_1370" })).answer.page.text).toContain(
      `named_${index} *`,
    );
  }
  expect(structs()).toHaveLength(before);
});

test("an edit that would be skipped, or that cannot apply, is refused with the cause", async () => {
  const before = stored.text();
  const skipped = await ask("edit", { operation: "declare", operands: ["enum e { A }; int mian(void);"] });
  expect(skipped.error).toMatch(/no function "mian"[\s\S]*Nothing was stored/);
  expect((await ask("edit", { ...RENAME, subject: { place: "string/0x2008" } })).error).toContain(
    "has no name",
  );
  expect(stored.text()).toBe(before);
});

test("another writer's change is told of, even while requests are waiting", async () => {
  const revision = async () => (await ask("cancel", {})).answer.revision;
  await ask("edit", RENAME);
  const before = await revision();
  let isBusy = true;
  const readers = Array.from({ length: 12 }, async () => {
    while (isBusy) await ask("overview", {});
  });
  stored.editText((text) => text.replace("Name: reorder", "Name: by_editor"));
  await expect
    .poll(revision, { timeout: 30_000 })
    .not.toBe(before)
    .finally(() => (isBusy = false));
  await Promise.all(readers);
});

test("a busy port and a missing target are plain errors", () => {
  const failure = (...args) => attemptOsteon(["open", ...args, "--no-browser"]);
  expect(failure(stored.output, "--port", url.port)).toMatchObject({ status: 1, stderr: /another program/ });
  expect(failure(join(stored.folder, "none"))).toMatchObject({ status: 1, stdout: "" });
});

test.skipIf(process.platform === "win32")(
  "the browser's arguments hold a ticket that works once",
  async () => {
    const folder = scratch({ browser: '#!/bin/sh\necho "$1" > "$0.part" && mv "$0.part" "$0.url"\n' });
    const [program, written] = ["browser", "browser.url"].map((name) => join(folder, name));
    chmodSync(program, 0o755);
    const own = await served([stored.output], { env: { BROWSER: program } });
    await expect.poll(() => existsSync(written), { timeout: 30_000 }).toBe(true);
    const ticket = readFileSync(written, "utf8").trim();
    expect(ticket).not.toContain(new URL(own.url).searchParams.get("token"));
    expect((await fetch(ticket)).url).toBe(own.url);
    expect((await fetch(ticket)).status).toBe(403);
  },
);
