/** The first pass over a schema: what it defines, and how its structs inherit. Fields come later. */
import { didYouMean } from "../../src/support/suggest.ts";
import { INTEGER_TYPES } from "../../src/tree/descriptor.ts";
import { BUILT_IN_SCALARS } from "../../src/tree/scalars.ts";
import type { Located } from "../document.ts";
import { baseName, enumMemberNames, initName, readName, Scope, typeNames } from "../names.ts";
import type { ResolvedEnum, ResolvedField, ResolvedStruct, ResolvedType } from "../resolved.ts";
import { wireName } from "./describe.ts";
import { readPattern } from "./pattern.ts";

/** What other schema languages call the built-in types. */
const USUAL_NAMES = new Map([
  ["int", "int32_t"],
  ["integer", "int32_t"],
  ["number", "double"],
  ["boolean", "bool"],
  ["str", "string"],
]);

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

/** These came later than the others, and a schema that defines one of the names keeps its own. */
const YIELDING: readonly ResolvedType[] = [
  { kind: "bytes", name: "bytes" },
  { kind: "any", name: "any" },
];

export const readDoc = (at: Located | undefined): string => (at?.text() ?? "").trim();

/** `deprecated` is a flag or a reason. */
export function readDeprecation(at: Located | undefined): string | undefined {
  const text = at?.text()?.trim();
  if (text === undefined || /^(false|no)$/i.test(text)) return undefined;
  return /^(true|yes)$/i.test(text) ? "" : text;
}

const described = (entries: Partial<Record<"doc" | "deprecated", Located>>) => ({
  doc: readDoc(entries.doc),
  deprecated: readDeprecation(entries.deprecated),
});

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
    for (const type of YIELDING) if (!this.types.has(wireName(type))) this.types.set(wireName(type), type);
    this.inherit(declared);
  }

  /** The type that a value names, or undefined after reporting that there is none. */
  typeAt(at: Located): ResolvedType | undefined {
    const name = at.text();
    if (name === undefined) return undefined;
    const hint = (): string =>
      ` (--external takes an outside one as a string)${didYouMean(USUAL_NAMES.get(name.toLowerCase()) ?? name, this.types.keys())}`;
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
    const entries = definition.mapping(["name", "type"], ["doc", "deprecated", "format", "pattern"]);
    const name = readName(entries.name);
    const format = entries.format?.choice(["address"]);
    if (format) entries.pattern?.report("a scalar has a format or a pattern, not both");
    const pattern = entries.pattern && readPattern(entries.pattern);
    if (name)
      this.define(
        { kind: "scalar", names: typeNames(name), ...described(entries), format, pattern },
        entries.name,
      );
  }

  private declareEnum(definition: Located): void {
    const entries = definition.mapping(["name", "type", "members"], ["doc", "deprecated"]);
    const members = [INVALID];
    const scope = new Scope();
    const declared = entries.members?.list() ?? [];
    const hasValues = declared.some((member) => member.peek("value"));
    const values = new Set<number>();
    for (const member of declared) {
      const { name: nameAt, ...rest } = member.mapping(["name"], ["doc", "deprecated", "value"]);
      if (hasValues && !rest.value) member.report('other members have a "value", so this one needs one too');
      const value = rest.value && readMemberValue(rest.value, values);
      const name = readName(nameAt);
      if (name === undefined) continue;
      const names = enumMemberNames(name);
      const clash = name === "Invalid" ? "every enum starts with Invalid: leave it out" : scope.claim(names);
      if (clash === undefined) members.push({ names, ...described(rest), value });
      else nameAt?.report(clash);
    }
    const name = readName(entries.name);
    if (name)
      this.define({ kind: "enum", names: typeNames(name), ...described(entries), members }, entries.name);
  }

  private declareStruct(definition: Located, declared: Map<DraftStruct, StructSource>): void {
    const entries = definition.mapping(
      ["name", "type"],
      ["fields", "doc", "deprecated", "inherits", "abstract", "key"],
    );
    const name = readName(entries.name);
    if (name === undefined) return;
    const struct: DraftStruct = {
      kind: "struct",
      names: typeNames(name),
      ...described(entries),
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

function readMemberValue(at: Located, taken: Set<number>): number | undefined {
  const text = at.text();
  if (text === undefined) return undefined;
  const value = Number(BUILT_IN_SCALARS.get("int64_t")?.read(text));
  if (!Number.isSafeInteger(value)) return at.report("a member's value is an integer between -2^53 and 2^53");
  return taken.size < taken.add(value).size ? value : at.report(`another member has the value ${value}`);
}

const INVALID: ResolvedEnum["members"][number] = { names: enumMemberNames("Invalid"), doc: "Not set." };

/** A struct's ancestors from the topmost down, and then itself. */
function lineageOf<Struct extends { readonly parent: Struct | undefined }>(struct: Struct): Struct[] {
  const lineage: Struct[] = [];
  for (let at: Struct | undefined = struct; at !== undefined; at = at.parent) lineage.push(at);
  return lineage.reverse();
}
