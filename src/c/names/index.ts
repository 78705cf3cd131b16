/**
 * Valid, distinct identifiers for everything in a model. A name that C accepts stays as it is; of two that
 * collide, the later gets its address or ID, so that neither depends on unrelated entities. A `Names`
 * reads the model lazily and keeps what it read: make a new one after an edit that it cannot `follow`.
 */

import type {
  Binary,
  CABIFunctionDefinition,
  EnumDefinition,
  EnumEntry,
  GlobalVariable,
  ImportedVariable,
  TypeDefinition,
  TypedefDefinition,
} from "../../../generated/typescript/model.ts";
import { definitionUnder } from "../../../mixins/base/types.ts";
import { dataModelOf } from "../../abi/data-model.ts";
import { displayName } from "../../binary/demangle.ts";
import { primitiveType } from "../tree/primitives.ts";
import type { TypeName } from "../tree/types.ts";
import { Scope, toIdentifier } from "./identifiers.ts";
import { MemberNames, type NamedMember, type RecordDefinition } from "./members.ts";
import { Namespace } from "./namespace.ts";
import { definitionPath, type Linked } from "./paths.ts";
import { symbolIdentifier, typeIdentifier } from "./qualified.ts";

const KEYWORDS = {
  StructDefinition: "struct",
  UnionDefinition: "union",
  EnumDefinition: "enum",
  TypedefDefinition: "",
  CABIFunctionDefinition: "",
} as const;

const AUTOMATIC = /^(sub|data|struct|union|enum|type)_[0-9a-f]+_*$/;
const CLASS_NAME = /^std_|^(?![A-Z\d_]*$).*[A-Z]/;

/** The keyword before the definition's tag. C has no empty enum, so that one is a typedef. */
export function keywordOf(definition: TypeDefinition): TypeName["keyword"] {
  return definition.kind === "EnumDefinition" && definition.entries.length === 0
    ? ""
    : KEYWORDS[definition.kind];
}

/** The imported variable that the loader copies to this one, if any. */
export function importCopiedTo(
  model: Binary,
  { name, linkageName }: GlobalVariable,
): ImportedVariable | undefined {
  const imported = model.importedVariables.get(linkageName || name);
  return imported?.relocations.length === 0 ? imported : undefined;
}

/** What follows the declarator of an import whose identifier is not its symbol, so that it still links. */
export function symbolLabel(identifier: string, importName: string | undefined): string {
  return importName !== undefined && importName !== identifier && /^[A-Za-z_][\w$.]*$/.test(importName)
    ? ` __asm__("${importName}")`
    : "";
}

const SHORT_ID = 4;

function hexId({ id }: TypeDefinition): string {
  return id.toString(16).padStart(16, "0");
}

function hexOf(metaAddress: string): string {
  return metaAddress.slice(2, metaAddress.indexOf(":"));
}

function addressOf(entity: Linked): string | undefined {
  return "entry" in entity ? hexOf(entity.entry) : "origin" in entity ? hexOf(entity.address) : undefined;
}

export class Names {
  private memberNames = new MemberNames();
  private readonly typeNames = new Map<TypeDefinition, TypeName>();
  private settledOrdinary: Namespace<Linked | TypeDefinition | string> | undefined;
  private settledTags: Namespace<TypeDefinition> | undefined;
  private foundOwners: Map<TypeDefinition, TypedefDefinition> | undefined;
  private foundHosts: Map<TypeDefinition, RecordDefinition> | undefined;

  private foundConstants: Map<string, bigint> | undefined;
  private isCxx: boolean | undefined;
  private foundEndings: Map<string, string[]> | undefined;

  constructor(private readonly model: Binary) {}

  /** A function, a variable or an import. The unnamed are `sub_9000` and `data_4010`. */
  of(entity: Linked): string {
    const suffix = "isThreadLocal" in entity && entity.isThreadLocal ? "_tls" : "";
    return (
      this.ordinary.get(entity) ??
      this.automatic(`${"entry" in entity ? "sub" : "data"}_${addressOf(entity) ?? "0"}${suffix}`)
    );
  }

  /** How C refers to a definition. An unnamed one goes by the typedef that owns it, or by its ID. */
  type(definition: TypeDefinition): TypeName {
    const name = this.typeNames.get(definition) ?? this.nameType(definition);
    this.typeNames.set(definition, name);
    return name;
  }

  private nameType(definition: TypeDefinition): TypeName {
    const identity = definitionPath(definition);
    const keyword = keywordOf(definition);
    const owner = this.owner(definition);
    if (owner !== undefined) return { keyword: "", identifier: this.type(owner).identifier, identity };
    const identifier = keyword === "" ? this.ordinary.get(definition) : this.tags.get(definition);
    if (identifier !== undefined)
      return { keyword: this.isClass(definition) ? "" : keyword, identifier, identity };
    const automatic = this.automatic(`${keyword || "type"}_${this.shortId(definition)}`);
    return { keyword: keyword === "enum" ? keyword : "", identifier: automatic, identity };
  }

  /** A recovered C++ class goes by a typedef of its tag, as in the source, unless a variable could have that name. */
  private isClass(definition: TypeDefinition): boolean {
    if (definition.kind !== "StructDefinition" || definition.origin !== "Inferred" || definition.name === "")
      return false;
    const { classHierarchy, importedDynamicFunctions } = this.model;
    this.isCxx ??=
      classHierarchy.length > 0 || importedDynamicFunctions.some(({ name }) => name.startsWith("_Z"));
    const tag = this.tags.get(definition) ?? "";
    return this.isCxx && CLASS_NAME.test(tag) && !this.ordinary.scope.has(tag);
  }

  /** The tag of a struct or a union, even one that goes by a typedef name. */
  tag(definition: TypeDefinition): string {
    return this.tags.get(definition) ?? this.type(definition).identifier;
  }

  /** The typedef that gives an unnamed struct, union or enum its name, as in `typedef struct {…} x`. */
  owner(definition: TypeDefinition): TypedefDefinition | undefined {
    if (definition.name !== "") return undefined;
    this.foundOwners ??= this.findOwners();
    return this.foundOwners.get(definition);
  }

  /** The record inside which an unnamed definition is written, as in `union {…} u;`. */
  host(definition: TypeDefinition): RecordDefinition | undefined {
    this.foundHosts ??= this.findHosts();
    return this.foundHosts.get(definition);
  }

  members(record: RecordDefinition): readonly NamedMember[] {
    return this.memberNames.of(record);
  }

  /** The identifiers of an entry: its name's, then its aliases'. */
  constants(definition: EnumDefinition, entry: EnumEntry): string[] {
    return [entry.name, ...entry.aliases].map(
      (_, position) => this.ordinary.get(constantKey(definition, entry, position)) ?? "",
    );
  }

  /** The value of the enum's entry that has this identifier. */
  constantNamed(identifier: string): bigint | undefined {
    this.foundConstants ??= new Map(
      this.model.typeDefinitions.flatMap((definition) =>
        definition.kind === "EnumDefinition"
          ? definition.entries.flatMap((entry) =>
              this.constants(definition, entry).map((name) => [name, entry.value] as const),
            )
          : [],
      ),
    );
    return this.foundConstants.get(identifier);
  }

  /** A scope for a function's parameters, locals and labels, in which none hides a global identifier. */
  localScope(): Scope {
    return new Scope(
      (identifier) =>
        this.ordinary.scope.has(identifier) ||
        AUTOMATIC.test(identifier) ||
        (CLASS_NAME.test(identifier) && this.hasClass(identifier)),
    );
  }

  private hasClass(identifier: string): boolean {
    const named = (definition: TypeDefinition) =>
      this.tags.get(definition) === identifier && this.isClass(definition);
    return this.tags.scope.has(identifier) && this.model.typeDefinitions.some(named);
  }

  /** The identifiers of a prototype's parameters, taken from `scope`. The unnamed are `a1`, `a2`. */
  parameters(prototype: CABIFunctionDefinition, scope: Scope = this.localScope()): string[] {
    const exact = prototype.arguments.map(({ name }) => scope.claimExactly(name));
    return prototype.arguments.map(({ name }, position) =>
      exact[position] ? name : scope.claim(toIdentifier(name) || `a${position + 1}`),
    );
  }

  /** Whether it is a typedef such as `uint32_t` that says what the prelude says already. */
  isBuiltIn(definition: TypeDefinition): boolean {
    if (definition.kind !== "TypedefDefinition" || !/^(u?int\d+_t|bool)$/.test(definition.name)) return false;
    const resolved = definition.resolved();
    const type =
      resolved?.kind === "PrimitiveType" ? primitiveType(resolved, dataModelOf(this.model)) : undefined;
    return type?.kind === "integer" && (type.name === "int" ? "int32_t" : type.name) === definition.name;
  }

  /** The global identifiers with this stem, which a local of that stem has to avoid. */
  withStem(stem: string): string[] {
    return this.ordinary.withStem(stem);
  }

  /**
   * Takes in the new names and comments of an entity and its parts. If that could change the identifier of any
   * other entity, it gives false, and this object is of no more use.
   */
  follow(entity: Linked | TypeDefinition): boolean {
    this.typeNames.clear();
    if (!("kind" in entity)) return !("origin" in entity) || rename(this.settledOrdinary, entity);
    if (entity.kind === "CABIFunctionDefinition") return rename(this.settledOrdinary, entity);
    this.memberNames = new MemberNames();
    return "fields" in entity && this.isNamedAlone(entity) && rename(this.settledTags, entity);
  }

  /** Whether no automatic name comes from the record, or is told apart from its own. */
  private isNamedAlone(record: RecordDefinition): boolean {
    const namesakes = this.foundEndings?.get(hexId(record).slice(-SHORT_ID)) ?? [];
    const isNested = [...(this.foundHosts ?? [])].some((pair) => pair.includes(record));
    return namesakes.length <= 1 && !isNested && !this.foundOwners?.has(record);
  }

  /** The last hex digits of the ID: four, or as many as tell it from other unnamed definitions. */
  private shortId(definition: TypeDefinition): string {
    this.foundEndings ??= this.findEndings();
    const digits = hexId(definition);
    const rivals = this.foundEndings.get(digits.slice(-SHORT_ID)) ?? [];
    let length = SHORT_ID;
    while (rivals.some((rival) => rival !== digits && rival.endsWith(digits.slice(-length)))) length++;
    return digits.slice(-length);
  }

  private findEndings(): Map<string, string[]> {
    const endings = new Map<string, string[]>();
    for (const definition of this.model.typeDefinitions) {
      if (definition.name !== "" || definition.kind === "CABIFunctionDefinition") continue;
      const digits = hexId(definition);
      const ending = digits.slice(-SHORT_ID);
      if (!endings.get(ending)?.push(digits)) endings.set(ending, [digits]);
    }
    return endings;
  }

  /** Whether it is the program's copy of an imported variable, through which all code reaches that. */
  private isCopy(entity: Linked): boolean {
    return "size" in entity && importCopiedTo(this.model, entity) !== undefined;
  }

  private automatic(name: string): string {
    let identifier = name;
    while (this.ordinary.scope.has(identifier) || this.tags.scope.has(identifier)) identifier += "_";
    return identifier;
  }

  /** Symbols come first, since the linker needs their very names. */
  private get ordinary(): Namespace<Linked | TypeDefinition | string> {
    if (this.settledOrdinary !== undefined) return this.settledOrdinary;
    const { model } = this;
    const namespace = new Namespace<Linked | TypeDefinition | string>();
    const own = [...model.functions, ...model.globalVariables].filter(({ name }) => name !== "");
    const exported = own.filter((entity) => entity.exportedNames.has(entity.name) || this.isCopy(entity));
    const symbols = new Set([
      ...exported,
      ...model.importedDynamicFunctions,
      ...model.importedVariables,
      ...own,
    ]);
    const demangled = new Map<Linked, string>();
    for (const entity of symbols) {
      const name = "origin" in entity ? entity.name : displayName(entity.name);
      if (name !== entity.name) demangled.set(entity, name);
      else namespace.wish(entity, name, () => addressOf(entity) ?? "import", symbolIdentifier);
    }
    for (const definition of model.typeDefinitions) {
      const suffix = (): string => this.shortId(definition);
      if (definition.name !== "" && keywordOf(definition) === "" && !this.isBuiltIn(definition))
        namespace.wish(definition, definition.name, suffix, typeIdentifier);
      if (definition.kind !== "EnumDefinition") continue;
      for (const entry of definition.entries)
        [entry.name, ...entry.aliases].forEach((name, position) => {
          const wanted =
            toIdentifier(name) === ""
              ? unnamedConstant(definition.name || `enum_${this.shortId(definition)}`, entry)
              : name;
          namespace.wish(constantKey(definition, entry, position), wanted, suffix);
        });
    }
    // These are linked by a label, so any other name may go first.
    for (const [entity, name] of demangled) namespace.wish(entity, name, () => undefined, symbolIdentifier);
    this.settledOrdinary = namespace.settle();
    return namespace;
  }

  private get tags(): Namespace<TypeDefinition> {
    if (this.settledTags !== undefined) return this.settledTags;
    const namespace = new Namespace<TypeDefinition>();
    const wish = (definition: TypeDefinition, name: string): void =>
      namespace.wish(definition, name, () => this.shortId(definition), typeIdentifier);
    const tagged = this.model.typeDefinitions.filter((definition) => keywordOf(definition) !== "");
    const isIncomplete = (definition: TypeDefinition): boolean =>
      "isIncomplete" in definition && definition.isIncomplete;
    for (const definition of tagged)
      if (definition.name !== "" && !isIncomplete(definition)) wish(definition, definition.name);
    for (const definition of tagged)
      if (definition.name !== "" && isIncomplete(definition)) wish(definition, definition.name);
    namespace.settle();
    for (const definition of tagged) {
      const derived = definition.name === "" ? this.derivedName(definition) : "";
      if (derived !== "") wish(definition, derived);
    }
    this.settledTags = namespace.settle();
    return namespace;
  }

  /** For `struct node { union {…} u; }`, `node_u`. Empty if no name is near. */
  private derivedName(definition: TypeDefinition): string {
    const parts: string[] = [];
    for (let inner = definition; parts.length < 8; ) {
      const name = inner.name || this.owner(inner)?.name;
      if (name) return [name, ...parts.filter((part) => part !== "")].join("_");
      const host = this.host(inner);
      if (host === undefined) break;
      parts.unshift(fieldsOf(host).find((field) => definitionUnder(field.type) === inner)?.name ?? "");
      inner = host;
    }
    return "";
  }

  private findOwners(): Map<TypeDefinition, TypedefDefinition> {
    const owners = new Map<TypeDefinition, TypedefDefinition>();
    for (const typedef of this.model.typeDefinitions) {
      const type =
        typedef.kind === "TypedefDefinition" && typedef.name !== "" ? typedef.underlyingType : undefined;
      if (
        typedef.kind !== "TypedefDefinition" ||
        type?.kind !== "DefinedType" ||
        type.isConst ||
        type.isVolatile ||
        type.isAtomic ||
        typedef.alignment > 0
      )
        continue;
      const { definition } = type;
      if (definition?.name === "" && keywordOf(definition) !== "" && !owners.has(definition))
        owners.set(definition, typedef);
    }
    return owners;
  }

  private findHosts(): Map<TypeDefinition, RecordDefinition> {
    const hosts = new Map<TypeDefinition, RecordDefinition>();
    for (const record of this.model.typeDefinitions) {
      if (
        (record.kind !== "StructDefinition" && record.kind !== "UnionDefinition") ||
        record.origin === "Inferred"
      )
        continue;
      for (const field of fieldsOf(record)) {
        const inner = definitionUnder(field.type);
        if (inner?.name !== "" || inner.origin === "Inferred" || keywordOf(inner) === "") continue;
        if (!hosts.has(inner) && this.owner(inner) === undefined) hosts.set(inner, record);
      }
    }
    return hosts;
  }
}

/** A name like an automatic one pushes that one aside. */
function rename<Owner>(
  namespace: Namespace<Owner> | undefined,
  owner: NoInfer<Owner> & { name: string },
): boolean {
  if (namespace === undefined) return false;
  const [old, { name }] = [namespace.wishOf(owner), owner];
  return old === name || (!AUTOMATIC.test(old) && !AUTOMATIC.test(name) && namespace.rewish(owner, name));
}

function fieldsOf(record: RecordDefinition): NamedMember["field"][] {
  return record.kind === "StructDefinition" ? [...record.fields, ...record.bitFields] : [...record.fields];
}

function constantKey(definition: EnumDefinition, entry: EnumEntry, position: number): string {
  return `${definition.id} ${entry.value} ${position}`;
}

function unnamedConstant(enumName: string, { value }: EnumEntry): string {
  return `${enumName}_${value < 0n ? `minus_${-value}` : value}`;
}
