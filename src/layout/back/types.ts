// Makes the model's types from the finished graph.
import {
  Argument,
  type Binary,
  BitField,
  CABIFunctionDefinition,
  type PrimitiveKind,
  StructDefinition,
  StructField,
  type Type,
  type TypeDefinition,
  UnionDefinition,
  UnionField,
} from "../../../generated/typescript/model.ts";
import { arrayOf, definedAs, pointerTo, primitive, stableId } from "../../../mixins/base/types.ts";
import { baseName } from "../../debug/types/model-types.ts";
import { isRecord } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import type { BitField as FoundBitField, Identity, Part, Shape } from "../graph/shape.ts";
import { RARITY_OF_CASTS } from "../steps/resolve-overlaps.ts";
import { type Positions, RESULT_POSITION } from "../summary/positions.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** More stars than this come from a cycle. */
const MAX_INDIRECTION = 3;

const INT_SIZE = 4;
/** A declared prototype may also pass a struct of any size, of which a slot knows nothing else. */
const DOUBLE_SIZE = 8;
const REGISTER_SIZES = [1, 2, 4, 8, 16];
const MAX_ARGUMENTS = 32;
/** Last arguments that only one in this many functions passes are what its registers happened to hold. */
const RARITY = 8;

/**
 * An `anchor` says where a type is used. A definition takes its ID from the first that asks for it, so
 * ask in a stable order. Definitions are filled last, in `finish`.
 */
export class TypeMaker {
  private readonly definitions = new Map<Shape | Identity, TypeDefinition>();
  private readonly unfilled: (() => void)[] = [];
  private readonly filledPrototypes = new Set<Shape>();
  /** A field may have as many values as there are functions, and as many uses. */
  private readonly traitsOfValues = new Map<Part, Trait>();
  private isInPrototype = false;

  constructor(
    private readonly model: Binary,
    private readonly graph: LayoutGraph,
    private readonly positions: Positions,
  ) {}

  /** The type of a value of some size, with the traits of the place that holds it. */
  value(node: number, size: number, traits: Trait, anchor: string, depth = 0): Type {
    const { graph } = this;
    const all = traits | (node === NO_NODE ? Trait.None : graph.traitsOf(node));
    const pointee =
      size === this.graph.wordSize && node !== NO_NODE ? this.pointee(node, anchor, depth) : undefined;

    if (pointee !== undefined) return pointerTo(pointee, size);
    if (size === this.graph.wordSize && all & Trait.Pointer) return pointerTo(primitive("Void", 0), size);
    return primitive(kindOf(all, size), size);
  }

  /** What a node points to; undefined if nothing is known of it. */
  pointee(node: number, anchor: string, depth = 0): Type | undefined {
    const shape = this.graph.shapeOf(node);
    if (shape === undefined || shape.isArea) return undefined;
    if (shape.known !== undefined) return unqualified(shape.known);
    if (shape.slots !== undefined) return this.prototype(shape, shape.slots, anchor);
    if (shape.identity !== undefined) return this.record(shape, anchor);
    const [first] = shape.parts;
    if (first === undefined) return undefined;
    const isRecursive = first.value !== NO_NODE && this.graph.shapeOf(first.value) === shape;
    const isOneElement =
      shape.parts.length === 1 && first.offset === 0 && (first.size > 0 || first.length !== 1);
    if (isRecord(shape) || isRecursive || !isOneElement) return this.record(shape, anchor);
    return depth < MAX_INDIRECTION ? this.element(first, `${anchor}*`, depth + 1) : undefined;
  }

  /** The prototype of what a node points to. Code may call through a pointer that is declared as one to data. */
  callee(node: number, anchor: string): Type | undefined {
    const shape = this.graph.shapeOf(node);
    if (shape?.slots === undefined || shape.isArea) return undefined;
    if (shape.known === undefined) return this.prototype(shape, shape.slots, anchor);
    return shape.known.resolved()?.kind === "CABIFunctionDefinition" ? unqualified(shape.known) : undefined;
  }

  field(part: Part, anchor: string): Type {
    const type = this.element(part, anchor, 0);
    const members = [type];
    // A field that is used both as a float and as something else is a union too.
    const { traits, size } = part;
    if (traits & Trait.Float && size >= INT_SIZE && size <= DOUBLE_SIZE) {
      // Code also copies pointers through vector registers.
      const isStray = part.asPointer > RARITY_OF_CASTS * Math.max(1, part.asNumber);
      if (!isFloat(type) && !isStray) members.push(primitive("Float", size));
      else if (isFloat(type) && traits & Trait.Integer) members.unshift(primitive("Signed", size));
    }
    for (const row of part.alternatives ?? []) {
      const inner = `${anchor}.${members.length}`;
      const isScalar = row.length === 1 && row[0].offset === part.offset;
      members.push(isScalar ? this.element(row[0], inner, 0) : this.struct(row, part.offset, size, inner));
    }
    const whole = members.length === 1 ? type : this.union(members, anchor);
    return part.length === 1 ? whole : arrayOf(whole, part.length);
  }

  /** A struct for parts that lie from `start` on. */
  struct(parts: readonly Part[], start: number, size: number, anchor: string, identity?: Identity): Type {
    const definition = new StructDefinition({
      id: stableId(this.model, anchor),
      origin: "Inferred",
      size: BigInt(size),
      ...(identity && {
        name: identity.name,
        inferredName: identity.name,
        nameReason: identity.reason,
        isIncomplete: size === 0 && parts.length === 0,
      }),
    });
    this.unfilled.push(() => {
      for (const part of parts) {
        const offset = part.offset - start;
        if (part.bitFields && part.length === 1 && !part.alternatives && !identity?.fieldNames.has(offset)) {
          for (const field of part.bitFields) definition.bitFields.add(bitFieldOf(field, offset, part.size));
          continue;
        }
        const isBaseClass = (part.traits & Trait.Base) !== 0;
        const name = isBaseClass ? baseName(BigInt(offset)) : (identity?.fieldNames.get(offset) ?? "");
        const [variants, anchor] = [identity?.variantNames?.get(offset), `${definition.id}+${offset}`];
        const type = variants ? this.namedUnion(part, variants, anchor) : this.field(part, anchor);
        const isAnonymous = variants !== undefined;
        definition.fields.add(
          new StructField({ offset: BigInt(offset), name, isBaseClass, isAnonymous, type }),
        );
      }
    });
    return this.define(definition);
  }

  finish(): void {
    for (const fill of this.unfilled) fill();
  }

  private define(definition: TypeDefinition): Type {
    return definedAs(this.model.typeDefinitions.add(definition));
  }

  private record(shape: Shape, anchor: string): Type {
    const earlier = this.definitions.get(shape.identity ?? shape);
    if (earlier !== undefined) return definedAs(earlier);
    const type = this.struct(shape.parts, 0, shape.size, anchor, shape.identity);
    if (type.kind === "DefinedType" && type.definition)
      this.definitions.set(shape.identity ?? shape, type.definition);
    return type;
  }

  /** A part's alternatives, and then the part itself. */
  private namedUnion(part: Part, names: readonly string[], anchor: string): Type {
    const others = (part.alternatives ?? []).map(([only]) => this.field(only, anchor));
    return this.union([...others, this.element(part, anchor, 0)], anchor, names);
  }

  private union(members: readonly Type[], anchor: string, names: readonly string[] = []): Type {
    const fields = members.map((type, index) => new UnionField({ index, type, name: names[index] }));
    return this.define(
      new UnionDefinition({ id: stableId(this.model, `union at ${anchor}`), origin: "Inferred", fields }),
    );
  }

  private element(part: Part, anchor: string, depth: number): Type {
    const { graph } = this;
    if (part.size === 0) {
      const member = graph.touch(part.value);
      return member.known ? unqualified(member.known) : this.record(member, anchor);
    }
    if (part.traits & Trait.SmallNumber && part.size === graph.wordSize)
      return primitive("Number", part.size);
    const traits = this.traitsOfValues.get(part) ?? graph.traitsOfValues(part);
    if (part.others) this.traitsOfValues.set(part, traits);
    // One access in a large class may take a number for a pointer.
    if (part.isMostlyNumber) return this.value(NO_NODE, part.size, traits & ~Trait.Pointer, anchor, depth);
    return this.value(graph.targetOf(part), part.size, traits, anchor, depth);
  }

  private prototype(shape: Shape, slots: readonly Part[], anchor: string): Type | undefined {
    // C cannot spell a prototype in terms of itself, so each refers only to those that are filled later.
    if (this.isInPrototype && this.filledPrototypes.has(shape)) return undefined;
    const earlier = this.definitions.get(shape);
    if (earlier !== undefined) return definedAs(earlier);
    const { model, positions } = this;
    // A call that was in doubt counts as the platform's, so another convention wins.
    const conventions = slots.map(({ offset }) => positions.describe(offset).convention);
    const other = conventions.find((convention) => convention !== positions.usual);
    const definition = new CABIFunctionDefinition({
      id: stableId(model, anchor),
      origin: "Inferred",
      abi: other?.abi ?? model.defaultAbi,
    });
    this.definitions.set(shape, definition);
    this.unfilled.push(() => {
      this.filledPrototypes.add(shape);
      this.isInPrototype = true;
      const add = (type: Type): void => {
        definition.arguments.add(new Argument({ index: definition.arguments.length, type }));
      };
      const usual = Math.max(...slots.map(({ support }) => support));
      const last = slots.findLastIndex(({ support }) => support * RARITY > usual);
      for (const [index, slot] of slots.entries()) {
        const position = slot.offset;
        if (index > last && position !== RESULT_POSITION) continue;
        // Of several widths at one position, the widest comes last.
        if (slots[index + 1]?.offset === position) continue;
        const { convention, isVector, index: place } = positions.describe(position);
        const isOwn = position === RESULT_POSITION || convention === (other ?? convention);
        if (!REGISTER_SIZES.includes(slot.size) || place >= MAX_ARGUMENTS || !isOwn) continue;
        if (convention.sharesPositions && place >= 0 && definition.arguments.length > place) continue;
        if (!isVector || convention.sharesPositions)
          while (definition.arguments.length < place) add(primitive("Generic", this.graph.wordSize));
        const type = this.element(slot, `${definition.id}(${position})`, 0);
        if (position === RESULT_POSITION) definition.returnType = type;
        else if (isVector)
          add(
            primitive(
              slot.size > DOUBLE_SIZE ? "Quad" : "Float",
              slot.size > DOUBLE_SIZE ? 2 * DOUBLE_SIZE : Math.max(slot.size, 4),
            ),
          );
        else add(isFloat(type) ? primitive("Generic", Math.min(slot.size, this.graph.wordSize)) : type);
      }
      this.isInPrototype = false;
    });
    return this.define(definition);
  }
}

/** `offset` and `size` are those of the integer that holds it. */
function bitFieldOf({ start, width, isSigned }: FoundBitField, offset: number, size: number): BitField {
  const type = primitive(isSigned ? "Signed" : "Unsigned", size);
  return new BitField({ bitOffset: BigInt(8 * offset + start), bitSize: width, type });
}

export function isFloat(type: Type): boolean {
  return type.kind === "PrimitiveType" && type.primitiveKind === "Float";
}

function unqualified(type: Type): Type {
  const copy = type.clone();
  copy.isConst = false;
  copy.isVolatile = false;
  return copy;
}

function kindOf(traits: Trait, size: number): PrimitiveKind {
  if (traits & Trait.Float && size >= 4) return "Float";
  if (size === 1 && traits & Trait.Text) return "Char";
  if (traits & Trait.Signed) return size === 1 ? "Char" : "Signed";
  if (traits & Trait.Unsigned) return "Unsigned";
  if (size === INT_SIZE) return "Signed";
  return traits & Trait.Number ? "Number" : "Generic";
}
