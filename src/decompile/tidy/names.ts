/** Names the locals that the model does not, after where their values come from or go to. */
import { withoutBitCast, withoutConversions } from "../../c/tree/conversions.ts";
import type { Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { BOOL, type CType, isChar, isInteger, pointeeOf } from "../../c/tree/types.ts";
import { forEachBody, forEachOperand } from "../../c/tree/walk.ts";
import { AUTOMATIC, GivenNames } from "../emit/given-names.ts";
import type { Local } from "../emit/locals.ts";
import type { DeclaredCallee, Environment } from "../environment.ts";
import { isLoop } from "./jumps.ts";
import { forEachExpression, forEachVariable, isVariable, mentions } from "./walk.ts";

/** How much a clue says. The best one names the variable. */
enum Clue {
  Returned = 1,
  Argument,
  Stored,
  Count,
  Source,
}

export const COUNTERS = ["i", "j", "k"];
/** How many numbers are tried after a stem whose names are taken. */
const MAX_TRIES = 100;
/** Fields that say where a thing is kept, not what it is: `list->first = item` does not make `item` a `first`. */
const PLACES = /^(first|last|head|tail|next|prev|previous|left|right|root|link)$/;
const RESULT_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(strn?len|wcslen|strc?spn)$/, "len"],
  [/^(mem|strn?|strn?case)cmp$|^strcoll$/, "order"],
  [/^__errno_location$/, "errno_ptr"],
  [/^__ctype_b_loc$/, "ctype"],
  [/^(open|openat|creat|socket|accept4?|dup|dirfd|fileno|mkstemp)(64)?$/, "fd"],
  [/^f(d|re)?open(64)?$/, "file"],
];

export function nameLocals(
  body: Statement[],
  locals: readonly Local[],
  environment: Environment,
  callees: ReadonlyMap<Variable, DeclaredCallee>,
): void {
  const given = new GivenNames(environment.table);
  /** By clue: the name that it gives, or an empty one if clues of that kind disagree. */
  const clues = new Map<Variable, (string | undefined)[]>();
  const suggest = (expression: Expression, clue: Clue, wanted: string | undefined): void => {
    const local = localIn(expression);
    if (local === undefined) return;
    const name =
      wanted === undefined || AUTOMATIC.test(wanted)
        ? ""
        : wanted.replace(/^_+(?=[a-z])|(?<=[a-z])_+$/gi, "");
    if (name === "" && clue !== Clue.Source) return;
    const names = clues.get(local) ?? [];
    clues.set(local, names);
    names[clue] = (names[clue] ?? name) === name ? name : "";
  };
  const assigned = (target: Expression, value: Expression): void => {
    const source = withoutConversions(value);
    if (target.kind !== "variable") {
      const field = localIn(value) && fieldName(target, given);
      if (field && !PLACES.test(field)) suggest(value, Clue.Stored, field);
    } else if (target.variable.role !== "local" || source.kind === "integer") return;
    else if (isCounting(target.variable, source)) suggest(target, Clue.Count, "count");
    else if (source.kind === "call") suggest(target, Clue.Source, resultName(source.callee, given));
    else if (mentions(source, target.variable)) {
      // What walks a list is named by its type, not by the field that it starts from.
      if (source.kind === "member") suggest(target, Clue.Source, undefined);
    } else
      suggest(
        target,
        Clue.Source,
        fieldName(source.kind === "unary" && source.operator === "&" ? source.operand : source, given),
      );
  };
  /** What loops test and arrays are indexed by. */
  const tested = new Set<Variable>();
  const visit = (expression: Expression): void => {
    if (expression.kind === "variable" || expression.kind === "integer") return;
    if (expression.kind === "binary" && expression.operator === "=")
      assigned(expression.left, expression.right);
    else if (expression.kind === "call" && expression.operands.some(localIn)) {
      const callee = withoutConversions(expression.callee);
      const known = callee.kind === "variable" ? callees.get(callee.variable) : undefined;
      const names = known && given.ofParameters(known);
      for (const [position, operand] of expression.operands.entries())
        suggest(operand, Clue.Argument, names?.[position]);
    } else if (expression.kind === "subscript")
      forEachVariable(expression.index, (variable) => tested.add(variable));
    forEachOperand(expression, visit);
  };
  forEachBody(body, (list) => {
    for (const statement of list) {
      forEachExpression(statement, visit);
      if (isLoop(statement) && "condition" in statement && statement.condition !== undefined)
        forEachVariable(statement.condition, (variable) => tested.add(variable));
      const declaration = statement.kind === "for" ? statement.start : statement;
      if (declaration?.kind === "declaration" && declaration.initializer !== undefined) {
        const { variable, initializer } = declaration;
        assigned({ kind: "variable", type: variable.type, variable }, initializer);
      } else if (statement.kind === "return" && statement.value)
        suggest(statement.value, Clue.Returned, "result");
    }
  });
  const families = locals
    .filter(({ isInFrame }) => !isInFrame)
    .map((local): Family => {
      const names = clues.get(local) ?? [];
      const isCounter = names[Clue.Count] !== undefined && tested.has(local);
      const stem = isCounter ? COUNTERS[0] : (names.findLast((name) => name) ?? typeName(local.type, given));
      return { local, stem, isCounter };
    });
  number(families, environment);
}

function localIn(expression: Expression): Variable | undefined {
  const bare = withoutBitCast(expression);
  return bare.kind === "variable" && bare.variable.role === "local" ? bare.variable : undefined;
}

/** A local, with what it has in common with those that it is numbered among. */
interface Family {
  readonly local: Local;
  readonly stem: string;
  readonly isCounter: boolean;
}

/** The `v` of `v12`, and the `i` of `j`. */
export function stemOf(automaticName: string): string {
  return COUNTERS.includes(automaticName) ? COUNTERS[0] : automaticName.replace(/_?\d+$/, "");
}

/**
 * Every local uses up a number, even one that the model names, and one whose name is taken waits until the
 * others have theirs. So a new name, for a local or for anything else, moves no other local.
 */
function number(families: readonly Family[], environment: Environment): void {
  const counts = new Map<string, number>();
  const next = ({ stem, isCounter }: Omit<Family, "local">): string => {
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    return (isCounter ? COUNTERS[count - 1] : undefined) ?? numbered(stem, count);
  };
  const take = (family: Family): boolean => {
    const { local } = family;
    const candidate = next(family);
    if (candidate !== local.name && !environment.claimExactly(candidate)) return false;
    local.automaticName = candidate;
    local.name ||= candidate;
    return true;
  };
  const waiting = families.filter((family) => {
    const { local } = family;
    const held = environment.locals.get(local.key)?.automaticName;
    if (!held || local.name === "") return !take(family);
    const stem = stemOf(held);
    next(stem === stemOf(family.stem) ? family : { stem, isCounter: false });
    local.automaticName = held;
    return false;
  });
  for (const family of waiting) {
    const { local, stem } = family;
    for (let tries = 0; tries < MAX_TRIES && !take(family); ) tries++;
    local.name ||= environment.claimName(stem);
    local.automaticName ||= local.name;
  }
}

export type Label = Pick<Local, "key" | "name" | "automaticName">;

/** Gives labels the names that the model has for them. The key of `label_9012` is `0x9012.label`. */
export function nameLabels(body: Statement[], environment: Environment): Label[] {
  const labels: Label[] = [];
  forEachBody(body, (list) => {
    list.forEach((statement, position) => {
      if (statement.kind !== "label" && statement.kind !== "goto") return;
      const key = `${statement.label.replace("label_", "0x")}.label`;
      const name = environment.locals.get(key)?.name || statement.label;
      if (statement.kind === "label") labels.push({ key, name, automaticName: statement.label });
      list[position] = { ...statement, label: name };
    });
  });
  return labels;
}

function numbered(stem: string, count: number): string {
  return count === 1 && stem !== "v" ? stem : `${stem}${/\d$/.test(stem) ? "_" : ""}${count}`;
}

function isCounting(variable: Variable, value: Expression): boolean {
  if (!isInteger(variable.type) || value.kind !== "binary" || value.right.kind !== "integer") return false;
  const step = BigInt.asIntN(value.type.size * 8, value.right.value);
  return (
    (value.operator === "+" || value.operator === "-") &&
    step * step === 1n &&
    isVariable(value.left, variable)
  );
}

/** The innermost field whose name says something. Those of unions often do not. */
function fieldName(expression: Expression, given: GivenNames): string | undefined {
  if (expression.kind !== "member") return undefined;
  const { name } = expression.field;
  const record = expression.record.type.resolved;
  if (!given.hasType(record)) return given.inferredFor(expression.field);
  const isInUnion = record.kind === "record" && record.isUnion;
  return (isInUnion && name.length <= 2 ? fieldName(expression.record, given) : undefined) ?? name;
}

function resultName(callee: Expression, given: GivenNames): string | undefined {
  const target = withoutConversions(callee);
  if (target.kind !== "variable") return undefined;
  const name = (given.ofSymbol(target.variable) ?? "").replace(/_(constprop|isra|part|lto_priv)_\d+/g, "");
  const made = /(?:^|_)(?:get|new|create|make|find|lookup|alloc|read)(?:_|(?=[A-Z]))([A-Za-z]\w{2,11})$/.exec(
    name,
  )?.[1];
  return (
    RESULT_NAMES.find(([pattern]) => pattern.test(name))?.[1] ??
    made?.toLowerCase().replace(/^\w+_(?=[a-z]{3})/, "")
  );
}

function typeName(type: CType, given: GivenNames): string {
  const { resolved } = type;
  if (resolved === BOOL) return "flag";
  if (isChar(type)) return "c";
  if (resolved.kind === "float") return "x";
  if (resolved.kind === "record") return "pair";
  const pointee = pointeeOf(type);
  if (pointee === undefined) return "v";
  if (isChar(pointee)) return "s";
  if (pointee.resolved.kind === "function") return "fn";
  return given.wordFor(pointee) ?? "p";
}
