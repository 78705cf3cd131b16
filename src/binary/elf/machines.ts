// What differs between instruction sets: their names, conventions and stubs, and the numbers of their relocations.
import type { ABI } from "../../../generated/typescript/model.ts";
import type { FileHeader } from "./headers.ts";

export type ElfArchitecture =
  | "x86"
  | "x86_64"
  | "arm"
  | "aarch64"
  | "mips"
  | "mipsel"
  | "mips64"
  | "systemz"
  | "ppc"
  | "ppc64"
  | "riscv32"
  | "riscv64"
  | "other";

export type RelocationKind =
  /** The load address plus the addend. */
  | "relative"
  /** The symbol plus the addend, in a place as wide as an address. */
  | "absolute"
  /** The symbol, in a slot of the GOT. */
  | "got"
  /** The symbol, in the slot that a PLT stub jumps through. */
  | "plt"
  /** The symbol's initial bytes, copied from the library that defines it. */
  | "copy"
  /** What the resolver function at the addend returns. */
  | "irelative"
  /** For `__tls_get_addr`: the module that defines the symbol (this one, without a symbol). */
  | "tls-module"
  /** For `__tls_get_addr`: the offset in that module's block. */
  | "tls-offset"
  /** The offset from the thread pointer. */
  | "tls-thread-offset"
  | "tls-descriptor"
  | "other";

type RelocationKinds = Readonly<Record<number, RelocationKind | undefined>>;

const X86_64: RelocationKinds = {
  1: "absolute",
  5: "copy",
  6: "got",
  7: "plt",
  8: "relative",
  16: "tls-module",
  17: "tls-offset",
  18: "tls-thread-offset",
  36: "tls-descriptor",
  37: "irelative",
};
const X86: RelocationKinds = {
  1: "absolute",
  5: "copy",
  6: "got",
  7: "plt",
  8: "relative",
  14: "tls-thread-offset",
  35: "tls-module",
  36: "tls-offset",
  41: "tls-descriptor",
  42: "irelative",
};
const ARM: RelocationKinds = {
  2: "absolute",
  13: "tls-descriptor",
  17: "tls-module",
  18: "tls-offset",
  19: "tls-thread-offset",
  20: "copy",
  21: "got",
  22: "plt",
  23: "relative",
  160: "irelative",
};
const AARCH64: RelocationKinds = {
  257: "absolute",
  1024: "copy",
  1025: "got",
  1026: "plt",
  1027: "relative",
  1028: "tls-module",
  1029: "tls-offset",
  1030: "tls-thread-offset",
  1031: "tls-descriptor",
  1032: "irelative",
};
const MIPS: RelocationKinds = { 3: "absolute", 126: "copy", 127: "plt" };
const SYSTEMZ: RelocationKinds = {
  9: "copy",
  10: "got",
  11: "plt",
  12: "relative",
  22: "absolute",
  54: "tls-module",
  55: "tls-offset",
  56: "tls-thread-offset",
  61: "irelative",
};
const POWER: RelocationKinds = {
  19: "copy",
  20: "got",
  21: "plt",
  22: "relative",
  68: "tls-module",
  73: "tls-thread-offset",
  78: "tls-offset",
  248: "irelative",
};
const RISCV: RelocationKinds = { 3: "relative", 4: "copy", 5: "plt", 58: "irelative" };

const RELOCATION_KINDS: Readonly<Record<ElfArchitecture, RelocationKinds>> = {
  x86: X86,
  x86_64: X86_64,
  arm: ARM,
  aarch64: AARCH64,
  mips: MIPS,
  mipsel: MIPS,
  mips64: MIPS,
  systemz: SYSTEMZ,
  ppc: { ...POWER, 1: "absolute" },
  ppc64: { ...POWER, 38: "absolute" },
  riscv32: { ...RISCV, 1: "absolute", 6: "tls-module", 8: "tls-offset", 10: "tls-thread-offset" },
  riscv64: { ...RISCV, 2: "absolute", 7: "tls-module", 9: "tls-offset", 11: "tls-thread-offset" },
  other: {},
};

export function relocationKind(architecture: ElfArchitecture, type: number): RelocationKind {
  return RELOCATION_KINDS[architecture][type] ?? "other";
}

/** The 32-bit variants of 64-bit machines, such as x32, are `other`: their conventions differ. */
export function architectureOf({ machine, encoding }: FileHeader): ElfArchitecture {
  const is64Bit = encoding.pointerSize === 8;
  switch (machine) {
    case 3:
      return is64Bit || encoding.isBigEndian ? "other" : "x86";
    case 8:
      if (is64Bit) return "mips64";
      return encoding.isBigEndian ? "mips" : "mipsel";
    case 20:
      return "ppc";
    case 21:
      return "ppc64";
    case 22:
      return is64Bit ? "systemz" : "other";
    case 40:
      return "arm";
    case 62:
      return is64Bit && !encoding.isBigEndian ? "x86_64" : "other";
    case 183:
      return is64Bit ? "aarch64" : "other";
    case 243:
      return is64Bit ? "riscv64" : "riscv32";
    default:
      return "other";
  }
}

export const ABIS: Readonly<Partial<Record<ElfArchitecture, ABI>>> = {
  x86_64: "SystemV_x86_64",
  x86: "SystemV_x86",
  aarch64: "AAPCS64",
  arm: "AAPCS",
  mips: "SystemV_MIPS_o32",
  mipsel: "SystemV_MIPSEL_o32",
  systemz: "SystemZ_s390x",
};

/** In hex: an optional `endbr`, a jump through memory, then a lazy stub's `push` or the linker's padding. */
const X86_STUB = /^(f30f1ef[ab])?(f2)?ff(25|a3).{8}(68|90|6690|(66)?0f1f)/;

/** How the PLT starts. */
export const STUB_PATTERNS: Readonly<Partial<Record<ElfArchitecture, RegExp>>> = {
  x86: X86_STUB,
  x86_64: X86_STUB,
};
