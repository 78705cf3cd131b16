/**
 * Values are checked as they are read or assigned. What is left for here is what depends on the whole
 * model: dangling references, required fields, nesting, and the root's own rules.
 */
import { MISSING } from "./data-reader.ts";
import { MAX_NESTING } from "./limits.ts";
import { forEachChild, isMissing, type TreeNode } from "./node.ts";
import { fieldPath } from "./paths.ts";
import { formatProblem, type Problem } from "./problems.ts";
import { referenceText, targetOf } from "./references.ts";

/** Reports a problem of an object or of one of its fields, named as files or as TypeScript spell it. */
export type Report = (at: TreeNode, message: string, field?: string) => void;

/** What a mixin on the root adds to give the model rules of its own. */
interface HasRules {
  checkRules?(report: Report, entities?: readonly TreeNode[]): void;
}

export function verify(root: TreeNode, entities?: readonly TreeNode[]): Problem[] {
  const problems: Problem[] = [];
  const report: Report = (at, message, field) => {
    const name = field === undefined ? undefined : (at.$struct.byProperty.get(field)?.name ?? field);
    problems.push({ path: fieldPath(at, name), message });
  };
  let depth = 0;
  const check = (node: TreeNode): void => {
    for (const field of node.$struct.references)
      if (node.$values[field.index] !== undefined && targetOf(node, field)?.$tree !== node.$tree)
        report(node, `the model has no ${field.struct.name} at ${referenceText(node, field)}`, field.name);
    for (const field of node.$struct.required) if (isMissing(node, field)) report(node, MISSING, field.name);
    if (++depth > MAX_NESTING) report(node, `structs nest more than ${MAX_NESTING} deep`);
    else forEachChild(node, check);
    depth--;
  };
  for (const top of entities ?? [root]) {
    depth = 0;
    for (let above = top.$owner; above !== undefined; above = above.$owner) depth++;
    check(top);
  }
  (root as HasRules).checkRules?.(report, entities);
  return problems;
}

/** The problems of a model that none of the models from which it was made had. */
export function problemsBeyond(model: TreeNode, origins: readonly TreeNode[]): Problem[] {
  const problems = verify(model);
  if (problems.length === 0) return problems;
  const old = new Set(origins.flatMap((origin) => verify(origin)).map(formatProblem));
  return problems.filter((problem) => !old.has(formatProblem(problem)));
}
