/** The model's primitives as C types, and what each target's ABI says of them. */
import type { PrimitiveType } from "../../../generated/typescript/model.ts";
import type { DataModel } from "../../abi/data-model.ts";
import {
  arrayOf,
  BOOL,
  type CType,
  charOf,
  DOUBLE,
  FLOAT,
  FloatType,
  integerType,
  LONG_DOUBLE,
  RecordType,
  U8,
  VOID,
} from "./types.ts";

const HALF = new FloatType(2, "_Float16");
const QUAD = new FloatType(16, "__float128");
const REALS = [HALF, FLOAT, DOUBLE, new FloatType(12, "long double"), LONG_DOUBLE];
const DECIMALS = [4, 8, 16].map((size) => new FloatType(size, `_Decimal${8 * size}`));
const COMPLEXES = REALS.map((real) => new FloatType(real.size * 2, `${real.name} _Complex`));

/** What a complex type is a pair of. A real type gives itself. */
export function realOf(type: FloatType): FloatType {
  return REALS[COMPLEXES.indexOf(type)] ?? type;
}

export function isLongDouble(type: FloatType): boolean {
  return type.name === LONG_DOUBLE.name;
}

const opaque = new Map<number, RecordType>();

/** A struct of bytes that stands for a primitive that the target's C lacks. */
function opaqueType(size: number): RecordType {
  let type = opaque.get(size);
  if (type === undefined) {
    const field = {
      name: "bytes",
      type: arrayOf(U8, size),
      offset: 0,
      bitOffset: 0,
      bitSize: 0,
      comment: "",
      identity: "",
    };
    type = new RecordType(size, { keyword: "", identifier: `bytes${size}_t`, identity: "" }, false, () => [
      field,
    ]);
    opaque.set(size, type);
  }
  return type;
}

function hasFloat(size: number, dataModel: DataModel): boolean {
  return size <= 8 || size === dataModel.longDoubleSize;
}

/** An integer of which only the size is known is spelled as an unsigned one. */
export function primitiveType(
  { primitiveKind, size }: Pick<PrimitiveType, "primitiveKind" | "size">,
  dataModel: DataModel,
): CType {
  switch (primitiveKind) {
    case "Invalid":
    case "Void":
      return VOID;
    case "Bool":
      return BOOL;
    case "Char":
      return charOf(dataModel);
    case "Float":
      return REALS.find((real) => real.size === size && hasFloat(size, dataModel)) ?? opaqueType(size);
    case "Complex":
      return (
        COMPLEXES.find((pair) => pair.size === size && hasFloat(size / 2, dataModel)) ?? opaqueType(size)
      );
    case "Decimal":
      return DECIMALS.find((decimal) => decimal.size === size) ?? opaqueType(size);
    case "Quad":
      if (dataModel.isLongDoubleX87) return QUAD;
      return hasFloat(size, dataModel) ? LONG_DOUBLE : opaqueType(size);
    default: {
      const exists = (size & (size - 1)) === 0 && size <= dataModel.pointerSize * 2;
      return exists ? integerType(size, primitiveKind === "Signed") : opaqueType(size);
    }
  }
}
