// Builds the model's types from shapes, as they are asked for.

import {
  Argument,
  type Binary,
  BitField,
  CABIFunctionDefinition,
  EnumDefinition,
  EnumEntry,
  type Origin,
  StructDefinition,
  StructField,
  type Type,
  type TypeDefinition,
  TypedefDefinition,
  UnionDefinition,
  UnionField,
} from "../../../generated/typescript/model.ts";
import { arrayOf, definedAs, pointerTo, primitive, stableId, vectorOf } from "../../../mixins/base/types.ts";
import { dataModelOf } from "../../abi/data-model.ts";
import { settleAlignments } from "../dwarf/types/alignments.ts";
import {
  DEFINED,
  type DebugMember,
  hasPointer,
  isRecord,
  Layers,
  type TypeShape,
  type TypeUse,
  VOID,
} from "./shape.ts";

interface ShapeSource {
  readonly origin: Origin;
  shapeAt(index: number): TypeShape;
  /** A definition that the model already has, and that can stand for this shape. */
  existing?(shape: TypeShape, isPointedTo: boolean): TypeDefinition | undefined;
}

/**
 * Definitions join the model at once, but stay hollow until `finish`, so that no chain of types deepens
 * the stack. An ID comes from the type's name, or else from the place that first uses it.
 */
export class ModelTypes {
  private readonly definitions = new Map<number, TypeDefinition>();
  private readonly hollow: [TypeDefinition, TypeShape][] = [];
  private readonly namesakes = new Map<string, number>();
  private readonly layers = new Layers();

  constructor(
    private readonly model: Binary,
    private readonly source: ShapeSource,
  ) {}

  /** `user` anchors the ID of a type without a name. */
  definition(index: number, user: string, isPointedTo = false): TypeDefinition {
    const known = this.definitions.get(index);
    if (known) return known;
    const shape = this.source.shapeAt(index);
    const existing = this.source.existing?.(shape, isPointedTo);
    if (existing) return existing;
    const definition = this.create(shape, shape.name || shape.alias || shape.enumerators[0]?.[0] || user);
    this.definitions.set(index, definition);
    return definition;
  }

  /** A prototype of the function's own, so that editing it changes no other function. */
  prototype(index: number, user: string): Type {
    return definedAs(this.create(this.source.shapeAt(index), user));
  }

  /** The type in a `variable` shape. */
  variableType(index: number, user: string): Type {
    return this.typeOf(this.source.shapeAt(index).members[0], user);
  }

  finish(): void {
    for (const [definition, shape] of this.hollow) this.fill(definition, shape);
    const made = new Map(this.hollow.splice(0));
    settleAlignments(made, dataModelOf(this.model));
    const unions = [...made.keys()].filter((each) => each.kind === "UnionDefinition");
    // All are measured first, since a change makes the model forget the sizes of deep types.
    const sizedByFields = unions.filter(
      ({ fields, size }) =>
        fields.some(({ type }) => type?.byteSize() === size) &&
        fields.every(({ type }) => (type?.byteSize() ?? 0n) <= size),
    );
    for (const union of sizedByFields) union.size = 0n;
  }

  private create(shape: TypeShape, anchor: string): TypeDefinition {
    const key = `${shape.isIncomplete ? "declared " : ""}${shape.kind} ${anchor}`;
    const earlier = this.namesakes.get(key) ?? 0;
    this.namesakes.set(key, earlier + 1);
    const id = stableId(this.model, earlier === 0 ? key : `${key} ${earlier}`);
    const definition = this.hollowDefinition(shape, id);
    this.model.typeDefinitions.add(definition);
    this.hollow.push([definition, shape]);
    return definition;
  }

  private hollowDefinition(shape: TypeShape, id: bigint): TypeDefinition {
    const { kind, name, isIncomplete, isVariadic } = shape;
    const { origin } = this.source;
    if (kind === "prototype")
      return new CABIFunctionDefinition({ id, origin, abi: shape.abi ?? this.model.defaultAbi, isVariadic });
    if (kind === "enum") return new EnumDefinition({ id, origin, name });
    if (!isRecord(shape)) return new TypedefDefinition({ id, origin, name });
    const record = { id, origin, name, size: BigInt(shape.size), isIncomplete };
    return kind === "union" ? new UnionDefinition(record) : new StructDefinition(record);
  }

  private fill(definition: TypeDefinition, { members, enumerators }: TypeShape): void {
    const typeAt = (position: number) =>
      this.typeOf(members[position], `${definition.id} ${members[position].name || position}`);
    switch (definition.kind) {
      case "StructDefinition":
        for (const [position, member] of members.entries()) {
          const { name, bitOffset, bitSize, isBase: isBaseClass } = member;
          const type = typeAt(position);
          if (bitSize > 0)
            definition.bitFields.add(new BitField({ bitOffset: BigInt(bitOffset), bitSize, name, type }));
          else {
            const isAnonymous = this.isAnonymous(member);
            const offset = BigInt(bitOffset / 8);
            const shown = isBaseClass ? baseName(offset) : name;
            definition.fields.add(new StructField({ offset, name: shown, isAnonymous, isBaseClass, type }));
          }
        }
        break;
      case "UnionDefinition":
        for (const [index, member] of members.entries()) {
          const { name, bitSize } = member;
          const isAnonymous = this.isAnonymous(member);
          definition.fields.add(new UnionField({ index, name, bitSize, isAnonymous, type: typeAt(index) }));
        }
        break;
      case "CABIFunctionDefinition":
        if (members[0].spelling !== VOID) definition.returnType = typeAt(0);
        for (let index = 0; index + 1 < members.length; index++)
          definition.arguments.add(
            new Argument({ index, name: members[index + 1].name, type: typeAt(index + 1) }),
          );
        break;
      case "EnumDefinition":
        definition.underlyingType = typeAt(0);
        for (const [value, [name, ...aliases]] of namesByValue(enumerators))
          definition.entries.add(new EnumEntry({ value: BigInt(value), name, aliases }));
        break;
      case "TypedefDefinition":
        definition.underlyingType = typeAt(0);
        break;
    }
  }

  private isAnonymous({ name, isBase, spelling, definition }: DebugMember): boolean {
    return name === "" && !isBase && spelling === DEFINED && isRecord(this.source.shapeAt(definition));
  }

  private typeOf({ spelling, definition }: TypeUse, user: string): Type {
    const layers = this.layers.of(spelling);
    const build = (at: number): Type => {
      const { kind, size, isConst, isVolatile, isAtomic } = layers[at];
      let type: Type;
      if (kind === "pointer") type = pointerTo(build(at + 1), size);
      else if (kind === "array") type = arrayOf(build(at + 1), size);
      else if (kind === "vector") type = vectorOf(build(at + 1), size);
      else if (kind !== "defined") type = primitive(kind, size);
      else
        type = definedAs(this.definition(definition, user, hasPointer(spelling) && !spelling.includes("[")));
      if (isConst) type.isConst = true;
      if (isVolatile) type.isVolatile = true;
      if (isAtomic) type.isAtomic = true;
      return type;
    };
    return build(0);
  }
}

function namesByValue(enumerators: TypeShape["enumerators"]): Map<string, string[]> {
  const names = new Map<string, string[]>(enumerators.map(([, value]) => [value, []]));
  for (const [name, value] of enumerators) names.get(value)?.push(name);
  return names;
}

export function baseName(offset: bigint): string {
  return offset === 0n ? "base" : `base_${offset}`;
}
