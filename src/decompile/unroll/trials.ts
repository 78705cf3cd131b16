/**
 * Runs a stretch of code with and without an edit, on many lengths, contents and overlaps of its buffers. The trials are
 * the same on every run. They must reach each block that would go, and try each number that the code compares with.
 */
import { type Block, instructionsIn } from "../../ir/block.ts";
import { type Excursion, interpretPart, type Machine } from "../../ir/interpreter.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { accessedType } from "../../opt/frame-slots.ts";
import { isAccess, type Stretch, thresholdsOf } from "./stretch.ts";

const LONGEST = 700;
// biome-ignore format: a table
const LENGTHS = [
  67, -1, 0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 19, 24, 31, 32, 41, 48, 64, 90, 107, 128, 171, 256, 299, 421, LONGEST,
];
/** In elements, between one buffer and the next. */
const OVERLAPS = [0, 1, -1, 2, -2, 3, 5, -7, 8, -9, 17, 33];
const TYPICAL_LENGTH = 299;
const FUEL = 40_000;
const BUFFER_DISTANCE = 2 ** 24;
const MAX_ROLES = 12;
const PAGE = 128;
const UNWRITTEN = -1;
const POWERS_OF_256 = Array.from({ length: 64 }, (_, byte) => 256 ** byte);

/** The input that gives the length: as a count, or as the end of a buffer. */
interface Length {
  readonly input: Value;
  readonly buffer: Value | undefined;
}

interface Trial {
  readonly seed: number;
  readonly length: number;
  /** The pointer that lies this many elements from the first, or from the last if it is the first. */
  readonly overlap?: readonly [pointer: number, distance: number];
}

export function runsAgree(stretch: Stretch): boolean {
  const { counts, pointers, dropped, thresholds, bypass } = stretch;
  const kept = thresholdsOf(instructionsIn(bypass.twin.blocks));
  const isNear = (number: number): boolean => Math.abs(number) <= LONGEST;
  if (!thresholds.every((number) => isNear(number) || kept.includes(number))) return false;
  const lengths = new Set([
    ...LENGTHS,
    ...thresholds.filter(isNear).flatMap((number) => [number, number + 1]),
  ]);
  const overlaps = pointers.flatMap((_, pointer) =>
    pointers.length > 1 ? OVERLAPS.map((distance) => [pointer, distance] as const) : [],
  );
  const roles = [undefined, ...pointers].flatMap((buffer) => counts.map((input) => ({ input, buffer })));
  for (const role of roles.slice(0, MAX_ROLES)) {
    const bench = new Bench(stretch, role);
    if (![0, 1].every((seed) => bench.agrees({ seed, length: TYPICAL_LENGTH }))) break;
    if (!bench.reached.has(bypass.wide)) continue;
    if (![...lengths].every((length, seed) => bench.agrees({ seed, length }))) break;
    return (
      overlaps.every((overlap, seed) => bench.agrees({ seed, length: TYPICAL_LENGTH, overlap })) &&
      dropped.every((block) => bench.reached.has(block))
    );
  }
  return false;
}

function hash(first: number, second: number): number {
  const mixed = Math.imul((first | 0) ^ Math.imul(second + 1, 0x9e3779b1), 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> 8;
}

class Bench {
  /** By the runs of the code as it is that came to an end. */
  readonly reached = new Set<Block>();
  /** The size of the twin's widest access. */
  private readonly unit: number;
  private readonly hasFloats: boolean;

  constructor(
    private readonly stretch: Stretch,
    private readonly length: Length,
  ) {
    const body = instructionsIn(stretch.bypass.twin.blocks);
    this.unit = Math.max(...body.filter(isAccess).map((access) => accessedType(access).size));
    this.hasFloats = body.some(({ type }) => type.isFloat);
  }

  /** Inputs that earlier tests rule out, or with which the code does not end, show nothing. */
  agrees(trial: Trial): boolean {
    const path = new Set<Block>();
    const before = this.run(trial, false, path);
    if (before === undefined) return true;
    for (const block of path) this.reached.add(block);
    const after = this.run(trial, true, new Set());
    if (after?.results !== before.results) return false;
    return before.memory.isMatchedBy(after.memory) && after.memory.isMatchedBy(before.memory);
  }

  private run(
    trial: Trial,
    isEdited: boolean,
    path: Set<Block>,
  ): { results: string; memory: Memory } | undefined {
    const { code, start, end, bypass, premises, outputs, thresholds, inputs } = this.stretch;
    const memory = new Memory(trial.seed, this.unit, this.hasFloats, thresholds);
    const given = new Map(inputs.map((input) => [input, this.valueOf(input, trial, memory)]));
    const excursion: Excursion = {
      start,
      end,
      given: (value) => given.get(value),
      substitute: (value) => (isEdited && value === bypass.mask ? value.operands[0] : value),
      follow(block, target) {
        path.add(target);
        return isEdited && block === bypass.guard ? bypass.slow : target;
      },
    };
    const { read: readBefore } = interpretPart(code.fn, excursion, memory, 0);
    if (!isEdited && premises.some(([test, holds]) => (readBefore(test) !== 0n) !== holds)) return undefined;
    const { outcome, read } = interpretPart(code.fn, excursion, memory, isEdited ? 2 * FUEL : FUEL);
    if (outcome.kind === "return") return { results: outcome.values.join(), memory };
    return outcome.kind === "stopped" ? { results: outputs.map(read).join(), memory } : undefined;
  }

  private valueOf(input: Value, trial: Trial, memory: Memory): bigint {
    const { pointers, counts, inputs } = this.stretch;
    const { buffer } = this.length;
    if (input === this.length.input)
      return buffer
        ? this.valueOf(buffer, trial, memory) + BigInt(trial.length * this.unit)
        : BigInt(trial.length);
    const number = inputs.indexOf(input);
    if (counts.includes(input)) return BigInt(hash(number, trial.seed) % 3);
    const pointer = pointers.indexOf(input);
    if (pointer < 0) return memory.load(BigInt(64 * number), input.type.size);
    const [moved, distance = 0] = trial.overlap ?? [];
    const home = pointer !== moved ? pointer : pointer === 0 ? pointers.length - 1 : 0;
    return BigInt((home + 16) * BUFFER_DISTANCE + (pointer === moved ? distance * this.unit : 0));
  }
}

/** By the seed, it starts as noise, or as elements at and beside the thresholds. No float in it is a NaN. */
class Memory implements Machine {
  readonly frameBase = BigInt(8 * BUFFER_DISTANCE);
  /** By their numbers, the pages that something has been written to. */
  private readonly pages = new Map<number, Int16Array>();

  constructor(
    private readonly seed: number,
    private readonly unit: number,
    private readonly hasFloats: boolean,
    private readonly thresholds: readonly number[],
  ) {}

  addressOf({ op, imm, id }: Value): bigint {
    return BigInt(op === Op.Global ? imm : (64 + id) * BUFFER_DISTANCE);
  }

  /** Whether the other has the same bytes wherever this one was written. */
  isMatchedBy(other: Memory): boolean {
    return [...this.pages].every(([number, page]) =>
      page.every((byte, offset) => byte === UNWRITTEN || byte === other.byteAt(number * PAGE + offset)),
    );
  }

  private byteAt(address: number): number {
    const { seed, unit, thresholds } = this;
    const written = this.pages.get(Math.floor(address / PAGE))?.[address & (PAGE - 1)] ?? UNWRITTEN;
    if (written !== UNWRITTEN) return written;
    if (this.hasFloats)
      return (address & 3) === 3 ? 0x3f | (hash(address, seed) & 0x80) : hash(address, seed) & 0xff;
    if (seed % 2 === 0) return hash(address, seed) & 0xff;
    const number = Math.floor(address / unit);
    const choice = hash(number, seed);
    const element = (thresholds[(choice >> 2) % (thresholds.length + 1)] ?? 0) + (choice % 3) - 1;
    return Math.floor(element / POWERS_OF_256[address - number * unit]) & 0xff;
  }

  load(address: bigint, size: number): bigint {
    const start = Number(BigInt.asUintN(48, address));
    let value = 0n;
    for (let offset = size - 1, word = 0; offset >= 0; offset--) {
      word = (word << 8) | this.byteAt(start + offset);
      if (offset % 4 !== 0) continue;
      value = (value << 32n) | BigInt(word >>> 0);
      word = 0;
    }
    return value;
  }

  store(address: bigint, size: number, value: bigint): void {
    const start = Number(BigInt.asUintN(48, address));
    for (let offset = 0, word = 0; offset < size; offset++, word >>>= 8) {
      if (offset % 4 === 0) word = Number(BigInt.asUintN(32, value >> BigInt(8 * offset)));
      this.pageAt(start + offset)[(start + offset) & (PAGE - 1)] = word & 0xff;
    }
  }

  private pageAt(address: number): Int16Array {
    const number = Math.floor(address / PAGE);
    let page = this.pages.get(number);
    if (page === undefined) {
      page = new Int16Array(PAGE).fill(UNWRITTEN);
      this.pages.set(number, page);
    }
    return page;
  }
}
