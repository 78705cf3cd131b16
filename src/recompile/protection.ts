// The image is one writable object. Its pages that the original could only read are protected as it starts.

import type { Image } from "../binary/image.ts";
import type { Platform } from "../machine/platform.ts";
import type { AddressRange } from "../support/address.ts";
import { formatAddress } from "../support/address.ts";
import { ownLabel } from "./linkage.ts";

export const PAGE = 4096;
export const PROTECTOR = "osteon_protect";

const down = (address: number) => Math.floor(address / PAGE) * PAGE;
const up = (address: number) => Math.ceil(address / PAGE) * PAGE;

/** A page that two segments share is as the later one maps it. */
function readOnlyPages({ segments, sealed }: Image): AddressRange[] {
  const ranges = segments.flatMap(({ address, memorySize, isWritable }, index) => {
    const next = segments[index + 1];
    const end = next ? Math.min(up(address + memorySize), down(next.address)) : down(address + memorySize);
    return isWritable ? [] : [{ start: down(address), end }];
  });
  for (const { start, end } of sealed) ranges.push({ start: down(start), end: down(end) });
  return ranges.filter(({ start, end }) => start < end);
}

/** It makes the system call itself, since the binary may have an `mprotect` of its own. */
export function defineProtector({ image, architecture: { inlineAssembly } }: Platform): string {
  const calls = readOnlyPages(image).map(
    ({ start, end }) =>
      `  ${inlineAssembly.protect(`osteon_at(${formatAddress(start)})`, `${formatAddress(end - start)}L`, "1L")}\n`,
  );
  return `/* Makes read-only what was so in the original: mprotect(start, size, PROT_READ). */
static void ${PROTECTOR}(void) __asm__("${ownLabel(PROTECTOR)}");
static void ${PROTECTOR}(void) {
${calls.join("")}}
`;
}
