// Finds a binary's dSYM bundle, which holds a Mach-O file with the same UUID.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../../support/errors.ts";
import { readRegularBytes } from "../../support/files.ts";
import { expandGnuSection } from "../compression.ts";
import type { DwarfContent } from "../debug-file.ts";
import { Command, MachOFile } from "./macho-file.ts";
import { slicesOf } from "./universal.ts";

const BUNDLE = /\.(app|appex|framework|bundle|plugin|xpc|kext|dext|systemextension)$/;
const SECTION_NAME_BYTES = 16;

/** Undefined if the file has none. Go compresses its sections as GNU's tools once did. */
export function dwarfIn(file: MachOFile): DwarfContent | undefined {
  const named = (name: string) => file.section(name.slice(0, SECTION_NAME_BYTES));
  const find = (name: string) => named(`__debug_${name}`) ?? named(`__zdebug_${name}`);
  if (!find("info")) return undefined;
  return {
    format: "DWARF",
    section(name) {
      const section = find(name);
      if (!section) return new Uint8Array(0);
      const { bytes } = file.fileReader(section.offset, section.size);
      return section.name.startsWith("__z") ? expandGnuSection(section.name, bytes) : bytes;
    },
    sharedFile: () => undefined,
  };
}

function uuidOf(file: MachOFile): string | undefined {
  const uuid = file.command(Command.uuid)?.bytes.subarray(8, 24);
  return uuid && Buffer.from(uuid).toString("hex");
}

/** Sorted. A folder that is missing, or closed to us, is empty. */
function pathsIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The binary, and the bundles that hold it: the debug info of `A.app/Contents/MacOS/A` is in `A.app.dSYM`. */
function ownersOf(binary: string): string[] {
  const paths = new Set([resolve(binary), existsSync(binary) ? realpathSync(binary) : resolve(binary)]);
  return [...paths].flatMap((path) => {
    const owners = [path];
    for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder))
      if (BUNDLE.test(folder)) owners.push(folder);
    return owners;
  });
}

/** Looks in the user's folders and then beside the binary, first in the bundles that have its name. */
export function findDebugBundle(
  binary: MachOFile,
  directories: readonly string[],
  warn: (text: string) => void,
): MachOFile | undefined {
  const uuid = uuidOf(binary);
  if (uuid === undefined) return undefined;
  const owners = ownersOf(binary.path);
  const names = new Set(owners.map((path) => `${basename(path)}.dSYM`));
  // An Xcode archive keeps its bundles in `dSYMs`.
  const given = directories.flatMap((folder) => [
    resolve(folder),
    ...pathsIn(folder),
    ...pathsIn(join(folder, "dSYMs")),
  ]);
  const bundles = [...new Set([...given, ...owners.map((path) => `${path}.dSYM`)])].filter((path) =>
    /\.dsym$/i.test(path),
  );
  const isNamesake = (bundle: string) => names.has(basename(bundle));
  for (const bundle of bundles.sort((a, b) => Number(isNamesake(b)) - Number(isNamesake(a))))
    for (const path of filesOf(bundle))
      try {
        const bytes = readRegularBytes(path);
        const slices = slicesOf(bytes, path) ?? [{ bytes }];
        const match = slices
          .map((slice) => new MachOFile(slice.bytes, path))
          .find((file) => uuidOf(file) === uuid);
        if (match) return match;
        if (isNamesake(bundle))
          warn(`${path}: it belongs to another build of ${binary.path}, so it is ignored`);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        if (isNamesake(bundle)) warn(`${error.message}, so it is ignored`);
      }
  if (directories.length > 0) warn(`${binary.path}: found no debug file for it in ${directories.join(", ")}`);
  return undefined;
}

/** A flat dSYM is the file itself. Names that start with a dot are the Finder's. */
function filesOf(bundle: string): string[] {
  if (existsSync(bundle) && statSync(bundle).isFile()) return [bundle];
  return pathsIn(join(bundle, "Contents", "Resources", "DWARF")).filter(
    (path) => !basename(path).startsWith("."),
  );
}
