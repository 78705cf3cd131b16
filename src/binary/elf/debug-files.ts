// Finds a binary's separate debug file, the file that dwz made several of them share, and the files of split DWARF.

import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { InputError } from "../../support/errors.ts";
import { readBytes } from "../../support/files.ts";
import { expandXz } from "../compression.ts";
import type { DebugFile, DwarfContent } from "../debug-file.ts";
import { crc32, readDebugLink } from "../debug-link.ts";
import { ByteReader, MalformedError } from "../reader.ts";
import { ElfFile } from "./elf-file.ts";
import { SectionType, SegmentType } from "./headers.ts";
import { debugSection, splitSection } from "./section-content.ts";
import { readStaticSymbols } from "./symbols.ts";

const SYSTEM_DIRECTORY = "/usr/lib/debug";
const BUILD_ID_NOTE = 3;
const MAX_PATH_PARTS = 32;

export function findDebugFile(
  binary: ElfFile,
  directories: readonly string[],
  warn: (text: string) => void,
): DebugFile | undefined {
  const search = new DebugFileSearch(binary, directories, warn);
  const dwarfOf = (file: ElfFile | undefined): DwarfContent | undefined =>
    file && {
      format: "DWARF",
      section: (name) => debugSection(file, name),
      sharedFile: () => dwarfOf(search.sharedFile(file)),
      splitFiles: {
        packageFile: () => splitDwarfOf(search.packageFile(file)),
        unitFile: (name, directory) => splitDwarfOf(search.unitFile(name, directory)),
      },
    };
  const file = hasDwarf(binary) ? binary : (search.separateFile() ?? embeddedFile(binary, warn));
  return (
    file && {
      path: file.path,
      content: hasDwarf(file) ? dwarfOf(file) : undefined,
      symbols: () => (file === binary ? [] : readStaticSymbols(file)),
    }
  );
}

/** The file that was split off this one, if it has DWARF. */
export function findSeparateFile(
  binary: ElfFile,
  directories: readonly string[],
  warn: (text: string) => void,
): ElfFile | undefined {
  const file = new DebugFileSearch(binary, directories, warn).separateFile();
  return file && hasDwarf(file) ? file : undefined;
}

function splitDwarfOf(file: ElfFile | undefined): DwarfContent | undefined {
  return (
    file && { format: "DWARF", section: (name) => splitSection(file, name), sharedFile: () => undefined }
  );
}

/** MiniDebugInfo: a compressed ELF file, with the symbols of the functions that are not exported. */
function embeddedFile(binary: ElfFile, warn: (text: string) => void): ElfFile | undefined {
  const section = binary.section(".gnu_debugdata");
  try {
    return section && new ElfFile(expandXz(section.name, binary.sectionReader(section).bytes), binary.path);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    warn(`${binary.path}: ignoring its MiniDebugInfo: ${error.message.replace(`${binary.path}: `, "")}`);
    return undefined;
  }
}

/** Where debuginfod's client keeps what gdb and other tools have fetched. */
function debuginfodCaches(): string[] {
  const { DEBUGINFOD_CACHE_PATH, XDG_CACHE_HOME } = process.env;
  if (DEBUGINFOD_CACHE_PATH) return [DEBUGINFOD_CACHE_PATH];
  return [
    join(XDG_CACHE_HOME || join(homedir(), ".cache"), "debuginfod_client"),
    join(homedir(), ".debuginfod_client_cache"),
  ];
}

function hasDwarf(file: ElfFile): boolean {
  const section = file.section(".debug_info") ?? file.section(".zdebug_info");
  return section !== undefined && section.type !== SectionType.noBits;
}

/** The GNU build ID, in hex. */
function buildIdOf(file: ElfFile): string | undefined {
  const notes =
    file.sections.length > 0
      ? file.sections.filter(({ type }) => type === SectionType.note)
      : file.programHeaders
          .filter(({ type }) => type === SegmentType.note)
          .map((segment) => ({ ...segment, size: segment.fileSize }));
  return file.salvage("a note", undefined, () => {
    for (const { offset, size, alignment } of notes) {
      const reader = new ByteReader(file.bytes.subarray(offset, offset + size), file.encoding);
      while (reader.position + 12 <= reader.length) {
        const [nameSize, valueSize, type] = [reader.u32(), reader.u32(), reader.u32()];
        const name = Buffer.from(reader.take(nameSize)).toString("latin1");
        const value = Buffer.from(align(reader, alignment === 8 ? 8 : 4).take(valueSize));
        if (type === BUILD_ID_NOTE && name === "GNU\0" && valueSize > 1) return value.toString("hex");
        align(reader, alignment === 8 ? 8 : 4);
      }
    }
    return undefined;
  });
}

function align(reader: ByteReader, alignment: number): ByteReader {
  return reader.seek(Math.ceil(reader.position / alignment) * alignment);
}

function debugLinkOf(file: ElfFile): { name: string; crc: number } | undefined {
  const section = file.section(".gnu_debuglink");
  return (
    section && file.salvage("the debug link", undefined, () => readDebugLink(file.sectionReader(section)))
  );
}

/** dwz's own link, or the `.debug_sup` of DWARF 5. `id` is in hex. */
function sharedLinkOf(file: ElfFile): { name: string; id: string; isSupplement: boolean } | undefined {
  const section = file.section(".gnu_debugaltlink") ?? file.section(".debug_sup");
  if (!section) return undefined;
  const reader = file.sectionReader(section);
  const isStandard = section.name === ".debug_sup";
  const isSupplement = isStandard && reader.seek(2).u8() !== 0;
  const name = reader.string();
  const id = Buffer.from(reader.take(isStandard ? reader.uleb() : reader.length - reader.position)).toString(
    "hex",
  );
  return { name, id, isSupplement };
}

/** Searches the user's folders, then the system's, then the binary's own. */
class DebugFileSearch {
  private readonly directories: readonly string[];
  private readonly binaryFolders: readonly string[];
  private readonly unitFiles = new Set<string>();

  constructor(
    private readonly binary: ElfFile,
    private readonly userDirectories: readonly string[],
    private readonly warn: (text: string) => void,
  ) {
    // A debug package unpacks to a tree that has the system's folder inside it.
    this.directories = [
      ...userDirectories.flatMap((directory) => [
        resolve(directory),
        join(resolve(directory), SYSTEM_DIRECTORY),
      ]),
      SYSTEM_DIRECTORY,
    ];
    const path = resolve(binary.path);
    this.binaryFolders = [...new Set([path, existsSync(path) ? realpathSync(path) : path].map(dirname))];
  }

  /** The file that was split off the binary, if it can be found. */
  separateFile(): ElfFile | undefined {
    const buildId = buildIdOf(this.binary);
    const link = debugLinkOf(this.binary);
    const named = link ? this.confined(link.name, this.linkedPaths(link.name)) : [];
    const conventional = buildId && !link ? this.userDirectories : [];
    const found = this.firstMatch(
      [
        ...this.buildIdPaths(buildId),
        ...named,
        ...conventional.map((directory) => join(directory, `${basename(this.binary.path)}.debug`)),
      ],
      (candidate) => {
        const candidateId = buildIdOf(candidate);
        return buildId && candidateId ? candidateId === buildId : crc32(candidate.bytes) === link?.crc;
      },
    );
    if (!found && this.userDirectories.length > 0)
      this.warn(`${this.binary.path}: found no debug file for it in ${this.userDirectories.join(", ")}`);
    return found;
  }

  /** The shared file that `debugFile` refers into, if any. Throws `MalformedError` if it is missing. */
  sharedFile(debugFile: ElfFile): ElfFile | undefined {
    const link = sharedLinkOf(debugFile);
    if (!link || link.isSupplement) return undefined;
    const { name, id } = link;
    const underSystemFolder = /(?:^\/usr\/lib\/debug\/|(?=\.dwz\/))(.*)/s.exec(name)?.[1] ?? basename(name);
    const folder = dirname(existsSync(debugFile.path) ? realpathSync(debugFile.path) : debugFile.path);
    const named = this.confined(name, [
      ...this.directories.map((directory) => join(directory, underSystemFolder)),
      resolve(folder, name),
      join(folder, basename(name)),
    ]);
    const found = this.firstMatch(
      [...this.buildIdPaths(id), ...named],
      (candidate) => (sharedLinkOf(candidate)?.id ?? buildIdOf(candidate)) === id,
    );
    if (!found)
      throw new MalformedError(`its shared file ${JSON.stringify(name)} is not in the folders searched`);
    return found;
  }

  packageFile(debugFile: ElfFile): ElfFile | undefined {
    const name = `${basename(this.binary.path)}.dwp`;
    const paths = [...this.linkedPaths(name), `${debugFile.path.replace(/\.debug$/, "")}.dwp`];
    return this.firstMatch(paths, () => true);
  }

  /** Where it was compiled, if that is among the folders searched; else in each of them, by ever less of its path. */
  unitFile(name: string, directory: string): ElfFile | undefined {
    const recorded = resolve(directory, name);
    const parts = recorded.split(sep).slice(1).slice(-MAX_PATH_PARTS);
    const moved = parts.flatMap((_, index) =>
      [...this.userDirectories, ...this.binaryFolders].map((folder) => join(folder, ...parts.slice(index))),
    );
    const path = [recorded, ...moved].find((each) => existsSync(each) && this.isInside(realpathSync(each)));
    if (path === undefined || this.unitFiles.has(realpathSync(path))) return undefined;
    this.unitFiles.add(realpathSync(path));
    return this.firstMatch([path], () => true);
  }

  private buildIdPaths(id: string | undefined): string[] {
    if (!id) return [];
    const cached = [...this.userDirectories, ...debuginfodCaches()].map((folder) =>
      join(folder, id, "debuginfo"),
    );
    return [
      ...this.directories.map((folder) => join(folder, ".build-id", id.slice(0, 2), `${id.slice(2)}.debug`)),
      // An empty file records that no server had it.
      ...cached.filter((path) => existsSync(path) && statSync(path).size > 0),
    ];
  }

  private linkedPaths(name: string): string[] {
    const folders = [
      ...this.directories.flatMap((root) => [
        root,
        ...this.binaryFolders.map((folder) => join(root, folder)),
      ]),
      ...this.binaryFolders.flatMap((folder) => [folder, join(folder, ".debug")]),
    ];
    return folders.map((folder) => join(folder, name));
  }

  /** Those of the paths made from a link's `name` that exist, and really lie in the folders searched. */
  private confined(name: string, paths: readonly string[]): string[] {
    const existing = paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
    const inside = existing.filter((path) => this.isInside(path));
    if (inside.length === 0 && existing.length > 0)
      this.warn(
        `${this.binary.path}: the debug link ${JSON.stringify(name)} leads outside the folders searched`,
      );
    return inside;
  }

  private isInside(realPath: string): boolean {
    return [...this.directories, ...this.binaryFolders].some(
      (root) => existsSync(root) && realPath.startsWith(join(realpathSync(root), sep)),
    );
  }

  private firstMatch(
    paths: readonly string[],
    matches: (candidate: ElfFile) => boolean,
  ): ElfFile | undefined {
    for (const path of new Set(paths)) {
      if (!existsSync(path) || !statSync(path).isFile()) continue;
      try {
        const candidate = new ElfFile(readBytes(path), path);
        // A link often holds the binary's own name, and means a file of that name in another folder.
        if (Buffer.compare(candidate.bytes, this.binary.bytes) === 0) continue;
        if (candidate.sections.length === 0)
          this.warn(`${path}: its section table is damaged, so it is ignored`);
        else if (matches(candidate)) return candidate;
        else this.warn(`${path}: it belongs to another build of ${this.binary.path}, so it is ignored`);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        this.warn(`${error instanceof MalformedError ? `${path}: ` : ""}${error.message}, so it is ignored`);
      }
    }
    return undefined;
  }
}
