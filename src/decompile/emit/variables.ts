/** Settles where each value of a function lives in C: in a variable, in a parameter, or at its uses. */

import { reference } from "../../c/tree/expressions.ts";
import type { Expression, FunctionDefinition, Statement, Variable } from "../../c/tree/nodes.ts";
import { type CType, LONG_DOUBLE, sameType, unqualified } from "../../c/tree/types.ts";
import type { Cfg } from "../../ir/analysis/cfg.ts";
import type { IRFunction } from "../../ir/function.ts";
import { isBinary, isDivision, Op } from "../../ir/opcodes.ts";
import { F80, TypeKind } from "../../ir/types.ts";
import { NO_ADDRESS, type Value } from "../../ir/value.ts";
import { present } from "../../support/errors.ts";
import type { Anchor, DeclaredCallee, Environment, LocalFacts } from "../environment.ts";
import { FrameSlots } from "../frame/slots.ts";
import { FrameVariables } from "../frame/variables.ts";
import { TypeInference } from "../values/inference.ts";
import { holds } from "../values/machine-types.ts";
import { Rank, rank } from "../values/rank.ts";
import { Schedule } from "../values/schedule.ts";
import { ValueUses } from "../values/uses.ts";
import { Webs } from "../values/webs.ts";
import type { Binding } from "./binding.ts";
import { CallEmitter } from "./calls.ts";
import { Locals } from "./locals.ts";
import { asMachineValue, isWhole, readPiece } from "./pieces.ts";

/** A signal handler may `longjmp` from where a compiler sees no call, so each variable needs a slot of its own. */
const UNOPTIMISED = '__attribute__((optimize("O0")))';

export class Variables {
  readonly uses: ValueUses;
  readonly calls: CallEmitter;
  readonly locals: Locals;
  readonly types: TypeInference;
  readonly parameters: readonly Variable[];
  /** Whether the function was too large for all its variables to be joined. */
  readonly isCoarse: boolean;
  /** Whether a `longjmp` may come back into the function. */
  readonly isResumed: boolean;
  private readonly frame: FrameVariables;
  private readonly schedule: Schedule;
  /** The names that plug-in passes have given. The model's come first. */
  private readonly passNames: ReadonlyMap<Value, string>;
  /** By ID. */
  private readonly readings: (Expression | undefined)[];
  private readonly anchors: (Anchor | undefined)[];

  constructor(
    private readonly fn: IRFunction,
    readonly cfg: Cfg,
    readonly environment: Environment,
  ) {
    this.uses = new ValueUses(fn, cfg);
    this.calls = new CallEmitter(environment);
    this.locals = new Locals(environment);
    this.readings = new Array(fn.valueCount);
    this.anchors = new Array(fn.valueCount);
    this.parameters = this.bindParameters(fn);
    const { instructions } = this.uses;
    const slots = new FrameSlots(instructions, this.calls, environment);
    this.isResumed = instructions.some((value) => value.op === Op.Call && value.call.returnsTwice);
    this.frame = new FrameVariables(fn, instructions, slots, this.isResumed, environment, this.locals);
    this.types = new TypeInference(fn.parameters, this.uses, {
      own: environment.self.binding,
      table: environment.table,
      anchor: (leaf) => this.anchor(leaf),
      bindingOf: (call, pointer) => this.calls.bindingOf(call, pointer),
      declared: (value) => this.factsOf(value),
    });
    this.schedule = new Schedule(
      fn,
      cfg,
      this.uses,
      this.types,
      (value) => !isCall(value) || this.returnsWhole(value),
    );
    const read = environment.locals.size > 0 ? instructions.filter(({ id }) => this.uses.counts[id] > 0) : [];
    for (const { id } of this.locals.findNamed(read, (value) => this.isStatement(value)))
      this.schedule.isInline[id] = 0;
    this.passNames = fn.decorations.names();
    for (const { id } of this.passNames.keys()) if (this.uses.counts[id] > 0) this.schedule.isInline[id] = 0;
    const webs = new Webs(
      fn,
      cfg,
      this.uses,
      (value) => (value.op === Op.Param ? this.held(value)?.kind === "variable" : this.isStatement(value)),
      (phi, input) => input.op !== Op.Param || this.suitsParameter(phi, input),
      (first, second) => sameType(this.types.typeOf(first), this.types.typeOf(second)),
      (value) => value.op === Op.Param || this.isNamed(value),
    );
    this.isCoarse = webs.isCoarse;
    for (const value of this.uses.instructions) if (value.op === Op.Phi) this.deferInputs(value, webs);
    for (const value of this.uses.instructions)
      if (this.isStatement(value) && this.uses.counts[value.id] > 0 && this.held(value) === undefined)
        this.addVariable(webs.membersWith(value));
  }

  /** The function with these parameters, and that body. */
  define(body: Statement[]): FunctionDefinition {
    const { self, comment, isCautious, table } = this.environment;
    return {
      dataModel: table.dataModel,
      variable: self.variable,
      parameters: this.parameters,
      body,
      address: this.fn.address === NO_ADDRESS ? undefined : this.fn.address,
      comment,
      specifiers: isCautious && this.isResumed ? [UNOPTIMISED] : [],
    };
  }

  /** The model's comments, and those of plug-in passes. */
  comments(): Environment["comments"] {
    return [...this.environment.comments, ...this.fn.decorations.comments(this.fn.blocks)];
  }

  /** What the function calls directly. */
  callees(): Map<Variable, DeclaredCallee> {
    const callees = new Map<Variable, DeclaredCallee>();
    for (const value of this.uses.instructions) {
      const callee = value.op === Op.Call ? this.calls.calleeOf(value) : undefined;
      if (callee !== undefined) callees.set(callee.variable, callee);
    }
    return callees;
  }

  /** Whether it is an instruction that is not spelled at its uses. */
  isStatement(value: Value): boolean {
    return value.block !== null && this.schedule.isInline[value.id] === 0;
  }

  held(value: Value): Expression | undefined {
    return this.readings[value.id];
  }

  anchor(leaf: Value): Anchor {
    const anchor =
      this.anchors[leaf.id] ??
      (leaf.op === Op.Frame ? this.frame.anchor(leaf) : this.environment.anchor(leaf));
    this.anchors[leaf.id] = anchor;
    return anchor;
  }

  /** Whether a store of a `long double` may have other data in the six bytes that C takes for its padding. */
  needsExactWidth({ operands: [address, stored] }: Value): boolean {
    if (stored.type !== F80) return false;
    if (address.op !== Op.Frame) return this.environment.isCautious;
    return !this.frame.hasRoom(address.imm, LONG_DOUBLE.size);
  }

  bindingOf(call: Value): Binding {
    return this.types.bindingOf(call);
  }

  /** Whether a call's C result is its one machine result, so that it needs no variable of its own type. */
  returnsWhole(call: Value): boolean {
    const { type, result } = this.bindingOf(call);
    return isWhole(type.result, result);
  }

  private isNamed(value: Value): boolean {
    return this.locals.isNamed(value) || this.passNames.has(value);
  }

  private bindParameters(fn: IRFunction): Variable[] {
    const { binding, parameterNames } = this.environment.self;
    return binding.parameters.map((pieces, position) => {
      const type = unqualified(binding.type.parameters[position]);
      const variable: Variable = {
        role: "parameter",
        name: parameterNames[position],
        type,
        identity: "",
        pointerSize: this.environment.table.dataModel.pointerSize,
      };
      for (const piece of pieces) {
        const value = fn.parameters[piece.index];
        this.readings[value.id] = isWhole(type, pieces)
          ? asMachineValue(reference(variable), value.type)
          : readPiece(reference(variable), piece, value.type);
      }
      return variable;
    });
  }

  /** Of the values that one instruction computes, its type is for the last. */
  private factsOf(value: Value): LocalFacts | undefined {
    const { op, address, next } = value;
    const facts = this.locals.factsAt(address);
    if (
      facts === undefined ||
      op === Op.Phi ||
      (next?.address === address && next.operands.includes(value) && next.type.size > 0)
    )
      return undefined;
    return facts;
  }

  /** A parameter's type is fixed, so it takes no values that are better off with another. */
  private suitsParameter(phi: Value, parameter: Value): boolean {
    const [own, other] = [this.types.typeOf(parameter), this.types.typeOf(phi)];
    return rank(other) < Rank.OtherPointer || sameType(own, other);
  }

  /** A last step that could not share its phi's variable is made on the edge, and so needs none. */
  private deferInputs({ block, operands }: Value, webs: Webs): void {
    operands.forEach((input, index) => {
      if (input.block !== block?.predecessors[index] || !isBinary(input.op) || isDivision(input.op)) return;
      if (this.uses.counts[input.id] > 1 || webs.membersWith(input).length > 1) return;
      if (this.isNamed(input)) return;
      if (input.operands.some((operand) => operand.block !== null && !this.isStatement(operand))) return;
      let later = input.next;
      while (later !== null && later.op < Op.Jump && !this.isStatement(later)) later = later.next;
      if (later === input.block.last) this.schedule.isInline[input.id] = 1;
    });
  }

  private addVariable(members: readonly Value[]): void {
    const parameter = members.find(({ op }) => op === Op.Param);
    const reading =
      parameter === undefined ? reference(this.newLocal(members)) : present(this.held(parameter));
    for (const { id } of members) this.readings[id] = reading;
  }

  private newLocal(members: readonly Value[]): Variable {
    const [first] = members;
    const key = this.locals.claimKey(members);
    const facts = this.environment.locals.get(key);
    const declared = facts?.isGuess ? undefined : facts?.type;
    let type: CType;
    if (first.type.kind === TypeKind.Tuple) type = unqualified(this.bindingOf(first).type.result);
    else
      type =
        declared !== undefined && holds(declared, first.type)
          ? unqualified(declared)
          : this.types.typeOfAll(members);
    const local = this.locals.addTemporary(type, key);
    const named = members.find((member) => this.passNames.has(member));
    if (named) local.name ||= this.environment.claimName(present(this.passNames.get(named)));
    local.isInMemory = first.type.kind === TypeKind.Tuple;
    local.mayBeUnset = members.some(
      ({ op, operands }) => op === Op.Phi && operands.some((input) => input.op === Op.Undef),
    );
    return local;
  }
}

function isCall({ op }: Value): boolean {
  return op === Op.Call || op === Op.Intrinsic;
}
