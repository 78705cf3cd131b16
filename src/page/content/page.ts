/** What is shown of one function, type, variable or string. */
import type { MemberShape, RecordShape } from "../../draw/byte-map/shape.ts";
import { hex } from "../../draw/text.ts";
import type { Listing } from "./listing.ts";
import type { Anchor, PageKind, Place } from "./place.ts";

export interface Page extends Listing {
  readonly kind: PageKind;
  readonly place: Place;
  /** Its path in the model, if it has one. */
  readonly path: string | undefined;
  /** As the model spells it, made printable. */
  readonly name: string;
  /** As in `0x9000`. */
  readonly address?: string | undefined;
  readonly size: number;
  /** Where it comes from, and anything else that the reader should know. */
  readonly notes: readonly string[];
  /** The evidence for its name, if that was inferred. */
  readonly reason?: string | undefined;
  readonly layout?: Layout | undefined;
}

export interface Layout {
  /** The record's own, and then those of the records that it holds. */
  readonly shapes: readonly RecordShape[];
  /** By the ID of each member: the place where it is declared, which for an inherited one is in its base. */
  readonly members: readonly { readonly link: Place; readonly reason?: string | undefined }[];
}

export function lineAddress({ address, offsets }: Page, line: number): string | undefined {
  const offset = offsets?.[line - 1];
  return address === undefined || typeof offset !== "number"
    ? undefined
    : hex(BigInt(address) + BigInt(offset));
}

/** The member that a route such as `amount.crates` leads to. Those of an anonymous member count as the parent's. */
export function memberAt({ shapes }: Layout, route: string): MemberShape | undefined {
  const find = (shape: number | undefined, name: string): MemberShape | undefined => {
    for (const member of shape === undefined ? [] : shapes[shape].members) {
      const found = member.name === "" ? find(member.inner, name) : member.name === name && member;
      if (found) return found;
    }
    return undefined;
  };
  const [first, ...rest] = route.split(".");
  return rest.reduce((outer, name) => find(outer?.inner, name), find(0, first));
}

export const anchorOf = ({ place, path }: Page): Anchor => ({ place, path });
