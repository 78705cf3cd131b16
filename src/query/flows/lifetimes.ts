// For how long some bytes keep what they hold: until an instruction surely overwrites them.
import type { Block } from "../../ir/block.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import { ReferenceIndex } from "../references.ts";
import { mayLeadTo, printableLength } from "./extents.ts";
import { type Base, PointerMap, type PointerUse } from "./pointer-map.ts";
import { type Span, seenFrom } from "./spans.ts";
import { transferOf } from "./transfers.ts";

/** Whether an instruction can run in that time. The one that ends it can. */
export type Lifetime = (instruction: Value) => boolean;

/** Functions of up to this many bytes are looked into for what they do to their callers' memory in passing. */
const HELPER_SIZE = 400;
/** How many helpers deep. */
const DEEPEST_HELPER = 2;

const unended = new WeakMap<Block, Uint8Array>();

/** The function that a call reaches, if it is small, as accessors and initialisers are. */
export function helperOf({ program }: PointerMap, call: Value): PointerMap | undefined {
  const callee = call.op === Op.Call ? program.callableOf(call.operands[0]) : undefined;
  const isSmall =
    callee && "entry" in callee && program.codeSize(fromMetaAddress(callee.entry)) <= HELPER_SIZE;
  return isSmall ? PointerMap.of(program, callee) : undefined;
}

/** By ID, the blocks that are entered from the end of `first`, without leaving any that `stops`. */
function blocksAfter({ fn }: PointerMap, first: Block, stops: (block: Block) => boolean): Uint8Array {
  const entered = new Uint8Array(fn.blockCount);
  const pending = [first];
  for (let block = pending.pop(); block !== undefined; block = pending.pop())
    for (const next of block.successors) {
      if (entered[next.id] === 0 && !stops(next)) pending.push(next);
      entered[next.id] = 1;
    }
  return entered;
}

/** From just after `start`, or from the entry, until one of `ends`. */
export function lifetimeFrom(
  map: PointerMap,
  start: Value | undefined,
  ends: readonly Value[] = [],
): Lifetime {
  const { ranks } = map;
  const first = start?.block ?? map.fn.entry;
  const startRank = start?.block ? ranks[start.id] : -1;
  const firstEnds = new Map<Block | null, number>();
  let ownEnd = Number.POSITIVE_INFINITY;
  for (const { block, id } of ends) {
    firstEnds.set(block, Math.min(firstEnds.get(block) ?? ranks[id], ranks[id]));
    if (block === first && ranks[id] > startRank) ownEnd = Math.min(ownEnd, ranks[id]);
  }
  let entered = ends.length === 0 ? unended.get(first) : undefined;
  return ({ block, id }) => {
    if (block === first && ranks[id] > startRank && ranks[id] <= ownEnd) return true;
    if (ownEnd !== Number.POSITIVE_INFINITY) return false;
    if (entered === undefined) {
      entered = blocksAfter(map, first, (each) => firstEnds.has(each));
      if (ends.length === 0) unended.set(first, entered);
    }
    return entered[present(block).id] === 1 && ranks[id] <= (firstEnds.get(block) ?? ranks[id]);
  };
}

/** Whether `later` can run after `earlier`, with none of `ends` between them. */
export function precedes(map: PointerMap, earlier: Value, later: Value, ends?: readonly Value[]): boolean {
  return earlier === later || lifetimeFrom(map, earlier, ends)(later);
}

function overwrites(map: PointerMap, use: PointerUse, span: Span, depth: number): boolean {
  const { user, at } = use;
  if (at.stride !== 0 || at.offset > span.start) return false;
  const isBuffer = span.form !== "scalar";
  if (use.role === "store") {
    const { value, targets } = use.write;
    if (targets.length > 1) return false;
    if (at.offset + value.type.size >= span.end) return true;
    // A constant string that is copied in place, or `text[0] = 0`.
    const isAtStart = isBuffer && at.offset === span.start;
    return isAtStart && (printableLength(value) >= 2 || (span.form === "text" && value.is(0)));
  }
  if (use.role !== "passed" || map.targetsOf(user.operands[use.index]).length > 1) return false;
  const transfer = transferOf(map, user);
  if (transfer !== undefined) {
    const { form, to, size, path } = transfer;
    if (!to.includes(user.operands[use.index]) || path.depth > 1 || form === "Suffix") return false;
    if (Number.isFinite(size) && at.offset + size >= span.end) return true;
    const isString = form === "Text" || (form === "Copy" && transfer.from[0]?.op === Op.Global);
    if (isString && isBuffer)
      return at.offset >= Math.min(span.floor, span.start) && span.start - at.offset < size;
    return span.form === "text" && at.offset === span.start && Number.isFinite(size);
  }
  const seen = seenFrom(at, span);
  const helper =
    depth < DEEPEST_HELPER && seen && mayLeadTo(map, use, seen) ? helperOf(map, user) : undefined;
  const parameter = helper?.parameterFor(user, use.index);
  return helper && parameter && seen ? alwaysOverwrites(helper, parameter, seen, depth + 1) : false;
}

function alwaysOverwrites(helper: PointerMap, base: Base, span: Span, depth: number): boolean {
  const ends = overwritersOf(helper, base, span, depth);
  return ends.length > 0 && !helper.returns.some(lifetimeFrom(helper, undefined, ends));
}

export function overwritersOf(map: PointerMap, base: Base, span: Span, depth = 0): Value[] {
  const ends = map.usesOf(base).flatMap((use) => (overwrites(map, use, span, depth) ? use.user : []));
  if (base !== "globals" || depth >= DEEPEST_HELPER) return ends;
  const writers = ReferenceIndex.of(map.program).into({ start: span.start, end: span.start + 1 });
  const resets = (call: Value): boolean => {
    const callee = map.program.callableOf(call.operands[0]);
    const helper = callee && writers.some(({ fn }) => fn === callee) ? helperOf(map, call) : undefined;
    return helper !== undefined && alwaysOverwrites(helper, base, span, DEEPEST_HELPER);
  };
  return [...ends, ...map.calls.filter(resets)];
}
