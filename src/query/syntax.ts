// A function's C as the plain data of schema/syntax.yml.

import type { NodeKind, NodeRole, SyntaxNodeInit } from "../../generated/typescript/syntax.ts";
import { withoutConversions } from "../c/tree/conversions.ts";
import { unmarked } from "../c/tree/markup.ts";
import type { CaseClause, Expression, FunctionDefinition, Statement, Variable } from "../c/tree/nodes.ts";
import { ExpressionPrinter } from "../c/tree/print-expression.ts";
import { printFunction, printStatements } from "../c/tree/printer.ts";
import { spellDeclaration, spellType } from "../c/tree/spelling.ts";
import { operandsOf } from "../c/tree/walk.ts";
import { attempt, decompileTree } from "../decompile/index.ts";
import type { Value } from "../ir/value.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { knownAddress } from "./code.ts";
import { SyntaxValues } from "./syntax-values.ts";

type Row = SyntaxNodeInit & { index: number; childIndices: number[] };

const KINDS: Record<Expression["kind"] | Exclude<Statement["kind"], "blank">, NodeKind> = {
  integer: "Integer",
  float: "Float",
  string: "String",
  variable: "Variable",
  verbatim: "Other",
  type: "Other",
  conversion: "Cast",
  unary: "Unary",
  binary: "Binary",
  conditional: "Conditional",
  member: "Member",
  subscript: "Subscript",
  call: "Call",
  compound: "Compound",
  expression: "ExpressionStatement",
  declaration: "Declaration",
  definition: "Declaration",
  if: "If",
  while: "While",
  do: "Do",
  for: "For",
  switch: "Switch",
  try: "Try",
  return: "Return",
  break: "Break",
  continue: "Continue",
  goto: "Goto",
  computedGoto: "Goto",
  label: "Label",
  comment: "Comment",
};

const describeVariable = ({ name, type, identity }: Variable): SyntaxNodeInit => ({
  name,
  type: spellType(type),
  entityPath: identity,
});

/** As `pathOf` spells it, which does not say what kind of definition declares a list. */
const plainPath = (identity: string): string => identity.replace(/\/\w+Definition::/, "/");

const isArrow = (record: Expression): record is Extract<Expression, { kind: "unary" }> =>
  record.kind === "unary" && record.operator === "*";

function detailsOf(expression: Expression): SyntaxNodeInit {
  switch (expression.kind) {
    case "integer":
      return { constant: BigInt.asIntN(128, expression.value) };
    case "string":
      return { string: Buffer.from(expression.bytes, "latin1").toString() };
    case "variable":
      return describeVariable(expression.variable);
    case "unary":
      return { operator: expression.operator };
    case "binary":
      return { operator: expression.operator, kind: expression.operator === "=" ? "Assignment" : "Binary" };
    case "member": {
      const { record, field } = expression;
      return {
        operator: isArrow(record) ? "->" : ".",
        name: field.name,
        entityPath: plainPath(field.identity),
      };
    }
    case "call": {
      const callee = withoutConversions(expression.callee);
      const direct = callee.kind === "variable" && callee.variable.type.resolved.kind === "function";
      return direct ? { name: callee.variable.name, entityPath: callee.variable.identity } : {};
    }
    default:
      return {};
  }
}

class Flattener {
  readonly rows: Row[] = [];
  private readonly printer: ExpressionPrinter;

  constructor(
    private readonly definition: FunctionDefinition,
    private readonly values: SyntaxValues,
  ) {
    const { variable, parameters, body, address, dataModel } = definition;
    this.printer = new ExpressionPrinter(unmarked, dataModel);
    const { text } = printFunction(definition);
    const root = this.add(undefined, address, { kind: "Function", text, ...describeVariable(variable) });
    for (const parameter of parameters) {
      const text = spellDeclaration(parameter.type, parameter.name);
      this.add(root, undefined, { kind: "Parameter", text, ...describeVariable(parameter) });
    }
    this.block(root, body, "Body");
  }

  private add(parent: Row | undefined, address: Address | undefined, fields: SyntaxNodeInit): Row {
    const index = this.rows.length;
    const place = { index, parentIndex: parent?.index, address: knownAddress(address) ?? parent?.address };
    const row = { ...fields, ...place, childIndices: [] };
    this.rows.push(row);
    parent?.childIndices.push(index);
    return row;
  }

  private block(parent: Row, body: readonly Statement[], role: NodeRole): void {
    const address = body.find((statement) => statement.address !== undefined)?.address;
    const row = this.add(parent, address, {
      kind: "Block",
      role,
      text: printStatements(this.definition, body),
    });
    for (const statement of body) this.statement(row, statement);
  }

  private statement(parent: Row, statement: Statement, role?: NodeRole): void {
    if (statement.kind === "blank") return;
    const row = this.add(parent, statement.address, {
      kind: KINDS[statement.kind],
      role,
      text: printStatements(this.definition, [statement]),
      name: "label" in statement ? statement.label : undefined,
      ...("variable" in statement && statement.variable && describeVariable(statement.variable)),
    });
    switch (statement.kind) {
      case "expression":
        this.expression(row, statement.expression);
        break;
      case "declaration":
        this.expression(row, statement.initializer);
        break;
      case "return":
        this.expression(row, statement.value);
        break;
      case "computedGoto":
        this.expression(row, statement.target);
        break;
      case "if":
        this.expression(row, statement.condition, "Condition");
        this.block(row, statement.body, "Body");
        if (statement.otherwise.length > 0) this.block(row, statement.otherwise, "Otherwise");
        break;
      case "while":
        this.expression(row, statement.condition, "Condition");
        this.block(row, statement.body, "Body");
        break;
      case "do":
        this.block(row, statement.body, "Body");
        this.expression(row, statement.condition, "Condition");
        break;
      case "for":
        if (statement.start) this.statement(row, statement.start, "Start");
        this.expression(row, statement.condition, "Condition");
        this.expression(row, statement.step, "Step");
        this.block(row, statement.body, "Body");
        break;
      case "try":
        this.block(row, statement.body, "Body");
        for (const { type, body } of statement.handlers)
          this.block(
            this.add(row, undefined, { kind: "Catch", name: type, text: `catch (${type})` }),
            body,
            "Body",
          );
        break;
      case "switch":
        this.expression(row, statement.value, "Condition");
        for (const clause of statement.cases) this.cases(row, clause);
    }
  }

  private cases(parent: Row, { values, isDefault, body }: CaseClause): void {
    const heads: SyntaxNodeInit[] = values.map((constant) => ({ constant, text: `case ${constant}:` }));
    if (isDefault) heads.push({ text: "default:" });
    const last = heads.map((head) => this.add(parent, undefined, { kind: "Case", ...head })).at(-1);
    if (last) this.block(last, body, "Body");
  }

  /** The tree has a node for each conversion. Only one that the text shows as a cast stays. */
  private expression(parent: Row, whole: Expression | undefined, role?: NodeRole, expected?: Value): void {
    if (whole === undefined) return;
    let expression = whole;
    let { text } = this.printer.print(whole);
    while (expression.kind === "conversion") {
      const inner = this.printer.print(expression.operand).text;
      if (inner !== text && parent.text?.includes(text)) break;
      [expression, text] = [expression.operand, inner];
    }
    const value = this.values.of(expression) ?? this.values.of(whole) ?? expected;
    // A reading of a variable has the value that was put there, but happens in the statement that reads it.
    const address = operandsOf(expression).length === 0 ? undefined : value?.address;
    const row = this.add(parent, address, {
      kind: KINDS[expression.kind],
      role,
      text,
      type: spellType(expression.type),
      valueIndex: value && this.values.indices.get(value),
      ...detailsOf(expression),
    });
    const record = expression.kind === "member" ? expression.record : undefined;
    const operands = operandsOf(record && isArrow(record) ? record : expression);
    const values = record ? [] : this.values.ofOperands(expression, value);
    for (const [position, operand] of operands.entries())
      this.expression(row, operand, undefined, values[position]);
  }
}

/** A job for any thread. */
export function syntaxJob(program: Program, entry: Address, optimisation: readonly string[] | undefined) {
  return attempt((): readonly SyntaxNodeInit[] => {
    const values = new SyntaxValues();
    const { definition } = decompileTree(program, entry, { optimisation, trace: values.trace });
    return new Flattener(definition, values).rows;
  });
}
