/** The operations that are looked for in each library's code, in the order in which they are tried. */
import type { StandardLibrary } from "../../runtime/std/library.ts";
import type { Operation } from "./operation.ts";
import { GNU_COUNTS, LIBCXX_RELEASE, MICROSOFT_RELEASE } from "./shared-counts.ts";
import { GNU_STRINGS, libcxxStrings, microsoftStrings } from "./strings.ts";
import { GNU_VECTOR_FREE, LIBCXX_VECTOR_FREE, MICROSOFT_VECTOR_FREE } from "./vectors.ts";

export const OPERATIONS: Readonly<Record<StandardLibrary, readonly Operation[]>> = {
  "libstdc++": [...GNU_STRINGS, ...GNU_COUNTS, GNU_VECTOR_FREE],
  "libc++": [...libcxxStrings(false), LIBCXX_RELEASE, LIBCXX_VECTOR_FREE],
  apple: [...libcxxStrings(true), LIBCXX_RELEASE, LIBCXX_VECTOR_FREE],
  microsoft: [...microsoftStrings(1), ...microsoftStrings(2), MICROSOFT_RELEASE, MICROSOFT_VECTOR_FREE],
};
