import { isPure, isShift, Op } from "../../../src/ir/opcodes.ts";
import type { Random } from "./random.ts";

const ALIKE = [
  [Op.Add, Op.Sub],
  [Op.LShr, Op.AShr, Op.Shl],
  [Op.ZExt, Op.SExt],
  [Op.UMulHigh, Op.SMulHigh],
  [Op.And, Op.Or, Op.Xor],
  [Op.Eq, Op.Ne],
  [Op.SLt, Op.SGe, Op.SLe, Op.ULt],
];

/** Changes one opcode or constant a little, or the order of two operands. */
export function spoil(fn, random: Random): void {
  const value = random.pick(fn.entry.instructions().filter(({ op }) => isPure(op)));
  const [first, second] = value.operands;
  if (second?.op === Op.Const && second.type.isInteger && random.chance(60)) {
    const nearby = second.bits + BigInt(random.pick([1, -1, 2, 8]));
    const width = BigInt(value.type.bits);
    value.operands[1] = fn.constantBits(second.type, isShift(value.op) ? (nearby + width) % width : nearby);
  } else if (value.op === Op.Sub && random.chance(50)) value.operands = [second, first];
  else
    value.op = random.pick(
      ALIKE.find((group) => group.includes(value.op) && first.type.isInteger) ?? [value.op],
    );
}
