// The names that the Objective-C runtime needs, and that stripping therefore leaves.
import type { Address } from "../../support/address.ts";
import type { Image } from "../image.ts";
import { MalformedError } from "../reader.ts";
import { type ImageSymbol, symbolOf } from "../tables.ts";
import type { MachOFile } from "./macho-file.ts";

/** The pointers in each record, by their positions in words. */
const Class = { metaclass: 0, description: 4 } as const;
/** These count from the first pointer, which follows three numbers. */
const Description = { name: 1, methods: 2, variables: 4 } as const;
const Category = { name: 0, class: 1, methods: 2, classMethods: 3 } as const;
const Method = { selector: 0, code: 2 } as const;
const Variable = { offset: 0, name: 1 } as const;
const STRING_TEXT = 2;

/** A list with this flag holds 32-bit distances in place of pointers. */
const RELATIVE_LIST = 0x80000000;
const MAX_NAME_BYTES = 1024;
const MAX_LITERAL_NAME = 32;

/** Symbols for methods, classes, the offsets of instance variables, string literals and the stubs that send messages. */
export function objectiveCSymbols(image: Image, file: MachOFile): ImageSymbol[] {
  const reader = new MetadataReader(image, file);
  file.salvage("the Objective-C metadata", undefined, () => reader.read());
  return reader.symbols;
}

class MetadataReader {
  readonly symbols: ImageSymbol[] = [];
  private readonly seenLists = new Set<Address>();
  private entriesLeft: number;

  constructor(
    private readonly image: Image,
    private readonly file: MachOFile,
  ) {
    this.entriesLeft = image.bytes.length / 8;
  }

  read(): void {
    const { file, image } = this;
    const entries = (name: string, size?: number) => {
      const section = file.section(name);
      return section ? file.entriesOf(section, size) : [];
    };
    for (const slot of entries("__objc_classlist")) this.readClass(image.pointerAt(slot));
    for (const slot of entries("__objc_catlist")) this.readCategory(image.pointerAt(slot));
    for (const literal of entries("__cfstring", 4 * image.pointerSize)) this.readLiteral(literal);
    for (const { start, slot } of selectorStubs(file)) {
      const selector = this.textAt(image.pointerAt(slot));
      if (selector !== "") this.add(`objc_msgSend$${selector}`, start, "function");
    }
  }

  private add(name: string, address: Address | undefined, type: "function" | "object", size = 0): void {
    if (address) this.symbols.push(symbolOf(name, { address, type, size, binding: "local" }));
  }

  private field(record: Address | undefined, position: number): Address | undefined {
    return record ? this.image.pointerAt(record + position * this.image.pointerSize) : undefined;
  }

  private textAt(address: Address | undefined): string {
    return address ? this.image.readerAt(address, MAX_NAME_BYTES).stringAt(0) : "";
  }

  /** Swift keeps flags in the low bits of the pointer to a class's description. */
  private described(record: Address | undefined, position: number): Address | undefined {
    const pointer = this.field(record, Class.description);
    return pointer && this.field(pointer - (pointer % 4) + 8 + this.image.pointerSize, position);
  }

  private readClass(record: Address | undefined): void {
    const name = this.textAt(this.described(record, Description.name));
    if (name === "") return;
    const metaclass = this.field(record, Class.metaclass);
    this.add(`OBJC_CLASS_$_${name}`, record, "object");
    this.add(`OBJC_METACLASS_$_${name}`, metaclass, "object");
    this.readMethods(`-[${name}`, this.described(record, Description.methods));
    this.readMethods(`+[${name}`, this.described(metaclass, Description.methods));
    for (const entry of this.listAt(this.described(record, Description.variables)).entries) {
      const variable = this.textAt(this.field(entry, Variable.name));
      this.add(`OBJC_IVAR_$_${name}.${variable}`, this.field(entry, Variable.offset), "object");
    }
  }

  private readCategory(record: Address | undefined): void {
    if (!record) return;
    const imported = this.image.relocatedPointerAt(
      record + Category.class * this.image.pointerSize,
    )?.importName;
    const className =
      imported?.replace("OBJC_CLASS_$_", "") ??
      this.textAt(this.described(this.field(record, Category.class), Description.name));
    const name = `${className}(${this.textAt(this.field(record, Category.name))})`;
    this.readMethods(`-[${name}`, this.field(record, Category.methods));
    this.readMethods(`+[${name}`, this.field(record, Category.classMethods));
  }

  private readMethods(prefix: string, list: Address | undefined): void {
    const { entries, isRelative } = this.listAt(list);
    const distant = (place: Address) => place + this.image.readerAt(place, 4).signed(4);
    for (const entry of entries) {
      const selector = this.field(isRelative ? distant(entry) : entry, Method.selector);
      const code = isRelative ? distant(entry + 4 * Method.code) : this.field(entry, Method.code);
      this.add(`${prefix} ${this.textAt(selector)}]`, code, "function");
    }
  }

  private listAt(list: Address | undefined): { entries: Address[]; isRelative: boolean } {
    if (!list || this.seenLists.has(list)) return { entries: [], isRelative: false };
    this.seenLists.add(list);
    const reader = this.image.readerAt(list);
    const [flags, length] = [reader.u32(), reader.u32()];
    const size = flags & 0xfffc;
    this.entriesLeft -= length;
    if (this.entriesLeft < 0) throw new MalformedError("its lists hold more than the file does");
    reader.skip(size * length);
    return {
      entries: Array.from({ length }, (_, index) => list + 8 + index * size),
      isRelative: (flags & RELATIVE_LIST) !== 0,
    };
  }

  /** `@"Not found: %@"` becomes `cfstr_Not_found`. */
  private readLiteral(record: Address): void {
    const address = this.field(record, STRING_TEXT);
    const text = address && this.image.sectionAt(address)?.holdsStrings ? this.textAt(address) : "";
    const words = text.replace(/%[-+ #\d.lhzq]*[a-zA-Z@]/g, " ").match(/[a-zA-Z\d]+/g) ?? [];
    const name = words.join("_").slice(0, MAX_LITERAL_NAME) || record.toString(16);
    this.add(`cfstr_${name}`, record, "object", 4 * this.image.pointerSize);
  }
}

/** The linker's functions that load one selector from `slot`, and go on to `objc_msgSend`. */
export function selectorStubs(file: MachOFile): { start: Address; slot: Address }[] {
  const section = file.section("__objc_stubs");
  if (!section) return [];
  const code = file.readerAt(section.address, section.size);
  const stubs = [];
  const isArm = file.processor.architecture === "aarch64";
  for (let at = 0; at + 8 <= code.length; at += isArm ? 4 : 1) {
    const start = section.address + at;
    const [first, second] = [code.seek(at).u32(), code.u32()];
    // adrp x1, page; ldr x1, [x1, offset]
    if (isArm && (first & 0x9f00001f) >>> 0 === 0x90000001 && (second & 0xffc003ff) >>> 0 === 0xf9400021) {
      const pages = (((first << 8) >> 13) << 2) | ((first >>> 29) & 3);
      stubs.push({ start, slot: start - (start & 0xfff) + pages * 0x1000 + 8 * ((second >>> 10) & 0xfff) });
    }
    // mov rsi, [rip + distance]; jmp
    if (!isArm && (first & 0xffffff) === 0x358b48 && second >>> 24 === 0xff)
      stubs.push({ start, slot: start + 7 + code.seek(at + 3).signed(4) });
  }
  return stubs;
}
