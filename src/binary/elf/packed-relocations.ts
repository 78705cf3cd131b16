// Android's packed relocations, "APS2": signed LEB128 numbers, in groups that may share any field.
import { ByteReader, MalformedError } from "../reader.ts";
import type { ElfFile } from "./elf-file.ts";

const Group = { sharesInfo: 1, sharesStep: 2, sharesAddend: 4, hasAddends: 8 } as const;

/** The plain table that a packed one stands for. */
export function unpackAndroidTable(file: ElfFile, packed: ByteReader, hasAddends: boolean): ByteReader {
  if (String.fromCharCode(...packed.take(4)) !== "APS2")
    throw new MalformedError("it is packed in an unknown way");
  const { pointerSize, isBigEndian } = file.encoding;
  const count = packed.sleb();
  if (count < 0 || count * pointerSize > file.bytes.length)
    throw new MalformedError("it relocates more places than the file holds");
  const table = new DataView(new ArrayBuffer(count * (hasAddends ? 3 : 2) * pointerSize));
  let position = 0;
  function write(word: bigint): void {
    if (pointerSize === 8) table.setBigUint64(position, word, !isBigEndian);
    else table.setUint32(position, Number(BigInt.asUintN(32, word)), !isBigEndian);
    position += pointerSize;
  }

  const next = () => packed.exactLeb(true);
  let [place, addend] = [next(), 0n];
  for (let left = count; left > 0; ) {
    const [size, flags] = [packed.sleb(), packed.sleb()];
    if (size <= 0 || size > left) throw new MalformedError("its groups do not add up");
    left -= size;
    const step = flags & Group.sharesStep ? next() : undefined;
    const info = flags & Group.sharesInfo ? next() : undefined;
    if (!(flags & Group.hasAddends)) addend = 0n;
    else if (flags & Group.sharesAddend) addend += next();
    for (let index = 0; index < size; index++) {
      place += step ?? next();
      write(place);
      write(info ?? next());
      if (flags & Group.hasAddends && !(flags & Group.sharesAddend)) addend += next();
      if (hasAddends) write(addend);
    }
  }
  return new ByteReader(new Uint8Array(table.buffer), file.encoding);
}
