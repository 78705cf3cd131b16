/** The IR for C that must keep every effect of the machine code: see `Caution`. */

import { nameOfAssembly } from "../ir/assembly.ts";
import { instructionsIn } from "../ir/block.ts";
import { Builder } from "../ir/builder.ts";
import type { IRFunction } from "../ir/function.ts";
import { Op } from "../ir/opcodes.ts";
import { sweep } from "../ir/sweep.ts";
import { type Value, VOLATILE } from "../ir/value.ts";
import { type Caution, isExposed } from "../machine/caution.ts";
import type { Program } from "../machine/program.ts";
import { promoteSlots } from "../opt/passes/promote-slots.ts";
import { Pipeline } from "../opt/pipeline.ts";
import { present } from "../support/errors.ts";

const BARRIER = nameOfAssembly({ mnemonic: "barrier", text: "", pointer: "r", clobbers: [] });
const PROMOTION = new Pipeline([promoteSlots]);

/**
 * Decides which accesses of a cautiously lifted function are volatile. Where memory is shared, all are, but those of
 * constants and of slots that no pointer reaches. Elsewhere a load only has to stay if it is unused, since it may fault.
 */
export function protectAccesses(
  program: Program,
  fn: IRFunction,
  { sharesMemory, isLibrary }: Caution,
): void {
  PROMOTION.run(fn, { memory: program });
  const isShared = (access: Value): boolean => {
    const [address] = access.operands;
    if (address.op !== Op.Frame) return access.op === Op.Store || isExposed(program, access);
    return !fn.frame.privateSlots.some(
      ({ offset, size }) => address.imm >= offset && address.imm < offset + size,
    );
  };
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      if (value.op === Op.Load || value.op === Op.Store)
        value.imm = sharesMemory && isShared(value) ? VOLATILE : 0;
  if (sharesMemory) orderBlockMoves(fn);
  fn.hasFloatFlags ||= isLibrary;
  sweep(fn, (load) => isExposed(program, load));
}

/** A copy or a fill cannot be volatile, so it stands between barriers that the compiler moves no access past. */
function orderBlockMoves(fn: IRFunction): void {
  const builder = new Builder(fn);
  for (const value of instructionsIn(fn.blocks))
    if (value.op === Op.MemCopy || value.op === Op.MemFill)
      for (const place of [value, present(value.next)]) builder.before(place).intrinsic(BARRIER, [], []);
}
