/** `or ah, 0x80` takes a byte out of a value, changes some of its bits, and puts it back. That is `x | 0x8000`. */
import type { Builder } from "../builder.ts";
import { Op } from "../opcodes.ts";
import type { Value } from "../value.ts";
import { hasConstant, same, shiftAmount } from "./facts.ts";

/** A value as `(source & keep) ^ flip`, where the source has first been shifted up by `shift` bits. */
interface Masked {
  readonly shift: number;
  readonly keep: bigint;
  readonly flip: bigint;
}

const MAX_DEPTH = 7;

/** `kept | changed`, where the first is a masked value and the second is made of its other bits. */
export function mergeChangedPart(b: Builder, kept: Value, changed: Value): Value | null {
  if (!hasConstant(kept, Op.And)) return null;
  const [source, mask] = kept.operands;
  const part = maskedOf(changed, source, MAX_DEPTH);
  if (part === null || part.shift !== 0 || ((part.keep | part.flip) & mask.bits) !== 0n) return null;
  const keep = part.keep | mask.bits;
  const constant = (bits: bigint): Value => b.fn.constantBits(source.type, bits);
  const set = part.flip & ~keep;
  const masked = b.binary(Op.And, source, constant(keep | set));
  return b.binary(Op.Xor, b.binary(Op.Or, masked, constant(set)), constant(part.flip & keep));
}

function maskedOf(value: Value, source: Value, depth: number): Masked | null {
  const all = (1n << BigInt(value.type.bits)) - 1n;
  if (same(value, source)) return { shift: 0, keep: all, flip: 0n };
  const { op, operands } = value;
  const isResize = op === Op.Trunc || op === Op.ZExt;
  if (depth === 0 || !(isResize || (operands.length === 2 && operands[1].op === Op.Const))) return null;
  const inner = maskedOf(operands[0], source, depth - 1);
  if (inner === null) return null;
  const { shift, keep, flip } = inner;
  if (isResize) return { shift, keep: keep & all, flip: flip & all };
  const { bits } = operands[1];
  switch (op) {
    case Op.And:
      return { shift, keep: keep & bits, flip: flip & bits };
    case Op.Or:
      return { shift, keep: keep & ~bits, flip: flip | bits };
    case Op.Xor:
      return { shift, keep, flip: flip ^ bits };
    case Op.Shl:
    case Op.LShr: {
      const amount = shiftAmount(value, op);
      const up = op === Op.Shl ? amount : -amount;
      if (amount < 0) return null;
      return { shift: shift + up, keep: (keep << BigInt(up)) & all, flip: (flip << BigInt(up)) & all };
    }
    default:
      return null;
  }
}
