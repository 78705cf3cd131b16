/** C headers: declarations that compile, with gcc and clang, to the model's sizes and offsets. */
import type { TypeDefinition } from "../../../generated/typescript/model.ts";
import { importCopiedTo } from "../names/index.ts";
import type { Linked } from "../names/paths.ts";
import { type Mark, Markup, type Span, unmarked } from "../tree/markup.ts";
import {
  DECIMAL_FALLBACK,
  DIAGNOSTICS,
  foreignPointerMacro,
  HALF_FALLBACK,
  typePrelude,
} from "../tree/prelude.ts";
import type { TypeTable } from "../tree/type-table.ts";
import type { CType, RecordType } from "../tree/types.ts";
import { layoutAssertions } from "./assertions.ts";
import { DefinitionWriter } from "./definitions.ts";
import { orderDeclarations } from "./order.ts";
import { declaredType, declareSymbol, symbolComment } from "./symbols.ts";

export interface HeaderOptions {
  /** What to declare, with every type that it leads to. The whole model by default. */
  readonly entities?: readonly (TypeDefinition | Linked)[] | undefined;
  /** More types to declare, such as those that function bodies mention. */
  readonly types?: readonly CType[] | undefined;
  /** Adds a static assertion on each size and offset. */
  readonly assertions?: boolean | undefined;
  /** Leaves out the fixed lines at the top, without which it does not compile. */
  readonly bare?: boolean | undefined;
  /** Gives every enum a tag, since code that the header does not know of may use it. */
  readonly isForCode?: boolean | undefined;
  readonly spans?: boolean | undefined;
}

export function printHeader(
  table: TypeTable,
  options: HeaderOptions = {},
): { text: string; spans: readonly Span[] } {
  const markup = options.spans ? new Markup() : undefined;
  const text = headerText(table, options, markup?.mark ?? unmarked);
  return markup?.finish(text) ?? { text, spans: [] };
}

function headerText(table: TypeTable, options: HeaderOptions, mark: Mark): string {
  const entities = options.entities ?? everything(table);
  const symbols = entities.flatMap((entity) => ("kind" in entity ? [] : entity));
  const roots = entities.flatMap((entity) => ("kind" in entity ? table.defined(entity) : []));
  const uses = [...symbols.flatMap((symbol) => typesOf(table, symbol)), ...(options.types ?? [])];
  const order = orderDeclarations(table, roots, uses);
  const writer = new DefinitionWriter(table, order, mark, options.isForCode);

  const sections = [spaced(writer.all())];
  for (const isFunction of [false, true]) {
    const chosen = symbols.filter((symbol) => "prototype" in symbol === isFunction);
    const declare = (symbol: Linked): string =>
      writer.commented(symbolComment(table, symbol), "", declareSymbol(table, symbol, writer.spelling));
    sections.push(spaced(chosen.map(declare)));
  }
  if (options.assertions) sections.push(spaced(layoutAssertions(order, writer)));
  if (!options.bare) {
    const macros = [...order.foreignPointers].map(foreignPointerMacro).join("");
    const half = sections.some((section) => section.includes("_Float16")) ? HALF_FALLBACK : "";
    const decimal = sections.some((section) => section.includes("_Decimal")) ? DECIMAL_FALLBACK : "";
    sections.unshift(typePrelude(table.dataModel) + macros + half + decimal, DIAGNOSTICS);
  }
  return sections.filter((section) => section !== "").join("\n");
}

/** The definition of a record that is not the model's, for a place where its fields' types are known. */
export function printRecord(table: TypeTable, record: RecordType, mark: Mark): string {
  return new DefinitionWriter(table, orderDeclarations(table, [], []), mark).local(record);
}

/** The types of the whole header, by name. Prototypes and nested records come with what uses them. */
export function allTypes({ model, names }: TypeTable): TypeDefinition[] {
  const standAlone = model.typeDefinitions.filter(
    (definition) =>
      definition.name !== "" || (definition.kind !== "CABIFunctionDefinition" && !names.host(definition)),
  );
  const sorted = standAlone
    .map((definition) => ({ definition, key: names.type(definition).identifier }))
    .sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0));
  return sorted.map(({ definition }) => definition);
}

function everything(table: TypeTable): (TypeDefinition | Linked)[] {
  const { model } = table;
  const copied = new Set(model.globalVariables.map((variable) => importCopiedTo(model, variable)));
  return [
    ...allTypes(table),
    ...model.importedVariables.filter((imported) => !copied.has(imported)),
    ...model.globalVariables,
    ...model.importedDynamicFunctions,
    ...model.functions,
  ];
}

function typesOf(table: TypeTable, symbol: Linked): CType[] {
  const own = declaredType(table, symbol);
  if (!("entry" in symbol)) return [own];
  const inside = [
    symbol.stackFrameType,
    ...symbol.localVariables.map(({ type }) => type),
    ...symbol.callSites.map(({ prototype }) => prototype),
  ];
  return [own, ...inside.map((type) => table.of(type))];
}

/** Declarations stand together, but those with a body or a comment have a blank line on each side. */
function spaced(declarations: readonly string[]): string {
  let text = "";
  let wasLong = false;
  for (const declaration of declarations) {
    const isLong = declaration.includes("{\n") || declaration.includes("/*");
    text += `${text !== "" && (isLong || wasLong) ? "\n" : ""}${declaration}\n`;
    wasLong = isLong;
  }
  return text;
}
