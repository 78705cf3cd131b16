// What registers and stack slots are known to hold of an address, carried through a function's joins.
import type { Address } from "../support/address.ts";
import { isCall, type MachineInstruction } from "./architecture.ts";

/** What a register or a slot of the stack is known to hold. */
export type Known =
  /** A distance that the linker filled in. Paths may bring several, and NaN stands for any other value. */
  | { readonly kind: "offset"; readonly values: readonly number[] }
  /**
   * - `base`: what offsets are added to, such as the GOT. No variable of the program holds it, so one path that brings it is enough.
   * - `page`: the upper bits of an address. A spent one may lie where a variable is not yet set, so all paths must bring it.
   * - `label`: the address in code that the instruction at `value` takes, from which the base is found.
   * - `address`: a fixed address.
   * - `pointer`: what the loader writes to the slot at this address.
   * - `stack`: a place in the stack, by an arbitrary numbering.
   * - `stray`: a sum of which only the base or only the offset is known.
   */
  | {
      readonly kind: "base" | "page" | "label" | "address" | "pointer" | "stack" | "stray";
      readonly value: number;
    };

export const STRAY: Known = { kind: "stray", value: 0 };
const MAX_OFFSETS = 64;

/** One function's code, as far as it is known. */
export interface MachineFlowGraph {
  readonly entry: Address;
  blockAt(
    start: Address,
  ):
    | { readonly instructions: readonly MachineInstruction[]; readonly successors: readonly Address[] }
    | undefined;
  /** Where an exception from the call at an address lands. */
  handlerOf(call: Address): Address | undefined;
}

export class KnownValues {
  constructor(
    readonly registers = new Map<number, Known>(),
    /** By their place in the stack. */
    readonly slots = new Map<number, Known>(),
  ) {}

  set(register: number, value: Known | undefined): void {
    if (value === undefined) this.registers.delete(register);
    else this.registers.set(register, value);
  }

  forgetSlots(start: number, size: number, wordSize: number): void {
    for (const place of this.slots.keys())
      if (place > start - wordSize && place < start + size) this.slots.delete(place);
  }

  copy(): KnownValues {
    return new KnownValues(new Map(this.registers), new Map(this.slots));
  }

  /** Returns whether that changed anything. */
  merge(other: KnownValues): boolean {
    return [mergeInto(this.registers, other.registers), mergeInto(this.slots, other.slots)].includes(true);
  }
}

function mergeInto(values: Map<number, Known>, others: ReadonlyMap<number, Known>): boolean {
  let isChanged = false;
  for (const key of new Set([...values.keys(), ...others.keys()])) {
    const joined = join(values.get(key), others.get(key));
    if (joined === values.get(key)) continue;
    isChanged = true;
    if (joined === undefined) values.delete(key);
    else values.set(key, joined);
  }
  return isChanged;
}

/** What holds either of two values. It is `left` itself if `right` adds nothing. */
export function join(left: Known | undefined, right: Known | undefined): Known | undefined {
  for (const kind of ["base", "offset", "stray"]) {
    if (left?.kind !== kind && right?.kind !== kind) continue;
    if (kind !== "offset") return left?.kind === kind ? left : right;
    const [known, added] = [left, right].map((each) => (each?.kind === kind ? each.values : [Number.NaN]));
    const values = [...new Set([...known, ...added])].slice(0, MAX_OFFSETS);
    return left?.kind === kind && values.length === known.length ? left : { kind, values };
  }
  const isSame = left && right && "value" in left && "value" in right && left.value === right.value;
  return isSame && left.kind === right.kind ? left : undefined;
}

/** Runs `step` on the instructions until nothing changes. Its last run on each sees what holds on all paths. */
export function followValues(
  graph: MachineFlowGraph,
  atEntry: KnownValues,
  step: (instruction: MachineInstruction, values: KnownValues) => void,
): void {
  const atStart = new Map([[graph.entry, atEntry]]);
  const pending = new Set([graph.entry]);
  const flowTo = (start: Address | undefined, values: KnownValues) => {
    if (start === undefined) return;
    const known = atStart.get(start);
    if (known === undefined) atStart.set(start, values.copy());
    if (known === undefined || known.merge(values)) pending.add(start);
  };
  for (const start of pending) {
    pending.delete(start);
    const block = graph.blockAt(start);
    const values = atStart.get(start)?.copy();
    if (block === undefined || values === undefined) continue;
    for (const instruction of block.instructions) {
      step(instruction, values);
      if (isCall(instruction)) flowTo(graph.handlerOf(instruction.address), values);
    }
    for (const successor of block.successors) flowTo(successor, values);
  }
}
