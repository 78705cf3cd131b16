import type { MachineSignature } from "../../generated/typescript/model.ts";
import { type CallingConvention, separateResultPointer } from "./calling-convention.ts";
import { conventionOf } from "./conventions.ts";
import { PART_SIZE, parsePlace } from "./place.ts";
import { argumentPosition } from "./positions.ts";

/** The places of a signature that one reading of the model follows. */
export interface PassedPlaces {
  readonly convention: CallingConvention;
  readonly arguments: readonly string[];
  /** Those of the arguments that no C parameter can name beside the others, in that convention. */
  readonly sideArguments: readonly string[];
  /** Whether there may be more arguments than the best guess has. */
  readonly isWidened: boolean;
  /** In C that must run, the address of a result if that goes in a register of its own. It is then not in `arguments`. */
  readonly sidePointer: string | undefined;
  readonly results: readonly string[];
  /** Further registers that may hold results, where no one C type would come back in them all. */
  readonly sideResults: readonly string[];
}

/** The best guess or, with `isCautious`, all that could pass. */
export function passedPlaces(
  signature: MachineSignature,
  usual: CallingConvention,
  isCautious: boolean,
): PassedPlaces {
  const { arguments: args, results, cautiousArguments, cautiousResults } = signature;
  const convention = conventionOf(signature, usual);
  const all = isCautious && cautiousArguments.length > 0 ? cautiousArguments : args;
  const sidePointer = isCautious && startsWithResultPointer(all, convention) ? all[0] : undefined;
  const passed = sidePointer === undefined ? all : all.slice(1);
  const returned = isCautious && cautiousResults.length > 0 ? cautiousResults : results;
  const given = {
    convention,
    arguments: passed,
    sideArguments: unnameableArguments(passed, convention),
    sidePointer,
    isWidened: all !== args,
  };
  const canReturn = (labels: readonly string[]) =>
    convention.canReturn(labels.flatMap((label) => parsePlace(label) ?? []));
  if ((returned.length === 1 && !isCautious) || canReturn(returned))
    return { ...given, results: returned, sideResults: [] };
  // A compiler moves a struct through other registers on its way out, so only a lone result stays one in C.
  const registerOf = (label: string) => parsePlace(label)?.register;
  const isVector = (label: string) => (parsePlace(label)?.size ?? 0) >= PART_SIZE;
  const kept = returned.filter(
    (label) =>
      results.length === 1 &&
      registerOf(label) === registerOf(results[0]) &&
      !isVector(label) &&
      canReturn([label]),
  );
  return { ...given, results: kept, sideResults: returned.filter((label) => !kept.includes(label)) };
}

/** Whether the first of a signature's arguments is the address of its result, in a register of its own. */
export function startsWithResultPointer(labels: readonly string[], convention: CallingConvention): boolean {
  const register = separateResultPointer(convention);
  return register !== undefined && labels.length > 0 && parsePlace(labels[0])?.register === register;
}

/** Where kinds share positions: a vector register that holds more than a word, or whose position an integer has too. */
export function unnameableArguments(labels: readonly string[], convention: CallingConvention): string[] {
  if (!convention.sharesPositions) return [];
  const positions = labels.map((label) => {
    const place = parsePlace(label);
    return place && { ...argumentPosition(convention, place), size: place.size };
  });
  return labels.filter((_, index) => {
    const own = positions[index];
    const isTaken = positions.some((other) => other?.isVector === false && other.index === own?.index);
    return own?.isVector === true && (isTaken || own.size > convention.wordSize);
  });
}
