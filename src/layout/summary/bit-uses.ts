// Which bits of each integer in memory the code looks at or changes.
import type { Block } from "../../ir/block.ts";
import { Op } from "../../ir/opcodes.ts";
import { same } from "../../ir/rules/facts.ts";
import type { Value } from "../../ir/value.ts";
import { lowMask, runsOf } from "../../support/bits.ts";
import { BitUse } from "./summary.ts";

/** Some bits of a load, moved up by `shift`. */
interface View {
  readonly load: Value;
  /** In the load's own positions. */
  readonly mask: bigint;
  readonly shift: number;
  readonly isSigned: boolean;
}

/** `access` is a load or a store, and `start` counts from its first bit. */
type Note = (access: Value, start: number, width: number, use: BitUse) => void;

const WIDEST = 8;
const WIDEST_INSERTION = 32;

const MASKS = Array.from({ length: WIDEST + 1 }, (_, size) => lowMask(size * 8));

const allOf = ({ type }: Value): bigint => MASKS[type.size];
const isInteger = ({ type }: Value): boolean => !type.isFloat && type.size <= WIDEST;
const byConstant = ({ op, operands }: Value, wanted: Op): boolean =>
  op === wanted && operands[1].op === Op.Const;

function viewOf(value: Value): View | undefined {
  const { op, operands } = value;
  if (op === Op.Load)
    return isInteger(value) ? { load: value, mask: allOf(value), shift: 0, isSigned: false } : undefined;
  const isShift = op === Op.Shl || op === Op.LShr || op === Op.AShr;
  const isResize = op === Op.ZExt || op === Op.SExt || op === Op.Trunc;
  const inner =
    isResize || ((isShift || op === Op.And) && byConstant(value, op)) ? viewOf(operands[0]) : undefined;
  if (inner === undefined || !isInteger(value)) return undefined;
  const shift = inner.shift + (isShift ? operands[1].imm * (op === Op.Shl ? 1 : -1) : 0);
  const kept = op === Op.And ? operands[1].bits : allOf(value);
  const isSigned = op === Op.AShr || (inner.isSigned && op !== Op.And && op !== Op.LShr);
  return { load: inner.load, mask: inner.mask & (kept >> BigInt(shift)), shift, isSigned };
}

/** Takes `*p = *p & kept | constant | computed` apart. */
function readUpdate(address: Value, stored: Value): { kept: bigint; set: bigint; isComputed: boolean } {
  const view = viewOf(stored);
  if (view?.shift === 0 && same(view.load.operands[0], address))
    return { kept: view.mask, set: 0n, isComputed: false };
  if (stored.op === Op.Const) return { kept: 0n, set: stored.bits, isComputed: false };
  if (stored.op === Op.Trunc && isInteger(stored.operands[0])) return readUpdate(address, stored.operands[0]);
  if (stored.op !== Op.Or) return { kept: 0n, set: 0n, isComputed: true };
  const [left, right] = stored.operands.map((side) => readUpdate(address, side));
  return {
    kept: left.kept | right.kept,
    set: left.set | right.set,
    isComputed: left.isComputed || right.isComputed,
  };
}

function noteStore(store: Value, note: Note): void {
  const [address, stored] = store.operands;
  // A constant or a copy may cover any number of fields.
  if (!isInteger(stored) || stored.op === Op.Const || stored.op === Op.Load) return;
  const { kept, set, isComputed } = readUpdate(address, stored);
  const all = allOf(stored);
  if (kept === 0n) {
    note(store, 0, stored.type.size * 8, BitUse.Whole);
    return;
  }
  const cleared = runsOf(all & ~kept & (isComputed ? ~set : all));
  const isInsertion = isComputed && cleared.length === 1 && cleared[0].width <= WIDEST_INSERTION;
  for (const { start, width } of cleared)
    note(store, start, width, isInsertion ? BitUse.Insert : BitUse.Update);
  for (const { start, width } of runsOf(all & set & (isComputed ? all : kept)))
    note(store, start, width, BitUse.Update);
}

function noteRead(user: Value, { load, mask, isSigned }: View, note: Note): void {
  const size = load.type.size * 8;
  const isTest = user.op === Op.Eq || user.op === Op.Ne;
  const isSignTest = (byConstant(user, Op.SLt) || byConstant(user, Op.SGe)) && user.operands[1].imm === 0;
  const use = isSigned ? BitUse.SignedExtract : isTest ? BitUse.Test : BitUse.Extract;
  if (mask !== allOf(load)) for (const { start, width } of runsOf(mask)) note(load, start, width, use);
  else if (isSignTest) note(load, size - 1, 1, BitUse.Test);
  else note(load, 0, size, BitUse.Whole);
}

export function findBitUses(blocks: readonly Block[], note: Note): void {
  for (const block of blocks)
    for (let user = block.first; user !== null; user = user.next) {
      const { op, operands } = user;
      if (op === Op.Store) noteStore(user, note);
      // What goes into these may be the bits that an update keeps.
      if (op === Op.Or || op === Op.Xor || op === Op.Load || op === Op.Store) continue;
      for (const operand of operands) {
        const view = viewOf(operand);
        if (view !== undefined && viewOf(user) === undefined) noteRead(user, view, note);
      }
    }
}
