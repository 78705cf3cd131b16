/** Changes to a model that can be taken back, and that leave alone whatever C spells the same. */

import type {
  Binary,
  CABIFunctionDefinition,
  Type,
  TypeDefinition,
} from "../../../generated/typescript/model.ts";
import { innermost, stableId } from "../../../mixins/base/types.ts";
import { conventionNamed, conventionsFor } from "../../abi/conventions.ts";
import { dataModelOf } from "../../abi/data-model.ts";
import { type Entity, KeyedList } from "../../tree/index.ts";
import { commentText } from "../tree/literals.ts";
import { primitiveType } from "../tree/primitives.ts";
import { spelledQualifiers, type TypeTable } from "../tree/type-table.ts";
import { type CType, VOID } from "../tree/types.ts";

/** The new comment, unless there is none or it is only the old one as a header shows it. */
export function mergeComment(old: string, written: string | undefined): string {
  const shown = (text: string): string =>
    commentText(text)
      .map((line) => line.trim())
      .join("\n");
  return written === undefined || shown(old) === shown(written) ? old : written;
}

export class DeclarationEditor {
  private readonly undoings: (() => void)[] = [];
  /** The top-level entities that were added or changed, each with where the source says so. */
  readonly changed = new Map<Entity, number>();
  readonly added = new Set<Entity>();
  /** For each struct or union, those that took its place somewhere. */
  readonly replacements = new Map<TypeDefinition, Set<TypeDefinition>>();
  /** The position of the declaration being read. */
  position = 0;

  constructor(
    readonly model: Binary,
    private readonly table: TypeTable,
  ) {}

  set<Owner extends Entity, Key extends keyof Owner>(
    owner: Owner,
    key: Key,
    value: Owner[Key] | Iterable<unknown>,
  ): void {
    const current = owner[key];
    if (current === value) return;
    const old = current instanceof KeyedList ? [...current] : current;
    Object.assign(owner, { [key]: value });
    this.undoings.push(() => Object.assign(owner, { [key]: old }));
    this.changed.set(owner, this.position);
  }

  add<Item extends Entity>(list: { add(item: Item): Item }, item: Item, remove: () => void): Item {
    const stored = list.add(item);
    this.undoings.push(remove);
    this.changed.set(stored, this.position);
    this.added.add(stored);
    return stored;
  }

  /** Numbers a new definition by `anchor`, and adds it. */
  define<Definition extends TypeDefinition>(definition: Definition, anchor: string): Definition {
    const { typeDefinitions } = this.model;
    definition.id = stableId(this.model, `declared ${anchor}`);
    this.add<TypeDefinition>(typeDefinitions, definition, () =>
      typeDefinitions.delete(definition.id, definition.kind),
    );
    return definition;
  }

  /** Takes on definitions that were added to the model directly. */
  own(definitions: readonly TypeDefinition[]): void {
    for (const { id, kind } of definitions)
      this.undoings.push(() => this.model.typeDefinitions.delete(id, kind));
  }

  undo(): void {
    for (const undoing of this.undoings.splice(0).reverse()) undoing();
  }

  /** `old` if C spells the two alike. Otherwise `written`, with its new prototypes added to the model. */
  adopt(written: Type, old: Type | undefined, anchor: string): Type {
    if (old !== undefined && this.isSame(written, old)) return old;
    const inner = innermost(written);
    const [before, after] = [innermost(old)?.resolved(), inner?.resolved()];
    if (before !== undefined && "isIncomplete" in before && after?.kind === before.kind && after !== before)
      this.replacements.set(before, (this.replacements.get(before) ?? new Set()).add(after));
    const prototype = inner?.kind === "DefinedType" ? inner.definition : undefined;
    if (
      inner?.kind === "DefinedType" &&
      prototype?.kind === "CABIFunctionDefinition" &&
      this.model.definition(prototype.id) !== prototype
    )
      inner.definition = this.adoptPrototype(prototype, undefined, anchor);
    return written;
  }

  /** Adds a prototype. The parts that `old` spells alike stay as they were there. */
  adoptPrototype(
    written: CABIFunctionDefinition,
    old: CABIFunctionDefinition | undefined,
    anchor: string,
  ): CABIFunctionDefinition {
    this.adoptParts(written, old, anchor);
    return this.define(written, `prototype of ${anchor}`);
  }

  /** Changes a prototype that has a name of its own. */
  updatePrototype(known: CABIFunctionDefinition, written: CABIFunctionDefinition): void {
    if (this.isSamePrototype(written, known)) return;
    this.adoptParts(written, known, known.name);
    for (const argument of written.arguments)
      argument.name ||= known.arguments.get(argument.index)?.name ?? "";
    this.set(known, "returnType", written.returnType?.clone());
    this.set(known, "arguments", written.arguments.slice());
    this.set(known, "isVariadic", written.isVariadic);
    this.set(known, "abi", written.abi);
  }

  private adoptParts(
    written: CABIFunctionDefinition,
    old: CABIFunctionDefinition | undefined,
    anchor: string,
  ): void {
    const { returnType } = written;
    if (returnType !== undefined)
      written.returnType = this.adopt(returnType, old?.returnType, `${anchor} result`);
    for (const argument of written.arguments)
      if (argument.type !== undefined)
        argument.type = this.adopt(
          argument.type,
          old?.arguments.get(argument.index)?.type,
          `${anchor} ${argument.index}`,
        );
  }

  isSamePrototype(a: CABIFunctionDefinition, b: CABIFunctionDefinition): boolean {
    const usual = conventionNamed(this.model.defaultAbi) ?? conventionsFor(this.model.architecture).at(0);
    return (
      a.isVariadic === b.isVariadic &&
      (conventionNamed(a.abi) ?? usual) === (conventionNamed(b.abi) ?? usual) &&
      a.arguments.length === b.arguments.length &&
      this.isSame(a.returnType, b.returnType) &&
      a.arguments.every(({ index, type }) => this.isSame(type, b.arguments.get(index)?.type))
    );
  }

  /** Whether a header spells the two alike. `aboveA` and `aboveB` are qualifiers that outer arrays carry. */
  isSame(a: Type | undefined, b: Type | undefined, aboveA = 0, aboveB = 0, isPointee = false): boolean {
    const [first, second] = [
      aboveA | spelledQualifiers(a, isPointee),
      aboveB | spelledQualifiers(b, isPointee),
    ];
    if (a?.kind === "ArrayType" && b?.kind === "ArrayType" && a.isVector && b.isVector)
      return first === second && this.table.of(a).resolved === this.table.of(b).resolved;
    if (a?.kind === "ArrayType" && b?.kind === "ArrayType")
      return (
        !a.isVector &&
        !b.isVector &&
        a.elementCount === b.elementCount &&
        this.isSame(a.elementType, b.elementType, first, second)
      );
    if (a?.kind === "PointerType" && b?.kind === "PointerType")
      return (
        first === second &&
        a.pointerSize === b.pointerSize &&
        this.isSame(a.pointeeType, b.pointeeType, 0, 0, true)
      );
    const [x, y] = [this.spelledAs(a), this.spelledAs(b)];
    if (x !== y && x?.kind === "CABIFunctionDefinition" && y?.kind === "CABIFunctionDefinition")
      return x.name === "" && y.name === "" && this.isSamePrototype(x, y);
    return x === y && x !== undefined && first === second;
  }

  /** What identifies the innermost part of a type in C. */
  private spelledAs(type: Type | undefined): TypeDefinition | CType | undefined {
    if (type === undefined) return VOID;
    if (type.kind === "PrimitiveType") return primitiveType(type, dataModelOf(this.model));
    const definition = type.kind === "DefinedType" ? type.definition : undefined;
    if (definition?.kind !== "TypedefDefinition") return definition;
    const { underlyingType } = definition;
    const named = underlyingType?.kind === "DefinedType" ? underlyingType.definition : undefined;
    if (named !== undefined && this.table.names.owner(named) === definition) return named;
    return this.table.names.isBuiltIn(definition) ? primitiveOf(definition, this.model) : definition;
  }
}

function primitiveOf(definition: TypeDefinition, model: Binary): CType | undefined {
  const resolved = definition.resolved();
  return resolved?.kind === "PrimitiveType" ? primitiveType(resolved, dataModelOf(model)) : undefined;
}
