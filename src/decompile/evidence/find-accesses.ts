/** Which fields a function's instructions touch, as its C shows them. It follows the model's types, whoever made those. */
import { sumOfValue } from "../../ir/analysis/addresses.ts";
import { Op } from "../../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import { findRoute } from "../access/inference.ts";
import type { ResolvedAddress } from "../access/origins.ts";
import { resolveFunction } from "../index.ts";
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

/** A job for any thread. An access to a nested field is listed for each struct around it too. */
export function findAccesses(program: Program, entry: Address): FieldAccess[] {
  const resolved = resolveFunction(program, entry);
  if (resolved === undefined) return [];
  const { environment, uses } = resolved.variables;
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
  const found: FieldAccess[] = [];
  for (const instruction of uses.instructions) {
    const use = useOf(instruction);
    const { address } = instruction;
    if (use === undefined || address === NO_ADDRESS) continue;
    const { kinds, size } = use;
    const fields = new FieldSet();
    for (const { pointee, route } of byInstruction.get(instruction) ?? [])
      fields.addRoute(pointee, route, size);
    for (const operand of use.addresses) addThroughVariable(fields, operand, size);
    fields.forEach(environment.table, ({ id }, index) => {
      for (const kind of kinds) found.push({ definition: id, index, address, kind, size });
    });
  }
  return found;
}
