// Pairs the structs of two builds through their uses, as an edit is followed from one analysis to the next.
import { FieldPair, TypePair } from "../../../generated/typescript/match.ts";
import { Binary, type StructDefinition, type StructField } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import type { Correspondence } from "../../match/correspondence.ts";
import { FieldMoves } from "../../match/field-moves.ts";
import { findSuccessors } from "../follow/successors.ts";
import { pairSlots } from "../follow/uses.ts";

const structsOf = (model: Binary) =>
  new Set(model.typeDefinitions.filter(({ kind }) => kind === "StructDefinition"));
const nameOf = (field: StructField): string => field.name || field.automaticNames()[0];

export function matchStructs(pairs: Correspondence): TypePair[] {
  const [old, fresh] = [pairs.old.program, pairs.fresh.program];
  const uses = [
    ...pairs.functions.flatMap((pair) => {
      const [was, is] = [old.functionAt(pair.old.key), fresh.functionAt(pair.new.key)].map(prototypeOf);
      return was && is ? pairSlots(was, is) : [];
    }),
    ...pairs.variables.map(({ variable, address }) => ({
      old: variable.type,
      fresh: fresh.model.globalVariables.get(fresh.model.dataAddress(address))?.type,
    })),
  ];
  const moves = new FieldMoves(pairs);
  const offsetOf = (struct: StructDefinition, field: StructField): bigint | undefined => {
    const shift = moves.layoutOf(struct).shifts.get(field);
    return shift === undefined ? undefined : field.offset + BigInt(shift);
  };
  // With an empty model, no ID counts as evidence.
  const earlier = {
    model: new Binary(),
    recovered: structsOf(old.model),
    kept: new Set<never>(),
    written: new Set<never>(),
    offsetOf,
  };
  const [oldNames, newNames] = [old, fresh].map(({ model }) => currentTable(model).names);
  return [...findSuccessors(uses, earlier, structsOf(fresh.model))]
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
