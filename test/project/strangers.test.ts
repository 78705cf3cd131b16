import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attemptOsteon, osteon, run, scratch } from "../support/programs.ts";
import { analysed, STRIPPED } from "./support.ts";

const HOSTILE = "a\x1b[31m\x9b\r\u202eb";
const RAW = /[^\P{Cc}\n\t]|\p{Bidi_Control}/u;
const cached = (output) => readdirSync(join(output, "cache")).find((name) => name.startsWith("decompile"));

test("nothing is written through a link in the cache, or in its place", () => {
  const { folder, output, open } = analysed(STRIPPED);
  const [cache, outside] = [join(output, "cache"), join(folder, "outside")];
  mkdirSync(outside);
  writeFileSync(join(outside, "file"), "precious");
  const { text } = open().getArtifact("decompile");
  for (const name of readdirSync(cache)) {
    rmSync(join(cache, name));
    symlinkSync(join(outside, name === ".gitignore" ? "new" : "file"), join(cache, name));
  }
  expect(open().getArtifact("decompile").text).toBe(text);
  rmSync(cache, { recursive: true });
  symlinkSync(outside, cache);
  expect(open().getArtifact("decompile").text).toBe(text);
  expect(readdirSync(outside)).toEqual(["file"]);
  expect(readFileSync(join(outside, "file"), "utf8")).toBe("precious");
});

test("a cache is believed only by the user who wrote it", () => {
  const { output } = analysed(STRIPPED);
  const [ours, theirs] = [scratch(), scratch()];
  const cacheAfter = (XDG_CACHE_HOME) => {
    osteon(["decompile", output], { env: { ...process.env, XDG_CACHE_HOME } });
    return readFileSync(join(output, "cache", cached(output)), "latin1");
  };
  const first = cacheAfter(theirs);
  expect(cacheAfter(theirs) === first).toBe(true);
  expect(cacheAfter(ours) === first).toBe(false);
});

test("a pipe is refused as a model, and ignored in the cache", () => {
  const { output, open } = analysed(STRIPPED);
  const { text } = open().getArtifact("decompile");
  const asPipe = (path) => {
    rmSync(path);
    run("mkfifo", [path]);
  };
  asPipe(join(output, "cache", cached(output)));
  expect(osteon(["decompile", output], { timeout: 60_000 })).toBe(text);
  asPipe(join(output, "model.yml"));
  expect(attemptOsteon(["decompile", output], { timeout: 60_000 }).stderr).toContain("a pipe or a device");
});

test("control and direction characters are spelled out wherever text leaves", () => {
  const { project, output } = analysed(STRIPPED);
  const fn = project.model.functions.named("main");
  Object.assign(fn, { name: HOSTILE, comment: HOSTILE, failure: HOSTILE });
  project.commit();
  for (const name of ["decompile", "header", "functions", "disassemble", "evidence"])
    expect(project.getArtifact(name).text, name).not.toMatch(RAW);
  expect(() => project.rename(HOSTILE.slice(1), "x")).toThrow(/\\u001b\[31m\\u009b\\u000d\\u202e/);
  expect(osteon(["artifact", "functions", output, "--color"])).not.toMatch(RAW);
  const json = osteon(["artifact", "functions", output, "--json"]);
  expect(json).not.toMatch(RAW);
  expect(JSON.stringify(JSON.parse(json))).toContain(JSON.stringify(HOSTILE));
  const coloured = attemptOsteon(["decompile", output, "--color"]);
  expect(coloured.stdout).toContain("\x1b[35m");
  expect(coloured.stdout).not.toContain("\x1b[31m");
  expect(coloured.stderr).not.toMatch(RAW);
});
