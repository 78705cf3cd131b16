/**
 * Gives values the C types that make casts rare. Types flow forwards from parameters, calls, globals and
 * the fields that are loaded; where none arrives, the uses decide. No choice here changes behaviour.
 */
import { isAddressLeaf, isComparison, isSignedComparison, Op } from "../../../ir/opcodes.ts";
import type { Value } from "../../../ir/value.ts";
import { typeOfAddress, typeOfLoad } from "../../access/inference.ts";
import {
  BOOL,
  CHAR,
  type CType,
  I64,
  isInteger,
  isPointer,
  isSigned,
  pointeeOf,
  pointerTo,
 qualifiersOf,
  U8,
  U64,
  unqualified,
  VOID,
} from "../../tree/types.ts";
import type { TypeTable } from "../../tree/type-table.ts";
import type { Binding } from "../emit/binding.ts";
import type { Anchor } from "../environment.ts";
import { defaultType, holds, plainType } from "./machine-types.ts";
import { Role, type Uses } from "./uses.ts";

export interface TypeSources {
  readonly own: Binding;
  readonly table: TypeTable;
  anchor(leaf: Value): Anchor;
  /** `pointer` is the type found for the callee's address. */
  bindingOf(call: Value, pointer: CType | undefined): Binding;
  /** The type that the model gives a value. */
  declared(value: Value): CType | undefined;
}

const VOID_POINTER = pointerTo(VOID);
const BYTE_POINTER = pointerTo(CHAR);
const MAX_TERMS = 8;

/** How much a type says: of two candidates, the higher one wins. */
export function rank(type: CType | undefined): number {
  if (type === undefined) return 0;
  if (type === U64 || type === I64) return 1;
  const pointee = pointeeOf(type)?.resolved;
  if (pointee === undefined) return type.kind === "integer" ? 2 : 3;
  return pointee.kind === "void" ? 4 : pointee.kind === "integer" ? 5 : 6;
}

export class Inference {
  /** By ID: the type that a value has by its origin, and the one that its uses ask for. */
  private readonly known: (CType | undefined)[];
  private readonly wanted: (CType | undefined)[];
  private readonly isDeclared: Uint8Array;
  private readonly isWrittenThrough: Uint8Array;
  /** By ID: signed uses less unsigned ones. */
  private readonly signs: Int32Array;
  /** By ID: whether a sum is the address of something that has a type. */
  private readonly isExact: Uint8Array;
  /** The last address taken apart. */
  private base: Value | undefined;
  private offset = 0;
  private strides: number[] = [];
  private terms = 0;

  constructor(
    parameters: readonly Value[],
    private readonly uses: Uses,
    private readonly sources: TypeSources,
  ) {
    const count = uses.counts.length;
    this.known = new Array(count);
    this.wanted = new Array(count);
    this.isDeclared = new Uint8Array(count);
    this.isWrittenThrough = new Uint8Array(count);
this.signs = new Int32Array(count);
    this.isExact = new Uint8Array(count);
    const { instructions } = uses;
    sources.own.parameters.forEach((pieces, position) => {
      if (pieces.length === 1) this.declare(parameters[pieces[0].index], sources.own.type.parameters[position]);
    });
    for (const value of instructions) {
      this.declare(value, sources.declared(value));
      this.infer(value);
    }
    for (let index = instructions.length - 1; index >= 0; index--) this.askOfOperands(instructions[index]);
    for (const value of instructions) this.infer(value);
  }

  /** The type that a value has by its origin, if it has one. */
  knownType(value: Value): CType | undefined {
    return this.known[value.id];
  }

  /** The best type for one value. */
  typeOf(value: Value): CType {
    const sign = this.signs[value.id];
    return this.known[value.id] ?? this.wanted[value.id] ?? (sign === 0 ? defaultType(value.type) : plainType(value.type, sign > 0));
  }

  /** The best type for a variable that holds all these values. */
  typeOfAll(members: readonly Value[]): CType {
    let best: CType | undefined;
    let sign = 0;
    for (const { id } of members) {
      const known = this.known[id];
      if (known !== undefined && this.isDeclared[id] === 1 && (known.resolved !== BOOL || members.length === 1)) return known;
      if (rank(known) > rank(best)) best = known;
      sign += this.signs[id];
    }
    for (const { id } of members) if (best === undefined || (rank(best) === 1 && rank(this.wanted[id]) > 1)) best = this.wanted[id] ?? best;
    const { type, op } = members[0];
    const pointee = best && pointeeOf(best);
    if (pointee !== undefined && qualifiersOf(pointee) !== 0 && members.some(({ id }) => this.isWrittenThrough[id] === 1))
      return pointerTo(unqualified(pointee));
    // Only a call's own result is sure to be 0 or 1.
    if (best?.resolved === BOOL && type.isInteger && (members.length > 1 || op !== Op.Call)) return U8;
    const isPlain = best === undefined || (rank(best) <= 2 && isInteger(best) && best.size >= 4);
    if (isPlain && sign !== 0) return plainType(type, sign > 0);
    return best ?? defaultType(type);
  }

  isWellTyped(address: Value): boolean {
    return this.isExact[address.id] === 1;
  }

  private declare(value: Value, type: CType | undefined): void {
    if (type === undefined || !holds(type, value.type)) return;
    this.known[value.id] = unqualified(type);
    this.isDeclared[value.id] = 1;
  }

  private infer(value: Value): void {
    const { id } = value;
    if (value.type.size === 0) return;
    for (const operand of value.operands) if (isAddressLeaf(operand.op)) this.typeLeaf(operand);
    let type = this.origin(value);
    if (this.isDeclared[id] === 1) return;
    const wanted = this.wanted[id];
    if (rank(wanted) >= 4 && rank(type) <= 4 && rank(wanted) > rank(type)) type = wanted;
    this.known[id] = type !== undefined && holds(type, value.type) ? unqualified(type) : undefined;
  }

  private typeLeaf(leaf: Value): void {
    if (this.known[leaf.id] !== undefined) return;
    const { pointer, offset } = this.sources.anchor(leaf);
    const isFunction = pointeeOf(pointer.type)?.resolved.kind === "function";
    this.known[leaf.id] = isFunction ? pointer.type : (typeOfAddress(pointer.type, offset, []) ?? BYTE_POINTER);
  }

  private origin(value: Value): CType | undefined {
    const { operands } = value;
    switch (value.op) {
      case Op.Load:
        return this.accessedType(operands[0], this.wanted[value.id] ?? defaultType(value.type));
      case Op.Call: {
        const { type, result } = this.sources.bindingOf(value, this.known[operands[0].id]);
        return result.length === 1 ? type.result : undefined;
      }
      case Op.Alloca:
        return VOID_POINTER;
      case Op.Phi:
        return this.bestOf(operands, 0);
      case Op.Select:
        return this.bestOf(operands, 1);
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
        const signed = value.op === Op.SDiv || value.op === Op.SRem || value.op === Op.AShr;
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
      const type = this.known[operands[index].id];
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
    if (sum.type.size === 8) {
      if (sum.op === Op.Sub && this.isPointer(right)) return I64;
      const pointer = this.takeApart(sum, true);
      if (pointer !== undefined) {
        const type = typeOfAddress(pointer, this.offset, this.strides, this.sources.table);
        this.isExact[sum.id] = type === undefined ? 0 : 1;
        return type ?? BYTE_POINTER;
      }
    }
    return this.numberType(left) ?? this.numberType(right);
  }

  private isPointer(value: Value): boolean {
    const type = this.known[value.id];
    return type !== undefined && isPointer(type);
  }

  private accessedType(address: Value, type: CType): CType | undefined {
    const pointer = this.takeApart(address, false);
    return pointer && typeOfLoad(pointer, this.offset, this.strides, type.size, type, this.sources.table);
  }

  /** Splits an address into `base`, `offset` and `strides`, and gives the base's type if it is a pointer. */
  private takeApart(address: Value, isOwnSum: boolean): CType | undefined {
    this.base = undefined;
    this.offset = 0;
    this.strides = [];
    this.terms = 0;
    this.addTerm(address, 1, isOwnSum);
    const base = this.base as Value | undefined;
    if (base === undefined) return undefined;
    if (this.strides.length > 1) this.strides.sort((a, b) => b - a);
    if (!isAddressLeaf(base.op)) return this.known[base.id];
    const { pointer, offset } = this.sources.anchor(base);
    this.offset += offset;
    return pointer.type;
  }

  private addTerm(term: Value, factor: number, isOwnSum: boolean): void {
    const { op, operands } = term;
    const isOpen = isOwnSum || (this.isDeclared[term.id] === 0 && this.terms < MAX_TERMS);
    this.terms++;
    if (term.isSmallConstant) this.offset += term.imm * factor;
    else if (isOpen && (op === Op.Add || (op === Op.Sub && !this.isPointer(operands[1])))) {
      this.addTerm(operands[0], factor, false);
      this.addTerm(operands[1], op === Op.Add ? factor : -factor, false);
    } else if (isOpen && (op === Op.Mul || op === Op.Shl) && operands[1].isSmallConstant)
      this.strides.push(Math.abs(factor * (op === Op.Mul ? operands[1].imm : 2 ** operands[1].imm)));
    else if (factor === 1 && this.base === undefined && (isAddressLeaf(op) || this.isPointer(term))) this.base = term;
    else this.strides.push(1);
  }

  private want(value: Value, type: CType | undefined): void {
    if (type === undefined || value.op === Op.Const || !holds(type, value.type)) return;
    if (rank(type) > rank(this.wanted[value.id])) this.wanted[value.id] = unqualified(type);
  }

  private askOfOperands(user: Value): void {
    const { op, operands } = user;
    const [first, second] = operands;
    if (op === Op.Load) this.askOfAddress(first, this.typeOf(user));
    else if (op === Op.Store) {
      this.want(second, this.accessedType(first, this.typeOf(second)));
      if (this.base !== undefined) this.isWrittenThrough[this.base.id] = 1;
      this.askOfAddress(first, this.typeOf(second));
    } else if (op === Op.Call) {
      const { type, parameters } = this.sources.bindingOf(user, this.known[first.id]);
      for (let position = 0; position < parameters.length; position++)
        if (parameters[position].length === 1)
          this.want(operands[parameters[position][0].index + 1], type.parameters[position]);
    } else if (op === Op.Return) {
      if (operands.length === 1) this.want(first, this.sources.own.type.result);
    } else if (op === Op.Phi || op === Op.Select) {
      const type = this.known[user.id] ?? this.wanted[user.id];
      for (let index = op === Op.Phi ? 0 : 1; index < operands.length; index++) this.want(operands[index], type);
    } else if (isComparison(op)) {
      this.want(first, this.known[second.id]);
      this.want(second, this.known[first.id]);
      if (op !== Op.Eq && op !== Op.Ne) this.vote(user, 2, isSignedComparison(op));
    } else if (op === Op.SDiv || op === Op.SRem || op === Op.UDiv || op === Op.URem)
      this.vote(user, 2, op === Op.SDiv || op === Op.SRem);
    else if (op === Op.SExt || op === Op.AShr || op === Op.SToF) this.vote(user, 1, true);
    else if (op === Op.ZExt || op === Op.LShr || op === Op.UToF) this.vote(user, 1, false);
  }

  private vote({ operands }: Value, count: number, signed: boolean): void {
    for (let index = 0; index < count; index++) this.signs[operands[index].id] += signed ? 1 : -1;
  }

  /** An untyped value that is dereferenced points to what is read there, or else to bytes. */
  private askOfAddress(address: Value, accessed: CType): void {
    if (rank(this.known[address.id]) > 4 || isAddressLeaf(address.op)) return;
    let base = address;
    let isElement = true;
    for (let depth = 0; base.op === Op.Add && depth < MAX_TERMS; depth++) {
      const [left, right] = base.operands;
      const [rest, term] = strideOf(left) > 1 || this.isPointer(right) ? [right, left] : [left, right];
      const stride = strideOf(term);
      // Of two plain terms, either may be the pointer.
      if (stride === 1 && term.op !== Op.Const && !isExtended(term) && !this.isPointer(rest)) return;
      isElement &&= stride % accessed.size === 0;
      base = rest;
    }
    if ((this.uses.roles[base.id] & Role.Address) === 0 || rank(this.known[base.id]) > 4) return;
    this.want(base, isElement ? pointerTo(accessed) : BYTE_POINTER);
  }
}

function isExtended({ op }: Value): boolean {
  return op === Op.SExt || op === Op.ZExt;
}

/** What a term is known to be a multiple of. */
function strideOf(term: Value): number {
  if (term.op === Op.Const) return term.imm;
  const factor = term.operands[1];
  if (term.op === Op.Mul && factor.op === Op.Const) return factor.imm;
  return term.op === Op.Shl && factor.op === Op.Const ? 2 ** factor.imm : 1;
}
