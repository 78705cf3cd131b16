// Pairs the structs of two builds through their uses, as an edit is followed from one analysis to the next.
import { FieldPair, TypePair } from "../../../generated/typescript/match.ts";
import { Binary, type StructDefinition, type StructField } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import type { Correspondence } from "../../match/correspondence.ts";
import { FieldMoves } from "../../match/field-moves.ts";
import type { Pair } from "../../match/matcher.ts";
import { present } from "../../support/errors.ts";
import { FunctionMap } from "../carry/function-map.ts";
import { definitionBehind } from "../follow/claims.ts";
import { findSuccessors, type Successors } from "../follow/successors.ts";
import { pairSlots, type Use } from "../follow/uses.ts";

const nameOf = (field: StructField): string => field.name || field.automaticNames()[0];

/** Unions and prototypes are paired too, for the structs that only they lead to. */
const candidatesOf = (model: Binary) =>
  new Set(model.typeDefinitions.filter((each) => "fields" in each || "arguments" in each));

function slotsAndVariables({ old, fresh, functions, variables }: Correspondence): Use[] {
  const { model } = fresh.program;
  return [
    ...functions.flatMap((pair) => {
      const [was, is] = [old.program.functionAt(pair.old.key), fresh.program.functionAt(pair.new.key)].map(
        prototypeOf,
      );
      return was && is ? pairSlots(was, is) : [];
    }),
    ...variables.map(({ variable, address }) => ({
      old: variable.type,
      fresh: model.globalVariables.get(model.dataAddress(address))?.type,
    })),
  ];
}

/** Placing a local takes its function's code again, so this is only for the structs that have no pair yet. */
function locals(pairs: Correspondence, known: Successors): Use[] {
  const localsOf = (pair: Pair) =>
    present(pairs.old.program.functionAt(pair.old.key)).localVariables.filter(({ type }) => {
      const struct = definitionBehind(type)?.resolved();
      return struct?.kind === "StructDefinition" && !known.has(struct);
    });
  const wanted = pairs.functions.filter((pair) => localsOf(pair).length > 0);
  pairs.outlines(wanted.filter((pair) => !pairs.sameness.holds(pair)));
  return wanted.flatMap((pair) => {
    const map = new FunctionMap(pairs, pair);
    return localsOf(pair).map((local) => {
      const twinAt = (location = "") => map.fresh.localVariables.get(location);
      const twin = twinAt(map.unmovedLocation(local)) ?? twinAt(map.location(local));
      return { old: local.type, fresh: twin?.type };
    });
  });
}

export function matchStructs(pairs: Correspondence): TypePair[] {
  const [old, fresh] = [pairs.old.program, pairs.fresh.program];
  const moves = new FieldMoves(pairs);
  const offsetOf = (struct: StructDefinition, field: StructField): bigint | undefined => {
    const shift = moves.layoutOf(struct).shifts.get(field);
    return shift === undefined ? undefined : field.offset + BigInt(shift);
  };
  // With an empty model, no ID counts as evidence.
  const earlier = {
    model: new Binary(),
    recovered: candidatesOf(old.model),
    kept: new Set<never>(),
    written: new Set<never>(),
    offsetOf,
  };
  const successorsBy = (uses: Use[]) => findSuccessors(uses, earlier, candidatesOf(fresh.model));
  const uses = slotsAndVariables(pairs);
  const [oldNames, newNames] = [old, fresh].map(({ model }) => currentTable(model).names);
  return [...successorsBy([...uses, ...locals(pairs, successorsBy(uses))])]
    .sort(([a], [b]) => Number(a.id - b.id))
    .flatMap(([was, [is]]) => {
      if (was.kind !== "StructDefinition" || is.kind !== was.kind) return [];
      const fields = was.fields.flatMap((field) => {
        const offset = offsetOf(was, field);
        const twin = offset === undefined ? undefined : is.fields.get(offset);
        if (twin === undefined) return [];
        return new FieldPair({
          oldOffset: field.offset,
          newOffset: twin.offset,
          oldName: nameOf(field),
          newName: nameOf(twin),
        });
      });
      const all = was.fields.length + is.fields.length - fields.length;
      return new TypePair({
        oldId: was.id,
        newId: is.id,
        oldName: oldNames.type(was).identifier,
        newName: newNames.type(is).identifier,
        similarity: all === 0 ? 1 : Math.round((100 * fields.length) / all) / 100,
        fields,
      });
    });
}
