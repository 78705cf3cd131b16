// How attribute values are stored.
import { type ByteReader, MalformedError } from "../../binary/reader.ts";
import { Form } from "./constants.ts";

/** What a unit's header says about the sizes of its values. */
export interface UnitFormat {
  readonly version: number;
  readonly addressSize: number;
  /** 8 in 64-bit DWARF, otherwise 4. */
  readonly offsetSize: number;
}

export const VARIABLE_SIZE = -1;

/** The bytes that every value of `form` takes, or `VARIABLE_SIZE`. */
export function sizeOfForm(form: number, format: UnitFormat): number {
  switch (form) {
    case Form.flagPresent:
    case Form.implicitConst:
      return 0;
    case Form.data1:
    case Form.flag:
    case Form.ref1:
    case Form.strx1:
    case Form.addrx1:
      return 1;
    case Form.data2:
    case Form.ref2:
    case Form.strx2:
    case Form.addrx2:
      return 2;
    case Form.strx3:
    case Form.addrx3:
      return 3;
    case Form.data4:
    case Form.ref4:
    case Form.refSup4:
    case Form.strx4:
    case Form.addrx4:
      return 4;
    case Form.data8:
    case Form.ref8:
    case Form.refSig8:
    case Form.refSup8:
      return 8;
    case Form.data16:
      return 16;
    case Form.addr:
      return format.addressSize;
    case Form.refAddr:
      return format.version === 2 ? format.addressSize : format.offsetSize;
    case Form.strp:
    case Form.lineStrp:
    case Form.strpSup:
    case Form.secOffset:
    case Form.gnuRefAlt:
    case Form.gnuStrpAlt:
      return format.offsetSize;
    default:
      return VARIABLE_SIZE;
  }
}

export function isBlock(form: number): boolean {
  return (
    form === Form.exprloc ||
    form === Form.block1 ||
    form === Form.block2 ||
    form === Form.block4 ||
    form === Form.block
  );
}

export function isConstant(form: number): boolean {
  return (
    form === Form.data1 ||
    form === Form.data2 ||
    form === Form.data4 ||
    form === Form.data8 ||
    form === Form.sdata ||
    form === Form.udata ||
    form === Form.implicitConst
  );
}

/** Reads the length that leads a block. */
export function readBlockLength(reader: ByteReader, form: number): number {
  if (form === Form.block1) return reader.u8();
  if (form === Form.block2) return reader.u16();
  return form === Form.block4 ? reader.u32() : reader.uleb();
}

/** Reads the real form of a `DW_FORM_indirect` value. */
export function readIndirectForm(reader: ByteReader): number {
  const form = reader.uleb();
  if (form === Form.indirect || form === Form.implicitConst)
    throw new MalformedError("an indirect form is invalid");
  return form;
}

/** Steps over one value, and gives the number that it holds; 0 for a block, a string or 16 bytes. */
export function readValue(reader: ByteReader, form: number, size: number): number {
  if (size > 0 && size <= 8) return reader.unsigned(size);
  if (size !== VARIABLE_SIZE) {
    reader.skip(size);
    return form === Form.flagPresent ? 1 : 0;
  }
  switch (form) {
    case Form.string:
      reader.skipString();
      return 0;
    case Form.sdata:
      return reader.sleb();
    case Form.udata:
    case Form.refUdata:
    case Form.strx:
    case Form.addrx:
    case Form.loclistx:
    case Form.rnglistx:
    case Form.gnuAddrIndex:
    case Form.gnuStrIndex:
      return reader.uleb();
    default:
      if (!isBlock(form)) throw new MalformedError(`unknown form 0x${form.toString(16)}`);
      reader.skip(readBlockLength(reader, form));
      return 0;
  }
}
