// A relocatable file, in terms that no format owns. ELF and COFF each read theirs into this.
import type { ABI } from "../../../generated/typescript/model.ts";
import type { Address } from "../../support/address.ts";
import type { Format } from "../identify.ts";
import type { Image } from "../image.ts";
import type { ImageSymbol, SectionRole, UnwindCallSite, UnwindFrame } from "../tables.ts";
import type { RelocationRule } from "./relocation-rules.ts";

export interface Relocation {
  /** In its section. */
  readonly offset: number;
  readonly symbol: ObjectSymbol;
  readonly addend: number;
  readonly rule: RelocationRule;
}

interface Content {
  /** Empty if it is all zeros. Both methods may throw `MalformedError`. */
  bytes(): Uint8Array;
  relocations(): readonly Relocation[];
}

export interface LoadedSection extends Content {
  readonly size: number;
  readonly alignment: number;
  readonly role: SectionRole;
  readonly isWritable: boolean;
  readonly holdsStrings: boolean;
  /** Set if it is one of the tables that an `Image` reads. */
  readonly lists: "frames" | "constructor" | "destructor" | undefined;
  /** Of all the objects that have sections of one group, only the first keeps them. */
  readonly group: string | undefined;
}

export interface DebugSection extends Content {
  /** As `info` for `.debug_info`. */
  readonly name: string;
}

export interface ObjectSymbol extends ImageSymbol {
  /** Where it is defined. `address` is then its offset there. */
  readonly section: LoadedSection | DebugSection | undefined;
  /** For a name that stands for the linker's slot of another symbol, as `__imp_f` does. */
  readonly slotOf?: ObjectSymbol;
  /** For a name that the linker defines. */
  readonly marks?: "links" | "image";
}

/** What the objects of one link must have in common. */
export interface ObjectTarget {
  readonly format: Format;
  readonly architecture: "x86_64" | "aarch64";
  readonly abi: ABI;
  /** `tables` are the sections that list frames, and `base` is what offsets in the image count from. */
  readFrames(
    image: Image,
    tables: readonly { address: Address; size: number }[],
    base: Address,
  ): UnwindFrame[];
  readCallSites(image: Image, frame: UnwindFrame, base: Address): UnwindCallSite[];
}

export interface ObjectFile {
  readonly path: string;
  readonly target: ObjectTarget;
  readonly sections: readonly LoadedSection[];
  readonly debugSections: readonly DebugSection[];
  /** In the file's order. One of the type `other` is for relocations alone. */
  readonly symbols: readonly ObjectSymbol[];
  readonly isBuiltByLlvm: boolean;
  /** For a kernel module: what points to each trap that is only a warning. */
  readonly kernelWarnings?: readonly Relocation[] | undefined;
  /** The object that was split off this one, with the same sections and its debug info. */
  findDebugObject?(directories: readonly string[], warn: (text: string) => void): ObjectFile | undefined;
}

/** A variable that several objects may declare and none defines gets a section of its own. */
export function commonSection(name: string, size: number, alignment: number): LoadedSection {
  return {
    size,
    alignment,
    role: "data",
    isWritable: true,
    holdsStrings: false,
    lists: undefined,
    group: `common ${name} ${size}`,
    bytes: () => new Uint8Array(0),
    relocations: () => [],
  };
}

/**
 * Code for a program may reach another object's thread-local variable at a fixed distance, where no slot can say that
 * it is an import. It gets a section here, and a weak definition that any real one replaces.
 */
export function adoptThreadLocals(sections: LoadedSection[], symbols: ObjectSymbol[]): void {
  const furthest = new Map<ObjectSymbol, number>();
  for (const { rule, symbol, addend } of sections.flatMap((section) => section.relocations()))
    if (!symbol.isDefined && (rule.origin === "thread-pointer" || rule.origin === "block"))
      furthest.set(symbol, Math.max(addend, furthest.get(symbol) ?? 0));
  for (const [symbol, offset] of furthest) {
    const section = { ...commonSection(symbol.name, offset + 16, 16), role: "thread-data" } as const;
    sections.push(section);
    symbols.push({ ...symbol, section, address: 0, type: "tls", isDefined: true, binding: "weak" });
  }
}
