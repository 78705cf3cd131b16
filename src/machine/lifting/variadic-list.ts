// What the lifting of variadic functions shares, whatever a `va_list` holds.

import { baseOf, offsetOf } from "../../ir/analysis/addresses.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";

/** The `va_list` through which the IR reaches a function's unnamed arguments. It has no address until `start`. */
export class OwnList {
  /** The load of each field that is read, with the field's offset. */
  private readonly pointers = new Map<Value, number>();

  constructor(
    private readonly builder: Builder,
    private readonly size: number,
  ) {}

  pointerAt(field: number): Value {
    const { builder } = this;
    const { addressType } = builder.fn;
    const load = builder.emit(Op.Load, addressType, [builder.fn.undef(addressType)]);
    this.pointers.set(load, field);
    return load;
  }

  /** Once dead code is gone: starts the list below the rest of the frame, if it is needed, and says so. */
  start(): boolean {
    const { builder } = this;
    const { fn } = builder;
    const first = [...this.pointers.keys()].find(({ block }) => block !== null);
    if (first === undefined) return false;
    const word = fn.addressType.size;
    const list = Math.floor(fn.frame.objects[0].offset / word) * word - this.size;
    builder.before(first).emit(Op.VaStart, VOID, [fn.frameAddress(list)]);
    for (const [load, field] of this.pointers) load.operands[0] = fn.frameAddress(list + field);
    return true;
  }
}

/** Whether an operand is the address of a load or a store. */
export function isAccess({ op }: Value, index: number): boolean {
  return index === 0 && (op === Op.Load || op === Op.Store);
}

/** Replaces each frame address for which `target` gives a pointer and an offset from that. */
export function redirectFrame(
  builder: Builder,
  target: (offset: number, isAccessed: boolean) => readonly [Value, number] | undefined,
): void {
  for (const block of builder.fn.blocks)
    for (const user of block.instructions())
      for (const [index, { op, imm }] of user.operands.entries()) {
        const real = op === Op.Frame ? target(imm, isAccess(user, index)) : undefined;
        if (real === undefined) continue;
        builder.before(user.op === Op.Phi ? block.predecessors[index].terminator : user);
        user.operands[index] = builder.binaryWith(Op.Add, ...real);
      }
}

/**
 * `store` writes the field at `field` of a `va_list`. If the stores around it, between two calls, make that a fresh
 * one, they become a `vastart`.
 */
export function collapseList(
  builder: Builder,
  store: Value,
  field: number,
  size: number,
  isInitial: (field: number, value: Value) => boolean,
  isFresh: (initial: readonly { readonly field: number; readonly value: Value }[]) => boolean,
): void {
  const [base, fieldOffset] = split(store.operands[0]);
  const list = fieldOffset - field;
  let first = store;
  while (first.previous !== null && first.previous.op !== Op.Call) first = first.previous;
  const initial: { store: Value; field: number; value: Value }[] = [];
  for (let each: Value | null = first; each !== null && each.op !== Op.Call; each = each.next) {
    if (each.op !== Op.Store && each.op !== Op.Load) continue;
    const [otherBase, offset] = split(each.operands[0]);
    if (otherBase !== base || offset < list || offset >= list + size) continue;
    if (each.op === Op.Load || !isInitial(offset - list, each.operands[1])) break;
    initial.push({ store: each, field: offset - list, value: each.operands[1] });
  }
  if (!initial.some((each) => each.store === store) || !isFresh(initial)) return;
  builder.before(initial[0].store);
  const target = base === undefined ? builder.fn.frameAddress(list) : builder.binaryWith(Op.Add, base, list);
  builder.emit(Op.VaStart, VOID, [target]);
  for (const each of initial) each.store.block?.remove(each.store);
}

/** An address as a base and a constant. The frame has no base. */
function split(address: Value): [Value | undefined, number] {
  if (address.op === Op.Frame) return [undefined, address.imm];
  return [baseOf(address), offsetOf(address)];
}
