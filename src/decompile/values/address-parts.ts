import type { TypeTable } from "../../c/tree/type-table.ts";
import { type CType, isPointer } from "../../c/tree/types.ts";
import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { typeOfAddress, typeOfLoad } from "../access/inference.ts";
import type { Anchor } from "../environment.ts";

const MAX_TERMS = 8;

/** What is known of values so far. */
export interface KnownTypes {
  readonly table: TypeTable;
  knownType(value: Value): CType | undefined;
  /** Whether the model gives it a type, so that a sum is not looked into. */
  isDeclared(value: Value): boolean;
  anchor(leaf: Value): Anchor;
}

/** An address as `base + offset + Σ stride · index`, and the types that this leads to. */
export class AddressParts {
  base: Value | undefined;
  /** The base's type. Without one, no term is known to be a pointer. */
  pointer: CType | undefined;
  private offset = 0;
  private readonly strides: number[] = [];
  private terms = 0;

  /** With `isOwnSum`, the address itself is taken apart even if it has a declared type. */
  constructor(
    address: Value,
    private readonly known: KnownTypes,
    isOwnSum = false,
  ) {
    this.add(address, 1, isOwnSum);
    if (this.strides.length > 1) this.strides.sort((a, b) => b - a);
  }

  /** The type of the field or element there that is most like `wanted`. */
  accessedType(wanted: CType): CType | undefined {
    return (
      this.pointer &&
      typeOfLoad(this.pointer, this.offset, this.strides, wanted.size, wanted, this.known.table)
    );
  }

  /** The address's own type, if something starts there. */
  ownType(): CType | undefined {
    return this.pointer && typeOfAddress(this.pointer, this.offset, this.strides, this.known.table);
  }

  private isPointer(value: Value): boolean {
    if (isAddressLeaf(value.op)) return true;
    const type = this.known.knownType(value);
    return type !== undefined && isPointer(type);
  }

  private add(term: Value, factor: number, isOwnSum: boolean): void {
    const { op, operands } = term;
    const isOpen = isOwnSum || (!this.known.isDeclared(term) && this.terms < MAX_TERMS);
    this.terms++;
    if (term.isSmallConstant) this.offset += term.imm * factor;
    else if (isOpen && (op === Op.Add || (op === Op.Sub && !this.isPointer(operands[1])))) {
      this.add(operands[0], factor, false);
      this.add(operands[1], op === Op.Add ? factor : -factor, false);
    } else if (isOpen && (op === Op.Mul || op === Op.Shl) && operands[1].isSmallConstant)
      this.strides.push(Math.abs(factor * multiplierOf(term)));
    else if (factor === 1 && this.base === undefined && this.isPointer(term)) this.setBase(term);
    else this.strides.push(1);
  }

  private setBase(base: Value): void {
    this.base = base;
    const anchor = isAddressLeaf(base.op) ? this.known.anchor(base) : undefined;
    this.pointer = anchor?.pointer.type ?? this.known.knownType(base);
    this.offset += anchor?.offset ?? 0;
  }
}

/** What a term is known to be a multiple of. */
export function multiplierOf({ op, operands, imm }: Value): number {
  if (op === Op.Const) return imm;
  if ((op !== Op.Mul && op !== Op.Shl) || operands[1].op !== Op.Const) return 1;
  return op === Op.Mul ? operands[1].imm : 2 ** operands[1].imm;
}
