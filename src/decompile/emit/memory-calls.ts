/** The C library's functions on memory and text, as the builtins that need no declaration. */
import { convert, integer } from "../../c/tree/conversions.ts";
import { string } from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import { CHAR, CONST, type CType, I32, integerType, pointerTo, qualified, VOID } from "../../c/tree/types.ts";
import { builtin } from "./helpers.ts";

const SOURCE = qualified(VOID, CONST);

const as = (pointee: CType, address: Expression): Expression =>
  convert(address, pointerTo(pointee, address.type.size));
const count = (size: number, { type }: Expression): Expression =>
  integer(size, integerType(type.size, false));

export function zeroBytes(to: Expression, size: number): Expression {
  return builtin("__builtin_memset", VOID, [as(VOID, to), integer(0, I32), count(size, to)]);
}

export function copyBytes(to: Expression, from: Expression, size: number, mayOverlap: boolean): Expression {
  return builtin(mayOverlap ? "__builtin_memmove" : "__builtin_memcpy", VOID, [
    as(VOID, to),
    as(SOURCE, from),
    count(size, to),
  ]);
}

/** `bytes` are text, and then any number of zeros. */
export function copyText(to: Expression, bytes: string): Expression {
  const text = bytes.replace(/\0+$/, "");
  const literal = string(text, to.type.size);
  if (text === bytes) return copyBytes(to, literal, bytes.length, false);
  return bytes.length === text.length + 1
    ? builtin("__builtin_strcpy", VOID, [as(CHAR, to), literal])
    : builtin("__builtin_strncpy", VOID, [as(CHAR, to), literal, count(bytes.length, to)]);
}

/** `bytes` are text, and at most one zero. */
export function compareText(address: Expression, bytes: string): Expression {
  const literal = string(bytes.replace(/\0$/, ""), address.type.size);
  return builtin("__builtin_memcmp", I32, [as(SOURCE, address), literal, count(bytes.length, address)]);
}
