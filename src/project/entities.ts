// Finds what a user means by a name or an address.
import {
  type Binary,
  DynamicFunction,
  Function,
  GlobalVariable,
  type TypeDefinition,
} from "../../generated/typescript/model.ts";
import { keywordOf } from "../c/names/index.ts";
import { currentTable } from "../c/tree/current-table.ts";
import { formatAddress, metaAddressBits } from "../support/address.ts";
import { InputError } from "../support/errors.ts";
import { lastAtMost } from "../support/search.ts";
import { didYouMean } from "../support/suggest.ts";
import { findAt } from "../tree/index.ts";
import type { Subject } from "./artifacts/table.ts";
import { goingBy, identifierOf, longIdentifierOf, symbolsOf } from "./model-index.ts";

export type TopEntity = Function | TypeDefinition | GlobalVariable | DynamicFunction;

/** An entity itself, its name in the model or in C, its address, or its path. */
export type EntityLike = TopEntity | string | bigint | number;

const NOUNS: Record<Subject, string> = {
  Binary: "whole binary",
  Function: "function",
  TypeDefinition: "type",
  GlobalVariable: "variable",
  DynamicFunction: "import",
};
const ADDRESS = /^(0x[0-9a-f]+|\d+)(:\w+)?$/i;
/** The ways in which an entity can go by a word. What is left at the end has it as an automatic name. */
const CLOSEST_FIRST: readonly ((entity: TopEntity, word: string) => boolean)[] = [
  (entity, word) => entity.name === word || symbolsOf(entity).includes(word),
  (entity, word) => identifierOf(entity) === word,
  (entity, word) => longIdentifierOf(entity) === word,
  (entity) => entity.name === "" && !("arguments" in entity),
  () => true,
];

export function subjectOf(entity: object): Subject | undefined {
  if (entity instanceof Function) return "Function";
  if (entity instanceof GlobalVariable) return "GlobalVariable";
  if (entity instanceof DynamicFunction) return "DynamicFunction";
  return "id" in entity && "kind" in entity ? "TypeDefinition" : undefined;
}

/** As in "function or type". */
export function nounsOf(subjects: readonly Subject[]): string {
  return subjects.map((subject) => NOUNS[subject]).join(" or ");
}

function listOf(model: Binary, subject: Subject): TopEntity[] {
  if (subject === "Function") return model.functions.slice();
  if (subject === "TypeDefinition") return model.typeDefinitions.slice();
  if (subject === "GlobalVariable") return model.globalVariables.slice();
  return subject === "DynamicFunction" ? model.importedDynamicFunctions.slice() : [];
}

/** The names that an entity has in the model, and then the one under which C prints it. */
function spellers(model: Binary): ((entity: TopEntity) => string[])[] {
  const { names } = currentTable(model);
  const inModel = (entity: TopEntity): string[] => {
    if ("kind" in entity)
      return entity.name === "" ? [] : [entity.name, `${keywordOf(entity)} ${entity.name}`];
    return "exportedNames" in entity
      ? [entity.name, entity.linkageName, ...entity.exportedNames]
      : [entity.name];
  };
  const inC = (entity: TopEntity): string[] => {
    if (!("kind" in entity)) return [names.of(entity)];
    const { identifier } = names.type(entity);
    return [identifier, `${keywordOf(entity)} ${identifier}`];
  };
  return [inModel, inC];
}

function functionHolding(model: Binary, address: bigint): Function | undefined {
  const holds = (fn: Function | undefined): boolean =>
    fn?.codeRanges.some(({ start, size }) => {
      const offset = address - metaAddressBits(start);
      return offset >= 0n && offset < size;
    }) ?? false;
  // It is nearly always the one that starts last before it.
  const { functions } = model;
  const before = functions.at(
    lastAtMost(functions.$sorted() as Function[], Number(address), (fn) => Number(fn.address)),
  );
  return holds(before) ? before : functions.find(holds);
}

function* atAddress(model: Binary, address: bigint): Generator<TopEntity | undefined> {
  const isStub = (stub: string): boolean => metaAddressBits(stub) === address;
  yield model.functionAt(address) ?? functionHolding(model, address);
  yield model.globalAt(address);
  yield model.importedDynamicFunctions.find(({ stubs }) => stubs.some(isStub));
  yield model.definition(address);
}

/** The number in `0x9000`, `36864` or `0x9000:Code_x86_64`. */
export function parseAddress(text: string): bigint | undefined {
  const digits = ADDRESS.exec(text)?.[1];
  const value = digits === undefined ? undefined : BigInt(digits);
  return value !== undefined && value === BigInt.asUintN(64, value) ? value : undefined;
}

/** As `lookUpEntities`, but for the rare identifiers that C makes up where two names collide. It is quick. */
export function lookUpPlainly(model: Binary, text: string, subjects: readonly Subject[]): TopEntity[] {
  const isWanted = (found: unknown): found is TopEntity =>
    typeof found === "object" && found !== null && subjects.some((subject) => subject === subjectOf(found));
  const address = parseAddress(text);
  if (address !== undefined || text.startsWith("/")) {
    for (const found of address === undefined ? [findAt(model, text)] : atAddress(model, address))
      if (isWanted(found)) return [found];
    if (address !== undefined) return [];
  }
  const [, keyword, word] = /^(?:(struct|union|enum)\s+)?(.*)$/s.exec(text) ?? [];
  const candidates = goingBy(model, word)
    .filter(isWanted)
    .filter((entity) => keyword === undefined || ("kind" in entity && keywordOf(entity) === keyword));
  for (const goesBy of CLOSEST_FIRST) {
    const found = candidates.filter((entity) => goesBy(entity, word));
    if (found.length > 0) return found;
  }
  return [];
}

/** Every entity of the given kinds that goes by `text`. */
export function lookUpEntities(model: Binary, text: string, subjects: readonly Subject[]): TopEntity[] {
  const found = lookUpPlainly(model, text, subjects);
  if (found.length > 0 || parseAddress(text) !== undefined || text === "") return found;
  const spellings = spellers(model);
  return subjects
    .flatMap((subject) => listOf(model, subject))
    .filter((entity) => spellings.some((spell) => spell(entity).includes(text)));
}

export function missingEntity(model: Binary, text: string, subjects: readonly Subject[]): InputError {
  const nouns = nounsOf(subjects.filter((subject) => subject !== "Binary"));
  const address = parseAddress(text);
  if (address !== undefined) return new InputError(`there is no ${nouns} at ${formatAddress(address)}`);
  const candidates = subjects.flatMap((subject) => listOf(model, subject));
  const known = spellers(model).flatMap((spell) => candidates.flatMap(spell));
  return new InputError(`there is no ${nouns} named "${text}"${didYouMean(text, known.filter(Boolean))}`);
}

/** As `lookUpEntities`, but finding none is an error. */
export function findEntities(model: Binary, wanted: EntityLike, subjects: readonly Subject[]): TopEntity[] {
  if (typeof wanted === "object") return [wanted];
  const text = String(wanted).trim();
  const found = lookUpEntities(model, text, subjects);
  if (found.length === 0) throw missingEntity(model, text, subjects);
  return found;
}
