// Look-ups over a whole model that cost no pass over it. Each index reads again only the entities that have
// changed since it was last asked, whoever changed them.
import {
  type Binary,
  DefinedType,
  DynamicFunction,
  Function,
  GlobalVariable,
  ImportedVariable,
  type TypeDefinition,
} from "../../generated/typescript/model.ts";
import { displayName } from "../binary/demangle.ts";
import { toIdentifier } from "../c/names/identifiers.ts";
import { symbolIdentifier, typeIdentifier } from "../c/names/qualified.ts";
import { changedSince, type Entity, revisionOf } from "../tree/index.ts";
import { walk } from "../tree/node.ts";

/** What the model's own lists hold, and can have a name. */
export type Listed = Function | TypeDefinition | GlobalVariable | DynamicFunction | ImportedVariable;

export const isListed = (entity: Entity): entity is Listed =>
  [Function, GlobalVariable, DynamicFunction, ImportedVariable].some((kind) => entity instanceof kind) ||
  "kind" in entity;

class Index<Key> {
  readonly #entities = new Map<Key, Set<Listed>>();
  readonly #keys = new WeakMap<Listed, readonly Key[]>();
  #revision = 0;

  constructor(
    private readonly model: Binary,
    private readonly keysOf: (entity: Listed) => readonly Key[],
  ) {}

  get(key: Key): Listed[] {
    const revision = revisionOf(this.model);
    if (revision !== this.#revision)
      for (const entity of changedSince(this.model, this.#revision).entities)
        if (isListed(entity)) this.#read(entity);
    this.#revision = revision;
    return [...(this.#entities.get(key) ?? [])].filter(({ $owner }) => $owner === this.model);
  }

  #read(entity: Listed): void {
    for (const key of this.#keys.get(entity) ?? []) this.#entities.get(key)?.delete(entity);
    const keys = this.keysOf(entity);
    this.#keys.set(entity, keys);
    for (const key of keys)
      this.#entities.set(key, (this.#entities.get(key) ?? new Set<Listed>()).add(entity));
  }
}

function indexBy<Key>(keysOf: (entity: Listed) => readonly Key[]): (model: Binary, key: Key) => Listed[] {
  const indices = new WeakMap<Binary, Index<Key>>();
  return (model, key) => {
    const index = indices.get(model) ?? new Index(model, keysOf);
    indices.set(model, index);
    return index.get(key);
  };
}

/** The identifier that C gives an entity's name, unless something else has it first. */
export const identifierOf = (entity: Listed, name = fullNameOf(entity)): string =>
  "kind" in entity ? typeIdentifier(name) : symbolIdentifier(name);

const fullNameOf = (entity: Listed): string => ("origin" in entity ? entity.name : displayName(entity.name));

/** The same with all of a C++ name in it, as in `std_vector_int_std_allocator_int_size`. */
export const longIdentifierOf = (entity: Listed): string => toIdentifier(fullNameOf(entity));

export const symbolsOf = (entity: Listed): string[] =>
  "exportedNames" in entity ? [entity.linkageName, ...entity.exportedNames] : [];

export const automaticNamesOf = (entity: Listed): string[] =>
  "automaticNames" in entity ? entity.automaticNames() : [];

/** Those that have this as their name, its identifier, a symbol or an automatic name. */
export const goingBy = indexBy<string>((entity) =>
  [
    entity.name,
    identifierOf(entity),
    longIdentifierOf(entity),
    ...symbolsOf(entity),
    ...automaticNamesOf(entity),
  ].filter(Boolean),
);

/** The enums, prototypes and functions that have an entry, a parameter or a local with this identifier. */
export const declaring = indexBy<string>((entity) => {
  if ("entries" in entity)
    return entity.entries.flatMap(({ name, aliases }) => [name, ...aliases].map(toIdentifier));
  const parts = "arguments" in entity ? entity.arguments : "entry" in entity ? entity.localVariables : [];
  return [...parts].flatMap(({ name }) => (name === "" ? [] : toIdentifier(name)));
});

/** The references to definitions anywhere inside an entity. */
export function referencesIn(entity: Entity): DefinedType[] {
  const references: DefinedType[] = [];
  walk(entity, (node) => {
    if (node instanceof DefinedType) references.push(node);
  });
  return references;
}

const referringTo = indexBy<TypeDefinition | undefined>((entity) =>
  referencesIn(entity).map(({ definition }) => definition),
);

/** The entities that refer to a definition. */
export const usersOf = (model: Binary, definition: TypeDefinition): Listed[] =>
  referringTo(model, definition);

/** Every reference to a definition. */
export const usesOf = (model: Binary, definition: TypeDefinition): DefinedType[] =>
  usersOf(model, definition).flatMap((user) =>
    referencesIn(user).filter((use) => use.definition === definition),
  );
