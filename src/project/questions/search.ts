// Finds things by words in their names, by their text or by an address. It reads no code.
import type { Binary, TypeDefinition } from "../../../generated/typescript/model.ts";
import type { SearchRow } from "../../../mixins/project/rows.ts";
import type { Names } from "../../c/names/index.ts";
import { definitionPath, type Linked, linkedPath } from "../../c/names/paths.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { literalText } from "../../discover/wide-strings.ts";
import type { Program } from "../../machine/program.ts";
import { formatAddress, fromMetaAddress, toAddress } from "../../support/address.ts";
import { addressIn, rankMatches, type Searchable } from "../../support/word-search.ts";
import { pathOf } from "../../tree/index.ts";
import { lookUpEntities } from "../entities.ts";
import { automaticNamesOf, symbolsOf } from "../model-index.ts";

type Candidate = Searchable<SearchRow>;

const TYPE_KINDS = {
  StructDefinition: "struct",
  UnionDefinition: "union",
  EnumDefinition: "enum",
  TypedefDefinition: "typedef",
} as const;

const candidate = (row: SearchRow, aliases: readonly string[] = [], word = row.name): Candidate => ({
  row,
  word: word.toLowerCase(),
  haystack: [row.name, ...aliases].join("\n").toLowerCase(),
});

function rowOf(names: Names, entity: Linked): SearchRow {
  const [kind, address] =
    "entry" in entity
      ? (["function", formatAddress(entity.address)] as const)
      : "origin" in entity
        ? (["variable", formatAddress(fromMetaAddress(entity.address))] as const)
        : (["import", ""] as const);
  return { kind, name: names.of(entity), address, path: linkedPath(entity) };
}

function* typeAndParts(names: Names, definition: TypeDefinition): Generator<Candidate> {
  if (definition.kind === "CABIFunctionDefinition") return;
  const owner = names.type(definition).identifier;
  const row = {
    kind: TYPE_KINDS[definition.kind],
    name: owner,
    address: "",
    path: definitionPath(definition),
  };
  yield candidate(row, [definition.name, ...automaticNamesOf(definition)]);
  if (definition.kind === "EnumDefinition")
    for (const entry of definition.entries)
      for (const name of names.constants(definition, entry))
        yield candidate({ kind: "constant", name, address: "", path: pathOf(entry) });
  else if (definition.kind !== "TypedefDefinition")
    for (const { identifier, path } of names.members(definition))
      if (identifier !== "")
        yield candidate({ kind: "field", name: `${owner}.${identifier}`, address: "", path }, [], identifier);
}

const stringsOf = ({ model, image }: Program): Candidate[] =>
  model.strings.map((literal) =>
    candidate({
      kind: "string",
      name: literalText(image, literal) ?? "",
      address: formatAddress(fromMetaAddress(literal.address)),
      path: pathOf(literal),
    }),
  );

export function* candidatesOf(model: Binary, program: Program | undefined): Generator<Candidate> {
  const { names } = currentTable(model);
  const { functions, importedDynamicFunctions, globalVariables, importedVariables } = model;
  for (const list of [functions, importedDynamicFunctions, globalVariables, importedVariables])
    for (const entity of list)
      yield candidate(rowOf(names, entity), [entity.name, ...symbolsOf(entity), ...automaticNamesOf(entity)]);
  for (const definition of model.typeDefinitions) yield* typeAndParts(names, definition);
  yield* program?.singleton(stringsOf) ?? [];
}

function atAddress(model: Binary, program: Program | undefined, query: string): SearchRow[] {
  const bits = addressIn(query);
  if (bits === undefined || !model.segmentAt(bits)) return [];
  const { names } = currentTable(model);
  const holders = lookUpEntities(model, `${bits}`, ["Function", "GlobalVariable", "DynamicFunction"]);
  const literal = holders.length > 0 ? undefined : program?.stringContaining(toAddress(bits))?.entity;
  const rows = literal
    ? (program?.singleton(stringsOf) ?? [])
        .map(({ row }) => row)
        .filter(({ path }) => path === pathOf(literal))
    : holders.map((entity) => rowOf(names, entity as Linked));
  return rows.map((row) => ({ ...row, address: formatAddress(bits) }));
}

/** First the very name, then what lies at the address, then the rest. Without a program, there are no strings. */
export function search(model: Binary, program: Program | undefined, query: string): SearchRow[] {
  const { exact, others } = rankMatches(candidatesOf(model, program), query);
  const located = atAddress(model, program, query);
  return [...exact, ...located, ...others.filter((row) => !located.some(({ path }) => path === row.path))];
}
