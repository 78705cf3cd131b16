import type { ABI, Architecture } from "../../../generated/typescript/model.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { lastAtMost } from "../../support/search.ts";
import type { DebugFile } from "../debug-file.ts";
import type { Format } from "../identify.ts";
import { Image } from "../image.ts";
import { addressOf, type Segment } from "../memory.ts";
import { LITTLE_ENDIAN_64, MalformedError } from "../reader.ts";
import type {
  CodeRoot,
  Fixup,
  ImageSymbol,
  ImportedPlace,
  RelocatedPlace,
  Section,
  UnwindCallSite,
  UnwindFrame,
} from "../tables.ts";
import { linkDwarf } from "./debug-sections.ts";
import { Link } from "./link.ts";
import type { LoadedSection, ObjectFile, ObjectTarget } from "./object-file.ts";

/** Runs `read`, and names the file if it is damaged. */
export function readingObject<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    throw new InputError(`${path}: cannot link it: ${error.message}`);
  }
}

/** An object file, a kernel module or the members of an archive, linked at an address of Osteon's choice. */
export class LinkedImage extends Image {
  readonly format: Format;
  readonly encoding = LITTLE_ENDIAN_64;
  readonly architecture: Architecture;
  readonly defaultAbi: ABI;
  readonly isPositionIndependent: boolean;
  readonly segments: readonly Segment[];
  readonly sections: readonly Section[];
  readonly sealed: readonly AddressRange[] = [];
  readonly threadData: Segment | undefined;
  readonly symbols: readonly ImageSymbol[];
  readonly dynamicSymbols: readonly ImageSymbol[];
  readonly neededLibraries: readonly string[] = [];
  readonly libraryName = undefined;
  readonly interpreter = undefined;
  readonly relinking = undefined;
  readonly fixups: readonly Fixup[];
  readonly linkBase: Address;
  private readonly link: Link;
  private readonly target: ObjectTarget;
  private readonly warningTraps: ReadonlySet<Address> | undefined;
  private unwindFrames: UnwindFrame[] | undefined;

  /** There must be at least one object. */
  constructor(
    bytes: Uint8Array,
    path: string,
    private readonly objects: readonly ObjectFile[],
  ) {
    super(bytes, path);
    const [{ target }] = objects;
    const stranger = objects.find((object) => object.target.abi !== target.abi);
    if (stranger)
      throw new InputError(
        `${stranger.path}: it is for another platform than ${objects[0].path}; pick one with --member`,
      );
    const link = readingObject(path, () => new Link(objects, target));
    this.link = link;
    this.target = target;
    this.format = target.format;
    this.architecture = target.architecture;
    this.defaultAbi = target.abi;
    this.isPositionIndependent = link.absoluteAddresses.size === 0;
    this.segments = link.segments;
    this.sections = link.sections;
    this.threadData = link.placement.threadData;
    this.fixups = link.fixups;
    this.linkBase = link.linkage.slotsStart;
    const warnings = objects[0].kernelWarnings;
    this.warningTraps =
      warnings &&
      new Set(warnings.map(({ symbol, addend }) => (link.placement.addressOf(symbol) ?? 0) + addend));
    this.symbols = objects.flatMap(({ symbols }) =>
      symbols.flatMap((symbol) => {
        const address = link.placement.addressOf(symbol);
        if (address === undefined || symbol.type === "other") return [];
        const isOverridden = symbol.binding === "weak" && link.linkage.resolve(symbol).binding === "global";
        return {
          ...symbol,
          binding: isOverridden ? "local" : symbol.binding,
          address: address - (symbol.type === "tls" ? (this.threadData?.address ?? 0) : 0),
        };
      }),
    );
    this.dynamicSymbols = [
      ...link.linkage.imports.values(),
      ...this.symbols.filter(({ binding }) => binding !== "local"),
    ];
  }

  protected override get content(): Uint8Array {
    return this.link.memory;
  }

  override get relocatedPlaces(): readonly RelocatedPlace[] {
    return this.link.places;
  }

  override get absoluteAddresses(): ReadonlySet<Address> {
    return this.link.absoluteAddresses;
  }

  override get kernelWarnings(): ReadonlySet<Address> | undefined {
    return this.warningTraps;
  }

  override get hasUnmarkedStubs(): boolean {
    return false;
  }

  get roots(): readonly CodeRoot[] {
    return (["constructor", "destructor"] as const).flatMap((kind) =>
      this.tablesOf(kind).flatMap(({ address: start, size }) =>
        Array.from({ length: this.bytesAt(start, size).length >>> 3 }, (_, index) => {
          const address = this.pointerAt(start + 8 * index);
          return address && this.codeAt(address) ? [{ address, kind, name: undefined }] : [];
        }).flat(),
      ),
    );
  }

  get frames(): readonly UnwindFrame[] {
    this.unwindFrames ??= this.salvage("the unwind table", [], () =>
      this.target.readFrames(this, this.tablesOf("frames"), this.link.linkage.imageBase),
    );
    return this.unwindFrames;
  }

  override get imageBase(): Address {
    return this.link.linkage.imageBase;
  }

  callSites(frame: UnwindFrame): UnwindCallSite[] {
    return this.salvage("an exception table", [], () =>
      this.target.readCallSites(this, frame, this.link.linkage.imageBase),
    );
  }

  isBuiltBy(compiler: "llvm" | "go"): boolean {
    return compiler === "llvm" && this.objects.some(({ isBuiltByLlvm }) => isBuiltByLlvm);
  }

  findDebugFile(directories: readonly string[], warn: (text: string) => void): DebugFile | undefined {
    const { objects, path } = this;
    const own = linkDwarf(objects);
    if (own) return { path, content: own, symbols: () => [] };
    const separate = objects.length === 1 ? objects[0].findDebugObject?.(directories, warn) : undefined;
    return separate && { path: separate.path, content: linkDwarf([separate]), symbols: () => [] };
  }

  override importAt(address: Address): ImportedPlace | undefined {
    return this.link.linkage.importAt(address);
  }

  /** An archive has a section for each table of each member. */
  override sectionAt(address: Address): Section | undefined {
    const section = this.sections[lastAtMost(this.sections, address, addressOf)];
    return section && address < section.address + section.size ? section : undefined;
  }

  private tablesOf(kind: LoadedSection["lists"]): { address: Address; size: number }[] {
    return [...this.link.placement.addresses].flatMap(([{ lists, size }, address]) =>
      lists === kind ? { address, size } : [],
    );
  }
}
