/** Finds the calls where the guessed signature is likely to lack an argument that the function forwards. */
import type { MachineSignature, Function as ModelFunction } from "../../../generated/typescript/model.ts";
import type { CallingMachine } from "../../abi/calling-convention.ts";
import { parsePlace } from "../../abi/place.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { FunctionFacts } from "../../machine/facts.ts";
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";

export interface OmittedArgument {
  /** The first of the registers that are left out. */
  readonly register: string;
  readonly address: Address;
}

/**
 * Any call to unseen code could take the vector registers that its caller leaves alone, and few do. One that
 * takes a float already is likelier to: `f(x + 1, y)` sets `xmm0`, and shows nothing of `y` in `xmm1`.
 */
export function findOmittedArguments(
  program: Program,
  entity: ModelFunction,
  fn: IRFunction,
): OmittedArgument[] {
  const { convention } = program.platform;
  const forwarded = program.isCautious ? [] : doubtfulVectors(entity.signature, convention);
  if (forwarded.length === 0) return [];
  const facts = new FunctionFacts(entity);
  const omitted: OmittedArgument[] = [];
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next) {
      if (value.op !== Op.Call) continue;
      const { address, operands } = value;
      const imported = operands[0].op === Op.Import ? program.importedFunction(operands[0].name) : undefined;
      const { signature } = facts.call(address, imported && { kind: "import", entity: imported });
      if (
        signature === undefined ||
        signature.isVariadic ||
        vectorsIn(signature.arguments, convention).length === 0
      )
        continue;
      const [register] = doubtfulVectors(signature, convention);
      if (forwarded.includes(register)) omitted.push({ register, address });
    }
  return omitted;
}

/** The vector registers that could hold arguments, and that the best guess leaves out. */
function doubtfulVectors(signature: MachineSignature, machine: CallingMachine): string[] {
  const guessed = vectorsIn(signature.arguments, machine);
  return vectorsIn(signature.cautiousArguments, machine).filter((register) => !guessed.includes(register));
}

function vectorsIn(labels: readonly string[], { vectors, registerNames }: CallingMachine): string[] {
  return labels
    .flatMap((label) => parsePlace(label)?.register ?? [])
    .filter((name) => vectors.has(registerNames.indexOf(name)));
}
