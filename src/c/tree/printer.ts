/**
 * Prints functions. A well-typed tree comes out as C with the same meaning under
 * `gcc -fno-strict-aliasing -fwrapv`, given the prelude and the model's header.
 */
import type { DataModel } from "../../abi/data-model.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import { convert, integer } from "./conversions.ts";
import { commentLines, commentText } from "./literals.ts";
import { MARK_SYNTAX, type Mark, Markup, type Span, type SpanKind, unmarked } from "./markup.ts";
import type { Expression, FunctionDefinition, Statement } from "./nodes.ts";
import { ExpressionPrinter } from "./print-expression.ts";
import { Precedence, type Printed } from "./printed.ts";
import { spellDeclaration, spellFunction } from "./spelling.ts";
import { FunctionType, isInteger, VOID } from "./types.ts";
import { WIDTH, wrapLine } from "./wrapping.ts";

const PLAIN_LABEL = new RegExp(`^(${MARK_SYNTAX})?(\\d|'[A-Za-z0-9]')`);
const SHORTEST_RANGE = 4;

export interface PrintOptions {
  /** Also say what the pieces of the text are. */
  readonly spans?: boolean | undefined;
  /** Is told of each piece as it is spelled, even one that is then dropped. That costs far less than `spans`. */
  readonly onPiece?: ((kind: SpanKind, text: string, identity: string) => void) | undefined;
  /** Start each line with its address, in a comment. */
  readonly addresses?: boolean | undefined;
  /**
   * The code will run on the binary's own memory, where an array may be longer than its type says. So
   * every array is indexed as `(&v[0])[i]`, from which gcc concludes nothing about `i`.
   */
  readonly isInPlace?: boolean | undefined;
}

export interface PrintedCode {
  readonly text: string;
  /** Empty unless asked for. */
  readonly spans: readonly Span[];
  /** One for each line of the text. */
  readonly lineAddresses: readonly (Address | undefined)[];
}

export function printFunction(
  definition: FunctionDefinition,
  options: PrintOptions = {},
): PrintedCode & { mayPassBounds: boolean } {
  const markup = options.spans ? new Markup() : undefined;
  const spell = markup?.mark ?? unmarked;
  const mark: Mark = (kind, text, identity = "") => {
    options.onPiece?.(kind, text, identity);
    return spell(kind, text, identity);
  };
  const { lines, lineAddresses, expressions } = new FunctionPrinter(
    definition,
    mark,
    options.isInPlace ?? false,
  ).whole();
  const text = `${(options.addresses ? withAddresses(lines, lineAddresses, mark) : lines).join("\n")}\n`;
  return {
    ...(markup?.finish(text) ?? { text, spans: [] }),
    lineAddresses,
    mayPassBounds: expressions.mayPassBounds,
  };
}

/** Some of a function's statements, by themselves. */
export function printStatements(definition: FunctionDefinition, body: readonly Statement[]): string {
  const printer = new FunctionPrinter(definition, unmarked, false);
  printer.statements(body, "");
  return printer.lines.join("\n");
}

/** As the initialiser of something of its own type. */
export function printExpression(expression: Expression, dataModel: DataModel): string {
  return new ExpressionPrinter(unmarked, dataModel)
    .assigned(expression, expression.type)
    .at(Precedence.assignment);
}

function withAddresses(lines: string[], addresses: (Address | undefined)[], mark: Mark): string[] {
  const labels = addresses.map((address) => (address === undefined ? "" : `/* ${formatAddress(address)} */`));
  const width = labels.reduce((widest, label) => Math.max(widest, label.length + 1), 0);
  return lines.map((line, position) => {
    const label = labels[position];
    return line === "" ? line : (label && mark("comment", label)) + " ".repeat(width - label.length) + line;
  });
}

type Of<Kind extends Statement["kind"]> = Extract<Statement, { kind: Kind }>;

const INDENT = "  ";
const ONE_LINERS = new Set(["expression", "return", "break", "continue", "goto", "computedGoto"]);

function needsBraces(body: readonly Statement[]): boolean {
  return body.length !== 1 || !ONE_LINERS.has(body[0].kind);
}

class FunctionPrinter {
  readonly lines: string[] = [];
  readonly lineAddresses: (Address | undefined)[] = [];
  readonly expressions: ExpressionPrinter;
  private readonly type: FunctionType;

  constructor(
    private readonly definition: FunctionDefinition,
    private readonly mark: Mark,
    distrustsBounds: boolean,
  ) {
    this.expressions = new ExpressionPrinter(mark, definition.dataModel, distrustsBounds);
    const { resolved } = definition.variable.type;
    this.type = resolved.kind === "function" ? resolved : new FunctionType(VOID, [], false);
  }

  whole(): this {
    const { variable, parameters, body, address, comment, specifiers = [] } = this.definition;
    const { type } = this;
    if (comment) this.comment("", comment);
    const names = parameters.map((parameter) => this.expressions.name(parameter));
    const head = spellFunction(type, this.expressions.name(variable), names, this.expressions.casts.spelling);
    this.line(`${specifiers.map((word) => `${this.keyword(word)} `).join("")}${head} {`, address);
    this.statements(body, INDENT);
    this.line("}");
    return this;
  }

  private line(text: string, address?: Address): void {
    if (text.length <= WIDTH) this.unbroken(text, address);
    else for (const part of wrapLine(text)) this.unbroken(part, address);
  }

  private unbroken(text: string, address?: Address): void {
    this.lines.push(text);
    this.lineAddresses.push(address);
  }

  private keyword(word: string): string {
    return this.mark("keyword", word);
  }

  private comment(indent: string, text: string): void {
    for (const line of commentLines(text)) this.unbroken(indent + this.mark("comment", line));
  }

  statements(body: readonly Statement[], indent: string): void {
    for (let position = 0; position < body.length; position++) {
      const statement = body[position];
      if (statement.kind !== "label") this.statement(statement, indent);
      else {
        const text = `${indent.slice(INDENT.length)}${statement.label}:`;
        this.line(canFollowLabel(body, position + 1) ? text : `${text};`, statement.address);
      }
    }
  }

  private statement(statement: Exclude<Statement, Of<"label">>, indent: string): void {
    const { address } = statement;
    switch (statement.kind) {
      case "if":
        this.ifChain(statement, indent);
        break;
      case "while":
        this.loop(`${this.keyword("while")} (${this.condition(statement.condition)})`, statement, indent);
        break;
      case "for":
        this.loop(this.forHead(statement), statement, indent);
        break;
      case "do":
        this.line(`${indent}${this.keyword("do")} {`);
        this.statements(statement.body, indent + INDENT);
        this.line(`${indent}} ${this.keyword("while")} (${this.condition(statement.condition)});`, address);
        break;
      case "switch":
        this.switch(statement, indent);
        break;
      case "try":
        this.line(`${indent}${this.keyword("try")} {`);
        this.statements(statement.body, indent + INDENT);
        for (const { type, body } of statement.handlers) {
          this.line(`${indent}} ${this.keyword("catch")} (${type}) {`);
          this.statements(body, indent + INDENT);
        }
        this.line(`${indent}}`);
        break;
      case "comment":
        this.comment(indent, statement.text);
        break;
      case "definition":
        for (const line of statement.spell(this.mark).split("\n")) this.line(indent + line);
        break;
      case "blank":
        this.line("");
        break;
      default: {
        const comment = statement.kind === "declaration" && statement.comment;
        const note = comment ? ` ${this.mark("comment", `/* ${commentText(comment).join(" ")} */`)}` : "";
        this.line(`${indent}${this.simple(statement)};${note}`, address);
      }
    }
  }

  /** A statement that fits on a line, without its semicolon. */
  private simple(statement: Statement): string {
    const { expressions } = this;
    switch (statement.kind) {
      case "expression":
        return expressions.effect(statement.expression);
      case "declaration": {
        const { variable, initializer, alignment } = statement;
        const aligned = alignment ? `${this.keyword("_Alignas")}(${alignment}) ` : "";
        const text =
          aligned + spellDeclaration(variable.type, expressions.name(variable), expressions.casts.spelling);
        if (initializer === undefined) return text;
        return `${text} = ${expressions.assigned(convert(initializer, variable.type), variable.type).at(Precedence.assignment)}`;
      }
      case "return":
        if (statement.value === undefined) return this.keyword("return");
        return `${this.keyword("return")} ${expressions.assigned(convert(statement.value, this.type.result), this.type.result).text}`;
      case "goto":
        return `${this.keyword("goto")} ${statement.label}`;
      case "computedGoto": {
        const label = expressions.casts.pointerTo(VOID);
        const target = expressions.assigned(convert(statement.target, label), label);
        return `${this.keyword("goto")} *${target.at(Precedence.prefix)}`;
      }
      default:
        return this.keyword(statement.kind);
    }
  }

  private condition(condition: Expression): string {
    const printed = this.expressions.condition(condition);
    return printed.precedence === Precedence.assignment ? `(${printed.text})` : printed.text;
  }

  private forHead({ start, condition, step }: Of<"for">): string {
    const first = start === undefined ? "" : this.simple(start);
    const test = condition === undefined ? "" : ` ${this.condition(condition)}`;
    const last = step === undefined ? "" : ` ${this.expressions.effect(step)}`;
    return `${this.keyword("for")} (${first};${test};${last})`;
  }

  private loop(head: string, { body, address }: Of<"while" | "for">, indent: string): void {
    const hasBraces = body.length > 0 && needsBraces(body);
    this.line(indent + head + (body.length === 0 ? " {}" : hasBraces ? " {" : ""), address);
    this.statements(body, indent + INDENT);
    if (hasBraces) this.line(`${indent}}`);
  }

  /** An `if` with its `else if`s. Either all of its branches have braces or none has. */
  private ifChain(first: Of<"if">, indent: string): void {
    const chain = [first];
    let { otherwise } = first;
    for (let next = otherwise[0]; otherwise.length === 1 && next.kind === "if"; next = otherwise[0]) {
      chain.push(next);
      otherwise = next.otherwise;
    }
    const hasBraces =
      chain.some(({ body }) => needsBraces(body)) || (otherwise.length > 0 && needsBraces(otherwise));
    const open = hasBraces ? " {" : "";
    const elseWord = `${hasBraces ? "} " : ""}${this.keyword("else")}`;
    for (const link of chain) {
      const head = `${this.keyword("if")} (${this.condition(link.condition)})${open}`;
      this.line(indent + (link === first ? head : `${elseWord} ${head}`), link.address);
      this.statements(link.body, indent + INDENT);
    }
    if (otherwise.length > 0) {
      this.line(indent + elseWord + open);
      this.statements(otherwise, indent + INDENT);
    }
    if (hasBraces) this.line(`${indent}}`);
  }

  private switch({ value, cases, address }: Of<"switch">, indent: string): void {
    const { expressions } = this;
    // Cases match under either signedness, so the value's own type spares a cast and may name them.
    const natural = expressions.print(value);
    const type = isInteger(natural.type) && natural.type.size === value.type.size ? natural.type : value.type;
    let subject = expressions.casts.exact(natural, type);
    const labels = cases.map(({ values, spellings }) =>
      values.map((label) =>
        expressions.constant(
          { ...integer(label, type), spelling: spellings?.get(label) },
          "exact",
          subject.type,
        ),
      ),
    );
    if (labels.some((group) => group.some((label) => !label.fits(subject.promoted))))
      subject = expressions.casts.cast(subject, type);
    this.line(`${indent}${this.keyword("switch")} (${subject.text}) {`, address);
    cases.forEach(({ isDefault, body }, position) => {
      const heads = caseRanges(labels[position]).map((range) => `${this.keyword("case")} ${range}:`);
      if (isDefault) heads.push(`${this.keyword("default")}:`);
      const fallsOn = body.length === 0 && position < cases.length - 1;
      const hasBraces = body.some(({ kind }) => kind === "declaration" || kind === "definition");
      if (hasBraces) heads.push(`${heads.pop()} {`);
      else if (!fallsOn && !canFollowLabel(body, 0)) heads.push(`${heads.pop()};`);
      for (const head of heads) this.line(indent + head);
      this.statements(body, indent + INDENT);
      if (hasBraces) this.line(`${indent}}`);
    });
    this.line(`${indent}}`);
  }
}

/** Spells a run of plain numbers, digits or letters as `1 ... 9`. Named constants each keep their name. */
function caseRanges(labels: readonly Printed[]): string[] {
  const runs: Printed[][] = [];
  const numberOf = (label: Printed | undefined) =>
    label && PLAIN_LABEL.test(label.text) ? label.literal : undefined;
  for (const label of labels) {
    const run = runs.at(-1);
    const [last, next] = [numberOf(run?.at(-1)), numberOf(label)];
    if (run && last !== undefined && next === last + 1n) run.push(label);
    else runs.push([label]);
  }
  return runs.flatMap((run) => {
    const texts = run.map((label) => label.at(Precedence.conditional));
    return run.length < SHORTEST_RANGE ? texts : `${texts[0]} ... ${texts.at(-1)}`;
  });
}

/** Before C23, a label must be followed by a statement, which a declaration is not. */
function canFollowLabel(body: readonly Statement[], from: number): boolean {
  let position = from;
  while (body[position]?.kind === "comment" || body[position]?.kind === "blank") position++;
  return (
    position < body.length && body[position].kind !== "declaration" && body[position].kind !== "definition"
  );
}
