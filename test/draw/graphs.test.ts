import { expect, test } from "vitest";
import { drawCalls } from "../../src/draw/calls-picture.ts";
import { drawFlow } from "../../src/draw/flow-picture.ts";
import { IRContext } from "../../src/ir/context.ts";
import { parseModule } from "../../src/ir/text/parse.ts";
import { WITH_DEBUG_INFO } from "../project/support.ts";
import { arrowCount, declared, linesOf, open, tooltipsOf } from "./support.ts";

const inventory = open(WITH_DEBUG_INFO);
const picture = (name, ...entities) => inventory.getArtifact(name, entities).text;

test("types-svg shows what a type leads to, and what leads to it", () => {
  const svg = picture("types-svg", "item");
  expect(tooltipsOf(svg)).toEqual(
    expect.arrayContaining(["struct item", "struct inventory", "struct supplier", "union amount"]),
  );
  expect(tooltipsOf(svg)).not.toContain("struct statistics");
  expect(linesOf(svg)).toEqual(expect.arrayContaining([" 0x8 next ↺", "0x48 supplier"]));
  expect(tooltipsOf(picture("types-svg"))).toContain("struct statistics");
  expect(tooltipsOf(picture("types-svg", "unit"))).toEqual(["enum unit", "struct item"]);
});

test("types-svg says what it leaves out, and draws a model with no types", () => {
  const structs = Array.from(
    { length: 500 },
    (_, n) => `struct s${n} { struct s${(n * 7 + 1) % 500} *a; struct s0 *b; };`,
  );
  const svg = declared(structs.join("\n")).getArtifact("types-svg").text;
  expect(tooltipsOf(svg)).toHaveLength(48);
  expect(tooltipsOf(svg)[0]).toBe("struct s0");
  expect(linesOf(svg).join("\n")).toContain("Not shown: 452 less connected types.");
  expect(linesOf(declared("").getArtifact("types-svg").text)).toContain("Structs and unions  0 types");
});

test("cfg-svg draws every block, edge and region", () => {
  const [{ blocks, regions }] = inventory.getArtifact("regions", ["main"]).model.functions;
  const svg = picture("cfg-svg", "main");
  const lines = linesOf(svg);
  expect(lines.filter((line) => /^b\d+( 0x|$)/.test(line))).toHaveLength(blocks.length);
  expect(lines.filter((line) => /^(if|switch|unstructured|\S+ loop)$/.test(line))).toHaveLength(
    regions.length - 1,
  );
  expect(arrowCount(svg)).toBe(blocks.slice().reduce((sum, { successors }) => sum + successors.length, 0));
  expect(lines.join("\n")).toContain("call @inventory_add");
});

test.each([
  ["a row of ifs", (n) => (n % 2 === 0 ? `branch %0, b${n + 1}, b${n + 2}` : `jump b${n + 1}`)],
  ["a tangle", (n) => `branch %0, b${n + 1}, b${1 + ((n + 2 + ((n * 7919) % 4000)) % 5000)}`],
])("cfg-svg folds %s of 5,000 blocks", (_, terminator) => {
  const blocks = Array.from({ length: 5000 }, (_, n) => `b${n}:\n  ${terminator(n)}\n`);
  const [fn] = parseModule(
    `function "f"(%0:bool) {\n${blocks.join("")}b5000:\n  return\n}\n`,
    "large.ir",
  ).functions;
  const lines = linesOf(drawFlow(new IRContext(fn), "f", () => undefined).markup);
  const drawn = lines.filter((line) => /^b\d+$/.test(line)).length;
  expect(drawn).toBeGreaterThan(40);
  expect(lines).toContain(`Folded into dashed boxes: ${(5001 - drawn).toLocaleString("en-US")} blocks.`);
});

test("calls-svg reaches two calls deep", () => {
  expect(tooltipsOf(picture("calls-svg", "inventory_add"))).toEqual(
    expect.arrayContaining(["main", "allocate", "location_assign", "calloc"]),
  );
});

test("calls-svg counts the callers that it has no room for", () => {
  const node = (name) => ({ name, isImport: false, callers: [], callees: [], indirectCalls: 0 });
  const root = { ...node("popular"), callers: Array.from({ length: 1000 }, (_, n) => node(`f${n}`)) };
  expect(linesOf(drawCalls([root]))).toContain("Not shown: 960 more callers.");
});

test("pictures have no IDs, and no style that reaches beyond them", () => {
  for (const svg of [picture("layout-svg", "item"), picture("types-svg"), picture("cfg-svg", "main")]) {
    expect(svg).not.toMatch(/\sid=/);
    const rules = /<style>@media[^{]*\{(.*)\}<\/style>/.exec(svg)[1].split("}").slice(0, -1);
    expect(rules.filter((rule) => !rule.startsWith(".osteon-picture "))).toEqual([]);
  }
});
