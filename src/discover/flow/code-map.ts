// What is known about a binary's code as a whole: where it lies, and what starts where.

import type { CallingConvention } from "../../abi/calling-convention.ts";
import type { Image } from "../../binary/image.ts";
import type { Fixup, UnwindFrame } from "../../binary/tables.ts";
import type { Architecture, MachineInstruction, ReferenceSink } from "../../machine/architecture.ts";
import type { ResolvingDecoder } from "../../machine/resolving-decoder.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import { requireHeap } from "../../support/heap.ts";
import { lastIndexAtMost } from "../../support/search.ts";
import { forEachPointer } from "../data-pointers.ts";
import { Budget } from "./budget.ts";
import { Routine } from "./routine.ts";

/** The least that the model and the traced code of a real program take. */
const HEAP_BYTES_PER_CODE_BYTE = 25;

/** Code that the unwind table or a symbol gives to one function. */
export interface Extent extends AddressRange {
  /** Whether it is known to be a split-off part, such as `.cold`, and so has no entry. */
  isPart: boolean;
  readonly frame: UnwindFrame | undefined;
}

const MAX_RESOLVER_BYTES = 1024;

export class CodeMap {
  readonly image: Image;
  readonly architecture: Architecture;
  readonly convention: CallingConvention;
  /** The binary's own functions, by entry. */
  readonly routines = new Map<Address, Routine>();
  readonly imports = new Map<string, Routine>();
  /** Where functions can lie, in address order: executable memory, less the PLT. */
  readonly regions: readonly AddressRange[];
  readonly extents: readonly Extent[];
  readonly budget: Budget;
  /** The addresses in code that data points to, sorted. */
  readonly pointees: Float64Array;
  /** The other addresses that data points to. */
  readonly dataPointees = new Set<Address>();
  /** The function that stands for each indirect function, by the entry of its resolver. */
  readonly implementations = new Map<Address, Routine>();
  /** For each virtual function of C++, the entries of its overrides. */
  overrides: readonly (readonly Address[])[] = [];
  /** Addresses that must not become functions. */
  readonly banned = new Set<Address>();
  /** Functions that have been added, and are not yet traced. */
  readonly untraced: Routine[] = [];
  private readonly unlisted = new Map<Address, Routine>();
  private readonly extentStarts: Address[];
  private readonly stubs = new Map<Address, Routine>();
  private readonly stubSections: readonly AddressRange[];
  private sortedEntries: Float64Array = new Float64Array(0);

  constructor(readonly decoder: ResolvingDecoder) {
    const { image, architecture, convention } = decoder.platform;
    this.image = image;
    this.architecture = architecture;
    this.convention = convention;
    const sections = image.sections.filter(
      ({ role, size }) => (role === "code" || role === "stubs") && size > 0,
    );
    const rangeOf = (address: Address, size: number) => ({
      start: address,
      end: address + (image.segmentAt(address)?.isExecutable ? image.bytesAt(address, size).length : 0),
    });
    this.stubSections = sections
      .filter(({ role }) => role === "stubs")
      .map(({ address, size }) => rangeOf(address, size));
    this.regions = (
      sections.length > 0
        ? sections.filter(({ role }) => role === "code").map(({ address, size }) => rangeOf(address, size))
        : image.segments
            .filter((each) => each.isExecutable)
            .map(({ address, fileSize }) => rangeOf(address, fileSize))
    ).sort((left, right) => left.start - right.start);
    const codeBytes = this.regions.reduce((bytes, { start, end }) => bytes + end - start, 0);
    // Without sections, the executable segments may be mostly data.
    if (sections.length > 0) requireHeap(image.path, codeBytes * HEAP_BYTES_PER_CODE_BYTE);
    this.budget = new Budget(codeBytes);
    this.extents = extentsOf(image, this.architecture).filter(({ start }) => this.isCode(start));
    this.extentStarts = this.extents.map(({ start }) => start);
    const pointees = new Set<Address>();
    for (const resolver of image.fixups.map(resolverOf))
      if (resolver !== undefined && this.isCode(resolver)) pointees.add(resolver);
    forEachPointer(image, (pointer) => (this.isCode(pointer) ? pointees : this.dataPointees).add(pointer));
    this.pointees = Float64Array.from(pointees).sort();
  }

  decode(address: Address): MachineInstruction | undefined {
    return this.decoder.decode(address);
  }

  isCode(address: Address): boolean {
    for (const { start, end } of this.regions) if (address >= start && address < end) return true;
    return false;
  }

  extentAt(address: Address): Extent | undefined {
    const index = lastIndexAtMost(this.extentStarts, address);
    return index >= 0 && address < this.extents[index].end ? this.extents[index] : undefined;
  }

  /** The function that starts at an address, which is added if it can be one. */
  add(entry: Address): Routine | undefined {
    let routine = this.routines.get(entry);
    if (routine === undefined && !this.banned.has(entry) && this.isCode(entry)) {
      routine = new Routine(entry);
      this.routines.set(entry, routine);
      this.untraced.push(routine);
    }
    return routine;
  }

  /** Adds a function that a symbol, debug info or the user vouches for, wherever it lies. */
  declare(entry: Address): Routine {
    const routine = new Routine(entry);
    routine.isDeclared = true;
    this.routines.set(entry, routine);
    this.untraced.push(routine);
    return routine;
  }

  remove(entry: Address): void {
    this.routines.delete(entry);
    this.banned.add(entry);
  }

  importNamed(name: string): Routine {
    let routine = this.imports.get(name);
    if (routine === undefined) {
      routine = new Routine(0, name);
      this.imports.set(name, routine);
    }
    return routine;
  }

  /** What a jump to an address reaches, if that is a function or a stub. */
  routineAt(address: Address): Routine | undefined {
    return this.stubs.get(address) ?? this.routines.get(address);
  }

  /** What a call to an address reaches. A function is added there if need be. */
  calleeAt(address: Address): Routine | undefined {
    return (
      this.routineAt(address) ?? this.unmarkedStubAt(address) ?? this.add(address) ?? this.unlistedAt(address)
    );
  }

  /** A function that the user has removed is still traced if it is called, as its callers rely on what it does. */
  private unlistedAt(entry: Address): Routine | undefined {
    let routine = this.unlisted.get(entry);
    if (routine === undefined && this.banned.has(entry)) {
      routine = new Routine(entry);
      this.unlisted.set(entry, routine);
      this.untraced.push(routine);
    }
    return routine;
  }

  /** What a call through the pointer at `slot` reaches, if the loader fixes that for good. */
  calleeThrough(slot: Address, mayAdd = true): Routine | undefined {
    const pointer = this.image.constantPointerAt(slot);
    if (pointer === undefined) return undefined;
    if (pointer.importName !== undefined) return this.importNamed(pointer.importName);
    return mayAdd ? this.add(pointer.address) : this.routineAt(pointer.address);
  }

  /** Gives each stub of the PLT to the function that it jumps to. */
  findStubs(): void {
    for (const { start, end } of this.stubSections) {
      for (let address = start; address < end; ) {
        this.addStub(address, false);
        address = this.architecture.stubAt(address)?.end ?? this.decode(address)?.next ?? end;
      }
    }
  }

  /** In a file without a PLT section, what the code at an address calls, if that code looks like a stub. */
  unmarkedStubAt(address: Address, isUsed = true): Routine | undefined {
    if (!this.image.hasUnmarkedStubs) return undefined;
    const routine = this.stubs.get(address) ?? this.addStub(address, true);
    // Among the code, one that is in use is also a function of its own.
    if (routine !== undefined && isUsed && this.image.sections.length > 0) this.add(address);
    return routine;
  }

  /** Brings `entries` and `entryAfter` up to date. */
  sortEntries(): void {
    this.sortedEntries = Float64Array.from(this.routines.keys()).sort();
  }

  get entries(): Float64Array {
    return this.sortedEntries;
  }

  private entryAfter(address: Address): Address {
    const index = lastIndexAtMost(this.sortedEntries, address) + 1;
    return index < this.sortedEntries.length ? this.sortedEntries[index] : Number.POSITIVE_INFINITY;
  }

  /** Where the function at an address must end: at the end of its extent, or else at the next entry. */
  limitAfter(address: Address): Address {
    const extent = this.extentAt(address);
    if (extent !== undefined) return extent.end;
    const regionEnd = this.regions.find(({ end }) => address < end)?.end ?? address;
    const nextExtent = this.extentStarts[lastIndexAtMost(this.extentStarts, address) + 1] ?? regionEnd;
    return Math.min(regionEnd, nextExtent, this.entryAfter(address));
  }

  /** The first address from `address` on, and before `limit`, that is not padding. */
  skipPadding(address: Address, limit: Address): Address {
    let next = address;
    while (next < limit) {
      const instruction = this.decode(next);
      if (instruction === undefined || !this.architecture.isPadding(instruction)) break;
      next = instruction.next;
    }
    return next;
  }

  private addStub(address: Address, mayBeFunction: boolean): Routine | undefined {
    const stub = this.architecture.stubAt(address);
    if (stub === undefined) return undefined;
    // A function that is nothing but a tail call through the GOT looks the same, but has no padding.
    const extent = this.extentAt(address);
    if (mayBeFunction && extent?.start === address && extent.end === stub.end) return undefined;
    const routine = this.calleeThrough(stub.slot) ?? this.implementationAt(stub.slot);
    if (routine === undefined) return undefined;
    routine.stubs.push(address);
    this.stubs.set(address, routine);
    return routine;
  }

  /**
   * A slot of an indirect function holds whichever implementation its resolver picks. They all do the same,
   * so calls are given to the first, which by custom is the one for any processor.
   */
  private implementationAt(slot: Address): Routine | undefined {
    const resolver = resolverOf(this.image.fixupAt(slot));
    if (resolver === undefined) return undefined;
    let first = Number.POSITIVE_INFINITY;
    const sink: ReferenceSink = {
      refer: (_, address, size) => {
        const candidate = size === 0 ? address : this.image.fixupAt(address) && this.image.pointerAt(address);
        if (candidate !== undefined && this.isCode(candidate)) first = Math.min(first, candidate);
      },
    };
    const extent = this.extentAt(resolver);
    const end = Math.min(extent?.end ?? Number.POSITIVE_INFINITY, resolver + MAX_RESOLVER_BYTES);
    for (let at = this.decode(resolver); at && at.address < end; at = this.decode(at.next)) {
      this.architecture.references(at, sink);
      if (at.flow === "return" && extent === undefined) break;
    }
    const implementation = this.add(first);
    if (implementation !== undefined) this.implementations.set(resolver, implementation);
    return implementation;
  }
}

function resolverOf(fixup: Fixup | undefined): Address | undefined {
  return fixup?.kind === "chosen" && fixup.target?.importName === undefined
    ? fixup.target?.address
    : undefined;
}

/** How far into a function its prologue is looked for. */
const PROLOGUE_REACH = 8;

/** For AArch64, clang 14 may describe a function's frame before the instruction that makes it. No cold part makes one. */
function makesFrame(architecture: Architecture, start: Address): boolean {
  if (architecture.registerFile.linkRegister === undefined) return false;
  let instruction = architecture.decode(start);
  for (let count = 0; instruction?.flow === "next" && count < PROLOGUE_REACH; count++) {
    if (architecture.meaningOf(instruction).growth(instruction) > 0) return true;
    instruction = architecture.decode(instruction.next);
  }
  return false;
}

function extentsOf(image: Image, architecture: Architecture): Extent[] {
  const extents: Extent[] = image.frames.map((frame) => ({
    start: frame.start,
    end: frame.end,
    isPart: frame.startsMidFrame && !makesFrame(architecture, frame.start),
    frame,
  }));
  const seen = new Set<Address>();
  const symbols = [...(image.go?.symbolsBeside([]) ?? []), ...image.symbols, ...image.dynamicSymbols];
  for (const { type, isDefined, address, size } of symbols) {
    if (type !== "function" || !isDefined || size === 0 || seen.has(address) || image.frameAt(address))
      continue;
    seen.add(address);
    extents.push({ start: address, end: address + size, isPart: false, frame: undefined });
  }
  return extents.sort((left, right) => left.start - right.start);
}
