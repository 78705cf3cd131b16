/** Tells accesses apart by their addresses alone. */
import { isAddressLeaf, Op } from "../opcodes.ts";
import { hasConstant, same } from "../rules/facts.ts";
import type { Value } from "../value.ts";

/** The address, less any constant that is added to it. */
export function baseOf(address: Value): Value {
  return hasConstant(address, Op.Add) && address.operands[1].isSmallConstant ? address.operands[0] : address;
}

function offsetOf(address: Value): number {
  const base = baseOf(address);
  return (base === address ? 0 : address.operands[1].imm) + (isAddressLeaf(base.op) ? base.imm : 0);
}

export function areDisjoint(load: Value, store: Value): boolean {
  const [read] = load.operands;
  const [written, stored] = store.operands;
  const readBase = baseOf(read);
  const writtenBase = baseOf(written);
  if (isAddressLeaf(readBase.op) && isAddressLeaf(writtenBase.op)) {
    if (readBase.op !== writtenBase.op) return readBase.op === Op.Frame || writtenBase.op === Op.Frame;
    // Two imported names may be one symbol.
    if (readBase.payload !== writtenBase.payload) return false;
  } else if (!same(readBase, writtenBase)) return false;
  const distance = offsetOf(written) - offsetOf(read);
  return distance >= load.type.size || -distance >= stored.type.size;
}
