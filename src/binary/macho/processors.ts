import type { ABI, Architecture } from "../../../generated/typescript/model.ts";

export interface Processor {
  readonly architecture: Architecture;
  /** As Apple's tools call it. */
  readonly name: string;
  readonly abi: ABI;
  /** Where the program counter lies in the registers of `LC_UNIXTHREAD`, in words. */
  readonly counterIndex: number;
}

const PROCESSORS = new Map<number, Processor>([
  [7, { architecture: "x86", name: "i386", abi: "SystemV_x86", counterIndex: 10 }],
  [0x1000007, { architecture: "x86_64", name: "x86_64", abi: "SystemV_x86_64", counterIndex: 16 }],
  [12, { architecture: "arm", name: "arm", abi: "Other", counterIndex: 15 }],
  [0x100000c, { architecture: "aarch64", name: "arm64", abi: "Apple_AAPCS64", counterIndex: 32 }],
  [0x200000c, { architecture: "other", name: "arm64_32", abi: "Other", counterIndex: 64 }],
  [18, { architecture: "ppc", name: "ppc", abi: "Other", counterIndex: 0 }],
  [0x1000012, { architecture: "ppc64", name: "ppc64", abi: "Other", counterIndex: 0 }],
]);

const SUBTYPE_NAMES = new Map([
  ["x86_64 8", "x86_64h"],
  ["arm64 2", "arm64e"],
  ["arm 6", "armv6"],
  ["arm 9", "armv7"],
  ["arm 11", "armv7s"],
  ["arm 12", "armv7k"],
]);

/** The top byte of a subtype holds capabilities. */
export function processorOf(type: number, subtype: number): Processor {
  const processor = PROCESSORS.get(type);
  if (!processor) return { architecture: "other", name: `processor ${type}`, abi: "Other", counterIndex: 0 };
  return {
    ...processor,
    name: SUBTYPE_NAMES.get(`${processor.name} ${subtype & 0xffffff}`) ?? processor.name,
  };
}
