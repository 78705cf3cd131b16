// One pass over a function's blocks, in reverse postorder, that adds its values and calls to the graph.

import { PART_SIZE } from "../../abi/place.ts";
import { RegisterSet } from "../../abi/register-set.ts";
import type { MachineInstruction } from "../../machine/architecture.ts";
import type { Address } from "../../support/address.ts";
import { firstVisits, postorder } from "../../support/graph.ts";
import { partitionPoint } from "../../support/search.ts";
import type { TracedBody, TracedCall } from "../flow/routine.ts";
import type { CallGraph } from "./call-graph.ts";
import { type Contract, type ScannedCode, SignatureSite } from "./contract.ts";
import { FrameUse } from "./frame-use.ts";
import { MachineState, StackState, UNKNOWN_DEPTH } from "./machine-state.ts";
import { ANONYMOUS, ENTRY_COUNT, GARBAGE, Kind, SAVED, type ValueId } from "./value-graph.ts";

const NO_VALUE = -1;

export function scan(program: CallGraph, index: number, body: TracedBody): void {
  new Scanner(program, index, body).run();
}

class Scanner {
  private readonly contract: Contract;
  private readonly code: ScannedCode;
  private readonly state: MachineState;
  /** The registers and the stack at the start of each block, from the predecessors seen so far. */
  private readonly entryRegisters: Int32Array;
  private readonly entryStacks: (StackState | undefined)[];
  /** For each block, the predecessors that are still to come. */
  private readonly waiting: Int32Array;
  private readonly isDone: Uint8Array;
  private readonly computedCalls: SignatureSite[] = [];
  /** The frame at the calls that each landing pad guards. */
  private readonly padFrames = new Map<Address, { pointer: number; framePointer: ValueId }>();

  constructor(
    private readonly program: CallGraph,
    private readonly index: number,
    private readonly body: TracedBody,
  ) {
    const { graph } = program;
    const blockCount = body.starts.length;
    this.contract = program.contracts[index];
    const { slots } = this.contract;
    const exits = slots.results.map(() => NO_VALUE);
    const frame = new FrameUse();
    this.code = {
      firstValue: graph.count,
      endValue: graph.count,
      exits,
      calls: [],
      lastCalls: [],
      frame,
      vectorSize: PART_SIZE,
      wipedRegisters: RegisterSet.NONE,
      finalZeros: [],
      doubtfulWipes: RegisterSet.NONE,
    };
    this.state = new MachineState(program, slots, frame);
    this.entryRegisters = program.scratchRegisters(blockCount * slots.convention.registerCount);
    this.entryStacks = new Array(blockCount).fill(undefined);
    this.waiting = new Int32Array(blockCount);
    this.isDone = new Uint8Array(blockCount);
    for (const successor of body.edges) this.waiting[successor]++;
  }

  run(): void {
    const { body, code } = this;
    const seen = new Uint8Array(body.starts.length);
    this.enterFunction();
    for (const block of blocksFrom(body, body.entryBlock, seen)) this.scanBlock(block);
    for (const { handler } of body.guardedRanges) {
      const pad = body.blockAt(handler);
      if (pad < 0 || seen[pad]) continue;
      this.enterLandingPad(pad, handler);
      for (const block of blocksFrom(body, pad, seen)) this.scanBlock(block);
    }
    for (const [slot, value] of code.exits.entries()) if (value === NO_VALUE) code.exits[slot] = GARBAGE;
    for (const site of this.computedCalls) this.program.resolve(site);
    const { count, sizes } = this.program.graph;
    code.endValue = count;
    for (let value = code.firstValue; value < count; value++)
      if (sizes[value] > code.vectorSize) code.vectorSize = sizes[value];
    this.contract.code = code;
  }

  private enterFunction(): void {
    const { graph } = this.program;
    const { slots } = this.contract;
    const { registers } = this.state;
    const { callerSaved, linkRegister, registerCount, variadic } = slots.convention;
    for (let register = 0; register < registerCount; register++)
      registers[register] = callerSaved.has(register) && register !== linkRegister ? GARBAGE : SAVED;
    if (variadic.vectorCount !== undefined) registers[variadic.vectorCount] = ENTRY_COUNT;
    for (const [slot, register] of slots.arguments.entries())
      registers[register] = graph.add(Kind.entry, 0, slot, this.index);
    this.flowInto(this.body.entryBlock);
  }

  private enterLandingPad(pad: number, handler: Address): void {
    const { state } = this;
    const { callerSaved, framePointer, integerResults, registerCount } = this.program.usual.convention;
    const frame = this.padFrames.get(handler);
    for (let register = 0; register < registerCount; register++)
      state.registers[register] =
        callerSaved.has(register) && !integerResults.includes(register) ? GARBAGE : ANONYMOUS;
    state.registers[framePointer] = frame?.framePointer ?? ANONYMOUS;
    state.stack = new StackState();
    state.stack.pointer = frame?.pointer ?? UNKNOWN_DEPTH;
    state.stack.isInPrologue = false;
    this.flowInto(pad);
  }

  private scanBlock(block: number): void {
    const { body, state, program } = this;
    const { architecture, decoder } = program;
    this.enterBlock(block);
    const firstNearValue = program.graph.count;
    let callIndex = firstCallIn(body, block);
    const scanned: MachineInstruction[] = [];
    for (let address = body.starts[block]; address < body.ends[block]; ) {
      const instruction = decoder.decode(address);
      if (instruction === undefined) break;
      state.destination = GARBAGE;
      state.loadsNow = false;
      architecture.meaningOf(instruction).describe(instruction, state);
      state.endInstruction();
      for (; callIndex < body.calls.length && body.calls[callIndex].address === address; callIndex++)
        this.call(body.calls[callIndex], instruction, firstNearValue);
      if (instruction.flow === "return") this.leave(scanned);
      scanned.push(instruction);
      address = instruction.next;
    }
    // Nothing is known to replace a copy that ends the block.
    state.endInstruction();
    for (let edge = body.firstEdge[block]; edge < body.firstEdge[block + 1]; edge++) {
      this.waiting[body.edges[edge]]--;
      this.flowInto(body.edges[edge]);
    }
  }

  /** Where predecessors are still to come, each register that they may change gets a join that they extend. */
  private enterBlock(block: number): void {
    const { entryRegisters, state } = this;
    const { graph, usual } = this.program;
    const { callerSaved, registerCount, framePointer } = usual.convention;
    const start = block * registerCount;
    // Even a call that leaves a register alone gives it a new value, which notes that it is relied on.
    const changing =
      this.waiting[block] === 0
        ? RegisterSet.NONE
        : this.body.writes.union(this.body.calls.length > 0 ? callerSaved : RegisterSet.NONE);
    for (let register = 0; register < registerCount; register++) {
      let value = entryRegisters[start + register];
      const staysInFrame = register === framePointer && graph.kinds[value] === Kind.frame;
      const isFollowed =
        callerSaved.has(register) || (value !== GARBAGE && value !== ANONYMOUS && value !== SAVED);
      const isOpen = changing.has(register) && isFollowed && !staysInFrame;
      if (isOpen) value = graph.add(Kind.join, 0, value, value);
      entryRegisters[start + register] = isOpen ? value : NO_VALUE;
      state.registers[register] = value;
    }
    state.stack = this.entryStacks[block] ?? new StackState();
    state.flagsValue = GARBAGE;
    this.isDone[block] = 1;
  }

  private flowInto(block: number): void {
    const { entryRegisters } = this;
    const { registers, stack } = this.state;
    const { graph, doubtful, usual } = this.program;
    const { registerCount, framePointer } = usual.convention;
    const start = block * registerCount;
    const known = this.entryStacks[block];
    if (known === undefined) {
      entryRegisters.set(registers, start);
      this.entryStacks[block] = stack.copy();
      return;
    }
    const isDone = this.isDone[block] === 1;
    for (let register = 0; register < registerCount; register++) {
      const earlier = entryRegisters[start + register];
      const value = registers[register];
      if (earlier === value || earlier === NO_VALUE) continue;
      if (isDone) graph.seconds[earlier] = graph.add(Kind.join, 0, graph.seconds[earlier], value);
      else if (register !== framePointer || graph.kinds[earlier] !== Kind.frame)
        entryRegisters[start + register] = graph.add(Kind.join, 0, earlier, value);
    }
    // Only one path's pushes are followed to the call that takes them.
    for (
      let entry = stack.outgoing;
      entry?.how === "pushed" && entry !== known.outgoing;
      entry = entry.earlier
    )
      doubtful.push(entry.value);
  }

  private call(call: TracedCall, instruction: MachineInstruction, firstNearValue: ValueId): void {
    const { state, program } = this;
    const { graph } = program;
    const callee = program.calleeOf(call, this.contract);
    const { slots } = callee;
    const { convention } = slots;
    const { registers, stack } = state;
    const firstOperand = graph.addOperand(registers[slots.arguments[0]]);
    for (let slot = 1; slot < slots.arguments.length; slot++)
      graph.addOperand(registers[slots.arguments[slot]]);
    const { vectorCount } = convention.variadic;
    graph.addOperand(vectorCount === undefined ? GARBAGE : registers[vectorCount]);
    const stackStart = stack.pointer + (call.isTail ? slots.firstStackArgument : convention.shadowSpace);
    const site = new SignatureSite(call, this.contract, callee, firstOperand, stackStart, stack.outgoing);
    site.destination = state.destination;
    if (call.callee === undefined)
      site.pointer = program.architecture.slotOf(instruction) ?? state.calledPointer(program.code.image);
    site.firstNearValue = firstNearValue;
    if (call.callee === undefined && state.destination !== GARBAGE) this.computedCalls.push(site);
    const siteIndex = program.addSite(site);
    this.code.calls.push(site);
    // A range may take in a tail call, for which the frame is gone.
    if (this.body.guardedRanges.length > 0 && !call.isTail) this.notePadFrame(call.address);
    if (!call.continues || call.callee?.neverReturns) return;

    site.previous = stack.lastCall;
    const mayHaveShadow = program.conventions.some(
      ({ convention: { shadowSpace } }) =>
        shadowSpace > 0 && stack.pointer + shadowSpace <= this.code.frame.savesStart,
    );
    const before = call.isConditional ? registers.slice() : undefined;
    const clobbered = call.isDirect ? callee.clobbered : convention.callerSaved;
    for (let register = 0; register < registers.length; register++) {
      if (!convention.callerSaved.has(register)) continue;
      if (clobbered.has(register)) {
        if (mayHaveShadow && registers[register] !== GARBAGE) site.destroyed = site.destroyed.with(register);
        registers[register] = GARBAGE;
      } else if (registers[register] !== GARBAGE)
        registers[register] = graph.add(
          Kind.kept,
          0,
          registers[register],
          siteIndex * RegisterSet.CAPACITY + register,
        );
    }
    for (let slot = 0; slot < slots.results.length; slot++)
      if (
        clobbered.has(slots.results[slot]) &&
        (callee.routine?.body || callee.declared?.results[slot] !== 0)
      )
        registers[slots.results[slot]] = graph.add(Kind.result, 0, slot, siteIndex);
    if (call.isTail) {
      this.noteExit();
      this.code.lastCalls.push(site);
      if (before !== undefined) registers.set(before);
    } else {
      stack.outgoing = undefined;
      stack.isInPrologue = false;
      stack.floatDepth = 0;
      stack.floatResults = 0;
      stack.lastCall = site;
    }
  }

  private notePadFrame(address: Address): void {
    const { guardedRanges } = this.body;
    if (guardedRanges.length === 0 || (guardedRanges.length >= MAX_PAD_SEARCH && this.padFrames.size > 0))
      return;
    const framePointer = this.state.registers[this.contract.slots.convention.framePointer];
    for (const { start, end, handler } of guardedRanges)
      if (start <= address && address < end)
        this.padFrames.set(handler, { pointer: this.state.stack.pointer, framePointer });
  }

  private leave(before: readonly MachineInstruction[]): void {
    this.noteWipe(before);
    const { floatDepth, floatResults, lastCall } = this.state.stack;
    const most = this.contract.slots.convention.floatStackResults.length;
    this.noteExit();
    this.contract.floatStackResults = Math.max(this.contract.floatStackResults, Math.min(floatDepth, most));
    if (floatDepth === 0 && floatResults === 0 && lastCall !== undefined) this.code.lastCalls.push(lastCall);
  }

  private noteWipe(before: readonly MachineInstruction[]): void {
    const { code, program } = this;
    const { registers, doubtful } = program.architecture.wipeAtEnd(before);
    code.wipedRegisters = code.wipedRegisters.union(registers);
    code.doubtfulWipes = code.doubtfulWipes.union(doubtful);
    for (const register of this.contract.slots.results)
      if (registers.has(register)) code.finalZeros.push(this.state.registers[register]);
  }

  private noteExit(): void {
    const { graph } = this.program;
    const { slots } = this.contract;
    const { exits } = this.code;
    for (let slot = 0; slot < exits.length; slot++) {
      const value = this.state.registers[slots.results[slot]];
      exits[slot] =
        exits[slot] === NO_VALUE || exits[slot] === value
          ? value
          : graph.add(Kind.join, 0, exits[slot], value);
    }
  }
}

/** The frame at a landing pad matters little, and is not worth a quadratic search. */
const MAX_PAD_SEARCH = 256;

function firstCallIn({ calls }: TracedBody, block: number): number {
  return partitionPoint(calls.length, (index) => calls[index].block < block);
}

/** The blocks that `root` reaches without passing those already `seen`, which it extends. */
function blocksFrom({ firstEdge, edges }: TracedBody, root: number, seen: Uint8Array): number[] {
  const successorAt = (block: number, index: number): number | undefined =>
    firstEdge[block] + index < firstEdge[block + 1] ? edges[firstEdge[block] + index] : undefined;
  return postorder(
    root,
    successorAt,
    firstVisits(seen, (block) => block),
  ).reverse();
}
