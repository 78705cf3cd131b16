// Encodes a tree of entries as the one unit of `.debug_info`, with its abbreviations.
import type { Encoding } from "../../binary/reader.ts";
import { ByteWriter } from "../../binary/writer.ts";
import { Attribute, Form } from "../../debug/dwarf/constants.ts";
import type { Address } from "../../support/address.ts";
import { present } from "../../support/errors.ts";

/** Ghidra 10.3 refuses version 5. */
export const DWARF_VERSION = 4;

/**
 * Its JavaScript type picks the form, and bytes are an expression. An attribute that is false, empty or undefined is
 * left out.
 */
export type Value =
  | string
  | number
  | bigint
  | boolean
  | Uint8Array
  | DebugEntry
  | { readonly address: Address }
  | { readonly sectionOffset: number }
  | undefined;

export type Attributes = Partial<Record<keyof typeof Attribute, Value>>;

export class DebugEntry {
  constructor(
    readonly tag: number,
    public attributes: Attributes = {},
    public children: readonly DebugEntry[] = [],
  ) {}
}

export function encodeUnit(
  unit: DebugEntry,
  encoding: Encoding,
): { info: Uint8Array; abbreviations: Uint8Array } {
  const [info, abbreviations] = [new ByteWriter(encoding), new ByteWriter(encoding)];
  const codes = new Map<string, number>();
  const offsets = new Map<DebugEntry, number>();
  const references: [number, DebugEntry][] = [];

  function formOf(value: NonNullable<Value>): [form: number, write: () => void] {
    if (typeof value === "string") return [Form.string, () => info.string(value)];
    if (typeof value === "number" || typeof value === "bigint")
      return value < 0 ? [Form.sdata, () => info.sleb(value)] : [Form.udata, () => info.uleb(value)];
    if (typeof value === "boolean") return [Form.flagPresent, () => {}];
    if (value instanceof Uint8Array) return [Form.exprloc, () => info.uleb(value.length).append(value)];
    if (value instanceof DebugEntry)
      return [Form.ref4, () => references.push([info.u32(0).length - 4, value])];
    if ("address" in value) return [Form.addr, () => info.address(value.address)];
    return [Form.secOffset, () => info.u32(value.sectionOffset)];
  }

  function write(entry: DebugEntry): void {
    const { tag, attributes, children } = entry;
    const shape = [tag, children.length > 0 ? 1 : 0];
    const writes: (() => void)[] = [];
    for (const [name, value] of Object.entries(attributes)) {
      if (value === undefined || value === false || value === "") continue;
      const [form, writeValue] = formOf(value);
      shape.push(Attribute[name as keyof typeof Attribute], form);
      writes.push(writeValue);
    }
    const key = shape.join();
    if (!codes.has(key)) {
      codes.set(key, codes.size + 1);
      for (const number of [codes.size, ...shape, 0, 0]) abbreviations.uleb(number);
    }
    offsets.set(entry, info.length);
    info.uleb(present(codes.get(key)));
    for (const writeValue of writes) writeValue();
    for (const child of children) write(child);
    if (children.length > 0) info.u8(0);
  }

  info.counted(() => {
    info.u16(DWARF_VERSION).u32(0).u8(encoding.pointerSize);
    write(unit);
  });
  for (const [position, target] of references)
    info.overwrite(position, () => info.u32(present(offsets.get(target))));
  return { info: info.bytes, abbreviations: abbreviations.u8(0).bytes };
}
