/** The place that each path in the model links to. */
import type { TypeDefinition } from "../../../generated/typescript/model.ts";
import type { DeclaredType } from "../../c/header/order.ts";
import type { Linked } from "../../c/names/paths.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { findAt, pathOf } from "../../tree/index.ts";
import { makePlace, type PageKind, type Place, within } from "../content/place.ts";

/** The type whose page stands for a definition: `typedef struct x x` leads straight to the struct. */
export function subjectOf(table: TypeTable, definition: TypeDefinition): DeclaredType | undefined {
  const type = table.defined(definition);
  if (type.kind !== "typedef") return type.kind === "record" || type.kind === "enum" ? type : undefined;
  const { base } = type;
  const isAlias =
    (base.kind === "record" || base.kind === "enum") && base.name.identifier === type.name.identifier;
  return isAlias ? base : type;
}

export const kindOfType = (type: DeclaredType): PageKind =>
  type.kind === "record" ? (type.isUnion ? "union" : "struct") : type.kind;

export const kindOfSymbol = (symbol: Linked): PageKind =>
  "entry" in symbol ? "function" : "prototype" in symbol ? "import" : "variable";

/** Like a `TypeTable`, it lasts only until the model changes. */
export class Links {
  readonly #places = new Map<string, Place | undefined>();

  constructor(private readonly table: TypeTable) {}

  /** For the path of a symbol, a definition, a field or an enum's entry. */
  to(path: string): Place | undefined {
    if (!this.#places.has(path)) this.#places.set(path, this.#find(path));
    return this.#places.get(path);
  }

  ofSymbol(symbol: Linked): Place {
    return makePlace(kindOfSymbol(symbol), this.table.names.of(symbol));
  }

  #find(path: string): Place | undefined {
    const { model, names } = this.table;
    const [, id, part] = /^\/TypeDefinitions\/(\d+)-\w+(\/.*)?$/.exec(path) ?? [];
    if (id === undefined) {
      const isSymbol = /^\/(Functions|GlobalVariables|Imported(DynamicFunctions|Variables))\/[^/]+$/.test(
        path,
      );
      const symbol = isSymbol ? (findAt(model, path) as Linked | undefined) : undefined;
      return symbol && this.ofSymbol(symbol);
    }
    const definition = model.definition(BigInt(id));
    const type = definition && subjectOf(this.table, definition);
    if (definition === undefined || type === undefined) return undefined;
    const place = makePlace(kindOfType(type), type.name.identifier);
    if (part === undefined) return place;
    if (definition.kind === "EnumDefinition") {
      const entry = definition.entries.find((each) => each === findAt(model, path));
      return entry && within(place, names.constants(definition, entry)[0]);
    }
    // C's marks spell a member's path with the kind of its owner, and the model spells it without.
    for (const member of "fields" in definition ? names.members(definition) : [])
      if (member.path.startsWith(`${type.name.identity}/`))
        for (const spelling of [member.path, pathOf(member.field)])
          this.#places.set(spelling, within(place, member.identifier));
    return this.#places.get(path);
  }
}
