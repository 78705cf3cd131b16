// Go and Rust pass a string as a pointer and a length, and lay their literals end to end with no zeros between. So a
// literal ends where a length that goes with its address says. Each one that the linker kept is referred to, so the
// right length mostly leads to the next address that is.
import { isUtf8 } from "node:buffer";
import type { Image } from "../binary/image.ts";
import type { MachineInstruction } from "../machine/architecture.ts";
import type { Address } from "../support/address.ts";
import { lastIndexAtMost } from "../support/search.ts";
import { forEachPointer } from "./data-pointers.ts";
import type { CodeMap } from "./flow/code-map.ts";
import type { TracedBody } from "./flow/routine.ts";
import { readTemplate } from "./rust-templates.ts";
import { isControl, isText, MAX_STRING_BYTES, mayHoldLiteral } from "./strings.ts";

export interface CountedString {
  readonly size: number;
  readonly isTemplate?: boolean;
}

/** How many instructions from an address its length is looked for. */
const REACH = 10;
/** Text this long is rarely something else. */
const CONVINCING_LENGTH = 4;
/** A short literal is copied or compared by loads of up to this size, and the rest of it is spelled as numbers. */
const WIDEST_LOAD = 32;
const VECTOR_SIZE = 16;
/** The data of an interface is taken at most this many instructions after its type. */
const BOX_REACH = 3;

/** By address. `referred` is sorted, and has all that code and data refer to. */
export function findCountedStrings(code: CodeMap, referred: Float64Array): Map<Address, CountedString> {
  const { image } = code;
  const found = new Map<Address, CountedString>();
  if (image.go === undefined && !image.holdsRust) return found;
  const evidence = new LengthEvidence(code);
  const starts = Float64Array.from(new Set([...referred, ...evidence.readRelativeTables(referred)]))
    .filter((address) => !evidence.laterLoads.has(address) || evidence.isTaken(address))
    .sort();
  const isStart = (address: Address) => starts[lastIndexAtMost(starts, address)] === address;
  // Go's linker keeps types and their names together. A size, or a name's flags and length, may read as characters.
  const typesStart = image.go?.module?.types.start ?? 0;
  const lastType = starts.findLast((address) => image.go?.descriptors?.byAddress.has(address)) ?? -1;
  let end = 0;
  for (const [index, address] of starts.entries()) {
    if (address < end || (address >= typesStart && address <= lastType) || !evidence.mayBeText(address))
      continue;
    const section = image.sectionAt(address);
    const limit = Math.min(
      starts[index + 1] ?? Number.POSITIVE_INFINITY,
      section ? section.address + section.size : address + MAX_STRING_BYTES,
    );
    const template =
      image.holdsRust && evidence.nearby.has(address)
        ? readTemplate(image.bytesAt(address, limit - address))
        : undefined;
    const size =
      template?.size ?? sizeAt(image, evidence, address, limit - address, isStart, address === end);
    if (size === undefined) continue;
    found.set(address, { size, isTemplate: template !== undefined });
    for (const piece of template?.pieces ?? [])
      if (piece !== undefined) found.set(address + piece.offset, piece);
    end = address + size;
  }
  return found;
}

/** `gap` is the distance to the next address that is referred to. */
function sizeAt(
  image: Image,
  evidence: LengthEvidence,
  address: Address,
  gap: number,
  isStart: (address: Address) => boolean,
  followsLiteral: boolean,
): number | undefined {
  const holdsText = (size: number) => {
    const bytes = image.bytesAt(address, Math.min(size, MAX_STRING_BYTES));
    return size > 0 && bytes.length === size && isText(bytes);
  };
  const stored = evidence.stored.get(address) ?? [];
  const nearby = evidence.nearby.get(address) ?? [];
  // Go's strings may hold any bytes.
  const isBinary = (size: number) =>
    size === gap && followsLiteral && (image.go !== undefined || isUtf8(image.bytesAt(address, size)));
  // Go's linker keeps one copy of all that differs only in trailing zeros. So "?" may stand among numbers, as 63.
  const isPadded = (size: number) =>
    image.go !== undefined &&
    size < Math.min(gap, image.pointerSize) &&
    holdsText(size) &&
    image.bytesAt(address + size, Math.min(gap, image.pointerSize) - size).every((byte) => byte === 0);
  const beside = stored.filter(
    (size) =>
      (holdsText(size) && (size > 1 || size === gap || followsLiteral)) || isBinary(size) || isPadded(size),
  );
  if (beside.length > 0) return Math.max(...beside);
  const fitting = nearby.filter((size) => (isStart(address + size) && holdsText(size)) || isBinary(size));
  if (fitting.length > 0) return Math.min(...fitting);
  const padded = evidence.unboxed.has(address) ? nearby.find(isPadded) : undefined;
  if (padded !== undefined) return padded;
  const loaded = evidence.loaded.get(address);
  if (holdsText(gap) && (followsLiteral || gap >= CONVINCING_LENGTH)) {
    if (!evidence.isTaken(address))
      return loaded !== undefined && gap < loaded + WIDEST_LOAD ? gap : undefined;
    return gap;
  }
  // Padding or other data follows. A C string beside them must not be cut short by a number that happens to be near.
  const bytes = image.bytesAt(address, Math.min(gap, MAX_STRING_BYTES));
  let length = bytes.findIndex(isControl);
  if (length < 0) length = bytes.length;
  const isSure = followsLiteral || length >= CONVINCING_LENGTH;
  if (!isSure) return undefined;
  if (
    holdsText(length) &&
    (nearby.includes(length) ||
      ((loaded ?? 0) >= length - WIDEST_LOAD && loaded !== undefined && length >= loaded))
  )
    return length;
  const mayBeC = bytes[length] === 0 && holdsText(length);
  return mayBeC && !followsLiteral
    ? undefined
    : mayBeC
      ? length
      : nearby.find((size) => size <= length && size >= 2 && holdsText(size));
}

class LengthEvidence {
  /** By address: the words after the pointers to it in data. */
  readonly stored = new Map<Address, number[]>();
  /** The numbers in the instructions around those that take it, the nearest first. */
  readonly nearby = new Map<Address, number[]>();
  /** How far a row of loads reaches that starts there. */
  readonly loaded = new Map<Address, number>();
  /** Where the other loads of such rows start. */
  readonly laterLoads = new Set<Address>();
  /** Those that are somewhere taken other than just after a type, as a constant in an interface is. */
  readonly unboxed = new Set<Address>();
  /** The other addresses that are taken around one. */
  private readonly neighbours = new Map<Address, Address[]>();

  constructor(private readonly code: CodeMap) {
    const { image } = code;
    forEachPointer(image, (pointer, place) => {
      if (!this.mayBeText(pointer)) return;
      const after = image.readerAt(place + image.pointerSize, image.pointerSize);
      const size = after.length === image.pointerSize ? after.word() : 0;
      if (size > 0 && size <= MAX_STRING_BYTES) add(this.stored, pointer, [size]);
    });
    for (const { body } of code.routines.values()) {
      if (body === undefined) continue;
      if (
        body.references.some((address, index) => body.referenceSizes[index] === 0 && this.mayBeText(address))
      )
        this.readNumbers(body);
      if (image.holdsRust) this.readLoads(body);
    }
  }

  mayBeText(address: Address): boolean {
    const { code } = this;
    return mayHoldLiteral(code.image, address) && !code.isCode(address);
  }

  isTaken(address: Address): boolean {
    return this.nearby.has(address) || this.code.dataPointees.has(address) || this.stored.has(address);
  }

  /**
   * A `match` that gives strings becomes two tables: their 32-bit distances from the table, and their lengths. Records
   * those lengths as `stored`, and gives the strings' addresses.
   */
  readRelativeTables(referred: Float64Array): Address[] {
    const { image } = this.code;
    const { pointerSize } = image;
    const roomAt = (address: Address) =>
      (referred[lastIndexAtMost(referred, address) + 1] ?? Infinity) - address;
    const found: Address[] = [];
    for (const [table, others] of image.holdsRust ? this.neighbours : [])
      for (const lengths of table % 4 === 0 ? new Set(others) : []) {
        const room = Math.min(roomAt(table) / 4, roomAt(lengths) / pointerSize);
        const rows: [Address, number][] = [];
        while (rows.length + 1 <= room) {
          const distance = image.readConstant(table + 4 * rows.length, 4) ?? 0n;
          const text = table + Number(BigInt.asIntN(32, distance));
          const size = Number(image.readConstant(lengths + pointerSize * rows.length, pointerSize) ?? 0n);
          const fits = size <= MAX_STRING_BYTES && text !== table && this.mayBeText(text);
          if (!fits || !isText(image.bytesAt(text, size))) break;
          rows.push([text, size]);
        }
        const texts = rows.filter(([, size]) => size > 0);
        for (const [text, size] of texts.length >= 2 ? texts : []) {
          add(this.stored, text, [size]);
          found.push(text);
        }
      }
    return found;
  }

  private readNumbers({ starts, ends }: TracedBody): void {
    const { code } = this;
    const instructions: MachineInstruction[] = [];
    for (const [block, start] of starts.entries())
      for (let at = code.decode(start); at && at.address < ends[block]; at = code.decode(at.next))
        instructions.push(at);
    const numbersAt = (index: number) =>
      instructions[index]?.operands.flatMap(({ kind, value }) =>
        kind === "immediate" && value > 0 ? value : [],
      ) ?? [];
    const taken: { index: number; address: Address }[] = [];
    for (const [index, instruction] of instructions.entries())
      code.architecture.references(instruction, {
        refer: (_, address, size) => {
          if (size > 0 || !this.mayBeText(address)) return;
          const numbers = Array.from({ length: REACH }, (_, step) => [
            ...numbersAt(index + step + 1),
            ...numbersAt(index - step - 1),
          ]).flat();
          // Rust passes a format with no arguments as its text, with twice the length and one more.
          const halves = code.image.holdsRust
            ? numbers.filter((each) => each % 2 === 1).map((each) => each >> 1)
            : [];
          add(this.nearby, address, [...numbers, ...halves]);
          const earlier = taken
            .slice(-REACH)
            .filter((each) => each.index >= index - REACH && each.address !== address);
          for (const each of earlier) {
            add(this.neighbours, address, [each.address]);
            add(this.neighbours, each.address, [address]);
          }
          const isBoxed = earlier.some(
            (each) => each.index >= index - BOX_REACH && this.isType(each.address),
          );
          if (!isBoxed || numbersAt(index + 1).length > 0) this.unboxed.add(address);
          taken.push({ index, address });
        },
      });
  }

  /** Whether it is a descriptor, or a table of methods, which starts with its interface's. */
  private isType(address: Address): boolean {
    const types = this.code.image.go?.descriptors;
    return (
      types !== undefined && (types.byAddress.has(address) || types.through(address)?.kind === "interface")
    );
  }

  /** `movups xmm0, [text]; movups xmm1, [text+16]; movups xmm2, [text+27]`. One that overlaps the one before is the last. */
  private readLoads({ references, referenceSizes }: TracedBody): void {
    const loads = references
      .map((address, index) => ({ address, size: referenceSizes[index] }))
      .filter(
        ({ address, size }) =>
          size >= 8 && this.mayBeText(address) && isText(this.code.image.bytesAt(address, size)),
      )
      .sort((left, right) => left.address - right.address);
    let [start, end, last, isOpen] = [0, 0, 0, false];
    for (const { address, size } of loads) {
      if (address === last) continue;
      const continues: boolean = isOpen && address <= end;
      if (continues) this.laterLoads.add(address);
      else start = address;
      isOpen = !continues || address === end;
      [last, end] = [address, address + size];
      // Whole aligned vectors are the compiler's own constants: parts of literals, in any order.
      if (address % VECTOR_SIZE !== 0 || size !== VECTOR_SIZE || this.loaded.has(start))
        this.loaded.set(start, end - start);
    }
  }
}

function add(lists: Map<Address, number[]>, address: Address, numbers: readonly number[]): void {
  if (lists.get(address)?.push(...numbers) === undefined) lists.set(address, [...numbers]);
}
