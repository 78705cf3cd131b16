// What Go's tables say of a function's arguments. A caller leaves room above the return address, of a size that the
// table gives, for three things in turn: the arguments that go on the stack, the results that do, and a home for each
// argument that goes in a register. So a read up there shows no argument, as it would in C.
import type { Place } from "../../abi/place.ts";
import type { GoFunction } from "../../binary/go-table.ts";
import type { Image } from "../../binary/image.ts";
import { present } from "../../support/errors.ts";
import { alignUp, isPowerOfTwo } from "../../support/numbers.ts";
import type { CallGraph } from "./call-graph.ts";
import type { Contract, GoFrame, ScannedCode, SignatureSite } from "./contract.ts";
import type { RegisterDemand } from "./demand.ts";
import { MAX_STACK_ARGUMENT_BYTES } from "./frame-use.ts";

/** One number or pointer, at an offset in the caller's room. */
interface Piece {
  readonly offset: number;
  readonly size: number;
}

/** The arguments that a traceback would print, each as its pieces. It stops at ten pieces, and skips a generic's first. */
interface Listed {
  readonly parameters: readonly (readonly Piece[])[];
  readonly isWhole: boolean;
  /** Whether all that it lacks are offsets too large for it, and how many of those. */
  readonly tooFar: number | undefined;
}

const [END, OPEN, CLOSE, TOO_FAR, FIRST_MARK] = [0xff, 0xfe, 0xfd, 0xfb, 0xf0];
const MAX_LIST_BYTES = 171;
const RETURNS_NOTHING = /^main\.main$|^[^(]*\.init(\.\d+)?$|\.(defer|go)wrap\d+$|\.\w+·dwrap·\d+$/;
const SAVES_ALL = /^runtime\.(panicBounds|asyncPreempt|gcWriteBarrier\w*)$/;

const endOf = (pieces: readonly Piece[]): number =>
  pieces.reduce((end, { offset, size }) => Math.max(end, offset + size), 0);

function listedArguments(image: Image, { argumentInfo, name }: GoFunction): Listed {
  const bytes = argumentInfo === undefined ? [] : image.bytesAt(argumentInfo, MAX_LIST_BYTES);
  const parameters: Piece[][] = [];
  let tooFar = name.includes("[") ? undefined : 0;
  for (let [at, depth] = [0, 0]; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === END)
      return { parameters: parameters.filter(({ length }) => length > 0), isWhole: tooFar === 0, tooFar };
    if (depth === 0) parameters.push([]);
    if (byte === OPEN) depth++;
    else if (byte === CLOSE) depth--;
    else if (byte >= FIRST_MARK) tooFar = byte === TOO_FAR && tooFar !== undefined ? tooFar + 1 : undefined;
    else parameters.at(-1)?.push({ offset: byte, size: bytes[++at] });
  }
  return { parameters: [], isWhole: false, tooFar: undefined };
}

/** Gives each Go function its `goFrame`, and each call of unknown code in one. It must come before any demand. */
export function readGoFrames(program: CallGraph): void {
  const { go } = program.code.image;
  if (go === undefined) return;
  for (const contract of program.functions) {
    const fn = contract.routine && go.functionContaining(contract.routine.entry);
    if (fn !== undefined && contract.code !== undefined)
      contract.goFrame = new FrameReader(program, contract, contract.code, fn).read();
  }
  for (const contract of program.functions) {
    const unknown = contract.code?.calls.filter(({ callee }) => callee.routine === undefined) ?? [];
    if (contract.goFrame === undefined || unknown.length === 0) continue;
    const roomEnd = outgoingEnd(present(contract.code), program.wordSize);
    for (const site of unknown) site.callee.goFrame = frameOfCall(program, site, roomEnd);
  }
}

/** A function takes the registers that its frame has homes for, whether or not it reads them. */
export function addGoArguments({ functions }: CallGraph, demand: RegisterDemand): void {
  for (const contract of functions) {
    const { goFrame, slots } = contract;
    if (goFrame === undefined) continue;
    const { limits, unplaced } = goFrame;
    if (unplaced !== undefined) {
      // Only its reads tell which of them are floats. Those are mostly the last.
      const read = slots.countsIn(contract.arguments);
      const integers = Math.min(slots.firstVector, Math.max(read.integers, unplaced.length - read.vectors));
      const sizeAt = (index: number) => (read.vectors === 0 && unplaced[index]) || slots.convention.wordSize;
      for (let slot = 0; slot < slots.chain; slot++)
        if (slot >= slots.firstVector)
          limits[slot] = slot < slots.firstVector + read.vectors ? contract.arguments[slot] || 8 : 0;
        else limits[slot] = slot < integers ? sizeAt(slot) : 0;
    }
    for (let slot = 0; slot < slots.chain; slot++) {
      if (goFrame.isByHand) limits[slot] = contract.arguments[slot];
      demand.argument(contract, slot, limits[slot]);
      contract.arguments[slot] = limits[slot];
    }
  }
}

class FrameReader {
  private readonly wordSize: number;
  /** The size of the caller's room, and where that starts in the frame. */
  private readonly size: number;
  private readonly base: number;
  private readonly listed: Listed;

  constructor(
    private readonly program: CallGraph,
    private readonly contract: Contract,
    private readonly code: ScannedCode,
    private readonly fn: GoFunction,
  ) {
    this.wordSize = program.wordSize;
    this.base = contract.slots.firstStackArgument;
    const touched = [...code.frame.loads, ...code.frame.stores].map(([offset, size]) => ({
      offset: offset - this.base,
      size,
    }));
    this.size = Math.min(fn.argumentBytes ?? endOf(touched), MAX_STACK_ARGUMENT_BYTES);
    this.listed = listedArguments(program.code.image, fn);
  }

  read(): GoFrame {
    const { program, contract, fn, size, wordSize } = this;
    const { slots, routine } = contract;
    const savesAll = SAVES_ALL.test(fn.name);
    const limits = slots.arguments.map((_, slot) => (slot === slots.chain && !savesAll ? wordSize : 0));
    const isOnStack =
      !present(program.code.image.go).usesRegisters ||
      (fn.isAssembly ? this.usesRoom() : this.wrapsForAssembly());
    const hidesResults = isOnStack || fn.isAssembly || RETURNS_NOTHING.test(fn.name);
    const frame = { limits, size, isByHand: fn.isAssembly, isOnStack, hidesResults, unplaced: undefined };
    if (isOnStack) return { ...frame, ...this.inMemory(size) };
    // What saves every register on its way to a panic takes none of them.
    if (fn.isAssembly && !(size === 0 && routine?.neverReturns) && !savesAll) limits.fill(wordSize);
    if (fn.isAssembly) return { ...frame, arguments: [], results: [] };
    const saved = this.savedBeforeGrowth();
    if (saved !== undefined) {
      this.addBlanks(saved);
      for (const [slot, piece] of saved) limits[slot] = piece.size;
      const offsets = Array.from(saved.values(), ({ offset }) => offset);
      const isKnown = this.listed.tooFar === offsets.filter((offset) => offset >= FIRST_MARK).length;
      return {
        ...frame,
        dictionary: this.dictionaryAmong(saved),
        ...this.inMemory(Math.min(size, ...offsets), isKnown),
      };
    }
    const homes = this.homes();
    limits.fill(wordSize, 0, Math.min(homes.length, slots.firstVector));
    limits.fill(wordSize, slots.firstVector, Math.min(slots.firstVector + homes.length, slots.chain));
    return {
      ...frame,
      dictionary: this.dictionaryAmong(new Map(homes.entries())),
      unplaced: homes.map((home) => home.size),
      ...this.inMemory(homes[0]?.offset ?? size),
    };
  }

  /** It comes first, or after the receiver. The list skips the first argument, so that a method's starts with it. */
  private dictionaryAmong(homes: ReadonlyMap<number, Piece>): number | undefined {
    const { name } = this.fn;
    if (!name.includes("[go.shape.") || name.startsWith("type")) return undefined;
    const isMethod = /\]\)?\.(?!(func|deferwrap|gowrap)\d)\w+$/.test(name);
    if (!isMethod) return name.endsWith("]") && homes.has(0) ? 0 : undefined;
    const [first] = this.listed.parameters;
    const slot = [...homes].find(([, { offset }]) => offset === first?.[0].offset)?.[0];
    return first?.length === 1 && slot !== undefined && slot < this.contract.slots.firstVector
      ? slot
      : undefined;
  }

  /** By slot, the home of each register argument. Undefined in a function that never checks the size of its stack. */
  private savedBeforeGrowth(): Map<number, Piece> | undefined {
    const { architecture } = this.program;
    const saves = architecture.goPlumbing?.savesBeforeGrowth(this.fn.start);
    if (saves === undefined) return undefined;
    const homes = new Map<number, Piece>();
    for (const save of saves) {
      const memory = save.operands.find(({ kind }) => kind === "memory");
      if (memory === undefined) continue;
      const sources = save.operands.filter(({ kind }) => kind === "register");
      const size = memory.size / sources.length;
      for (const [index, { register }] of sources.entries()) {
        const slot = this.contract.slots.arguments.indexOf(register);
        if (slot >= 0) homes.set(slot, { offset: memory.value + index * size - this.base, size });
      }
    }
    return homes;
  }

  /**
   * A parameter with no name, or with `_`, is listed but not saved. It has the registers after those of the earlier ones,
   * if they are free: in `f(_ int, b int)`, only `rbx` is saved. It is a float if a gap or its prototype says so.
   */
  private addBlanks(saved: Map<number, Piece>): void {
    const { slots, declared } = this.contract;
    let end = 0;
    for (const pieces of this.listed.parameters) {
      const start = pieces[0].offset;
      if (start < end || this.isRead(start, endOf(pieces))) continue;
      const homes = new Map(saved);
      const isPlaced = (piece: Piece): boolean => {
        const placed = [...homes];
        if (placed.some(([, { offset }]) => offset === piece.offset)) return true;
        const nextIn = (first: number, limit: number) => {
          const own = placed.filter(([slot]) => slot >= first && slot < limit);
          const earlier = own.filter(([, { offset }]) => offset < piece.offset);
          const slot = Math.max(first, ...earlier.map(([each]) => each + 1));
          const isFree = slot < limit && !homes.has(slot);
          return {
            slot,
            isFree,
            isSure: isFree && (own.length > earlier.length || declared?.arguments[slot]),
          };
        };
        const [integer, vector] = [nextIn(0, slots.firstVector), nextIn(slots.firstVector, slots.chain)];
        const { slot, isFree } = vector.isSure && !integer.isSure ? vector : integer;
        if (isFree) homes.set(slot, piece);
        return isFree;
      };
      if (!pieces.every(isPlaced)) continue;
      for (const [slot, piece] of homes) saved.set(slot, piece);
      end = endOf(pieces);
    }
  }

  /** The same homes, by the list. Where that is partial, each other word above the stack's values is one. */
  private homes(): Piece[] {
    const { listed, size, wordSize } = this;
    const homes: Piece[] = [];
    for (const pieces of listed.parameters) {
      const [start, end] = [pieces[0].offset, endOf(pieces)];
      if (start >= endOf(homes) && !this.isRead(start, end)) homes.push(...pieces);
    }
    if (listed.isWhole || this.fn.argumentInfo === undefined) return homes;
    const isUnlisted = (word: number) =>
      !listed.parameters.flat().some(({ offset }) => offset >= word && offset < word + wordSize);
    const usesStack = this.isRead(0, size) || homes.length < listed.parameters.flat().length;
    for (let offset = usesStack ? (homes[0]?.offset ?? size) : 0; offset < size; offset += wordSize)
      if (isUnlisted(offset)) homes.push({ offset, size: wordSize });
    return homes.sort((left, right) => left.offset - right.offset);
  }

  /** Whether it reads some of these bytes as the caller left them, be that through a pointer. */
  private isRead(start: number, end: number): boolean {
    const { incoming, taken, stores } = this.code.frame;
    const isWithin = (offset: number) => offset >= this.base + start && offset < this.base + end;
    return (
      [...incoming.keys()].some(isWithin) || ([...taken].some(isWithin) && ![...stores.keys()].some(isWithin))
    );
  }

  /** For assembly to call a compiled function, the linker adds one of the same name that takes all from the stack. */
  private wrapsForAssembly(): boolean {
    const { program, code, fn, size } = this;
    const isNamesake = ({ callee: { routine } }: SignatureSite) =>
      routine !== undefined &&
      routine.entry !== fn.start &&
      program.code.image.go?.functionContaining(routine.entry)?.name === fn.name;
    return (
      code.calls.some(isNamesake) &&
      this.isRead(0, size) &&
      !code.calls.some(({ callee }) => callee.goFrame?.isByHand)
    );
  }

  /** Assembly that takes registers may give them homes too, but then it writes no result to the room's end. */
  private usesRoom(): boolean {
    const { code, base, size, wordSize } = this;
    const { stores, spills } = code.frame;
    const isResult = (offset: number) =>
      offset >= base && offset >= base + size - wordSize && !spills.has(offset);
    const handsOn = code.calls.some(({ call, callee }) => call.isTail && callee.goFrame?.isOnStack);
    return this.isRead(0, size) || [...stores.keys()].some(isResult) || handsOn;
  }

  /** The first `end` bytes of the room. Unless the list tells, results start at the first store after the last read. */
  private inMemory(end: number, isKnown = this.listed.isWhole): Pick<GoFrame, "arguments" | "results"> {
    const { code, listed, wordSize, base } = this;
    if (end <= 0) return { arguments: [], results: [] };
    const handedOn = code.calls.find(({ call, callee }) => call.isTail && callee.goFrame?.size === end);
    if (handedOn?.callee.goFrame) {
      const { arguments: taken, results } = handedOn.callee.goFrame;
      return { arguments: taken, results };
    }
    const inRoom = (sizes: ReadonlyMap<number, number>) =>
      Array.from(sizes, ([offset, size]) => ({ offset: offset - base, size })).filter(
        ({ offset }) => offset >= 0 && offset < end,
      );
    const [reads, writes] = [inRoom(code.frame.incoming), inRoom(code.frame.stores)];
    const known = listed.parameters.flat().filter(({ offset }) => offset < end);
    let split = alignUp(endOf(isKnown ? known : [...known, ...reads]), wordSize);
    if (!isKnown) {
      const later = writes
        .map(({ offset }) => offset - (offset % wordSize))
        .filter((offset) => offset >= split);
      split = later.reduce((first, offset) => Math.min(first, offset), end);
    }
    const { convention } = this.contract.slots;
    return {
      arguments: placesOf(isKnown ? known : piecesBetween(0, split, reads, wordSize), convention),
      results: placesOf(piecesBetween(split, end, writes, wordSize), convention),
    };
  }
}

/** Each word is one piece, unless all that is `seen` of it are narrower values. */
function piecesBetween(start: number, end: number, seen: readonly Piece[], wordSize: number): Piece[] {
  const pieces: Piece[] = [];
  for (let word = start; word < end; word += wordSize) {
    const within = seen
      .filter(({ offset, size }) => offset < word + wordSize && offset + size > word)
      .sort((left, right) => left.offset - right.offset);
    const areApart = within.every(
      ({ offset, size }, index) =>
        size < wordSize && offset % size === 0 && offset >= endOf(within.slice(0, index)),
    );
    pieces.push(...(within[0]?.offset === word && areApart ? within : [{ offset: word, size: wordSize }]));
  }
  return pieces;
}

function placesOf(pieces: readonly Piece[], { shadowSpace }: { readonly shadowSpace: number }): Place[] {
  return pieces
    .filter(({ size }) => isPowerOfTwo(size))
    .map(({ offset, size }) => ({ register: undefined, offset: shadowSpace + offset, size }));
}

/**
 * The frame offset at which the room for a function's callees ends, and its locals start. The room holds that of each
 * known callee, and any word that the function reads but never writes, which only a callee can have filled.
 */
function outgoingEnd({ calls, frame }: ScannedCode, wordSize: number): number {
  const own = calls.filter(({ call }) => !call.isTail);
  const bottom = own.reduce((lowest, { stackStart }) => Math.min(lowest, stackStart), 0);
  const locals = [...frame.taken].reduce(
    (lowest, offset) => (offset > bottom ? Math.min(lowest, offset) : lowest),
    Math.min(frame.savesStart, -wordSize),
  );
  let end = own.reduce((most, { callee }) => Math.max(most, bottom + (callee.goFrame?.size ?? 0)), bottom);
  for (const [offset, size] of frame.loads)
    if (
      offset < locals &&
      offset >= end &&
      !frame.stores.has(offset & -wordSize) &&
      !frame.stores.has(offset)
    )
      end = offset + size;
  return end;
}

/** An unknown callee takes the words that are stored for it, and gives those after them that are then read. */
function frameOfCall({ wordSize, code }: CallGraph, site: SignatureSite, roomEnd: number): GoFrame {
  const { stackStart, caller, callee } = site;
  const { slots } = callee;
  const stored: Piece[] = [];
  for (let entry = site.outgoing; entry !== undefined; entry = entry.earlier)
    stored.push({ offset: entry.offset - stackStart, size: entry.size });
  const isArgument = (word: number) =>
    site.stackWord(word / wordSize, wordSize) !== undefined &&
    (stackStart + word < roomEnd || !caller.code?.frame.loads.has(stackStart + word));
  let split = 0;
  while (!site.call.isTail && isArgument(split)) split += wordSize;
  const read = Array.from(site.readBack ?? [], ([offset, size]) => ({
    offset: offset - stackStart,
    size,
  })).filter(({ offset }) => offset >= split && stackStart + offset < roomEnd);
  const size = Math.max(split, alignUp(endOf(read), wordSize));
  const { usesRegisters } = present(code.image.go);
  return {
    size,
    // The context of a closure is what the call goes through, so C shows it already.
    limits: slots.arguments.map((_, slot) => (usesRegisters && slot < slots.chain ? wordSize : 0)),
    isByHand: false,
    hidesResults: false,
    isOnStack: !usesRegisters,
    unplaced: undefined,
    arguments: placesOf(piecesBetween(0, split, stored, wordSize), slots.convention),
    results: placesOf(piecesBetween(split, size, read, wordSize), slots.convention),
  };
}
