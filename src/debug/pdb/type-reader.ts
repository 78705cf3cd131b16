// Turns CodeView's type records into nodes of the graph.
import {
  DEFINED,
  type DebugMember,
  MAX_LAYERS,
  MAX_SPELLING_LENGTH,
  memberOf,
  newTypeShape,
  plain,
  spellArray,
  spellBytes,
  spellPointer,
  spellPrimitive,
  spellQualified,
  type TypeShape,
  type TypeUse,
  VOID,
  withoutQualifiers,
} from "../types/shape.ts";
import { TypeGraph } from "../types/type-graph.ts";
import { nestMembers, type SizedMember } from "./anonymous-members.ts";
import { builtInType } from "./built-in-types.ts";
import {
  FIRST_RECORD,
  type ProcedureRecord,
  type TagRecord,
  type TypeIndex,
  type TypeRecords,
} from "./type-records.ts";

const INT = 0x74;
const C_CONVENTION = 0;
/** A 64-bit compiler accepts the conventions of x86 and ignores them, but for this one. */
const VECTOR_CONVENTION = 0x18;

export class TypeReader {
  readonly graph = new TypeGraph();
  private readonly uses = new Map<TypeIndex, TypeUse>();
  /** Records that have a node, but no shape yet. */
  private readonly pending: [TypeIndex, node: number][] = [];
  /** By unique name: what a declaration means, or 0 if different types have that name. */
  private readonly definitions = new Map<string, TypeIndex>();
  private readonly classes = new Map<TagRecord, boolean>();
  private readonly copiedByCode = new Map<TagRecord, boolean>();

  constructor(
    private readonly records: TypeRecords,
    private readonly pointerSize: number,
  ) {
    const named: TypeIndex[] = [];
    for (let index = FIRST_RECORD; index < records.end; index++) {
      const tag = records.tagAt(index);
      if (tag === undefined || tag.isDeclaration) continue;
      const known = this.definitions.get(tag.uniqueName);
      const agrees = known === undefined || this.haveOneLayout(records.tagAt(known), tag);
      this.definitions.set(tag.uniqueName, agrees ? (known ?? index) : 0);
      if (tag.name === "" ? tag.kind === "enum" : known === undefined || !agrees) named.push(index);
    }
    for (const index of named) this.useOf(index);
  }

  /** `depth` counts the layers around it. */
  useOf(index: TypeIndex, depth = 0): TypeUse {
    if (depth > MAX_LAYERS) return plain(VOID);
    let use = this.uses.get(index);
    if (use === undefined) {
      use = this.spell(index, depth + 1);
      if (use.spelling.length > MAX_SPELLING_LENGTH) use = plain(VOID);
      this.uses.set(index, use);
    }
    return use;
  }

  /** CodeView's types never go through a typedef, so these only let users name them. */
  addTypedef(name: string, index: TypeIndex): void {
    if (this.records.tagAt(index)?.name === name) return;
    this.graph.add(newTypeShape("typedef", { name, members: [memberOf(this.useOf(index))] }));
  }

  addVariable(index: TypeIndex): number {
    return this.graph.add(newTypeShape("variable", { members: [memberOf(this.useOf(index))] }));
  }

  /**
   * A prototype with what Microsoft's C++ ABI hides spelled out: `this`, then where a class is returned, and last
   * whether a constructor must make the virtual bases. `names` are those of the declared parameters.
   */
  prototypeOf(record: ProcedureRecord, names: readonly string[] = []): TypeShape {
    const { self, parameters, isConstructor, convention } = record;
    const member = (index: TypeIndex, name = "", isByReference = false): DebugMember => {
      const { spelling, definition } = this.useOf(index);
      const value = withoutQualifiers(spelling);
      return memberOf(
        { spelling: isByReference ? spellPointer(this.pointerSize, value) : value, definition },
        name,
      );
    };
    const hasResultPointer = this.returnsByAddress(record);
    const isVariadic = parameters.at(-1) === 0;
    const members = [
      isConstructor && self !== 0 ? member(self) : member(record.result, "", hasResultPointer),
      ...(self === 0 ? [] : [member(self, "this")]),
      ...(hasResultPointer ? [member(record.result, "result", true)] : []),
      ...parameters
        .slice(0, isVariadic ? -1 : undefined)
        .map((type, position) => member(type, names[position], this.isCopiedByCode(type))),
      ...(record.constructsVirtualBases && !isVariadic ? [member(INT, "is_most_derived")] : []),
    ];
    const isUsual = this.pointerSize === 8 ? convention !== VECTOR_CONVENTION : convention === C_CONVENTION;
    return newTypeShape("prototype", { members, isVariadic, abi: isUsual ? undefined : "Other" });
  }

  /** Reads every type that has been used, and all that those use. */
  finish(): TypeGraph {
    for (const [index, node] of this.pending) {
      const record = this.records.at(index);
      if (record.kind === "procedure") this.graph.define(node, this.prototypeOf(record));
      else if ("uniqueName" in record) this.graph.define(node, this.tagShape(record));
    }
    return this.graph;
  }

  /** Units may list other methods for one class, or mean other types by one name. */
  private haveOneLayout(first: TagRecord | undefined, second: TagRecord): boolean {
    const spell = (tag: TagRecord) =>
      this.records
        .fieldsOf(tag)
        .flatMap((field) => ("offset" in field ? `${field.name}@${field.offset}` : []))
        .join();
    return first?.size === second.size && (first.fields === second.fields || spell(first) === spell(second));
  }

  private definitionOf(index: TypeIndex): TypeIndex {
    const tag = this.records.tagAt(index);
    return (tag?.isDeclaration && this.definitions.get(tag.uniqueName)) || index;
  }

  private unqualified(index: TypeIndex): TypeIndex {
    const record = this.records.at(index);
    return this.definitionOf(record.kind === "modifier" ? record.inner : index);
  }

  private recordOf(index: TypeIndex): TagRecord | undefined {
    const tag = this.records.tagAt(this.unqualified(index));
    return tag?.kind === "enum" ? undefined : tag;
  }

  private sizeOf(index: TypeIndex): number {
    const plainIndex = this.unqualified(index);
    const record = this.records.at(plainIndex);
    const builtIn = record.kind === "enum" ? record.underlying : plainIndex;
    if (builtIn < FIRST_RECORD) return builtInType(builtIn, this.pointerSize).size;
    return "size" in record ? record.size : 0;
  }

  private spell(index: TypeIndex, depth: number): TypeUse {
    if (index < FIRST_RECORD) return plain(builtInType(index, this.pointerSize).spelling);
    if (this.definitionOf(index) !== index) return this.useOf(this.definitionOf(index), depth);
    const record = this.records.at(index);
    if (record.kind === "other") return plain(VOID);
    if (!("inner" in record)) {
      const definition = this.graph.reserve();
      this.pending.push([index, definition]);
      return { spelling: DEFINED, definition };
    }
    if (record.kind === "pointer" && record.form === "member") return plain(spellBytes(record.size));
    let { spelling, definition } = this.useOf(record.inner, depth);
    if (record.kind === "array")
      spelling = spellArray(Math.floor(record.size / (this.sizeOf(record.inner) || Infinity)), spelling);
    if (record.kind === "pointer")
      spelling = spellPointer(record.size === 4 ? 4 : this.pointerSize, spelling);
    if ("isConst" in record && record.isConst) spelling = spellQualified("const", spelling);
    if ("isVolatile" in record && record.isVolatile) spelling = spellQualified("volatile", spelling);
    return { spelling, definition };
  }

  private tagShape(tag: TagRecord): TypeShape {
    const { kind, name, size, isDeclaration: isIncomplete } = tag;
    if (kind === "enum") return this.enumShape(tag);
    if (isIncomplete) return newTypeShape(kind, { name, isIncomplete });
    const [inherited, tables, own]: [DebugMember[], DebugMember[], SizedMember[]] = [[], [], []];
    for (const field of this.records.fieldsOf(tag)) {
      if (!("offset" in field) || field.offset < 0) continue;
      if (field.kind === "table")
        tables.push(memberOf(plain(spellPointer(this.pointerSize, VOID)), field.name, 8 * field.offset));
      else if (field.kind === "base")
        inherited.push(memberOf(this.useOf(field.type), "", 8 * field.offset, 0, true));
      else {
        const record = this.records.at(field.type);
        const { inner, position, width } =
          record.kind === "bit-field" ? record : { inner: field.type, position: 0, width: 0 };
        const member = memberOf(this.useOf(inner), field.name, 8 * field.offset + position, width);
        own.push({ member, end: field.offset + this.sizeOf(inner) });
      }
    }
    // A class lists the table of virtual bases that it shares with a base.
    const isInBase = ({ bitOffset }: DebugMember) => inherited.some((base) => base.bitOffset <= bitOffset);
    const members = [...inherited, ...tables.filter((table) => table.name === "vtable" || !isInBase(table))];
    members.push(...nestMembers(kind, own, this.graph));
    return newTypeShape(kind, { name, size, members, passing: "c" });
  }

  private enumShape(tag: TagRecord): TypeShape {
    const stated = builtInType(tag.underlying, this.pointerSize);
    const size = stated.size || 4;
    const isSigned = !/^(Unsigned|Bool)/.test(stated.spelling);
    const wrap = isSigned ? BigInt.asIntN : BigInt.asUintN;
    return newTypeShape("enum", {
      name: tag.name,
      size,
      isIncomplete: tag.isDeclaration,
      members: [memberOf(plain(spellPrimitive(isSigned ? "Signed" : "Unsigned", size)))],
      enumerators: this.records
        .fieldsOf(tag)
        .flatMap((field) =>
          field.kind === "enumerator" ? [[field.name, String(wrap(8 * size, field.value))]] : [],
        ),
    });
  }

  /**
   * Only a plain struct of C is returned as C does it, and never by a method that has `this`. The record's flag cannot
   * settle this: clang sets it for every static method, and not for a class that only has a base or a private member.
   */
  private returnsByAddress({ result, self, isStatic, hasResultPointer }: ProcedureRecord): boolean {
    const tag = this.recordOf(result);
    if (tag === undefined) return false;
    if (self !== 0 || (hasResultPointer && (!isStatic || tag.hasSpecialMethods || tag.isDeclaration)))
      return true;
    const isClass =
      this.classes.get(tag) ??
      this.records
        .fieldsOf(tag)
        .some((field) => (field.kind === "member" ? !field.isPublic : "offset" in field));
    this.classes.set(tag, isClass);
    return isClass;
  }

  /** A class with a copy or move constructor, a table, or a part that has one, is passed by its address at any size. */
  private isCopiedByCode(index: TypeIndex, depth = 0): boolean {
    if (depth > MAX_LAYERS) return false;
    const record = this.records.at(this.unqualified(index));
    if (record.kind === "array") return this.isCopiedByCode(record.inner, depth + 1);
    const tag = this.recordOf(index);
    if (tag === undefined) return false;
    const copies = (type: TypeIndex): boolean => {
      const method = this.records.at(type);
      if (method.kind !== "procedure" || !method.isConstructor || method.parameters.length !== 1)
        return false;
      const source = this.records.at(method.parameters[0]);
      return source.kind === "pointer" && source.form === "reference" && this.recordOf(source.inner) === tag;
    };
    const known = this.copiedByCode.get(tag);
    if (known !== undefined) return known;
    // In a damaged file a class may hold itself.
    this.copiedByCode.set(tag, false);
    const answer = this.records
      .fieldsOf(tag)
      .some((field) =>
        field.kind === "method"
          ? field.types().some(copies)
          : field.kind === "table" || ("type" in field && this.isCopiedByCode(field.type, depth + 1)),
      );
    this.copiedByCode.set(tag, answer);
    return answer;
  }
}
