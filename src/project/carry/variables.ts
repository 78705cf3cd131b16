// Makes room for the variables whose types were carried.
import type { Binary, GlobalVariable } from "../../../generated/typescript/model.ts";
import { linkedPath } from "../../c/names/paths.ts";
import { sizeOf } from "../../match/variables.ts";
import { type Address, fromMetaAddress, metaAddressBits } from "../../support/address.ts";

/**
 * Recovered variables give way. A type that would cover any other is taken back, and its old variable is in the
 * result. `isCarried` tells the paths at which something was.
 */
export function fitVariables(
  model: Binary,
  homes: ReadonlyMap<GlobalVariable, Address>,
  isCarried: (path: string) => boolean,
): GlobalVariable[] {
  const olds = new Map([...homes].map(([old, address]) => [address, old]));
  const misfits: GlobalVariable[] = [];
  const isPrecious = (variable: GlobalVariable): boolean =>
    variable.origin !== "Inferred" ||
    ["Name", "Comment", "Type"].some((each) => isCarried(`${linkedPath(variable)}/${each}`));
  const variables = model.globalVariables.slice();
  for (const [index, variable] of variables.entries()) {
    const start = fromMetaAddress(variable.address);
    const old = olds.get(start);
    if (old === undefined || variable.type === undefined || !isCarried(`${linkedPath(variable)}/Type`))
      continue;
    variable.size = variable.type.byteSize() || variable.size;
    let end = index + 1;
    while (end < variables.length && fromMetaAddress(variables[end].address) < start + sizeOf(variable))
      end++;
    const covered = variables
      .slice(index + 1, end)
      .filter((each) => each.isThreadLocal === variable.isThreadLocal);
    const [first, last] = [0, sizeOf(variable) - 1].map((at) =>
      model.segmentAt(metaAddressBits(variable.address) + BigInt(at)),
    );
    if (covered.some(isPrecious) || (first !== last && !variable.isThreadLocal)) {
      Object.assign(variable, { type: undefined, size: 0n });
      misfits.push(old);
    } else for (const { address } of covered) model.globalVariables.delete(address);
  }
  return misfits;
}
