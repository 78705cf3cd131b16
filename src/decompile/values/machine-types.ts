import {
  BOOL,
  type CType,
  DOUBLE,
  FLOAT,
  integerType,
  isFloat,
  isInteger,
  isNativePointer,
  LONG_DOUBLE,
} from "../../c/tree/types.ts";
import { F32, F64, type IRType, TypeKind } from "../../ir/types.ts";

/** The plainest C type for values of an IR type. */
export function plainType(type: IRType, signed: boolean): CType {
  if (type.kind === TypeKind.Bool) return BOOL;
  if (type.isFloat) return type === F32 ? FLOAT : type === F64 ? DOUBLE : LONG_DOUBLE;
  return integerType(type.size, signed);
}

/** Where nothing says otherwise, 32 and 64 bits are signed, as `int` and `long` are, and the rest are not. */
export function defaultType(type: IRType): CType {
  return plainType(type, type.size === 4 || type.size === 8);
}

/** Whether a variable of this C type holds just the values of the IR type. */
export function holds(cType: CType, type: IRType): boolean {
  if (!type.isInteger)
    return type.kind !== TypeKind.Tuple && type.size > 0 && cType.resolved === plainType(type, false);
  return cType.size === type.size && !isFloat(cType) && (isInteger(cType) || isNativePointer(cType));
}
