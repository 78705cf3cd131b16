import { describe, expect, test } from "vitest";
import { integer } from "../../src/c/tree/conversions.ts";
import { reference } from "../../src/c/tree/expressions.ts";
import { I32, U64 } from "../../src/c/tree/types.ts";
import { Local } from "../../src/decompile/emit/locals.ts";
import { verified } from "../../src/decompile/inspect/verify.ts";
import { schedule } from "../../src/decompile/pass.ts";
import { C_PASSES } from "../../src/decompile/passes.ts";
import { FlowGraph } from "../../src/decompile/structure/flow-node.ts";
import { parseModule } from "../../src/ir/text/parse.ts";
import { Project } from "../../src/project/project.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { attempt } from "../support/programs.ts";
import { decompileIr } from "./support.ts";

/** A rotated loop with a guard, and a merged return. */
const SUM = `function "sum"(%p:i64, %n:i64) -> i32 {
entry:
  %empty:bool = sle %n, 0:i64
  branch %empty, done, loop
loop:
  %i:i64 = phi entry 0, loop %next
  %total:i32 = phi entry 0, loop %more
  %next:i64 = add %i, 1
  %bytes:i64 = mul %i, 4
  %address:i64 = add %p, %bytes
  %item:i32 = load %address
  %more:i32 = add %total, %item
  %again:bool = slt %next, %n
  branch %again, loop, done
done:
  %result:i32 = phi entry 0, loop %more
  return %result
}
`;

test("one small function, after each pass that changes it", async () => {
  const dumps = [];
  const afterPass = ({ name }, dump) => dumps.push({ name, text: dump() });
  const decompile = (options) => decompileIr(parseModule(SUM, "sum.ir").functions[0], new Map(), options);
  const text = decompile({ audit: true, afterPass });
  expect(dumps.map(({ name }) => name)).toEqual(C_PASSES.map(({ name }) => name));
  expect([text, dumps.at(-1).text]).toEqual([decompile({}), text]);
  const changes = dumps.filter((dump, index) => dump.text !== dumps[index - 1]?.text);
  await expect(changes.map((dump) => `; after ${dump.name}\n${dump.text}`).join("\n")).toMatchFileSnapshot(
    "fixtures/sum-after-each-pass.txt",
  );
});

describe("the order of the table", () => {
  const named = (name) => C_PASSES.find((pass) => pass.name === name);
  const movedBefore = (moved, other) =>
    C_PASSES.filter((pass) => pass !== moved).flatMap((pass) => (pass === other ? [moved, pass] : [pass]));

  test("a pass is refused before any that it must follow", () => {
    for (const pass of C_PASSES)
      for (const earlier of Object.keys(pass.after ?? {}))
        expect(() => schedule(movedBefore(pass, named(earlier)))).toThrow(`cannot add step "${pass.name}"`);
  });

  test("the refusal gives the reason", () => {
    expect(() => schedule(movedBefore(named("unrotate-loops"), named("merge-twins")))).toThrow(
      '"merge-twins" (a loop whose test was copied has several latches), which has not been added',
    );
  });

  test("a pass needs what is already given, and not yet used up", () => {
    expect(() => schedule([named("build-graph")])).toThrow("there is no variables at that point");
    expect(() => schedule([...C_PASSES, named("sink-steps")])).toThrow("there is no code at that point");
  });
});

describe("the verifier names the pass that leaves", () => {
  const giving = (gives, product, others) => () =>
    verified({ name: "careless", gives, run: () => product }).run({ ...others });
  const one = integer(1, I32);
  const local = new Local(I32, 8);
  const declaration = { kind: "declaration", variable: local };
  const use = { kind: "return", value: reference(local) };
  const label = { kind: "label", label: "here" };
  const mixed = { kind: "binary", type: I32, operator: "+", left: one, right: integer(1, U64) };

  test.each([
    ["here is not defined", [{ kind: "goto", label: "here" }]],
    ["here is defined twice", [label, label]],
    ["a break has nowhere to go", [{ kind: "if", condition: one, body: [{ kind: "break" }], otherwise: [] }]],
    [
      "a continue has nowhere to go",
      [{ kind: "switch", value: one, cases: [{ values: [1n], body: [{ kind: "continue" }] }] }],
    ],
    ["a case is repeated", [{ kind: "switch", value: one, cases: [{ values: [1n, 1n], body: [] }] }]],
    [
      "a local is used where it is not declared",
      [{ kind: "while", condition: one, body: [declaration] }, use],
    ],
    ["a local is declared twice", [declaration, declaration]],
    [".*\\+", [{ kind: "return", value: mixed }]],
  ])("a tree where %s", (problem, body) => {
    expect(giving("body", body, { locals: [] })).toThrow(new RegExp(`^careless: ${problem}`));
  });

  test.each([
    ["it has 1 successors for 2 exits", (node) => Object.assign(node, { condition: one })],
    ["it goes on after a return", (node) => node.statements.push(use)],
    ["it leads to the entry", (node) => node.successors.fill(node)],
  ])("a flow graph where %s", (problem, spoil) => {
    const graph = new FlowGraph();
    graph.add(0).successors.push(graph.add(1));
    expect(giving("graph", graph)).not.toThrow();
    spoil(graph.nodes[0]);
    expect(giving("graph", graph)).toThrow(`careless: n0: ${problem}`);
  });
});

test.each(["inventory", "inventory-stripped"])("all of %s verifies, and looking changes nothing", (name) => {
  const warnings = [];
  const project = Project.openSync(packagePath("examples", name), {
    jobs: 1,
    warn: (text) => warnings.push(text),
  });
  const { text, data } = project.getArtifact("decompile", [], { audit: true, dumps: true });
  expect(warnings).toEqual([]);
  expect(text).toBe(project.getArtifact("decompile").text);
  expect(data).toHaveLength(project.model.functions.length * C_PASSES.length);
  expect(data.findLast((row) => row.function === "main" && row.text).text).toMatch(/^int main\(/m);
  project.close();
});

test("the command line lists the passes, and shows their dumps and times", () => {
  const osteon = (line) =>
    attempt(process.execPath, [packagePath("dist", "osteon.js"), ...line.split(" ")], {
      cwd: packagePath("examples"),
    });
  expect(osteon("list c-passes").stdout.trim().split("\n")).toHaveLength(C_PASSES.length);
  const shown = osteon("decompile inventory item_quantity --audit --print-after-all --timings").stderr;
  expect(shown).toMatch(/; after resolve-accesses\n[^;]+->unit/);
  expect(shown).toMatch(/\d ms {2}name-labels/);
});
