// Universal files, which hold one Mach-O file for each of several processors.
import { InputError } from "../../support/errors.ts";
import { absentArchitecture, canonicalArchitecture } from "../opening.ts";
import { ByteReader, MalformedError } from "../reader.ts";
import { type Processor, processorOf } from "./processors.ts";

const UNIVERSAL = 0xcafebabe;
const UNIVERSAL_64 = 0xcafebabf;
/** What is taken when the user names nothing, best first. */
const PREFERRED = ["arm64", "arm64e", "x86_64", "x86_64h"];

export interface Slice extends Processor {
  readonly bytes: Uint8Array;
}

/** Undefined for any other file. A slice that is cut short keeps what is left. */
export function slicesOf(bytes: Uint8Array, path: string): Slice[] | undefined {
  const reader = new ByteReader(bytes, { isBigEndian: true, pointerSize: 4, addressBias: 0 });
  const magic = reader.length < 4 ? 0 : reader.u32();
  if (magic !== UNIVERSAL && magic !== UNIVERSAL_64) return undefined;
  const width = magic === UNIVERSAL ? 4 : 8;
  try {
    // A Java class has the same magic, and its version where this has a count.
    const count = reader.u32();
    if (count === 0 || count > 0xff) throw new MalformedError(`it lists ${count} slices`);
    return Array.from({ length: count }, () => {
      const processor = processorOf(reader.u32(), reader.u32());
      const [offset, size] = [reader.unsigned(width), reader.unsigned(width)];
      reader.skip(width);
      return { ...processor, bytes: bytes.subarray(offset, offset + size) };
    });
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    throw new InputError(`${path}: the header of the universal file is damaged: ${error.message}`);
  }
}

/** An exact name wins, so `arm64` takes an arm64e slice only if there is no plain one. */
export function chooseSlice(slices: readonly Slice[], path: string, wanted: string | undefined): Slice {
  const named = (name: string) =>
    slices.find((slice) => canonicalArchitecture(slice.name) === canonicalArchitecture(name));
  if (wanted === undefined) return PREFERRED.map(named).find(Boolean) ?? slices[0];
  const slice =
    named(wanted) ?? slices.find(({ architecture }) => architecture === canonicalArchitecture(wanted));
  if (slice) return slice;
  throw absentArchitecture(
    path,
    wanted,
    slices.map(({ name }) => name),
  );
}
