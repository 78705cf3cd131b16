import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { STRIPPED, WITH_DEBUG_INFO } from "../project/support.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";
import { scratch } from "../support/programs.ts";

const { model } = Project.openSync(WITH_DEBUG_INFO);
const main = model.functions.named("main");

test("functions lists prototypes and attributes", () => {
  const { text, data } = model.getArtifact("functions");
  expect(data.length).toBe(model.functions.length);
  expect(text).toMatch(/^0x10c0 +\d+ +int main\(int argc, char \*\*argv\)$/m);
  expect(text).toMatch(/_start\(.*\) \[NoReturn\]$/m);
});

test("strings names the functions that use each", () => {
  expect(main.getArtifact("strings").data).toContainEqual({
    address: "0x20d9",
    text: "nails",
    functions: ["main"],
  });
  expect(model.getArtifact("strings").text).toContain('"out of memory\\n"');
});

test("xrefs finds calls, taken addresses, reads and pointers in data", () => {
  const kindsOf = (entity) => entity.getArtifact("xrefs").data.map(({ from, kind }) => `${from} ${kind}`);
  expect(kindsOf(model.functions.named("inventory_check"))).toEqual(["main call"]);
  expect(kindsOf(main)).toEqual(["_start address"]);
  expect(kindsOf(model.importedDynamicFunctions.get("printf"))).toContain("main call");
  expect(kindsOf(model.functions.named("frame_dummy"))).toEqual([expect.stringMatching(/ pointer$/)]);
  expect(model.getArtifact("xrefs").data).toContainEqual(expect.objectContaining({ kind: "write" }));
});

test("disassemble names what the code refers to, and keeps a comment's text harmless", () => {
  main.comment = "first\nsecond \u001b[31m";
  const { text } = main.getArtifact("disassemble");
  main.comment = "";
  expect(text).toMatch(/^; first\n; second .*\nmain:\n {2}0x10c0 {2}push r15\n/);
  expect(text).not.toContain("\u001b");
  expect(text).toMatch(/lea rsi, \[0x20d9\] +; "nails"$/m);
  expect(text).toMatch(/call 0x\w+ +; inventory_check$/m);
});

test("cfg's edges join its blocks, which do not overlap", () => {
  const graphs = model.getArtifact("cfg").model;
  expect(graphs.verify()).toEqual([]);
  for (const { entry, blocks } of graphs.functions) {
    const reached = new Set([entry]);
    for (const start of reached) for (const { target } of blocks.get(start).successors) reached.add(target);
    expect(reached.size).toBe(blocks.length);
    const spans = blocks.flatMap(({ start, size }) => [
      Number.parseInt(start, 16),
      Number.parseInt(start, 16) + size,
    ]);
    expect(spans).toEqual(spans.toSorted((left, right) => left - right));
  }
  const calls = graphs.functions.flatMap(({ blocks }) => blocks.flatMap((block) => block.calls));
  expect(calls.find(({ name }) => name === "exit")).toMatchObject({ isImport: true, neverReturns: true });
});

test("the page's commands give what it shows", () => {
  const cwd = scratch();
  copyFileSync(STRIPPED, join(cwd, "inventory-stripped"));
  const { commands } = examplesOf("internals/discovery.md");
  expect(commands.length).toBe(4);
  for (const { line, output } of commands) {
    const shown = output.replace(/\.\.\.\n$/, "");
    expect(runExample(line, cwd).slice(0, shown.length)).toBe(shown);
  }
});
