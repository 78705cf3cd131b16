// Where a project's names and comments are, told by the code alone: by addresses, and never by a type's ID.

import type { Binary, Function } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { findAccesses } from "../../src/decompile/evidence/find-accesses.ts";
import { Program } from "../../src/machine/program.ts";
import { BinaryFile } from "../../src/project/binary-file.ts";
import { definitionBehind } from "../../src/project/follow/claims.ts";
import { fromMetaAddress } from "../../src/support/address.ts";

/** The names and comments that the benchmarks give, each only once. */
const isGiven = (label: string): boolean => /^given_\d+$/.test(label);

export interface Sighting {
  /** The entry of the function that shows it, or the address of the variable. */
  readonly owner: string;
  readonly label: string;
}

/** By a text that says where each was seen. */
export type Sightings = Map<string, Sighting>;

export function findSightings(model: Binary, binary: string): Sightings {
  const found: Sightings = new Map();
  const note = (
    owner: string,
    where: string,
    { name = "", comment = "" }: { name?: string; comment?: string },
  ): void => {
    for (const label of [name, comment].filter(isGiven))
      found.set(`${label} in ${owner} at ${where}`, { owner, label });
  };
  const program = new Program(model, new BinaryFile(binary).platform);
  const noteFunction = (fn: Function): void => {
    note(fn.entry, "its entry", fn);
    for (const { address, body } of fn.comments) note(fn.entry, address, { comment: body });
    for (const local of fn.localVariables) note(fn.entry, local.location, local);
    for (const argument of prototypeOf(fn)?.arguments ?? []) {
      note(fn.entry, `parameter ${argument.index}`, argument);
      note(fn.entry, `the type of parameter ${argument.index}`, definitionBehind(argument.type) ?? {});
    }
    for (const { definition, index, address, kind, size } of findAccesses(
      program,
      fromMetaAddress(fn.entry),
    )) {
      const record = model.definition(definition);
      if (record && "fields" in record)
        note(fn.entry, `${kind} ${size} 0x${address.toString(16)}`, record.fields[index]);
    }
  };
  for (const fn of model.functions) noteFunction(fn);
  for (const variable of model.globalVariables) note(variable.address, "its address", variable);
  return found;
}

/** Names each recovered struct and each of its fields, at most `most` things in all. Gives how many. */
export function nameEveryField(model: Binary, most = Number.POSITIVE_INFINITY): number {
  const things = model.typeDefinitions
    .slice()
    .flatMap((each) =>
      each.kind === "StructDefinition" && each.origin === "Inferred" ? [each, ...each.fields] : [],
    )
    .slice(0, most);
  for (const [index, thing] of things.entries()) thing.name = `given_${index}`;
  return things.length;
}
