// One function's machine code to IR. Blocks are lifted once, in reverse postorder, straight into SSA form.
// A branch whose condition is known gets one edge, so code that only a failed canary check or a stack probe
// reaches is never lifted.

import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { sweep } from "../../ir/sweep.ts";
import { BOOL, I32, integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import { type Architecture, isCall, type MachineInstruction } from "../architecture.ts";
import type { MachineBlock, MachineCode } from "../blocks.ts";
import { CautiousBuilder } from "../caution.ts";
import { EXCEPTION, UNWINDING } from "../exceptions.ts";
import type { IndirectJump } from "../facts.ts";
import { LiftError } from "../lift-error.ts";
import type { Program } from "../program.ts";
import { Merges } from "../registers/merges.ts";
import { ContentReader } from "../registers/reader.ts";
import { settleUnsetReads, unsetStackFrom } from "../registers/unset.ts";
import { dropUnusedTakes } from "../side-results.ts";
import { markVolatileLoads } from "../volatile-loads.ts";
import type { Assumptions } from "./assumptions.ts";
import { CallLifter, type MachineSignatures } from "./calls.ts";
import { HandlerFrames } from "./funclets.ts";
import { endsInCall, Joins } from "./joins.ts";
import { isDiscarded, isKept, isTelling } from "./load-evidence.ts";
import type { Processor } from "./processor.ts";
import type { State } from "./state.ts";
import { Switches } from "./switches.ts";
import { VariadicDefinition } from "./variadic.ts";
import { VariadicAreas } from "./variadic-areas.ts";
import { VariadicRow } from "./variadic-row.ts";

export class Translation {
  private readonly builder: Builder;
  private readonly machine: Processor;
  private readonly joins: Joins;
  private readonly merges: Merges;
  private readonly calls: CallLifter;
  private readonly switches: Switches;
  private readonly handlerFrames: HandlerFrames;
  /** For a block that goes on in its only predecessor's IR block, the state there. */
  private readonly continued: (State | undefined)[] = [];
  /** The size of the stack arguments of the last call. */
  private argumentBytes = 0;
  private currentOrder = -1;
  private wasMistaken = false;

  constructor(
    private readonly program: Program,
    private readonly architecture: Architecture,
    private readonly code: MachineCode,
    signatures: MachineSignatures,
    private readonly assumptions: Assumptions,
  ) {
    const { caution } = program;
    const { entity, entry } = code.facts;
    const fn = new IRFunction(entity.name, entry);
    fn.addressType = integerType(program.platform.dataModel.pointerSize);
    const builder = caution === undefined ? new Builder(fn) : new CautiousBuilder(fn, caution);
    const joins = new Joins(architecture, program.platform.convention.callerSaved, code.blocks);
    this.builder = builder;
    this.joins = joins;
    this.merges = new Merges(builder, (block, register) => joins.contentAtEnd(block, register));
    const reader = new ContentReader(builder, this.merges);
    const allocaSites = new Set(assumptions.allocaSites);
    this.machine = architecture.semantics.start({
      architecture,
      blocks: code.blocks,
      builder,
      reader,
      subject: { program, code, allocaSites },
    });
    fn.hasFloatFlags = this.machine.usesFloatEnvironment || (caution ?? program).usesFloatEnvironment;
    // Code that it shares memory with may also have set the rounding mode.
    fn.hasDynamicRounding = fn.hasFloatFlags || caution?.sharesMemory === true;
    this.calls = new CallLifter(this.machine, signatures, signatures.of(entity.signature));
    this.switches = new Switches(this.machine);
    this.handlerFrames = new HandlerFrames(this.machine);
  }

  /** Undefined if an assumption proved wrong. */
  run(): IRFunction | undefined {
    const { builder, machine, code } = this;
    const { fn } = builder;
    builder.address = fn.address;
    this.calls.enter();
    const { isVariadic, stackBytes } = this.calls.own;
    const argumentsEnd = machine.stack.frame.top + stackBytes;
    const variadic = isVariadic ? this.startVariadic(argumentsEnd) : undefined;
    this.goTo(code.blocks[0], code.blocks[0].predecessors.length === 0);
    for (const block of code.blocks) this.liftBlock(block);
    if (this.wasMistaken) return undefined;
    this.switches.finish();
    this.joins.finish(builder);
    this.merges.finish(machine.reader);
    variadic?.redirect(machine.stack.frame);
    // Go keeps a frame pointer and saves no registers, as unoptimised C does.
    fn.isUnoptimised = machine.convention.go === undefined && machine.seemsUnoptimised;
    sweep(fn, (load, isRead) => isDiscarded(machine, load, isRead));
    if (this.handlerFrames.dropPrologues()) sweep(fn, () => false);
    dropUnusedTakes(fn, this.calls.takes);
    if (!isVariadic && fn.address !== this.program.image.entry && !machine.stack.frame.ownsCallersRoom)
      unsetStackFrom(builder, argumentsEnd);
    settleUnsetReads(builder, this.architecture, this.program.splitFrom(fn.address) !== undefined, (call) =>
      this.calls.libraryArguments(call),
    );
    markVolatileLoads(
      fn,
      (load) => isTelling(machine, load),
      (load) => isKept(machine, load),
    );
    machine.stack.frame.describe(fn, stackBytes);
    if (variadic?.start()) machine.stack.frame.describe(fn, stackBytes);
    return fn;
  }

  private startVariadic(argumentsEnd: number): VariadicDefinition | VariadicAreas | VariadicRow {
    const { builder } = this;
    const { convention, state } = this.machine;
    const { integerArguments, sharesPositions, variadic } = convention;
    if (variadic.kind === "save area")
      return new VariadicDefinition(builder, convention, state.registers, argumentsEnd);
    if (variadic.kind === "two save areas")
      return new VariadicAreas(builder, convention, state.registers, argumentsEnd);
    const named = sharesPositions
      ? builder.fn.parameters.length
      : this.calls.own.arguments.filter(({ register }) => integerArguments.includes(register)).length;
    const unnamed = variadic.kind === "stack" ? [] : integerArguments.slice(named);
    return new VariadicRow(builder, unnamed, state.registers, argumentsEnd);
  }

  private liftBlock(block: MachineBlock): void {
    const { builder, machine, switches } = this;
    const { start, instructions } = block;
    if (start === undefined) return;
    this.currentOrder = block.order;
    machine.state = this.continued[block.order] ?? this.joins.enter(block, start);
    machine.block = block;
    builder.atEnd(start);
    if (block.kind === "outside") this.leave(block);
    else if (block.kind === "dispatch") this.dispatch(block);
    else {
      const { hasTables } = switches;
      const clause = this.code.facts.handlers?.startingAt(block.address);
      if (clause !== undefined) this.handlerFrames.enter(clause);
      for (const instruction of instructions) {
        builder.address = instruction.address;
        if (hasTables) switches.observe(instruction);
        machine.execute(instruction);
        if (isCall(instruction))
          this.argumentBytes = this.calls.callAt(instruction, this.code.callFacts(instruction));
      }
      this.endBlock(block, instructions[instructions.length - 1]);
    }
  }

  private endBlock(block: MachineBlock, last: MachineInstruction): void {
    const { builder, code } = this;
    switch (last.flow) {
      case "next":
      case "jump":
        this.goTo(block.successors[0]);
        break;
      case "branch":
        this.fork();
        break;
      case "call":
      case "indirect-call":
        this.continueAfterCall(block, last);
        break;
      case "indirect-jump": {
        const jump = code.facts.jumps.get(last.address);
        if (jump !== undefined) {
          this.switches.select(last, jump);
          this.goTo(block.successors[0]);
        } else {
          const facts = code.callFacts(last);
          this.calls.callAt(last, facts);
          this.endTailCall(facts.noReturn);
        }
        break;
      }
      case "return": {
        const clause = code.facts.handlers?.funcletHolding(last.address);
        if (clause === undefined) this.calls.return();
        else if (block.successors.length === 0)
          throw new LiftError(`the handler at ${formatAddress(clause.handler)} returns to an unknown place`);
        else this.goToFirst(this.handlerFrames.leave(clause.handler, clause.funclet), block.successors);
        break;
      }
      default:
        builder.trap();
    }
  }

  private fork(): void {
    const { condition, ifTrue, ifFalse } = this.architecture.semantics.fork(this.machine);
    if (condition.op === Op.Const && this.assumptions.foldsBranches)
      this.goTo(condition.is(0) ? ifFalse : ifTrue);
    else this.builder.branch(condition, this.edgeTo(ifTrue), this.edgeTo(ifFalse));
  }

  /** A call in a landing pad's range is followed by a test of whether an exception left it. */
  private continueAfterCall(block: MachineBlock, call: MachineInstruction): void {
    const { builder, machine } = this;
    const { noReturn } = this.code.callFacts(call);
    const next = noReturn ? undefined : block.successors[0];
    const pad = block.successors.at(noReturn ? 0 : 1);
    if (pad === undefined) {
      if (next === undefined || next.kind === "outside") builder.unreachable();
      else this.goTo(next);
      return;
    }
    if (next !== undefined) {
      const landing = builder.fn.addBlock(call.address);
      builder.branch(builder.intrinsic(UNWINDING, [], [BOOL]), landing, this.edgeTo(next));
      machine.state = machine.state.copy();
      builder.atEnd(landing);
    }
    const exception = builder.intrinsic(EXCEPTION, [], [machine.word, I32]);
    const [pointer, selector] = [0, 1].map((index) => builder.result(exception, index));
    this.architecture.semantics.land(machine, pointer, selector, this.argumentBytes);
    const clauses = this.code.facts.handlers?.clausesAt(call.address) ?? [];
    if (clauses.length === 0) {
      this.goTo(pad);
      return;
    }
    const tests = clauses.slice(0, -1).map((clause) => builder.binaryWith(Op.Eq, selector, clause.selector));
    this.goToFirst(tests, block.successors.slice(-clauses.length), (index) =>
      this.handlerFrames.leadTo(clauses[index]),
    );
  }

  /** To the first target whose test holds. The last has none. */
  private goToFirst(
    tests: readonly Value[],
    targets: readonly MachineBlock[],
    prepare?: (index: number) => void,
  ): void {
    const { builder, machine } = this;
    const { state } = machine;
    targets.forEach((target, index) => {
      machine.state = state.copy();
      prepare?.(index);
      if (index === tests.length) {
        builder.jump(this.edgeTo(target));
        return;
      }
      const next = builder.fn.addBlock(builder.address);
      builder.branch(tests[index], this.edgeTo(target), next);
      builder.atEnd(next);
    });
  }

  private dispatch(block: MachineBlock): void {
    const jump = this.code.facts.jumps.get(block.address) as IndirectJump;
    this.builder.address = block.address;
    const targets = block.successors.map((successor) => this.edgeTo(successor));
    this.switches.dispatch(jump, targets, block.predecessors.length > 1);
  }

  private leave({ address, site, predecessors }: MachineBlock): void {
    // A case that cannot happen leads to the function's very end, which is the next one's start or padding.
    const isPastTheEnd =
      this.machine.state.stackOffset !== 0 &&
      this.code.facts.rangeEnd(address - 1) === address &&
      !predecessors.some((block) => runsOnInto(this.architecture, block, address));
    const callee = isPastTheEnd ? undefined : this.program.calleeAt(address);
    this.builder.address = site;
    if (callee === undefined) this.builder.unreachable();
    else {
      const facts = this.code.facts.call(site, callee);
      this.calls.call(this.machine.addresses.of(callee), facts, true);
      this.endTailCall(facts.noReturn);
    }
  }

  private endTailCall(noReturn: boolean): void {
    if (noReturn) this.builder.unreachable();
    else this.calls.return();
  }

  private goTo(
    target: MachineBlock,
    isOnlyEdge = target.predecessors.length === 1 && target.order > 0,
  ): void {
    const { builder, machine } = this;
    if (isOnlyEdge && target.start === undefined) {
      target.start = builder.block;
      this.continued[target.order] = machine.state;
    } else if (this.changesDepthOf(target) && endsInCall(builder.block)) builder.unreachable();
    else builder.jump(this.edgeTo(target));
  }

  /** The IR block that an edge from the builder's block to `target` must go to. */
  private edgeTo(target: MachineBlock): Block {
    const { builder, machine } = this;
    this.joins.exits[builder.block.id] = machine.state;
    if (this.changesDepthOf(target)) this.findAllocas(target);
    if (target.start === undefined && target.order <= this.currentOrder) {
      this.assumptions.foldsBranches = false;
      this.wasMistaken = true;
    }
    target.start ??= builder.fn.addBlock(target.address);
    return target.start;
  }

  /** Whether this is an edge back to a loop header that assumed another stack depth. */
  private changesDepthOf({ start }: MachineBlock): boolean {
    const assumed = start && this.joins.assumedOffsets[start.id];
    return assumed !== undefined && assumed !== this.machine.state.stackOffset;
  }

  private findAllocas(header: MachineBlock): void {
    const { stack, state } = this.machine;
    const assumed = this.joins.assumedOffsets[(header.start as Block).id] as number;
    const sites = [...stack.frame.growths].filter(
      ([, reached]) => reached < assumed && reached >= state.stackOffset,
    );
    if (!stack.hasFramePointer)
      throw new LiftError(`the stack changes depth in the loop at ${formatAddress(header.address)}`);
    for (const [site] of sites) this.assumptions.allocaSites.add(site);
    this.wasMistaken ||= sites.length > 0;
  }
}

/** Whether code other than padding falls through to an address. */
function runsOnInto(architecture: Architecture, { instructions }: MachineBlock, address: Address): boolean {
  return instructions.at(-1)?.next === address && instructions.some((each) => !architecture.isPadding(each));
}
