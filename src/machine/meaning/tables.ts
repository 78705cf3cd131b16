// Recognises jumps through tables. Whatever the compiler and its options, the destination is
// `load(table + size * index)`, plus a base where entries are distances. Those may count instructions.
import { Op } from "../../ir/opcodes.ts";
import { isExtension } from "../../ir/rules/facts.ts";
import { I32 } from "../../ir/types.ts";
import type { Address } from "../../support/address.ts";
import type { MachineInstruction } from "../architecture.ts";
import type { MachineExpression, MachineSum, MachineTerm } from "./expression.ts";
import { boundsOf, type IndexBounds } from "./index-bounds.ts";
import type { ReachingDefinition, Slice } from "./slice.ts";

/** The longest chain of copies and extensions that is followed. */
const MAX_CHAIN = 5;
/** How many definitions of a table's base are tried. Others than the first matter only on false paths. */
const MAX_BASES = 3;

/** A table from which an indirect jump may take its destination. */
export interface TableShape extends IndexBounds {
  readonly table: Address;
  readonly entrySize: number;
  readonly isSigned: boolean;
  /** What an entry is multiplied by. */
  readonly scale: number;
  /** What is then added to it. Undefined where entries are pointers. */
  readonly base: Address | undefined;
  /** The instruction that reads the entry. */
  readonly load: Address;
}

interface EntryLoad {
  readonly load: MachineExpression;
  readonly isSigned: boolean;
}

/** For each way in which an indirect jump gets its destination, the likely tables, likeliest first. */
export function tablesOf(slice: Slice, jump: MachineInstruction): TableShape[][] {
  return waysInto(slice, slice.architecture.meaningOf(jump).control(jump), 0);
}

function waysInto(slice: Slice, value: ReachingDefinition, chain: number): TableShape[][] {
  if (chain > MAX_CHAIN || value?.size !== slice.architecture.registerFile.wordSize) return [[]];
  if (value.op === Op.Add) return waysIntoSum(slice, value.sum);
  const definitions = slice.definitions(value);
  if (definitions !== undefined)
    return definitions.flatMap((each) => waysInto(slice, each, each?.op === Op.Add ? chain : chain + 1));
  return [value.op === Op.Load ? shapesOf(slice, { load: value, isSigned: false }) : []];
}

/** Each way to read a sum as one term of interest, and at most one other that is not scaled. */
function splitsOf({ terms }: MachineSum): [MachineTerm, MachineTerm | undefined][] {
  const splits = terms.map((term, index): [MachineTerm, MachineTerm | undefined] => [
    term,
    terms.at(index === 0 ? 1 : 0),
  ]);
  return terms.length > 2 ? [] : splits.filter(([, other]) => other === undefined || other.scale === 1);
}

/** One term of the sum is an entry, and the other its base. */
function waysIntoSum(slice: Slice, sum: MachineSum): TableShape[][] {
  for (const [entry, base] of splitsOf(sum)) {
    const loads = entryLoads(slice, entry.value, false, 0).filter(
      ({ load }) => entry.scale === 1 || load.size <= I32.size,
    );
    const bases = loads.length === 0 ? [] : basesOf(slice, base, sum.offset);
    const entries = loads.filter(
      ({ load: { source } }) => source?.op !== Op.Global || bases.some((each) => each === source.constant),
    );
    if (bases.length > 0 && entries.length > 0)
      return entries.map((load) => shapesOf(slice, load, bases, entry.scale));
  }
  return [[]];
}

/** The fixed addresses that a term, if there is one, and an offset may add up to. */
function basesOf(slice: Slice, term: MachineTerm | undefined, offset: number): number[] {
  const nearest = term === undefined ? [0] : slice.constants(term.value, 1);
  const bases = nearest.length > 0 ? nearest : slice.constants(term?.value, Number.POSITIVE_INFINITY);
  return bases.slice(0, MAX_BASES).map((base) => base + offset);
}

function entryLoads(slice: Slice, value: ReachingDefinition, isSigned: boolean, chain: number): EntryLoad[] {
  if (value === undefined || chain > MAX_CHAIN) return [];
  if (isExtension(value.value))
    return entryLoads(slice, value.operand(0), isSigned || value.op === Op.SExt, chain);
  const definitions = slice.definitions(value, MAX_BASES);
  if (definitions !== undefined)
    return definitions.flatMap((each) => entryLoads(slice, each, isSigned, chain + 1));
  return value.source === undefined ? [] : [{ load: value, isSigned }];
}

function shapesOf(slice: Slice, { load, isSigned }: EntryLoad, bases?: number[], scale = 1): TableShape[] {
  const fixed = load.source?.op === Op.Global ? load.source.constant : undefined;
  // Where gcc knows a switch's value too late, it still adds the table's first entry to the table.
  if (fixed !== undefined && bases !== undefined)
    return [
      {
        table: fixed,
        entrySize: load.size,
        isSigned,
        scale,
        base: fixed,
        load: load.at.address,
        checkedCount: 1,
        maximumCount: 1,
      },
    ];
  const address = splitAddress(slice, load.source, load.size, 0);
  if (address === undefined) return [];
  const bounds = boundsOf(slice, address.index);
  return address.tables.map((table) => ({
    table,
    entrySize: load.size,
    isSigned,
    scale,
    base: bases?.includes(table) ? table : bases?.[0],
    load: load.at.address,
    ...bounds,
  }));
}

interface IndexedAddress {
  readonly tables: number[];
  readonly index: MachineExpression;
}

/** Reads an address as `table + size * index`. */
function splitAddress(
  slice: Slice,
  address: ReachingDefinition,
  size: number,
  chain: number,
): IndexedAddress | undefined {
  if (address === undefined || chain > MAX_CHAIN) return undefined;
  const { sum } = address.op === Op.ZExt ? address.operand(0) : address;
  if (slice.isStackSlot(sum)) return undefined;
  const splits = splitsOf(sum);
  // In a table of bytes, either term could be the index.
  for (const [{ value, scale }, other] of size === 1 ? splits.toReversed() : splits) {
    let inner: IndexedAddress | undefined;
    if (scale === size) inner = { tables: [0], index: value };
    else if (scale === 1 && value.register >= 0)
      inner = splitAddress(slice, slice.definitions(value, 1)?.[0], size, chain + 1);
    if (inner === undefined) continue;
    const tables = basesOf(slice, other, sum.offset + inner.tables[0]);
    if (tables.length > 0) return { tables, index: inner.index };
  }
  return undefined;
}
