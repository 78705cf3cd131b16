// What each relocation means, in the terms of `Image`.
import type { Image } from "../image.ts";
import type { Fixup, FixupKind, FixupTarget } from "../tables.ts";
import type { RelocationKind } from "./machines.ts";
import type { ElfRelocation } from "./relocations.ts";

const KINDS: Readonly<Record<RelocationKind, FixupKind>> = {
  relative: "pointer",
  absolute: "pointer",
  got: "pointer",
  plt: "pointer",
  irelative: "chosen",
  copy: "copy",
  "tls-module": "thread-module",
  "tls-offset": "thread-offset",
  "tls-thread-offset": "thread-distance",
  "tls-descriptor": "thread-descriptor",
  other: "unknown",
};

export function fixupOf(relocation: ElfRelocation, image: Image): Fixup {
  const { address, kind, symbol } = relocation;
  const isResolver = symbol?.type === "ifunc" && symbol.isDefined;
  return {
    address,
    size: kind === "copy" ? (symbol?.size ?? 0) : image.pointerSize,
    kind: isResolver && KINDS[kind] === "pointer" ? "chosen" : KINDS[kind],
    target: targetOf(relocation, image),
    symbol,
    slotFor: kind === "got" ? "address" : kind === "plt" ? "call" : undefined,
  };
}

function targetOf({ kind, symbol, addend }: ElfRelocation, { threadData }: Image): FixupTarget | undefined {
  if (kind === "relative" || kind === "irelative") return { importName: undefined, address: addend };
  if (symbol?.isDefined === false) return { importName: symbol.name, offset: addend };
  const isThreadLocal = kind.startsWith("tls-");
  if (symbol === undefined && !isThreadLocal) return undefined;
  const base = isThreadLocal ? (threadData?.address ?? 0) : 0;
  return { importName: undefined, address: base + (symbol?.address ?? 0) + addend };
}
