// Finds a PE file's debug info: its own DWARF, the file that `objcopy` split off it, or its PDB.
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, parse, resolve, win32 } from "node:path";
import { InputError } from "../../support/errors.ts";
import { readBytes } from "../../support/files.ts";
import type { DebugFile } from "../debug-file.ts";
import { crc32, readDebugLink } from "../debug-link.ts";
import { ByteReader, MalformedError } from "../reader.ts";
import { PdbFile, spellIdentity } from "./pdb-file.ts";
import { PeFile } from "./pe-file.ts";
import { readStaticSymbols } from "./symbols.ts";

const DEBUG_ENTRY_BYTES = 28;
const CODEVIEW_ENTRY = 2;
const RSDS = 0x5344_5352;

/** A file to look for. `open` gives nothing for one that belongs to another build. */
interface Wanted {
  /** Relative to each folder that is searched. */
  readonly paths: readonly string[];
  open(bytes: Uint8Array, path: string): DebugFile | undefined;
}

/** A stored path may lead anywhere, a stranger's share included, so only its last part is used. */
const fileNameIn = (storedPath: string): string => win32.basename(storedPath).replace(/^\.+$/, "");

function dwarfFile(file: PeFile, isSeparate: boolean): DebugFile {
  const section = (name: string) => file.contentOf(`.debug_${name}`);
  return {
    path: file.path,
    content:
      section("info").length > 0 ? { format: "DWARF", section, sharedFile: () => undefined } : undefined,
    symbols: () => (isSeparate ? readStaticSymbols(file) : []),
  };
}

function linkedFile(binary: PeFile): Wanted | undefined {
  const section = new ByteReader(binary.contentOf(".gnu_debuglink"), binary.encoding);
  if (section.length === 0) return undefined;
  const { name, crc } = readDebugLink(section);
  return {
    paths: [fileNameIn(name), join(".debug", fileNameIn(name))],
    open: (bytes, path) => (crc32(bytes) === crc ? dwarfFile(new PeFile(bytes, path), true) : undefined),
  };
}

function pdbOf(binary: PeFile): Wanted | undefined {
  const { rva = 0, size = 0 } = binary.directory("debug") ?? {};
  const entries = binary.at(rva, size);
  for (let start = 0; start + DEBUG_ENTRY_BYTES <= entries.length; start += DEBUG_ENTRY_BYTES) {
    if (entries.seek(start + 12).u32() !== CODEVIEW_ENTRY) continue;
    const record = binary.reader.seek(entries.seek(start + 24).u32());
    if (record.u32() !== RSDS) continue;
    const identity = spellIdentity(record.take(16), record.u32());
    // GNU ld writes a build ID in this form, with no name.
    const name = fileNameIn(record.string());
    if (name === "") continue;
    const inStore = join(name, identity, name);
    return {
      paths: [
        name,
        inStore,
        join(name.slice(0, 2).replace("..", ""), inStore),
        `${parse(binary.path).name}.pdb`,
      ],
      open(bytes, path) {
        const content = new PdbFile(bytes, binary);
        return content.identity === identity
          ? { path, content, symbols: () => content.publicSymbols() }
          : undefined;
      },
    };
  }
  return undefined;
}

export function findDebugFile(
  binary: PeFile,
  directories: readonly string[],
  warn: (text: string) => void,
): DebugFile | undefined {
  const own = dwarfFile(binary, false);
  if (own.content) return own;
  const folders = [...directories, dirname(binary.path)];
  for (const describe of [linkedFile, pdbOf]) {
    const wanted = binary.salvage("the name of its debug file", undefined, () => describe(binary));
    for (const path of new Set(
      folders.flatMap((folder) => wanted?.paths.map((each) => resolve(folder, each)) ?? []),
    )) {
      if (!existsSync(path) || !statSync(path).isFile() || path === resolve(binary.path)) continue;
      try {
        const found = wanted?.open(readBytes(path), path);
        if (found) return found;
        warn(`${path}: it belongs to another build of ${basename(binary.path)}, so it is ignored`);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        warn(`${error instanceof MalformedError ? `${path}: ` : ""}${error.message}, so it is ignored`);
      }
    }
  }
  if (directories.length > 0) warn(`${binary.path}: found no debug file for it in ${directories.join(", ")}`);
  return undefined;
}
