// Edits to global variables.

import { type Binary, GlobalVariable, type Type } from "../../../generated/typescript/model.ts";
import { hasUserData } from "../../../mixins/base/user-data.ts";
import { formatAddress, metaAddressBits } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { describe } from "./name-clashes.ts";

const startOf = ({ address }: GlobalVariable): bigint => metaAddressBits(address);

/** A variable of unknown size, where no other lies. */
export function addVariable(model: Binary, address: bigint): GlobalVariable {
  const holder = model.globalVariables.find(
    (each) => !each.isThreadLocal && startOf(each) <= address && address < startOf(each) + each.size,
  );
  if (holder) throw new InputError(`${formatAddress(address)} lies inside ${describe(holder)}`);
  return model.globalVariables.add(new GlobalVariable({ address: model.dataAddress(address) }));
}

/** Recovered variables give way to a larger type, unless that would cost something that the user wrote. */
export function retypeVariable(
  model: Binary,
  variable: GlobalVariable,
  type: Type,
  keep: (entity: GlobalVariable) => void,
): void {
  const start = startOf(variable);
  const end = start + type.byteSize();
  if (type.byteSize() > variable.size) {
    if (!variable.isThreadLocal && model.segmentAt(end - 1n) !== model.segmentAt(start))
      throw new InputError(`that type would end at ${formatAddress(end)}, past the variable's segment`);
    const covered = model.globalVariables.filter(
      (each) => each.isThreadLocal === variable.isThreadLocal && startOf(each) > start && startOf(each) < end,
    );
    const precious = covered.find(
      (each) => each.origin !== "Inferred" || each.name + each.comment !== "" || hasUserData(each),
    );
    if (precious) throw new InputError(`that type would cover ${describe(precious)}; remove that first`);
    for (const each of covered) {
      keep(each);
      model.globalVariables.delete(each.address);
    }
    variable.size = type.byteSize();
  }
  variable.type = type;
  // C leaves out the length of an array that was only guessed.
  if (variable.origin === "Inferred") variable.origin = "User";
}
