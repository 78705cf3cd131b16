/** `v._M_finish - v._M_start` as `std_vector_size(&v)`. Only its type tells a vector from any other pair of pointers. */
import { addressOf } from "../../c/tree/expressions.ts";
import type { Expression, Statement } from "../../c/tree/nodes.ts";
import { forEachBody, isSamePure, mapExpressions, mapOperands } from "../../c/tree/walk.ts";
import { distanceBetween } from "../../ir/analysis/addresses.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import { LIBRARY_CLASSES } from "../../runtime/std/classes.ts";
import { builtin } from "../emit/helpers.ts";
import type { Environment } from "../environment.ts";
import { isFresh } from "./trial.ts";

const MEASURES = [undefined, "std_vector_size", "std_vector_capacity"];

/** Gives each count of elements its own two loads, which other code often shares, so that it needs no variables. */
export function reloadBounds(context: IRContext): boolean {
  const { fn, cfg, defUse } = context;
  let changed = false;
  for (const block of cfg.order)
    for (const shift of block.instructions()) {
      const [bytes] = shift.operands;
      if (shift.op !== Op.AShr || bytes.op !== Op.Sub || defUse.useCount(bytes) > 1) continue;
      const [end, start] = bytes.operands;
      if (
        end.op !== Op.Load ||
        start.op !== Op.Load ||
        distanceBetween(start.operands[0], end.operands[0]) !== 8
      )
        continue;
      if (!isFresh(end, bytes) || !isFresh(start, bytes)) continue;
      bytes.operands = bytes.operands.map((load) => {
        if (defUse.useCount(load) === 1) return load;
        const copy = fn.create(Op.Load, load.type, [...load.operands], 0, undefined, load.address);
        bytes.block?.insert(copy, bytes);
        changed = true;
        return copy;
      });
    }
  if (changed) context.keepOnly(Analyses.ControlFlow);
  return changed;
}

export function foldVectorSizes(body: Statement[], environment: Environment): void {
  const classes = environment.standardLibrary && LIBRARY_CLASSES[environment.standardLibrary];
  const names = classes?.find(({ kind }) => kind === "vector")?.members.map(([, , name]) => name);
  if (names === undefined) return;
  const fold = (whole: Expression): Expression => {
    const expression = mapOperands(whole, fold);
    if (expression.kind !== "binary" || expression.operator !== "-") return expression;
    const { left, right, type } = expression;
    if (left.kind !== "member" || right.kind !== "member" || right.field.name !== names[0]) return expression;
    const name = MEASURES[names.indexOf(left.field.name)];
    if (name === undefined || !isSamePure(left.record, right.record)) return expression;
    const text = `#define ${name}(vector) ((vector)->${left.field.name} - (vector)->${names[0]})`;
    environment.require({ name, kind: "constant", text });
    return builtin(name, type, [addressOf(left.record)]);
  };
  forEachBody(body, (list) => {
    for (const statement of list) mapExpressions(statement, fold);
  });
}
