// What moves or masks the bytes of vectors, whatever their type.
import { Op } from "../../../ir/opcodes.ts";
import { I8, I64, I128, integerType } from "../../../ir/types.ts";
import { gather, lanesOf, loadLanes, storeVector } from "../../../machine/lifting/lanes.ts";
import {
  Bitwise,
  type BitwiseOperation,
  ByteSlice,
  beneath,
  type Content,
  fromValues,
  withValue,
  ZERO,
} from "../../../machine/registers/content.ts";
import { present } from "../../../support/errors.ts";
import type { Operand } from "../decoding/instruction.ts";
import type { AArch64Machine, Handler, Handlers } from "../machine.ts";
import { V0 } from "../registers.ts";
import { liftIntrinsic } from "./intrinsic.ts";
import { floatType, laneCountOf, laneSizeOf, lanesIn, setVector, VECTOR_SIZE } from "./lanes.ts";

/** An immediate in every lane of the target. Narrow lanes are kept as words, which is how they are stored. */
function constantVector({ fn }: AArch64Machine, target: Operand, source: Operand, inverts: boolean): Content {
  const bits = 8 * laneSizeOf(target);
  const amount = BigInt(source.amount);
  const ones = source.modifier === "msl" ? (1n << amount) - 1n : 0n;
  const shifted = ((source.wideValue ?? BigInt(source.value)) << amount) | ones;
  const lane = BigInt.asUintN(bits, inverts ? ~shifted : shifted);
  if (lane === 0n) return ZERO;
  const type = bits < 32 ? I64 : integerType(bits / 8);
  const repeated = (lane * ((1n << BigInt(type.bits)) - 1n)) / ((1n << BigInt(bits)) - 1n);
  return fromValues(new Array(target.size / type.size).fill(fn.constantBits(type, repeated)));
}

const allOnes = ({ fn }: AArch64Machine) => fromValues([fn.constantBits(I128, -1n)]);

/** The bytes of a source from its lane on, or the value of a general register. */
function laneOf(machine: AArch64Machine, source: Operand, size: number): Content {
  if (source.register < V0) return fromValues([machine.read(source, integerType(size))]);
  return new ByteSlice(0, size, machine.contentIn(source), Math.max(0, source.lane) * size, ZERO);
}

function withLane(machine: AArch64Machine, target: Operand, lane: Content): Content {
  const [offset, size] = [target.lane * target.laneSize, target.laneSize];
  return new ByteSlice(offset, size, lane, 0, beneath(machine.contentIn(target), offset, size));
}

const move: Handler = (machine, instruction) => {
  const [target, source] = instruction.operands;
  const size = laneSizeOf(target.register < V0 ? source : target);
  if (source.kind === "immediate") {
    if (size < 4) liftIntrinsic(machine, instruction);
    else
      machine.setContent(target, fromValues(lanesIn(machine, source, floatType(size), laneCountOf(target))));
  } else if (target.register < V0) {
    const [value] = lanesIn(machine, source, integerType(size), 1);
    const isSigned = instruction.mnemonic === "smov";
    machine.write(
      target,
      isSigned ? machine.builder.convert(Op.SExt, value, integerType(target.size)) : value,
    );
  } else if (target.lane >= 0)
    machine.setContent(target, withLane(machine, target, laneOf(machine, source, size)));
  else if (target.laneSize > 0) setVector(machine, target, machine.contentIn(source));
  else machine.setContent(target, laneOf(machine, source, size));
};

const bitwise =
  (combine: (left: Content, right: Content, machine: AArch64Machine) => Content): Handler =>
  (machine, { operands: [target, first, second] }) => {
    const [left, right] =
      first.kind === "immediate"
        ? [machine.contentIn(target), constantVector(machine, target, first, false)]
        : [machine.contentIn(first), second === undefined ? ZERO : machine.contentIn(second)];
    setVector(machine, target, combine(left, right, machine));
  };

const plainly = (operation: BitwiseOperation) =>
  bitwise((left, right) =>
    operation === "xor" && left === right ? ZERO : new Bitwise(operation, left, right),
  );

/** The operands at three positions are the mask, what it picks where it is set, and what where it is clear. */
const selecting =
  (...positions: number[]): Handler =>
  (machine, { operands }) => {
    const [mask, ifSet, ifClear] = positions.map((position) => machine.contentIn(operands[position]));
    const chosen = new Bitwise("or", new Bitwise("and", mask, ifSet), new Bitwise("and-not", mask, ifClear));
    setVector(machine, operands[0], chosen);
  };

/** `pick` gives the number of a lane, among those of both sources in a row. */
const shuffling =
  (pick: (lane: number, count: number) => number): Handler =>
  (machine, { operands: [target, ...sources] }) => {
    const count = laneCountOf(target);
    const lanes = gather(count, target.laneSize, (lane) => {
      const picked = pick(lane, count);
      return [machine.contentIn(sources[Math.floor(picked / count)]), picked % count];
    });
    machine.setContent(target, lanes);
  };

/** Reverses the lanes in each part of some size. */
const reversing =
  (size: number): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    if (target.laneSize > 1) shuffling((lane) => lane ^ (size / target.laneSize - 1))(machine, instruction);
    else {
      const parts = lanesOf(machine, machine.contentIn(source), integerType(size), target.size / size);
      machine.setContent(target, fromValues(parts.map((part) => machine.builder.unary(Op.ByteSwap, part))));
    }
  };

/** Only with constant indices is it a shuffle. */
const lookUp: Handler = (machine, instruction) => {
  const [target, ...table] = instruction.operands;
  const indices = lanesOf(machine, machine.contentIn(present(table.pop())), I8, target.size);
  if (indices.some(({ op }) => op !== Op.Const)) {
    liftIntrinsic(machine, instruction);
    return;
  }
  const bytes = gather(target.size, 1, (lane) => {
    const index = Number(indices[lane].bits);
    const source = table[Math.floor(index / VECTOR_SIZE)];
    if (source !== undefined) return [machine.contentIn(source), index % VECTOR_SIZE];
    return [instruction.mnemonic === "tbx" ? machine.contentIn(target) : ZERO, lane];
  });
  machine.setContent(target, bytes);
};

/** `ld1` fills its registers one after another. The others take a lane for each register in turn. */
const loadStructures: Handler = (machine, { mnemonic, operands, memory }) => {
  const targets = operands.slice(0, -1);
  machine.access(present(memory), (start) => {
    const read = (index: number, size: number) =>
      loadLanes(machine, integerType(size), machine.plus(start, index * size));
    for (const [index, target] of targets.entries()) {
      const { laneSize, size, lane } = target;
      const lanes = new Array(size / laneSize);
      if (lane >= 0)
        machine.setContent(
          target,
          withValue(machine.contentIn(target), lane * laneSize, read(index, laneSize)),
        );
      else if (mnemonic === "ld1") machine.write(target, read(index, size));
      else if (mnemonic.endsWith("r"))
        machine.setContent(target, fromValues(lanes.fill(read(index, laneSize))));
      else
        machine.setContent(
          target,
          fromValues(Array.from(lanes, (_, row) => read(row * targets.length + index, laneSize))),
        );
    }
  });
};

const storeStructures: Handler = (machine, { mnemonic, operands, memory }) => {
  const sources = operands.slice(0, -1);
  const [{ laneSize, size, lane }] = sources;
  const unit = mnemonic === "st1" && lane < 0 ? size : laneSize;
  machine.access(present(memory), (start) => {
    for (let index = 0; index < present(memory).size / unit; index++) {
      const row = lane >= 0 ? lane : Math.floor(index / sources.length);
      const content = machine.contentIn(sources[index % sources.length]);
      storeVector(machine, machine.plus(start, index * unit), content, row * unit, unit);
    }
  });
};

export const VECTOR_MOVES: Handlers = {
  mov: move,
  fmov: move,
  umov: move,
  smov: move,
  movi: (machine, { operands: [target, source] }) =>
    machine.setContent(target, constantVector(machine, target, source, false)),
  mvni: (machine, { operands: [target, source] }) =>
    machine.setContent(target, constantVector(machine, target, source, true)),
  dup(machine, { operands: [target, source] }) {
    const lane = laneOf(machine, source, target.laneSize);
    machine.setContent(
      target,
      gather(laneCountOf(target), target.laneSize, () => [lane, 0]),
    );
  },
  and: plainly("and"),
  orr: plainly("or"),
  eor: plainly("xor"),
  bic: bitwise((left, right) => new Bitwise("and-not", right, left)),
  orn: bitwise(
    (left, right, machine) => new Bitwise("or", left, new Bitwise("xor", right, allOnes(machine))),
  ),
  mvn: bitwise((left, _, machine) => new Bitwise("xor", left, allOnes(machine))),
  bsl: selecting(0, 1, 2),
  bit: selecting(2, 1, 0),
  bif: selecting(2, 0, 1),
  zip1: shuffling((lane, count) => (lane >> 1) + (lane & 1) * count),
  zip2: shuffling((lane, count) => (lane >> 1) + (lane & 1) * count + count / 2),
  uzp1: shuffling((lane) => 2 * lane),
  uzp2: shuffling((lane) => 2 * lane + 1),
  trn1: shuffling((lane, count) => (lane & ~1) + (lane & 1) * count),
  trn2: shuffling((lane, count) => (lane | 1) + (lane & 1) * count),
  ext(machine, { operands: [target, first, second, { value: start }] }) {
    const kept = target.size - start;
    const low = new ByteSlice(0, kept, machine.contentIn(first), start, ZERO);
    machine.setContent(
      target,
      start === 0 ? low : new ByteSlice(kept, start, machine.contentIn(second), 0, low),
    );
  },
  rev16: reversing(2),
  rev32: reversing(4),
  rev64: reversing(8),
  tbl: lookUp,
  tbx: lookUp,
  ...Object.fromEntries(
    [1, 2, 3, 4].flatMap((count) => [
      [`ld${count}`, loadStructures],
      [`ld${count}r`, loadStructures],
      [`st${count}`, storeStructures],
    ]),
  ),
};
