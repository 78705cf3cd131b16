import type { MachineBlock } from "../../../machine/blocks.ts";
import type { Instruction } from "../decoding/instruction.ts";
import { FP, SP } from "../registers.ts";

/** Unoptimised code keeps a value across a call in no register but x19. */
const FIRST_UNUSED = 20;
const LAST_UNUSED = 27;

/**
 * Nearly all functions have a frame pointer here, so that tells nothing. But only unoptimised code loads a slot of the
 * frame that it has just stored or loaded, with no call or other store between.
 */
export function isUnoptimised(blocks: readonly MachineBlock<Instruction>[]): boolean {
  let reloads = false;
  for (const { instructions } of blocks) {
    let known: number[] = [];
    for (const { mnemonic, flow, operands, memory } of instructions) {
      if (operands[0]?.register >= FIRST_UNUSED && operands[0].register <= LAST_UNUSED) return false;
      if (memory !== undefined && (memory.register === SP || memory.register === FP)) {
        const slot = 2 * memory.value + Number(memory.register === SP);
        reloads ||= mnemonic.startsWith("ld") && memory.update === "" && known.includes(slot);
        known.push(slot);
      } else if (flow !== "next" || mnemonic.startsWith("st")) known = [];
    }
  }
  return reloads;
}
