// What a plug-in's pass can do to a function, and what it cannot.
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { analysed, codeOf } from "./support.ts";

const stored = analysed();
const first = ({ code }, opcode, name) =>
  code.values.find((value) => value.opcode === opcode && (name === undefined || value.name === name));
const on = (name, rewrite) => ({
  name: "test",
  rewrite: (rewriter) => rewriter.function.name === name && rewrite(rewriter),
});
const open = (...plugins) => Project.openSync(stored.output, { plugins });
const rewritten = (name, rewrite) => codeOf(open(on(name, rewrite)), name);

test.each([
  ["replace a parameter", "location_assign", (r) => r.replace(r.code.parameters[2], 7), "shelf = 3"],
  [
    "name a value that had no variable",
    "location_assign",
    (r) => r.name(first(r, "zext"), "the shelf"),
    / the_shelf = /,
  ],
  [
    "comment",
    "location_assign",
    (r) => r.comment(first(r, "load"), "Here. */"),
    /Here. \* \/.*\n.*items_on_shelf/,
  ],
  ["remove a store", "location_assign", (r) => r.remove(first(r, "store")), /^(?!.*->shelf = )/s],
  [
    "pass a function's address",
    "inventory_clear",
    (r) => r.replace(first(r, "call").operands[1], r.model.functions.named("main")),
    /main/,
  ],
  [
    "decide a branch",
    "inventory_clear",
    (r) =>
      r.decide(
        first(r, "branch"),
        !first(r, "branch").block.successors[0].values.some(({ opcode }) => opcode === "phi"),
      ),
    /^(?!.*free\()/s,
  ],
])("a pass can %s", (_, name, rewrite, expected) => {
  expect(codeOf(stored.project, name)).not.toMatch(expected);
  expect(rewritten(name, rewrite)).toMatch(expected);
});

test("a comment outlasts its instruction, and a later pass sees the optimised result of an earlier one", () => {
  let opcodes = [];
  const fold = on("location_assign", (rewriter) => {
    rewriter.comment(first(rewriter, "srem"), "Was a remainder.");
    rewriter.replace(first(rewriter, "srem"), 1);
  });
  const look = on("location_assign", ({ code }) => {
    opcodes = code.values.map(({ opcode }) => opcode);
  });
  expect(codeOf(open(fold, look), "location_assign")).toContain("Was a remainder.");
  expect(opcodes).toContain("store");
  expect(opcodes).not.toContain("mul");
});

test.each([
  [(r) => r.replace(first(r, "trunc"), 256), "256 does not fit in i8"],
  [(r) => r.replace(first(r, "trunc"), first(r, "srem")), "i32 cannot replace one of i8"],
  [(r) => r.replace(first(r, "srem"), first(r, "load")), "its edits leave the code invalid"],
  [(r) => r.remove(first(r, "srem")), "has been deleted"],
  [(r) => r.decide(first(r, "return"), true), "only a branch or a switch"],
  [(r) => r.comment(r.code.parameters[0], "a"), "has no place in the code"],
  [(r) => r.name(r.function.code().values[4], "a"), "expected a value of the rewriter's code"],
  [(r) => r.function.tags.add("seen"), "it changed the model"],
  [(r) => r.nothing(), "is not a function"],
])("a mistake names the pass and the function: %s", (rewrite, message) => {
  expect(() => rewritten("location_assign", rewrite)).toThrow(
    new RegExp(`^pass "test" on location_assign failed: .*${message}`),
  );
});

test("results with and without a pass never mix, and follow what the pass reads", () => {
  const mark = on("main", (rewriter) => {
    const hasMark = rewriter.function.decompile().text.includes("Mark");
    rewriter.comment(first(rewriter, "call"), `Mark ${rewriter.model.metadata.get("count")} ${hasMark}`);
  });
  expect(codeOf(open(mark))).toContain("Mark undefined false");
  expect(codeOf(stored.open())).not.toContain("Mark");
  const project = open(mark);
  for (const count of [1, 2]) {
    project.model.metadata.set("count", count);
    expect(codeOf(project)).toContain(`Mark ${count} false`);
  }
});

test("a call tree has each function once, nearest first, and decompile prints it", () => {
  const { model } = stored.project;
  const main = model.functions.named("main");
  const tree = main.callTree();
  const direct = main.callees().filter((callee) => "entry" in callee);
  expect(tree.slice(0, direct.length + 1)).toEqual([main, ...direct]);
  expect(tree.length).toBeGreaterThan(direct.length + 1);
  expect(main.decompile({ callTree: true }).text).toBe(codeOf(stored.project, ...tree));
});
