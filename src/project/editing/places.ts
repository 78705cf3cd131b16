// Finds what an edit is aimed at: an entity, or a part of one such as `node.next` or `main.argc`.
import {
  Argument,
  type Binary,
  BitField,
  CABIFunctionDefinition,
  DynamicFunction,
  EnumEntry,
  Function,
  ImportedVariable,
  LocalVariable,
  type StructDefinition,
  StructField,
  UnionField,
} from "../../../generated/typescript/model.ts";
import { definedAs, stableId } from "../../../mixins/base/types.ts";
import { decompileFunction } from "../../c/decompile/index.ts";
import { keywordOf, Names } from "../../c/names/index.ts";
import type { Program } from "../../lift/program.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { didYouMean } from "../../support/suggest.ts";
import { findAt, pathOf } from "../../tree/index.ts";
import type { Subject } from "../artifacts/table.ts";
import {
  type EntityLike,
  lookUpEntities,
  missingEntity,
  parseAddress,
  subjectOf,
  type TopEntity,
} from "../entities.ts";
import { usesOf } from "./uses.ts";

type Part = StructField | BitField | UnionField | EnumEntry | Argument | LocalVariable | ImportedVariable;
export type Editable = TopEntity | Part;
export type EditTarget = EntityLike | Part;

/** An entity, a prototype's result, or an offset in a struct at which no field starts. */
export type Place =
  | { readonly kind: "entity"; readonly entity: Editable }
  | { readonly kind: "result"; readonly prototype: CABIFunctionDefinition }
  | { readonly kind: "gap"; readonly struct: StructDefinition; readonly offset: bigint };

const EVERYTHING: readonly Subject[] = ["Function", "TypeDefinition", "GlobalVariable", "DynamicFunction"];
const PARTS = [StructField, BitField, UnionField, EnumEntry, Argument, LocalVariable, ImportedVariable];

const isEditable = (found: unknown): found is Editable =>
  typeof found === "object" &&
  found !== null &&
  (subjectOf(found) !== undefined || PARTS.some((part) => found instanceof part));

/** As in C, a bare name is a tag only if it is nothing else. */
function theOnly(found: readonly TopEntity[], text: string): TopEntity {
  const untagged = found.filter((each) => !("kind" in each) || keywordOf(each) === "");
  const distinct = untagged.length > 0 ? untagged : found;
  if (distinct.length === 1) return distinct[0];
  throw new InputError(
    `"${text}" could mean several things; use one of these paths: ${distinct.map(pathOf).join(", ")}`,
  );
}

export class PlaceFinder {
  constructor(
    private readonly model: Binary,
    private readonly program: () => Program,
  ) {}

  /** Looking up a local or a parameter may add it to the model, or give its function a prototype of its own. */
  find(target: EditTarget): Place {
    const { model } = this;
    if (typeof target === "object") {
      if (target.$tree !== model.$tree)
        throw new InputError(`this ${target.$struct.name} is not in the project's model`);
      return { kind: "entity", entity: target };
    }
    const text = String(target).trim();
    const atPath = text.startsWith("/") ? findAt(model, text) : model.importedVariables.get(text);
    if (isEditable(atPath)) return { kind: "entity", entity: atPath };
    const whole = lookUpEntities(model, text, EVERYTHING);
    if (whole.length > 0) return { kind: "entity", entity: theOnly(whole, text) };

    const [, ownerName = text, partName = ""] = /^(.+)(?:\.|->)([^.>]+)$/.exec(text) ?? [];
    const owners = partName === "" ? [] : lookUpEntities(model, ownerName, EVERYTHING);
    if (owners.length === 0) throw missingEntity(model, ownerName, EVERYTHING);
    const parts = this.#partsOf(theOnly(owners, ownerName), partName);
    const found = parts.get(partName);
    if (found) return found();
    throw new InputError(
      `${ownerName} has no "${partName}"${didYouMean(partName, parts.keys()) || `; it has ${[...parts.keys()].join(", ") || "no parts"}`}`,
    );
  }

  /** By the names that they have in the model and in C. A struct's also go by their offset. */
  #partsOf(owner: TopEntity, wanted: string): Map<string, () => Place> {
    const parts = new Map<string, () => Place>();
    const offer = (entity: Editable, ...names: string[]): void => {
      for (const name of names)
        if (name !== "" && !parts.has(name)) parts.set(name, () => ({ kind: "entity", entity }));
    };
    const names = new Names(this.model);
    const type =
      "kind" in owner ? owner.resolved() : ("prototype" in owner ? owner.prototype : owner.type)?.resolved();
    if (type?.kind === "StructDefinition" || type?.kind === "UnionDefinition")
      for (const { field, identifier } of names.members(type)) offer(field, identifier, field.name);
    if (type?.kind === "EnumDefinition")
      for (const entry of type.entries) offer(entry, entry.name, ...names.constants(type, entry));
    const offset = parseAddress(wanted);
    if (type?.kind === "StructDefinition" && offset !== undefined) {
      const field = type.fields.get(offset);
      parts.set(wanted, () =>
        field ? { kind: "entity", entity: field } : { kind: "gap", struct: type, offset },
      );
    }
    if (type?.kind === "CABIFunctionDefinition") {
      const own = (): CABIFunctionDefinition => this.#ownPrototype(owner, type);
      for (const [index, name] of names.parameters(type).entries())
        parts.set(name, () => ({ kind: "entity", entity: own().arguments[index] }));
      parts.set("return", () => ({ kind: "result", prototype: own() }));
    }
    if (owner instanceof Function && !parts.has(wanted))
      for (const { key, name } of decompileFunction(this.program(), fromMetaAddress(owner.entry)).locals) {
        const { localVariables } = owner;
        const local = (): LocalVariable =>
          localVariables.get(key) ?? localVariables.add(new LocalVariable({ location: key }));
        if (!parts.has(name)) parts.set(name, () => ({ kind: "entity", entity: local() }));
      }
    return parts;
  }

  /** Debug info shares one prototype among functions that look alike, but an edit is meant for one of them. */
  #ownPrototype(owner: TopEntity, prototype: CABIFunctionDefinition): CABIFunctionDefinition {
    const { model } = this;
    if (
      !(owner instanceof Function || owner instanceof DynamicFunction) ||
      usesOf(model, prototype).length === 1
    )
      return prototype;
    const { abi, returnType, returnValueComment, isVariadic } = prototype;
    const id = stableId(model, `own prototype ${pathOf(owner)}`);
    const origin = prototype.origin === "Inferred" ? "Inferred" : "User";
    const init = {
      id,
      origin,
      abi,
      returnType,
      returnValueComment,
      isVariadic,
      arguments: prototype.arguments,
    } as const;
    const own = model.typeDefinitions.add(new CABIFunctionDefinition(init));
    owner.prototype = definedAs(own);
    return own;
  }
}
