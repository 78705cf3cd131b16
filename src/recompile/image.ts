// Memory as one C object. Code computes addresses across the bounds of its variables, and may only mention
// an address outside the one that it means, so every byte keeps its distance from every other.

import { dataModelOf } from "../abi/data-model.ts";
import type { Image } from "../binary/image.ts";
import type { Fixup } from "../binary/tables.ts";
import { quoteBytes } from "../c/tree/literals.ts";
import type { Program } from "../machine/program.ts";
import type { AddressRange } from "../support/address.ts";
import { type Address, formatAddress, fromMetaAddress } from "../support/address.ts";
import { ownLabel } from "./linkage.ts";

/** This many zeros end a field, and are left to C's own initialisation. */
const LONG_GAP = 64;
const LINE_BYTES = 64;

export interface ImageOptions extends AddressRange {
  readonly name: string;
  readonly storage: string;
  readonly alignment: number;
  /** The parts whose bytes in the file matter, in order. The rest is zero. */
  readonly contents: readonly AddressRange[];
  /** The C for a pointer that the loader writes; undefined for a place that stays as it is in the file. */
  spellPointer(fixup: Fixup): string | undefined;
}

/** The ranges that hold the program's own data, thread-local data aside. The new binary gets its own of the rest. */
export function dataRanges({ image, model }: Program): AddressRange[] {
  const { sections } = image;
  if (image.format === "PE") {
    // Its headers and import slots are read by address, and mingw lists the constructors after the last function.
    const codeEnd = model.functions.at(-1)?.codeRanges.at(-1);
    const tail = codeEnd ? fromMetaAddress(codeEnd.start) + codeEnd.size : 0;
    return sections.flatMap(({ address, size, role }) =>
      role === "roots"
        ? []
        : { start: role === "code" ? Math.max(address, tail) : address, end: address + size },
    );
  }
  if (sections.length === 0)
    return image.segments.map(({ address, fileSize }) => ({ start: address, end: address + fileSize }));
  return sections
    .filter(({ role }) => role === "data")
    .map(({ address, size }) => ({ start: address, end: address + size }))
    .sort((left, right) => left.start - right.start);
}

/** A packed struct of byte strings and pointers, each field named for its address. */
class ImageWriter {
  readonly fields: string[] = [];
  readonly values: string[] = [];
  private pointers: string[] = [];

  constructor(
    private position: Address,
    private readonly pointerSize: number,
  ) {}

  get end(): Address {
    return this.position + this.pointerSize * this.pointers.length;
  }

  pointer(address: Address, text: string): void {
    if (address !== this.end) this.skipTo(address);
    this.pointers.push(text);
  }

  bytes(address: Address, bytes: Uint8Array): void {
    const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
    let start = 0;
    while (start < text.length) {
      while (bytes[start] === 0) start++;
      if (start === text.length) return;
      const gap = text.indexOf("\0".repeat(LONG_GAP), start);
      const end = gap < 0 ? text.length : gap;
      const lines: string[] = [];
      for (let line = start; line < end; line += LINE_BYTES)
        lines.push(quoteBytes(text.slice(line, Math.min(end, line + LINE_BYTES))));
      this.skipTo(address + start);
      this.add("char ", end - start, 1, lines.length > 1 ? `\n    ${lines.join("\n    ")}` : ` ${lines[0]}`);
      start = end;
    }
  }

  skipTo(address: Address): void {
    const pointers = this.pointers.splice(0);
    if (pointers.length > 0)
      this.add(
        "void *",
        pointers.length,
        this.pointerSize,
        ` {${pointers.map((text) => `\n    ${text},`).join("")}\n  }`,
      );
    if (address > this.position) this.add("char ", address - this.position, 1, undefined);
  }

  private add(type: string, count: number, elementSize: number, value: string | undefined): void {
    const name = `at_${formatAddress(this.position).slice(2)}`;
    this.fields.push(`  ${type}${name}[${count}];\n`);
    if (value !== undefined) this.values.push(`  .${name} =${value},\n`);
    this.position += count * elementSize;
  }
}

/** The definition of an object that holds a range of the binary's memory, as the loader leaves it. */
export function defineImage(image: Image, options: ImageOptions): string {
  const { pointerSize } = dataModelOf(image);
  const writer = new ImageWriter(options.start, pointerSize);
  const { fixups } = image;
  let next = 0;
  for (const range of options.contents) {
    let position = Math.max(range.start, writer.end);
    const copyTo = (end: Address) => {
      if (end > position) writer.bytes(position, image.bytesAt(position, end - position));
    };
    for (; next < fixups.length && fixups[next].address < range.end; next++) {
      const fixup = fixups[next];
      const pointer = fixup.address < position ? undefined : options.spellPointer(fixup);
      if (pointer === undefined) continue;
      copyTo(fixup.address);
      writer.pointer(fixup.address, pointer);
      position = fixup.address + pointerSize;
    }
    copyTo(range.end);
  }
  writer.skipTo(options.end);
  const { storage, name, alignment } = options;
  const attributes = `__asm__("${ownLabel(name)}") __attribute__((used, aligned(${alignment})))`;
  return `${storage} struct __attribute__((packed)) {\n${writer.fields.join("")}} ${name} ${attributes} = {\n${writer.values.join("")}};\n`;
}
