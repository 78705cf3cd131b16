import { expect, test } from "vitest";
import { Builder } from "../../src/ir/builder.ts";
import { Analyses, IRContext } from "../../src/ir/context.ts";
import { Op } from "../../src/ir/opcodes.ts";
import { parseModule } from "../../src/ir/text/parse.ts";
import { verifyFunction } from "../../src/ir/verify.ts";
import { parseFunction } from "./support/text.ts";

const CHAIN = `function chain(%p:i64) -> i64 {
  b0:
    %a:i64 = load %p volatile name "head" comment "first" @0x10
    %b:i64 = add %a, 1
    %c:i64 = mul %b, %b
    %d:i64 = load %p
    return %a
}`;

test("analyses are built once, and dropped unless kept", () => {
  const context = new IRContext(parseFunction(CHAIN));
  const { dominators, defUse } = context;
  expect(context.dominators).toBe(dominators);
  context.keepOnly(Analyses.ControlFlow);
  expect(context.dominators).toBe(dominators);
  expect(context.defUse).not.toBe(defUse);
  context.keepOnly(Analyses.None);
  expect(context.dominators).not.toBe(dominators);
});

test("killing calls back first, deletes what only the instruction used, and updates the uses", () => {
  const context = new IRContext(parseFunction(CHAIN));
  const [a, b, c, d, end] = context.fn.entry.instructions();
  const killed = [];
  context.onKill = (instruction) => killed.push([instruction.id, instruction.block !== null]);
  context.killWithOperands(c);
  expect(killed).toEqual([
    [c.id, true],
    [b.id, true],
  ]);
  expect(context.kill(d)).toBe(end);
  expect(context.fn.entry.instructions().map(({ id }) => id)).toEqual([a.id, end.id]);
  expect(context.defUse.users(a).map(({ id }) => id)).toEqual([end.id]);
  expect(context.defUse.useCount(a)).toBe(1);
});

test("decorations survive replacement", () => {
  const context = new IRContext(parseFunction(CHAIN));
  const [old] = context.fn.entry.instructions();
  const builder = new Builder(context.fn).before(old);
  builder.address = -1;
  const fresh = builder.load(old.type, old.operands[0]);
  context.replace(old, fresh);
  context.fn.applyReplacements();
  expect(context.fn.decorations.get(fresh)).toEqual({
    address: 0x10,
    name: "head",
    comment: "first",
    isVolatile: true,
  });
  expect(context.fn.decorations.get(old).name).toBeUndefined();
  expect(verifyFunction(context.fn)).toEqual([]);
});

test("the builder cannot insert before a phi", () => {
  const fn = parseFunction(`function f(%x:i32) {
    b0: jump b1
    b1: %a:i32 = phi b0 1
      %b:i32 = phi b0 2
      return
  }`);
  const block = fn.blocks[1];
  const builder = new Builder(fn).before(block.first);
  builder.unary(Op.PopCount, builder.unary(Op.Clz, fn.parameters[0]));
  expect(block.instructions().map(({ op }) => op)).toEqual([Op.Phi, Op.Phi, Op.Clz, Op.PopCount, Op.Return]);
});

test("call trees are processed breadth first from the entry points, each function once", () => {
  const define = (name, address, callees, prefix = "") =>
    `${prefix}function ${name}() @${address} {\nb0:\n${callees.map((callee) => `call global(${callee})\n`).join("")}return\n}\n`;
  const text = [
    define("deep", 1, [4]),
    define("unused", 2, [1]),
    define("helper", 3, [1]),
    define("main", 4, [3, 6, 5], "entry "),
    define("exported", 5, [], "entry "),
    define("last", 6, []),
  ].join("");
  const context = new IRContext(parseModule(text, "test.ir"));
  const visited = [];
  expect(
    context.processCallTrees(
      () => visited.push(context.cfg.order[0] === context.fn.entry && context.fn.name) === 2,
    ),
  ).toBe(true);
  expect(visited).toEqual(["main", "exported", "helper", "last", "deep"]);
});
