/** Declares each local in the innermost block that holds all its uses, at its first assignment if it can. */

import { printRecord } from "../../c/header/index.ts";
import type { Mark } from "../../c/tree/markup.ts";
import type { Statement, Variable } from "../../c/tree/nodes.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { qualified, VOLATILE } from "../../c/tree/types.ts";
import { bodiesOf } from "../../c/tree/walk.ts";
import { Local } from "../emit/locals.ts";
import { forEachExpression, forEachVariable, mentions } from "./walk.ts";

/** A list of statements, and where it sits. */
class Scope {
  readonly depth: number;
  /** Whether a `goto` from outside leads into it. */
  isEntered = false;
  /** The positions of the statements that are or hold labels. */
  readonly labelled: number[] = [];
  /** The locals to declare before each statement. */
  readonly declared = new Map<number, Local[]>();

  constructor(
    readonly body: Statement[],
    readonly parent: Scope | undefined,
    readonly position: number,
  ) {
    this.depth = parent === undefined ? 0 : parent.depth + 1;
  }
}

/** The first and last statements of a scope that mention a variable. */
interface Extent {
  scope: Scope;
  first: number;
  last: number;
}

/** Returns the locals that the body uses, in order of first mention. */
export function declareLocals(body: Statement[], table: TypeTable): Local[] {
  const survey = new Survey(body);
  for (const [local, extent] of survey.extents) {
    const isGlobal = local.isInFrame || local.mayBeUnset;
    while (isGlobal ? extent.scope.parent !== undefined : isEntered(extent)) widen(extent);
    const { scope, first, last } = extent;
    const statement = scope.body[first];
    if (
      statement.kind === "for" &&
      first === last &&
      statement.start !== undefined &&
      !isGlobal &&
      local.comment === "" &&
      !hasLabels(extent)
    ) {
      const declaration = asDeclaration(statement.start, local);
      statement.start = declaration ?? statement.start;
      if (declaration !== undefined) continue;
    }
    const isPlain = !local.isVolatile && local.alignment === undefined;
    const declaration = isPlain ? asDeclaration(statement, local) : undefined;
    if (declaration !== undefined) scope.body[first] = declaration;
    else {
      const position = isGlobal ? 0 : first;
      scope.declared.set(position, [...(scope.declared.get(position) ?? []), local]);
    }
  }
  for (const scope of survey.scopes) if (scope.declared.size > 0) insertDeclarations(scope, table);
  return [...survey.extents.keys()];
}

/** The locals that live only from the start of one statement to the end of another, with no label between. */
export function confinedLocals(body: Statement[]): { local: Local; first: Statement; last: Statement }[] {
  return [...new Survey(body).extents]
    .filter(([local, extent]) => !local.isInMemory && !local.mayBeUnset && !hasLabels(extent))
    .map(([local, { scope, first, last }]) => ({ local, first: scope.body[first], last: scope.body[last] }));
}

function hasLabels({ scope, first, last }: Extent): boolean {
  return scope.labelled.some((position) => position >= first && position <= last);
}

/** Whether control can leave the variable's block and come back in among its mentions. */
function isEntered(extent: Extent): boolean {
  return extent.scope.isEntered && hasLabels(extent);
}

function widen(extent: Extent): void {
  const { parent, position } = extent.scope;
  extent.scope = parent ?? extent.scope;
  extent.first = position;
  extent.last = position;
}

class Survey {
  readonly scopes: Scope[] = [];
  readonly extents = new Map<Local, Extent>();
  private readonly labels = new Map<string, Scope>();
  private readonly gotos: { label: string; scope: Scope }[] = [];

  constructor(body: Statement[]) {
    this.visit(new Scope(body, undefined, 0));
    for (const { label, scope } of this.gotos) {
      let source: Scope | undefined = scope;
      for (let target = this.labels.get(label); target !== undefined && target !== source; ) {
        if (source !== undefined && source.depth > target.depth) source = source.parent;
        else {
          target.isEntered = true;
          target = target.parent;
        }
      }
    }
  }

  private visit(scope: Scope): void {
    this.scopes.push(scope);
    let position = 0;
    const note = (variable: Variable): void => {
      if (variable instanceof Local) this.note(variable, scope, position);
    };
    for (; position < scope.body.length; position++) {
      const statement = scope.body[position];
      if (statement.kind === "goto") this.gotos.push({ label: statement.label, scope });
      else if (statement.kind === "label") {
        this.labels.set(statement.label, scope);
        let [around, at]: [Scope | undefined, number] = [scope, position];
        for (
          ;
          around !== undefined && around.labelled.at(-1) !== at;
          [around, at] = [around.parent, around.position]
        )
          around.labelled.push(at);
      }
      forEachExpression(statement, (expression) => forEachVariable(expression, note));
      for (const inner of bodiesOf(statement)) this.visit(new Scope(inner, scope, position));
    }
  }

  private note(local: Local, scope: Scope, position: number): void {
    const extent = this.extents.get(local);
    if (extent === undefined) {
      this.extents.set(local, { scope, first: position, last: position });
      return;
    }
    let own = scope;
    let last = position;
    while (own !== extent.scope) {
      if (own.parent === undefined || own.depth < extent.scope.depth) widen(extent);
      else [own, last] = [own.parent, own.position];
    }
    extent.last = last;
  }
}

function asDeclaration(statement: Statement, local: Local): Statement | undefined {
  if (statement.kind !== "expression") return undefined;
  const { expression, address } = statement;
  if (expression.kind !== "binary" || expression.operator !== "=") return undefined;
  const { left, right } = expression;
  if (left.kind !== "variable" || left.variable !== local || mentions(right, local)) return undefined;
  return { kind: "declaration", variable: local, initializer: right, comment: local.comment, address };
}

function insertDeclarations({ body, declared }: Scope, table: TypeTable): void {
  body.splice(0).forEach((statement, position) => {
    for (const local of declared.get(position) ?? []) {
      const { definition, alignment, comment } = local;
      if (definition !== undefined) {
        const isBare = alignment === undefined && !local.isVolatile && comment === "";
        const isSmall = definition.fields.length === 1 && definition.fields[0].comment === "";
        const spell = (mark: Mark): string => {
          const text = printRecord(table, definition, mark).trimEnd().slice(0, -1);
          return `${isSmall ? text.replace(/\n */g, " ") : text}${isBare ? ` ${mark("local", local.name)}` : ""};`;
        };
        body.push({ kind: "definition", spell, variable: isBare ? local : undefined });
        if (isBare) continue;
      }
      const variable = local.isVolatile ? { ...local, type: qualified(local.type, VOLATILE) } : local;
      body.push({ kind: "declaration", variable, alignment, comment });
    }
    body.push(statement);
  });
}
