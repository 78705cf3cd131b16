// Which registers a loop may change. The others pass through its header without a phi, so that frame
// addresses, table addresses and constants are still known inside it.

import { RegisterSet } from "../../abi/register-set.ts";
import { type Architecture, isCall } from "../architecture.ts";
import type { MachineBlock } from "../blocks.ts";

/** Walks of this many blocks for each block of the function are allowed; then one answer serves all loops. */
const WALK_BUDGET = 16;

export class LoopWrites {
  private readonly writes: (RegisterSet | undefined)[] = [];
  private readonly visitedBy: Int32Array;
  private budget: number;
  private anyLoop: RegisterSet | undefined;

  constructor(
    private readonly architecture: Architecture,
    private readonly callerSaved: RegisterSet,
    private readonly blocks: readonly MachineBlock[],
  ) {
    this.visitedBy = new Int32Array(blocks.length).fill(-1);
    this.budget = WALK_BUDGET * blocks.length;
  }

  /** The registers that may differ when control comes back to `header`. */
  around(header: MachineBlock): RegisterSet {
    let written = this.writtenIn(header);
    this.visitedBy[header.order] = header.order;
    const pending = header.predecessors.filter((block) => block.order >= header.order);
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      if (this.visitedBy[block.order] === header.order) continue;
      // Reaching an earlier block means that the loop has another way in.
      if (block.order < header.order || this.budget-- < 0) return this.anywhere();
      this.visitedBy[block.order] = header.order;
      written = written.union(this.writtenIn(block));
      for (const predecessor of block.predecessors) pending.push(predecessor);
    }
    return written;
  }

  /** Leaves out the prologue and the epilogues, which alone set the frame pointer. */
  private anywhere(): RegisterSet {
    if (this.anyLoop === undefined) {
      this.anyLoop = RegisterSet.NONE;
      for (const block of this.blocks) {
        const isExit = block.successors.every((successor) => successor.kind === "outside");
        if (block.predecessors.length > 0 && !isExit)
          this.anyLoop = this.anyLoop.union(this.writtenIn(block));
      }
    }
    return this.anyLoop;
  }

  private writtenIn(block: MachineBlock): RegisterSet {
    let written = this.writes[block.order];
    if (written !== undefined) return written;
    written = RegisterSet.NONE;
    for (const instruction of block.instructions) {
      if (isCall(instruction)) written = written.union(this.callerSaved);
      if (!isCall(instruction) || instruction.parts !== undefined)
        written = this.architecture.meaningOf(instruction).addWrites(instruction, written);
    }
    this.writes[block.order] = written;
    return written;
  }
}
