// Which registers a loop may change. The others pass through its header without a phi, so that frame
// addresses, table addresses and constants are still known inside it.

import { WRITE } from "../../arch/x86/flow/form.ts";
import { R8, R9, R10, R11, RAX, RCX, RDI, RDX, RSI, registerBit } from "../../arch/x86/flow/registers.ts";
import type { MachineBlock } from "./blocks.ts";

const VECTOR_REGISTERS = 0xffff << 16;

/** The mask of the registers that a call may change. */
export const CALL_CLOBBERED = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11].reduce(
  (mask, register) => mask | registerBit(register),
  VECTOR_REGISTERS,
);

/** Walks of this many blocks for each block of the function are allowed; then one answer serves all loops. */
const WALK_BUDGET = 16;

export class LoopWrites {
  private readonly masks: (number | undefined)[] = [];
  private readonly visitedBy: Int32Array;
  private budget: number;
  private anyLoop: number | undefined;

  constructor(private readonly blocks: readonly MachineBlock[]) {
    this.visitedBy = new Int32Array(blocks.length).fill(-1);
    this.budget = WALK_BUDGET * blocks.length;
  }

  /** The mask of the registers that may differ when control comes back to `header`. */
  around(header: MachineBlock): number {
    let mask = this.writtenIn(header);
    this.visitedBy[header.order] = header.order;
    const pending = header.predecessors.filter((block) => block.order >= header.order);
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      if (this.visitedBy[block.order] === header.order) continue;
      // Reaching an earlier block means that the loop has another way in.
      if (block.order < header.order || this.budget-- < 0) return this.anywhere();
      this.visitedBy[block.order] = header.order;
      mask |= this.writtenIn(block);
      for (const predecessor of block.predecessors) pending.push(predecessor);
    }
    return mask;
  }

  /** Leaves out the prologue and the epilogues, which alone set the frame pointer. */
  private anywhere(): number {
    if (this.anyLoop === undefined) {
      this.anyLoop = 0;
      for (const block of this.blocks) {
        const isExit = block.successors.every((successor) => successor.kind === "outside");
        if (block.predecessors.length > 0 && !isExit) this.anyLoop |= this.writtenIn(block);
      }
    }
    return this.anyLoop;
  }

  private writtenIn(block: MachineBlock): number {
    let mask = this.masks[block.order];
    if (mask !== undefined) return mask;
    mask = 0;
    for (const { form, operands, flow } of block.instructions) {
      mask |= flow === "call" || flow === "indirect-call" ? CALL_CLOBBERED : form.implicitWrites;
      if (form.mnemonic === "syscall") mask |= registerBit(RAX);
      for (let index = 0; index < operands.length; index++)
        if (form.accesses[index] & WRITE && operands[index].kind === "register")
          mask |= registerBit(operands[index].register);
    }
    this.masks[block.order] = mask;
    return mask;
  }
}
