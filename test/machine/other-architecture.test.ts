import { expect, test } from "vitest";
import {
  Binary,
  CodeRange,
  MachineSignature,
  Function as ModelFunction,
} from "../../generated/typescript/model.ts";
import { CodeReader } from "../../src/discover/listing/function-code.ts";
import { Op } from "../../src/ir/opcodes.ts";
import { Program } from "../../src/machine/program.ts";
import { liftNamed } from "./support.ts";
import { assemble, CONVENTION, toyArchitecture } from "./toy-architecture.ts";

const TOTAL = 0x5008;
// `do sum += twice(n); while (--n > 0); return total = sum;`, where `sum` arrives on the stack.
const SUM = assemble(0x1000, [
  "addi sp, sp, -32",
  "store lr, sp, 24",
  "store s0, sp, 16",
  "store s1, sp, 8",
  "addi s0, a0, 0",
  "load s1, sp, 32",
  "page t0, 0x2000",
  "addi t0, t0, 0x10",
  "addi a0, s0, 0",
  "callr t0",
  "add s1, s1, a0",
  "addi s0, s0, -1",
  "compare s0, 0",
  "bgt 0x1018",
  "page t0, 0x5000",
  "store s1, t0, 8",
  "addi a0, s1, 0",
  "load s1, sp, 8",
  "load s0, sp, 16",
  "load lr, sp, 24",
  "addi sp, sp, 32",
  "ret",
]);
const TWICE = assemble(0x2010, ["add a0, a0, a0", "ret"]);

function toyProgram(sum) {
  const describe = (name, code, places) => {
    const entry = `0x${code[0].address.toString(16)}:Code_aarch64`;
    const codeRanges = [new CodeRange({ start: entry, size: 4 * code.length })];
    const signature = new MachineSignature({ arguments: places, results: ["a0:8"] });
    return new ModelFunction({ name, entry, codeRanges, signature });
  };
  const model = new Binary({
    architecture: "aarch64",
    functions: [describe("sum", sum, ["a0:8", "stack+0:8"]), describe("twice", TWICE, ["a0:8"])],
  });
  const segmentAt = (address) => ({ isExecutable: address < 0x5000 });
  const image = {
    isPositionIndependent: true,
    sections: [],
    importAt: () => undefined,
    segmentAt,
    fixupAt: () => undefined,
    frameAt: () => undefined,
    isReadOnly: () => false,
  };
  const architecture = toyArchitecture([...sum, ...TWICE]);
  return new Program(model, { image, architecture, convention: CONVENTION, dataModel: { pointerSize: 8 } });
}

test("a machine with a link register and no push lifts, and its saved registers leave no trace", () => {
  const { text, all, intrinsics } = liftNamed(toyProgram(SUM), "sum");
  expect(intrinsics).toEqual([]);
  expect(all(Op.Phi)).toHaveLength(2);
  expect(text).toMatchInlineSnapshot(`
    "function "sum"(%0:i64 "a0:8", %1:i64 "stack+0:8") -> i64 "a0:8" {
      object -32, 40
      private -24, 24
    b0:
      store frame(0), %1
      %2:i64 = load frame(0)
      jump b1
    b1:
      %3:i64 = phi b0 %2, b1 %6
      %4:i64 = phi b0 %0, b1 %7
      %5:i64 = call global(0x2010), %4 in("a0:8") out("a0:8")
      %6:i64 = add %3, %5
      %7:i64 = add %4, -1
      %8:bool = sgt %7, 0:i64
      branch %8, b1, b2
    b2:
      store global(0x5008), %6
      return %6
    }
    "
  `);
});

test("a listing shows the addresses that take a pair of instructions", () => {
  const program = toyProgram(SUM);
  const lines = new CodeReader(program).lines(program.model.functions.named("sum"));
  expect(lines.flatMap(({ calls }) => calls.map(({ callee }) => callee.entity.name))).toEqual(["twice"]);
  const references = lines.flatMap((line) => line.references);
  expect(references.map(({ referent, access }) => [referent.address, access])).toEqual([
    [0x2010, "Address"],
    [TOTAL, "Write"],
  ]);
});

test("a return with the stack pointer moved is refused", () => {
  const unbalanced = assemble(0x1000, ["addi sp, sp, -16", "ret"]);
  expect(() => liftNamed(toyProgram(unbalanced), "sum")).toThrow("with the stack pointer moved");
});

test("discovery's effects and stack depths follow from the handlers alone", () => {
  const architecture = toyArchitecture(SUM);
  const calls = [];
  const sink = new Proxy(
    {},
    {
      get:
        (_, method) =>
        (...values) =>
          calls.push([method, ...values].join(" ").trim()),
    },
  );
  let depth = 0;
  for (const instruction of SUM.slice(0, 6)) {
    const meaning = architecture.meaningOf(instruction);
    meaning.describe(instruction, sink);
    depth = meaning.depthAfter(instruction, depth);
  }
  expect(depth).toBe(32);
  expect(calls).toEqual([
    "offset 7 7 -32",
    "store 7 24 8 6",
    "store 7 16 8 3",
    "store 7 8 8 4",
    "offset 3 0 0",
    "load 7 32 8",
    "define 4 8",
  ]);
});
