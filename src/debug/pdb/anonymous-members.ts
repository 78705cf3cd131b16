/**
 * CodeView lists the members of an anonymous union or struct as those of the record around it, so that they
 * overlap. The nesting shows in their order, since each alternative of a union goes back to the union's start:
 *
 *     a@0  b@8  c@12  d@8  e@16      struct { a; union { struct { b; c; }; d; }; e; }
 */
import { DEFINED, type DebugMember, memberOf, newTypeShape } from "../types/shape.ts";
import type { TypeGraph } from "../types/type-graph.ts";

/** A member, with the end of the bytes that it takes: for a bit-field, those of its whole unit. */
export interface SizedMember {
  readonly member: DebugMember;
  readonly end: number;
}

/** Deeper nesting is left flat, and its overlaps are then dropped. */
const MAX_DEPTH = 16;

const startOf = ({ member }: SizedMember): number => member.bitOffset;
const endOf = (members: readonly SizedMember[]): number =>
  members.reduce((end, each) => Math.max(end, each.end), 0);

function anonymous(
  kind: "struct" | "union",
  flat: readonly SizedMember[],
  graph: TypeGraph,
  depth: number,
): DebugMember {
  const start = startOf(flat[0]) >>> 3;
  const moved = flat.map(({ member, end }) => ({
    member: { ...member, bitOffset: member.bitOffset - 8 * start },
    end: end - start,
  }));
  const members = nestMembers(kind, moved, graph, depth + 1);
  const definition = graph.add(newTypeShape(kind, { size: endOf(moved), members, passing: "c" }));
  return memberOf({ spelling: DEFINED, definition }, "", 8 * start);
}

/** The members of a record, given in the order of its source, with the anonymous ones added to `graph`. */
export function nestMembers(
  kind: "struct" | "union",
  flat: readonly SizedMember[],
  graph: TypeGraph,
  depth = 0,
): DebugMember[] {
  if (depth > MAX_DEPTH) return flat.map(({ member }) => member);
  const members: DebugMember[] = [];
  const lastAt = new Map(flat.map((each, index) => [startOf(each), index]));
  for (let first = 0, next = 1; first < flat.length; first = next++) {
    const start = startOf(flat[first]);
    if (kind === "union") while (next < flat.length && startOf(flat[next]) !== 0) next++;
    else if (8 * flat[first].end > start && lastAt.get(start) !== first) {
      next = (lastAt.get(start) ?? first) + 1;
      // Where the last alternative ends is not recorded. It takes what overlaps the others.
      for (
        let end = endOf(flat.slice(first, next));
        next < flat.length && startOf(flat[next]) < 8 * end;
        next++
      )
        end = Math.max(end, flat[next].end);
    }
    const inner = kind === "union" ? "struct" : "union";
    members.push(
      next === first + 1 ? flat[first].member : anonymous(inner, flat.slice(first, next), graph, depth),
    );
  }
  return members;
}
