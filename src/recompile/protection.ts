// The image is one writable object. Its pages that the original could only read are protected as it starts.

import type { Image } from "../binary/image.ts";
import type { Platform } from "../machine/platform.ts";
import type { AddressRange } from "../support/address.ts";
import { formatAddress } from "../support/address.ts";
import { ownLabel } from "./linkage.ts";
import { targetOf } from "./targets.ts";

export const PROTECTOR = "osteon_protect";

const VIRTUAL_PROTECT = `int osteon_virtual_protect(void *, uint64_t, int, int *) __asm__("VirtualProtect");\n`;

/** A page that two segments share is as the later one maps it. */
function readOnlyPages(image: Image): AddressRange[] {
  const { segments, sealed } = image;
  const { pageSize } = targetOf(image);
  const down = (address: number) => Math.floor(address / pageSize) * pageSize;
  const up = (address: number) => Math.ceil(address / pageSize) * pageSize;
  const ranges = segments.flatMap(({ address, memorySize, isWritable }, index) => {
    const next = segments[index + 1];
    const end = next ? Math.min(up(address + memorySize), down(next.address)) : down(address + memorySize);
    return isWritable ? [] : [{ start: down(address), end }];
  });
  // A binary that was linked for smaller pages may have other data before the sealed part of one.
  const sharesPage = (start: number) =>
    segments.some(
      (each) => each.isWritable && each.address < start && each.address + each.memorySize > down(start),
    );
  for (const { start, end } of sealed)
    ranges.push({ start: sharesPage(start) ? up(start) : down(start), end: down(end) });
  return ranges.filter(({ start, end }) => start < end);
}

/** On Linux it makes the system call itself, since the binary may have an `mprotect` of its own. */
export function defineProtector({ image, architecture: { inlineAssembly } }: Platform): string {
  const isWindows = image.format === "PE";
  const calls = readOnlyPages(image).map(({ start, end }) => {
    const [place, size] = [`osteon_at(${formatAddress(start)})`, `${formatAddress(end - start)}L`];
    return `  ${isWindows ? `osteon_virtual_protect(${place}, ${size}, 2, &(int){0});` : inlineAssembly.protect(place, size, "1L")}\n`;
  });
  return `${isWindows ? VIRTUAL_PROTECT : ""}/* Makes read-only what was so in the original. */
static void ${PROTECTOR}(void) __asm__("${ownLabel(PROTECTOR)}");
static void ${PROTECTOR}(void) {
${calls.join("")}}
`;
}
