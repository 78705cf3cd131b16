import { assign, reference } from "../../c/tree/expressions.ts";
import type { Expression, Variable } from "../../c/tree/nodes.ts";
import type { CType } from "../../c/tree/types.ts";
import { mentions } from "../tidy/walk.ts";

export interface Copy {
  readonly target: Variable;
  source: Expression;
}

/** Assignments, one after another, that do what the copies do all at once. */
export function sequenceCopies(
  copies: readonly Copy[],
  temporary: (type: CType) => Expression,
): Expression[] {
  const assignments: Expression[] = [];
  const pending = [...copies];
  const isUnread = (copy: Copy): boolean =>
    !pending.some((other) => other !== copy && mentions(other.source, copy.target));
  while (pending.length > 0) {
    const ready = pending.findIndex(isUnread);
    if (ready >= 0) {
      const [{ target, source }] = pending.splice(ready, 1);
      assignments.push(assign(reference(target), source));
      continue;
    }
    // They form a cycle, which saving a source breaks.
    for (const copy of pending.filter(
      (other) => other !== pending[0] && mentions(other.source, pending[0].target),
    )) {
      const saved = temporary(copy.source.type);
      assignments.push(assign(saved, copy.source));
      copy.source = saved;
    }
  }
  return assignments;
}
