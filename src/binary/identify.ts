import { InputError } from "../support/errors.ts";

/** What the files that Osteon reads start with. */
const MAGICS = {
  ELF: ["\x7fELF"],
  "Mach-O": [
    "\xcf\xfa\xed\xfe",
    "\xce\xfa\xed\xfe",
    "\xfe\xed\xfa\xce",
    "\xfe\xed\xfa\xcf",
    "\xca\xfe\xba\xbe\0\0\0",
    "\xca\xfe\xba\xbf",
  ],
  PE: ["MZ"],
};

export type Format = keyof typeof MAGICS;

export const FORMATS = Object.keys(MAGICS) as Format[];

/** What other files start with, and what to call them. */
const OTHER_FORMATS: readonly (readonly [magic: string, name: string])[] = [
  ["Microsoft C/C++ ", "a PDB, which is read with its binary"],
  ["dyld_v1", "Apple's shared cache of libraries"],
  ["--- !tapi", "a text stub of a library"],
  ["\xca\xfe\xba\xbe", "a Java class file"],
  ["\0asm", "a WebAssembly module"],
  ["dex\n", "an Android DEX file"],
  ["BC\xc0\xde", "LLVM bitcode"],
  ["!<arch>\ndebian", "a Debian package"],
  ["!<thin>\n", "a thin archive, which holds only the names of its members"],
  ["PK\x03\x04", "a ZIP archive"],
  ["\x1f\x8b", "a gzip file"],
  ["\xfd7zXZ", "an xz file"],
  ["\x28\xb5\x2f\xfd", "a Zstandard file"],
  ["#!", "a script"],
  ["/* GNU ld script", "a linker script"],
];

const startOf = (bytes: Uint8Array): string => String.fromCharCode(...bytes.subarray(0, 16));

export function formatOf(bytes: Uint8Array): Format | undefined {
  return FORMATS.find((format) => MAGICS[format].some((magic) => startOf(bytes).startsWith(magic)));
}

/** The error for a file of another format, which it names where that is a well-known one. */
export function unknownFormat(bytes: Uint8Array, path: string): InputError {
  if (bytes.length === 0) return new InputError(`${path}: the file is empty`);
  const other = OTHER_FORMATS.find(([magic]) => startOf(bytes).startsWith(magic))?.[1];
  const known = `${FORMATS.slice(0, -1).join(", ")} or ${FORMATS.at(-1)}`;
  return new InputError(other ? `${path}: ${other}; Osteon reads ${known}` : `${path}: not an ${known} file`);
}
