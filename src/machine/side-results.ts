// Results that C cannot return together pass through two intrinsics, named for their places: `give_rax_8_xmm0_8` sets
// registers just before a return, and `take_xmm0_8` reads them just after a call. On entry, it reads
// arguments that C cannot name together. The address of a result in `x8` is given before a call and taken on entry.

import type { Place } from "../abi/place.ts";
import type { IRFunction } from "../ir/function.ts";
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";

export type SideTransfer = "give" | "take";

export function sideTransferName(direction: SideTransfer, labels: readonly string[]): string {
  return [direction, ...labels].join("_").replaceAll(":", "_");
}

/** Undefined for the name of any other intrinsic. What follows the places is ignored. */
export function parseSideTransfer(name: string): { direction: SideTransfer; places: Place[] } | undefined {
  const direction = name.startsWith("give_") ? "give" : name.startsWith("take_") ? "take" : undefined;
  if (direction === undefined) return undefined;
  const places = Array.from(name.matchAll(/_([a-z]+\d*)_(\d+)/g), ([, register, size]) => ({
    register,
    offset: 0,
    size: Number(size),
  }));
  return { direction, places: places.filter(({ register }) => !/^to\d+$/.test(register)) };
}

/** Takes out the reads after calls that nothing uses. Dead code must be gone. */
export function dropUnusedTakes(fn: IRFunction, takes: readonly Value[]): void {
  if (takes.length === 0) return;
  const unused = new Set(takes);
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      for (const operand of value.operands) if (operand.op === Op.Intrinsic) unused.delete(operand);
  for (const take of unused) take.block?.remove(take);
}
