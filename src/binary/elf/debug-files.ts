// Finds a binary's separate debug file, and the file that dwz made several of them share.
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { gzipSync } from "node:zlib";
import { InputError } from "../../support/errors.ts";
import { readBytes } from "../../support/files.ts";
import { MalformedError, Reader } from "../reader.ts";
import { SectionType, SegmentType } from "./headers.ts";
import { ElfImage } from "./image.ts";

const SYSTEM_DIRECTORY = "/usr/lib/debug";
const BUILD_ID_NOTE = 3;

export function hasDwarf(image: ElfImage): boolean {
  const section = image.section(".debug_info") ?? image.section(".zdebug_info");
  return section !== undefined && section.type !== SectionType.noBits;
}

/** The GNU build ID, in hex. */
function buildIdOf(image: ElfImage): string | undefined {
  const notes =
    image.sections.length > 0
      ? image.sections.filter(({ type }) => type === SectionType.note)
      : image.programHeaders
          .filter(({ type }) => type === SegmentType.note)
          .map((segment) => ({ ...segment, size: segment.fileSize }));
  return image.salvage("a note", undefined, () => {
    for (const { offset, size, alignment } of notes) {
      const reader = new Reader(image.bytes.subarray(offset, offset + size), image.encoding);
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

function align(reader: Reader, alignment: number): Reader {
  return reader.seek(Math.ceil(reader.position / alignment) * alignment);
}

/** A gzip stream ends in the CRC-32 of its content; `zlib.crc32` is missing before Node 20.15. */
function crc32(bytes: Uint8Array): number {
  const stream = gzipSync(bytes, { level: 0 });
  return stream.readUInt32LE(stream.length - 8);
}

function debugLinkOf(image: ElfImage): { name: string; crc: number } | undefined {
  const section = image.section(".gnu_debuglink");
  if (!section) return undefined;
  return image.salvage("the debug link", undefined, () => {
    const reader = image.sectionReader(section);
    return { name: reader.string(), crc: align(reader, 4).u32() };
  });
}

/** dwz's own link, or the `.debug_sup` of DWARF 5. `id` is in hex. */
function sharedLinkOf(image: ElfImage): { name: string; id: string; isSupplement: boolean } | undefined {
  const section = image.section(".gnu_debugaltlink") ?? image.section(".debug_sup");
  if (!section) return undefined;
  const reader = image.sectionReader(section);
  const isStandard = section.name === ".debug_sup";
  const isSupplement = isStandard && reader.seek(2).u8() !== 0;
  const name = reader.string();
  const id = Buffer.from(reader.take(isStandard ? reader.uleb() : reader.length - reader.position)).toString(
    "hex",
  );
  return { name, id, isSupplement };
}

/** Searches the user's folders, then the system's, then the binary's own. */
export class DebugFileSearch {
  private readonly directories: readonly string[];
  private readonly binaryFolders: readonly string[];

  constructor(
    private readonly binary: ElfImage,
    private readonly userDirectories: readonly string[],
    private readonly warn: (text: string) => void,
  ) {
    for (const directory of userDirectories)
      if (!existsSync(directory) || !statSync(directory).isDirectory())
        throw new InputError(`cannot search ${directory} for debug info: it is not a folder`);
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
  separateFile(): ElfImage | undefined {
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
  sharedFile(debugFile: ElfImage): ElfImage | undefined {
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
    matches: (candidate: ElfImage) => boolean,
  ): ElfImage | undefined {
    for (const path of new Set(paths)) {
      if (!existsSync(path) || !statSync(path).isFile()) continue;
      try {
        const candidate = new ElfImage(readBytes(path), path);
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
