import type { MachineSignature } from "../../generated/typescript/model.ts";
import { PART_SIZE, parsePlace } from "./place.ts";

/** The places of a signature that one reading of the model follows. */
export interface PassedPlaces {
  readonly arguments: readonly string[];
  readonly results: readonly string[];
  /** Further registers that may hold results, where no one C type would come back in them all. */
  readonly sideResults: readonly string[];
}

/** The best guess or, with `isCautious`, all that could pass. */
export function passedPlaces(signature: MachineSignature, isCautious: boolean): PassedPlaces {
  const { arguments: args, results, cautiousArguments, cautiousResults } = signature;
  const passed = isCautious && cautiousArguments.length > 0 ? cautiousArguments : args;
  const returned = isCautious && cautiousResults.length > 0 ? cautiousResults : results;
  const isVector = (label: string) => (parsePlace(label)?.size ?? 0) >= PART_SIZE;
  if (returned.length <= 1 || (returned.length === 2 && !returned.some(isVector)))
    return { arguments: passed, results: returned, sideResults: [] };
  // A compiler moves a struct through other registers on its way out, so only a lone result stays one in C.
  const registerOf = (label: string) => parsePlace(label)?.register;
  const kept = returned.filter(
    (label) => results.length === 1 && registerOf(label) === registerOf(results[0]) && !isVector(label),
  );
  return { arguments: passed, results: kept, sideResults: returned.filter((label) => !kept.includes(label)) };
}
