/**
 * Undoes the inlining of `memset`, `memcpy` and `strcpy`. Stores that cover consecutive bytes become one operation at
 * the place of the last, if nothing between them can tell.
 */
import { type CType, sameType } from "../../c/tree/types.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { I8, I64, I128 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { accessedType } from "../../opt/frame-slots.ts";
import { present } from "../../support/errors.ts";
import { areApart, type Bytes, bytesAt, isGlobal } from "./bytes.ts";
import { bytesOfNumber, storeText } from "./stored-text.ts";

const WIDE = 16;
/** Fewer bytes than this read as well field by field. */
const LEAST_BLOCK = 24;
/** Fewer printable bytes than this are as likely to be a number. */
const TEXT = /^[ -~\n\t]{5,}\0*$/;
/** Unless just one zero ends them. */
const SHORT_STRING = /^[ -~\n\t]{4}\0$/;
/** Longer stretches without a call are cut, which keeps the search linear. */
const MAX_STRETCH = 256;

interface Move extends Bytes {
  readonly store: Value;
  readonly position: number;
  /** What a constant store writes, one character for each byte. */
  readonly constant: string | undefined;
}

export interface MoveFacts {
  useCount(value: Value): number;
  /** Whether a pointer is made to this offset of the frame, so that a local may start there. */
  isTaken(offset: number): boolean;
  /** The struct of this size that an address is known to lead to. */
  recordAt(address: Value, size: number): CType | undefined;
}

export function joinBlockMoves(fn: IRFunction, facts: MoveFacts): void {
  const wideStores: Value[] = [];
  for (const block of fn.blocks) {
    let stretch: Value[] = [];
    let isWorthy = false;
    for (let value = block.first; value !== null; value = value.next) {
      const isAccess = (value.op === Op.Load || value.op === Op.Store) && !value.isVolatile;
      if (isAccess) stretch.push(value);
      if (isAccess && value.operands[1]?.type === I128) wideStores.push(value);
      if (isAccess && value.op === Op.Store) isWorthy ||= mayStartBlock(value.operands[1]);
      else if (stretch.length > 0 && ((!isAccess && value.hasEffect) || stretch.length > MAX_STRETCH)) {
        if (isWorthy) new Stretch(fn, stretch, facts).join();
        [stretch, isWorthy] = [[], false];
      }
    }
  }
  for (const store of wideStores) halveHeldMove(fn, store, facts);
}

/** Sixteen bytes that wait in a register while memory changes need a variable. Two words can at least be fields. */
function halveHeldMove(fn: IRFunction, store: Value, facts: MoveFacts): void {
  const [to, load] = store.operands;
  if (store.block === null || load.op !== Op.Load || load.isVolatile || facts.useCount(load) !== 1) return;
  let between = load.next;
  while (between !== null && !between.hasEffect) between = between.next;
  if (between === store) return;
  const builder = new Builder(fn);
  for (const offset of [0, I64.size]) {
    const half = builder.before(load).load(I64, builder.binaryWith(Op.Add, load.operands[0], offset));
    builder.before(store).store(builder.binaryWith(Op.Add, to, offset), half);
  }
  for (const whole of [store, load]) whole.block?.remove(whole);
}

function mayStartBlock({ op, type, imm }: Value): boolean {
  return type.size === WIDE || (op === Op.Const && imm >= 0x20_20_20_20);
}

/** Loads and stores with no other effect between them. */
class Stretch {
  constructor(
    private readonly fn: IRFunction,
    private readonly accesses: Value[],
    private readonly facts: MoveFacts,
  ) {}

  join(): void {
    for (const chain of this.chains()) {
      if (chain[0].constant === undefined) this.copy(chain);
      else for (const run of runsOf(chain)) this.write(run);
    }
  }

  /** The moves of one kind that touch or overlap, each list in order of address. */
  private chains(): Move[][] {
    const groups = new Map<string, Move[]>();
    this.accesses.forEach((store, position) => {
      const target = bytesOf(store);
      if (store.op !== Op.Store || isGlobal(target)) return;
      const stored = store.operands[1];
      const constant = constantBytes(stored);
      const source =
        this.accesses.includes(stored) && this.facts.useCount(stored) === 1 ? bytesOf(stored) : undefined;
      if (constant === undefined && (source === undefined || isGlobal(source))) return;
      const key = `${target.base?.id} ${source ? `${source.base?.id} ${source.start - target.start}` : ""}`;
      groups.set(key, [...(groups.get(key) ?? []), { ...target, store, position, constant }]);
    });
    const chains: Move[][] = [];
    for (const moves of groups.values()) {
      let end = Number.NEGATIVE_INFINITY;
      for (const move of moves.sort((a, b) => a.start - b.start)) {
        const startsLocal = move.start === end && move.base === undefined && this.facts.isTaken(move.start);
        if (move.start > end || startsLocal) chains.push([]);
        present(chains.at(-1)).push(move);
        end = Math.max(end, move.end);
      }
    }
    return chains;
  }

  private write(moves: readonly Move[]): void {
    const target = extentOf(moves);
    let bytes = "\0".repeat(target.end - target.start);
    for (const { start, end, constant } of moves.toSorted((a, b) => a.position - b.position))
      bytes = bytes.slice(0, start - target.start) + constant + bytes.slice(end - target.start);
    const isZero = /^\0+$/.test(bytes) && bytes.length >= LEAST_BLOCK && moves.some(isWide);
    const isText =
      (TEXT.test(bytes) || SHORT_STRING.test(bytes)) && moves.some(({ start, end }) => end - start >= 4);
    if (!(isZero || isText) || !this.canSink(moves.map(({ store }) => store))) return;
    this.replace(moves, (builder, address) => {
      if (isText) storeText(builder, address, bytes);
      else builder.memFill(address, this.fn.constant(I8, 0), this.fn.constant(address.type, bytes.length));
    });
  }

  private copy(moves: readonly Move[]): void {
    const target = extentOf(moves);
    const size = target.end - target.start;
    if (size < LEAST_BLOCK || !moves.some(isWide)) return;
    const loads = moves.map(({ store }) => store.operands[1]);
    const from = loads[0].operands[0];
    const firstStore = Math.min(...moves.map(({ store }) => this.accesses.indexOf(store)));
    // Where a load follows a store, the pieces act as one move only if the two blocks are apart, or are the same.
    const isOneMove =
      loads.every((load) => this.accesses.indexOf(load) < firstStore) ||
      areApart(target, extentOf(loads.map(bytesOf))) ||
      this.areAlike(moves[0].store.operands[0], from, size);
    if (!isOneMove || !this.canSink([...loads, ...moves.map(({ store }) => store)])) return;
    this.replace(moves, (builder, address) =>
      builder.memCopy(address, from, this.fn.constant(address.type, 1), size),
    );
    for (const load of loads) load.block?.remove(load);
  }

  private areAlike(first: Value, second: Value, size: number): boolean {
    const [one, other] = [first, second].map((address) => this.facts.recordAt(address, size));
    return one !== undefined && other !== undefined && sameType(one, other);
  }

  /** Whether all these can move down to the last of them. */
  private canSink(members: readonly Value[]): boolean {
    const positions = members.map((member) => this.accesses.lastIndexOf(member));
    const last = Math.max(...positions);
    return members.every((member, index) =>
      this.accesses
        .slice(positions[index] + 1, last)
        .every(
          (other) =>
            members.includes(other) ||
            (member.op === Op.Load && other.op === Op.Load) ||
            areApart(bytesOf(member), bytesOf(other)),
        ),
    );
  }

  private replace(moves: readonly Move[], build: (builder: Builder, address: Value) => void): void {
    const last = moves.reduce((a, b) => (b.position > a.position ? b : a)).store;
    build(new Builder(this.fn).before(last), moves[0].store.operands[0]);
    for (const { store } of moves) store.block?.remove(store);
    // They now all happen at the last one's place, where later blocks must not pass them.
    const moved = moves.flatMap(({ store, constant }) =>
      constant === undefined ? [store.operands[1], store] : [store],
    );
    this.accesses.splice(this.accesses.lastIndexOf(last), 0, ...moved.filter((access) => access !== last));
  }
}

/** Parts a chain of constants into texts, zeros and other numbers. Zeros go with the text before them. */
function runsOf(chain: readonly Move[]): Move[][] {
  const runs: Move[][] = [];
  let [kind, end] = ["", Number.NEGATIVE_INFINITY];
  for (const move of chain) {
    const { constant = "" } = move;
    const own = /^\0+$/.test(constant) ? "zeros" : /^[ -~\n\t]+\0*$/.test(constant) ? "text" : "number";
    const goesOn =
      own === "zeros"
        ? kind === "zeros" || kind === "text"
        : own === "text" && kind === "text" && !present(runs.at(-1)?.at(-1)?.constant).endsWith("\0");
    if (!goesOn && move.start >= end) {
      runs.push([]);
      kind = own;
    }
    present(runs.at(-1)).push(move);
    end = Math.max(end, move.end);
  }
  return runs;
}

function constantBytes(value: Value): string | undefined {
  const { op, type, operands } = value;
  if (op === Op.Concat) {
    const [high, low] = operands.map((half) => constantBytes(half));
    return high && low && low + high;
  }
  if (op !== Op.Const || !type.isInteger) return undefined;
  return bytesOfNumber(value.bits, type.size);
}

const isWide = ({ start, end }: Bytes): boolean => end - start === WIDE;

function bytesOf(access: Value): Bytes {
  return bytesAt(access.operands[0], accessedType(access).size);
}

function extentOf(parts: readonly Bytes[]): Bytes {
  return { base: parts[0].base, start: parts[0].start, end: Math.max(...parts.map(({ end }) => end)) };
}

/** Whether the two blocks of a copy are sure not to overlap. */
export function isPlainCopy({ operands: [to, from], imm }: Value): boolean {
  const [first, second] = [to, from].map((address) => bytesAt(address, imm));
  return areApart(first, second);
}
