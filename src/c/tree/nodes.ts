/**
 * The typed C tree. Its meaning is the machine's, not C's: an operation happens in its node's type and
 * wraps at that width, nothing is promoted, and every conversion is a node. The printer finds C with the
 * same meaning. Build expressions with expressions.ts and conversions.ts, which check the typing rules.
 * Expressions are immutable and may be shared; statements are edited in place.
 *
 * Walks over the tree recurse, so whoever builds one bounds its depth to a few hundred levels.
 */
import type { DataModel } from "../../abi/data-model.ts";
import type { Address } from "../../support/address.ts";
import type { Mark } from "./markup.ts";
import type { CType, RecordField } from "./types.ts";

/** Anything that an identifier names. A `helper` is a builtin or a macro of the prelude. */
export interface Variable {
  readonly role: "local" | "parameter" | "global" | "function" | "helper";
  /** Read only when printing, so it may be chosen last. */
  name: string;
  readonly type: CType;
  /** Its path in the model, or empty. */
  readonly identity: string;
  /** The size of its address; 0 for a helper, which is only ever called. */
  readonly pointerSize: number;
}

/** How a literal is to be shown: `words` joined by `|`, or the complement of that. */
export interface Spelling {
  readonly words: readonly string[];
  /** What C makes of it. Its type is that of such a number in hex, unless one of the last two says otherwise. */
  readonly value: bigint;
  readonly isComplement?: boolean;
  readonly isUnsigned?: boolean;
  readonly isPointer?: boolean;
}

/** An integer, an enum constant or a constant pointer. `value` lies in the range of `type`. */
export interface IntegerLiteral {
  readonly kind: "integer";
  readonly type: CType;
  readonly value: bigint;
  readonly spelling?: Spelling | undefined;
}

export interface FloatLiteral {
  readonly kind: "float";
  readonly type: CType;
  readonly value: number;
}

/** A `char *` or a `wchar_t *`. `bytes` has one character for each byte or unit of UTF-16, without the final zero. */
export interface StringLiteral {
  readonly kind: "string";
  readonly type: CType;
  readonly bytes: string;
  /** Whether its memory is the same text in UTF-16, as that of `"a"` is when zeros follow. */
  readonly isAlsoWide?: boolean;
}

export interface Reference {
  readonly kind: "variable";
  readonly type: CType;
  readonly variable: Variable;
}

/** Text that has exactly this type in C and binds as tightly as a call, such as `&&label`. */
export interface Verbatim {
  readonly kind: "verbatim";
  readonly type: CType;
  readonly text: string;
}

/** `decay`, `bitCast`, `extend`, `truncate` and `resize` keep bits; `numeric` keeps a number's value. */
export type ConversionKind = "decay" | "bitCast" | "extend" | "truncate" | "resize" | "numeric";

export interface Conversion {
  readonly kind: "conversion";
  readonly type: CType;
  readonly conversion: ConversionKind;
  readonly operand: Expression;
}

/** `++` and `--` are the postfix ones. */
export type UnaryOperator = "-" | "~" | "!" | "*" | "&" | "++" | "--";

export interface Unary {
  readonly kind: "unary";
  readonly type: CType;
  readonly operator: UnaryOperator;
  readonly operand: Expression;
}

export type ArithmeticOperator = "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>";
export type ComparisonOperator = "==" | "!=" | "<" | "<=" | ">" | ">=";

/** With a pointer on the left, `+` and `-` count in elements. */
export interface Binary {
  readonly kind: "binary";
  readonly type: CType;
  readonly operator: ArithmeticOperator | ComparisonOperator | "&&" | "||" | "," | "=";
  readonly left: Expression;
  readonly right: Expression;
}

export interface Conditional {
  readonly kind: "conditional";
  readonly type: CType;
  readonly condition: Expression;
  readonly whenTrue: Expression;
  readonly whenFalse: Expression;
}

/** Printed with `->` when `record` is a dereference. */
export interface Member {
  readonly kind: "member";
  readonly type: CType;
  readonly record: Expression;
  readonly field: RecordField;
}

export interface Subscript {
  readonly kind: "subscript";
  readonly type: CType;
  readonly pointer: Expression;
  readonly index: Expression;
}

export interface Call {
  readonly kind: "call";
  readonly type: CType;
  readonly callee: Expression;
  readonly operands: readonly Expression[];
}

/** `(struct pair){ a, b }`: one value for each field of a struct. */
export interface Compound {
  readonly kind: "compound";
  readonly type: CType;
  readonly operands: readonly Expression[];
}

/** A type as the operand of a helper, as in `va_arg(list, int)`. */
export interface TypeOperand {
  readonly kind: "type";
  readonly type: CType;
}

export type Expression =
  | IntegerLiteral
  | FloatLiteral
  | StringLiteral
  | Reference
  | Verbatim
  | Conversion
  | Unary
  | Binary
  | Conditional
  | Member
  | Subscript
  | Call
  | Compound
  | TypeOperand;

export interface CaseClause {
  /** In the range of the switched value's type. */
  values: bigint[];
  spellings?: ReadonlyMap<bigint, Spelling | undefined> | undefined;
  isDefault: boolean;
  /** Falls through, as in C, unless it ends in a jump. */
  body: Statement[];
}

/** A condition is any integer or pointer, and holds when that is not zero. */
export type Statement = { address?: Address | undefined } & (
  | { kind: "expression"; expression: Expression }
  | {
      kind: "declaration";
      variable: Variable;
      initializer?: Expression | undefined;
      alignment?: number | undefined;
      comment?: string | undefined;
    }
  | { kind: "if"; condition: Expression; body: Statement[]; otherwise: Statement[] }
  | { kind: "while"; condition: Expression; body: Statement[] }
  | { kind: "do"; condition: Expression; body: Statement[] }
  | {
      kind: "for";
      /** An expression or a declaration. */
      start?: Statement | undefined;
      condition?: Expression | undefined;
      step?: Expression | undefined;
      body: Statement[];
    }
  | { kind: "switch"; value: Expression; cases: CaseClause[] }
  /** A handler's `type` is printed as it is. */
  | { kind: "try"; body: Statement[]; handlers: { type: string; body: Statement[] }[] }
  | { kind: "return"; value?: Expression | undefined }
  | { kind: "break" }
  | { kind: "continue" }
  | { kind: "goto"; label: string }
  | { kind: "computedGoto"; target: Expression }
  | { kind: "label"; label: string }
  | { kind: "comment"; text: string }
  /** The definition of a local type, as `printRecord` gives it. It may also declare a `variable` of that type. */
  | { kind: "definition"; spell: (mark: Mark) => string; variable?: Variable | undefined }
  | { kind: "blank" }
);

export interface FunctionDefinition {
  readonly dataModel: DataModel;
  /** Of a function type, whose parameters have the types of `parameters`. */
  readonly variable: Variable;
  readonly parameters: readonly Variable[];
  body: Statement[];
  readonly address?: Address | undefined;
  readonly comment?: string | undefined;
  /** Printed before the result type, as in `static` or `_Noreturn`. */
  readonly specifiers?: readonly string[] | undefined;
}
