// Drives `osteon mcp` with the SDK's own client.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { PAGE_CHARACTERS, pageOf } from "../../src/serve/mcp/paging.ts";
import { analysed, codeOf, STRIPPED } from "../project/support.ts";
import { attemptOsteon, OSTEON, osteon, scratch } from "../support/programs.ts";

const clients = [];
afterAll(() => Promise.all(clients.map((client) => client.close())));

async function connect(args, cwd) {
  const client = new Client({ name: "test", version: "1" });
  clients.push(client);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [OSTEON, "mcp", ...args], cwd }),
  );
  const called = new Set();
  const send = async (name, input, isError) => {
    called.add(name);
    const result = await client.callTool({ name, arguments: input });
    const text = result.content.map((part) => part.text).join("\n");
    expect(result.isError ?? false, text).toBe(isError);
    return text;
  };
  return {
    tools: (await client.listTools()).tools,
    called,
    call: (name, input = {}) => send(name, input, false),
    refused: (name, input = {}) => send(name, input, true),
  };
}

describe("on a project", async () => {
  const { output, open, text } = analysed(STRIPPED);
  const { tools, called, call, refused } = await connect([output]);
  const struct = /struct_\w+/.exec(await call("decompile", { functions: ["0x1370"] }))[0];

  test("an agent finds its way", async () => {
    expect(await call("overview")).toMatch(/architecture +x86_64[\s\S]*\nmain +0x/);
    expect(await call("search", { query: "DELIVERS days" })).toMatch(/string +0x\w+ +"only %g/);
    expect(await call("search", { query: "00001375" })).toMatch(/function +0x1375 +sub_1370/);
    expect(await call("search", { query: "", kind: "import" })).not.toContain("function");
    expect(await call("disassemble", { functions: ["sub_1420"] })).toContain("mov rcx, rdi");
    expect(await call("uses", { target: `${struct}.0x48` })).toMatch(/sub_1370 +read/);
    expect(await call("calls", { callee: "printf" })).toMatch(/sub_1370 +"only %g.*", \?/);
    expect(await call("types", { names: [struct] })).toContain(`struct ${struct} {`);
    expect(await call("types", { names: [struct], evidence: true })).toContain("Offset: 72");
    expect(await call("data", { address: "0", size: 4 })).toMatch(/7f 45 4c 46 +\.ELF/);
    expect(await call("data", { address: "0x4070" })).toMatch(/\n0x4070 +(00 ){16} +\.{16}$/);
    expect(await call("data")).toContain("stderr");
    const ends = { sources: [{ function: "calloc" }], sinks: [{ function: "free", argument: 1 }] };
    expect(await call("flows", ends)).toMatch(/Flow 1:\n.*Source calloc[\s\S]*Sink free/);
  });

  test("it names a function, a struct and its fields, under its own name", async () => {
    await call("edit", {
      edits: [
        ["rename", "sub_1370", "reorder"],
        ["rename", struct, "item"],
        ["rename", "item.0x48", "supplier"],
        ["rename", "item.0x10", "title"],
      ],
    });
    await call("analyze");
    expect(codeOf(open(), "reorder")).toMatch(/reorder\(struct item \*[\s\S]*->supplier[\s\S]*->title/);
    expect(text().match(/Author: agent/g)).toHaveLength(4);
    expect(await call("history")).toMatch(/agent +set +\/Functions\/0x1370:Code_x86_64\/Name +"reorder"/);
  });

  test("it sees what a person does, and undoes only its own edits", async () => {
    await call("declare", { c: "enum colour { RED, GREEN };" });
    expect(await call("search", { query: "green" })).toMatch(/constant +GREEN/);
    osteon(["edit", output, "rename", "sub_1420", "by_hand"]);
    await call("undo");
    expect(await call("search", { query: "green" })).toContain("Nothing matches");
    expect(await call("decompile", { functions: ["by_hand"] })).toContain("by_hand(");
    expect(await call("history")).toMatch(/\n +set +\S+ +"by_hand"/);
  });

  test("a person undoes all that it did", async () => {
    await call("edit", { edits: [["comment", "by_hand", "Shelves it."]] });
    osteon(["edit", output, "undo", "agent"]);
    expect(text()).not.toMatch(/reorder|supplier|Shelves|Author/);
    expect(text()).toContain("by_hand");
    expect(await refused("undo")).toContain("nothing by agent to undo");
    osteon(["edit", output, "redo"]);
    expect(text()).toMatch(/reorder[\s\S]*Author: agent/);
  });

  test("an error says what to try, and changes nothing", async () => {
    const before = text();
    expect(await refused("decompile", { functions: ["mian"] })).toMatch(/"main"[\s\S]*search/);
    const edits = [
      ["rename", "by_hand", "lost"],
      ["rename", "nowhere", "x"],
    ];
    expect(await refused("edit", { edits })).toMatch(/operation 2[\s\S]*Nothing was changed/);
    expect(await refused("data", { address: "0x99999999" })).toContain("0x99999999");
    const ends = { sources: [{ function: "caloc" }], sinks: [{ function: "free", argument: 1 }] };
    expect(await refused("flows", ends)).toContain('did you mean "calloc"');
    expect(await refused("overview", { offset: 9999 })).toContain("smaller offset");
    const header = join(scratch({ "secret.h": "struct secret { int a; };" }), "secret.h");
    for (const c of [`#include "${header}"`, `/* */ #include "${header}"`, `\uFEFF#include "${header}"`])
      expect(await refused("declare", { c })).toContain("includes are not read");
    expect(text()).toBe(before);
  });

  test("every tool was called", () => {
    expect([...called].sort()).toEqual(tools.map(({ name }) => name).sort());
  });
});

test("edits of a binary go to a project", async () => {
  const folder = scratch();
  const { call } = await connect([STRIPPED], folder);
  await call("edit", { edits: [["rename", "sub_1370", "reorder"]] });
  expect(osteon(["decompile", join(folder, "inventory-stripped.osteon"), "reorder"])).toContain("reorder(");
});

test("--read-only offers no edits, and writes nothing", async () => {
  const folder = scratch();
  const { tools, call } = await connect(["--read-only", STRIPPED], folder);
  expect(tools.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
  await expect(call("edit", { edits: [["rename", "main", "x"]] })).rejects.toThrow(/edit/);
  expect(await call("overview")).toContain("in memory only");
  expect(readdirSync(folder)).toEqual([]);
});

test("a target that is not there is refused at once", () => {
  const cwd = scratch();
  expect(attemptOsteon(["mcp", "nowhere"], { cwd })).toMatchObject({ status: 1, stdout: "" });
  expect(existsSync(join(cwd, "nowhere.osteon"))).toBe(false);
});

test("pages are bounded, and together give every line", () => {
  const lines = fc.array(fc.integer({ min: 1, max: 1500 }), { minLength: 1, maxLength: 200, size: "max" });
  const property = fc.property(lines, (lengths) => {
    const text = lengths.map((length, index) => `${index}`.padEnd(length, "x")).join("\n");
    const pages = [];
    for (let offset = 0; offset !== undefined; ) {
      const [, page, next] = /^(.*?)(?:\n\[Lines .* offset (\d+)\.\])?$/s.exec(pageOf(text, offset));
      expect(page.length).toBeLessThanOrEqual(PAGE_CHARACTERS);
      pages.push(page);
      offset = next && Number(next);
    }
    expect(pages.join("\n")).toBe(text);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});
