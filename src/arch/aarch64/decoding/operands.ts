// How the bits of an instruction give its operands. The tables of encodings name these readers.
import { NO_REGISTER } from "../../../machine/register-file.ts";
import type { Address } from "../../../support/address.ts";
import { PAGE_SIZE, SP, V0 } from "../registers.ts";
import { CONDITIONS, numberOperand, type Operand, registerOperand } from "./instruction.ts";

/** An instruction that is being read. */
export class Fields {
  /** The size of its lanes, or of what it accesses in memory. */
  element = 0;

  constructor(
    readonly word: number,
    readonly address: Address,
  ) {}

  at(low: number, width = 1): number {
    return (this.word >>> low) & ((1 << width) - 1);
  }

  signed(low: number, width: number): number {
    return (this.word << (32 - low - width)) >> (32 - width);
  }

  /** The size of its general registers. */
  get size(): number {
    return this.word < 0 ? 8 : 4;
  }

  get vectorSize(): number {
    return this.at(30) ? 16 : 8;
  }
}

/** Undefined where the bits are reserved, or do not suit this row of the table. */
export type OperandReader = (fields: Fields) => Operand | readonly Operand[] | undefined;

const UPDATES = ["", "after", "", "before"] as const;
const SHIFTS = ["lsl", "lsr", "asr", "ror"];
const EXTENSIONS = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];
// biome-ignore format: a table
const BARRIERS = [
  "", "oshld", "oshst", "osh", "", "nshld", "nshst", "nsh", "", "ishld", "ishst", "ish", "", "ld", "st", "sy",
];
// biome-ignore format: a table
const SYSTEM_REGISTERS: Readonly<Record<string, string>> = {
  s3_3_c13_c0_2: "tpidr_el0", s3_3_c13_c0_3: "tpidrro_el0", s3_3_c4_c4_0: "fpcr", s3_3_c4_c4_1: "fpsr",
  s3_3_c4_c2_0: "nzcv", s3_3_c0_c0_1: "ctr_el0", s3_3_c0_c0_7: "dczid_el0", s3_0_c0_c0_0: "midr_el1",
  s3_3_c14_c0_0: "cntfrq_el0", s3_3_c14_c0_2: "cntvct_el0",
};

const general = (number: number, size: number) => registerOperand(number === SP ? NO_REGISTER : number, size);
const scalar = (number: number, size: number) => registerOperand(V0 + (number & 31), size);
const immediate = (value: number) => numberOperand("immediate", value);
const named = (name: string, value = 0) => Object.assign(immediate(value), { name });
const onlyIf = (holds: boolean) => (holds ? [] : undefined);

function vector(number: number, size: number, laneSize: number, lane = -1): Operand {
  return Object.assign(scalar(number, size), { laneSize, lane });
}

function modified(operand: Operand, modifier: string, amount: number): Operand {
  return modifier === "lsl" && amount === 0 ? operand : Object.assign(operand, { modifier, amount });
}

function wideImmediate(bits: bigint, size: number): Operand {
  const operand = immediate(Number(BigInt.asIntN(8 * size, bits)));
  if (!Number.isSafeInteger(operand.value)) operand.wideValue = BigInt.asUintN(8 * size, bits);
  return operand;
}

function memory(fields: Fields, displacement: number, update: Operand["update"] = "", count = 1): Operand {
  const operand = numberOperand("memory", displacement, count * fields.element);
  operand.register = fields.at(5, 5);
  operand.update = update;
  return operand;
}

/** A run of ones, rotated within an element, which repeats to fill the register. */
function bitMask(fields: Fields): Operand | undefined {
  const width = 2 ** (31 - Math.clz32((fields.at(22) << 6) | (~fields.at(10, 6) & 63)));
  const [ones, rotation] = [(fields.at(10, 6) % width) + 1, fields.at(16, 6) % width];
  if (width < 2 || ones === width) return undefined;
  const run = (1n << BigInt(ones)) - 1n;
  let bits = BigInt.asUintN(width, (run >> BigInt(rotation)) | (run << BigInt(width - rotation)));
  for (let filled = width; filled < 64; filled *= 2) bits |= bits << BigInt(filled);
  return wideImmediate(bits, fields.size);
}

/** Eight bits hold a sign, an exponent from -3 to 4, and four bits of fraction. */
function smallFloat(bits: number): Operand {
  const value = (bits & 0x80 ? -1 : 1) * (1 + (bits & 15) / 16) * 2 ** ((((bits >> 4) & 7) ^ 4) - 3);
  return named(`#${Number.isInteger(value) ? value.toFixed(1) : value}`, value);
}

const vectorByte = (fields: Fields) => (fields.at(16, 3) << 5) | fields.at(5, 5);
const adrDistance = (fields: Fields) => 4 * fields.signed(5, 19) + fields.at(29, 2);
const branch = (fields: Fields, words: number) => numberOperand("branch", fields.address + 4 * words);
const laneIn = (fields: Fields, bits: number) => bits >> Math.log2(fields.element);

function list(first: number, length: number, make: (number: number) => Operand): Operand[] {
  const operands = Array.from({ length }, (_, index) => make(first + index));
  operands[0].listLength = length;
  return operands;
}

/** The registers of `ld1` to `st4`, and then their memory, which may advance by its size or by a register. */
function structures(fields: Fields, registers: Operand[], size: number): Operand[] | undefined {
  const [advances, step] = [fields.at(23) === 1, fields.at(16, 5)];
  if (!advances && step !== 0) return undefined;
  const operand = memory(fields, advances && step === SP ? size : 0, advances ? "after" : "");
  operand.size = size;
  if (advances && step !== SP) operand.index = step;
  return [...registers, operand];
}

const wholeStructures =
  (length: number): OperandReader =>
  (fields) => {
    const { vectorSize, element } = fields;
    const registers = list(fields.at(0, 5), length, (number) => vector(number, vectorSize, element));
    return structures(fields, registers, length * vectorSize);
  };

function oneStructure(fields: Fields, size: number, lane: number): Operand[] | undefined {
  const length = 2 * fields.at(13) + fields.at(21) + 1;
  const registers = list(fields.at(0, 5), length, (number) => vector(number, size, fields.element, lane));
  return structures(fields, registers, length * fields.element);
}

/** A name such as `Rd` is one of these, and then the letter of the field that holds its number. */
const REGISTERS: Readonly<Record<string, (number: number, fields: Fields) => ReturnType<OperandReader>>> = {
  W: (number) => general(number, 4),
  X: (number) => general(number, 8),
  /** As wide as the top bit says. */
  R: (number, { size }) => general(number, size),
  /** The same, where 31 is the stack pointer. */
  P: (number, { size }) => registerOperand(number, size),
  /** Wide enough for an element. */
  G: (number, { element }) => general(number, Math.max(4, element)),
  /** An even register and the next. */
  Pair: (number, { element }) =>
    number % 2 === 0 ? [general(number, element), general(number + 1, element)] : undefined,
  /** A scalar of one element, and one twice as wide. */
  E: (number, { element }) => scalar(number, element),
  EE: (number, { element }) => scalar(number, 2 * element),
  H: (number) => scalar(number, 2),
  S: (number) => scalar(number, 4),
  D: (number) => scalar(number, 8),
  Q: (number) => scalar(number, 16),
  /** A vector of elements, and a full one of lanes twice as wide. */
  V: (number, { vectorSize, element }) =>
    vectorSize > element ? vector(number, vectorSize, element) : undefined,
  VV: (number, { element }) => vector(number, 16, 2 * element),
  /** As `V`, even of one lane. */
  Any: (number, { vectorSize, element }) => vector(number, vectorSize, element),
  Sums: (number, { vectorSize, element }) => vector(number, vectorSize, 2 * element),
  Bytes: (number, { vectorSize }) => vector(number, vectorSize, 1),
  Two: (number, { element }) => vector(number, 2 * element, element),
  Full: (number, { element }) => vector(number, 16, element),
  Lane: (number, fields) => vector(number, 16, fields.element, laneIn(fields, fields.at(17, 4))),
  Upper: (number) => vector(number, 16, 8, 1),
};
const REGISTER_FIELDS: Readonly<Record<string, number>> = { d: 0, n: 5, a: 10, m: 16 };

const READERS: Readonly<Record<string, OperandReader>> = {
  // Registers with more to them than a number.
  shifted: (f) => modified(general(f.at(16, 5), f.size), SHIFTS[f.at(22, 2)], f.at(10, 6)),
  extended: (f) =>
    f.at(10, 3) > 4
      ? undefined
      : modified(general(f.at(16, 5), f.at(13, 2) === 3 ? f.size : 4), EXTENSIONS[f.at(13, 3)], f.at(10, 3)),
  loaded: (f) => general(f.at(0, 5), f.element === 8 || f.at(22, 2) === 2 ? 8 : 4),
  signedLane: (f) => (f.element < 4 << f.at(30) ? general(f.at(0, 5), 4 << f.at(30)) : undefined),
  sourceLane: (f) => vector(f.at(5, 5), 16, f.element, laneIn(f, f.at(11, 4))),
  factorLane: (f) =>
    f.element === 8 && f.at(21) === 1
      ? undefined
      : vector(
          f.at(16, f.element === 2 ? 4 : 5),
          16,
          f.element,
          laneIn(f, (f.at(11) << 3) | (f.at(20, 2) << 1)),
        ),
  table: (f) => list(f.at(5, 5), f.at(13, 2) + 1, (number) => vector(number, 16, 1)),

  // Immediates.
  imm12: (f) => immediate(f.at(10, 12) << (12 * f.at(22))),
  imm16: (f) => immediate(f.at(5, 16)),
  imm5: (f) => immediate(f.at(16, 5)),
  imm4: (f) => immediate(f.at(8, 4)),
  udf16: (f) => immediate(f.at(0, 16)),
  tagOffsets: (f) => [immediate(16 * f.at(16, 6)), immediate(f.at(10, 4))],
  hint: (f) => immediate(f.at(5, 7)),
  half: (f) => modified(immediate(f.at(5, 16)), "lsl", 16 * f.at(21, 2)),
  wide: (f) => {
    const bits = BigInt(f.at(5, 16)) << BigInt(16 * f.at(21, 2));
    return wideImmediate(f.at(30) ? bits : ~bits, f.size);
  },
  mask: bitMask,
  /** An `orr` is written as `mov` only if no `movz` or `movn` could do the same. */
  movedMask: (f) => {
    const mask = bitMask(f);
    const bits = mask?.wideValue ?? BigInt(mask?.value ?? 0);
    const halves = Array.from({ length: f.size / 2 }, (_, half) => (bits >> BigInt(16 * half)) & 0xffffn);
    return [0n, 0xffffn].some((rest) => halves.filter((half) => half !== rest).length < 2) ? undefined : mask;
  },
  immr: (f) => immediate(f.at(16, 6)),
  imms: (f) => immediate(f.at(10, 6)),
  /** The position and the width of a field that is inserted, and of one that is extracted. */
  inserted: (f) =>
    f.at(10, 6) < f.at(16, 6) ? [immediate(8 * f.size - f.at(16, 6)), immediate(f.at(10, 6) + 1)] : undefined,
  extracted: (f) => [immediate(f.at(16, 6)), immediate(f.at(10, 6) - f.at(16, 6) + 1)],
  leftShift: (f) => (f.at(10, 6) + 1 === f.at(16, 6) ? immediate(8 * f.size - f.at(16, 6)) : undefined),
  bit: (f) => immediate(32 * f.at(31) + f.at(19, 5)),
  flags: (f) => immediate(f.at(0, 4)),
  condition: (f) => named(CONDITIONS[f.at(12, 4)]),
  opposite: (f) => (f.at(13, 3) === 7 ? undefined : named(CONDITIONS[f.at(12, 4) ^ 1])),
  zero: () => immediate(0),
  floatZero: () => named("#0.0"),
  float: (f) => smallFloat(f.at(13, 8)),
  fractionBits: (f) => (f.size === 4 && f.at(15) === 0 ? undefined : immediate(64 - f.at(10, 6))),
  laneLeft: (f) => immediate(f.at(16, 7) - 8 * f.element),
  laneRight: (f) => immediate(16 * f.element - f.at(16, 7)),
  laneBits: (f) => immediate(8 * f.element),
  position: (f) => immediate(f.at(11, 4)),
  laneByte: (f) => modified(immediate(vectorByte(f)), "lsl", 8 * (f.at(13, 2) & (f.element - 1))),
  laneOnes: (f) => modified(immediate(vectorByte(f)), "msl", 8 << f.at(12)),
  laneFloat: (f) => smallFloat(vectorByte(f)),
  byteMask: (f) => {
    let bits = 0n;
    for (let byte = 0; byte < 8; byte++) if ((vectorByte(f) >> byte) & 1) bits |= 0xffn << BigInt(8 * byte);
    return wideImmediate(bits, 8);
  },

  // Names.
  barrier: (f) => named(BARRIERS[f.at(8, 4)], f.at(8, 4)),
  branchKinds: (f) => (f.at(6, 2) === 0 ? [] : named(["c", "j", "jc"][f.at(6, 2) - 1])),
  prefetch: (f) => {
    const [use, level] = [["pld", "pli", "pst"][f.at(3, 2)], f.at(1, 2) + 1];
    return named(use && level < 4 ? `${use}l${level}${f.at(0) ? "strm" : "keep"}` : "", f.at(0, 5));
  },
  systemRegister: (f) => {
    const name = `s${f.at(19, 2)}_${f.at(16, 3)}_c${f.at(12, 4)}_c${f.at(8, 4)}_${f.at(5, 3)}`;
    return named(SYSTEM_REGISTERS[name] ?? name);
  },
  systemOperation: (f) => named(`#${f.at(16, 3)}, c${f.at(12, 4)}, c${f.at(8, 4)}, #${f.at(5, 3)}`),
  dataCache: (f) => {
    const name = { 4: "zva", 10: "cvac", 11: "cvau", 14: "civac" }[f.at(8, 4)];
    return name === undefined ? undefined : named(name);
  },
  ivau: () => named("ivau"),
  interrupts: (f) => named(f.at(5) ? "daifclr" : "daifset"),

  // Addresses.
  far: (f) => branch(f, f.signed(0, 26)),
  near: (f) => branch(f, f.signed(5, 19)),
  nearer: (f) => branch(f, f.signed(5, 14)),
  address: (f) => numberOperand("memory", f.address + adrDistance(f)),
  page: (f) => numberOperand("memory", (Math.floor(f.address / PAGE_SIZE) + adrDistance(f)) * PAGE_SIZE),
  literal: (f) => numberOperand("memory", f.address + 4 * f.signed(5, 19), f.element),
  "[]": (f) => memory(f, 0),
  "[pair]": (f) => memory(f, 0, "", 2),
  "[u12]": (f) => memory(f, f.element * f.at(10, 12)),
  "[s9]": (f) => memory(f, f.signed(12, 9), UPDATES[f.at(10, 2)]),
  "[tag]": (f) => memory(f, 16 * f.signed(12, 9), UPDATES[f.at(10, 2)]),
  "[s10]": (f) => memory(f, 8 * (f.at(12, 9) - 512 * f.at(22)), f.at(11) ? "before" : ""),
  "[s7]": (f) => memory(f, f.element * f.signed(15, 7), UPDATES[f.at(23, 2)], 2),
  "[index]": (f) => {
    const operand = Object.assign(memory(f, 0), { index: general(f.at(16, 5), 8).register });
    const modifier = f.at(13, 3) === 3 ? "lsl" : EXTENSIONS[f.at(13, 3)];
    return Object.assign(operand, { modifier, amount: f.at(12) * Math.log2(f.element) });
  },
  "{1}": wholeStructures(1),
  "{2}": wholeStructures(2),
  "{3}": wholeStructures(3),
  "{4}": wholeStructures(4),
  "{lane}": (f) => oneStructure(f, 16, laneIn(f, (f.at(30) << 3) | f.at(10, 3))),
  "{all}": (f) => oneStructure(f, f.vectorSize, -1),

  // These give no operand. They only say when a row applies.
  "?stack": (f) => onlyIf(f.at(0, 5) === SP || f.at(5, 5) === SP),
  "?same": (f) => onlyIf(f.at(5, 5) === f.at(16, 5)),
  "?lanes": (f) => onlyIf(f.vectorSize > f.element),
  "?fourLanes": (f) => onlyIf(f.vectorSize >= 4 * f.element),
  "?wholeLane": (f) => onlyIf((f.element === 8) === (f.at(30) === 1)),
  "?noRotation": (f) => onlyIf(f.at(22, 2) !== 3),
};

export function readerNamed(name: string): OperandReader {
  if (name in READERS) return READERS[name];
  const [make, field] = [REGISTERS[name.slice(0, -1)], REGISTER_FIELDS[name.slice(-1)]];
  return (fields) => make(fields.at(field, 5), fields);
}

/** Where an instruction states the size of its element, which each gives as a power of two. */
export const ELEMENT_FIELDS: Readonly<Record<string, (fields: Fields) => number>> = {
  size: (f) => f.at(22, 2),
  /** That of `fadd v0.2d`, of the narrow side of `fcvtn`, and of `fadd d0`. */
  float: (f) => 2 + f.at(22),
  narrow: (f) => 1 + f.at(22),
  type: (f) => f.at(22, 2) ^ 2,
  shift: (f) => 31 - Math.clz32(f.at(19, 4)),
  lane: (f) => 31 - Math.clz32(f.at(16, 4) & -f.at(16, 4)),
  access: (f) => f.at(30, 2) + 4 * (f.at(26) & f.at(23)),
  pair: (f) => 2 + f.at(30, 2),
  exclusive: (f) => 2 + f.at(30),
  structure: (f) => f.at(10, 2),
};
