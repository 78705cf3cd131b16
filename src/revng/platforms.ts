import type { ABI, Architecture } from "../../generated/typescript/model.ts";

/** The newest version of rev.ng's model that is read. */
export const NEWEST_VERSION = 14;
/** The version that is written. rev.ng's package on PyPI reads none later, and its later releases migrate it. */
export const WRITTEN_VERSION = 10;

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

/** The conventions that both sides have, under one name up to version 13. */
const SHARED_ABIS: readonly ABI[] = [
  ...Array.from(PLATFORMS.values(), ({ abi }) => abi),
  "Microsoft_x86_64",
  "Microsoft_AAPCS64",
  "Apple_AAPCS64",
];

export const isSharedAbi = (abi: ABI): boolean => SHARED_ABIS.includes(abi);

/** Version 14 gives the conventions of ARM and MIPS a suffix, to tell them from new `_softfloat` ones. */
export const ourAbi = (theirs: unknown): ABI | undefined =>
  SHARED_ABIS.find((abi) => theirs === abi || theirs === `${abi}_hardfloat`);
