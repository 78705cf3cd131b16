import { expand, expandGnuSection } from "../compression.ts";
import { MalformedError } from "../reader.ts";
import type { ElfFile } from "./elf-file.ts";
import type { ElfSection } from "./headers.ts";

const METHODS = [undefined, "zlib", "zstd"] as const;

/** The bytes of `.debug_<name>`, decompressed; empty if the file has no such section. */
export function debugSection(file: ElfFile, name: string): Uint8Array {
  const section = file.section(`.debug_${name}`) ?? file.section(`.zdebug_${name}`);
  return section ? contentOf(file, section) : new Uint8Array(0);
}

/** The same for `.debug_<name>.dwo`, of which there is one for each type unit. */
export function splitSection(file: ElfFile, name: string): Uint8Array {
  const names = [`.debug_${name}.dwo`, `.zdebug_${name}.dwo`];
  const parts = file.sections.filter((section) => names.includes(section.name));
  if (parts.reduce((sum, { size }) => sum + size, 0) > file.bytes.length)
    throw new MalformedError(`the sections ${names[0]} overlap`);
  if (parts.length === 0) return debugSection(file, name);
  return parts.length === 1
    ? contentOf(file, parts[0])
    : Buffer.concat(parts.map((part) => contentOf(file, part)));
}

export function contentOf(file: ElfFile, section: ElfSection): Uint8Array {
  const { name, isCompressed } = section;
  const reader = file.sectionReader(section);
  if (!isCompressed) return name.startsWith(".zdebug") ? expandGnuSection(name, reader.bytes) : reader.bytes;
  const number = reader.u32();
  const size = reader.seek(file.pointerSize).word();
  reader.word();
  const method = METHODS[number];
  if (method === undefined) throw new MalformedError(`${name} is compressed by unknown method ${number}`);
  return expand(name, method, reader.bytes.subarray(reader.position), size);
}
