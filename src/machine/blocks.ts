// A function's machine code as basic blocks, found by following the model's facts from the entry.

import type { Block } from "../ir/block.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { postorder } from "../support/graph.ts";
import { isCall, type MachineInstruction } from "./architecture.ts";
import type { CallFacts, FunctionFacts, IndirectJump } from "./facts.ts";
import type { Known, MachineFlowGraph } from "./known-values.ts";
import type { Program } from "./program.ts";
import { MAX_RESOLUTIONS, ResolvingDecoder } from "./resolving-decoder.ts";

/** The most instructions that one function may have. */
const MAX_INSTRUCTIONS = 2_000_000;

/**
 * - `code` holds instructions. Its successors are a branch's destination and then the next instruction, or
 *   the instruction after a call and then the call's landing pad or handlers, or where a funclet's return leads.
 * - `outside` stands for a destination that is not this function's: a tail call, or nowhere.
 * - `dispatch` chooses among the targets of indirect jumps. All jumps through one table share it, so that a
 *   threaded interpreter becomes one loop around one switch.
 */
export type BlockKind = "code" | "outside" | "dispatch";

export interface MachineEdge {
  readonly target: Address;
  readonly kind: "FallThrough" | "Jump" | "Branch" | "Case" | "Exception";
}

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

/** A function's code, with the addresses that it builds in several instructions spelt out. */
export function readCode(program: Program, facts: FunctionFacts): MachineCode {
  const decoder = new ResolvingDecoder(program.platform);
  for (let round = 0; ; round++) {
    const code = new MachineCode(program, decoder, facts);
    if (!code.holdsOffsets || code.failure) return code;
    const { isChanged, changesFlow, unresolved } = decoder.resolve(code.graph, (value) =>
      returnsTwice(program, value),
    );
    code.strayTransfer = unresolved.find((address) => !facts.jumps.has(address));
    if (isChanged && !changesFlow)
      return Object.assign(new MachineCode(program, decoder, facts), { strayTransfer: code.strayTransfer });
    if (isChanged && round === MAX_RESOLUTIONS) code.failure = "its addresses do not settle";
    if (!isChanged || code.failure) return code;
  }
}

function returnsTwice(program: Program, known: Known): boolean {
  if (known.kind !== "address" && known.kind !== "pointer") return false;
  const callee =
    known.kind === "address" ? program.calleeAt(known.value) : program.calleeThrough(known.value);
  return callee?.entity.attributes.has("ReturnsTwice") === true;
}

export class MachineCode<Instruction extends MachineInstruction = MachineInstruction> {
  /** In reverse postorder. */
  readonly blocks: MachineBlock<Instruction>[];
  /** Whether it builds addresses in several instructions. */
  holdsOffsets = false;
  /** Why some of the code is missing, if it is. */
  failure = "";
  /** An instruction that may reach code by a sum which is not known. */
  strayTransfer: Address | undefined = undefined;
  readonly instructions = new Map<Address, MachineInstruction>();
  private readonly leaders = new Map<Address, MachineBlock>();
  private readonly calls = new Map<Address, CallFacts>();
  private readonly dispatchers = new Map<string, MachineBlock>();
  private readonly undecoded: Address[] = [];

  constructor(
    private readonly program: Program,
    private readonly decoder: ResolvingDecoder,
    readonly facts: FunctionFacts,
  ) {
    this.explore(facts.entry);
    const entry = this.leaders.get(facts.entry);
    if (entry === undefined) this.failure ||= "the model gives it no code";
    for (const block of this.leaders.values()) this.fill(block);
    this.blocks = entry === undefined ? [] : (orderBlocks(entry) as MachineBlock<Instruction>[]);
  }

  /** Adds to `instructions` the code that an address leads to. The blocks stay those that the entry reaches. */
  explore(address: Address): void {
    this.lead(address);
    for (let start = this.undecoded.pop(); start !== undefined; start = this.undecoded.pop())
      this.decodeFrom(start);
  }

  get graph(): MachineFlowGraph {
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

  /** Where control goes after an instruction, be that outside the function. */
  edgesFrom(instruction: MachineInstruction): MachineEdge[] {
    const { address, next, destination } = instruction;
    const onwards = { target: next, kind: "FallThrough" } as const;
    switch (instruction.flow) {
      case "next":
        return [onwards];
      case "jump":
        return [{ target: destination, kind: "Jump" }];
      case "branch":
        return [{ target: destination, kind: "Branch" }, onwards];
      case "indirect-jump":
        return Array.from(new Set(this.facts.jumps.get(address)?.targets), (target) => ({
          target,
          kind: "Case",
        }));
      case "call":
      case "indirect-call": {
        const edges: MachineEdge[] = this.callFacts(instruction).noReturn ? [] : [onwards];
        for (const target of this.facts.handlersOf(address)) edges.push({ target, kind: "Exception" });
        return edges;
      }
      case "return": {
        const continuations = this.facts.handlers?.funcletHolding(address)?.funclet.continuations ?? [];
        return continuations.map((target) => ({ target, kind: "Jump" }));
      }
      default:
        return [];
    }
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
    const slot = this.decoder.architecture.slotOf(transfer);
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
      const isFull = this.instructions.size >= MAX_INSTRUCTIONS;
      const instruction = isFull ? undefined : this.decoder.decode(address);
      if (instruction === undefined) {
        this.failure ||= isFull
          ? `it has more than ${MAX_INSTRUCTIONS} instructions`
          : `${formatAddress(address)} is not executable`;
        this.leaders.delete(address);
        return;
      }
      this.instructions.set(address, instruction);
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
    if (!isCall(instruction)) return true;
    return this.callFacts(instruction).noReturn || this.facts.handlersOf(instruction.address).length > 0;
  }

  private targetsToDecode(last: MachineInstruction): readonly Address[] {
    const jump = last.flow === "indirect-jump" ? this.facts.jumps.get(last.address) : undefined;
    if (jump === undefined) return this.edgesFrom(last).map(({ target }) => target);
    if (this.dispatchers.has(jump.group)) return [];
    this.dispatchers.set(jump.group, new MachineBlock("dispatch", last.address));
    return jump.targets;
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
      for (const { target } of this.edgesFrom(last))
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
