// Which of a model's types the user has a stake in.

import type { Binary, Type, TypeDefinition } from "../../../generated/typescript/model.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { definitionUnder, innermost, prototypeOf } from "../../../mixins/base/types.ts";
import { definitionPath } from "../../c/names/paths.ts";
import type { TreeNode } from "../../tree/node.ts";
import { findPlace, valueAt } from "../../tree/paths.ts";
import type { Edit, UserEdits } from "../history/user-edits.ts";

export const callablesOf = (model: Binary): Callable[] => [
  ...model.functions,
  ...model.importedDynamicFunctions,
];

export function twinOf(callable: Callable, model: Binary): Callable | undefined {
  return "entry" in callable
    ? model.functions.get(callable.entry)
    : model.importedDynamicFunctions.get(callable.name);
}

/** The definition that a type holds, or points to. */
export function definitionBehind(type: Type | undefined): TypeDefinition | undefined {
  const inner = innermost(type);
  return inner?.kind === "DefinedType" ? inner.definition : undefined;
}

function typesIn(definition: TypeDefinition): (Type | undefined)[] {
  if ("underlyingType" in definition) return [definition.underlyingType];
  if ("fields" in definition) return definition.fields.map(({ type }) => type);
  return [definition.returnType, ...definition.arguments.map(({ type }) => type)];
}

/** The types that an analysis numbers as it sees fit. A function's own prototype goes by its function, and is none. */
export function recoveredTypesOf(model: Binary, edits: UserEdits): Set<TypeDefinition> {
  const own = new Set<TypeDefinition | undefined>(callablesOf(model).map(prototypeOf));
  const isRecovered = (definition: TypeDefinition): boolean => {
    if (own.has(definition) || definition.origin === "DebugInfo" || definition.origin === "Library")
      return false;
    const path = definitionPath(definition);
    if (edits.at(path)?.action === "Add") return false;
    return definition.origin === "Inferred" || edits.at(`${path}/Origin`)?.was === "Inferred";
  };
  return new Set(model.typeDefinitions.filter(isRecovered));
}

export class Claims {
  readonly recovered: ReadonlySet<TypeDefinition>;
  /** The objects that have an edit in them. */
  readonly edited = new Set<TreeNode>();
  /** The types that the user wrote. */
  readonly written = new Set<Type | undefined>();
  /**
   * The recovered types that the user edited, or used in an edit, and the declared ones that they have edited since.
   * They stay as they are, with all their uses.
   */
  readonly pinned = new Set<TypeDefinition>();
  /**
   * Those; the declared types that the user put to use; and each recovered type that leads to or lies in any of
   * these. For `p->field_8->name` to keep its name, `p`'s struct must keep its field too.
   */
  readonly kept = new Set<TypeDefinition>();
  readonly #editsInRecovered = new Set<string>();

  constructor(
    readonly model: Binary,
    readonly edits: UserEdits,
  ) {
    this.recovered = recoveredTypesOf(model, edits);
    for (const edit of edits.all) this.#locate(edit);
    this.#followWritten();
    for (const definition of this.pinned) this.kept.add(definition);
    this.#keepWhatLeadsThere();
  }

  /** Whether an edit is aimed at a recovered type, and so has no place before that is found again. */
  isInRecovered({ path }: Edit): boolean {
    return this.#editsInRecovered.has(path);
  }

  /** Whether a place must keep its type. One that only leads to the user's types gives way to a declaration. */
  prevails(old: Type | undefined, fresh: Type | undefined): boolean {
    const definition = definitionBehind(old);
    if (definition === undefined || !this.kept.has(definition)) return false;
    return this.pinned.has(definition) || !isDeclaredRecord(fresh);
  }

  #locate({ path, action }: Edit): void {
    const place = findPlace(this.model, path, false);
    if (place === undefined) return;
    const target = valueAt(place);
    if (place.field.struct?.name === "Type") this.written.add(target as Type | undefined);
    let top = action === "Add" && typeof target === "object" ? (target as TreeNode) : place.owner;
    for (; top.$owner?.$owner !== undefined; top = top.$owner) this.edited.add(top);
    this.edited.add(top);
    if (top.$field?.name !== "TypeDefinitions") return;
    const definition = top as TypeDefinition;
    if (this.recovered.has(definition)) {
      this.pinned.add(definition);
      this.#editsInRecovered.add(path);
    } else if (definition.origin === "DebugInfo" || definition.origin === "Library")
      this.kept.add(definition);
    else if ("fields" in definition && path !== definitionPath(definition) && this.#isAdded(definition)) {
      this.pinned.add(definition);
      for (const part of typesIn(definition)) this.written.add(part);
    }
  }

  #isAdded(definition: TypeDefinition): boolean {
    return this.edits.at(definitionPath(definition))?.action === "Add";
  }

  /** A type that the user only declared keeps the uses that it spread to, for as long as one of their edits uses it. */
  #followWritten(): void {
    for (const type of this.written) {
      const definition = definitionBehind(type);
      if (definition === undefined || this.kept.has(definition)) continue;
      if (this.recovered.has(definition)) this.pinned.add(definition);
      else if (this.#isAdded(definition)) {
        this.kept.add(definition);
        for (const part of typesIn(definition)) this.written.add(part);
      }
    }
    for (const definition of this.model.typeDefinitions)
      if (this.edited.has(definition) && this.#isAdded(definition))
        for (const used of typesIn(definition).map(definitionBehind))
          if (used !== undefined && this.recovered.has(used)) this.pinned.add(used);
  }

  #keepWhatLeadsThere(): void {
    if (this.kept.size === 0) return;
    const referrers = new Map<TypeDefinition | undefined, TypeDefinition[]>();
    for (const definition of this.recovered)
      for (const used of typesIn(definition).map(definitionBehind))
        if (used !== undefined && !referrers.get(used)?.push(definition)) referrers.set(used, [definition]);
    for (const definition of this.kept) {
      for (const referrer of referrers.get(definition) ?? []) this.kept.add(referrer);
      if (!("fields" in definition)) continue;
      for (const member of typesIn(definition).map(definitionUnder))
        if (member !== undefined && this.recovered.has(member)) this.kept.add(member);
    }
  }
}

export function isDeclaredRecord(type: Type | undefined): boolean {
  const definition = definitionBehind(type)?.resolved();
  return definition !== undefined && "fields" in definition && definition.origin !== "Inferred";
}
