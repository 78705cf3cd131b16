// A function's machine code as basic blocks, found by following the model's facts from the entry.

import type { Block } from "../../ir/block.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import { postorder } from "../../support/graph.ts";
import type { FlowGraph } from "../address-flow.ts";
import type { CallFacts, FunctionFacts, IndirectJump } from "../facts.ts";
import { LiftError } from "../lift-error.ts";
import type { Program } from "../program.ts";
import type { MachineInstruction, Target } from "../target.ts";

/** The most instructions that one function may have. */
const MAX_INSTRUCTIONS = 2_000_000;

/**
 * - `code` holds instructions. Its successors are a branch's destination and then the next instruction, or
 *   the instruction after a call and then the call's landing pad.
 * - `outside` stands for a destination that is not this function's: a tail call, or nowhere.
 * - `dispatch` chooses among the targets of indirect jumps. All jumps through one table share it, so that a
 *   threaded interpreter becomes one loop around one switch.
 */
export type BlockKind = "code" | "outside" | "dispatch";

export class MachineBlock<Instruction extends MachineInstruction = MachineInstruction> {
  readonly instructions: Instruction[] = [];
  readonly successors: MachineBlock<Instruction>[] = [];
  /** One for each edge, so a block may repeat. */
  readonly predecessors: MachineBlock<Instruction>[] = [];
  /** Its place in reverse postorder. */
  order = -1;
  /** For `outside`, the instruction that goes there. */
  site: Address = 0;
  /** Where its IR starts, once an edge to it is lifted. */
  start: Block | undefined = undefined;

  constructor(
    readonly kind: BlockKind,
    readonly address: Address,
  ) {}
}

export class MachineCode<Instruction extends MachineInstruction = MachineInstruction> {
  /** In reverse postorder. */
  readonly blocks: MachineBlock<Instruction>[];
  /** Whether it builds addresses in several instructions. */
  holdsOffsets = false;
  private readonly instructions = new Map<Address, MachineInstruction>();
  private readonly leaders = new Map<Address, MachineBlock>();
  private readonly calls = new Map<Address, CallFacts>();
  private readonly dispatchers = new Map<string, MachineBlock>();
  private readonly undecoded: Address[] = [];

  constructor(
    private readonly program: Program,
    private readonly architecture: Target,
    readonly facts: FunctionFacts,
  ) {
    this.lead(facts.entry);
    const entry = this.leaders.get(facts.entry);
    if (entry === undefined) throw new LiftError("the model gives it no code");
    for (let start = this.undecoded.pop(); start !== undefined; start = this.undecoded.pop())
      this.decodeFrom(start);
    for (const block of this.leaders.values()) this.fill(block);
    this.blocks = orderBlocks(entry) as MachineBlock<Instruction>[];
  }

  get graph(): FlowGraph {
    const startsOf = ({ kind, address, successors }: MachineBlock): Address[] =>
      kind === "dispatch" ? successors.flatMap(startsOf) : [address];
    return {
      entry: this.facts.entry,
      // Landing pads are among the successors.
      handlerOf: () => undefined,
      blockAt: (start) => {
        const block = this.leaders.get(start);
        return block && { instructions: block.instructions, successors: block.successors.flatMap(startsOf) };
      },
    };
  }

  instructionAt(address: Address): MachineInstruction | undefined {
    return this.instructions.get(address);
  }

  /** What is known of a call, or of an indirect jump taken as a tail call. */
  callFacts(instruction: MachineInstruction): CallFacts {
    let call = this.calls.get(instruction.address);
    if (call === undefined) {
      call = this.facts.call(instruction.address, this.calleeOf(instruction));
      this.calls.set(instruction.address, call);
    }
    return call;
  }

  private calleeOf(transfer: MachineInstruction) {
    if (transfer.flow === "call") return this.program.calleeAt(transfer.destination);
    const slot = this.architecture.slotOf(transfer);
    return slot === undefined ? undefined : this.program.calleeThrough(slot);
  }

  private lead(address: Address): void {
    if (this.leaders.has(address) || this.facts.rangeEnd(address) === undefined) return;
    this.leaders.set(address, new MachineBlock("code", address));
    this.undecoded.push(address);
  }

  private decodeFrom(start: Address): void {
    if (this.instructions.has(start)) return;
    const end = this.facts.rangeEnd(start) ?? start;
    for (let address = start; ; ) {
      const instruction = this.architecture.decode(address);
      if (instruction === undefined) throw new LiftError(`${formatAddress(address)} is not executable`);
      if (this.instructions.set(address, instruction).size > MAX_INSTRUCTIONS)
        throw new LiftError(`it has more than ${MAX_INSTRUCTIONS} instructions`);
      this.holdsOffsets ||= instruction.holdsOffset;
      if (instruction.flow !== "next" && this.endsBlock(instruction)) {
        for (const target of this.targetsToDecode(instruction)) this.lead(target);
        return;
      }
      address = instruction.next;
      if (address >= end || this.instructions.has(address)) {
        this.lead(address);
        return;
      }
    }
  }

  private endsBlock(instruction: MachineInstruction): boolean {
    const { flow, address } = instruction;
    if (flow !== "call" && flow !== "indirect-call") return true;
    return this.callFacts(instruction).noReturn || this.facts.handlerOf(address) !== undefined;
  }

  private targetsToDecode(last: MachineInstruction): readonly Address[] {
    const jump = last.flow === "indirect-jump" ? this.facts.jumps.get(last.address) : undefined;
    if (jump === undefined) return this.directTargets(last);
    if (this.dispatchers.has(jump.group)) return [];
    this.dispatchers.set(jump.group, new MachineBlock("dispatch", last.address));
    return jump.targets;
  }

  private directTargets(last: MachineInstruction): Address[] {
    switch (last.flow) {
      case "next":
        return [last.next];
      case "jump":
        return [last.destination];
      case "branch":
        return [last.destination, last.next];
      case "call":
      case "indirect-call": {
        const handler = this.facts.handlerOf(last.address);
        const targets = this.callFacts(last).noReturn ? [] : [last.next];
        return handler === undefined ? targets : [...targets, handler];
      }
      default:
        return [];
    }
  }

  private fill(block: MachineBlock): void {
    let last = this.instructions.get(block.address) as MachineInstruction;
    for (;;) {
      block.instructions.push(last);
      if (last.flow !== "next" && this.endsBlock(last)) break;
      const next = this.leaders.has(last.next) ? undefined : this.instructions.get(last.next);
      if (next === undefined) break;
      last = next;
    }
    const jump = last.flow === "indirect-jump" ? this.facts.jumps.get(last.address) : undefined;
    if (jump !== undefined) block.successors.push(this.dispatcherOf(jump));
    else
      for (const target of this.directTargets(last))
        block.successors.push(this.blockAt(target, last.address));
  }

  private dispatcherOf(jump: IndirectJump): MachineBlock {
    const dispatcher = this.dispatchers.get(jump.group) as MachineBlock;
    if (dispatcher.successors.length > 0) return dispatcher;
    const blocks = new Map<Address, MachineBlock>();
    for (const target of jump.targets) {
      const block = blocks.get(target) ?? this.blockAt(target, dispatcher.address);
      blocks.set(target, block);
      dispatcher.successors.push(block);
    }
    return dispatcher;
  }

  private blockAt(address: Address, site: Address): MachineBlock {
    const inside = this.leaders.get(address);
    if (inside !== undefined) return inside;
    const outside = new MachineBlock("outside", address);
    outside.site = site;
    return outside;
  }
}

/** Also numbers the blocks, and lists their predecessors. */
function orderBlocks(entry: MachineBlock): MachineBlock[] {
  const blocks = postorder(
    entry,
    (block, index) => block.successors.at(index),
    (target, source) => {
      if (source !== undefined) target.predecessors.push(source);
      const isNew = target.order < 0;
      target.order = 0;
      return isNew;
    },
  ).reverse();
  for (let order = 0; order < blocks.length; order++) blocks[order].order = order;
  return blocks;
}
