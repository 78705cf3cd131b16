// The names and types that the Objective-C runtime needs, and that stripping therefore leaves.
import type { Address } from "../../support/address.ts";
import type { Image } from "../image.ts";
import { MalformedError } from "../reader.ts";
import { type ImageSymbol, type ObjectiveCClass, symbolOf } from "../tables.ts";
import type { MachOFile } from "./macho-file.ts";

/** The pointers in each record, by their positions in words. */
const Class = { metaclass: 0, superclass: 1, description: 4 } as const;
/** These count from the first pointer, which follows three numbers. */
const Description = { name: 1, methods: 2, variables: 4 } as const;
const Category = { name: 0, class: 1, methods: 2, classMethods: 3 } as const;
const Method = { selector: 0, encoding: 1, code: 2 } as const;
const Variable = { offset: 0, name: 1, encoding: 2 } as const;
const STRING_TEXT = 2;
/** The third of a description's numbers is the size of an instance. */
const SIZE_OFFSET = 8;

/** A list with this flag holds 32-bit distances in place of pointers. */
const RELATIVE_LIST = 0x80000000;
const MAX_NAME_BYTES = 1024;
const MAX_LITERAL_NAME = 32;

export interface ObjectiveCMetadata {
  /** For methods, classes, the offsets of instance variables, string literals and the stubs that send messages. */
  readonly symbols: readonly ImageSymbol[];
  readonly classes: readonly ObjectiveCClass[];
}

export function readObjectiveC(image: Image, file: MachOFile): ObjectiveCMetadata {
  const reader = new MetadataReader(image, file);
  file.salvage("the Objective-C metadata", undefined, () => reader.read());
  return { symbols: reader.symbols, classes: reader.classes };
}

class MetadataReader {
  readonly symbols: ImageSymbol[] = [];
  readonly classes: ObjectiveCClass[] = [];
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

  private numberAt(address: Address | undefined): number {
    return address ? this.image.readerAt(address, 4).u32() : 0;
  }

  /** Swift keeps flags in the low bits of this pointer. */
  private descriptionOf(record: Address | undefined): Address | undefined {
    const pointer = this.field(record, Class.description);
    return pointer && pointer - (pointer % 4);
  }

  private described(record: Address | undefined, position: number): Address | undefined {
    const description = this.descriptionOf(record);
    return description && this.field(description + SIZE_OFFSET + this.image.pointerSize, position);
  }

  private nameOf(record: Address | undefined): string {
    return this.textAt(this.described(record, Description.name));
  }

  private readClass(record: Address | undefined): void {
    const name = this.nameOf(record);
    if (name === "") return;
    const metaclass = this.field(record, Class.metaclass);
    this.add(`OBJC_CLASS_$_${name}`, record, "object");
    this.add(`OBJC_METACLASS_$_${name}`, metaclass, "object");
    const variables = this.listAt(this.described(record, Description.variables)).entries.map((entry) => {
      const [offset, variable] = [
        this.field(entry, Variable.offset),
        this.textAt(this.field(entry, Variable.name)),
      ];
      this.add(`OBJC_IVAR_$_${name}.${variable}`, offset, "object");
      return {
        name: variable,
        offset: this.numberAt(offset),
        // After the three pointers come the alignment and the size.
        size: this.numberAt(entry + 3 * this.image.pointerSize + 4),
        encoding: this.textAt(this.field(entry, Variable.encoding)),
      };
    });
    this.classes.push({
      name,
      superclass: this.nameOf(this.field(record, Class.superclass)),
      size: this.numberAt((this.descriptionOf(record) ?? 0) + SIZE_OFFSET),
      variables,
      methods: [
        ...this.readMethods(name, this.described(record, Description.methods), false),
        ...this.readMethods(name, this.described(metaclass, Description.methods), true),
      ],
    });
  }

  private readCategory(record: Address | undefined): void {
    if (!record) return;
    const imported = this.image.relocatedPointerAt(
      record + Category.class * this.image.pointerSize,
    )?.importName;
    const name = imported?.replace("OBJC_CLASS_$_", "") ?? this.nameOf(this.field(record, Category.class));
    const owner = `${name}(${this.textAt(this.field(record, Category.name))})`;
    const methods = [
      ...this.readMethods(owner, this.field(record, Category.methods), false),
      ...this.readMethods(owner, this.field(record, Category.classMethods), true),
    ];
    this.classes.push({ name, superclass: "", size: 0, variables: [], methods });
  }

  private readMethods(
    owner: string,
    list: Address | undefined,
    isOfClass: boolean,
  ): ObjectiveCClass["methods"] {
    const { entries, isRelative } = this.listAt(list);
    return entries.flatMap((entry) => {
      const [named, encoding, address] = [Method.selector, Method.encoding, Method.code].map((position) =>
        isRelative
          ? entry + 4 * position + (this.numberAt(entry + 4 * position) | 0)
          : this.field(entry, position),
      );
      // A relative entry leads to the slot that holds its selector.
      const selector = this.textAt(isRelative ? this.field(named, 0) : named);
      this.add(`${isOfClass ? "+" : "-"}[${owner} ${selector}]`, address, "function");
      return address ? { address, encoding: this.textAt(encoding), isOfClass } : [];
    });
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
