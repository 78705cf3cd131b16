/** How far a callee reaches from a pointer: by its code if the binary has that, and else by its prototype. */
import { prototypeOf } from "../../../mixins/base/types.ts";
import { CONST, pointeeOf, qualifiersOf } from "../../c/tree/types.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { LookUps } from "../../machine/address-index.ts";
import type { Callee } from "../../machine/facts.ts";
import type { Program } from "../../machine/program.ts";
import { promoteSlots } from "../../opt/passes/promote-slots.ts";
import { removeDeadCode } from "../../opt/passes/remove-dead-code.ts";
import { Pipeline } from "../../opt/pipeline.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { FunctionError } from "../../support/errors.ts";
import { Symbols } from "../model/symbols.ts";
import { LIBRARY_LENGTHS } from "./library-lengths.ts";
import { type Handover, PointerFlow, type Reach, Spread } from "./pointer-flow.ts";

/** A pointer counts as lost once it is passed on this often, or to this many calls in all. */
const MAX_DEPTH = 6;
const MAX_CALLS = 200;
const PROMOTION = new Pipeline([promoteSlots, removeDeadCode]);
/** The names that libraries give to how many objects the pointer before them leads to. */
const COUNT = /^n$|^n(fds|memb|um)|cnt|count|len|size|^max/;

/** A `Handover` that holds on to no code. */
interface Passing {
  /** A leaf, if the call is direct. */
  readonly target: Value | undefined;
  readonly place: string;
  readonly position: number;
  readonly offset: number;
  readonly operands: readonly {
    place: string;
    constant?: number | undefined;
    parameter?: string | undefined;
  }[];
}

interface ParameterFlow {
  readonly reach: Reach;
  readonly passings: readonly Passing[];
}

type Flows = ReadonlyMap<string, ParameterFlow>;

export class CalleeReach {
  private readonly flows = new Map<Address, [Flows | undefined, LookUps]>();
  private readonly followed = new Set<string>();

  private constructor(private readonly program: Program) {}

  static of(program: Program): CalleeReach {
    return program.singleton(CalleeReach.make);
  }

  private static readonly make = (program: Program): CalleeReach => new CalleeReach(program);

  extend(reach: Reach, handover: Handover): void {
    this.followed.clear();
    this.pass(reach, passingOf(handover), 0, new Map(), 0);
  }

  /** The caller got the pointer at `base`, and these `constants` by their places. */
  private pass(
    reach: Reach,
    passing: Passing,
    base: number,
    constants: ReadonlyMap<string, number | undefined>,
    depth: number,
  ): void {
    const offset = base + passing.offset;
    const values = passing.operands.map(
      ({ constant, parameter = "" }) => constant ?? constants.get(parameter),
    );
    const callee = passing.target && this.program.calledEntity(passing.target);
    reach.touch(offset, 0);
    if (callee !== undefined && prototypeOf(callee)?.origin === "Library") {
      this.passToLibrary(reach, callee, passing, offset, values);
      return;
    }
    const isInSight =
      callee !== undefined && "entry" in callee && depth < MAX_DEPTH && this.followed.size < MAX_CALLS;
    const key = `${passing.target?.imm} ${passing.place} ${offset} ${values}`;
    if (isInSight && this.followed.has(key)) return;
    this.followed.add(key);
    const flow = isInSight ? this.flowsOf(fromMetaAddress(callee.entry))?.get(passing.place) : undefined;
    if (flow === undefined) {
      reach.spread |= Spread.Lost;
      return;
    }
    const { start, end, spread, stride } = flow.reach;
    reach.stride = Math.max(reach.stride, stride);
    reach.touch(offset + start, end - start);
    // A pointer to a member stays in that member, so only the object's own pointer walks out of it.
    reach.spread |= offset > 0 && spread & Spread.Walk ? (spread & ~Spread.Walk) | Spread.Up : spread;
    const passed = new Map(passing.operands.map(({ place }, position) => [place, values[position]]));
    for (const further of flow.passings) this.pass(reach, further, offset, passed, depth + 1);
  }

  private passToLibrary(
    reach: Reach,
    callee: Callee["entity"],
    { position }: Passing,
    offset: number,
    values: readonly (number | undefined)[],
  ): void {
    this.program.notePrototypeRead(callee);
    const { binding, parameterNames } = Symbols.of(this.program).function(callee);
    const length = LIBRARY_LENGTHS.get(callee.name);
    if (length?.buffers.includes(position)) {
      const size = length.factors.reduce((product, factor) => product * (values[factor] ?? Number.NaN), 1);
      if (size >= 0) reach.touch(offset, size);
      else reach.runOn(offset);
      reach.isChecked ||= size > 0 && /^__(?!v?snprintf).*_chk$/.test(callee.name);
      if (size > 0 && length.isWhole) reach.limit = Math.max(reach.limit, offset + size);
      return;
    }
    const parameter = binding.parameters.findIndex((pieces) => pieces[0]?.index === position);
    const pointee = parameter < 0 ? undefined : pointeeOf(binding.type.parameters[parameter]);
    const size = pointee?.size ?? 0;
    reach.touch(offset, size);
    if (pointee && size === 1)
      reach.spread |= qualifiersOf(pointee) & CONST ? Spread.Text : Spread.Text | Spread.Grows;
    else if (size === 0 && parameter < 0)
      reach.spread |= /printf/.test(callee.name) ? Spread.Text : Spread.Up;
    else if (size === 0) reach.spread |= Spread.Lost;
    else reach.spread |= Spread.Siblings;
    const isCounted = size > 0 && COUNT.test(parameterNames[parameter + 1] ?? "");
    const count = values[position + 1];
    if (isCounted && count === undefined) reach.runOn(offset);
    else if (isCounted && count !== undefined && binding.type.parameters[parameter].size > 0)
      reach.touch(
        offset,
        /len|size/.test(parameterNames[parameter + 1]) && count >= size ? count : count * size,
      );
  }

  /** By the place of each parameter. Nothing if the function cannot be lifted. */
  private flowsOf(entry: Address): Flows | undefined {
    const known = this.flows.get(entry) ?? this.program.recording(() => this.tryFlows(entry));
    this.flows.set(entry, known);
    const [flows, lookUps] = known;
    this.program.repeat(lookUps);
    return flows;
  }

  private tryFlows(entry: Address): Flows | undefined {
    try {
      return this.findFlows(entry);
    } catch (error) {
      if (error instanceof FunctionError) return undefined;
      throw error;
    }
  }

  private findFlows(entry: Address): Flows {
    const fn = this.program.lift(entry);
    // A pointer that waits in a spill slot is still in sight.
    fn.frame.presumesSpills = true;
    const { defUse } = PROMOTION.run(fn, { memory: this.program });
    const usersOf = (value: Value): readonly Value[] => defUse.users(value);
    return new Map(
      fn.parameters.map((parameter) => {
        const { reach, handovers } = new PointerFlow(parameter, usersOf(parameter), usersOf);
        return [parameter.name, { reach, passings: handovers.map(passingOf) }];
      }),
    );
  }
}

function passingOf({ call, position, offset }: Handover): Passing {
  const [target, ...operands] = call.operands;
  const places = call.call.argumentPlaces;
  return {
    target: target.block === null ? target : undefined,
    place: places[position],
    position,
    offset,
    operands: operands.map((operand, index) => ({
      place: places[index],
      constant: operand.isSmallConstant ? operand.imm : undefined,
      parameter: operand.op === Op.Param ? operand.name : undefined,
    })),
  };
}
