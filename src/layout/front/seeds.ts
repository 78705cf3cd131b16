// Puts declared types into the graph, as classes that spread but never change.
import type { Binary, Type } from "../../../generated/typescript/model.ts";
import type { ResolvedType } from "../../../mixins/base/sizes.ts";
import { innermost } from "../../../mixins/base/types.ts";
import { type LayoutGraph, Reason } from "../graph/graph.ts";
import { Part, type Shape } from "../graph/shape.ts";
import { MAX_OFFSET } from "../summary/image.ts";
import type { Positions } from "../summary/positions.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** A declared type is spelled out this far: enough to tell what conflicts with it. */
const MAX_PARTS = 512;
const MAX_ELEMENTS = 4;
const MAX_POINTER_DEPTH = 8;

const PRIMITIVE_TRAITS: Readonly<Record<string, Trait>> = {
  Signed: Trait.Signed | Trait.Number,
  Unsigned: Trait.Unsigned | Trait.Number,
  Number: Trait.Number,
  Float: Trait.Float,
  Char: Trait.Text,
};

/** Whether a slot's type says something, and comes from a declaration or from the user. */
export function isDeclared(model: Binary, type: Type | undefined): type is Type {
  const inner = innermost(type);
  if (inner?.kind === "PrimitiveType") return inner !== type || inner.primitiveKind !== "Generic";
  return inner !== undefined && !isRecovered(model, type);
}

/**
 * Whether a type stands on one that an analysis recovers, as when the user writes `struct_264e *`. That is no
 * seed: the analysis is still to say what the struct holds.
 */
export function isRecovered(model: Binary, type: Type | undefined): boolean {
  const inner = innermost(type);
  if (inner?.kind !== "DefinedType") return false;
  const { definition } = inner;
  return definition === undefined || definition.origin === "Inferred" || definition.$tree !== model.$tree;
}

function traitsOfType(type: Type | undefined): Trait {
  const resolved = type?.resolved();
  if (resolved?.kind === "PointerType") return Trait.Pointer;
  if (resolved?.kind === "EnumDefinition") return Trait.Number;
  return (resolved?.kind === "PrimitiveType" && PRIMITIVE_TRAITS[resolved.primitiveKind]) || Trait.None;
}

export class Seeds {
  private readonly classes = new Map<ResolvedType | string, number>();
  private readonly pending: { node: number; type: Type }[] = [];

  constructor(
    private readonly graph: LayoutGraph,
    private readonly positions: Positions,
  ) {}

  /** Gives a hub its declared type. Spokes that are larger hold that type at their start. */
  declare(hub: number, type: Type | undefined): void {
    const { graph } = this;
    graph.addTraits(hub, traitsOfType(type) & ~Trait.Text);
    const pointee = this.pointeeClass(type);
    this.finish();
    if (pointee === NO_NODE) graph.isolate(hub);
    else graph.join(pointee, hub, Reason.Declared);
  }

  /** Adds a variable of a declared type to a frame or to the binary's data. */
  declareVariable(parts: Part[], offset: number, type: Type): void {
    this.spell(type, offset, true, (part) => parts.push(part));
    this.finish();
  }

  /** The class of what a pointer type points to, unless that is `void`. */
  private pointeeClass(type: Type | undefined): number {
    const pointer = type?.resolved();
    return pointer?.kind === "PointerType" ? this.classOf(pointer.pointeeType) : NO_NODE;
  }

  private classOf(type: Type | undefined): number {
    const key = keyOf(type);
    if (type === undefined || key === undefined) return NO_NODE;
    let node = this.classes.get(key);
    if (node === undefined) {
      node = this.graph.addNode(Trait.Pointer);
      this.classes.set(key, node);
      this.pending.push({ node, type });
    }
    return node;
  }

  private finish(): void {
    for (let next = this.pending.pop(); next; next = this.pending.pop())
      this.fill(this.graph.touch(next.node), next.type);
  }

  private fill(shape: Shape, type: Type): void {
    const resolved = type.resolved();
    shape.known = type;
    shape.size = sizeOf(type);
    if (resolved?.kind === "CABIFunctionDefinition") {
      shape.slots = [];
      for (const [position, slot] of this.positions.typesOf(resolved))
        if (slot !== undefined) shape.addSlot(this.scalar(slot, position));
      return;
    }
    this.spell(type, 0, false, (part) => shape.add(part));
    if (resolved?.kind === "PrimitiveType") shape.period = shape.size;
  }

  private scalar(type: Type, offset: number): Part {
    const part = new Part(
      offset,
      Math.min(sizeOf(type), 2 * this.graph.wordSize),
      0,
      traitsOfType(type) | Trait.Firm,
      1,
    );
    part.addValue(this.pointeeClass(type));
    if (part.value === NO_NODE && part.traits & Trait.Pointer) part.isPolymorphic = true;
    return part;
  }

  /** Lists a type's scalars, and as members the records and arrays in it. */
  private spell(whole: Type, start: number, isMember: boolean, add: (part: Part) => void): void {
    const queue = [{ type: whole, offset: start, isShared: false }];
    for (let index = 0; index < queue.length && index < MAX_PARTS; index++) {
      const { type, offset, isShared } = queue[index];
      const resolved = type.resolved();
      const push = (inner: Type | undefined, distance: number, shared: boolean): void => {
        if (inner !== undefined && distance < MAX_OFFSET)
          queue.push({ type: inner, offset: offset + distance, isShared: shared });
      };
      if (resolved?.kind === "StructDefinition")
        for (const field of resolved.fields) push(field.type, Number(field.offset), isShared);
      else if (resolved?.kind === "UnionDefinition")
        for (const field of resolved.fields) push(field.bitSize > 0 ? undefined : field.type, 0, true);
      else if (resolved?.kind === "ArrayType")
        for (let element = 0; element < Math.min(Number(resolved.elementCount) || 1, MAX_ELEMENTS); element++)
          push(resolved.elementType, element * sizeOf(resolved.elementType), isShared);
      else if (sizeOf(type) > 0) {
        const part = this.scalar(type, offset);
        if (isShared) part.isPolymorphic = true;
        add(part);
      }
      const isFirstHere = index === 0 ? isMember : offset !== start;
      if (resolved?.kind !== "StructDefinition" || !isFirstHere || isShared) continue;
      const member = new Part(offset, 0, 0, Trait.None, 1);
      member.addValue(this.classOf(type));
      add(member);
    }
  }
}

function sizeOf(type: Type | undefined): number {
  return Math.min(Number(type?.byteSize() ?? 0), MAX_OFFSET);
}

/** The same for types that differ only in typedefs and qualifiers. Undefined for `void`. */
function keyOf(type: Type | undefined): ResolvedType | string | undefined {
  let resolved = type?.resolved();
  let stars = "";
  for (; stars.length < MAX_POINTER_DEPTH; stars += "*") {
    if (resolved?.kind === "PointerType") resolved = resolved.pointeeType?.resolved();
    else if (resolved?.kind === "ArrayType") return undefined;
    else if (resolved?.kind === "PrimitiveType")
      return resolved.size === 0 && stars === ""
        ? undefined
        : `${resolved.primitiveKind}${resolved.size}${stars}`;
    else return stars === "" ? resolved : resolved && `${resolved.id}${stars}`;
  }
  return undefined;
}
