/**
 * The facts that a result can read of a model. Each has a stamp, which is quick to get and tells within one
 * process that it may have changed; and a value, which is exact and the same in any process.
 */

import type { Binary, FunctionAttribute } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { importCopiedTo, type Names } from "../../c/names/index.ts";
import { type Linked, linkedPath } from "../../c/names/paths.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import type { Program } from "../../machine/program.ts";
import { type Fact, Memo, Query, type Stamp } from "../../store/memo.ts";
import type { Address } from "../../support/address.ts";
import { type Entity, findAt, revisionOf } from "../../tree/index.ts";
import { digest } from "./cache-file.ts";
import { digestLayouts, namingOf } from "./layouts.ts";
import { type Aspect, Revisions } from "./revisions.ts";

interface FactKind {
  value(facts: Facts, subject: string): string;
  /** By default, the value itself. */
  stamp?(facts: Facts, subject: string): Stamp;
}

const LONGEST_VALUE = 100;

const VALUES = new Query<string>();
const LAYOUTS = new Query<Map<string, string>>();
const NAMING = new Query<string>();

const KINDS = {
  /** A broad part of the model. It has no value that another process could check. */
  aspect: { value: ({ revisions }, aspect) => `${revisions.of(aspect as Aspect)}` },
  /** What lies at an address, and how it is called if it is a function. */
  address: {
    value: ({ program }, address) => describeAddress(program, Number(address)),
    stamp: ({ program, structure }, address) =>
      program.variableContaining(Number(address))?.entity.name === "" ? `${structure} unnamed` : structure,
  },
  /** The imports of this name, and how the function among them is called. */
  import: {
    value: ({ program }, name) =>
      JSON.stringify([callingOf(program.importedFunction(name)), program.importedVariable(name)?.name]),
    stamp: ({ structure }) => structure,
  },
  /** Whether any function has this attribute. */
  attribute: { value: ({ program }, name) => `${program.hasFunctionThat(name as FunctionAttribute)}` },
  /** All that the model says of the function at a path. */
  definition: {
    value: (facts, path) => JSON.stringify(facts.symbolAt(path) ?? null),
    stamp: (facts, path) => stampOf(facts, facts.symbolAt(path)),
  },
  /** What a user of the function or variable at a path sees of it. */
  declaration: { value: describeDeclaration, stamp: stampDeclaration },
  /** The identifier under which C prints the symbol, the type or the field at a path. */
  name: { value: nameAt },
  /** The global identifiers that a local with this stem has to avoid. */
  rivals: { value: ({ names }, stem) => names.withStem(stem).join() },
  /** The layout of the type with this ID, and of all that it leads to. */
  layout: {
    value: ({ memo, model, names }, id): string =>
      memo.get(LAYOUTS, "", [fact("layout", "")], () => digestLayouts(model, names)).get(id) ?? "",
    stamp: (facts) => `${facts.structure} ${facts.memo.get(NAMING, "", [TYPES], () => digestNaming(facts))}`,
  },
} satisfies Record<string, FactKind>;

export const fact = (kind: keyof typeof KINDS, subject: string | number | bigint): Fact =>
  `${kind} ${subject}`;

/** Every type definition. */
export const TYPES: Fact = "aspect types";
/** Everything but the type definitions. */
export const REST: Fact = "aspect rest";
/** Everything but names and comments. */
export const STRUCTURE: Fact = "aspect structure";

/** One model's facts, and the results that have been made from them. */
export class Facts {
  readonly memo: Memo;
  readonly revisions: Revisions;

  constructor(
    readonly model: Binary,
    private readonly programOf: () => Program,
  ) {
    this.revisions = new Revisions(model);
    this.memo = new Memo(model, (key) => {
      const [{ stamp, value }, subject] = parse(key);
      return (stamp ?? value)(this, subject);
    });
  }

  get program(): Program {
    return this.programOf();
  }

  get names(): Names {
    return currentTable(this.model).names;
  }

  get structure(): number {
    return this.revisions.of("structure");
  }

  symbolAt(path: string): Linked | undefined {
    return findAt(this.model, path) as Linked | undefined;
  }

  /** A long value is given as its digest. */
  value(key: Fact): string {
    return this.memo.get(VALUES, key, [key], () => {
      const [{ value }, subject] = parse(key);
      const text = value(this, subject);
      return text.length > LONGEST_VALUE ? digest(text) : text;
    });
  }
}

function parse(key: Fact): [FactKind, subject: string] {
  const space = key.indexOf(" ");
  return [KINDS[key.slice(0, space) as keyof typeof KINDS], key.slice(space + 1)];
}

/** A function's prototype, or a variable's type. */
export const declaredTypeOf = (symbol: Linked) => ("prototype" in symbol ? symbol.prototype : symbol.type);

export function prototypeBehind(symbol: Linked | undefined) {
  return symbol && "prototype" in symbol ? prototypeOf(symbol) : undefined;
}

function callingOf(callee: ReturnType<Program["callableOf"]>): unknown {
  const prototype = prototypeBehind(callee);
  return (
    callee && [linkedPath(callee), callee.signature, callee.attributes, prototype?.abi, prototype?.origin]
  );
}

function describeAddress(program: Program, address: Address): string {
  const variables = [program.variableContaining(address), program.threadLocalContaining(address)];
  return JSON.stringify([
    callingOf(program.calleeAt(address)?.entity),
    program.functionContaining(address)?.entry,
    variables.map((found) => found && [found.address, found.entity.origin, found.entity.name === ""]),
    program.stringContaining(address)?.entity,
  ]);
}

function stampOf({ structure }: Facts, entity: Entity | undefined): Stamp {
  return `${structure} ${entity && revisionOf(entity)}`;
}

/** Of the labels, a function's users see those of its prototype. A variable's name says whether it is a copy. */
function stampDeclaration(facts: Facts, path: string): Stamp {
  const symbol = facts.symbolAt(path);
  if (symbol && "size" in symbol) return `${facts.structure} ${importCopiedTo(facts.model, symbol)?.name}`;
  return stampOf(facts, prototypeBehind(symbol));
}

function describeDeclaration(facts: Facts, path: string): string {
  const symbol = facts.symbolAt(path);
  if (!symbol) return "";
  return JSON.stringify([
    "origin" in symbol && symbol.origin,
    declaredTypeOf(symbol),
    prototypeBehind(symbol),
    "prototype" in symbol && callingOf(symbol),
    "size" in symbol && [
      `${symbol.size}`,
      symbol.isThreadLocal,
      symbol.constants,
      importCopiedTo(facts.model, symbol)?.name,
    ],
  ]);
}

function nameAt(facts: Facts, path: string): string {
  const { model, names } = facts;
  const id = /^\/TypeDefinitions\/(\d+)/.exec(path)?.[1];
  if (id === undefined) {
    const symbol = facts.symbolAt(path);
    return symbol ? names.of(symbol) : "";
  }
  const definition = model.definition(BigInt(id));
  if (!definition) return "";
  const member = "fields" in definition && names.members(definition).find((each) => each.path === path);
  if (member) return member.identifier;
  const { keyword, identifier } = names.type(definition);
  const constants =
    definition.kind === "EnumDefinition"
      ? definition.entries.map((entry) => names.constants(definition, entry))
      : [];
  return `${keyword} ${identifier} ${constants}`;
}

function digestNaming({ model, names }: Facts): string {
  return digest(model.typeDefinitions.map((definition) => namingOf(names, definition)).join(";"));
}
