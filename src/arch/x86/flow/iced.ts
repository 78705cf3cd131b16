import { createRequire } from "node:module";
import type * as Iced from "iced-x86";

let library: typeof Iced | undefined;

/** The iced-x86 library, loaded on first use. */
export function iced(): typeof Iced {
  library ??= createRequire(import.meta.url)("iced-x86") as typeof Iced;
  return library;
}
