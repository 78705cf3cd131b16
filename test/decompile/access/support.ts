import { LINUX_X64 } from "../../../src/abi/data-model.ts";
import { parseTypeName } from "../../../src/c/declare/index.ts";
import { bitCast, convert, integer } from "../../../src/c/tree/conversions.ts";
import { binary, dereference, reference } from "../../../src/c/tree/expressions.ts";
import { printFunction } from "../../../src/c/tree/printer.ts";
import { TypeTable } from "../../../src/c/tree/type-table.ts";
import { FunctionType, pointerTo, U64, VOID } from "../../../src/c/tree/types.ts";
import { resolveAccesses } from "../../../src/decompile/access/index.ts";
import { modelOf } from "../../c/support.ts";

/** Variables, by name, of the given C types over these declarations. */
export function variablesOver(declarations, typeNames) {
  const model = modelOf(declarations);
  const types = Object.entries(typeNames).map(([name, text]) => [name, parseTypeName(model, text)]);
  const table = new TypeTable(model);
  const variables = types.map(([name, type]) => [
    name,
    reference({ role: "parameter", name, type: table.of(type), identity: "", pointerSize: 8 }),
  ]);
  return { table, ...Object.fromEntries(variables) };
}

const word = (part) => (typeof part === "number" ? integer(part, U64) : convert(part, U64));

/** A sum in 64-bit integers, as lifted code has it. */
export const sum = (...parts) => parts.map(word).reduce((left, right) => binary("+", left, right));
export const times = (index, factor) => binary("*", word(index), word(factor));
export const address = (type, ...parts) => bitCast(sum(...parts), pointerTo(type, 8));
export const at = (type, ...parts) => dereference(address(type, ...parts));
export const op = (operator, left, right) =>
  binary(operator, left, typeof right === "number" ? integer(right, left.type) : right);

/** The statements that an expression becomes. */
export function rewritten(expression, table) {
  const node = { statements: [{ kind: "expression", expression }] };
  resolveAccesses([node], table);
  return node.statements.map((statement) => statement.expression);
}

export function printStatements(expressions) {
  const variable = { role: "function", name: "f", type: new FunctionType(VOID, [], false), identity: "" };
  const body = expressions.map((expression) => ({ kind: "expression", expression }));
  const lines = printFunction({ dataModel: LINUX_X64, variable, parameters: [], body }).text.split("\n");
  return lines
    .slice(1, -2)
    .map((line) => line.trim())
    .join(" ")
    .slice(0, -1);
}
