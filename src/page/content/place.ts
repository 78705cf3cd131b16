/**
 * Everything that can be shown has a place, which is also its address after the `#`: `function/main`,
 * `function/main/12`, `struct/item/price`, `string/0x2004`, `history`.
 */
export type Place = string;

export type PageKind =
  "function" | "import" | "variable" | "struct" | "union" | "enum" | "typedef" | "string" | "address";

/** A place goes by names. The path in the model, once it is known, still leads there after a rename. */
export interface Anchor {
  readonly place: Place;
  readonly path?: string | undefined;
}

export interface PlaceParts {
  readonly kind: string;
  readonly identifier: string;
  /** A line, an address, a member, or a name that the page's C has. Empty for the whole page. */
  readonly inside: string;
}

export function makePlace(kind: string, identifier: string, inside: string | number = ""): Place {
  return [kind, identifier, `${inside}`].filter(Boolean).map(encodeURIComponent).join("/");
}

export function parsePlace(place: Place): PlaceParts {
  const [kind, identifier = "", inside = ""] = place.split("/").map(decodePart);
  return { kind, identifier, inside };
}

/** Another part of the same page, or with no `inside`, the page itself. */
export function within(place: Place, inside: string | number = ""): Place {
  const { kind, identifier } = parsePlace(place);
  return makePlace(kind, identifier, inside);
}

/** As in `item.price`. */
export function nameAt(place: Place): string {
  const { identifier, inside } = parsePlace(place);
  return inside === "" ? identifier : `${identifier}.${inside}`;
}

export const isTypeKind = (kind: string): boolean => ["struct", "union", "enum", "typedef"].includes(kind);

/** A link that was typed by hand may hold a stray `%`. */
function decodePart(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
