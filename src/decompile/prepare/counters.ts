/**
 * Compilers count bytes where source counts elements:
 *
 *     for (at = 0; at != n * 4L; at += 4)         for (i = 0; i != n; i++)
 *       *(int *)((char *)row + at) = 0;             row[i] = 0;
 */
import { hasOffset } from "../../ir/analysis/addresses.ts";
import type { DefUse } from "../../ir/analysis/def-use.ts";
import { type Induction, inductionOf } from "../../ir/analysis/induction.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRContext } from "../../ir/context.ts";
import { isEquality, Op } from "../../ir/opcodes.ts";
import { hasConstant, isExtension } from "../../ir/rules/facts.ts";
import { I64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { accessedType } from "../../opt/frame-slots.ts";
import { present } from "../../support/errors.ts";
import { cleanUpCode } from "./clean-up.ts";

/** With no larger step, no loop runs long enough for 64 bits to overflow. */
const MAX_STEP = 1024;

export function countInElements(code: IRContext): boolean {
  const counters: Induction[] = [];
  for (const block of code.cfg.order)
    for (let phi = block.first; phi?.op === Op.Phi; phi = phi.next) {
      const induction = phi.type === I64 ? inductionOf(phi) : undefined;
      if (induction && countsBytes(induction, code)) counters.push(induction);
    }
  for (const counter of counters) rescale(counter, code);
  if (counters.length > 0) cleanUpCode(code);
  return counters.length > 0;
}

/** The value, and its sums with constants. */
const withOffsets = (value: Value, defUse: DefUse): Value[] => [
  value,
  ...defUse.users(value).filter(hasOffset),
];

/** Whether it only moves addresses, one of them that of more than a byte, and ends the loop. */
function countsBytes({ phi, start, step }: Induction, code: IRContext): boolean {
  if (step < 2 || step > MAX_STEP || !start.isSmallConstant || start.imm % step !== 0) return false;
  const { defUse } = code;
  const users = withOffsets(phi, defUse).flatMap((value) => defUse.users(value));
  const isAccessed = (address: Value): boolean =>
    defUse
      .users(address)
      .some(
        (user) =>
          (user.op === Op.Load || user.op === Op.Store) &&
          user.operands[0] === address &&
          accessedType(user).size > 1,
      );
  return (
    users.every((user) => user === phi || user.op === Op.Add || isEquality(user.op)) &&
    users.some((user) => user.op === Op.Add && withOffsets(user, defUse).some(isAccessed))
  );
}

function rescale({ phi, start, entryEdge, step }: Induction, code: IRContext): void {
  const { fn, defUse } = code;
  const builder = new Builder(fn).before(phi);
  const index = builder.phi(builder.block, I64);
  const indices = new Map([[phi, index]]);
  for (const next of withOffsets(phi, defUse).slice(1))
    if (next.operands[1].imm === step) indices.set(next, builder.before(next).binaryWith(Op.Add, index, 1));
  index.operands = phi.operands.map((input, edge) =>
    edge === entryEdge ? fn.constant(I64, start.imm / step) : present(indices.get(input)),
  );
  const inElements = (value: Value): Value | undefined => {
    if (value.isSmallConstant) return value.imm % step === 0 ? fn.constant(I64, value.imm / step) : undefined;
    const isProduct =
      hasConstant(value, Op.Mul) && value.operands[1].is(step) && isExtension(value.operands[0]);
    return isProduct ? value.operands[0] : indices.get(value);
  };
  for (const test of [...indices.keys()]
    .flatMap((value) => defUse.users(value))
    .filter(({ op }) => isEquality(op))) {
    const [left, right] = test.operands.map(inElements);
    if (left && right) test.operands = [left, right];
  }
  for (const [bytes, elements] of indices)
    code.replace(bytes, builder.before(bytes).binaryWith(Op.Mul, elements, step));
  fn.applyReplacements();
}
