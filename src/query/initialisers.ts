// A variable's initial value as a C initialiser, with pointers shown as what they point to.
import type { GlobalVariable } from "../../generated/typescript/model.ts";
import { declaredType } from "../c/header/symbols.ts";
import { linkedPath } from "../c/names/paths.ts";
import { commentLines, printFloat, printNamed, printNumber, quoteBytes } from "../c/tree/literals.ts";
import { MARK_SYNTAX, type Mark, unmarked } from "../c/tree/markup.ts";
import { spellDeclaration } from "../c/tree/spelling.ts";
import type { TypeTable } from "../c/tree/type-table.ts";
import { arrayOf, type CType, isChar, isSigned, type RecordField, U8 } from "../c/tree/types.ts";
import { referentAt } from "../discover/listing/referents.ts";
import { relativeTexts, textBytesAt } from "../discover/strings.ts";
import type { Program } from "../machine/program.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { readBitField, readBytes, readNumber, readValue } from "./bytes.ts";

const WIDTH = 100;
/** Further elements are left out, with a comment. */
const MOST_ELEMENTS = 1 << 16;
const latin1 = (bytes: Uint8Array): string => Buffer.from(bytes).toString("latin1");

const MARKS = new RegExp(MARK_SYNTAX, "g");
const widthOf = (text: string): number => text.replace(MARKS, "").length;

/** On one line if they fit; otherwise numbers fill lines, and anything longer has its own. */
function braced(items: readonly string[], indent: string): string {
  const line = `{ ${items.join(", ") || "0"} }`;
  if (widthOf(line) + indent.length <= WIDTH - 20 && !line.includes("\n")) return line;
  const widest = items.reduce((most, item) => Math.max(most, widthOf(item)), 0);
  const perLine = widest > 12 ? 1 : widest > 4 ? 8 : 16;
  const lines = [];
  for (let at = 0; at < items.length; at += perLine)
    lines.push(`${indent}  ${items.slice(at, at + perLine).join(", ")},\n`);
  return `{\n${lines.join("")}${indent}}`;
}

export class InitialiserPrinter {
  constructor(
    private readonly program: Program,
    private readonly table: TypeTable,
    private readonly mark: Mark = unmarked,
  ) {}

  /** One with no type is its bytes, and one with no size only declared. */
  definition(variable: GlobalVariable): string {
    const { image } = this.program;
    const address = fromMetaAddress(variable.address);
    const declared = declaredType(this.table, variable);
    const { resolved } = declared;
    const element = resolved.kind === "array" ? resolved.element : U8;
    const count = Math.floor(Number(variable.size) / Math.max(element.size, 1));
    const type = declared.size === 0 && count > 0 ? arrayOf(element, count) : declared;
    const { mark } = this;
    const name = mark("global", this.table.names.of(variable), linkedPath(variable));
    const storage = variable.isThreadLocal ? `${mark("keyword", "_Thread_local")} ` : "";
    const head = storage + spellDeclaration(type, name, { mark });
    const isForeign = image.fixupAt(address)?.kind === "copy";
    const isMapped = [address, address + type.size - 1].every(
      (end) => image.segmentAt(end) === image.segmentAt(address),
    );
    if (type.size === 0 || isForeign || !isMapped || image.segmentAt(address) === undefined)
      return `${mark("keyword", "extern")} ${head};`;
    // Thread-locals that start as zero have no bytes of their own in the file.
    const { threadData } = image;
    const isUnstored =
      variable.isThreadLocal && threadData && address >= threadData.address + threadData.fileSize;
    return isUnstored || this.isZero(address, type.size)
      ? `${head};`
      : `${head} = ${this.value(address, type, "")};`;
  }

  private isZero(address: Address, size: number): boolean {
    const { image } = this.program;
    const stored = image.bytesAt(address, size);
    if (stored.some(Boolean)) return false;
    for (let place = address; place < address + stored.length; place++)
      if (image.fixupAt(place)) return false;
    return true;
  }

  private value(address: Address, type: CType, indent: string): string {
    const { image } = this.program;
    const { resolved } = type;
    if (resolved.kind === "array") return this.array(address, resolved.element, resolved.count, indent);
    if (resolved.kind === "record") {
      const fields = resolved.isUnion
        ? resolved.fields.toSorted((a, b) => b.type.size - a.type.size).slice(0, 1)
        : resolved.fields;
      return braced(
        [
          ...fields.flatMap((field) => this.field(address, field, `${indent}  `)),
          ...this.gapNote(address, type.size, fields),
        ],
        indent,
      );
    }
    if (resolved.kind === "float") {
      const value = readValue(image, address, type.size, type);
      if (typeof value === "number") return printFloat(value, type, this.mark).text;
    }
    const pointer =
      type.size === image.pointerSize ? this.pointer(address, resolved.kind === "pointer") : undefined;
    const bits = pointer === undefined ? readNumber(image, address, type.size) : undefined;
    if (bits === undefined) return pointer ?? "UNDEF /* from another library */";
    if (resolved.kind === "float") return `UNDEF /* the bits 0x${bits.toString(16)} */`;
    return bits === 0n && resolved.kind === "pointer" ? "NULL" : this.number(bits, type.size * 8, type);
  }

  /** Bytes that no field covers would otherwise pass for zeros. */
  private gapNote(address: Address, size: number, fields: readonly RecordField[]): string[] {
    const bytes = readBytes(this.program.image, address, size);
    for (const { offset, type } of fields) bytes.fill(0, offset, offset + type.size);
    const first = bytes.findIndex(Boolean);
    return first < 0 ? [] : [`/* and bytes with no field, from offset 0x${first.toString(16)} */`];
  }

  private number(bits: bigint, width: number, type: CType): string {
    const value = isSigned(type) ? BigInt.asIntN(width, bits) : bits;
    return (printNamed(value, type, this.mark) ?? printNumber(value, type.size, "exact", this.mark)).text;
  }

  private field(record: Address, field: RecordField, indent: string): string[] {
    const { name, offset, type, bitSize, identity } = field;
    if (type.size === 0 || this.isZero(record + offset, type.size)) return [];
    const bits = bitSize > 0 ? readBitField(this.program.image, record, field) : undefined;
    const value =
      bits === undefined ? this.value(record + offset, type, indent) : this.number(bits, bitSize, type);
    // The members of an anonymous one are designated as the record's own.
    return [
      name === ""
        ? value.replace(/^\{\s*|,?\s*\}$/g, "")
        : `.${this.mark("field", name, identity)} = ${value}`,
    ];
  }

  private array(address: Address, element: CType, count: number, indent: string): string {
    const { image } = this.program;
    if (isChar(element) && count <= MOST_ELEMENTS) {
      const text = latin1(readBytes(image, address, count)).replace(/\0+$/, "");
      if (/^[ -~\t\n\r]*$/.test(text)) return this.mark("literal", quoteBytes(text));
    }
    const targets = element.size === 4 ? relativeTexts(image, address, count) : undefined;
    const items = Array.from({ length: Math.min(count, MOST_ELEMENTS) }, (_, at) => {
      const item = this.value(address + at * element.size, element, `${indent}  `);
      return targets ? `${item} ${commentLines(this.text(targets[at]) ?? "")[0]}` : item;
    });
    return braced(count > items.length ? [...items, `/* ${count - items.length} more */`] : items, indent);
  }

  private text(address: Address): string | undefined {
    const { image } = this.program;
    const literal = this.program.stringContaining(address);
    const bytes = literal?.entity.isCounted
      ? image.bytesAt(address, literal.address + literal.entity.size - address)
      : textBytesAt(image, address);
    return bytes && quoteBytes(latin1(bytes));
  }

  /** A number counts as a pointer only if the loader says so. */
  private pointer(place: Address, isPointer: boolean): string | undefined {
    const { program, table } = this;
    const { image, model } = program;
    if (!isPointer && image.fixupAt(place) === undefined) return undefined;
    const relocated = image.relocatedPointerAt(place);
    const target = image.pointerAt(place);
    const { entity, offset = 0 } =
      relocated?.importName !== undefined
        ? {
            ...relocated,
            entity:
              model.importedDynamicFunctions.get(relocated.importName) ??
              model.importedVariables.get(relocated.importName),
          }
        : (target && referentAt(program, target)) || {};
    if (entity === undefined) {
      const text = target && program.stringContaining(target) ? this.text(target) : undefined;
      return text && this.mark("literal", text);
    }
    const name = this.mark(
      "stubs" in entity ? "function" : "global",
      table.names.of(entity),
      linkedPath(entity),
    );
    if (offset !== 0) return `(char *)&${name} + ${offset}`;
    return "stubs" in entity || entity.type?.kind === "ArrayType" ? name : `&${name}`;
  }
}
