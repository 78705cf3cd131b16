/** The types that a header may use without declaring them. */
import type { PrimitiveKind, PrimitiveType } from "../../../generated/typescript/model.ts";
import { primitive } from "../../../mixins/base/types.ts";
import type { DataModel } from "../../abi/data-model.ts";

const FIXED: Readonly<Record<string, readonly [PrimitiveKind, number]>> = {
  void: ["Void", 0],
  bool: ["Bool", 1],
  _Bool: ["Bool", 1],
  float: ["Float", 4],
  double: ["Float", 8],
  _Float16: ["Float", 2],
  _Float32: ["Float", 4],
  _Float32x: ["Float", 8],
  _Float64: ["Float", 8],
  _Float128: ["Quad", 16],
  __float128: ["Quad", 16],
  _Decimal32: ["Decimal", 4],
  _Decimal64: ["Decimal", 8],
  _Decimal128: ["Decimal", 16],
  __int128_t: ["Signed", 16],
  __uint128_t: ["Unsigned", 16],
};

/** The primitive that a name of the language or of our own prelude stands for. */
export function namedPrimitive(name: string, dataModel: DataModel): PrimitiveType | undefined {
  if (Object.hasOwn(FIXED, name)) return primitive(...FIXED[name]);
  if (name === "_Float64x") return primitive("Float", dataModel.longDoubleSize);
  const [, unsigned, bits] = /^(u?)int(8|16|32|64|128)_t$/.exec(name) ?? [];
  if (bits !== undefined) return primitive(unsigned ? "Unsigned" : "Signed", Number(bits) / 8);
  const bytes = Number(/^bytes(10|12|16|20|24|32)_t$/.exec(name)?.[1]);
  return bytes > 0 ? primitive(bytes > 16 ? "Complex" : "Generic", bytes) : undefined;
}

/** What a typedef of `<stddef.h>`, `<stdint.h>` or `<sys/types.h>` names, for a model that lacks it. */
export function standardTypedef(
  name: string,
  { pointerSize, wideChar }: DataModel,
): PrimitiveType | undefined {
  if (/^(size|uintptr)_t$/.test(name)) return primitive("Unsigned", pointerSize);
  if (/^(ssize|ptrdiff|intptr|off)_t$/.test(name)) return primitive("Signed", pointerSize);
  if (name === "wchar_t") return primitive(wideChar.isSigned ? "Signed" : "Unsigned", wideChar.size);
  const [, unsigned, speed, bits] = /^(u?)int(?:max|_(least|fast)(8|16|32|64))_t$/.exec(name) ?? [];
  if (unsigned === undefined) return undefined;
  const least = Number(bits ?? 64) / 8;
  return primitive(
    unsigned ? "Unsigned" : "Signed",
    speed === "fast" && least > 1 ? Math.max(least, pointerSize) : least,
  );
}

/** The primitive that keywords such as `unsigned long int` make, if they go together. */
export function keywordPrimitive(words: readonly string[], dataModel: DataModel): PrimitiveType | undefined {
  const signs = words.filter((word) => /^(un)?signed$/.test(word));
  const rest = words
    .filter((word) => !signs.includes(word))
    .sort()
    .join(" ");
  if (rest === "double long" && signs.length === 0) return primitive("Float", dataModel.longDoubleSize);
  if (rest === "char" && signs.length === 0) return primitive("Char", 1);
  const sizes = new Map([
    ["char", 1],
    ["short", 2],
    ["", 4],
    ["long", dataModel.longSize],
    ["long long", 8],
    ["__int8", 1],
    ["__int16", 2],
    ["__int32", 4],
    ["__int64", 8],
    ["__int128", 16],
  ]);
  const size = sizes.get(rest.replace(/^int(?: (?=short|long)|$)/, ""));
  return size === undefined || signs.length > 1
    ? undefined
    : primitive(signs[0] === "unsigned" ? "Unsigned" : "Signed", size);
}
