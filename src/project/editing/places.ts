// Finds what an edit is aimed at: an entity, or a part of one such as `main.argv` or `main.v1->next.prev`.
// Looking never changes the model, so a place may be one for which the model has nothing yet.

import {
  Argument,
  type Binary,
  BitField,
  type CABIFunctionDefinition,
  DynamicFunction,
  EnumEntry,
  Function,
  ImportedVariable,
  LocalVariable,
  type StructDefinition,
  StructField,
  type Type,
  type TypeDefinition,
  UnionField,
} from "../../../generated/typescript/model.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { toIdentifier } from "../../c/names/identifiers.ts";
import { keywordOf } from "../../c/names/index.ts";
import { MemberNames, type RecordDefinition, unnamedRecord } from "../../c/names/members.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { InputError } from "../../support/errors.ts";
import { frameLocation, frameOffsetOf } from "../../support/frame-location.ts";
import { didYouMean } from "../../support/suggest.ts";
import { findAt, pathOf } from "../../tree/index.ts";
import type { Subject } from "../artifacts/table.ts";
import {
  type EntityLike,
  lookUpEntities,
  lookUpPlainly,
  missingEntity,
  parseAddress,
  subjectOf,
  type TopEntity,
} from "../entities.ts";
import { declaring, usersOf } from "../model-index.ts";
import { currentName, type PrintedLocals, type PrintedScope, type ShownLocal } from "./printed-locals.ts";

type Part = StructField | BitField | UnionField | EnumEntry | Argument | LocalVariable | ImportedVariable;
export type Editable = TopEntity | Part;
export type EditTarget = EntityLike | Part;

/** Whose parameters are meant: one function's, or those of all that share a prototype. */
export type Signed = Callable | CABIFunctionDefinition;

export type EditPlace =
  | { readonly kind: "entity"; readonly entity: Editable }
  | { readonly kind: "parameter"; readonly owner: Signed; readonly index: number }
  | { readonly kind: "result"; readonly owner: Signed }
  | { readonly kind: "local"; readonly owner: Function; readonly local: ShownLocal }
  /** An offset at which no field starts. */
  | { readonly kind: "gap"; readonly struct: StructDefinition; readonly offset: bigint }
  /** Bytes that C calls `data_4010`, and for which the model has no variable. */
  | { readonly kind: "data"; readonly address: bigint };

const EVERYTHING: readonly Subject[] = ["Function", "TypeDefinition", "GlobalVariable", "DynamicFunction"];
const PARTS = [StructField, BitField, UnionField, EnumEntry, Argument, LocalVariable, ImportedVariable];
const SEPARATOR = /(?:\[\w*\])*(?:\.|->)/g;
const MOST_LISTED = 40;

const isEditable = (found: unknown): found is Editable =>
  typeof found === "object" &&
  found !== null &&
  (subjectOf(found) !== undefined || PARTS.some((part) => found instanceof part));

export const isCallable = (entity: unknown): entity is Callable =>
  entity instanceof Function || entity instanceof DynamicFunction;

/** The definition at the end of any pointers and arrays. */
function definitionBehind(start: Type | TypeDefinition | undefined): TypeDefinition | undefined {
  const passed = new Set([start?.resolved()]);
  for (const type of passed) {
    if (type?.kind === "PointerType") passed.add(type.pointeeType?.resolved());
    else if (type?.kind === "ArrayType") passed.add(type.elementType?.resolved());
    else if (type && "id" in type) return type;
  }
  return undefined;
}

/** The members that `.` reaches, those of anonymous members included. */
export function visibleMembers(record: RecordDefinition, names = new MemberNames()) {
  const members = [...names.of(record)];
  for (const { identifier, field } of members) {
    const inner = identifier === "" ? unnamedRecord(field.type) : undefined;
    if (inner) members.push(...names.of(inner).filter((member) => !members.includes(member)));
  }
  return members.filter(({ identifier }) => identifier !== "");
}

function findMember(record: RecordDefinition, name: string): EditPlace | undefined {
  const own = record.fields.named(name);
  if (own?.name === name) return { kind: "entity", entity: own };
  const digits = /^(?:field|_padding)_([0-9a-f]{1,16})$/.exec(name)?.[1];
  const offset = parseAddress(digits ? `0x${digits}` : name);
  const struct = record.kind === "StructDefinition" ? record : undefined;
  const entity =
    visibleMembers(record).find(({ identifier, field }) => [identifier, field.name].includes(name))?.field ??
    own ??
    struct?.bitFields.named(name) ??
    (offset === undefined ? undefined : struct?.fields.get(offset));
  if (entity) return { kind: "entity", entity };
  return struct && offset !== undefined ? { kind: "gap", struct, offset } : undefined;
}

const findEntry = (entries: Iterable<EnumEntry>, wanted: string): EnumEntry | undefined =>
  [...entries].find(({ name, aliases }) =>
    [name, ...aliases].some((each) => each === wanted || toIdentifier(each) === wanted),
  );

function findLocal(fn: Function, { locals }: PrintedScope, name: string): ShownLocal | undefined {
  const [, area, digits] = /^(local|stack)_([0-9a-f]+)$/.exec(name) ?? [];
  const slot = digits && frameLocation(Number(`0x${digits}`) * (area === "local" ? -1 : 1));
  return (
    locals.find((local) => currentName(fn, local) === name) ??
    locals.find(({ key }) => fn.localVariables.get(key)?.name === name) ??
    locals.find(({ key, automaticName }) => automaticName === name || key === slot)
  );
}

/** A local struct's field as the slot that it is, since several structs may have a `field_8`. */
function asSlot(owner: EditPlace, name: string): string {
  const digits = /^field_([0-9a-f]+)$/.exec(name)?.[1];
  const start = owner.kind === "local" ? frameOffsetOf(owner.local.key) : undefined;
  if (digits === undefined || start === undefined || Number(`0x${digits}`) === 0) return name;
  const offset = start + Number(`0x${digits}`);
  return `${offset < 0 ? "local" : "stack"}_${Math.abs(offset).toString(16)}`;
}

export class PlaceFinder {
  constructor(
    private readonly model: Binary,
    private readonly printed: PrintedLocals,
  ) {}

  find(target: EditTarget): EditPlace {
    const { model } = this;
    if (typeof target === "object") {
      if (target.$tree !== model.$tree)
        throw new InputError(`this ${target.$struct.name} is not in the project's model`);
      return this.#placeOf(target);
    }
    const text = String(target).trim();
    const atPath = text.startsWith("/") ? findAt(model, text) : undefined;
    if (isEditable(atPath)) return this.#placeOf(atPath);
    // A symbol may have dots of its own, as `parse.part.0` has, so the longest name that exists is the owner.
    const ends = [text.length, ...[...text.matchAll(SEPARATOR)].map(({ index }) => index).reverse()];
    for (const lookUp of [lookUpPlainly, lookUpEntities])
      for (const end of ends) {
        const owner = this.#topLevel(text.slice(0, end), lookUp);
        if (owner) return this.#descend(owner, text.slice(0, end), text.slice(end).split(SEPARATOR).slice(1));
      }
    throw missingEntity(model, text.slice(0, ends.at(-1)) || text, EVERYTHING);
  }

  /** The type that the model has for a place. */
  typeAt(place: EditPlace): Type | undefined {
    if (place.kind === "result") return prototypeOf(place.owner)?.returnType;
    if (place.kind === "parameter") return prototypeOf(place.owner)?.arguments.get(place.index)?.type;
    if (place.kind === "local") return place.owner.localVariables.get(place.local.key)?.type;
    return place.kind === "entity" && "type" in place.entity ? place.entity.type : undefined;
  }

  #placeOf(entity: Editable): EditPlace {
    const { $owner: holder } = entity;
    if (entity instanceof Argument) {
      const prototype = holder as CABIFunctionDefinition;
      const [user, other] = usersOf(this.model, prototype);
      const isOwn = !other && prototype.name === "" && isCallable(user) && prototypeOf(user) === prototype;
      return { kind: "parameter", owner: isOwn ? user : prototype, index: entity.index };
    }
    if (entity instanceof LocalVariable && holder instanceof Function) {
      const local = this.printed.of(holder).locals.find(({ key }) => key === entity.location);
      if (local) return { kind: "local", owner: holder, local };
    }
    return { kind: "entity", entity };
  }

  #topLevel(text: string, lookUp: typeof lookUpEntities): EditPlace | undefined {
    const { model } = this;
    const found = lookUp(model, text, EVERYTHING);
    // As in C, a bare name is a tag only if it is nothing else.
    const untagged = found.filter((each) => !("kind" in each) || keywordOf(each) === "");
    const entity =
      this.#theOnly(untagged, text) ??
      model.importedVariables.get(text) ??
      findEntry(
        declaring(model, toIdentifier(text)).flatMap((each) =>
          "entries" in each ? each.entries.slice() : [],
        ),
        text,
      ) ??
      this.#theOnly(found, text);
    if (entity) return { kind: "entity", entity };
    const digits = /^data_([0-9a-f]{1,16})$/.exec(text)?.[1];
    return digits && model.segmentAt(BigInt(`0x${digits}`))
      ? { kind: "data", address: BigInt(`0x${digits}`) }
      : undefined;
  }

  /** Of several with one name, C prints only one under it. */
  #theOnly(found: readonly TopEntity[], text: string): TopEntity | undefined {
    if (found.length <= 1) return found[0];
    const { names } = currentTable(this.model);
    const word = text.replace(/^(struct|union|enum)\s+/, "");
    const printed = found.find(
      (each) => ("kind" in each ? names.type(each).identifier : names.of(each)) === word,
    );
    if (printed) return printed;
    throw new InputError(
      `"${text}" could mean several things; use one of these paths: ${found.map(pathOf).join(", ")}`,
    );
  }

  #descend(owner: EditPlace, ownerName: string, [name, ...rest]: readonly string[]): EditPlace {
    if (name === undefined) return owner;
    const holder = this.#holderAt(owner);
    const part =
      holder && name !== "" && this.#partOf(holder, holder instanceof Function ? asSlot(owner, name) : name);
    if (part) return this.#descend(part, `${ownerName}.${name}`, rest);
    // A slot is in the frame even where it prints as a separate local.
    if (holder instanceof Function && name === "frame" && rest.length > 0)
      return this.#descend(owner, ownerName, rest);
    const known = holder ? this.#namesIn(holder) : [];
    const failure = holder instanceof Function ? this.printed.now(holder).failure : undefined;
    const listed = known.slice(0, MOST_LISTED).join(", ") + (known.length > MOST_LISTED ? " and more" : "");
    const hint = didYouMean(name, known) || `; it has ${listed || "no parts"}`;
    throw new InputError(
      `${ownerName} has no "${name}"${hint}${failure ? `. It has no C, since ${failure}` : ""}`,
    );
  }

  /** What has the parts that can follow a place. The members of a frame are locals of its function. */
  #holderAt(place: EditPlace): Callable | TypeDefinition | undefined {
    if (place.kind === "entity" && isCallable(place.entity)) return place.entity;
    if (place.kind === "entity" && "kind" in place.entity) return definitionBehind(place.entity);
    const declared = definitionBehind(this.typeAt(place));
    if (place.kind !== "local") return declared;
    const { key, type, leadsTo } = place.local;
    if (declared && place.owner.localVariables.get(key)?.origin !== "Inferred") return declared;
    if (leadsTo !== undefined) return this.model.definition(leadsTo);
    return type?.kind === "record" ? place.owner : undefined;
  }

  #partOf(holder: Callable | TypeDefinition, name: string): EditPlace | undefined {
    if (isCallable(holder) || holder.kind === "CABIFunctionDefinition") return this.#variableOf(holder, name);
    if (holder.kind === "TypedefDefinition") return undefined;
    if (holder.kind !== "EnumDefinition") return findMember(holder, name);
    const entity =
      findEntry(holder.entries, name) ?? holder.entries.slice()[this.#constantsOf(holder).indexOf(name)];
    return entity && { kind: "entity", entity };
  }

  #constantsOf(definition: TypeDefinition & { kind: "EnumDefinition" }): string[] {
    const { names } = currentTable(this.model);
    return definition.entries.map((entry) => names.constants(definition, entry)[0]);
  }

  #variableOf(owner: Signed, name: string): EditPlace | undefined {
    if (name === "return") return { kind: "result", owner };
    const parameters = prototypeOf(owner)?.arguments;
    const declared = parameters?.named(name) ?? parameters?.find((each) => toIdentifier(each.name) === name);
    if (declared) return { kind: "parameter", owner, index: declared.index };
    if (owner instanceof Function)
      for (const view of ["of", "now"] as const) {
        const printed = this.printed[view](owner);
        const local = findLocal(owner, printed, name);
        if (local) return { kind: "local", owner, local };
        const index = printed.parameters.findIndex((parameter) => parameter.name === name);
        if (index >= (parameters?.length ?? 0) && name === `a${index + 1}`)
          return { kind: "parameter", owner, index };
      }
    const index = this.#parameterNames(owner).indexOf(name);
    return index < 0 ? undefined : { kind: "parameter", owner, index };
  }

  #parameterNames(owner: Signed): string[] {
    const prototype = prototypeOf(owner);
    return prototype ? currentTable(this.model).names.parameters(prototype) : [];
  }

  #namesIn(holder: Callable | TypeDefinition): string[] {
    if (isCallable(holder) || holder.kind === "CABIFunctionDefinition") {
      const locals = holder instanceof Function ? this.printed.now(holder).locals : [];
      return [...this.#parameterNames(holder), "return", ...locals.map(({ name }) => name)];
    }
    if (holder.kind === "EnumDefinition") return this.#constantsOf(holder);
    return "fields" in holder ? visibleMembers(holder).map(({ identifier }) => identifier) : [];
  }
}
