// The programs by which files before chained fixups tell the loader what to write. Each byte is an opcode in its
// upper half, and a small operand in its lower half.
import type { Address } from "../../support/address.ts";
import { type ByteReader, MalformedError } from "../reader.ts";
import { ARM64E, followChain } from "./chained-fixups.ts";
import type { LoaderWrites, Lookup } from "./loader-writes.ts";
import type { MachOFile } from "./macho-file.ts";

const Rebase = {
  done: 0,
  setType: 1,
  setPlace: 2,
  advance: 3,
  advanceWords: 4,
  fewTimes: 5,
  manyTimes: 6,
  onceAndAdvance: 7,
  manyTimesSkipping: 8,
} as const;

const Bind = {
  done: 0,
  setSmallOrdinal: 1,
  setOrdinal: 2,
  setSpecialOrdinal: 3,
  setSymbol: 4,
  setType: 5,
  setAddend: 6,
  setPlace: 7,
  advance: 8,
  once: 9,
  onceAndAdvance: 10,
  onceAndAdvanceWords: 11,
  manyTimesSkipping: 12,
  threaded: 13,
} as const;

const WEAK_IMPORT = 1;

/** The place that a program has reached. */
class Cursor {
  place: Address = 0;

  constructor(
    private readonly file: MachOFile,
    private readonly program: ByteReader,
    private readonly write: (place: Address) => void,
  ) {}

  moveInto(segmentIndex: number): void {
    const segment = this.file.listedSegments.at(segmentIndex);
    if (!segment) throw new MalformedError("it names a segment that the file lacks");
    this.place = segment.address + this.distance();
  }

  /** A step back is written as a sum that wraps round. */
  distance(): number {
    const { program, file } = this;
    const start = program.position;
    const value = program.uleb();
    return value < 2 ** 31
      ? value
      : Number(BigInt.asIntN(8 * file.pointerSize, program.seek(start).exactLeb(false)));
  }

  fill(count: number, gap = 0): void {
    for (let index = 0; index < count; index++) {
      this.write(this.place);
      this.place += this.file.pointerSize + gap;
    }
  }
}

export function runRebases(file: MachOFile, program: ByteReader, writes: LoaderWrites): void {
  const cursor = new Cursor(file, program, (place) => writes.rebase(place));
  while (!program.atEnd) {
    const byte = program.u8();
    const operand = byte & 0xf;
    switch (byte >> 4) {
      case Rebase.done:
        return;
      case Rebase.setType:
        break;
      case Rebase.setPlace:
        cursor.moveInto(operand);
        break;
      case Rebase.advance:
        cursor.place += cursor.distance();
        break;
      case Rebase.advanceWords:
        cursor.place += operand * file.pointerSize;
        break;
      case Rebase.fewTimes:
        cursor.fill(operand);
        break;
      case Rebase.manyTimes:
        cursor.fill(program.uleb());
        break;
      case Rebase.onceAndAdvance:
        cursor.fill(1, cursor.distance());
        break;
      case Rebase.manyTimesSkipping:
        cursor.fill(program.uleb(), cursor.distance());
        break;
      default:
        throw new MalformedError(`unknown opcode ${byte}`);
    }
  }
}

/** In a lazy program, `done` ends only the part for one symbol. */
export function runBinds(file: MachOFile, program: ByteReader, writes: LoaderWrites, isLazy = false): void {
  const initial: Lookup = { name: "", ordinal: 0, isWeak: false, addend: 0 };
  let lookup = initial;
  /** The first arm64e files only list their symbols here, for chains of places to refer to. */
  let listed: Lookup[] | undefined;
  const cursor = new Cursor(file, program, (place) => writes.bind(place, lookup));
  while (!program.atEnd) {
    const byte = program.u8();
    const operand = byte & 0xf;
    switch (byte >> 4) {
      case Bind.done:
        if (!isLazy) return;
        lookup = initial;
        break;
      case Bind.setSmallOrdinal:
        lookup = { ...lookup, ordinal: operand };
        break;
      case Bind.setOrdinal:
        lookup = { ...lookup, ordinal: program.uleb() };
        break;
      case Bind.setSpecialOrdinal:
        lookup = { ...lookup, ordinal: operand && operand - 16 };
        break;
      case Bind.setSymbol:
        lookup = { ...lookup, name: program.string(), isWeak: (operand & WEAK_IMPORT) !== 0 };
        break;
      case Bind.setType:
        break;
      case Bind.setAddend:
        lookup = { ...lookup, addend: program.sleb() };
        break;
      case Bind.setPlace:
        cursor.moveInto(operand);
        break;
      case Bind.advance:
        cursor.place += cursor.distance();
        break;
      case Bind.once:
        if (listed) listed.push(lookup);
        else cursor.fill(1);
        break;
      case Bind.onceAndAdvance:
        cursor.fill(1, cursor.distance());
        break;
      case Bind.onceAndAdvanceWords:
        cursor.fill(1, operand * file.pointerSize);
        break;
      case Bind.manyTimesSkipping:
        cursor.fill(program.uleb(), cursor.distance());
        break;
      case Bind.threaded:
        if (operand === 0) {
          program.uleb();
          listed = [];
        } else followChain(file, cursor.place, ARM64E, listed ?? [], writes);
        break;
      default:
        throw new MalformedError(`unknown opcode ${byte}`);
    }
  }
}
