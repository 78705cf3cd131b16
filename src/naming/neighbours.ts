/** Hands names on: from a struct to what points to it, and between holders of one value. */
import type { Argument, StructDefinition } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { groupBy } from "../support/group-by.ts";
import { type Ballot, type Proposal, Strength } from "./ballot.ts";
import { type Evidence, type Holder, structBehind } from "./evidence.ts";
import { wordsOf } from "./words.ts";

/**
 * The one member of a struct that is a `log_queue` is its `queue`. A pointer gets no such name: it is mostly called after
 * its purpose, as `parent` is.
 */
export function proposeMemberNames(
  { program }: Evidence,
  structs: ReadonlyMap<StructDefinition, Proposal>,
  ballot: Ballot<Holder>,
): void {
  for (const owner of program.model.typeDefinitions) {
    if (owner.kind !== "StructDefinition") continue;
    for (const [member, [field, ...others]] of groupBy(owner.fields, ({ type }) => type?.resolved())) {
      const name = member?.kind === "StructDefinition" && structs.get(member)?.name;
      if (name && others.length === 0 && !field.isBaseClass)
        ballot.propose(field, wordsOf(name).at(-1), Strength.Use, `no other member is a ${name}`);
    }
  }
}

/** A parameter takes the name of the field that it is stored in, of the parameter that it is handed to, or of its struct. */
export function proposeParameterNames(
  evidence: Evidence,
  structs: ReadonlyMap<StructDefinition, Proposal>,
  ballot: Ballot<Holder>,
): void {
  const known = ballot.winners();
  const propose = (parameter: Argument | undefined, source: Holder | undefined, relation: string): void => {
    const name = source && known.get(source)?.name;
    if (parameter && !known.has(parameter))
      ballot.propose(parameter, name, Strength.Use, `it is ${relation} ${name}`);
  };
  for (const { fn, stores, calls } of evidence.functions) {
    for (const { place, value } of stores)
      if (value?.kind === "parameter")
        propose(evidence.parameterOf(fn, value.position), evidence.holderOf(fn, place), "stored in");
    for (const { callee, arguments: passed } of calls)
      passed.forEach((term, position) => {
        if (term?.kind === "parameter")
          propose(
            evidence.parameterOf(fn, term.position),
            evidence.parameterOf(evidence.functionOf(callee), position),
            "passed as",
          );
      });
    for (const parameter of prototypeOf(fn)?.arguments ?? []) {
      const struct = structBehind(parameter.type);
      const name = struct && structs.get(struct)?.name;
      if (name) ballot.propose(parameter, wordsOf(name).at(-1), Strength.Neighbour, `it points to a ${name}`);
    }
  }
}
