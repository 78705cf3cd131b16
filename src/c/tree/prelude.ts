/** What printed C takes for granted. It includes no system header, whose names a model may define otherwise. */
import type { DataModel } from "../../abi/data-model.ts";

/** Stands for the parameters of a function that takes whatever it is given. */
export const ANY_ARGUMENTS = "ANY_ARGUMENTS";

/** C23 reads `()` as `(void)`, and earlier C has no `(...)`. Older compilers keep to the earlier rule in any mode. */
export const ANY_ARGUMENTS_MACRO = `#if __STDC_VERSION__ > 201710L && (__GNUC__ >= 13 || __clang_major__ >= 16)
#define ${ANY_ARGUMENTS} ...
#else
#define ${ANY_ARGUMENTS}
#endif
`;

/** The types that declarations are spelled with. */
export function typePrelude({ longSize, pointerSize }: DataModel): string {
  const long = longSize === 8 ? "long" : "long long";
  const wide = `
/* Unaligned, because code moves 16 bytes at any address. */
typedef __int128 int128_t __attribute__((aligned(1)));
typedef unsigned __int128 uint128_t __attribute__((aligned(1)));
`;
  return `#include <stdbool.h>

${ANY_ARGUMENTS_MACRO}
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef ${long} int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned ${long} uint64_t;${pointerSize === 8 ? wide : "\n"}`;
}

/** Spells a pointer of a size that the target's C lacks. */
export function foreignPointerMacro(size: number): string {
  return `#define pointer${size * 8}_t(pointee) uint${size * 8}_t\n`;
}

/** The macros and types that function bodies use. */
export const BODY_PRELUDE = `#ifndef NULL
#define NULL ((void *)0)
#endif
typedef double vector256_t __attribute__((vector_size(32))), vector512_t __attribute__((vector_size(64)));
#define UNDEF 0 /* The machine code sets no value here: any will do. */
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - __builtin_offsetof(type, member)))
#define bit_cast(type, value) __extension__({ __auto_type osteon_from = ((void)0, (value)); \\
  ((union { __typeof__(osteon_from) from; __typeof__(type) to; }){ osteon_from }).to; })
`;

/** A binary declares library functions with its own types, which need not be those that compilers expect. */
export const DIAGNOSTICS = `#ifdef __clang__
#pragma clang diagnostic ignored "-Wincompatible-library-redeclaration"
#pragma clang diagnostic ignored "-Wbuiltin-requires-header"
#pragma clang diagnostic ignored "-Wgnu-variable-sized-type-not-at-end"
#else
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#endif
`;

/** For compilers that lack `_Float16`, something of its size and alignment. */
export const HALF_FALLBACK = `#ifndef __FLT16_MAX__
#define _Float16 unsigned short
#endif
`;

/** For compilers that lack decimal floats, types that are laid out and passed alike. */
export const DECIMAL_FALLBACK = `#ifndef __DEC64_MAX__
#define _Decimal32 float
#define _Decimal64 double
#define _Decimal128 __float128
#endif
`;
