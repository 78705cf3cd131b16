// Turns type entries into nodes of the graph.

import {
  DEFINED,
  isRecord,
  MAX_LAYERS,
  MAX_SPELLING_LENGTH,
  memberOf,
  newTypeShape,
  plain,
  spellArray,
  spellPointer,
  spellPrimitive,
  spellQualified,
  type TypeChain,
  type TypeShape,
  type TypeUse,
  VOID,
  withoutQualifiers,
} from "../../types/shape.ts";
import { TypeGraph } from "../../types/type-graph.ts";
import { Tag } from "../constants.ts";
import { type Entries, type Entry, MAX_TYPE_BYTES } from "../entries.ts";
import type { EntryId } from "../entry-table.ts";
import { atomicArrayAlignment, clangAtomic, statedAlignment } from "./alignments.ts";
import { abiOf, isQuadComplex, passingOf, quadComplexShape, spellPromoted } from "./passing.ts";
import { recordShape } from "./records.ts";
import { enumShape, findInTypeChain, spellBaseType, spellVectorType } from "./scalars.ts";

/** Whether such entries are worth importing even if nothing uses them. */
export function definesType(tag: number): boolean {
  return (
    tag === Tag.structureType ||
    tag === Tag.typedef ||
    tag === Tag.classType ||
    tag === Tag.unionType ||
    tag === Tag.enumerationType ||
    tag === Tag.templateAlias
  );
}

export class TypeReader {
  readonly graph = new TypeGraph();
  /** By entry. */
  private readonly spellings: (TypeChain | undefined)[];
  private readonly nodes: Int32Array;
  /** Entries that have a node, but no shape yet. */
  private readonly pending: EntryId[] = [];
  private readonly aliases = new Map<EntryId, string>();
  private readonly pointerSize: number;

  constructor(private readonly entries: Entries) {
    this.spellings = new Array(entries.length);
    this.nodes = new Int32Array(entries.length);
    this.pointerSize = entries.main.encoding.pointerSize;
  }

  /** `depth` counts the layers around it. */
  useOf(id: EntryId, depth = 0): TypeUse {
    if (id < 0 || depth > MAX_LAYERS) return plain(VOID);
    const known = this.spellings[id];
    if (known !== undefined) return { spelling: known, definition: this.nodes[id] };
    const spelled = this.spell(this.entries.read(id), depth + 1);
    const use = spelled.spelling.length > MAX_SPELLING_LENGTH ? plain(VOID) : spelled;
    this.spellings[id] = use.spelling;
    this.nodes[id] = use.definition;
    return use;
  }

  /** The shape of the prototype that a `chain` of entries describes. Qualifiers on the arguments themselves are no part of one. */
  prototypeOf(
    chain: readonly Entry[],
    result: EntryId,
    parameters: readonly Pick<Entry, "name" | "type">[],
    isVariadic: boolean,
  ): TypeShape {
    const source = chain[chain.length - 1];
    const isOldStyle = source.unit.language === "c" && !chain.some(({ isPrototyped }) => isPrototyped);
    const members = [{ name: "", type: result }, ...parameters].map(({ name, type }, position) => {
      const promoted = isOldStyle && position > 0 ? spellPromoted(this.entries, type) : undefined;
      const { spelling, definition } = promoted === undefined ? this.useOf(type) : plain(promoted);
      return memberOf({ spelling: withoutQualifiers(spelling), definition }, name);
    });
    return newTypeShape("prototype", { members, isVariadic, abi: abiOf(chain) });
  }

  /** Reads every type that has been used, and all that those use. */
  finish(): TypeGraph {
    for (const id of this.pending) {
      const entry = this.entries.read(id);
      const shape = this.shapeOf(entry);
      const isNew = this.graph.define(this.nodes[id], shape);
      if (isNew && isRecord(shape)) shape.passing = passingOf(this.entries, entry);
    }
    return this.graph;
  }

  private spell(entry: Entry, depth: number): TypeUse {
    if (entry.signature >= 0) return this.useOf(entry.signature, depth);
    const around = (spell: (inner: TypeChain) => TypeChain): TypeUse => {
      const { spelling, definition } = this.useOf(entry.type, depth);
      return { spelling: spell(spelling), definition };
    };
    switch (entry.tag) {
      case Tag.baseType:
        if (isQuadComplex(entry)) return this.define(entry);
        return plain(spellBaseType(entry, this.entries.main.encoding.isBigEndian));
      case Tag.stringType:
      case Tag.setType:
        return plain(spellBaseType(entry, this.entries.main.encoding.isBigEndian));
      case Tag.unspecifiedType:
        return plain(entry.name.includes("nullptr") ? spellPointer(this.pointerSize, VOID) : VOID);
      case Tag.pointerType:
      case Tag.referenceType:
      case Tag.rvalueReferenceType: {
        const size = entry.byteSize || entry.unit.addressSize;
        if (size === 4 || size === 8) return around((inner) => spellPointer(size, inner));
        return plain(size === 2 ? spellPrimitive("PointerOrNumber", size) : VOID);
      }
      case Tag.constType:
        return around((inner) => spellQualified("const", inner));
      case Tag.volatileType:
        return around((inner) => spellQualified("volatile", inner));
      case Tag.atomicType: {
        const atomic = clangAtomic(this.entries, entry);
        if (atomic && atomic.size > (atomic.plain.byteSize ?? atomic.size)) return this.define(entry);
        const isRealigned = atomic && findInTypeChain(this.entries, entry, (each) => each.alignment);
        const { spelling, definition } = this.useOf(isRealigned ? atomic.plain.id : entry.type, depth);
        return { spelling: spellQualified("atomic", spelling), definition };
      }
      case Tag.arrayType:
        if (entry.isVector) return plain(spellVectorType(this.entries, entry, this.dimensionsOf(entry)[0]));
        return around((inner) =>
          this.dimensionsOf(entry).reduceRight((rest, count) => spellArray(count, rest), inner),
        );
      case Tag.restrictType:
      case Tag.packedType:
      case Tag.immutableType:
      case Tag.subrangeType:
        return this.useOf(entry.type, depth);
      case Tag.pointerToMemberType:
        if (this.entries.tag(entry.type) === Tag.subroutineType) return this.define(entry);
        return plain(spellPrimitive("Signed", this.pointerSize));
      case Tag.typedef:
      case Tag.templateAlias:
        if (entry.name === "") return this.useOf(entry.type, depth);
        if (!this.aliases.has(entry.type)) this.aliases.set(entry.type, this.entries.qualifiedName(entry));
        return this.define(entry);
      case Tag.subroutineType:
        // Only Go gives a function's type a size: its value is a pointer to a closure.
        return entry.byteSize ? plain(spellPointer(this.pointerSize, VOID)) : this.define(entry);
      default:
        if (definesType(entry.tag)) return this.define(entry);
        return plain(VOID);
    }
  }

  private define(entry: Entry): TypeUse {
    this.pending.push(entry.id);
    return { spelling: DEFINED, definition: this.graph.reserve() };
  }

  /** A flexible or variable-length dimension counts 0. */
  private dimensionsOf(array: Entry): number[] {
    const counts = this.entries
      .children(array.id)
      .filter((id) => this.entries.tag(id) === Tag.subrangeType)
      .slice(0, MAX_LAYERS)
      .map((id) => {
        const { count, lowerBound, upperBound } = this.entries.read(id);
        const stated = count ?? (upperBound === undefined ? 0 : upperBound - lowerBound + 1);
        // An upper bound of -1 is often stored unsigned.
        return stated > 0 && stated < Math.min(MAX_TYPE_BYTES, 256 ** this.pointerSize) ? stated : 0;
      });
    return counts.length > 0 ? counts : [0];
  }

  private shapeOf(entry: Entry): TypeShape {
    const { entries } = this;
    const alias = entry.name === "" ? (this.aliases.get(entry.id) ?? "") : "";
    switch (entry.tag) {
      case Tag.typedef:
      case Tag.templateAlias:
        return newTypeShape("typedef", {
          name: entries.qualifiedName(entry),
          alignment: statedAlignment(entry) || atomicArrayAlignment(entries, entry),
          members: [memberOf(this.useOf(entry.type))],
        });
      case Tag.atomicType: {
        const size = clangAtomic(entries, entry)?.size ?? 0;
        const members = [memberOf(this.useOf(entry.type), "value")];
        return newTypeShape("struct", { size, alignment: size, members });
      }
      case Tag.enumerationType:
        return enumShape(entries, entry, alias);
      case Tag.subroutineType: {
        const children = entries.children(entry.id).map((id) => entries.read(id));
        const parameters = children.filter(({ tag }) => tag === Tag.formalParameter);
        const isVariadic = children.some(({ tag }) => tag === Tag.unspecifiedParameters);
        return this.prototypeOf([entry], entry.type, parameters, isVariadic);
      }
      case Tag.baseType:
        return quadComplexShape();
      case Tag.pointerToMemberType:
        return this.methodPointerShape();
      default:
        return recordShape(entries, entry, alias, (type) => this.useOf(type));
    }
  }

  /** As the Itanium C++ ABI lays it out. */
  private methodPointerShape(): TypeShape {
    const size = this.pointerSize;
    const members = [
      memberOf(plain(spellPointer(size, VOID)), "function"),
      memberOf(plain(spellPrimitive("Signed", size)), "this_adjustment", 8 * size),
    ];
    return newTypeShape("struct", { name: "method_pointer", size: 2 * size, members });
  }
}
