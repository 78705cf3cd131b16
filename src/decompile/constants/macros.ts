/** Folds the C library's macros back: `errno`, `isdigit(c)`, `toupper(c)` and `S_ISDIR(mode)`. */
import { convert, integer, withoutBitCast, withoutConversions } from "../../c/tree/conversions.ts";
import { compare, reference } from "../../c/tree/expressions.ts";
import type { Binary, Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { BOOL, type CType, I32, isInteger, isSigned, qualifiersOf, U16 } from "../../c/tree/types.ts";
import { forEachBody, forEachOperand, mapExpressions, mapOperands, rebuiltFrom } from "../../c/tree/walk.ts";
import { isErrnoLocation } from "../../debug/library/constants.ts";
import { builtin } from "../emit/helpers.ts";
import type { Environment } from "../environment.ts";
import { definitionIn, definitionOf, forEachExpression, forEachVariable } from "../tidy/walk.ts";
import { ERRNO, libraryCallee } from "./library-calls.ts";

/** Each gives the same address whenever a thread calls it. */
const TABLE_LOCATION = /^__ctype_(b|toupper|tolower)_loc$/;

const isLocation = (name: string): boolean => isErrnoLocation(name) || TABLE_LOCATION.test(name);

/** The bits of an entry in glibc's table, from the lowest. */
const CLASSES = ["blank", "cntrl", "punct", "alnum", "", "", "", ""].concat([
  "upper",
  "lower",
  "alpha",
  "digit",
  "xdigit",
  "space",
  "print",
  "graph",
]);

const FILE_TYPE_MASK = 0xf000n;
const FILE_TYPES: Readonly<Partial<Record<number, string>>> = {
  1: "FIFO",
  2: "CHR",
  4: "DIR",
  6: "BLK",
  8: "REG",
  10: "LNK",
  12: "SOCK",
};

/** A use of a macro with one `int`, unless the program has its name for something else. */
function macroCall(
  environment: Environment,
  name: string,
  body: string,
  operand: Expression,
  result: CType = I32,
) {
  if (environment.table.names.localScope().has(name)) return undefined;
  environment.claimExactly(name);
  environment.require({ name, kind: "constant", text: `#define ${name}(x) (${body})` });
  return builtin(name, result, [convert(operand, I32)]);
}

/** `(mode & 0xf000) == 0x4000` as `S_ISDIR(mode) != 0`, for a test of what is known to be a file's mode. */
export function asFileTest(
  { operator, left, right }: Binary,
  environment: Environment,
): Expression | undefined {
  const masked = withoutConversions(left);
  if (masked.kind !== "binary" || masked.operator !== "&" || right.kind !== "integer") return undefined;
  const kind = FILE_TYPES[Number(BigInt.asUintN(right.type.size * 8, right.value)) / 0x1000];
  const isMask =
    masked.right.kind === "integer" &&
    BigInt.asUintN(masked.type.size * 8, masked.right.value) === FILE_TYPE_MASK;
  if (!isMask || kind === undefined || left.type.size < 2) return undefined;
  const body = `((x) & 0xf000) == 0x${BigInt.asUintN(16, right.value).toString(16)}`;
  const test = macroCall(environment, `S_IS${kind}`, body, masked.left, BOOL);
  return test && compare(operator === "==" ? "!=" : "==", test, integer(0, BOOL));
}

class Restorer {
  /** Every value that each variable is given. */
  private readonly definitions = new Map<Variable, Expression[]>();
  private readonly sources = new Map<Variable, string | undefined>();
  isNeeded = false;

  constructor(private readonly environment: Environment) {}

  readonly collect = (expression: Expression): void => {
    const { variable, value } = definitionIn(expression) ?? {};
    if (variable && value && !this.definitions.get(variable)?.push(value))
      this.definitions.set(variable, [value]);
    const stepped = expression.kind === "unary" && expression.operator.length === 2 && expression.operand;
    if (stepped && stepped.kind === "variable") this.sources.set(stepped.variable, undefined);
    const callee = libraryCallee(expression);
    if (callee && isLocation(callee)) this.isNeeded = true;
    forEachOperand(expression, this.collect);
  };

  /** `f` for what is always the result of such a function `f`, and `*f` for the table that this points to. */
  sourceOf(whole: Expression): string | undefined {
    const expression = withoutBitCast(whole);
    if (expression.kind === "call") {
      const name = (expression.operands.length === 0 && libraryCallee(expression)) || "";
      return isLocation(name) ? name : undefined;
    }
    if (
      expression.kind === "unary" &&
      expression.operator === "*" &&
      expression.type.size === expression.operand.type.size
    ) {
      const location = this.sourceOf(expression.operand) ?? "";
      return TABLE_LOCATION.test(location) ? `*${location}` : undefined;
    }
    if (expression.kind !== "variable" || expression.variable.role !== "local") return undefined;
    const { variable } = expression;
    if (!this.sources.has(variable)) {
      this.sources.set(variable, undefined);
      const [first, ...others] = (this.definitions.get(variable) ?? []).map((value) => this.sourceOf(value));
      if (others.every((other) => other === first)) this.sources.set(variable, first);
    }
    return this.sources.get(variable);
  }

  readonly restore = (expression: Expression): Expression => {
    const macro = this.asErrno(expression) ?? this.asClassUse(expression) ?? this.asCaseChange(expression);
    return macro ? rebuiltFrom(expression, macro) : mapOperands(expression, this.restore);
  };

  private asClassUse(expression: Expression): Expression | undefined {
    if (expression.kind !== "binary") return undefined;
    const { operator, left, right, type } = expression;
    if (operator !== "==" && operator !== "!=") {
      const bit = this.asClassTest(expression, false);
      return bit && convert(bit, type);
    }
    const test =
      right.kind === "integer" && right.value === 0n
        ? this.asClassTest(withoutBitCast(left), true)
        : undefined;
    return test && compare(operator, test, integer(0, test.type));
  }

  private asErrno(expression: Expression): Expression | undefined {
    const { type } = expression;
    if (expression.kind !== "unary" || expression.operator !== "*" || qualifiersOf(type) !== 0)
      return undefined;
    const source = this.sourceOf(expression.operand) ?? "";
    if (!isErrnoLocation(source) || type.size !== 4 || !isInteger(type) || !isSigned(type)) return undefined;
    // mingw's stddef.h has a definition of its own.
    const text = `#undef errno\n#define errno (*(int *)${source}())`;
    this.environment.require({ name: ERRNO.name, kind: "constant", text });
    return { ...reference(ERRNO), type };
  }

  private asCaseChange(expression: Expression): Expression | undefined {
    if (expression.kind !== "subscript" || expression.type.size !== 4 || !isInteger(expression.type))
      return undefined;
    const [, name] = /^\*__ctype_(to\w+)_loc$/.exec(this.sourceOf(expression.pointer) ?? "") ?? [];
    if (name === undefined) return undefined;
    const body = `(*(const int **)__ctype_${name}_loc())[(int)(x)]`;
    const changed = macroCall(this.environment, name, body, this.restore(expression.index));
    return changed && convert(changed, expression.type);
  }

  /** gcc tests only the byte of the entry that has the bit, which gives another number but the same truth. */
  private asClassTest(expression: Expression, isTruth: boolean): Expression | undefined {
    if (expression.kind !== "binary" || expression.operator !== "&" || expression.right.kind !== "integer")
      return undefined;
    const entry = withoutConversions(expression.left);
    if (entry.kind !== "subscript" || this.sourceOf(entry.pointer) !== "*__ctype_b_loc") return undefined;
    const { size } = entry.type;
    const [index, byte] = size === 2 ? [entry.index, 0] : size === 1 && isTruth ? halved(entry.index) : [];
    if (index === undefined || byte === undefined) return undefined;
    const bit = Math.log2(Number(BigInt.asUintN(expression.type.size * 8, expression.right.value)));
    const name = bit < size * 8 ? CLASSES[bit + 8 * byte] : undefined;
    if (!name) return undefined;
    const body = `(*(const uint16_t **)__ctype_b_loc())[(int)(x)] & 0x${(2 ** (bit + 8 * byte)).toString(16)}`;
    return macroCall(this.environment, `is${name}`, body, this.restore(index), U16);
  }
}

/** `i` and `1` for `i * 2 + 1`. */
function halved(whole: Expression): [Expression, number] | [] {
  const index = withoutBitCast(whole);
  if (index.kind !== "binary" || index.right.kind !== "integer") return [];
  if (index.operator === "*" && index.right.value === 2n) return [index.left, 0];
  const [half, byte] = index.operator === "+" && index.right.value === 1n ? halved(index.left) : [];
  return half && byte === 0 ? [half, 1] : [];
}

/** Removes `p = __errno_location();` where nothing reads `p` any more, and says whether there was any. */
function removeUnread(body: Statement[], restorer: Restorer): boolean {
  const read = new Set<Variable>();
  forEachBody(body, (list) => {
    for (const statement of list) {
      const definition = definitionOf(statement);
      if (definition) forEachVariable(definition.value, (variable) => read.add(variable));
      else forEachExpression(statement, (each) => forEachVariable(each, (variable) => read.add(variable)));
    }
  });
  let hasChanged = false;
  forEachBody(body, (list) => {
    for (let position = list.length - 1; position >= 0; position--) {
      const definition = definitionOf(list[position]);
      if (!definition || read.has(definition.variable) || !restorer.sourceOf(definition.value)) continue;
      list.splice(position, 1);
      hasChanged = true;
    }
  });
  return hasChanged;
}

export function restoreMacros(body: Statement[], environment: Environment): void {
  const { constants, references = [] } = environment;
  if (constants === undefined || ![...references].some(({ identifier }) => isLocation(identifier))) return;
  const restorer = new Restorer(environment);
  forEachBody(body, (list) => {
    for (const statement of list) forEachExpression(statement, restorer.collect);
  });
  if (!restorer.isNeeded) return;
  forEachBody(body, (list) => {
    for (const statement of list) mapExpressions(statement, restorer.restore);
  });
  // A table's variable may be all that reads the variable of its location.
  if (removeUnread(body, restorer)) removeUnread(body, restorer);
}
