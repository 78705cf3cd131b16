/** The first pass over a schema: what it defines, and how its structs inherit. Fields come later. */
import { didYouMean } from "../../src/support/suggest.ts";
import { INTEGER_TYPES } from "../../src/tree/descriptor.ts";
import type { Located } from "../document.ts";
import { baseName, enumMemberNames, initName, readName, Scope, typeNames } from "../names.ts";
import type { ResolvedEnum, ResolvedField, ResolvedStruct, ResolvedType } from "../resolved.ts";

/** How many ancestors a struct may have. */
const MAX_ANCESTORS = 32;

export interface DraftStruct extends ResolvedStruct {
  parent: DraftStruct | undefined;
  concrete: ResolvedStruct[];
  ownFields: ResolvedField[];
  fields: ResolvedField[];
  key: ResolvedField[];
}

export type StructSource = Partial<Record<"name" | "fields" | "inherits" | "key", Located>>;

const BUILT_IN: readonly ResolvedType[] = [
  { kind: "bool", name: "bool" },
  { kind: "string", name: "string" },
  { kind: "float", name: "float" },
  { kind: "float", name: "double" },
  ...INTEGER_TYPES.map(
    (name): ResolvedType => ({
      kind: "integer",
      name,
      bits: Number(name.replace(/\D/g, "")),
      signed: name[0] !== "u",
    }),
  ),
];

export const wireName = (type: ResolvedType): string => ("name" in type ? type.name : type.names.wire);

export const readDoc = (at: Located | undefined): string => (at?.text() ?? "").trim();

export class Definitions {
  readonly types = new Map(BUILT_IN.map((type) => [wireName(type), type]));
  /** Parents before their children. */
  readonly structs = new Map<DraftStruct, StructSource>();
  private readonly scope = new Scope();

  constructor(definitions: readonly Located[], externals: readonly string[]) {
    const declared = new Map<DraftStruct, StructSource>();
    for (const definition of definitions) {
      const kind = definition.peek("type")?.choice(["struct", "enum", "scalar"]);
      if (kind === "struct") this.declareStruct(definition, declared);
      else if (kind === "enum") this.declareEnum(definition);
      else if (kind === "scalar") this.declareScalar(definition);
      else if (!definition.peek("type"))
        definition.report('a definition needs "type": struct, enum or scalar');
    }
    for (const name of externals) {
      const doc = `The outside type \`${name}\`, held as text.`;
      if (!this.types.has(name))
        this.define({ kind: "scalar", names: typeNames(name), doc, format: undefined }, definitions[0]);
    }
    this.inherit(declared);
  }

  /** The type that a value names, or undefined after reporting that there is none. */
  typeAt(at: Located): ResolvedType | undefined {
    const name = at.text();
    if (name === undefined) return undefined;
    const hint = (): string =>
      ` (--external takes an outside one as a string)${didYouMean(name, this.types.keys())}`;
    return this.types.get(name) ?? at.report(`there is no type ${JSON.stringify(name)}${hint()}`);
  }

  structAt(at: Located): DraftStruct | undefined {
    const type = this.typeAt(at);
    if (type === undefined || type.kind === "struct") return type as DraftStruct | undefined;
    return at.report(`${wireName(type)} is not a struct`);
  }

  private define(type: Exclude<ResolvedType, { name: string }>, at: Located | undefined): boolean {
    const derived =
      type.kind !== "struct" ? [] : [initName(type.names), ...(type.abstract ? [baseName(type.names)] : [])];
    const taken = this.types.get(type.names.wire);
    const clash =
      taken && "name" in taken ? `"${taken.name}" is a built-in type` : this.scope.claim(type.names, derived);
    if (clash !== undefined) at?.report(clash);
    if (taken === undefined) this.types.set(type.names.wire, type);
    return taken === undefined;
  }

  private declareScalar(definition: Located): void {
    const entries = definition.mapping(["name", "type"], ["doc", "format"]);
    const name = readName(entries.name);
    const format = entries.format?.choice(["address"]);
    if (name)
      this.define(
        { kind: "scalar", names: typeNames(name), doc: readDoc(entries.doc), format },
        entries.name,
      );
  }

  private declareEnum(definition: Located): void {
    const entries = definition.mapping(["name", "type", "members"], ["doc"]);
    const members = [INVALID];
    const scope = new Scope();
    for (const member of entries.members?.list() ?? []) {
      const { name: nameAt, doc } = member.mapping(["name"], ["doc"]);
      const name = readName(nameAt);
      if (name === undefined) continue;
      const names = enumMemberNames(name);
      const clash = name === "Invalid" ? "every enum starts with Invalid: leave it out" : scope.claim(names);
      if (clash === undefined) members.push({ names, doc: readDoc(doc) });
      else nameAt?.report(clash);
    }
    const name = readName(entries.name);
    if (name)
      this.define({ kind: "enum", names: typeNames(name), doc: readDoc(entries.doc), members }, entries.name);
  }

  private declareStruct(definition: Located, declared: Map<DraftStruct, StructSource>): void {
    const entries = definition.mapping(["name", "type"], ["fields", "doc", "inherits", "abstract", "key"]);
    const name = readName(entries.name);
    if (name === undefined) return;
    const struct: DraftStruct = {
      kind: "struct",
      names: typeNames(name),
      doc: readDoc(entries.doc),
      abstract: entries.abstract?.flag() ?? false,
      parent: undefined,
      concrete: [],
      ownFields: [],
      fields: [],
      key: [],
    };
    if (this.define(struct, entries.name)) declared.set(struct, entries);
  }

  private inherit(declared: ReadonlyMap<DraftStruct, StructSource>): void {
    for (const [struct, { inherits }] of declared) {
      const parent = inherits && this.structAt(inherits);
      if (parent === undefined) continue;
      if (!parent.abstract) inherits?.report(`${parent.names.wire} needs "abstract: true" to have children`);
      else if (lineageOf(parent).includes(struct))
        inherits?.report(`${struct.names.wire} would inherit from itself`);
      else struct.parent = parent;
    }
    for (const [struct, { inherits }] of declared) {
      if (lineageOf(struct).length <= MAX_ANCESTORS + 1) continue;
      inherits?.report(`a struct can have at most ${MAX_ANCESTORS} ancestors`);
      struct.parent = undefined;
    }
    for (const struct of declared.keys())
      for (const ancestor of lineageOf(struct)) {
        this.structs.set(ancestor, declared.get(ancestor) ?? {});
        if (!struct.abstract) ancestor.concrete.push(struct);
      }
    for (const [struct, { name }] of this.structs) {
      if (struct.concrete.length === 0) name?.report(`no concrete struct inherits from ${struct.names.wire}`);
      if (struct.abstract && struct.parent === undefined) this.declareKinds(struct, name);
    }
  }

  private declareKinds({ names, concrete }: ResolvedStruct, at: Located | undefined): void {
    const name = `${names.wire}Kind`;
    const members = concrete.map((child) => ({ names: enumMemberNames(child.names.wire), doc: "" }));
    if (this.types.has(name))
      at?.report(`${name} is made from the children of ${names.wire}: do not define it`);
    else if (members.some((member) => member.names.wire === "Invalid"))
      at?.report("no child can be named Invalid");
    else
      this.define(
        {
          kind: "enum",
          names: typeNames(name),
          doc: `The kinds of \`${names.wire}\`.`,
          members: [INVALID, ...members],
        },
        at,
      );
  }
}

const INVALID: ResolvedEnum["members"][number] = { names: enumMemberNames("Invalid"), doc: "Not set." };

/** A struct's ancestors from the topmost down, and then itself. */
function lineageOf<Struct extends { readonly parent: Struct | undefined }>(struct: Struct): Struct[] {
  const lineage: Struct[] = [];
  for (let at: Struct | undefined = struct; at !== undefined; at = at.parent) lineage.push(at);
  return lineage.reverse();
}
