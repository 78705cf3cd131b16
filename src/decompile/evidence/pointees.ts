import type { TypeDefinition } from "../../../generated/typescript/model.ts";
import { pointeeOf } from "../../c/tree/types.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import { resolveFunction } from "../index.ts";
import { AddressParts } from "../values/address-parts.ts";

/** An address, as an offset into an object of some type. */
export interface Pointee {
  readonly type: TypeDefinition;
  readonly offset: number;
}

/** By instruction: where the last value that it defines points, by the types that the C gives values. */
export function findPointees(program: Program, entry: Address): Map<Address, Pointee> {
  const pointees = new Map<Address, Pointee>();
  const variables = resolveFunction(program, entry)?.variables;
  if (variables === undefined) return pointees;
  const { types, uses } = variables;
  const pointeeAt = (value: Value): Pointee | undefined => {
    const parts = value.op === Op.Add || value.op === Op.Sub ? new AddressParts(value, types) : undefined;
    const pointee = pointeeOf(parts?.pointer ?? types.typeOf(value));
    const type = pointee && types.table.definitionOf(pointee.resolved);
    return type && { type, offset: parts?.pointer ? parts.offset : 0 };
  };
  for (const value of uses.instructions) {
    const pointee = value.op === Op.Phi || !value.type.isInteger ? undefined : pointeeAt(value);
    if (pointee !== undefined) pointees.set(value.address, pointee);
  }
  return pointees;
}
