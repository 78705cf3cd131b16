// Symbols of C++, in Itanium's or Microsoft's mangling, and of Rust, as their source spelled them.
import { UNREADABLE } from "./mangling/cursor.ts";
import { readItaniumSymbol, readItaniumType } from "./mangling/itanium.ts";
import { readMicrosoftSymbol, readMicrosoftType } from "./mangling/microsoft.ts";
import { printSymbol } from "./mangling/print.ts";
import { demangleRust } from "./mangling/rust.ts";
import type { CxxSymbol, CxxType } from "./mangling/tree.ts";

const MANGLED = /^(_Z|_R[A-Z]|\?)/;
/** Rust's older mangling is Itanium's, with a hash for the last name. */
const RUST = /^_R|^_ZN.*17h[0-9a-f]{16}E($|\.)/;
const MAX_MANGLED_LENGTH = 4096;
/** Suffixes that only keep local symbols apart. */
const UNIQUE_SUFFIX = /\.(lto_priv|llvm|__uniq)\.\d+|\.localalias(\.\d+)?/g;
const CLONE_SUFFIX = /\.(isra|constprop|part|cold|specialized|argprom|argelim|simdclone)\b.*/;
/** Any suffix of the compiler's. gcc's names for unnamed types, such as `6._anon`, have a dot too. */
const SUFFIX = /(\.[a-z][a-z_]*|\.\d+)+$/;

function attempt<Result>(mangled: string, read: (mangled: string) => Result): Result | undefined {
  try {
    return mangled.length > MAX_MANGLED_LENGTH ? undefined : read(mangled);
  } catch (error) {
    if (error === UNREADABLE) return undefined;
    throw error;
  }
}

/** What a C++ symbol says. A clone's says what the original's does: see `isClone`. */
export function readSymbol(symbol: string): CxxSymbol | undefined {
  if (!MANGLED.test(symbol) || RUST.test(symbol)) return undefined;
  const bare = symbol.replace(UNIQUE_SUFFIX, "").replace(SUFFIX, "");
  return attempt(bare, symbol.startsWith("?") ? readMicrosoftSymbol : readItaniumSymbol);
}

/** The type that RTTI names, as `N3foo3BarE` or `.?AVBar@foo@@`. gcc puts a star before a local one. */
export function readTypeName(name: string): CxxType | undefined {
  return attempt(name.replace(/^\*/, ""), name.startsWith(".") ? readMicrosoftType : readItaniumType);
}

/** As in `std::vector<int>::size() const`. Any other text comes back as it is. */
export function demangle(symbol: string, withParameters = true): string {
  if (RUST.test(symbol)) return attempt(symbol, demangleRust) ?? symbol;
  const read = readSymbol(symbol);
  return read ? printSymbol(read, withParameters) : symbol;
}

/** Whether the compiler derived this function from one in the source, and so may have changed its arguments. */
export function isClone(symbol: string): boolean {
  return CLONE_SUFFIX.test(symbol);
}

/** The name that the model gives a symbol: demangled, without parameters, and with any clone's suffix. */
export function displayName(symbol: string): string {
  const whole = symbol.replace(UNIQUE_SUFFIX, "");
  if (!MANGLED.test(whole)) return whole;
  const suffix = CLONE_SUFFIX.exec(whole)?.[0] ?? "";
  return demangle(whole.slice(0, whole.length - suffix.length), false) + suffix;
}

/** How many parameters a C++ function's symbol lists, `this` and `...` aside; 0 for any other symbol. */
export function mangledParameterCount(symbol: string): number {
  const read = readSymbol(symbol);
  return read?.kind === "entity" ? (read.signature?.parameters.length ?? 0) : 0;
}
