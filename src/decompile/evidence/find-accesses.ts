/** Which fields a function's instructions touch, as its C shows them. It follows the model's types, whoever made those. */
import type { Binary, StructField, UnionField } from "../../../generated/typescript/model.ts";
import { pointeeOf } from "../../c/tree/types.ts";
import { sumOfValue } from "../../ir/analysis/addresses.ts";
import { Op } from "../../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import { findRoute } from "../access/inference.ts";
import type { ResolvedAddress } from "../access/origins.ts";
import type { ResolvedFunction } from "../function-tree.ts";
import { resolveFunction } from "../index.ts";
import { AddressParts } from "../values/address-parts.ts";
import { FieldSet } from "./fields.ts";

export interface FieldAccess {
  readonly definition: bigint;
  /** The field's position in the definition. */
  readonly index: number;
  readonly address: Address;
  readonly kind: "Read" | "Write" | "Address";
  readonly size: number;
}

interface Use {
  readonly kinds: readonly FieldAccess["kind"][];
  readonly size: number;
  readonly addresses: readonly Value[];
}

function useOf({ op, operands, type }: Value): Use | undefined {
  const addresses = operands.slice(0, 1);
  if (op === Op.Load) return { kinds: ["Read"], size: type.size, addresses };
  if (op === Op.Store) return { kinds: ["Write"], size: operands[1].type.size, addresses };
  if (op >= Op.AtomicExchange && op <= Op.CompareExchange)
    return { kinds: ["Read", "Write"], size: type.size, addresses };
  return op === Op.Call ? { kinds: ["Address"], size: 0, addresses: operands.slice(1) } : undefined;
}

/** The blocks that an instruction copies or fills, and the addresses that it stores or returns. */
function unspelledUsesOf({ op, operands, imm }: Value): Use[] {
  if (op === Op.Store || op === Op.Return)
    return [{ kinds: ["Address"], size: 0, addresses: operands.slice(op === Op.Store ? 1 : 0) }];
  if (op !== Op.MemCopy && op !== Op.MemFill) return [];
  const [to, from, count] = operands;
  const element = op === Op.MemCopy ? imm : from.type.size;
  const size = element * (count.isSmallConstant && count.imm > 0 && count.imm < 2 ** 24 ? count.imm : 1);
  const written: Use = { kinds: ["Write"], size, addresses: [to] };
  return op === Op.MemFill ? [written] : [written, { kinds: ["Read"], size, addresses: [from] }];
}

/** A job for any thread. An access to a nested field is listed for each struct around it too. */
export function findAccesses(program: Program, entry: Address): FieldAccess[] {
  const resolved = resolveFunction(program, entry);
  return resolved === undefined ? [] : [...accessesOf(resolved).values()].flat();
}

export function fieldOf(model: Binary, { definition, index }: FieldAccess): StructField | UnionField {
  const record = model.definition(definition);
  return present(record && "fields" in record ? record.fields.at(index) : undefined, "an accessed field");
}

/** By instruction. */
export function accessesOf(resolved: ResolvedFunction): Map<Value, FieldAccess[]> {
  const { environment, uses, types } = resolved.variables;
  const { pointerSize } = environment.table.dataModel;
  const byInstruction = new Map<Value, ResolvedAddress[]>();
  for (const each of resolved.addresses)
    byInstruction.set(each.instruction, [...(byInstruction.get(each.instruction) ?? []), each]);
  const heldAddress = (value: Value) =>
    value.op === Op.Add || value.op === Op.Sub ? byInstruction.get(value)?.[0] : undefined;
  /** After `q = &p->count`, what uses `q` uses that field. */
  const addThroughVariable = (fields: FieldSet, address: Value, size: number): void => {
    const { offset, terms } = sumOfValue(address, (value) => heldAddress(value) === undefined);
    for (const term of terms) {
      const held = term.stride === 1 ? heldAddress(term.index) : undefined;
      if (held === undefined) continue;
      const { pointee, target } = held;
      const strides = [...target.strides, ...terms.flatMap((other) => (other === term ? [] : other.stride))];
      const moved = {
        offset: target.offset + offset,
        strides,
        size,
        type: size === 0 ? target.type : undefined,
      };
      const route = findRoute(pointee, moved, environment.table);
      if (route !== undefined) fields.addRoute(pointee, route, size);
    }
  };
  /** An address that no dereference or argument spells, such as one that is stored. */
  const addByTypes = (fields: FieldSet, address: Value, size: number): void => {
    const { pointer, offset, strides } = new AddressParts(address, types);
    const pointee = pointer && pointeeOf(pointer);
    // A pointer to a struct is no use of its first field.
    if (pointee === undefined || (size === 0 && offset === 0)) return;
    const route = findRoute(pointee, { offset, strides, size, type: undefined }, environment.table);
    if (route !== undefined) fields.addRoute(pointee, route, size);
  };
  const found = new Map<Value, FieldAccess[]>();
  for (const instruction of uses.instructions) {
    const { address } = instruction;
    if (address === NO_ADDRESS) continue;
    const accesses: FieldAccess[] = [];
    const note = (fields: FieldSet, kinds: Use["kinds"], size: number): void =>
      fields.forEach(environment.table, ({ id }, index) => {
        for (const kind of kinds) accesses.push({ definition: id, index, address, kind, size });
      });
    const use = useOf(instruction);
    if (use !== undefined) {
      const fields = new FieldSet();
      for (const { pointee, route } of byInstruction.get(instruction) ?? [])
        fields.addRoute(pointee, route, use.size);
      for (const operand of use.addresses) addThroughVariable(fields, operand, use.size);
      note(fields, use.kinds, use.size);
    }
    for (const { kinds, size, addresses } of unspelledUsesOf(instruction)) {
      const fields = new FieldSet();
      for (const operand of addresses)
        if (operand.type.size === pointerSize) addByTypes(fields, operand, size);
      note(fields, kinds, size);
    }
    if (accesses.length > 0) found.set(instruction, accesses);
  }
  return found;
}
