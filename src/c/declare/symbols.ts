/** Attaches declared prototypes and types to the functions and variables of those names. */

import { type CABIFunctionDefinition, GlobalVariable } from "../../../generated/typescript/model.ts";
import { definedAs, prototypeOf } from "../../../mixins/base/types.ts";
import { didYouMean } from "../../support/suggest.ts";
import { declaredType, fullName } from "../header/symbols.ts";
import type { Linked } from "../names/paths.ts";
import { commentText } from "../tree/literals.ts";
import { isConvention } from "./conventions.ts";
import { mergeComment } from "./editor.ts";
import { attachAttributes, type LinkedFunction } from "./function-attributes.ts";
import type { DeclarationReader } from "./reader.ts";
import { DeclarationError } from "./syntax.ts";
import type { Declarator } from "./type-reader.ts";

/** A library's header may name hundreds of functions that a binary lacks; only the first few get a hint. */
const MOST_HINTS = 20;

export function attachSymbol(
  reader: DeclarationReader,
  declared: Declarator,
  comment: string | undefined,
): void {
  const { node, name, type } = declared;
  const prototype = type.resolved();
  const isFunction = prototype?.kind === "CABIFunctionDefinition";
  const entity = reader.scope.symbols.get(name) ?? (isFunction ? undefined : newVariable(reader, name));
  if (entity === undefined) {
    const hint = reader.warnings.length < MOST_HINTS ? didYouMean(name, reader.scope.symbols.keys()) : "";
    reader.warn(
      node,
      `the binary has no ${isFunction ? "function" : "variable"} "${name}", so it is skipped${hint}`,
    );
    return;
  }
  const written = withoutFullName(entity, comment);
  if ("prototype" in entity && isFunction) attachPrototype(reader, entity, declared, prototype, written);
  else if ("prototype" in entity || isFunction)
    throw new DeclarationError(node, `"${name}" is a ${isFunction ? "variable" : "function"} in the binary`);
  else attachType(reader, entity, declared, written);
}

/** A header gives a C++ name in full above the entity's comment, and that is no part of it. */
function withoutFullName(entity: Linked, comment: string | undefined): string | undefined {
  if (comment === undefined) return undefined;
  const [name, lines] = [fullName(entity), comment.split("\n")];
  const heading = commentText(name);
  if (name === "" || heading.some((line, index) => line.trim() !== lines[index]?.trim())) return comment;
  return lines.slice(heading.length).join("\n") || undefined;
}

/** `data_4010` may name a place that has no variable yet. */
function newVariable({ model, editor, scope }: DeclarationReader, name: string): GlobalVariable | undefined {
  const digits = /^data_([0-9a-f]{1,16})$/.exec(name)?.[1];
  const address = digits === undefined ? undefined : BigInt(`0x${digits}`);
  if (address === undefined || model.segmentAt(address) === undefined) return undefined;
  const key = model.dataAddress(address);
  const variable =
    model.globalAt(address) ??
    editor.add(model.globalVariables, new GlobalVariable({ address: key }), () =>
      model.globalVariables.delete(key),
    );
  scope.symbols.set(name, variable);
  return variable;
}

function attachType(
  reader: DeclarationReader,
  variable: Exclude<Linked, LinkedFunction>,
  { node, name, type }: Declarator,
  comment: string | undefined,
): void {
  const { editor, table } = reader;
  editor.set(variable, "comment", mergeComment(variable.comment, comment));
  const isPlaceholder =
    variable.type === undefined &&
    type.kind === "ArrayType" &&
    table.of(type) === declaredType(table, variable);
  if (isPlaceholder || editor.isSame(type, variable.type)) return;
  if ("size" in variable) reader.requireComplete(type, node, `the variable "${name}"`);
  editor.set(variable, "type", editor.adopt(type, variable.type, name));
  if ("size" in variable && type.byteSize() > 0n) editor.set(variable, "size", type.byteSize());
}

/** A function's comment, without the `@param` and `@return` parts, and those by name (empty for the result). */
function splitComment(comment: string | undefined): { own: string | undefined; parts: Map<string, string> } {
  const [own, ...tagged] = comment?.split(/^(?=@param \w+ |@returns? )/m) ?? [];
  const parts = new Map<string, string>();
  for (const piece of own?.match(/^@(param|return)/) ? [own, ...tagged] : tagged) {
    const [, name = "", text = ""] = /^@(?:param (\w+)|returns?) ([\s\S]*)$/.exec(piece) ?? [];
    parts.set(name, text.trim());
  }
  return { own: own?.match(/^@(param|return)/) ? undefined : own?.trim(), parts };
}

function attachPrototype(
  reader: DeclarationReader,
  entity: LinkedFunction,
  { name, type, notes }: Declarator,
  spelled: CABIFunctionDefinition,
  comment: string | undefined,
): void {
  const { editor, model, table } = reader;
  const { own, parts } = splitComment(comment);
  editor.set(entity, "comment", mergeComment(entity.comment, own));
  attachAttributes(reader, entity, spelled, notes);
  const isByTypedef = model.definition(spelled.id) === spelled;
  if (isByTypedef) {
    editor.set(entity, "prototype", editor.adopt(type, entity.prototype, name));
    return;
  }

  const old = prototypeOf(entity);
  if (spelled.isVariadic && spelled.arguments.length === 0) {
    // `void f()` is how a header shows a function without a prototype. Otherwise `()` is `(void)`, as in C23.
    if (old === undefined && spelled.returnType === undefined) return;
    spelled.isVariadic = old?.isVariadic === true && old.arguments.length === 0;
  }
  const identifiers = old === undefined ? [] : table.names.parameters(old);
  spelled.returnValueComment = mergeComment(old?.returnValueComment ?? "", parts.get(""));
  for (const argument of spelled.arguments) {
    const before = old?.arguments.get(argument.index);
    argument.comment = mergeComment(
      before?.comment ?? "",
      argument.name === "" ? undefined : parts.get(argument.name),
    );
    if (before !== undefined && (argument.name === "" || argument.name === identifiers[argument.index]))
      argument.name = before.name;
  }
  if (!notes.some(isConvention)) spelled.abi = old?.abi ?? spelled.abi;
  if (old !== undefined && editor.isSamePrototype(spelled, old) && hasSameWords(spelled, old)) return;
  // Functions may share a prototype, so the old one is replaced and never changed.
  editor.set(entity, "prototype", definedAs(editor.adoptPrototype(spelled, old, name)));
}

function hasSameWords(a: CABIFunctionDefinition, b: CABIFunctionDefinition): boolean {
  return (
    a.returnValueComment === b.returnValueComment &&
    a.arguments.every(
      ({ index, name, comment }) =>
        b.arguments.get(index)?.name === name && b.arguments.get(index)?.comment === comment,
    )
  );
}
