// The tables of Microsoft's `__CxxFrameHandler3` and `__CxxFrameHandler4`. Each stretch of code has a state, a `try`
// covers a range of states, and each `catch` and each cleanup is a funclet: a function that shares its parent's frame.
import type { Address } from "../../support/address.ts";
import type { Image } from "../image.ts";
import { type ByteReader, MalformedError } from "../reader.ts";
import type { CatchClause, UnwindCallSite, UnwindFrame } from "../tables.ts";

interface TryRow {
  readonly low: number;
  readonly high: number;
  readonly handlers: readonly HandlerRow[];
}

interface HandlerRow {
  readonly adjectives: number;
  readonly typeRva: number;
  readonly objectOffset: number;
  readonly funcletRva: number;
  /** Only version 4 may list them. */
  readonly continuations: readonly Address[];
}

interface FunctionInfo {
  /** By state: the one that is left once its cleanup has run. */
  readonly unwinds: readonly { readonly next: number; readonly actionRva: number }[];
  readonly tries: readonly TryRow[];
  /** Ascending. */
  readonly states: readonly { readonly start: Address; readonly state: number }[];
  /** Whether a handler has tables of its own, which say nothing of the blocks around it. */
  readonly isPerFunclet: boolean;
}

const VERSION_3 = { first: 0x1993_0520, last: 0x1993_0522, mask: 0x1fff_ffff } as const;
const Adjective = { constant: 1, reference: 8 } as const;
const NO_STATE = -1;
const MAX_ROWS = 100_000;

function rows<Row>(count: number, read: () => Row): Row[] {
  if (count > MAX_ROWS) throw new MalformedError("a table of handlers is too long");
  return Array.from({ length: count }, read);
}

function readVersion3(image: Image, base: Address, info: ByteReader): FunctionInfo {
  const table = <Row>(from: ByteReader, read: (reader: ByteReader) => Row): Row[] => {
    const [count, reader] = [from.u32(), image.readerAt(base + from.u32())];
    return rows(count, () => read(reader));
  };
  const readHandler = (row: ByteReader): HandlerRow => {
    const [adjectives, typeRva, objectOffset, funcletRva] = rows(5, () => row.signed(4));
    return { adjectives, typeRva, objectOffset, funcletRva, continuations: [] };
  };
  return {
    unwinds: table(info, (row) => ({ next: row.signed(4), actionRva: row.u32() })),
    tries: table(info, (row) => {
      const [low, high] = rows(3, () => row.signed(4));
      return { low, high, handlers: table(row, readHandler) };
    }),
    states: table(info, (row) => ({ start: base + row.u32(), state: row.signed(4) })),
    isPerFunclet: false,
  };
}

/** The count of low bits that are set gives the count of further bytes. */
function compressed(reader: ByteReader): number {
  const first = reader.u8();
  const more = Math.min(4, 31 - Math.clz32(~first & (first + 1)));
  if (more === 4) return reader.u32();
  return (
    reader.take(more).reduce((value, byte, index) => value + byte * 256 ** (index + 1), first) >>> (more + 1)
  );
}

const Info = { isSeparated: 2, hasBbtFlags: 4, hasUnwinds: 8, hasTries: 0x10, reserved: 0x80 } as const;
const Handler = { hasAdjectives: 1, hasType: 2, hasObject: 4, continuesAtRva: 8 } as const;
const Unwind = { nothing: 0, funclet: 3 } as const;

function readVersion4(image: Image, base: Address, info: ByteReader, frame: UnwindFrame): FunctionInfo {
  const table = <Row>(rva: number, read: (reader: ByteReader) => Row): Row[] => {
    const reader = image.readerAt(base + rva);
    return rows(compressed(reader), () => read(reader));
  };
  const stateByPosition = new Map<number, number>();
  const readUnwind = (row: ByteReader) => {
    const { position } = row;
    const link = compressed(row);
    const next = stateByPosition.get(position - (link >>> 2)) ?? NO_STATE;
    stateByPosition.set(position, stateByPosition.size);
    const actionRva = (link & 3) === Unwind.nothing ? 0 : row.u32();
    // The other kinds name a destructor, and its object's place in the frame.
    if (actionRva !== 0 && (link & 3) !== Unwind.funclet) compressed(row);
    return { next, actionRva };
  };
  const readHandler = (row: ByteReader): HandlerRow => {
    const flags = row.u8();
    return {
      adjectives: flags & Handler.hasAdjectives ? compressed(row) : 0,
      typeRva: flags & Handler.hasType ? row.u32() : 0,
      objectOffset: flags & Handler.hasObject ? compressed(row) | 0 : 0,
      funcletRva: row.u32(),
      continuations: rows((flags >>> 4) & 3, () =>
        flags & Handler.continuesAtRva ? base + row.u32() : frame.start + compressed(row),
      ),
    };
  };
  const readTry = (row: ByteReader): TryRow => {
    const [low, high] = rows(3, () => compressed(row));
    return { low, high, handlers: table(row.u32(), readHandler) };
  };
  const flags = info.u8();
  if (flags & Info.reserved) throw new MalformedError("a function's handlers are of an unknown kind");
  if (flags & Info.hasBbtFlags) compressed(info);
  const unwinds = flags & Info.hasUnwinds ? table(info.u32(), readUnwind) : [];
  const tries = flags & Info.hasTries ? table(info.u32(), readTry) : [];
  let statesRva: number | undefined = info.u32();
  if (flags & Info.isSeparated)
    statesRva = table(statesRva, (row) => [base + row.u32(), row.u32()]).find(
      ([at]) => at === frame.start,
    )?.[1];
  let start = frame.start;
  const readState = (row: ByteReader) => {
    start += compressed(row);
    return { start, state: compressed(row) - 1 };
  };
  return { unwinds, tries, states: statesRva ? table(statesRva, readState) : [], isPerFunclet: true };
}

/** A stripped file does not name its handlers. Version 4 has no magic number, so it counts if it reads soundly. */
function readInfo(image: Image, base: Address, frame: UnwindFrame, rva: number): FunctionInfo | undefined {
  if (image.segmentAt(base + rva)?.isExecutable !== false || image.bytesAt(base + rva, 4).length < 4)
    return undefined;
  const info = image.readerAt(base + rva);
  const magic = info.u32() & VERSION_3.mask;
  if (magic >= VERSION_3.first && magic <= VERSION_3.last) return readVersion3(image, base, info);
  try {
    const read = readVersion4(image, base, info.seek(0), frame);
    const isSound = read.states.every(
      ({ start, state }) => start <= frame.end && state < read.unwinds.length,
    );
    return isSound ? read : undefined;
  } catch (error) {
    if (error instanceof MalformedError) return undefined;
    throw error;
  }
}

/** A funclet returns where its parent goes on: `lea rax, [rip + n]`, `adr x0`, or `adrp x0` and `add x0, x0`. */
function returnedAddresses(image: Image, start: Address): Address[] {
  const code = image.readerAt(start, (image.frameAt(start)?.end ?? start) - start);
  const found: Address[] = [];
  if (image.architecture === "x86_64") {
    for (let at = 0; at + 7 <= code.length; at++)
      if (code.seek(at).unsigned(3) === 0x05_8d_48) found.push(start + at + 7 + code.signed(4));
  } else
    for (let at = 0, page = 0; at + 4 <= code.length; at += 4) {
      const word = code.u32();
      const distance = ((word << 8) >> 13) * 4 + ((word >>> 29) & 3);
      const kind = (word & 0x9f00_001f) >>> 0;
      if (kind === 0x1000_0000) found.push(start + at + distance);
      else if (kind === 0x9000_0000) page = (Math.floor((start + at) / 4096) + distance) * 4096;
      else if ((word & 0xffc0_03ff) >>> 0 === 0x9100_0000) found.push(page + ((word >>> 10) & 0xfff));
    }
  return [...new Set(found)].filter((address) => {
    const frame = image.frameAt(address);
    return frame?.lsda !== undefined && frame.start !== address;
  });
}

/** Undefined unless the function's data, which start with `infoRva`, are such tables. */
export function readCxxHandlers(
  image: Image,
  base: Address,
  frame: UnwindFrame,
  infoRva: number,
): UnwindCallSite[] | undefined {
  const info = readInfo(image, base, frame, infoRva);
  if (info === undefined) return undefined;
  const { unwinds, tries, states, isPerFunclet } = info;
  // Of the blocks around a state, the inner one has the fewest.
  const around = (low: number, high: number): TryRow[] =>
    tries
      .filter((row) => row.low <= low && high <= row.high)
      .sort((a, b) => a.high - a.low - (b.high - b.low));
  const made = new Map<TryRow, CatchClause[]>();
  const clausesOf = (row: TryRow): CatchClause[] => {
    const outer = isPerFunclet ? around(row.low, row.high + 1) : [];
    const clauses = made.get(row) ?? row.handlers.map((each) => clauseOf(each, outer.flatMap(clausesOf)));
    made.set(row, clauses);
    return clauses;
  };
  const clauseOf = (row: HandlerRow, outer: readonly CatchClause[]): CatchClause => {
    const handler = base + row.funcletRva;
    const isListed = row.continuations.length > 0;
    return {
      selector: row.funcletRva,
      type: row.typeRva === 0 ? undefined : { address: base + row.typeRva, isIndirect: false },
      handler,
      funclet: {
        continuations: isListed ? row.continuations : returnedAddresses(image, handler),
        returnsIndex: isListed,
        objectOffset: row.objectOffset || undefined,
        takesReference: (row.adjectives & Adjective.reference) !== 0,
        isConstant: (row.adjectives & Adjective.constant) !== 0,
        outer,
      },
    };
  };
  const cleanupsFrom = (first: number): Address[] => {
    const actions: Address[] = [];
    for (
      let state = first;
      unwinds[state] !== undefined && unwinds[state].next < state;
      state = unwinds[state].next
    )
      if (unwinds[state].actionRva !== 0) actions.push(base + unwinds[state].actionRva);
    return actions;
  };
  // On x64 a call has the state of its return address, so clang starts each stretch a byte late.
  const lead = image.architecture === "x86_64" ? 1 : 0;
  const starts = [{ start: frame.start, state: NO_STATE }, ...states];
  return starts.flatMap(({ state, ...row }, index) => {
    const start = Math.max(frame.start, row.start - lead);
    const end = Math.min(frame.end, (starts.at(index + 1)?.start ?? Number.POSITIVE_INFINITY) - lead);
    if (end <= start) return [];
    const clauses = around(state, state).flatMap(clausesOf);
    return [{ start, end, landingPad: undefined, clauses, cleanups: cleanupsFrom(state) }];
  });
}
