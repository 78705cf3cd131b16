/** The operations that C has no operator for, as builtins or as small functions that the output defines. */

import { call, reference } from "../../c/tree/expressions.ts";
import type { Expression, Variable } from "../../c/tree/nodes.ts";
import { spellDeclaration, spellType } from "../../c/tree/spelling.ts";
import {
  arrayOf,
  type CType,
  FloatType,
  FunctionType,
  integerType,
  type RecordField,
  RecordType,
  U8,
} from "../../c/tree/types.ts";
import type { IRType } from "../../ir/types.ts";
import { alignUp } from "../../support/numbers.ts";

/** Something that must stand before the functions that use it. */
export interface Helper {
  readonly name: string;
  /** An `intrinsic` is only declared: it stands for a machine instruction that the IR does not model. An
   * `operation` may call functions of the binary, and so follows their declarations. */
  readonly kind: "type" | "constant" | "function" | "intrinsic" | "operation";
  readonly text: string;
}

/** How output that keeps the binary's memory in place spells a volatile access. */
export const ONCE: Helper = {
  name: "osteon_once",
  kind: "function",
  text: "#define osteon_once(place) (*(volatile __typeof__(place) *)&(place))",
};

/** No single flag keeps gcc's optimiser from taking an index to be inside its array. clang never does so for a member. */
export const UNBOUNDED_ARRAYS: Helper = {
  name: "osteon_unbounded_arrays",
  kind: "type",
  text: `#ifndef __clang__ /* An index below may pass the guessed end of its array. */
#pragma GCC optimize("O0", "no-strict-aliasing", "wrapv")
#endif`,
};

export const HIDDEN_FUNCTION: Helper = {
  name: "osteon_hidden",
  kind: "function",
  text: "#define osteon_hidden(function) (*(void *volatile[]){ (void *)(function) })",
};

export function helperVariable(name: string, type: CType): Variable {
  return { role: "helper", name, type, identity: "", pointerSize: 0 };
}

/** Calls something that the compiler knows, with parameters of its operands' types. */
export function builtin(name: string, result: CType, operands: readonly Expression[]): Expression {
  const parameters = operands.map((operand) => operand.type);
  return call(reference(helperVariable(name, new FunctionType(result, parameters, false))), operands);
}

const PARAMETER_NAMES = "abc";

/** A function of the parameters `a`, `b` and `c`. */
export function inlineHelper(name: string, type: FunctionType, body: string): Helper {
  const parameters = type.parameters.map((parameter, index) =>
    spellDeclaration(parameter, PARAMETER_NAMES[index]),
  );
  const head = spellDeclaration(type.result, `${name}(${parameters.join(", ")})`);
  return { name, kind: "function", text: `static inline ${head} { ${body} }` };
}

/** The function that stands for an intrinsic of the IR. */
export function intrinsicName(name: string, inputs: readonly IRType[], results: readonly IRType[]): string {
  const widths = inputs.map((type) => `_${type.bits}`).join("");
  // One vector instruction has forms that differ only in what they give.
  const isVector = [...inputs, ...results].some(({ size }) => size === 16);
  const given = isVector ? `_to${results.reduce((bits, type) => bits + type.bits, 0)}` : "";
  return `osteon_${name.replace(/\W/g, "_")}${given}${widths}`;
}

export function plainField(
  name: string,
  type: CType,
  offset: number,
  comment = "",
  identity = "",
): RecordField {
  return { name, type, offset, bitOffset: offset * 8, bitSize: 0, comment, identity };
}

const tuples = new Map<string, RecordType>();
/** What fills a vector register where C has no float of that size. */
export const VECTOR_128 = new FloatType(16, "vector128_t");
const tupleHelpers = new Map<CType, Helper>([
  [
    VECTOR_128,
    {
      name: "vector128_t",
      kind: "type",
      text: "typedef double vector128_t __attribute__((vector_size(16)));",
    },
  ],
]);

/**
 * A struct for several results. Each takes at least eight bytes, so that it gets a register of its own. With `isDense`
 * they lie side by side, for a convention that gives each float one anyway.
 */
export function tupleType(members: readonly CType[], isDense = false): RecordType {
  const least = isDense ? Math.min(8, members[0].size) : 8;
  const name = `${least < 8 ? "dense_" : ""}tuple_${members.map((type) => spellType(type).replace(/_t$|\W/g, "")).join("_")}`;
  let tuple = tuples.get(name);
  if (tuple !== undefined) return tuple;
  let size = 0;
  let alignment = least;
  const fields = members.map((type, index) => {
    const slot = Math.max(least, type.size);
    const offset = alignUp(size, slot);
    size = offset + slot;
    alignment = Math.max(alignment, slot);
    return plainField(`r${index}`, type, offset);
  });
  size = alignUp(size, alignment);
  tuple = new RecordType(size, { keyword: "struct", identifier: name, identity: "" }, false, () => fields);
  const declarations = fields.map(({ type, name: field }) => {
    const declaration = `${spellDeclaration(type, field)};`;
    return type.size === least ? declaration : `_Alignas(${Math.max(least, type.size)}) ${declaration}`;
  });
  tuples.set(name, tuple);
  tupleHelpers.set(tuple, { name, kind: "type", text: `struct ${name} { ${declarations.join(" ")} };` });
  return tuple;
}

/** Bytes that are passed on the stack even while registers are free, as a struct with a misaligned field is. */
export function stackBytesType(size: number, alignment = 1): RecordType {
  const name = `stack_bytes_${size}${alignment > 1 ? `_aligned` : ""}`;
  let type = tuples.get(name);
  if (type !== undefined) return type;
  const fields = [
    plainField("first", U8, 0),
    plainField("misaligned", integerType(2, false), 1),
    plainField("rest", arrayOf(U8, size - 3), 3),
  ];
  type = new RecordType(size, { keyword: "struct", identifier: name, identity: "" }, false, () => fields);
  const members = fields.map((field) => `${spellDeclaration(field.type, field.name)};`).join(" ");
  const attributes = `__attribute__((packed, aligned(${alignment})))`;
  tuples.set(name, type);
  tupleHelpers.set(type, { name, kind: "type", text: `struct ${attributes} ${name} { ${members} };` });
  return type;
}

/** The definitions of the types in a prototype that were made here. */
export function typeHelpers({ result, parameters }: FunctionType): Helper[] {
  const members =
    result.kind === "record" && tupleHelpers.has(result) ? result.fields.map(({ type }) => type) : [];
  return [...members, result, ...parameters].map(tupleHelper).filter((helper) => helper !== undefined);
}

/** The definition of a type, if it was made here. */
export function tupleHelper(type: CType): Helper | undefined {
  return tupleHelpers.get(type);
}
