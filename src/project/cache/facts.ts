// What a function's C can depend on, as named facts. A cached result stays good while the facts that it
// read keep their values. The first character of a key says which kind of fact it is.
import {
  type Binary,
  DefinedType,
  Function,
  type TypeDefinition,
} from "../../../generated/typescript/model.ts";
import { declaredType } from "../../c/header/symbols.ts";
import type { Names } from "../../c/names/index.ts";
import type { Linked } from "../../c/names/paths.ts";
import { spellType } from "../../c/tree/spelling.ts";
import { TypeTable } from "../../c/tree/type-table.ts";
import { type Entity, findAt } from "../../tree/index.ts";
import { walk } from "../../tree/node.ts";
import { digest } from "./cache-file.ts";

/** Where everything lies, and how each function is called. Every function reads it. */
export const MEMORY_MAP = "m";
/** All that the model says of the function at a path. */
export const definitionFact = (path: string): string => `d${path}`;
/** What a user of the function or variable at a path sees of it. */
export const interfaceFact = (path: string): string => `i${path}`;
/** The identifier under which C prints the type or the field at a path. */
export const nameFact = (path: string): string => `n${path}`;
/** The global identifiers that a local of this name, numbered or not, has to avoid. */
export const rivalsFact = (name: string): string => `r${stemOf(name)}`;
/** The layout of a type, and so of all that it leads to, without names and comments. */
export const shapeFact = ({ id }: TypeDefinition): string => `s${id}`;

const stemOf = (name: string): string => name.replace(/[\d_]+$/, "");

/** Whether a member has a name decides how C reaches it, but not which name. */
const withoutWords = (key: string, value: unknown): unknown =>
  key === "Name" || key === "Comment" || key === "Aliases" || key === "ReturnValueComment"
    ? undefined
    : value;

/** The definitions that anything inside an entity refers to. */
export function definitionsUsedBy(entity: Entity): TypeDefinition[] {
  const used: TypeDefinition[] = [];
  walk(entity, (node) => {
    if (node instanceof DefinedType && node.definition) used.push(node.definition);
  });
  return used;
}

function embeddedIn(definition: TypeDefinition): TypeDefinition[] {
  if (!("fields" in definition)) return [];
  return [...definition.fields].flatMap(({ type }) => {
    let inner = type?.resolved();
    while (inner?.kind === "ArrayType") inner = inner.elementType?.resolved();
    return inner && "fields" in inner ? [inner] : [];
  });
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** The facts of a model that verifies, and that does not change meanwhile. */
export class Facts {
  readonly #table: TypeTable;
  readonly #names: Names;
  #rivals: Map<string, string[]> | undefined;
  /** The records that hold each record. A pointer to the inner one can be printed as one to the outer. */
  readonly #containers = new Map<TypeDefinition, TypeDefinition[]>();

  constructor(private readonly model: Binary) {
    this.#table = new TypeTable(model);
    this.#names = this.#table.names;
    for (const outer of model.typeDefinitions)
      for (const inner of embeddedIn(outer)) append(this.#containers, inner, outer);
  }

  value(key: string): string {
    const subject = key.slice(1);
    switch (key[0]) {
      case MEMORY_MAP:
        return digest(this.#memoryMap());
      case "r":
        return this.#rivalsOf(subject);
      case "n":
        return this.#nameAt(subject);
      case "s":
        return this.#shapeOf(this.model.definition(BigInt(subject)));
      default:
        return this.#describe(findAt(this.model, subject) as Linked | undefined, key[0] === "d");
    }
  }

  /** Adds to `changed` the shapes of all the types that lead to a changed shape. */
  spread(changed: Set<string>): void {
    const reached = new Set(this.model.typeDefinitions.filter((each) => changed.has(shapeFact(each))));
    if (reached.size === 0) return;
    const dependents = new Map<TypeDefinition, TypeDefinition[]>();
    for (const definition of this.model.typeDefinitions) {
      for (const used of definitionsUsedBy(definition)) append(dependents, used, definition);
      for (const outer of this.#containers.get(definition) ?? []) append(dependents, outer, definition);
    }
    for (const definition of reached) {
      changed.add(shapeFact(definition));
      for (const dependent of dependents.get(definition) ?? []) reached.add(dependent);
    }
  }

  #memoryMap(): string {
    const { model } = this;
    const callees = [...model.functions, ...model.importedDynamicFunctions];
    return JSON.stringify([
      [model.architecture, model.pointerSize, model.isBigEndian, model.defaultAbi],
      callees.map((callee) => [
        "entry" in callee ? [callee.entry, callee.codeRanges] : [callee.name, callee.stubs],
        callee.signature,
        callee.attributes,
      ]),
      model.globalVariables.map(
        ({ address, size, isThreadLocal, type }) => `${address} ${size} ${isThreadLocal} ${type?.byteSize()}`,
      ),
      model.importedVariables.map(({ name }) => name),
      model.strings,
    ]);
  }

  #describe(entity: Linked | undefined, isWhole: boolean): string {
    if (!entity) return "";
    const type = "prototype" in entity ? entity.prototype : entity.type;
    const prototype = "prototype" in entity ? type?.resolved() : undefined;
    const whole = isWhole && entity instanceof Function ? entity : undefined;
    const spelled = spellType(
      prototype?.kind === "CABIFunctionDefinition"
        ? this.#table.defined(prototype).resolved
        : declaredType(this.#table, entity),
    );
    const parameters = prototype?.kind === "CABIFunctionDefinition" && this.#names.parameters(prototype);
    const origin = "origin" in entity && entity.origin;
    return digest(
      JSON.stringify([this.#names.of(entity), origin, spelled, parameters, type, prototype, whole]),
    );
  }

  #shapeOf(definition: TypeDefinition | undefined): string {
    if (!definition) return "";
    const containers = this.#containers.get(definition)?.map(({ id }) => id);
    const isBuiltIn = this.#names.isBuiltIn(definition);
    const anonymous =
      "fields" in definition && this.#names.members(definition).map(({ identifier }) => identifier === "");
    return digest(`${JSON.stringify(definition, withoutWords)} ${containers} ${isBuiltIn} ${anonymous}`);
  }

  #nameAt(path: string): string {
    const definition = findAt(this.model, path.split("/", 3).join("/")) as TypeDefinition | undefined;
    if (!definition) return "";
    const member =
      "fields" in definition && this.#names.members(definition).find((each) => each.path === path);
    if (member) return member.identifier;
    const { keyword, identifier } = this.#names.type(definition);
    const constants =
      definition.kind === "EnumDefinition"
        ? definition.entries.map((entry) => this.#names.constants(definition, entry))
        : [];
    return `${keyword} ${identifier} ${constants.length === 0 ? "" : digest(constants.join())}`;
  }

  #rivalsOf(stem: string): string {
    if (!this.#rivals) {
      this.#rivals = new Map();
      for (const identifier of this.#globalIdentifiers())
        append(this.#rivals, stemOf(identifier), identifier);
    }
    return this.#rivals.get(stem)?.join() ?? "";
  }

  #globalIdentifiers(): string[] {
    const { model } = this;
    const names = this.#names;
    const symbols = [
      ...model.functions,
      ...model.globalVariables,
      ...model.importedDynamicFunctions,
      ...model.importedVariables,
    ];
    return [
      ...symbols.flatMap((symbol) => (symbol.name === "" ? [] : names.of(symbol))),
      ...model.typeDefinitions.flatMap((definition) => {
        const { keyword, identifier } = names.type(definition);
        const constants =
          definition.kind === "EnumDefinition"
            ? definition.entries.flatMap((entry) => names.constants(definition, entry))
            : [];
        return keyword === "" && definition.name !== "" ? [identifier, ...constants] : constants;
      }),
    ];
  }
}
