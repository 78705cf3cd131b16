import { type ByteReader, MalformedError } from "../../binary/reader.ts";
import { Attribute, Form, Tag } from "./constants.ts";
import { isBlock, readIndirectForm, readValue, sizeOfForm, type UnitFormat, VARIABLE_SIZE } from "./forms.ts";

interface AttributeSpec {
  readonly name: number;
  readonly form: number;
  readonly size: number;
  /** The value of a `DW_FORM_implicit_const`. */
  readonly constant: number;
  readonly isWanted: boolean;
}

/** The layout that the entries with one code share. */
export interface Abbreviation {
  readonly tag: number;
  readonly hasChildren: boolean;
  readonly attributes: readonly AttributeSpec[];
  /** The size of all the values together, or `VARIABLE_SIZE`. */
  readonly size: number;
  /** Whether import has any use for such entries. */
  readonly isWanted: boolean;
  readonly hasType: boolean;
  /** Whether it is external, or has one location for all its life: the marks of a variable worth reading. */
  readonly mayBeStatic: boolean;
}

export type AbbreviationTable = readonly (Abbreviation | undefined)[];

const WANTED_TAGS = new Set<number>(Object.values(Tag).filter((tag) => tag !== Tag.formalParameterPack));
const WANTED_ATTRIBUTES = new Set<number>(Object.values(Attribute));
/** Values can take no bytes, so without this a short section could take endless work. */
const MAX_ATTRIBUTES = 128;
const MAX_CODE = 1 << 24;

/** The tables of one `.debug_abbrev`, each parsed once however many units use it. */
export class Abbreviations {
  private readonly tables = new Map<string, AbbreviationTable>();
  /** Tables do not overlap, but one may be read for each of a few unit formats. */
  private bytesLeft: number;

  constructor(private readonly reader: ByteReader) {
    this.bytesLeft = 8 * reader.length;
  }

  tableAt(offset: number, format: UnitFormat): AbbreviationTable {
    const key = `${offset} ${format.version === 2} ${format.addressSize} ${format.offsetSize}`;
    const known = this.tables.get(key);
    if (known) return known;
    const reader = this.reader.seek(offset);
    const table: Abbreviation[] = [];
    while (!reader.atEnd) {
      const code = reader.uleb();
      if (code === 0) break;
      if (code > MAX_CODE) throw new MalformedError(`abbreviation code ${code} is too large`);
      table[code] = readAbbreviation(reader, format);
    }
    this.bytesLeft -= reader.position - offset;
    if (this.bytesLeft < 0) throw new MalformedError("its abbreviation tables overlap");
    this.tables.set(key, table);
    return table;
  }
}

function readAbbreviation(reader: ByteReader, format: UnitFormat): Abbreviation {
  const tag = reader.uleb();
  const hasChildren = reader.u8() !== 0;
  const attributes: AttributeSpec[] = [];
  let [total, hasType, mayBeStatic] = [0, false, false];
  for (;;) {
    const name = reader.uleb();
    const form = reader.uleb();
    if (name === 0 && form === 0) break;
    if (attributes.length === MAX_ATTRIBUTES)
      throw new MalformedError(`an entry has over ${MAX_ATTRIBUTES} attributes`);
    const size = sizeOfForm(form, format);
    attributes.push({
      name,
      form,
      size,
      constant: form === Form.implicitConst ? reader.sleb() : 0,
      isWanted: WANTED_ATTRIBUTES.has(name),
    });
    total = total === VARIABLE_SIZE || size === VARIABLE_SIZE ? VARIABLE_SIZE : total + size;
    hasType ||= name === Attribute.type;
    mayBeStatic ||= name === Attribute.external || (name === Attribute.location && isBlock(form));
  }
  return { tag, hasChildren, attributes, size: total, isWanted: WANTED_TAGS.has(tag), hasType, mayBeStatic };
}

export function skipAttributes(reader: ByteReader, abbreviation: Abbreviation, format: UnitFormat): void {
  if (abbreviation.size !== VARIABLE_SIZE) {
    reader.position += abbreviation.size;
    return;
  }
  for (const { form, size } of abbreviation.attributes) {
    if (size !== VARIABLE_SIZE) reader.position += size;
    else if (form !== Form.indirect) readValue(reader, form, size);
    else {
      const realForm = readIndirectForm(reader);
      readValue(reader, realForm, sizeOfForm(realForm, format));
    }
  }
}
