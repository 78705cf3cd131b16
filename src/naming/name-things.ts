/** Names from evidence: functions first, since their names are evidence for structs, fields and parameters. */

import type { Function as ModelFunction, StructDefinition } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { SystemConstants } from "../debug/library/constants.ts";
import type { Program } from "../machine/program.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { groupBy } from "../support/group-by.ts";
import { proposeFromAccessors } from "./accessors.ts";
import { Ballot, Strength } from "./ballot.ts";
import type { Clues } from "./clues.ts";
import { markConstantHolders } from "./constant-holders.ts";
import { Evidence, type Holder } from "./evidence.ts";
import { proposeFunctionNames } from "./functions.ts";
import { HolderNames } from "./holders.ts";
import { proposeMemberNames, proposeParameterNames } from "./neighbours.ts";
import { typeSocketAddresses } from "./socket-addresses.ts";
import { proposeStructNames } from "./structs.ts";
import { findTableRows, type TableRow } from "./tables.ts";
import { isMangled, quoted } from "./words.ts";
import { NameWriter } from "./write-names.ts";

/** A user's name is no evidence: giving one must not change others at the next analysis. */
const symbolOf = (fn: ModelFunction): string | undefined =>
  fn.exportedNames.at(0) ?? (fn.origin === "DebugInfo" ? fn.linkageName || fn.name : undefined);

/** Gives the names that came from the source. */
function nameFunctions(
  evidence: Evidence,
  rows: readonly TableRow[],
  writer: NameWriter,
): Map<ModelFunction, string> {
  const { model } = evidence.program;
  const names = new Map<ModelFunction, string>();
  for (const fn of model.functions) {
    const symbol = symbolOf(fn);
    if (symbol && !isMangled(symbol)) names.set(fn, symbol.replace(/\..*/, ""));
  }
  const symbols = new Set([...names.values(), ...model.importedDynamicFunctions.map(({ name }) => name)]);
  const ballot = new Ballot<ModelFunction>();
  proposeFunctionNames(evidence, rows, (name) => symbols.has(name), ballot);
  for (const [fn, proposal] of ballot.winners()) {
    if (symbolOf(fn)) continue;
    writer.symbol(fn, proposal);
    if (proposal.strength === Strength.Source) names.set(fn, proposal.name);
  }
  return names;
}

export function nameThings(program: Program, clues: ReadonlyMap<Address, Clues>): void {
  const evidence = new Evidence(program, clues);
  const writer = new NameWriter(program);
  const rows = findTableRows(program);
  const names = nameFunctions(evidence, rows, writer);

  const structBallot = new Ballot<StructDefinition>();
  const ballot = new Ballot<Holder>();
  const holders = new HolderNames(evidence, ballot, structBallot);
  for (const described of evidence.functions) holders.read(described);
  holders.finish();
  proposeFromAccessors(evidence, names, ballot);
  for (const { word, target, table } of rows)
    if (!("entry" in target))
      ballot.propose(
        target,
        word,
        Strength.Source,
        `the table at ${formatAddress(table)} pairs it with ${quoted(word)}`,
      );

  proposeStructNames(evidence, names, structBallot);
  const structs = new Map(
    [...structBallot.winners()].filter(
      ([{ origin, inferredName }]) =>
        origin === "Inferred" && !program.model.classHierarchy.has(inferredName),
    ),
  );
  for (const [struct, proposal] of structs) writer.struct(struct, proposal);
  proposeMemberNames(evidence, structs, ballot);
  proposeParameterNames(evidence, structs, ballot);

  // A prototype that several functions share has no one name for a parameter.
  const sharers = groupBy(program.model.functions, prototypeOf);
  const winners = [...ballot.winners()];
  for (const [holder, proposal] of winners)
    if ("address" in holder && holder.origin === "Inferred") writer.symbol(holder, proposal);
  for (const [holder, proposal] of winners) {
    const owner = holder.$owner as StructDefinition | ReturnType<typeof prototypeOf>;
    if ("address" in holder || owner?.origin !== "Inferred") continue;
    if (owner.kind === "StructDefinition") writer.part(holder, proposal, owner.fields);
    else if (sharers.get(owner)?.length === 1) writer.part(holder, proposal, owner.arguments);
  }

  const constants = SystemConstants.of(program.image);
  if (constants === undefined) return;
  markConstantHolders(evidence, constants);
  typeSocketAddresses(evidence, constants);
}
