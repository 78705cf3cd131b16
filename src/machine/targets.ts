import { X86Target } from "../arch/x86/flow/x86-target.ts";
import { CodeLinks } from "../binary/elf/code-links.ts";
import type { ElfFile } from "../binary/elf/elf-file.ts";
import type { CodeRegion, Target } from "./target.ts";

/** Undefined if the file's architecture has no target. */
export function targetFor(elf: ElfFile): Target | undefined {
  if (elf.architecture !== "x86_64" || elf.pointerSize !== 8) return undefined;
  const regions: CodeRegion[] = elf.segments
    .filter((segment) => segment.isExecutable)
    .map(({ address }) => ({ address, bytes: elf.bytesAt(address) }));
  return new X86Target(regions, elf.isPositionIndependent, new CodeLinks(elf));
}
