/** What the uses of each value ask of its type. Users come first, so a phi passes on what is asked of it. */

import { type CType, charOf, pointerTo, unqualified } from "../../c/tree/types.ts";
import { sumOfValue } from "../../ir/analysis/addresses.ts";
import { chooseBase, Likelihood, Tie } from "../../ir/analysis/linear-address.ts";
import { isAddressLeaf, isComparison, isDivision, isSignedComparison, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Binding } from "../emit/binding.ts";
import { AddressParts, isKnownPointer, type KnownTypes } from "./address-parts.ts";
import { holds } from "./machine-types.ts";
import { Rank, rank } from "./rank.ts";

export interface DemandSources extends KnownTypes {
  readonly resultType: CType;
  typeOf(value: Value): CType;
  bindingOf(call: Value): Binding;
}

/** All tables are by ID. */
export class Demands {
  readonly types: (CType | undefined)[];
  /** Signed uses less unsigned ones. */
  readonly signs: Int32Array;
  readonly isWrittenThrough: Uint8Array;
  /** Whether it is extended, multiplied, divided or given a sign, as no pointer is. */
  readonly isNumber: Uint8Array;

  constructor(
    count: number,
    private readonly sources: DemandSources,
  ) {
    this.types = new Array(count);
    this.signs = new Int32Array(count);
    this.isWrittenThrough = new Uint8Array(count);
    this.isNumber = new Uint8Array(count);
  }

  askOfOperands(user: Value): void {
    const { op, operands } = user;
    const { sources } = this;
    const first = operands[0];
    if (op === Op.ZExt || op === Op.SExt) this.isNumber[user.id] = 1;
    if (op === Op.SToF || op === Op.UToF || op === Op.Shl || op === Op.Xor || op === Op.AShr)
      this.isNumber[first.id] = 1;
    if (isSignedComparison(op)) for (const { id } of operands) this.isNumber[id] = 1;
    if (op === Op.Load || op === Op.Store) this.askOfAccess(user);
    else if (op === Op.Call) {
      const { type, parameters } = sources.bindingOf(user);
      for (let position = 0; position < parameters.length; position++)
        if (parameters[position].length === 1)
          this.want(operands[parameters[position][0].index + 1], type.parameters[position]);
    } else if (op === Op.Return) {
      if (operands.length === 1) this.want(first, sources.resultType);
    } else if (op === Op.Phi || op === Op.Select) {
      if (operands.some((input) => input.op === Op.ZExt || input.op === Op.SExt)) this.isNumber[user.id] = 1;
      const type = sources.knownType(user) ?? this.types[user.id];
      for (let index = op === Op.Phi ? 0 : 1; index < operands.length; index++)
        this.want(operands[index], type);
    } else if (isComparison(op)) {
      this.want(first, sources.knownType(operands[1]));
      this.want(operands[1], sources.knownType(first));
      if (op !== Op.Eq && op !== Op.Ne) this.vote(user, 2, isSignedComparison(op));
    } else if (op === Op.Mul || isDivision(op)) {
      for (const { id } of operands) this.isNumber[id] = 1;
      if (op !== Op.Mul) this.vote(user, 2, op === Op.SDiv || op === Op.SRem);
    } else if (op === Op.SExt || op === Op.AShr || op === Op.SToF) this.vote(user, 1, true);
    else if (op === Op.ZExt || op === Op.LShr || op === Op.UToF) this.vote(user, 1, false);
  }

  private want(value: Value, type: CType | undefined): void {
    if (type === undefined || value.op === Op.Const || !holds(type, value.type)) return;
    if (rank(type) > rank(this.types[value.id])) this.types[value.id] = unqualified(type);
  }

  private vote({ operands }: Value, count: number, signed: boolean): void {
    for (let index = 0; index < count; index++) this.signs[operands[index].id] += signed ? 1 : -1;
  }

  private askOfAccess(access: Value): void {
    const { sources } = this;
    const [address, stored] = access.operands;
    const accessed = sources.typeOf(access.op === Op.Load ? access : stored);
    const parts = new AddressParts(address, sources);
    if (access.op === Op.Store) {
      if (stored.op !== Op.Const) this.want(stored, parts.accessedType(accessed));
      if (parts.base !== undefined) this.isWrittenThrough[parts.base.id] = 1;
    }
    if (rank(parts.pointer) <= Rank.VoidPointer) this.askOfUntyped(address, accessed);
  }

  /** An untyped value that is dereferenced points to what is read there, or else to bytes. */
  private askOfUntyped(address: Value, accessed: CType): void {
    // A difference mostly gets a variable, and it is that which should have the type.
    const { offset, terms } = sumOfValue(address, ({ op }) => op !== Op.Sub);
    // Of two pointers, the first has led to no type, so the other is tried.
    const base = chooseBase(
      terms.toReversed(),
      (value) => {
        if (value.op === Op.SExt || value.op === Op.ZExt) return Likelihood.Never;
        return isKnownPointer(value, this.sources) ? Likelihood.Pointer : Likelihood.Unknown;
      },
      Tie.First,
    );
    if (base === undefined || isAddressLeaf(base.index.op)) return;
    const { size } = accessed;
    const isElement = offset % size === 0 && terms.every((term) => term === base || term.stride % size === 0);
    this.want(
      base.index,
      pointerTo(isElement ? accessed : charOf(this.sources.table.dataModel), address.type.size),
    );
  }
}
