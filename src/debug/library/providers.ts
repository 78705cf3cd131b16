// Which symbols are the runtime's: the C library's, or the C++ runtime's. A name does not tell, since any
// library may have an `err`, a `gamma` or an `index` of its own.
import { basename } from "node:path";
import type { Image } from "../../binary/image.ts";
import type { SymbolIndex } from "../../binary/symbol-index.ts";
import type { Address } from "../../support/address.ts";
import { libraryAttributes } from "./attributes.ts";
import { isWindowsRuntime } from "./windows.ts";

const RUNTIME_VERSION = /^(GLIBC|GLIBCXX|CXXABI|GCC|FBSD|LIBC)(_|$)/;
/** The parts of the runtime, and the sanitizers, which wrap its functions. */
const RUNTIME_LIBRARY =
  /^(ld[-.]|lib(c|m|dl|rt|pthread|util|resolv|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|[almt]san|ubsan)\.)/;
/** musl's C library has no symbol versions. */
const UNVERSIONED_C_LIBRARY = /^(libc\.so$|libc\.musl|ld-musl)/;
const DARWIN_LIBRARY = /(^|\/)(lib(System|objc|c\+\+|c\+\+abi|unwind|iconv)\.|system\/lib)[^/]*dylib$/;
/** Names that the C standard leaves to programs, which may define them and still link the library in. */
const UNRESERVED = /^(v?(err|warn)x?|error(_at_line)?|syslog)$/;

interface Import {
  readonly name: string;
  readonly symbolVersion: string;
}

/** Whoever defines an allocator, `operator new` among them, must keep its meaning. */
function isReplaceable(name: string): boolean {
  return name === "free" || libraryAttributes(name)?.SizeArguments !== undefined;
}

/** Compilers call a hook by its name, so whoever defines one must keep the registers, but may do anything else. */
export function isHook(name: string): boolean {
  return libraryAttributes(name)?.Attributes?.includes("CountsCalls") === true;
}

function isRuntimeLibrary(library: string): boolean {
  return (
    isWindowsRuntime(library) ||
    [RUNTIME_LIBRARY, UNVERSIONED_C_LIBRARY, DARWIN_LIBRARY].some((pattern) => pattern.test(library))
  );
}

/** Whether a file is the runtime itself, or a part of it. glibc's `libm.a` is really `libm-2.36.a`. */
export function isRuntimePart({ path, dynamicSymbols }: Image): boolean {
  return (
    isRuntimeLibrary(basename(path).replace(/-\d/, ".")) ||
    dynamicSymbols.some(
      ({ name, isDefined }) => isDefined && libraryAttributes(name)?.Attributes?.includes("RunsMain"),
    )
  );
}

function needsOnlyRuntime({ neededLibraries }: Image): boolean {
  return neededLibraries.every(isRuntimeLibrary);
}

/** The library that must provide each import, where the format says. */
function librariesOf({ dynamicSymbols }: Image): Map<string, string> {
  return new Map(
    dynamicSymbols.flatMap(({ name, library }) => (library === undefined ? [] : [[name, library]])),
  );
}

/**
 * Tells whether an import is the runtime's. The linker gives a version to each symbol that it finds in glibc, so
 * one that has none was found in another library, if the binary needs any.
 */
export function runtimeImports(image: Image): (symbol: Import) => boolean {
  const trustsNames =
    needsOnlyRuntime(image) || image.neededLibraries.some((library) => UNVERSIONED_C_LIBRARY.test(library));
  const libraries = librariesOf(image);
  return ({ name, symbolVersion }) => {
    const library = libraries.get(name);
    if (library !== undefined) return isRuntimeLibrary(library) || isReplaceable(name);
    return symbolVersion === ""
      ? trustsNames || (name.startsWith("_") && !isHook(name)) || isReplaceable(name)
      : RUNTIME_VERSION.test(symbolVersion);
  };
}

/**
 * Tells whether an import may be another's although it seems the runtime's. A library's imports may come from
 * the program that loads it, and with musl nothing shows which library a symbol was found in.
 */
export function doubtfulImports(image: Image): (symbol: Import) => boolean {
  const isOpen = image.interpreter === undefined || !needsOnlyRuntime(image);
  const isFromRuntime = runtimeImports(image);
  const libraries = librariesOf(image);
  return (symbol) => {
    const { name, symbolVersion } = symbol;
    const isReserved =
      name.startsWith("_") || isReplaceable(name) || (symbolVersion !== "" && !UNRESERVED.test(name));
    return isOpen && !isReserved && !libraries.has(name) && isFromRuntime(symbol);
  };
}

/** The binary's own functions that are what their names say, by entry. Static ones never are. */
export function runtimeDefinitions(index: SymbolIndex): [Address, string][] {
  const globals = [...index.functions].flatMap(([entry, symbols]) =>
    symbols.flatMap(({ name, binding }): [Address, string][] => (binding === "local" ? [] : [[entry, name]])),
  );
  const carriesLibrary = globals.some(([, name]) =>
    libraryAttributes(name)?.Attributes?.includes("RunsMain"),
  );
  const isLibrary = index.image.libraryName !== undefined;
  return globals.filter(
    ([, name]) => isReplaceable(name) || (carriesLibrary && (isLibrary || !UNRESERVED.test(name))),
  );
}
