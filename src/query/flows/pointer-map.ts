/**
 * One function's IR, with where each of its pointers points. Memory is divided into objects, each known by its
 * `Base`. A pointer that is loaded, passed in or returned is the base of an object of its own, so two bases may
 * be one object; whoever follows data must find that out.
 */
import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import { type CType, isPointer, pointeeOf, type RecordType } from "../../c/tree/types.ts";
import { type LibraryAttributes, libraryAttributes } from "../../debug/library/attributes.ts";
import { Variables } from "../../decompile/emit/variables.ts";
import type { Environment } from "../../decompile/environment.ts";
import { attempt, optimisedCode } from "../../decompile/index.ts";
import type { TypeInference } from "../../decompile/values/inference.ts";
import { baseOf, offsetOf, sumOfValue } from "../../ir/analysis/addresses.ts";
import { Cfg } from "../../ir/analysis/cfg.ts";
import { DefUse } from "../../ir/analysis/def-use.ts";
import type { IRFunction } from "../../ir/function.ts";
import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { greatestCommonDivisor as gcd } from "../../layout/traits.ts";
import type { Program } from "../../machine/program.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { argumentsOf, type CallArgument } from "../operands.ts";
import type { Position } from "./spans.ts";

/** The whole frame is one object, and so are all the binary's variables, in which an offset is an address. */
export type Base = Value | "frame" | "globals" | "thread";

export interface Target extends Position {
  readonly base: Base;
}

/** A store, or one half of a store of two values. */
export interface Write {
  readonly user: Value;
  readonly targets: readonly Target[];
  readonly value: Value;
}

/** What an instruction does with a pointer into an object. */
export type PointerUse = { readonly user: Value; readonly at: Target } & (
  | { readonly role: "load" }
  | { readonly role: "store" | "stored"; readonly write: Write }
  /** Any other operand, such as an argument or a result. */
  | { readonly role: "passed"; readonly index: number }
);

/** How many values are looked at for one pointer. A web of phis in a state machine can hold thousands. */
const MOST_VISITS = 100;
const NO_TARGETS: readonly Target[] = [];
const HAS_POINTER_OPERANDS = new Set([Op.Call, Op.Return, Op.MemCopy, Op.MemFill, Op.VaStart]);
const MAY_GIVE_POINTER = new Set([Op.Param, Op.Load, Op.Call, Op.Result, Op.Alloca, Op.Trunc, Op.Intrinsic]);

/** A place's label without its size. */
const locationOf = (label: string): string => label.slice(0, label.indexOf(":"));

export class PointerMap {
  readonly calls: Value[] = [];
  readonly returns: Value[] = [];
  readonly writes: Write[] = [];
  readonly listStarts: Value[] = [];
  /** By ID: an instruction's place in its block. */
  readonly ranks: Int32Array;
  readonly pointerSize: number;
  readonly uses: DefUse;
  readonly byBase = new Map<Base, PointerUse[]>();
  private readonly targets: (readonly Target[] | undefined)[];
  private readonly arguments = new Map<Value, CallArgument[]>();
  private readonly libraries = new Map<Value, LibraryAttributes | undefined>();
  private inference: TypeInference | undefined;

  /** Nothing if the function cannot be lifted. */
  static of(program: Program, entity: ModelFunction): PointerMap | undefined {
    const known = program.singleton(PointerMap.table);
    if (!known.has(entity)) {
      const made = attempt(() => {
        const { fn, environment } = optimisedCode(program, fromMetaAddress(entity.entry), {});
        return new PointerMap(program, entity, fn, environment);
      });
      known.set(entity, "result" in made ? made.result : undefined);
    }
    return known.get(entity);
  }

  private static readonly table = () => new Map<ModelFunction, PointerMap | undefined>();

  private constructor(
    readonly program: Program,
    readonly entity: ModelFunction,
    readonly fn: IRFunction,
    readonly environment: Environment,
  ) {
    this.pointerSize = fn.addressType.size;
    this.uses = new DefUse(fn);
    this.ranks = new Int32Array(fn.valueCount);
    this.targets = new Array(fn.valueCount);
    for (const block of fn.blocks)
      for (let user = block.first, rank = 0; user !== null; user = user.next) {
        this.ranks[user.id] = rank++;
        this.note(user);
      }
  }

  get types(): TypeInference {
    this.inference ??= new Variables(this.fn, new Cfg(this.fn), this.environment).types;
    return this.inference;
  }

  usesOf(base: Base): readonly PointerUse[] {
    return this.byBase.get(base) ?? [];
  }

  /** The struct that a base points to, if the model has it. */
  recordAt(base: Base): RecordType | undefined {
    const pointee = typeof base === "string" ? undefined : pointeeOf(this.types.typeOf(base))?.resolved;
    return pointee?.kind === "record" && pointee.name.identity !== "" ? pointee : undefined;
  }

  isPointer(value: Value): boolean {
    if (isAddressLeaf(value.op)) return true;
    return this.mayBePointer(value) && isPointer(this.types.typeOf(value));
  }

  argumentsOf(call: Value): readonly CallArgument[] {
    const known = this.arguments.get(call) ?? argumentsOf(call, this.environment.callee(call)?.binding);
    this.arguments.set(call, known);
    return known;
  }

  /** The type that a call's argument, or the result that a return gives, is declared with. */
  typePassedBy(user: Value, operand: Value): CType | undefined {
    if (user.op === Op.Return) return this.environment.self.binding.type.result;
    return user.op === Op.Call
      ? this.argumentsOf(user).find(({ value }) => value === operand)?.type
      : undefined;
  }

  /** What is known of the function that a call reaches, by its name. */
  libraryOf(call: Value): LibraryAttributes | undefined {
    if (call.op !== Op.Call) return undefined;
    const [callee] = call.operands;
    if (!this.libraries.has(callee))
      this.libraries.set(callee, libraryAttributes(this.program.callableOf(callee)?.name ?? ""));
    return this.libraries.get(callee);
  }

  /** The parameter that takes a call's operand. */
  parameterFor(call: Value, index: number): Value | undefined {
    const location = locationOf(call.call.argumentPlaces[index - 1] ?? "");
    return this.fn.parameters.find(({ name }) => locationOf(name) === location);
  }

  /** The operand of a call that one of this function's parameters takes. */
  operandFor(call: Value, parameter: Value): Value | undefined {
    const index = call.call.argumentPlaces.findIndex(
      (label) => locationOf(label) === locationOf(parameter.name),
    );
    return index < 0 ? undefined : call.operands[index + 1];
  }

  /** The value in which this function gets the result that a call leaves in a place. */
  resultIn(call: Value, place: string): Value | undefined {
    const { resultPlaces } = call.call;
    const index = resultPlaces.findIndex((label) => locationOf(label) === locationOf(place));
    if (index < 0 || resultPlaces.length === 1) return index < 0 ? undefined : call;
    return this.uses.users(call).find(({ op, imm }) => op === Op.Result && imm === index);
  }

  /** What this function returns as a call's result, which is that call or a `result` of it. */
  returnedAs(result: Value): { readonly exit: Value; readonly value: Value }[] {
    const [call, number] = result.op === Op.Result ? [result.operands[0], result.imm] : [result, 0];
    const location = locationOf(call.call.resultPlaces[number] ?? "");
    const index = this.fn.results.findIndex(({ place }) => locationOf(place) === location);
    return index < 0 ? [] : this.returns.map((exit) => ({ exit, value: exit.operands[index] }));
  }

  targetsOf(pointer: Value): readonly Target[] {
    if (pointer.type.size !== this.pointerSize || pointer.op === Op.Const) return NO_TARGETS;
    const known = this.targets[pointer.id] ?? this.plainTarget(pointer) ?? this.findTargets(pointer);
    this.targets[pointer.id] = known;
    return known;
  }

  /** Most pointers are a parameter or a load, plus a constant. */
  private plainTarget(pointer: Value): Target[] | undefined {
    const base = baseOf(pointer);
    return base.op === Op.Param || base.op === Op.Load
      ? [{ base, offset: offsetOf(pointer), stride: 0 }]
      : undefined;
  }

  private findTargets(pointer: Value): Target[] {
    const found: Target[] = [];
    const visited = new Map<Value, number>();
    /** To meet a value again on one path is to have gone round a loop, by the difference of the offsets. */
    const onPath = new Map<Value, number>();
    let [step, visits] = [0, 0];
    const visit = (value: Value, offset: number, stride: number): void => {
      const { op, operands } = value;
      if (isAddressLeaf(op)) {
        const base = op === Op.Frame ? "frame" : op === Op.Global ? "globals" : value.name ? value : "thread";
        found.push({ base, offset: offset + (base === value ? 0 : value.imm), stride });
        return;
      }
      const before = onPath.get(value);
      if (before !== undefined) step = gcd(step, gcd(offset - before, stride));
      if (before !== undefined || visited.get(value) === offset || ++visits > MOST_VISITS) return;
      visited.set(value, offset);
      onPath.set(value, offset);
      if (op === Op.Phi || op === Op.Select)
        for (const input of op === Op.Phi ? operands : operands.slice(1)) visit(input, offset, stride);
      else if (op === Op.And && operands[1].op === Op.Const && operands[1].imm < 0)
        visit(operands[0], offset, stride);
      else if (op === Op.Add || op === Op.Sub) {
        const sum = sumOfValue(value, () => true);
        const terms = sum.terms.filter((term) => term.stride === 1 && this.mayBePointer(term.index));
        const sure = terms.length > 1 ? terms.filter(({ index }) => this.isPointer(index)) : [];
        for (const term of sure.length > 0 ? sure : terms) {
          const strides = sum.terms.map((other) => (other === term ? 0 : Math.abs(other.stride)));
          visit(term.index, offset + sum.offset, strides.reduce(gcd, stride));
        }
      } else {
        const { Attributes, Returns } = this.libraryOf(value) ?? {};
        const position = Attributes?.includes("ReturnsFirstArgument") ? 0 : (Returns?.Same ?? Returns?.Into);
        const argument = position === undefined ? undefined : this.argumentsOf(value)[position]?.value;
        if (argument && argument.op !== Op.Const)
          visit(argument, offset, Returns?.Into === undefined ? stride : 1);
        else if (MAY_GIVE_POINTER.has(op)) found.push({ base: value, offset, stride });
      }
      onPath.delete(value);
    };
    visit(pointer, 0, 0);
    return step === 0 ? found : found.map((target) => ({ ...target, stride: gcd(target.stride, step) }));
  }

  private mayBePointer({ op, type }: Value): boolean {
    const isSum = op === Op.Phi || op === Op.Select || op === Op.Add || op === Op.Sub || op === Op.And;
    return type.size === this.pointerSize && (isAddressLeaf(op) || isSum || MAY_GIVE_POINTER.has(op));
  }

  private note(user: Value): void {
    const { op, operands } = user;
    if (op === Op.Load) for (const at of this.targetsOf(operands[0])) this.add({ role: "load", user, at });
    else if (op === Op.Store) this.noteWrite(user, this.targetsOf(operands[0]), operands[1]);
    else if (HAS_POINTER_OPERANDS.has(op)) {
      for (let index = op === Op.Call ? 1 : 0; index < operands.length; index++)
        for (const at of this.targetsOf(operands[index])) this.add({ role: "passed", user, at, index });
      if (op === Op.Call) this.calls.push(user);
      else if (op === Op.Return) this.returns.push(user);
      else if (op === Op.VaStart) this.listStarts.push(user);
    }
  }

  private noteWrite(user: Value, targets: readonly Target[], value: Value): void {
    if (value.op === Op.Concat) {
      const [high, low] = value.operands;
      const above = targets.map((target) => ({ ...target, offset: target.offset + low.type.size }));
      this.noteWrite(user, targets, low);
      this.noteWrite(user, above, high);
      return;
    }
    const write = { user, targets, value };
    this.writes.push(write);
    for (const at of targets) this.add({ role: "store", user, at, write });
    for (const at of this.targetsOf(value)) this.add({ role: "stored", user, at, write });
  }

  private add(use: PointerUse): void {
    const { base } = use.at;
    if (!this.byBase.get(base)?.push(use)) this.byBase.set(base, [use]);
  }
}
