import type { ABI, Architecture } from "../../generated/typescript/model.ts";

/** The newest version of rev.ng's model that is read, and the one that is written. */
export const REVNG_VERSION = 10;

export interface RevngPlatform {
  readonly pointerSize: number;
  readonly isBigEndian: boolean;
  readonly abi: ABI;
}

/** The architectures that rev.ng has. Its model leaves to them what ours states. */
export const PLATFORMS: ReadonlyMap<unknown, RevngPlatform> = new Map<Architecture, RevngPlatform>([
  ["x86", { pointerSize: 4, isBigEndian: false, abi: "SystemV_x86" }],
  ["x86_64", { pointerSize: 8, isBigEndian: false, abi: "SystemV_x86_64" }],
  ["arm", { pointerSize: 4, isBigEndian: false, abi: "AAPCS" }],
  ["aarch64", { pointerSize: 8, isBigEndian: false, abi: "AAPCS64" }],
  ["mips", { pointerSize: 4, isBigEndian: true, abi: "SystemV_MIPS_o32" }],
  ["mipsel", { pointerSize: 4, isBigEndian: false, abi: "SystemV_MIPSEL_o32" }],
  ["systemz", { pointerSize: 8, isBigEndian: true, abi: "SystemZ_s390x" }],
]);

export const isSharedAbi = (abi: unknown): boolean =>
  [...PLATFORMS.values()].some((each) => each.abi === abi);
