/**
 * Which bits of its loads a function uses, and which bits its stores replace. `*p = *p & ~0xe | (x & 7) << 1` assigns
 * three bits from bit 1, and `*p >> 1 & 7` extracts them.
 */
import type { Block } from "../../ir/block.ts";
import { Op } from "../../ir/opcodes.ts";
import { hasConstant, same, shiftAmount } from "../../ir/rules/facts.ts";
import type { Value } from "../../ir/value.ts";
import { type BitRun, lowMask, runsOf } from "../../support/bits.ts";
import { BitUse } from "./summary.ts";

interface UsedRun extends BitRun {
  readonly use: BitUse;
}

/** The bits `mask` of a load, moved up by `shift`. */
interface Slice {
  readonly load: Value;
  readonly mask: bigint;
  readonly shift: number;
  readonly isSigned: boolean;
}

const MAX_SIZE = 8;
/** An update is looked through this many operations deep. */
const MAX_DEPTH = 6;

export class BitUses {
  /** By ID. */
  private readonly slices: (Slice | undefined)[];
  private readonly whole: Uint8Array;
  /** The values through which an update hands on the bits that it keeps. */
  private readonly carriers = new Set<Value>();
  private readonly runs = new Map<Value, UsedRun[]>();

  constructor(blocks: readonly Block[], valueCount: number) {
    this.slices = new Array(valueCount).fill(undefined);
    this.whole = new Uint8Array(valueCount);
    for (const block of blocks)
      for (let value = block.first; value !== null; value = value.next)
        if (value.op === Op.Store) this.noteStore(value);
        else if (narrows(value)) this.noteSlice(value);
    for (const block of blocks)
      for (let user = block.first; user !== null; user = user.next)
        if (this.slices[user.id] === undefined)
          for (const operand of user.operands) this.noteUse(user, operand);
  }

  /** Whether a load or a store takes its bytes for one value. */
  isWhole(access: Value): boolean {
    return this.whole[access.id] === 1;
  }

  runsIn(access: Value): readonly UsedRun[] {
    return this.runs.get(access) ?? [];
  }

  private add(access: Value, run: BitRun, use: BitUse): void {
    const runs = this.runs.get(access) ?? [];
    if (runs.push({ ...run, use }) === 1) this.runs.set(access, runs);
  }

  private noteSlice(value: Value): void {
    const [source] = value.operands;
    const slice =
      source.op === Op.Load && isInteger(source)
        ? { load: source, mask: lowMask(source.type.bits), shift: 0, isSigned: false }
        : this.slices[source.id];
    if (slice !== undefined) this.slices[value.id] = narrowed(slice, value);
  }

  private noteUse(user: Value, operand: Value): void {
    const slice = this.slices[operand.id];
    if (slice === undefined && operand.op !== Op.Load) return;
    if (this.carriers.has(user) && this.carriers.has(operand)) return;
    if (slice === undefined) {
      const isCopy = user.op === Op.Phi || (user.op === Op.Store && operand !== user.operands[0]);
      const isSignTest = (user.op === Op.SLt || user.op === Op.SGe) && user.operands[1].is(0);
      if (isSignTest) this.add(operand, { start: operand.type.bits - 1, width: 1 }, BitUse.Masked);
      else if (!isCopy) this.whole[operand.id] = 1;
    } else if (slice.mask === lowMask(slice.load.type.bits)) this.whole[slice.load.id] = 1;
    else {
      const use = slice.isSigned ? BitUse.SignExtended : BitUse.Extracted;
      const runs = runsOf(slice.mask);
      for (const run of runs)
        this.add(
          slice.load,
          run,
          runs.length === 1 && run.start > 0 && run.start + slice.shift === 0 ? use : BitUse.Masked,
        );
    }
  }

  /** An update keeps some bits of what was there, and replaces the others. */
  private noteStore(store: Value): void {
    const stored = store.operands[1];
    const path: Value[] = [];
    const kept = isInteger(stored) ? keptBy(stored, store, path, 0) : 0n;
    const replaced = kept === 0n ? 0n : lowMask(stored.type.bits) & ~kept;
    if (replaced === 0n) {
      if (!mayHaveParts(stored)) this.whole[store.id] = 1;
      return;
    }
    for (const value of [...path, store]) this.carriers.add(value);
    const use = path.some(combinesValues) ? BitUse.Assigned : BitUse.Masked;
    for (const run of runsOf(replaced)) this.add(store, run, use);
  }
}

function isInteger({ type }: Value): boolean {
  return !type.isFloat && type.size > 0 && type.size <= MAX_SIZE;
}

/** Whether it can only lose bits of its first operand. Adding a constant counts, as in `(*p + 16) & 0x1f0`. */
function narrows(value: Value): boolean {
  const { op } = value;
  if (op === Op.Shl || op === Op.LShr || op === Op.AShr)
    return shiftAmount(value, op) >= 0 && isInteger(value);
  const isConversion = op === Op.ZExt || op === Op.SExt || op === Op.Trunc;
  return (isConversion || hasConstant(value, Op.And) || hasConstant(value, Op.Add)) && isInteger(value);
}

function narrowed(slice: Slice, { op, operands, type }: Value): Slice {
  const moved = op === Op.Shl ? operands[1].imm : op === Op.LShr || op === Op.AShr ? -operands[1].imm : 0;
  const shift = slice.shift + moved;
  const mask = slice.mask & ((op === Op.And ? operands[1].bits : lowMask(type.bits)) >> BigInt(shift));
  const isSigned = op === Op.AShr || (slice.isSigned && op !== Op.And && op !== Op.LShr);
  return { load: slice.load, mask, shift, isSigned };
}

/** Whether a stored value may be several bit-fields at once. */
function mayHaveParts({ op }: Value): boolean {
  return op === Op.Const || op === Op.Load || op === Op.Or || op === Op.And;
}

/** Compilers also add where no bits are in common. */
function combinesValues({ op, operands }: Value): boolean {
  return (op === Op.Or || op === Op.Add) && operands[1].op !== Op.Const;
}

/** The bits of a value that come from where a store puts it. Adds the values that they come through to `path`. */
function keptBy(value: Value, store: Value, path: Value[], depth: number): bigint {
  const { op, operands, type } = value;
  const keptIn = (index: number): bigint => keptBy(operands[index], store, path, depth + 1);
  let kept = 0n;
  if (op === Op.Load)
    kept = same(operands[0], store.operands[0])
      ? lowMask(Math.min(type.bits, store.operands[1].type.bits))
      : 0n;
  else if (depth === MAX_DEPTH) return 0n;
  else if (op === Op.ZExt || op === Op.Trunc) kept = keptIn(0);
  else if (hasConstant(value, Op.And)) kept = keptIn(0) & operands[1].bits;
  else if (hasConstant(value, Op.Or)) kept = keptIn(0) & ~operands[1].bits;
  else if (combinesValues(value)) kept = keptIn(0) || keptIn(1);
  if (kept !== 0n) path.push(value);
  return kept;
}
