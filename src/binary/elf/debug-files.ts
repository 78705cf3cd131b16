// Finds a binary's separate debug file, and the file that dwz made several of them share.

import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { InputError } from "../../support/errors.ts";
import { readBytes } from "../../support/files.ts";
import type { DebugFile, DwarfContent } from "../debug-file.ts";
import { crc32, readDebugLink } from "../debug-link.ts";
import { ByteReader, MalformedError } from "../reader.ts";
import { ElfFile } from "./elf-file.ts";
import { SectionType, SegmentType } from "./headers.ts";
import { debugSection } from "./section-content.ts";
import { readStaticSymbols } from "./symbols.ts";

const SYSTEM_DIRECTORY = "/usr/lib/debug";
const BUILD_ID_NOTE = 3;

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
    };
  const file = hasDwarf(binary) ? binary : search.separateFile();
  return (
    file && {
      path: file.path,
      content: hasDwarf(file) ? dwarfOf(file) : undefined,
      symbols: () => (file === binary ? [] : readStaticSymbols(file)),
    }
  );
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

  private buildIdPaths(id: string | undefined): string[] {
    if (!id) return [];
    return this.directories.map((folder) =>
      join(folder, ".build-id", id.slice(0, 2), `${id.slice(2)}.debug`),
    );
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
    const roots = [...this.directories, ...this.binaryFolders]
      .filter((root) => existsSync(root))
      .map((root) => join(realpathSync(root), sep));
    const existing = paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
    const inside = existing.filter((path) => roots.some((root) => path.startsWith(root)));
    if (inside.length === 0 && existing.length > 0)
      this.warn(
        `${this.binary.path}: the debug link ${JSON.stringify(name)} leads outside the folders searched`,
      );
    return inside;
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
