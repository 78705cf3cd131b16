/**
 * Gives values the C types that make casts rare. Types flow forwards from parameters, calls, globals and
 * the fields that are loaded; where none arrives, the uses decide. No choice here changes behaviour.
 */

import type { TypeTable } from "../../c/tree/type-table.ts";
import {
  BOOL,
  type CType,
  charOf,
  integerType,
  isChar,
  isInteger,
  isPointer,
  isSigned,
  pointeeOf,
  pointerTo,
  qualifiersOf,
  U8,
  unqualified,
  VOID,
} from "../../c/tree/types.ts";
import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { isExact } from "../access/best-traversal.ts";
import { hasBitFieldAt } from "../access/bit-ranges.ts";
import { findRoute } from "../access/inference.ts";
import type { Binding } from "../emit/binding.ts";
import type { Anchor, LocalFacts } from "../environment.ts";
import { AddressParts } from "./address-parts.ts";
import { type DemandSources, Demands } from "./demands.ts";
import { defaultType, holds, plainType } from "./machine-types.ts";
import { Rank, rank } from "./rank.ts";
import { UseRole, type ValueUses } from "./uses.ts";

export interface TypeSources {
  readonly own: Binding;
  readonly table: TypeTable;
  anchor(leaf: Value): Anchor;
  /** `pointer` is the type found for the callee's address. */
  bindingOf(call: Value, pointer: CType | undefined): Binding;
  /** What the model says of a value. */
  declared(value: Value): LocalFacts | undefined;
}

export class TypeInference implements DemandSources {
  readonly table: TypeTable;
  readonly resultType: CType;
  private readonly demands: Demands;
  /** By ID: the type that a value has by its origin. */
  private readonly known: (CType | undefined)[];
  private readonly declared: Uint8Array;
  /** By ID: whether a sum is the address of something that has a type. */
  private readonly isExact: Uint8Array;

  constructor(
    parameters: readonly Value[],
    private readonly uses: ValueUses,
    private readonly sources: TypeSources,
  ) {
    const { instructions, counts } = uses;
    const { own } = sources;
    this.table = sources.table;
    this.resultType = own.type.result;
    this.demands = new Demands(counts.length, this);
    this.known = new Array(counts.length);
    this.declared = new Uint8Array(counts.length);
    this.isExact = new Uint8Array(counts.length);
    own.parameters.forEach((pieces, position) => {
      if (pieces.length === 1) this.declare(parameters[pieces[0].index], own.type.parameters[position]);
    });
    for (const value of instructions) {
      if (value.type.size === 0) continue;
      this.infer(value);
      const facts = sources.declared(value);
      if (facts !== undefined && !(facts.isGuess && this.outranks(this.known[value.id], facts.type)))
        this.declare(value, facts.type);
    }
    for (let index = instructions.length - 1; index >= 0; index--)
      this.demands.askOfOperands(instructions[index]);
    this.revise();
  }

  /** The type that a value has by its origin, if it has one. */
  knownType(value: Value): CType | undefined {
    if (isAddressLeaf(value.op)) this.known[value.id] ??= this.leafType(value);
    return this.known[value.id];
  }

  isDeclared({ id }: Value): boolean {
    return this.declared[id] === 1;
  }

  anchor(leaf: Value): Anchor {
    return this.sources.anchor(leaf);
  }

  bindingOf(call: Value): Binding {
    return this.sources.bindingOf(call, call.op === Op.Call ? this.known[call.operands[0].id] : undefined);
  }

  /** The best type for one value. */
  typeOf(value: Value): CType {
    const sign = this.demands.signs[value.id];
    return (
      this.knownType(value) ??
      this.demands.types[value.id] ??
      (sign === 0 ? defaultType(value.type) : plainType(value.type, sign > 0))
    );
  }

  /** The best type for a variable that holds all these values. */
  typeOfAll(members: readonly Value[]): CType {
    const { demands } = this;
    const { type, op } = members[0];
    let best: CType | undefined;
    let sign = 0;
    const isNumber = members.some(({ id }) => demands.isNumber[id] === 1);
    for (const { id } of members) {
      const known = this.known[id];
      if (
        known !== undefined &&
        this.declared[id] === 1 &&
        known.resolved !== BOOL &&
        !(isNumber && isPointer(known))
      )
        return known;
      if (rank(known) > rank(best)) best = known;
      sign += demands.signs[id];
    }
    for (const { id } of members)
      if (rank(best) <= Rank.Word && rank(demands.types[id]) > rank(best)) best = demands.types[id];
    const pointee = best && pointeeOf(best);
    if (pointee !== undefined && isNumber) best = undefined;
    else if (
      pointee !== undefined &&
      qualifiersOf(pointee) !== 0 &&
      members.some(({ id }) => demands.isWrittenThrough[id] === 1)
    )
      return pointerTo(unqualified(pointee), this.table.dataModel.pointerSize);
    // Only a call's own result is sure to be 0 or 1.
    if (best?.resolved === BOOL && type.isInteger && (members.length > 1 || op !== Op.Call)) return U8;
    // Text that is worked on as numbers is `unsigned char` in source too.
    if (best !== undefined && isChar(best) && sign < 0) return U8;
    const isPlain = best === undefined || (rank(best) <= Rank.Number && isInteger(best) && best.size >= 4);
    return isPlain && sign !== 0 ? plainType(type, sign > 0) : (best ?? defaultType(type));
  }

  /** The struct or union of this size that starts at an address. */
  recordAt(address: Value, size: number): CType | undefined {
    const { pointer, offset, strides } = new AddressParts(address, this);
    const pointee = pointer && pointeeOf(pointer);
    const target = { offset, strides, size, type: undefined };
    const traversal = pointee && findRoute(pointee, target, this.table)?.traversal;
    const isRecord = traversal && isExact(traversal, target) && traversal.type.resolved.kind === "record";
    return isRecord ? unqualified(traversal.type) : undefined;
  }

  holdsBitFields(address: Value): boolean {
    const { pointer, offset } = new AddressParts(address, this);
    const pointee = pointer && pointeeOf(pointer);
    return pointee !== undefined && hasBitFieldAt(pointee, offset);
  }

  isWellTyped(address: Value): boolean {
    return this.isExact[address.id] === 1;
  }

  private declare(value: Value, type: CType | undefined): void {
    if (type === undefined || !holds(type, value.type)) return;
    this.known[value.id] = unqualified(type);
    this.declared[value.id] = 1;
  }

  /** A guess is of use for a pointer to a known struct only if it sees more, as after a downcast. */
  private outranks(own: CType | undefined, guess: CType | undefined): boolean {
    const pointee = own && pointeeOf(own)?.resolved;
    if (pointee?.kind !== "record" || this.table.definitionOf(pointee)?.origin === "Inferred") return false;
    return pointee.size >= ((guess && pointeeOf(guess))?.size ?? 0);
  }

  /** Goes forwards again, over what back edges and demands may change, and what follows from that. */
  private revise(): void {
    const { types, isNumber } = this.demands;
    const isChanged = new Uint8Array(this.known.length);
    for (const value of this.uses.instructions) {
      const { id, op, operands } = value;
      if (value.type.size === 0) continue;
      let follows = false;
      for (let index = 0; index < operands.length; index++) follows ||= isChanged[operands[index].id] === 1;
      const before = this.known[id];
      if (follows || op === Op.Phi || isNumber[id] === 1 || (types[id] !== undefined && types[id] !== before))
        this.infer(value);
      if (this.known[id] !== before || (follows && (op === Op.Add || op === Op.Sub))) isChanged[id] = 1;
    }
  }

  private infer(value: Value): void {
    const { id } = value;
    let type = this.origin(value);
    if (this.declared[id] === 1) return;
    const wanted = this.demands.types[id];
    if (
      rank(wanted) >= Rank.VoidPointer &&
      rank(type) <= Rank.VoidPointer &&
      rank(type) !== Rank.Named &&
      rank(wanted) > rank(type)
    )
      type = wanted;
    if (type !== undefined && this.demands.isNumber[id] === 1 && isPointer(type))
      type = integerType(type.size, true);
    this.known[id] = type !== undefined && holds(type, value.type) ? unqualified(type) : undefined;
  }

  private leafType(leaf: Value): CType {
    const parts = new AddressParts(leaf, this);
    const isFunction = parts.pointer !== undefined && pointeeOf(parts.pointer)?.resolved.kind === "function";
    return (
      (isFunction ? parts.pointer : parts.ownType()) ??
      pointerTo(charOf(this.table.dataModel), leaf.type.size)
    );
  }

  private origin(value: Value): CType | undefined {
    const { op, operands } = value;
    switch (op) {
      case Op.Load:
        return new AddressParts(operands[0], this).accessedType(
          this.demands.types[value.id] ?? defaultType(value.type),
        );
      case Op.Call: {
        const { type, result } = this.bindingOf(value);
        return result.length === 1 ? type.result : undefined;
      }
      case Op.Alloca:
        return pointerTo(VOID, value.type.size);
      case Op.Phi:
      case Op.Select:
        return this.bestOf(operands, op === Op.Phi ? 0 : 1);
      case Op.Add:
      case Op.Sub:
        return this.sumType(value);
      case Op.Mul:
      case Op.And:
      case Op.Or:
      case Op.Xor:
        return this.numberType(operands[0]) ?? this.numberType(operands[1]);
      case Op.Shl:
      case Op.Neg:
      case Op.Not:
        return this.numberType(operands[0]);
      case Op.UDiv:
      case Op.URem:
      case Op.LShr:
      case Op.SDiv:
      case Op.SRem:
      case Op.AShr: {
        const signed = op === Op.SDiv || op === Op.SRem || op === Op.AShr;
        const own = this.numberType(operands[0]);
        return own !== undefined && isSigned(own) === signed ? own : plainType(value.type, signed);
      }
      default:
        return undefined;
    }
  }

  private bestOf(operands: readonly Value[], from: number): CType | undefined {
    let best: CType | undefined;
    for (let index = from; index < operands.length; index++) {
      const type = this.knownType(operands[index]);

      if (rank(type) > rank(best)) best = type;
    }
    return best;
  }

  private numberType(value: Value): CType | undefined {
    const type = this.known[value.id];
    return type?.resolved.kind === "integer" && type.resolved !== BOOL ? type : undefined;
  }

  private sumType(sum: Value): CType | undefined {
    const [left, right] = sum.operands;
    if (sum.type.size === this.table.dataModel.pointerSize) {
      // The access that uses it looks into it, and nothing else will ask.
      if (this.uses.roles[sum.id] === UseRole.Address && this.uses.counts[sum.id] <= 2) return undefined;
      if (sum.op === Op.Sub && rank(this.knownType(right)) >= Rank.VoidPointer)
        return integerType(sum.type.size, true);
      const parts = new AddressParts(sum, this, true);
      if (parts.pointer !== undefined) {
        const type = parts.ownType();
        this.isExact[sum.id] = type === undefined ? 0 : 1;
        return type ?? pointerTo(charOf(this.table.dataModel), sum.type.size);
      }
    }
    return this.numberType(left) ?? this.numberType(right);
  }
}
