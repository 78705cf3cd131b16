// Refuses a name that C could not print as it is, or that would take the place of another thing's.

import {
  type Binary,
  type CABIFunctionDefinition,
  EnumEntry,
  Function,
  GlobalVariable,
  LocalVariable,
  type StructDefinition,
  StructField,
} from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { Scope, toIdentifier } from "../../c/names/identifiers.ts";
import { keywordOf } from "../../c/names/index.ts";
import { isPaddingName, type RecordDefinition, unnamedRecord } from "../../c/names/members.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { formatAddress, metaAddressBits } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import {
  automaticNamesOf,
  declaring,
  goingBy,
  identifierOf,
  isListed,
  type Listed,
  usersOf,
} from "../model-index.ts";
import { type Editable, type EditPlace, type Signed, visibleMembers } from "./places.ts";
import { currentName, type PrintedLocals } from "./printed-locals.ts";

/** C keeps these for what has no name, and prints a local that has one as `data_10_2`. */
const AUTOMATIC = /^(sub|data|struct|union|enum|type)_[0-9a-f]+_*$/;

const isTagged = (entity: Listed): boolean => "kind" in entity && keywordOf(entity) !== "";

export const nameOf = (entity: Listed): string => entity.name || automaticNamesOf(entity)[0];

/** As in "the function usage, at 0x4c10". */
export function describe(entity: Listed): string {
  const name = nameOf(entity);
  if (entity instanceof Function) return `the function ${name}, at ${formatAddress(entity.address)}`;
  if (entity instanceof GlobalVariable)
    return `the variable ${name}, at ${formatAddress(metaAddressBits(entity.address))}`;
  return `the ${"kind" in entity ? keywordOf(entity) || "typedef" : "import"} ${name}`;
}

export class NameClashes {
  constructor(
    private readonly model: Binary,
    private readonly printed: PrintedLocals,
  ) {}

  /** Takes the name from whatever has it only by inference, and refuses it if it is still not free. */
  free(place: EditPlace, name: string): void {
    const yielding = this.#rivalsOf(place, toIdentifier(name)).filter(
      (rival) =>
        rival.name === toIdentifier(name) && "inferredName" in rival && rival.inferredName === rival.name,
    );
    const old = yielding[0]?.name;
    for (const rival of yielding) rival.name = "";
    try {
      this.refuse(place, name);
    } catch (error) {
      for (const rival of yielding) rival.name = old;
      throw error;
    }
  }

  /** What shares a namespace with a place, and may have this identifier. */
  #rivalsOf(place: EditPlace, identifier: string): { name: string }[] {
    const entity = place.kind === "entity" ? place.entity : undefined;
    if (entity instanceof StructField) return (entity.$owner as StructDefinition).fields.slice();
    if (entity && entity.$owner !== this.model) return [];
    const isTag = entity !== undefined && "kind" in entity && isTagged(entity as Listed);
    const global = goingBy(this.model, identifier).filter((each) => isTagged(each) === isTag);
    if (isTag) return global;
    const prototypes = "owner" in place ? [prototypeOf(place.owner)] : declaring(this.model, identifier);
    return [
      ...global,
      ...prototypes.flatMap((each) => (each && "arguments" in each ? each.arguments.slice() : [])),
    ];
  }

  /** An empty name hands a thing back to its automatic one, and is always free. */
  refuse(place: EditPlace, name: string): void {
    if (name === "") return;
    const listed = place.kind === "entity" && isListed(place.entity) ? place.entity : undefined;
    const identifier = listed ? identifierOf(listed, name) : toIdentifier(name);
    if (identifier === "") throw new InputError(`"${name}" has no letter or digit, so C cannot print it`);
    if (identifier === `${name}_` && !new Scope().claimExactly(name))
      throw new InputError(`"${name}" is reserved in C, which would print it as ${identifier}`);
    const holder = this.#holderOf(place, identifier);
    if (holder === undefined) return;
    const subject = identifier === name ? `"${name}" is` : `C prints "${name}" as ${identifier}, which is`;
    throw new InputError(`${subject} in use: it means ${holder}`);
  }

  #holderOf(place: EditPlace, identifier: string): string | undefined {
    if (place.kind === "parameter" || place.kind === "local") {
      const own = place.kind === "parameter" ? place.index : place.local.key;
      return this.#inFunction(place.owner, identifier, own) ?? this.#aroundFunctions(identifier);
    }
    if (place.kind !== "entity") return this.#ordinary(identifier) ?? this.#inAnyFunction(identifier);
    const { entity } = place;
    if (entity instanceof LocalVariable)
      return (
        this.#inFunction(entity.$owner as Function, identifier, entity.location) ??
        this.#aroundFunctions(identifier)
      );
    if (entity.$owner !== this.model && !(entity instanceof EnumEntry))
      return this.#inRecord(entity.$owner as RecordDefinition, identifier, entity);
    if ("kind" in entity && isTagged(entity)) return this.#global(identifier, entity, isTagged);
    return this.#ordinary(identifier, entity) ?? this.#inAnyFunction(identifier);
  }

  /** Automatic names are distinct across C's namespaces. */
  #global(identifier: string, own: Editable | undefined, isRival: (entity: Listed) => boolean) {
    const { model } = this;
    const holder = goingBy(model, identifier).find(
      (entity) =>
        entity !== own &&
        (automaticNamesOf(entity).includes(identifier) ||
          (isRival(entity) && identifierOf(entity) === identifier)),
    );
    if (holder) return describe(holder);
    // Of two things called `init`, C prints the second as `init_1450`.
    const namesakes = goingBy(model, identifier.replace(/_[0-9a-z]+$/, "")).filter(isRival);
    const names = namesakes.length > 1 ? currentTable(model).names : undefined;
    const suffixed = namesakes.find(
      (entity) =>
        entity !== own &&
        ("kind" in entity ? names?.type(entity).identifier : names?.of(entity)) === identifier,
    );
    return suffixed && describe(suffixed);
  }

  /** Among functions, variables, imports, typedefs and the entries of enums. */
  #ordinary(identifier: string, own?: Editable): string | undefined {
    const isRival = (entry: EnumEntry): boolean =>
      entry !== own && [entry.name, ...entry.aliases].map(toIdentifier).includes(identifier);
    const holder = declaring(this.model, identifier).find(
      (each) => "entries" in each && each.entries.some(isRival),
    );
    if (holder) return `an entry of ${describe(holder)}`;
    return this.#global(identifier, own, (entity) => !isTagged(entity));
  }

  #aroundFunctions(identifier: string): string | undefined {
    return (
      this.#ordinary(identifier) ?? (AUTOMATIC.test(identifier) ? "something that has no name" : undefined)
    );
  }

  /** No parameter or local hides a global identifier, so one of this name would be printed as another. */
  #inAnyFunction(identifier: string): string | undefined {
    for (const holder of declaring(this.model, identifier)) {
      if (holder instanceof Function) return `a local of ${nameOf(holder)}`;
      const users = "arguments" in holder ? usersOf(this.model, holder) : [];
      const fn = users.find((user) => user instanceof Function && prototypeOf(user) === holder);
      if (fn) return `a parameter of ${nameOf(fn)}`;
    }
    return undefined;
  }

  /** `own` is the index of the parameter that is being named, or the key of the local. */
  #inFunction(owner: Signed, identifier: string, own: number | string): string | undefined {
    const prototype: CABIFunctionDefinition | undefined = prototypeOf(owner);
    const printed = owner instanceof Function ? this.printed.of(owner) : undefined;
    const count = Math.max(prototype?.arguments.length ?? 0, printed?.parameters.length ?? 0);
    for (let index = 0; index < count; index++) {
      const names = [toIdentifier(prototype?.arguments.get(index)?.name ?? ""), `a${index + 1}`];
      if (index !== own && names.includes(identifier)) return `parameter ${index + 1} of ${nameOf(owner)}`;
    }
    const isLocal =
      owner instanceof Function &&
      (owner.localVariables.some(
        ({ location, name }) => location !== own && toIdentifier(name) === identifier,
      ) ||
        printed?.locals.some((local) => local.key !== own && currentName(owner, local) === identifier));
    return isLocal ? `a local of ${nameOf(owner)}` : undefined;
  }

  /** The members of an anonymous member share the namespace of the record around it. */
  #inRecord(record: RecordDefinition, identifier: string, own: Editable): string | undefined {
    if (isPaddingName(identifier)) return "the bytes that no field covers";
    const records = new Set([record]);
    for (const inner of records) {
      const rival = visibleMembers(inner).find(
        (member) =>
          member.field !== own && [member.identifier, ...member.field.automaticNames()].includes(identifier),
      );
      if (rival)
        return `the field ${rival.identifier} of ${describe(inner)}, at offset 0x${(rival.bitOffset >>> 3).toString(16)}`;
      for (const outer of inner.name === "" && inner.origin !== "Inferred" ? usersOf(this.model, inner) : [])
        if (
          "fields" in outer &&
          [...outer.fields].some((field) => field.isAnonymous && unnamedRecord(field.type) === inner)
        )
          records.add(outer);
    }
    return undefined;
  }
}
