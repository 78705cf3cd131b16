// The instructions of a function while it is being traced, and their division into blocks at the end.

import type { MachineInstruction } from "../../machine/architecture.ts";
import type { FlowView } from "../../machine/meaning/slice.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import type { Budget } from "./budget.ts";
import type { TracedBody } from "./routine.ts";

const NONE: readonly MachineInstruction[] = [];

/** Consecutive instructions, each of which falls through to the next. */
export class Run {
  readonly instructions: MachineInstruction[] = [];
  /** Whether the last one does too. */
  fallsThrough = false;
  /** How many of them are in the lists of predecessors. */
  linked = 0;

  constructor(readonly start: Address) {}
}

export class TracedCode implements FlowView {
  readonly addresses = new Set<Address>();
  /** Where blocks must start, with the bytes of stack in use there. */
  readonly leaders = new Map<Address, number>();
  readonly runs: Run[] = [];
  /** The local destinations of indirect jumps, by the jump's address. */
  private readonly indirectTargets = new Map<Address, readonly Address[]>();
  private readonly predecessorLists = new Map<Address, MachineInstruction[]>();
  private firstUnlinkedRun = 0;

  constructor(private readonly budget: Budget) {}

  predecessors(instruction: MachineInstruction): readonly MachineInstruction[] {
    if (!this.budget.spend()) return NONE;
    this.linkRuns();
    return this.predecessorLists.get(instruction.address) ?? NONE;
  }

  setIndirectTargets(jump: MachineInstruction, targets: readonly Address[]): void {
    const known = new Set(this.indirectTargets.get(jump.address));
    for (const target of targets) if (!known.has(target)) this.link(jump, target);
    this.indirectTargets.set(jump.address, targets);
  }

  /** The code of the runs from `firstRun` on. */
  rangesFrom(firstRun: number): AddressRange[] {
    return this.runs
      .slice(firstRun)
      .map(({ start, instructions }) => ({ start, end: instructions.at(-1)?.next ?? start }));
  }

  /** Fills in the blocks and edges of a body. */
  buildBlocks(body: TracedBody): void {
    const blocks: { start: Address; last: MachineInstruction; fallsThrough: boolean }[] = [];
    for (const { start: runStart, instructions, fallsThrough } of this.runs) {
      let start = runStart;
      for (let index = 0; index < instructions.length; index++) {
        const last = instructions[index];
        const isEnd = index + 1 === instructions.length;
        if (!isEnd && !this.leaders.has(last.next)) continue;
        blocks.push({ start, last, fallsThrough: !isEnd || fallsThrough });
        start = last.next;
      }
    }
    blocks.sort((left, right) => left.start - right.start);
    for (const { start, last } of blocks) {
      body.starts.push(start);
      body.ends.push(last.next);
    }
    const addEdge = (address: Address) => {
      const block = body.blockAt(address);
      if (block >= 0) body.edges.push(block);
    };
    for (let block = 0; block < blocks.length; block++) {
      const { last, fallsThrough } = blocks[block];
      if (fallsThrough) addEdge(last.next);
      if (last.flow === "return") body.returnBlocks.push(block);
      else if (last.flow === "jump" || last.flow === "branch") addEdge(last.destination);
      else if (last.flow === "indirect-jump") this.indirectTargets.get(last.address)?.forEach(addEdge);
      body.firstEdge.push(body.edges.length);
    }
  }

  private link(from: MachineInstruction, to: Address): void {
    const list = this.predecessorLists.get(to);
    if (list === undefined) this.predecessorLists.set(to, [from]);
    else list.push(from);
  }

  /** Few functions need predecessors, so they are linked on demand. The last run may still be growing. */
  private linkRuns(): void {
    const { runs } = this;
    for (let index = this.firstUnlinkedRun; index < runs.length; index++) {
      const run = runs[index];
      for (; run.linked < run.instructions.length; run.linked++) {
        const instruction = run.instructions[run.linked];
        if (run.linked > 0) this.link(run.instructions[run.linked - 1], instruction.address);
        if (instruction.flow === "jump" || instruction.flow === "branch")
          this.link(instruction, instruction.destination);
      }
      const last = run.fallsThrough ? run.instructions[run.linked - 1] : undefined;
      if (last !== undefined && !this.predecessorLists.get(last.next)?.includes(last))
        this.link(last, last.next);
    }
    this.firstUnlinkedRun = Math.max(0, runs.length - 1);
  }
}
