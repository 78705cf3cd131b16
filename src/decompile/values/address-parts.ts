import type { TypeTable } from "../../c/tree/type-table.ts";
import { type CType, isPointer } from "../../c/tree/types.ts";
import { sumOfValue } from "../../ir/analysis/addresses.ts";
import { chooseBase, Likelihood, Tie } from "../../ir/analysis/linear-address.ts";
import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { typeOfAddress, typeOfLoad } from "../access/inference.ts";
import type { Anchor } from "../environment.ts";

/** What is known of values so far. */
export interface KnownTypes {
  readonly table: TypeTable;
  knownType(value: Value): CType | undefined;
  /** Whether the model gives it a type, so that a sum is not looked into. */
  isDeclared(value: Value): boolean;
  anchor(leaf: Value): Anchor;
}

/** A linear address whose base is known to be a pointer, and the types that this leads to. */
export class AddressParts {
  readonly base: Value | undefined;
  /** The base's type. */
  readonly pointer: CType | undefined;
  readonly offset: number;
  readonly strides: number[] = [];

  /** With `isOwnSum`, the address itself is taken apart even if it has a declared type. */
  constructor(
    address: Value,
    private readonly known: KnownTypes,
    isOwnSum = false,
  ) {
    // The difference of two pointers is a number, in which neither is a base.
    const isOpen = (value: Value): boolean =>
      (isOwnSum && value === address) ||
      !(known.isDeclared(value) || (value.op === Op.Sub && isKnownPointer(value.operands[1], known)));
    const { offset, terms } = sumOfValue(address, isOpen);
    const likelihoodOf = (value: Value) =>
      isKnownPointer(value, known) ? Likelihood.Pointer : Likelihood.Never;
    const term = chooseBase(terms, likelihoodOf, Tie.First);
    const base = term?.index;
    const anchor = base && isAddressLeaf(base.op) ? known.anchor(base) : undefined;
    this.base = base;
    this.pointer = anchor?.pointer.type ?? (base && known.knownType(base));
    this.offset = offset + (anchor?.offset ?? 0);
    for (const other of terms) if (other !== term) this.strides.push(other.stride);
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
}

export function isKnownPointer(value: Value, known: KnownTypes): boolean {
  if (isAddressLeaf(value.op)) return true;
  const type = known.knownType(value);
  return type !== undefined && isPointer(type);
}
