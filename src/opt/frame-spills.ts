/**
 * Finds the slots that a register allocator made. An optimiser never loads from a variable what it has just stored or
 * loaded there, but spill code is added after it has run:
 *
 *     mov [rsp+8], rax
 *     ...                  ; no call, and no store through a pointer
 *     mov rcx, [rsp+8]
 *
 * Where registers have run out, it is also the allocator that uses one slot for values of two sizes, or keeps the
 * address of another local there.
 */
import type { Block } from "../ir/block.ts";
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import { accessedType } from "./frame-slots.ts";

/** How many earlier accesses a block takes over from the one before it. */
const MAX_INHERITED = 32;
/** A pointer into its own struct, such as a short string's, mostly leads no further than this. */
const MAX_OWN_DISTANCE = 16;

/** The offsets of such slots. `order` is a reverse post-order of code that is as it was lifted. */
export function findSpills(order: readonly Block[], isCrowded: boolean): Set<number> {
  const spills = new Set<number>();
  /** By block ID: the accesses since anything else could have changed their slots. */
  const recentAtEnd: Value[][] = [];
  const sizesStored = new Map<number, number>();
  for (const block of order) {
    const inherited = block.predecessors.length === 1 ? recentAtEnd[block.predecessors[0].id] : undefined;
    const recent = inherited?.slice(-MAX_INHERITED) ?? [];
    for (let value = block.first; value !== null && value.op < Op.Jump; value = value.next) {
      const isAccess = value.op === Op.Load || value.op === Op.Store;
      if (isAccess && value.operands[0].op === Op.Frame && !value.isVolatile) {
        const [{ imm: offset }, stored] = value.operands;
        if (value.op === Op.Load && repeats(value, recent)) spills.add(offset);
        if (isCrowded && stored !== undefined && stored.op !== Op.Const && stored.type.size <= 8) {
          const isShared = (sizesStored.get(offset) ?? stored.type.size) !== stored.type.size;
          if (isShared || (stored.op === Op.Frame && stored.imm > offset + MAX_OWN_DISTANCE))
            spills.add(offset);
          sizesStored.set(offset, stored.type.size);
        }
        if (recent.push(value) > 2 * MAX_INHERITED) recent.splice(0, MAX_INHERITED);
      } else if (value.hasEffect) recent.length = 0;
    }
    recentAtEnd[block.id] = recent;
  }
  return spills;
}

function repeats({ operands: [slot], type, address }: Value, recent: readonly Value[]): boolean {
  const last = recent.findLast((access) => {
    const distance = access.operands[0].imm - slot.imm;
    return distance < type.size && -distance < accessedType(access).size;
  });
  return last?.operands[0] === slot && accessedType(last) === type && last.address !== address;
}
