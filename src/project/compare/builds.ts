// An open project, as one side of a comparison.
import type { Binary } from "../../../generated/typescript/model.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { type Build, Correspondence } from "../../match/correspondence.ts";
import { canLift } from "../../platforms/registry.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import type { Session } from "../session.ts";
import type { BinarySource } from "../store/source.ts";

export interface Opened {
  readonly session: Session;
  readonly model: Binary;
  readonly source: BinarySource;
}

function buildOf({ session, model }: Opened): Build {
  const program = session.program(model);
  if (!canLift(model))
    throw new InputError(
      `${session.binary().path} is for ${model.architecture}, whose code Osteon cannot read, and so cannot match`,
    );
  return { program, map: (job, entries) => session.mapper(model, "match")(job, entries, undefined) };
}

export const correspond = (old: Opened, fresh: Opened): Correspondence =>
  new Correspondence(buildOf(old), buildOf(fresh));

/** What C calls the function or the variable at an address. */
export function nameAt({ session, model }: Opened, address: Address): string {
  const program = session.program(model);
  const variable = program.variableContaining(address) ?? program.threadLocalContaining(address);
  const entity = program.functionAt(address) ?? (variable?.address === address ? variable.entity : undefined);
  return entity ? currentTable(model).names.of(entity) : `data_${formatAddress(address).slice(2)}`;
}
