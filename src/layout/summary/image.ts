import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";

/** Offsets and sizes stay below this, so that they and their sums fit the tables. */
export const MAX_OFFSET = 2 ** 30;
const THREAD_GAP = 4096;

/**
 * What to add to a thread-local variable's address for its offset in summaries. Those that start as zero take no room
 * in the file, and have the addresses of other data. So they all count from past the end of the image.
 */
export function threadShift(program: Program): number {
  const { segments, threadData } = program.image;
  const end = segments.reduce((last, { address, memorySize }) => Math.max(last, address + memorySize), 0);
  return Math.ceil((end - imageStart(program)) / THREAD_GAP + 1) * THREAD_GAP - (threadData?.address ?? 0);
}

/** The address from which summaries count. */
export function imageStart({ image }: Program): Address {
  return image.segments.at(0)?.address ?? 0;
}
