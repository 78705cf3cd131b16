/** Which implementation of C++'s standard library a binary was built with. Its classes differ from one to the next. */
import type { Program } from "../../machine/program.ts";

/** `apple` is libc++ as Apple builds it for arm64, where a string has its fields in another order. */
export type StandardLibrary = "libstdc++" | "libc++" | "apple" | "microsoft";

const CXX_SYMBOL = /^(_ZNK?St|_Zn[wa]m$|_ZdlPv|__gxx_personality)/;

/** The names in RTTI tell where the library is linked in and stripped. */
function identify({ image, model }: Program): StandardLibrary | undefined {
  if (image.pointerSize !== 8) return undefined;
  const { buffer, byteOffset, length } = image.bytes;
  const mentions = (text: string): boolean => Buffer.from(buffer, byteOffset, length).includes(text);
  if (image.format === "PE" && !image.isMinGw) return mentions("@std@@") ? "microsoft" : undefined;
  const hasSymbol = [image.dynamicSymbols, image.symbols].some((all) =>
    all.some(({ name }) => CXX_SYMBOL.test(name)),
  );
  if (!hasSymbol && !mentions("N10__cxxabiv117__class_type_infoE")) return undefined;
  if (image.format === "Mach-O") return model.architecture === "aarch64" ? "apple" : "libc++";
  return ["libc++.so", "NSt3__1", "NSt6__ndk1"].some(mentions) ? "libc++" : "libstdc++";
}

/** Undefined for a binary without C++. */
export const standardLibraryOf = (program: Program): StandardLibrary | undefined =>
  program.singleton(identify);
