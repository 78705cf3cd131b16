/**
 * Uniform load elimination. A load from read-only memory is reused in every block that it dominates. In a
 * second phase, any other load is reused within its block, up to a store or call that may change it.
 */
import { areDisjoint } from "../../ir/analysis/disjoint.ts";
import type { Block } from "../../ir/block.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { Op, opName, writesMemory } from "../../ir/opcodes.ts";
import { hasConstant, same, significantBits } from "../../ir/rules/facts.ts";
import { refreshOperands, type Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";

/** How many earlier loads a load is compared with. */
const WINDOW = 24;
/** An index of more bits than this is not taken to be bounded. */
const MAX_INDEX_BITS = 16;

export const eliminateLoads: Pass = {
  name: "eliminate-loads",
  summary: "reuse loads of read-only memory anywhere, and other loads within a block",
  preserves: Analyses.ControlFlow,
  run(context: IRContext): boolean {
    const uniform = new Map<number, Value[]>();
    const available: Value[] = [];
    let changed = false;
    for (const block of context.cfg.order) {
      available.length = 0;
      for (let value = block.first; value !== null; value = value.next) {
        refreshOperands(value);
        if (writesMemory(value.op)) dropClobbered(context, available, value);
        if (value.op !== Op.Load) continue;
        if (value.isVolatile) {
          context.onBailOut?.(value, "the load is volatile");
          continue;
        }
        const table = readOnlyBase(context, value);
        // Any load of unoptimised code may be volatile, and none was repeated by the compiler.
        if (table === undefined && context.fn.isUnoptimised) continue;
        const earlier =
          table === undefined
            ? reuse(context, available, value)
            : reuseUniform(context, uniform, table, value);
        if (earlier === undefined) continue;
        context.replace(value, earlier);
        changed = true;
      }
    }
    return changed;
  },
};

/** The address that a load indexes from, if all that it can read is read-only. */
function readOnlyBase({ memory }: IRContext, load: Value): number | undefined {
  const [address] = load.operands;
  const base = address.op === Op.Add ? address.operands[0] : address;
  if (base.op !== Op.Global || memory === undefined) return undefined;
  const reach = base === address ? 0 : greatestOffset(address.operands[1]);
  return reach < Infinity && memory.isReadOnly(base.imm, reach + load.type.size) ? base.imm : undefined;
}

function greatestOffset(offset: Value): number {
  const isProduct = hasConstant(offset, Op.Mul) && offset.operands[1].imm > 0;
  const bits = significantBits(isProduct ? offset.operands[0] : offset);
  const greatest = (2 ** bits - 1) * (isProduct ? offset.operands[1].imm : 1);
  return bits <= MAX_INDEX_BITS && Number.isSafeInteger(greatest) ? greatest : Infinity;
}

function reuseUniform(context: IRContext, uniform: Map<number, Value[]>, base: number, load: Value) {
  const loads = uniform.get(base) ?? [];
  uniform.set(base, loads);
  return reuse(context, loads, load);
}

/** An equal load among the earlier ones that dominates this one. If there is none, this one joins them. */
function reuse(context: IRContext, earlier: Value[], load: Value): Value | undefined {
  for (const other of earlier) {
    if (other.type !== load.type || !same(other.operands[0], load.operands[0], 5)) continue;
    if (other.block === load.block || context.dominators.dominates(other.block as Block, load.block as Block))
      return other;
  }
  if (earlier.push(load) > WINDOW) earlier.shift();
  return undefined;
}

function dropClobbered(context: IRContext, available: Value[], writer: Value): void {
  let kept = 0;
  for (const load of available) {
    if (writer.op === Op.Store && !writer.isVolatile && areDisjoint(load, writer)) available[kept++] = load;
    else if (context.onBailOut && isRepeatedAfter(writer, load))
      context.onBailOut(load, `a ${opName(writer.op)} may change it before it is loaded again`);
  }
  available.length = kept;
}

function isRepeatedAfter(writer: Value, load: Value): boolean {
  for (let later = writer.next, seen = 0; later !== null && seen < WINDOW; later = later.next, seen++)
    if (later.op === Op.Load && same(later.operands[0], load.operands[0])) return true;
  return false;
}
