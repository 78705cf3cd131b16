/**
 * Recovers `va_arg` as System V on x86-64 compiles it:
 *
 *     if (list->offset < 48) { p = list->saved + list->offset; list->offset += 8; }
 *     else { p = list->overflow; list->overflow += 8; }
 *     value = *p;
 *
 * For the first unnamed argument, a compiler knows the offset, and leaves just the read from `saved`.
 */
import { distanceBetween } from "../../ir/analysis/addresses.ts";
import { type Block, instructionsIn } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { jumpOnlyTo, phiInputs } from "../../ir/edges.ts";
import { Op } from "../../ir/opcodes.ts";
import { hasConstant } from "../../ir/rules/facts.ts";
import { F64, I32, I64, type IRType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { cleanCfg } from "../../opt/passes/clean-cfg.ts";
import { isWrittenAfter, testTowards } from "./blocks.ts";

/** The intrinsic that takes the list's address. */
export const VA_ARG = "va_arg";
export const VA_LIST_SIZE = 24;
/** On any platform. */
const LARGEST_LIST = 32;
const OVERFLOW_FIELD = 8;
const SAVED_FIELD = 16;
const WORD = 8;

interface RegisterClass {
  readonly field: number;
  readonly limit: number;
  readonly step: number;
  readonly types: readonly IRType[];
}

const INTEGERS: RegisterClass = { field: 0, limit: 48, step: WORD, types: [I32, I64] };
const FLOATS: RegisterClass = { field: 4, limit: 176, step: 16, types: [F64] };

export function recoverVariableArguments(context: IRContext): boolean {
  let changed = context.fn.isVariadic && recoverFirst(context);
  for (const block of context.cfg.order)
    if (block.successors.length === 2) changed = recoverChoice(context, block) || changed;
  if (!changed) return false;
  context.keepOnly(Analyses.None);
  cleanCfg.run(context);
  context.fn.applyReplacements();
  return true;
}

const isSum = (sum: Value, term: Value, step: number): boolean =>
  hasConstant(sum, Op.Add) && sum.operands[0] === term && sum.operands[1].is(step);

function recoverChoice(context: IRContext, head: Block): boolean {
  for (const [inRegister, onStack] of [head.successors, head.successors.toReversed()]) {
    const test = testTowards(head, inRegister);
    const limit = test?.op === Op.ULt ? test.right.imm : test?.op === Op.ULe ? test.right.imm + 1 : 0;
    const kind = [INTEGERS, FLOATS].find((each) => limit <= each.limit && limit > each.limit - each.step);
    if (kind === undefined || test?.right.op !== Op.Const) continue;
    const offset = test.left;
    if (offset.op !== Op.Load || offset.type !== I32 || offset.block !== head) continue;
    const [join] = inRegister.successors;
    const isArm = (arm: Block): boolean =>
      arm.predecessors.length === 1 && arm.successors.length === 1 && arm.successors[0] === join;
    if (!isArm(inRegister) || !isArm(onStack) || join.predecessors.length !== 2) continue;
    const read = findRead(context, offset, kind, inRegister, onStack);
    if (read === undefined) continue;
    const builder = new Builder(context.fn).before(head.terminator);
    const list = builder.binaryWith(Op.Add, offset.operands[0], -kind.field);
    for (const arm of [inRegister, onStack])
      for (const value of arm.instructions()) if (value.op === Op.Store) context.kill(value);
    context.replace(read, builder.intrinsic(VA_ARG, [list], [read.type]));
    jumpOnlyTo(head, inRegister);
    context.fn.applyReplacements();
    return true;
  }
  return false;
}

/** The argument's value, if the two arms do just what `va_arg` does, and nothing else tells them apart. */
function findRead(
  { defUse }: IRContext,
  offset: Value,
  kind: RegisterClass,
  inRegister: Block,
  onStack: Block,
): Value | undefined {
  const [join] = inRegister.successors;
  const fieldOf = ({ operands }: Value): number =>
    (distanceBetween(offset.operands[0], operands[0]) ?? Number.NaN) + kind.field;
  const isField = (load: Value, field: number, arm: Block): boolean =>
    load.op === Op.Load && load.block === arm && fieldOf(load) === field;
  const [[bump, ...more], [advance, ...others]] = [inRegister, onStack].map((arm) =>
    arm.instructions().filter((value) => value.hasEffect && value !== arm.last),
  );
  const isPlainStore = (value: Value | undefined): boolean => value?.op === Op.Store && !value.isVolatile;
  if (!isPlainStore(bump) || !isPlainStore(advance) || more.length + others.length > 0) return undefined;
  const [first, second] = [phiInputs(join, inRegister), phiInputs(join, onStack)];
  const phi = join.first;
  if (first.length !== 1 || phi === null || isWrittenAfter(offset)) return undefined;
  const isLoaded =
    first[0].op === Op.Load && !isField(second[0], OVERFLOW_FIELD, onStack) && second[0].op === Op.Load;
  const [sum, overflow] = isLoaded ? [first[0].operands[0], second[0].operands[0]] : [first[0], second[0]];
  const index =
    sum.op === Op.Add
      ? sum.operands.findIndex((term) => term.op === Op.ZExt && term.operands[0] === offset)
      : -1;
  const isSame =
    index >= 0 &&
    isField(sum.operands[1 - index], SAVED_FIELD, inRegister) &&
    isField(overflow, OVERFLOW_FIELD, onStack) &&
    fieldOf(bump) === kind.field &&
    isSum(bump.operands[1], offset, kind.step) &&
    fieldOf(advance) === OVERFLOW_FIELD &&
    isSum(advance.operands[1], overflow, WORD);
  const [read, ...rest] = isLoaded ? [phi] : defUse.users(phi);
  if (!isSame || read === undefined || rest.length > 0 || !kind.types.includes(read.type)) return undefined;
  // Nothing may write to the saved arguments, so it does not matter how much later they are read.
  return isLoaded || (read.op === Op.Load && !read.isVolatile) ? read : undefined;
}

/** Where lists are only started and never passed on, drops those that nothing reads, and names a lone first read. */
function recoverFirst(context: IRContext): boolean {
  const { fn, defUse } = context;
  const users = instructionsIn(fn.blocks).filter(({ operands }) =>
    operands.some(({ op }) => op === Op.Frame),
  );
  const isDirect = ({ op, operands }: Value): boolean =>
    op === Op.VaStart || op === Op.Load || (op === Op.Store && operands[1].op !== Op.Frame);
  if (!users.every(isDirect)) return false;
  const named = fn.parameters.filter(({ type }) => type.isInteger).length;
  let changed = false;
  for (const start of users.filter(({ op }) => op === Op.VaStart)) {
    const [list] = start.operands;
    const inside = users.filter(
      ({ op, operands: [{ imm }] }) => op !== Op.VaStart && imm >= list.imm && imm < list.imm + VA_LIST_SIZE,
    );
    const [saved, ...rest] = inside.filter(({ op }) => op === Op.Load);
    if (
      !users.some(
        ({ op, operands: [{ imm }] }) => op === Op.Load && imm >= list.imm && imm < list.imm + LARGEST_LIST,
      )
    ) {
      context.kill(start);
      changed = true;
    }
    if (saved === undefined || rest.length > 0 || saved.operands[0].imm !== list.imm + SAVED_FIELD) continue;
    const [address, ...moreAddresses] = defUse.users(saved);
    const [read, ...moreReads] = address ? defUse.users(address) : [];
    const isFirst =
      read?.op === Op.Load &&
      named * WORD < INTEGERS.limit &&
      isSum(address, saved, named * WORD) &&
      INTEGERS.types.includes(read.type);
    const keepsSaved = inside.every((access) => access === saved || access.operands[0] === list);
    if (!isFirst || !keepsSaved || moreAddresses.length + moreReads.length > 0 || saved.block !== start.block)
      continue;
    const builder = new Builder(fn).before(start.next ?? saved);
    builder.address = read.address;
    context.replace(read, builder.intrinsic(VA_ARG, [list], [read.type]));
    for (const store of inside) if (store.op === Op.Store) context.kill(store);
    changed = true;
  }
  fn.applyReplacements();
  return changed;
}
