// Follows the control flow of one function from its entry, given what is known of the others.

import { RegisterSet } from "../../abi/register-set.ts";
import type { UnwindFrame } from "../../binary/tables.ts";
import type { MachineInstruction, ReferenceSink } from "../../machine/architecture.ts";
import type { MachineFlowGraph } from "../../machine/known-values.ts";
import { savedRegisters } from "../../machine/meaning/saved-registers.ts";
import { Slice } from "../../machine/meaning/slice.ts";
import { NO_REGISTER } from "../../machine/register-file.ts";
import { MAX_RESOLUTIONS } from "../../machine/resolving-decoder.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import { reasonFor } from "../../support/containment.ts";
import { present } from "../../support/errors.ts";
import type { CodeMap, Extent } from "./code-map.ts";
import { DispatchResolver } from "./dispatches.ts";
import { startsAfresh } from "./fresh-start.ts";
import { type Dispatch, type Routine, TracedBody, TracedCall } from "./routine.ts";
import type { Position, Trace } from "./trace.ts";
import { Run, TracedCode } from "./traced-code.ts";

/** A function with more instructions than this is left incomplete, and reported. */
const MAX_INSTRUCTIONS = 1_000_000;
/** Tables that are reached only through other tables are followed this deep. */
const MAX_TABLE_ROUNDS = 200;
/** The jumps of one function for which its whole code is searched. */
const MAX_ELIMINATIONS = 16;

/** What goes wrong in this one function is its body's `failure`. */
export function trace(code: CodeMap, routine: Routine): TracedBody {
  try {
    for (let round = 0, former: TracedBody | undefined; ; round++) {
      const body = new Tracer(code, routine).run();
      if (former?.hasSameFlowAs(body)) return body;
      former = body;
      if (!body.holdsOffsets || !code.decoder.resolve(graphOf(code, routine, body)).isChanged) return body;
      if (round === MAX_RESOLUTIONS) return Object.assign(body, { failure: "its addresses do not settle" });
    }
  } catch (error) {
    const body = new TracedBody();
    body.failure = reasonFor(error);
    return body;
  }
}

function graphOf(code: CodeMap, { entry }: Routine, body: TracedBody): MachineFlowGraph {
  const { starts, ends, edges, firstEdge, guardedRanges } = body;
  return {
    entry,
    handlerOf: (call) => guardedRanges.find(({ start, end }) => start <= call && call < end)?.handler,
    blockAt(start) {
      const block = body.blockAt(start);
      if (block < 0) return undefined;
      const instructions: MachineInstruction[] = [];
      for (let at = code.decode(start); at && at.address < ends[block]; at = code.decode(at.next))
        instructions.push(at);
      return {
        instructions,
        successors: edges.slice(firstEdge[block], firstEdge[block + 1]).map((each) => starts[each]),
      };
    },
  };
}

export class Tracer implements Trace, ReferenceSink {
  readonly traced: TracedCode;
  readonly extents: Extent[] = [];
  body = new TracedBody();
  /** Addresses to visit, each followed by the depth of the stack there. */
  private readonly pending: number[] = [];
  private indirectJumps: Position[] = [];
  private readonly dispatches = new Map<Address, Dispatch>();
  /** Calls that never return, although the compiler may have thought that they do. */
  private readonly deadEnds: Position[] = [];
  /** Calls that seem to end the program, by the status that they pass. */
  private readonly exits: (Position & { readonly call: TracedCall; readonly run: Run })[] = [];
  private visitedPads = 0;

  constructor(
    readonly code: CodeMap,
    readonly routine: Routine,
  ) {
    this.traced = new TracedCode(code.budget);
  }

  run(): TracedBody {
    const { body, dispatches } = this;
    this.code.budget.startFunction();
    this.visit(this.routine.entry, 0);
    do this.complete();
    while (this.reopenExits());
    if (this.code.budget.isSpent) body.failure ||= "its control flow takes too much work to follow";
    for (const { instruction, depth } of this.indirectJumps) {
      const dispatch = dispatches.get(instruction.address);
      // A raw image may lack the table that a jump goes through, so stack in use is no sign of data there.
      if (dispatch === undefined)
        this.addTailCall(instruction, undefined, this.code.image.format === "Raw" ? 0 : depth);
      else body.dispatches.push(dispatch);
    }
    this.dropDescriptorCalls();
    body.saves = this.savedRegisters();
    this.traced.buildBlocks(body);
    body.entryBlock = body.blockAt(this.routine.entry);
    body.dispatches.sort((left, right) => left.address - right.address);
    body.calls.sort((left, right) => left.address - right.address);
    for (const call of body.calls) call.block = body.blockBefore(call.address);
    for (const deadEnd of this.deadEnds) this.traceDeadCode(body, deadEnd);
    return body;
  }

  refer(_instruction: MachineInstruction, address: Address, size: number): void {
    this.body.references.push(address);
    this.body.referenceSizes.push(size);
  }

  get references(): readonly Address[] {
    return this.body.references;
  }

  slice(): Slice {
    return new Slice(this.code.architecture, this.code.convention, this.traced);
  }

  tailCallee(address: Address): Routine | undefined {
    const own = this.extents[0];
    // A second entry within the function's own extent takes no code from it: the two share what follows.
    const isInside =
      own !== undefined && address > this.routine.entry && address > own.start && address < own.end;
    return address === this.routine.entry || isInside ? undefined : this.code.routineAt(address);
  }

  /** Code that can never run still belongs to the function, and must not be taken for another. */
  private traceDeadCode(live: TracedBody, { instruction: { address, next }, depth }: Position): void {
    const { code, traced } = this;
    const limit = code.limitAfter(address);
    const start = code.skipPadding(next, limit);
    if (start >= limit || traced.addresses.has(start)) return;
    const isSure = code.extentAt(address) !== undefined;
    if (!isSure && start !== next && start % code.architecture.functionAlignment === 0) return;
    const first = code.decode(start);
    if (!isSure && (first === undefined || code.architecture.meaningOf(first).growth(first) > 0)) return;
    const firstRun = traced.runs.length;
    this.body = new TracedBody();
    this.indirectJumps = [];
    this.visitedPads = 0;
    this.visit(start, depth);
    this.complete();
    if (!isSure && this.body.isImplausible) return;
    for (const range of traced.rangesFrom(firstRun)) live.deadCode.push(range);
  }

  private visit(address: Address, depth: number): void {
    if (!this.traced.leaders.has(address)) this.traced.leaders.set(address, depth);
    if (!this.traced.addresses.has(address)) this.pending.push(address, depth);
  }

  /** Each table brings new code, which may hold more tables, or widen the bounds of those found before. */
  private complete(): void {
    this.drain();
    if (this.indirectJumps.length === 0) return;
    const resolver = new DispatchResolver(this);
    const attempt = (jumps: readonly Position[], resolve: (jump: Position) => Dispatch | undefined) => {
      const widened = jumps.filter((jump) => this.widen(jump, resolve(jump)));
      this.drain();
      return widened.length > 0;
    };
    const open = () => this.indirectJumps.filter((jump) => !this.dispatches.has(jump.instruction.address));
    const untabled = () =>
      this.indirectJumps.filter((jump) => !this.dispatches.get(jump.instruction.address)?.table);
    for (let round = 0; round < MAX_TABLE_ROUNDS; round++) {
      const isWider =
        attempt(open(), (jump) => resolver.byTables(jump)) ||
        (this.dispatches.size > 0 && attempt(this.indirectJumps, (jump) => resolver.byTables(jump))) ||
        attempt(untabled(), (jump) => resolver.byLabels(jump)) ||
        attempt(this.indirectJumps, (jump) => resolver.byStrayLabels(jump)) ||
        attempt(untabled().slice(0, MAX_ELIMINATIONS), (jump) =>
          resolver.byElimination(jump, this.dispatches.get(jump.instruction.address)),
        );
      if (!isWider) return;
    }
  }

  private drain(): void {
    const { pending } = this;
    const { guardedRanges } = this.body;
    while (pending.length > 0) {
      for (let index = 0; index < pending.length; index += 2)
        if (!this.traced.addresses.has(pending[index])) this.follow(pending[index], pending[index + 1]);
      pending.length = 0;
      // Landing pads come last, as their depth is unknown and must not spread to the code that they join.
      while (this.visitedPads < guardedRanges.length)
        this.visit(guardedRanges[this.visitedPads++].handler, Number.NaN);
    }
  }

  private follow(start: Address, startDepth: number): void {
    const { body } = this;
    const { architecture, decoder, budget } = this.code;
    const { addresses, runs } = this.traced;
    const limit = this.enter(start)?.end ?? Number.POSITIVE_INFINITY;
    const firstEntry = limit === Number.POSITIVE_INFINITY ? start : limit;
    body.leavesExtents ||= limit === Number.POSITIVE_INFINITY;
    const run = new Run(start);
    runs.push(run);
    for (let address = start, depth = startDepth; ; ) {
      const instruction = decoder.decode(address);
      if (!budget.spend()) return;
      if (instruction === undefined || addresses.size >= MAX_INSTRUCTIONS) {
        if (instruction !== undefined) body.failure = `it has more than ${MAX_INSTRUCTIONS} instructions`;
        else if (address === this.routine.entry)
          body.failure = `there is no code at ${formatAddress(address)}`;
        body.isImplausible = true;
        return;
      }
      addresses.add(address);
      run.instructions.push(instruction);
      architecture.references(instruction, this);
      if (instruction.holdsOffset) body.holdsOffsets = true;
      const meaning = architecture.meaningOf(instruction);
      body.writes = meaning.addWrites(instruction, body.writes);
      depth = meaning.depthAfter(instruction, depth);
      if (instruction.flow !== "next" && !this.transfer(instruction, depth, limit)) return;
      if (depth < 0) body.isImplausible = true;
      address = instruction.next;
      const callee = address >= firstEntry ? this.tailCallee(address) : undefined;
      if (callee !== undefined) {
        this.addTailCall(instruction, callee, depth, true);
        return;
      }
      if (address >= limit || addresses.has(address)) {
        run.fallsThrough = true;
        this.visit(address, depth);
        return;
      }
    }
  }

  /** Notes the extent that holds an address, and on first entering it, its landing pads. */
  private enter(address: Address): Extent | undefined {
    const first = this.extents[0];
    if (first !== undefined && address >= first.start && address < first.end) return first;
    const extent = this.code.extentAt(address);
    if (extent === undefined || this.extents.includes(extent)) return extent;
    this.extents.push(extent);
    const isOurs = extent.isPart || this.extents.length === 1;
    if (isOurs && extent.frame?.lsda !== undefined) this.addGuardedRanges(extent.frame);
    return extent;
  }

  private addGuardedRanges(frame: UnwindFrame): void {
    const { guardedRanges } = this.body;
    for (const { start, end, landingPad, clauses } of this.code.image.callSites(frame)) {
      if (landingPad !== undefined && this.code.isCode(landingPad))
        guardedRanges.push({ start, end, handler: landingPad });
      for (const handler of clauses.flatMap(
        (clause) => clause.funclet?.continuations ?? clause.handler ?? [],
      ))
        if (handler !== landingPad && handler > frame.start && handler < frame.end)
          guardedRanges.push({ start, end, handler, isIndirect: true });
    }
  }

  /** Follows a transfer of control. Returns whether the next instruction can run after it. */
  private transfer(instruction: MachineInstruction, depth: number, limit: Address): boolean {
    switch (instruction.flow) {
      case "jump":
      case "branch":
        this.jump(instruction, depth);
        return instruction.flow === "branch";
      case "call":
        return this.call(instruction, this.code.calleeAt(instruction.destination), depth, limit);
      case "indirect-call":
        return this.call(instruction, this.calleeThroughSlot(instruction), depth, limit);
      case "indirect-jump": {
        const callee = this.calleeThroughSlot(instruction);
        if (callee === undefined) this.indirectJumps.push({ instruction, depth });
        else this.addTailCall(instruction, callee, depth);
        return false;
      }
      default:
        if (instruction.flow === "return" ? depth > 0 : instruction.flow === "invalid")
          this.body.isImplausible = true;
        return false;
    }
  }

  private calleeThroughSlot(instruction: MachineInstruction): Routine | undefined {
    const slot = this.code.architecture.slotOf(instruction);
    return slot === undefined ? undefined : this.code.calleeThrough(slot);
  }

  /** With retpolines and no PLT, even `abort` is called through a register. */
  private loadedCallee(call: MachineInstruction): Routine | undefined {
    if (call.standsFor === undefined) return undefined;
    const { architecture } = this.code;
    const register = architecture.meaningOf(call).control(call)?.register ?? NO_REGISTER;
    const { instructions } = this.traced.runs[this.traced.runs.length - 1];
    const load = instructions.findLast((each) => architecture.meaningOf(each).writes(each, register));
    const slot = load && architecture.meaningOf(load).resultIn(load, register)?.source?.constant;
    return slot === undefined ? undefined : this.code.calleeThrough(slot, false);
  }

  /** Such a call only computes an address, and the code relies on it to keep every other register. */
  private dropDescriptorCalls(): void {
    const { calls } = this.body;
    const { architecture } = this.code;
    const isReal = ({ callee, address }: TracedCall) =>
      callee !== undefined ||
      !architecture.isDescriptorCall(present(this.code.decode(address)), this.slice());
    const real = calls.filter(isReal);
    if (real.length < calls.length) calls.splice(0, calls.length, ...real);
  }

  private savedRegisters(): RegisterSet {
    if (this.body.calls.some(({ isTail }) => isTail)) return RegisterSet.NONE;
    const runs = this.traced.runs.map(({ instructions }) => instructions);
    const lasts = runs.filter((run) => run.at(-1)?.flow === "return");
    return savedRegisters(this.code.architecture, this.code.convention.callerSaved, runs[0] ?? [], lasts);
  }

  private jump(instruction: MachineInstruction, depth: number): void {
    const { destination, address, flow } = instruction;
    if (flow === "branch") this.traced.leaders.set(instruction.next, depth);
    // What the decoder could not read as the code that it stands for becomes a block of this function.
    if (this.code.routines.has(destination) && this.code.architecture.isThunk(destination)) {
      this.visit(destination, depth);
      return;
    }
    const callee = this.tailCallee(destination) ?? this.code.unmarkedStubAt(destination);
    if (callee !== undefined || !this.code.isCode(destination)) this.addTailCall(instruction, callee, depth);
    else {
      if (flow === "jump" && depth === 0) this.body.framelessJumps.push(address, destination);
      this.visit(destination, depth);
    }
  }

  private call(
    instruction: MachineInstruction,
    callee: Routine | undefined,
    depth: number,
    limit: Address,
  ): boolean {
    const { code } = this;
    if (callee?.countsCalls) return true;
    const call = new TracedCall(instruction.address, callee, false, false, instruction.destination);
    this.body.calls.push(call);
    if (callee?.isProvenNeverReturning) this.deadEnds.push({ instruction, depth });
    if (callee?.neverReturns) return false;
    if (callee === undefined && this.loadedCallee(instruction)?.neverReturns) {
      call.continues = false;
      return false;
    }
    const following = code.skipPadding(instruction.next, limit);
    const isLast =
      following >= limit ||
      this.tailCallee(following) !== undefined ||
      !code.isCode(following) ||
      (depth > 0 && code.image.format === "Raw" && startsAfresh(code, following));
    // Where other paths arrive with another depth of stack, this one cannot join them.
    const clashes =
      following !== instruction.next && Math.abs((this.traced.leaders.get(following) ?? depth) - depth) > 0;
    const exits = !isLast && callee?.exitsOnStatus === true && this.hasFailingStatus(instruction);
    if (exits) {
      this.deadEnds.push({ instruction, depth });
      this.exits.push({ instruction, depth, call, run: this.traced.runs[this.traced.runs.length - 1] });
    }
    call.following = following;
    call.continues = !isLast && !clashes && !exits;
    return call.continues;
  }

  private hasFailingStatus(call: MachineInstruction): boolean {
    return Boolean(this.slice().soleConstant(this.code.convention.integerArguments[0], call));
  }

  /** A path that was found later may bring another status. Returns whether that happened. */
  private reopenExits(): boolean {
    const reopened = this.exits.filter(
      ({ instruction, call }) => !call.continues && !this.hasFailingStatus(instruction),
    );
    for (const { instruction, depth, call, run } of reopened) {
      call.continues = true;
      run.fallsThrough = true;
      this.visit(instruction.next, depth);
    }
    return reopened.length > 0;
  }

  private addTailCall(
    from: MachineInstruction,
    callee: Routine | undefined,
    depth: number,
    fallsIn = false,
  ): void {
    if (depth > 0) this.body.isImplausible = true;
    const isConditional = from.flow === "branch" && !fallsIn;
    this.body.calls.push(
      new TracedCall(from.address, callee, true, isConditional, fallsIn ? from.next : from.destination),
    );
  }

  /** Takes a dispatch unless it adds nothing to the one known. */
  private widen({ instruction, depth }: Position, dispatch: Dispatch | undefined): boolean {
    if (dispatch === undefined) return false;
    const { address } = instruction;
    const known = this.dispatches.get(address);
    const isSameKind = (known?.table === undefined) === (dispatch.table === undefined);
    if (known !== undefined && (isSameKind ? dispatch.targets.length <= known.targets.length : !known.table))
      return false;
    this.dispatches.set(address, dispatch);
    // clang points the cases that cannot occur at the end of the function.
    const end = this.code.extentAt(address)?.end;
    const targets = [...new Set(dispatch.targets)].filter(
      (target) =>
        this.tailCallee(target) === undefined && (target !== end || this.code.extentAt(target)?.isPart),
    );
    this.traced.setIndirectTargets(instruction, targets);
    for (const target of targets) this.visit(target, depth);
    return true;
  }
}
