// The symbol table and the export trie. Names lose the underscore that compilers put before them.
import type { Address } from "../../support/address.ts";
import { ByteReader, MalformedError } from "../reader.ts";
import { StringTable } from "../string-table.ts";
import { type ImageSymbol, symbolOf } from "../tables.ts";
import { Command, type MachOFile, SectionType } from "./macho-file.ts";
import { roleOf } from "./section-roles.ts";

/** A symbol as the file spells it. */
export interface RawSymbol {
  readonly name: string;
  readonly address: Address;
  readonly kind: "defined" | "resolver" | "absolute" | "undefined" | "object-file" | "other";
  readonly binding: ImageSymbol["binding"];
  /** For an import: its library, counted from 1. */
  readonly ordinal: number;
}

const Kind = { mask: 0x0e, undefined: 0, absolute: 2, inSection: 0x0e } as const;
const [DEBUG_ENTRY, OBJECT_FILE, PRIVATE, EXTERNAL] = [0xe0, 0x66, 0x10, 1];
const [THUMB, WEAK] = [0x08, 0xc0];

function kindOf(type: number): RawSymbol["kind"] {
  if (type & DEBUG_ENTRY) return type === OBJECT_FILE ? "object-file" : "other";
  const kind = type & Kind.mask;
  if (kind === Kind.inSection) return "defined";
  return kind === Kind.absolute ? "absolute" : kind === Kind.undefined ? "undefined" : "other";
}

export function readSymbolTable(file: MachOFile): RawSymbol[] {
  const command = file.command(Command.symbols);
  if (!command) return [];
  const table = file.tableIn(command, 8 + file.pointerSize);
  const names = new StringTable(file.tableIn(command));
  const symbols: RawSymbol[] = [];
  while (!table.atEnd) {
    const [nameOffset, type, , description] = [table.u32(), table.u8(), table.u8(), table.u16()];
    const kind = kindOf(type);
    const isThumb = kind === "defined" && file.processor.architecture === "arm" && description & THUMB;
    symbols.push({
      name: kind === "other" ? "" : names.at(nameOffset),
      address: table.address() + (isThumb ? 1 : 0),
      kind,
      binding: !(type & EXTERNAL) || type & PRIVATE ? "local" : description & WEAK ? "weak" : "global",
      ordinal: description >> 8,
    });
  }
  return symbols;
}

/** The symbol behind each stub or pointer of the sections of these types, by its address. */
export function readIndirectSymbols(
  file: MachOFile,
  symbols: readonly RawSymbol[],
  ...types: number[]
): Map<Address, RawSymbol> {
  const found = new Map<Address, RawSymbol>();
  const command = file.command(Command.dynamicSymbols);
  if (!command) return found;
  const table = file.tableIn(command.seek(56), 4);
  for (const section of file.sectionsOf(...types)) {
    table.seek(4 * section.firstIndirect);
    for (const address of file.entriesOf(
      section,
      section.type === SectionType.stubs ? section.stubSize : undefined,
    )) {
      const symbol = symbols[table.u32()];
      if (symbol) found.set(address, symbol);
    }
  }
  return found;
}

const Export = { kindMask: 3, absolute: 2, weak: 4, reexport: 8, hasResolver: 0x10 } as const;
/** Names share their starts, but only damage makes them add up to this many times the trie. */
const MAX_EXPANSION = 256;

/** What the file itself defines for others. What it passes on from another library is left out. */
export function readExports(file: MachOFile): RawSymbol[] {
  const info = file.command(Command.loaderInfo);
  const trie = file.table(Command.exportTrie) ?? (info && file.tableIn(info.seek(40)));
  if (!trie?.length) return [];
  const symbols: RawSymbol[] = [];
  const seen = new Set<number>();
  let lengthLeft = MAX_EXPANSION * trie.length;
  const pending = [{ offset: 0, name: "" }];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { offset, name } = node;
    if (seen.has(offset)) throw new MalformedError("it is no tree");
    seen.add(offset);
    const terminal = new ByteReader(trie.take(trie.seek(offset).uleb()), file.encoding);
    const flags = terminal.atEnd ? Export.reexport : terminal.uleb();
    if (!(flags & Export.reexport)) {
      const isAbsolute = (flags & Export.kindMask) === Export.absolute;
      if (flags & Export.hasResolver) terminal.uleb();
      symbols.push({
        name,
        address: terminal.uleb() + (isAbsolute ? 0 : file.base),
        kind: isAbsolute ? "absolute" : flags & Export.hasResolver ? "resolver" : "defined",
        binding: flags & Export.weak ? "weak" : "global",
        ordinal: 0,
      });
    }
    for (let count = trie.u8(); count > 0; count--) {
      const child = { name: name + trie.string(), offset: trie.uleb() };
      lengthLeft -= child.name.length + 1;
      if (lengthLeft < 0) throw new MalformedError("its names overlap beyond reason");
      pending.push(child);
    }
  }
  return symbols;
}

/** The name that the source used. Those of Objective-C methods and of some labels have no underscore. */
export const sourceName = (name: string): string => (name.startsWith("_") ? name.slice(1) : name);

/** Labels of the assembler and the linker, and the initial values of thread-local variables. */
const NAMES_NOTHING = /^(ltmp\d|[lL]_|[lL]CPI\d|__dyld_private$)|\$tlv\$init$/;

/**
 * The file gives symbols neither types nor sizes, so types follow from their sections. A label in code at which
 * `startsFunction` knows of no function names none.
 */
export function definitionOf(
  file: MachOFile,
  raw: RawSymbol,
  startsFunction: (address: Address) => boolean,
): ImageSymbol {
  const { address, kind, binding } = raw;
  const symbol = symbolOf(sourceName(raw.name), { address, binding, isAbsolute: kind === "absolute" });
  const section = file.sections.find((each) => address >= each.address && address < each.address + each.size);
  if (!section || kind === "absolute" || NAMES_NOTHING.test(raw.name)) return symbol;
  if (section.type === SectionType.threadVariables) {
    const offset = threadOffsetOf(file, address);
    return offset === undefined ? symbol : { ...symbol, type: "tls", address: offset };
  }
  const role = roleOf(section);
  if (role === "data") return { ...symbol, type: "object" };
  if (role !== "code" || !(binding !== "local" || startsFunction(address))) return symbol;
  // clang makes `f.cold.1` a function that `f` calls. gcc's `f.cold` is a part, to which `f` jumps.
  return {
    ...symbol,
    type: kind === "resolver" ? "ifunc" : "function",
    isWhole: /\.cold\.\d+$/.test(raw.name),
  };
}

/** A thread-local variable goes by the address of a descriptor: a function, a key, and this offset. */
export function threadOffsetOf(file: MachOFile, descriptor: Address): number | undefined {
  const field = file.readerAt(descriptor + 2 * file.pointerSize, 4);
  return field.length === 4 ? field.u32() : undefined;
}
