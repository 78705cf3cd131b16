// Brings the old model's types into the new one, with their fields where they now lie.
import type {
  Binary,
  DefinedType,
  StructDefinition,
  Type,
  TypeDefinition,
} from "../../../generated/typescript/model.ts";
import type { Member } from "../../../mixins/base/struct.ts";
import { stableId } from "../../../mixins/base/types.ts";
import { definitionPath } from "../../c/names/paths.ts";
import type { Correspondence } from "../../match/correspondence.ts";
import { FieldMoves } from "../../match/field-moves.ts";
import { groupBy } from "../../support/group-by.ts";
import { type Data, type Entity, findAt, pathOf } from "../../tree/index.ts";
import type { Claims } from "../follow/claims.ts";
import { referencesIn } from "../model-index.ts";

type Field = Member["field"];

const fieldsOf = (definition: TypeDefinition) => ("fields" in definition ? definition.fields.slice() : []);

export class TypeCarrier {
  /** The old definitions that were copied, with their copies. */
  readonly copies = new Map<TypeDefinition, TypeDefinition>();
  /** The old fields whose place is in doubt. */
  readonly lostFields: Field[] = [];
  readonly #heirs = new Map<Entity, Entity | undefined>();
  readonly #declared: Map<string, TypeDefinition[]>;
  /** The copies' references to old definitions. A queue, since types can lead to each other very deeply. */
  readonly #unlinked: [DefinedType, TypeDefinition][] = [];
  #moves: FieldMoves | undefined;

  constructor(
    private readonly old: Claims,
    private readonly model: Binary,
    private readonly pairs: Correspondence,
  ) {
    const declared = model.typeDefinitions.filter(({ name, origin }) => name !== "" && origin !== "Inferred");
    this.#declared = groupBy(declared, ({ kind, name }) => `${kind} ${name}`);
  }

  /** The new model's own declaration of a type, or else a copy. */
  definition(old: TypeDefinition): TypeDefinition {
    const heir = this.#heirOf(old);
    for (let next = this.#unlinked.pop(); next; next = this.#unlinked.pop())
      next[0].definition = this.#heirOf(next[1]);
    return heir;
  }

  type(old: Type): Type {
    const copy = old.clone();
    const heirs = referencesIn(old).map(({ definition }) => definition && this.definition(definition));
    for (const [index, use] of referencesIn(copy).entries()) use.definition = heirs[index];
    return copy;
  }

  /** An edit's value, with its references led to the new model. */
  data(value: Data): Data {
    if (Array.isArray(value)) return value.map((each) => this.data(each));
    if (typeof value !== "object" || value === null) return value;
    const translate = ([key, part]: [string, Data]): [string, Data] => {
      const used = key === "Definition" && typeof part === "string" && findAt(this.old.model, part);
      return [key, used ? definitionPath(this.definition(used as TypeDefinition)) : this.data(part)];
    };
    return Object.fromEntries(Object.entries(value).map(translate));
  }

  /** What has become of a member, an enum's entry or a parameter of a definition that has an heir. */
  partOf(old: Entity, owner: TypeDefinition): Entity | undefined {
    const heir = this.definition(owner);
    if (this.#heirs.has(old)) return this.#heirs.get(old);
    const isByName = "fields" in owner && "fields" in heir && !this.copies.has(owner);
    if (!isByName)
      return findAt(this.model, pathOf(old).replace(definitionPath(owner), definitionPath(heir))) as Entity;
    const name = this.#givenName(old as Field);
    return [...heir.fields, ...("bitFields" in heir ? heir.bitFields : [])].find(
      (each) => each.name === name,
    );
  }

  private moves(): FieldMoves {
    this.#moves ??= new FieldMoves(this.pairs, (old) => {
      const namesake = this.#namesakeOf(old);
      return namesake && Number(namesake.byteSize() ?? 0);
    });
    return this.#moves;
  }

  /** What its debug info or its library called it. */
  #givenName(old: Entity & { readonly name: string }): string {
    return this.old.edits.at(`${pathOf(old)}/Name`)?.was || old.name;
  }

  #namesakeOf(old: TypeDefinition): TypeDefinition | undefined {
    if (this.old.recovered.has(old)) return undefined;
    const names = new Set(fieldsOf(old).map((field) => this.#givenName(field)));
    // A program's own `struct entry` is not the C library's.
    const namesakes = (this.#declared.get(`${old.kind} ${this.#givenName(old)}`) ?? []).filter(
      (each) => names.size === 0 || fieldsOf(each).some(({ name }) => names.has(name)),
    );
    return namesakes.find((each) => each.byteSize() === old.byteSize()) ?? namesakes[0];
  }

  #heirOf(old: TypeDefinition): TypeDefinition {
    const known = this.#heirs.get(old) ?? this.#namesakeOf(old) ?? this.#copy(old);
    this.#heirs.set(old, known);
    return known as TypeDefinition;
  }

  #copy(old: TypeDefinition): TypeDefinition {
    const { model } = this;
    const copy = old.clone();
    if (model.definition(copy.id)) copy.id = stableId(model, `carried ${old.id}`);
    if ("abi" in copy && copy.abi === this.old.model.defaultAbi) copy.abi = model.defaultAbi;
    if (old.kind === "StructDefinition" && copy.kind === old.kind) this.#moveFields(old, copy);
    if (old.kind === "UnionDefinition" && copy.kind === old.kind && old.size > 0n)
      copy.size = BigInt(this.moves().sizeOf(old));
    // Once it is in the new model, an old ID may mean something else.
    for (const use of referencesIn(copy)) if (use.definition) this.#unlinked.push([use, use.definition]);
    this.copies.set(old, copy);
    return model.typeDefinitions.add(copy);
  }

  #moveFields(old: StructDefinition, copy: StructDefinition): void {
    const { size, shifts } = this.moves().layoutOf(old);
    const fields = old.members().flatMap(({ field }) => {
      const shift = shifts.get(field);
      const moved = shift === undefined ? undefined : field.clone();
      this.#heirs.set(field, moved);
      if (moved === undefined) this.lostFields.push(field);
      else if ("offset" in moved) moved.offset += BigInt(shift ?? 0);
      else moved.bitOffset += 8n * BigInt(shift ?? 0);
      return moved ?? [];
    });
    copy.size = BigInt(size);
    copy.fields = fields.filter((field) => "offset" in field);
    copy.bitFields = fields.filter((field) => "bitOffset" in field);
  }
}
