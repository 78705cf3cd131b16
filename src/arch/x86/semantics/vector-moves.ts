// Vector moves, and the bitwise operations, none of which care what their lanes hold.
import { Op } from "../../../ir/opcodes.ts";
import { F32, F64, I32, I64, I128, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { lanesOf, storeVector } from "../../../machine/lifting/lanes.ts";
import { ComputedFlags, isNegative } from "../../../machine/lifting/status-flags.ts";
import {
  Bitwise,
  type BitwiseOperation,
  ByteSlice,
  beneath,
  type Content,
  fromValues,
  isLayer,
  Piece,
  withValue,
  ZERO,
} from "../../../machine/registers/content.ts";
import type { Instruction } from "../flow/instruction.ts";
import { XMM0 } from "../flow/registers.ts";
import type { Handler, Handlers, X86Machine } from "../machine.ts";
import { immediateOf, scalarOf, setGeneral, setVector, sourcesOf, vectorOf, XMM_SIZE } from "./vectors.ts";

/** How many bitwise operations may wait for a reader: enough for a selection by masks. */
const MAX_WAITING = 6;

const move: Handler = (machine, instruction) =>
  setVector(machine, instruction, vectorOf(machine, instruction.operands[1]));

/** `source`'s bytes from `from`, over `rest` at `to`. */
export function overlay(rest: Content, to: number, source: Content, from: number, size: number): Content {
  return new ByteSlice(to, size, source, from, beneath(rest, to, size));
}

const moveScalar =
  (type: IRType): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    if (target.kind === "memory")
      storeVector(machine, machine.address(target), vectorOf(machine, source), 0, target.size, type);
    else if (source.kind === "memory") setVector(machine, instruction, vectorOf(machine, source, type));
    else {
      const [first, second] = sourcesOf(instruction);
      setVector(
        machine,
        instruction,
        overlay(vectorOf(machine, first), 0, vectorOf(machine, second), 0, type.size),
      );
    }
  };

/** `movd` and `movq`. */
const moveLow =
  (type: IRType): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    if (target.kind === "memory")
      storeVector(machine, machine.address(target), vectorOf(machine, source), 0, target.size);
    else if (target.register < XMM0) machine.write(target, scalarOf(machine, source, type));
    else if (source.kind === "register" && source.register >= XMM0)
      setVector(machine, instruction, overlay(ZERO, 0, vectorOf(machine, source), 0, type.size));
    else setVector(machine, instruction, new Piece(0, scalarOf(machine, source, type), ZERO));
  };

/** Moves eight bytes to or from one half of a register. */
const moveHalf =
  (to: number, from = 0, type: IRType = I64): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    if (target.kind === "memory") {
      storeVector(machine, machine.address(target), vectorOf(machine, source), to, target.size, type);
      return;
    }
    const [first, second] = sourcesOf(instruction);
    setVector(
      machine,
      instruction,
      overlay(vectorOf(machine, first), to, vectorOf(machine, second, type), from, 8),
    );
  };

const insert =
  (size: number): Handler =>
  (machine, instruction) => {
    const [first, second] = sourcesOf(instruction);
    const offset = (immediateOf(instruction) * size) % XMM_SIZE;
    const value = scalarOf(machine, second, integerType(size));
    setVector(machine, instruction, withValue(vectorOf(machine, first), offset, value));
  };

const extract =
  (size: number): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    const offset = (immediateOf(instruction) * size) % XMM_SIZE;
    setGeneral(machine, target, machine.reader.read(vectorOf(machine, source), offset, integerType(size)));
  };

/** The number of operations that reading `content` would run, or `Infinity` once it passes `limit`. */
function waiting(content: Content, limit: number): number {
  if (limit < 0) return Number.POSITIVE_INFINITY;
  const sides = content instanceof Bitwise ? [content.left, content.right] : [];
  if (isLayer(content)) sides.push(content.rest);
  if (content instanceof ByteSlice) sides.push(content.source);
  let count = content instanceof Bitwise ? 1 : 0;
  for (const side of sides) if (count < Number.POSITIVE_INFINITY) count += waiting(side, limit - 1);
  return count;
}

const bitwise =
  (operation: BitwiseOperation): Handler =>
  (machine, instruction) => {
    const [first, second] = sourcesOf(instruction);
    let content: Content = vectorOf(machine, second);
    if (first === second) content = operation === "xor" || operation === "and-not" ? ZERO : content;
    else content = new Bitwise(operation, vectorOf(machine, first), content);
    if (content instanceof Bitwise && waiting(content, 2 * MAX_WAITING) > MAX_WAITING)
      content = fromValues(machine.reader.parts(content, 0, first.size));
    setVector(machine, instruction, content);
  };

/** One bit for the sign of each lane. */
const signMask =
  (size: number): Handler =>
  (machine, { operands: [target, source] }) => {
    const { builder, fn } = machine;
    const lanes = lanesOf(machine, vectorOf(machine, source), integerType(size), source.size / size);
    const mask = lanes.reduce(
      (bits, lane, index) => {
        const bit = builder.convert(Op.ZExt, isNegative(builder, lane), I32);
        return builder.binary(Op.Or, bits, builder.binaryWith(Op.Shl, bit, index));
      },
      fn.constant(I32, 0),
    );
    setGeneral(machine, target, mask);
  };

function testBits(machine: X86Machine, { operands }: Instruction): void {
  const { builder, fn } = machine;
  const [left, right] = operands.map((operand) =>
    lanesOf(machine, vectorOf(machine, operand), I128, operand.size / XMM_SIZE),
  );
  const isDisjoint = (masks: Value[]) => {
    const common = masks.map((mask, index) => builder.binary(Op.And, mask, right[index]));
    return builder.binaryWith(
      Op.Eq,
      common.reduce((all, part) => builder.binary(Op.Or, all, part)),
      0,
    );
  };
  machine.flags = ComputedFlags.of((flag) => {
    if (flag === "e") return isDisjoint(left);
    return flag === "b" ? isDisjoint(left.map((part) => builder.unary(Op.Not, part))) : fn.bool(false);
  });
}

function all(mnemonics: string, handler: Handler): Handlers {
  return Object.fromEntries(mnemonics.split(" ").map((mnemonic) => [mnemonic, handler]));
}

export const VECTOR_MOVES: Handlers = {
  ...all("movaps movups movapd movupd movdqa movdqu lddqu movntps movntpd movntdq movntdqa", move),
  ...all("pand andps andpd", bitwise("and")),
  ...all("pandn andnps andnpd", bitwise("and-not")),
  ...all("por orps orpd", bitwise("or")),
  ...all("pxor xorps xorpd", bitwise("xor")),
  movss: moveScalar(F32),
  movsd: moveScalar(F64),
  movd: moveLow(I32),
  movq: moveLow(I64),
  movlps: moveHalf(0),
  movlpd: moveHalf(0, 0, F64),
  movhps: moveHalf(8),
  movhpd: moveHalf(8, 0, F64),
  movlhps: moveHalf(8),
  movhlps: moveHalf(0, 8),
  pinsrb: insert(1),
  pinsrw: insert(2),
  pinsrd: insert(4),
  pinsrq: insert(8),
  pextrb: extract(1),
  pextrw: extract(2),
  pextrd: extract(4),
  pextrq: extract(8),
  extractps: extract(4),
  pmovmskb: signMask(1),
  movmskps: signMask(4),
  movmskpd: signMask(8),
  ptest: testBits,
  zeroall: (machine) => machine.state.registers.fill(ZERO, XMM0, XMM0 + 16),
};
