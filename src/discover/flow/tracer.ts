// Follows the control flow of one function from its entry, given what is known of the others.
import type { FlowView, MachineInstruction, ReferenceSink } from "../../lift/target.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import type { CodeMap, Extent } from "./code-map.ts";
import { DispatchResolver } from "./dispatches.ts";
import { Body, Call, type Dispatch, type Routine } from "./routine.ts";

/** A function with more instructions than this is left incomplete, and reported. */
const MAX_INSTRUCTIONS = 1_000_000;
const NONE: readonly MachineInstruction[] = [];

/** An indirect jump, with the bytes of stack in use at it. */
export interface OpenJump {
  readonly instruction: MachineInstruction;
  readonly depth: number;
}

export function trace(code: CodeMap, routine: Routine): Body {
  return new Tracer(code, routine).run();
}

export class Tracer implements FlowView, ReferenceSink {
  readonly body = new Body();
  /** The extents that the code has entered. */
  readonly extents: Extent[] = [];
  private readonly instructions = new Map<Address, MachineInstruction>();
  /** Stretches of consecutive instructions, each of which falls through to the next. */
  private readonly runs: MachineInstruction[][] = [];
  private readonly leaders = new Set<Address>();
  /** Addresses to visit, each followed by the depth of the stack there. */
  private readonly pending: number[] = [];
  /** The last instructions of runs from which control does not pass to the next instruction. */
  private readonly stops = new Set<MachineInstruction>();
  private readonly indirectJumps: OpenJump[] = [];
  private readonly dispatches = new Map<Address, Dispatch>();
  private readonly predecessorLists = new Map<Address, MachineInstruction[]>();
  /** How many instructions of each run are in `predecessorLists`. */
  private readonly linked: number[] = [];
  private visitedPads = 0;

  constructor(
    readonly code: CodeMap,
    readonly routine: Routine,
  ) {}

  run(): Body {
    this.visit(this.routine.entry, 0);
    this.drain();
    if (this.indirectJumps.length > 0) this.resolveDispatches();
    for (const { instruction } of this.indirectJumps)
      if (!this.dispatches.has(instruction.address)) this.addCall(instruction, undefined, true);
    this.buildBlocks();
    return this.body;
  }

  has(address: Address): boolean {
    return this.instructions.has(address);
  }

  refer(_instruction: MachineInstruction, address: Address, size: number): void {
    this.body.references.push(address);
    this.body.referenceSizes.push(size);
  }

  predecessors(instruction: MachineInstruction): readonly MachineInstruction[] {
    this.linkRuns();
    return this.predecessorLists.get(instruction.address) ?? NONE;
  }

  /** What a jump to an address calls; undefined if the jump is local. */
  tailCallee(address: Address): Routine | undefined {
    return address === this.routine.entry ? undefined : this.code.routineAt(address);
  }

  private visit(address: Address, depth: number): void {
    this.leaders.add(address);
    if (!this.instructions.has(address)) this.pending.push(address, depth);
  }

  private drain(): void {
    const { pending } = this;
    const { guardedRanges } = this.body;
    while (pending.length > 0) {
      for (let index = 0; index < pending.length; index += 2)
        if (!this.instructions.has(pending[index])) this.follow(pending[index], pending[index + 1]);
      pending.length = 0;
      // Landing pads come last, as their depth is unknown and must not spread to the code that they join.
      while (this.visitedPads < guardedRanges.length)
        this.visit(guardedRanges[this.visitedPads++].handler, Number.NaN);
    }
  }

  private follow(start: Address, startDepth: number): void {
    const { code, instructions, body } = this;
    const { target } = code;
    const limit = this.enter(start)?.end ?? Number.POSITIVE_INFINITY;
    const run: MachineInstruction[] = [];
    this.runs.push(run);
    for (let address = start, depth = startDepth; ; ) {
      const instruction = target.decode(address);
      if (instruction === undefined || instructions.size >= MAX_INSTRUCTIONS) {
        if (instruction !== undefined) body.failure = `it has more than ${MAX_INSTRUCTIONS} instructions`;
        else if (address === this.routine.entry)
          body.failure = `there is no code at ${formatAddress(address)}`;
        body.isImplausible = true;
        break;
      }
      instructions.set(address, instruction);
      run.push(instruction);
      target.references(instruction, this);
      body.writes |= target.writes(instruction);
      if (instruction.flow === "next") depth = target.depthAfter(instruction, depth);
      else if (!this.transfer(instruction, depth, limit)) break;
      if (depth < 0) body.isImplausible = true;
      address = instruction.next;
      const callee = this.tailCallee(address);
      if (callee !== undefined) {
        this.addCall(instruction, callee, true);
        break;
      }
      if (address >= limit || instructions.has(address)) {
        this.visit(address, depth);
        return;
      }
    }
    if (run.length > 0) this.stops.add(run[run.length - 1]);
  }

  /** Notes the extent that holds an address, and on first entering it, its landing pads. */
  private enter(address: Address): Extent | undefined {
    const [first] = this.extents;
    if (first !== undefined && address >= first.start && address < first.end) return first;
    const extent = this.code.extentAt(address);
    if (extent === undefined || this.extents.includes(extent)) return extent;
    this.extents.push(extent);
    const isOurs = extent.isPart || this.extents.length === 1;
    if (isOurs && extent.frame?.lsda !== undefined)
      for (const { start, end, landingPad } of this.code.elf.callSites(extent.frame))
        if (landingPad !== undefined && this.code.isCode(landingPad))
          this.body.guardedRanges.push({ start, end, handler: landingPad });
    return extent;
  }

  /** Follows a transfer of control. Returns whether the next instruction can run after it. */
  private transfer(instruction: MachineInstruction, depth: number, limit: Address): boolean {
    switch (instruction.flow) {
      case "jump":
      case "branch":
        this.jump(instruction, depth);
        return instruction.flow === "branch";
      case "call":
        return this.call(instruction, this.code.calleeAt(instruction.destination), limit);
      case "indirect-call":
        return this.call(instruction, this.calleeThroughSlot(instruction), limit);
      case "indirect-jump": {
        const callee = this.calleeThroughSlot(instruction);
        if (callee === undefined) this.indirectJumps.push({ instruction, depth });
        else this.addCall(instruction, callee, true);
        return false;
      }
      case "return":
        if (depth > 0) this.body.isImplausible = true;
        return false;
      default:
        if (instruction.flow === "invalid") this.body.isImplausible = true;
        return false;
    }
  }

  private calleeThroughSlot(instruction: MachineInstruction): Routine | undefined {
    const slot = this.code.target.slotOf(instruction);
    return slot === undefined ? undefined : this.code.calleeThrough(slot);
  }

  private jump(instruction: MachineInstruction, depth: number): void {
    const { destination, address, flow } = instruction;
    if (flow === "branch") this.leaders.add(instruction.next);
    const callee = this.tailCallee(destination);
    if (callee !== undefined || !this.code.isCode(destination)) this.addCall(instruction, callee, true);
    else {
      if (flow === "jump" && depth === 0) this.body.framelessJumps.push(address, destination);
      this.visit(destination, depth);
    }
  }

  private call(instruction: MachineInstruction, callee: Routine | undefined, limit: Address): boolean {
    const { code } = this;
    const call = this.addCall(instruction, callee, false);
    if (callee?.neverReturns) return false;
    const following = code.skipPadding(instruction.next, limit);
    const isLast = following >= limit || code.routines.has(following) || !code.isCode(following);
    const status = callee?.exitsOnStatus
      ? code.target.constantBefore(instruction, code.target.convention.integerArguments[0], this)
      : undefined;
    call.continues = !isLast && !status;
    return call.continues;
  }

  private addCall(instruction: MachineInstruction, callee: Routine | undefined, isTail: boolean): Call {
    const call = new Call(instruction.address, callee, isTail, instruction.flow === "branch");
    call.isDirect =
      callee?.importName === undefined &&
      callee?.entry === (instruction.flow === "next" ? instruction.next : instruction.destination);
    this.body.calls.push(call);
    return call;
  }

  /** Each table brings new code, which may hold more tables, or widen the bounds of those found before. */
  private resolveDispatches(): void {
    const resolver = new DispatchResolver(this);
    const attempt = (jumps: readonly OpenJump[], resolve: (jump: OpenJump) => Dispatch | undefined) => {
      let isWider = false;
      for (const jump of jumps) if (this.widen(jump, resolve(jump))) isWider = true;
      this.drain();
      return isWider;
    };
    const open = () => this.indirectJumps.filter((jump) => !this.dispatches.has(jump.instruction.address));
    while (
      attempt(open(), (jump) => resolver.byTables(jump)) ||
      attempt(this.indirectJumps.slice(), (jump) => resolver.byTables(jump)) ||
      attempt(open(), (jump) => resolver.byLabels(jump))
    );
  }

  /** Takes a dispatch unless it adds nothing to the one known. */
  private widen({ instruction, depth }: OpenJump, dispatch: Dispatch | undefined): boolean {
    const known = this.dispatches.get(instruction.address);
    if (dispatch === undefined) return false;
    const isSameKind = (known?.table === undefined) === (dispatch.table === undefined);
    if (known !== undefined && (isSameKind ? dispatch.targets.length <= known.targets.length : !known.table))
      return false;
    this.dispatches.set(instruction.address, dispatch);
    for (const target of this.localTargets(dispatch)) {
      this.link(instruction, target);
      this.visit(target, depth);
    }
    return true;
  }

  /** Without other functions, and without the end of this one, where clang points cases that cannot occur. */
  private localTargets({ targets, address }: Dispatch): Address[] {
    const end = this.code.extentAt(address)?.end;
    return [...new Set(targets)].filter(
      (target) => this.tailCallee(target) === undefined && (target !== end || this.code.extentAt(target)),
    );
  }

  private link(from: MachineInstruction, to: Address): void {
    const list = this.predecessorLists.get(to);
    if (list === undefined) this.predecessorLists.set(to, [from]);
    else if (list[list.length - 1] !== from) list.push(from);
  }

  /** Only few functions need predecessors, so they are linked on demand. */
  private linkRuns(): void {
    const { runs, linked } = this;
    for (let index = Math.max(0, linked.length - 1); index < runs.length; index++) {
      const run = runs[index];
      for (let position = linked[index] ?? 0; position < run.length; position++) {
        const instruction = run[position];
        const { flow } = instruction;
        if (flow === "jump" || flow === "branch") this.link(instruction, instruction.destination);
        if (!this.stops.has(instruction)) this.link(instruction, instruction.next);
      }
      linked[index] = run.length;
    }
  }

  private buildBlocks(): void {
    const { body, leaders } = this;
    const lasts: MachineInstruction[] = [];
    const runs = this.runs
      .filter((run) => run.length > 0)
      .sort((left, right) => left[0].address - right[0].address);
    const blocks: { start: Address; last: MachineInstruction }[] = [];
    for (const run of runs) {
      let start = run[0].address;
      for (let index = 0; index < run.length; index++) {
        const last = run[index];
        if (index + 1 < run.length && !leaders.has(last.next)) continue;
        blocks.push({ start, last });
        start = last.next;
      }
    }
    // Runs interleave where code jumps into the middle of an instruction, as past a lock prefix.
    for (const { start, last } of blocks.sort((left, right) => left.start - right.start)) {
      body.starts.push(start);
      body.ends.push(last.next);
      lasts.push(last);
    }
    for (const [block, last] of lasts.entries()) {
      if (last.flow === "return") body.returnBlocks.push(block);
      if (!this.stops.has(last)) this.addEdge(last.next);
      if (last.flow === "jump" || last.flow === "branch") this.addEdge(last.destination);
      const dispatch = last.flow === "indirect-jump" ? this.dispatches.get(last.address) : undefined;
      if (dispatch !== undefined) {
        body.dispatches.push(dispatch);
        for (const target of this.localTargets(dispatch)) this.addEdge(target);
      }
      body.firstEdge.push(body.edges.length);
    }
    body.entryBlock = body.blockAt(this.routine.entry);
    body.calls.sort((left, right) => left.address - right.address);
    for (const call of body.calls) call.block = body.blockBefore(call.address);
  }

  private addEdge(address: Address): void {
    const block = this.body.blockAt(address);
    if (block >= 0) this.body.edges.push(block);
  }
}
