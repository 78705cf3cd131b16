// Go's two conventions, as its "internal ABI specification" lays them down. Compiled code has passed values in registers
// since Go 1.17 on x86-64 and 1.18 on AArch64. Assembly, and all older code, passes them on the stack: that is ABI0.
import type { ABI } from "../../generated/typescript/model.ts";
import { alignUp } from "../support/numbers.ts";
import { AARCH64, generals, vectors } from "./aarch64.ts";
import { type CallingConvention, type CallingMachine, returnAddressSize } from "./calling-convention.ts";
import { type PlaceAssignment, type PlacedPart, wordsOnStack } from "./place.ts";
import { RegisterSet } from "./register-set.ts";
import type { ScalarPart, ValueShape } from "./value-shape.ts";
import { firstVectors, register, registers, X64 } from "./x64.ts";

interface GoRegisters {
  readonly integers: readonly number[];
  readonly floats: readonly number[];
  readonly closure: number;
  readonly goroutine: number;
  readonly zero?: number;
}

const ON_X64: GoRegisters = {
  integers: registers("rax rbx rcx rdi rsi r8 r9 r10 r11"),
  floats: firstVectors(15),
  closure: register("rdx"),
  goroutine: register("r14"),
  zero: register("xmm15"),
};
// Go has 16 registers for floats. Inference has room for 14, beside the others.
const ON_AARCH64: GoRegisters = {
  integers: generals(0, 15),
  floats: vectors(0, 13),
  closure: 26,
  goroutine: 28,
};

function goConvention(abi: ABI, machine: CallingMachine, own: GoRegisters): CallingConvention {
  const { integers, floats, closure, goroutine, zero } = own;
  const kept = [machine.stackPointer, machine.framePointer, goroutine, ...(zero === undefined ? [] : [zero])];
  const convention: CallingConvention = {
    ...machine,
    abi,
    go: { goroutine, zero },
    attribute: undefined,
    builtinPrefix: "",
    integerArguments: integers,
    vectorArguments: floats,
    sharesPositions: false,
    // With a link register, the word at the stack pointer holds the caller's return address.
    shadowSpace: machine.wordSize - returnAddressSize(machine),
    resultPointer: integers[0],
    staticChain: closure,
    variadic: { kind: "stack" },
    integerResults: integers,
    vectorResults: floats,
    floatStackResults: [],
    resultGroups: [],
    hasQuadInVector: false,
    callerSaved: RegisterSet.range(0, machine.registerCount).difference(RegisterSet.of(...kept)),
    assign: (shapes, result) => assign(convention, shapes, result),
    canReturn: () => true,
  };
  return convention;
}

/** The registers keep their roles in ABI0, which only declines to assign them. */
function onStack(convention: CallingConvention, abi: ABI): CallingConvention {
  const bare = { ...convention, integerArguments: [], vectorArguments: [] };
  return { ...convention, abi, assign: (shapes, result) => assign(bare, shapes, result) };
}

export const GO_X64 = goConvention("Go_x86_64", X64, ON_X64);
export const GO_AARCH64 = goConvention("Go_aarch64", AARCH64, ON_AARCH64);
export const GO_ABI0_X64 = onStack(GO_X64, "Go_ABI0_x86_64");
export const GO_ABI0_AARCH64 = onStack(GO_AARCH64, "Go_ABI0_aarch64");

/** Results start again at the first register, and on the stack they follow the arguments. */
function assign(
  convention: CallingConvention,
  shapes: readonly ValueShape[],
  result: ValueShape | undefined,
): PlaceAssignment {
  const { registerNames, wordSize } = convention;
  let stackEnd = convention.shadowSpace;
  function placeAll(values: readonly ValueShape[]): PlacedPart[][] {
    const [integers, floats] = [[...convention.integerArguments], [...convention.vectorArguments]];
    stackEnd = alignUp(stackEnd, wordSize);
    return values.map((shape) => {
      const scalars = scalarsOf(shape);
      const floatCount = scalars.filter(({ kind }) => kind !== "integer").length;
      if (!shape.hasArray && floatCount <= floats.length && scalars.length - floatCount <= integers.length)
        return scalars.map(({ offset, size, kind }) => {
          const [taken] = (kind === "integer" ? integers : floats).splice(0, 1);
          return { offset, place: { register: registerNames[taken], offset: 0, size } };
        });
      const start = alignUp(stackEnd, shape.alignment);
      stackEnd = start + shape.size;
      return wordsOnStack(shape.size, start);
    });
  }
  return {
    arguments: placeAll(shapes),
    byReference: [],
    result: placeAll(result ? [result] : []).flat(),
    resultPointer: undefined,
    isDisputed: false,
  };
}

/** Each takes a register, however small. A shape that is too large to list its own is taken for words. */
function scalarsOf({ scalars, size }: ValueShape): ScalarPart[] {
  if (scalars.length > 0) return scalars.toSorted((left, right) => left.offset - right.offset);
  return wordsOnStack(size, 0).map(({ offset, place }) => ({ offset, size: place.size, kind: "integer" }));
}
