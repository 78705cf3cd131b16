// Which C library a binary was built for, and the table in data/libraries that has its types on that architecture.
import type { Image } from "../../binary/image.ts";
import { type LibraryTable, readLibraryTable } from "./table.ts";

/** Only Android has these. Its C library has musl's name, `libc.so`, but never comes without `libdl.so`. */
const ANDROID_LIBRARY = /^lib(dl|m|log|android)\.so$/;

/** Undefined for a system whose types are not known. */
export function cLibraryOf({
  format,
  interpreter = "",
  neededLibraries,
  dynamicSymbols,
}: Image): string | undefined {
  if (format === "Mach-O") return "darwin";
  if (format !== "ELF") return undefined;
  const hasVersion = (pattern: RegExp) =>
    dynamicSymbols.some(({ isDefined, version }) => !isDefined && pattern.test(version?.name ?? ""));
  if (hasVersion(/^GLIBC_/)) return "glibc";
  if (hasVersion(/^FBSD/)) return undefined;
  if (dynamicSymbols.some(({ name, isDefined }) => isDefined && name === "__init_libc")) return "musl";
  const isAndroid =
    hasVersion(/^LIBC/) ||
    interpreter.startsWith("/system/") ||
    neededLibraries.some((name) => ANDROID_LIBRARY.test(name));
  if (isAndroid) return "bionic";
  return [interpreter, ...neededLibraries].some((name) => /^libc\.so$|[-.]musl-/.test(name))
    ? "musl"
    : "glibc";
}

/** Undefined if there is none for its library and architecture. */
export function tableFor(image: Image): LibraryTable | undefined {
  const library = cLibraryOf(image);
  // The tables are all for little-endian machines with 64-bit pointers, which x32 is not.
  const isUsual = image.pointerSize === 8 && !image.encoding.isBigEndian;
  return library !== undefined && isUsual ? readLibraryTable(`${library}-${image.architecture}`) : undefined;
}

/** `exit` and its like never return on any system, so a binary with no table takes glibc's word for that. */
export function noReturnNames(table: LibraryTable | undefined): readonly string[] {
  return (table ?? readLibraryTable("glibc-x86_64"))?.noReturn ?? [];
}
