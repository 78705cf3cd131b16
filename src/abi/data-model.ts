// What a platform's C compilers decide about types. The defaults are those of gcc under the System V ABIs.
import type { ABI, Architecture } from "../../generated/typescript/model.ts";

/** Sizes and alignments are in bytes. */
export interface DataModel {
  /** Also the size of `size_t`, and of a word: what one integer register holds. */
  readonly pointerSize: number;
  readonly longSize: number;
  readonly isCharSigned: boolean;
  readonly wideChar: { readonly size: number; readonly isSigned: boolean };
  readonly longDoubleSize: number;
  /** Whether `long double` has the x87's 80 bits, so that a quadruple-precision float is `__float128`. */
  readonly isLongDoubleX87: boolean;
  readonly widestBitInt: number;
  /** The struct behind `va_list`, and whether that is an array of one. Without it, `va_list` is a pointer. */
  readonly argumentList: { readonly size: number; readonly isArray: boolean } | undefined;

  /** The strictest alignment of a scalar in a struct, of a vector, and that `_Atomic` adds. */
  readonly scalarAlignmentLimit: number;
  readonly vectorAlignmentLimit: number;
  readonly atomicAlignmentLimit: number;
  /** Whether the limit on scalars is only the struct's, as on i386: 16 bytes escape it, and so do atomic elements. */
  readonly isScalarLimitLoose: boolean;
  /** gcc and clang align `_Atomic` types alike up to this size. */
  readonly widestAgreedAtomic: number;

  /** How records are laid out unless they ask for the other way, by the name of gcc's attribute. */
  readonly recordStyle: "gcc_struct" | "ms_struct";
  /** Whether a bit-field without a name aligns its struct too. */
  readonly unnamedBitFieldsAlign: boolean;
}

const ARM = { isCharSigned: false, wideChar: { size: 4, isSigned: false }, unnamedBitFieldsAlign: true };

const DEPARTURES: Partial<Record<Architecture, Partial<DataModel>>> = {
  x86: {
    longDoubleSize: 12,
    isLongDoubleX87: true,
    scalarAlignmentLimit: 4,
    isScalarLimitLoose: true,
    widestAgreedAtomic: 4,
  },
  x86_64: { isLongDoubleX87: true, widestBitInt: 65535, argumentList: { size: 24, isArray: true } },
  arm: { ...ARM, vectorAlignmentLimit: 8, atomicAlignmentLimit: 8 },
  aarch64: { ...ARM, vectorAlignmentLimit: 16, argumentList: { size: 32, isArray: false } },
  systemz: {
    isCharSigned: false,
    argumentList: { size: 32, isArray: true },
    scalarAlignmentLimit: 8,
    atomicAlignmentLimit: 8,
    widestAgreedAtomic: 0,
  },
  ppc: { isCharSigned: false, longDoubleSize: 16, argumentList: { size: 12, isArray: true } },
  ppc64: { isCharSigned: false },
  riscv32: { isCharSigned: false, longDoubleSize: 16 },
  riscv64: { isCharSigned: false },
};

const WINDOWS: Partial<DataModel> = {
  longSize: 4,
  isCharSigned: true,
  wideChar: { size: 2, isSigned: false },
  longDoubleSize: 8,
  isLongDoubleX87: false,
  argumentList: undefined,
  recordStyle: "ms_struct",
};

/** Where a system departs from its architecture's ABI. A binary's usual convention tells the system. */
const SYSTEM_DEPARTURES: Partial<Record<ABI, Partial<DataModel>>> = {
  Apple_AAPCS64: {
    isCharSigned: true,
    wideChar: { size: 4, isSigned: true },
    longDoubleSize: 8,
    argumentList: undefined,
    unnamedBitFieldsAlign: false,
  },
  Microsoft_x86_64: WINDOWS,
  Microsoft_AAPCS64: WINDOWS,
  Microsoft_x86_cdecl: {
    ...WINDOWS,
    scalarAlignmentLimit: Number.POSITIVE_INFINITY,
    isScalarLimitLoose: false,
  },
};

const known = new Map<string, DataModel>();

/** That of a model or of an image. Those of one platform get the same object. */
export function dataModelOf({
  architecture,
  pointerSize,
  defaultAbi = "Invalid",
  isMinGw = false,
}: {
  readonly architecture: Architecture;
  readonly pointerSize: number;
  readonly defaultAbi?: ABI;
  readonly isMinGw?: boolean;
}): DataModel {
  const ofSystem = SYSTEM_DEPARTURES[defaultAbi];
  const key = `${architecture} ${pointerSize} ${ofSystem ? defaultAbi : ""} ${isMinGw}`;
  const dataModel = known.get(key) ?? {
    pointerSize,
    longSize: pointerSize,
    isCharSigned: true,
    wideChar: { size: 4, isSigned: true },
    longDoubleSize: 2 * pointerSize,
    isLongDoubleX87: false,
    widestBitInt: 64,
    argumentList: undefined,
    scalarAlignmentLimit: Number.POSITIVE_INFINITY,
    vectorAlignmentLimit: Number.POSITIVE_INFINITY,
    atomicAlignmentLimit: Number.POSITIVE_INFINITY,
    isScalarLimitLoose: false,
    widestAgreedAtomic: 2 * pointerSize,
    recordStyle: "gcc_struct",
    unnamedBitFieldsAlign: false,
    ...DEPARTURES[architecture],
    ...ofSystem,
    ...(isMinGw &&
      architecture.startsWith("x86") && {
        longDoubleSize: pointerSize === 8 ? 16 : 12,
        isLongDoubleX87: true,
      }),
  };
  known.set(key, dataModel);
  return dataModel;
}

export const LINUX_X64 = dataModelOf({ architecture: "x86_64", pointerSize: 8 });
