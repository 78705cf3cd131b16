// One mutated input, and how it ends.
import { InputError, messageOf } from "../../src/support/errors.ts";
import { type Random, randomSource } from "./mutators.ts";

/** Makes an input and uses it. It returns if there is a result, and throws an `InputError` for a clear error. */
export type Trial = (random: Random, warn: (text: string) => void) => void;

export interface Materials {
  /** The paths of sound ELF files. */
  readonly binaries: readonly string[];
  /** An empty folder, for the kinds whose input must be a file. */
  readonly folder: string;
}

export interface Kind {
  readonly name: string;
  /** How many the benchmark runs. */
  readonly cases: number;
  prepare(materials: Materials): Trial;
}

export interface Outcome {
  /** "contained" is a bug of ours that cost a part of the result, and "fault" is any other. */
  readonly end: "result" | "error" | "contained" | "fault";
  readonly detail: string;
}

const OUR_BUG = /internal error|recovered type .* lost fields/;

export function attempt(trial: Trial, seed: number): Outcome {
  const warnings: string[] = [];
  try {
    trial(randomSource(seed), (text) => warnings.push(text));
  } catch (error) {
    if (error instanceof InputError && !OUR_BUG.test(error.message)) return { end: "error", detail: "" };
    return { end: "fault", detail: (error instanceof Error && error.stack) || messageOf(error) };
  }
  const bug = warnings.find((text) => OUR_BUG.test(text));
  return { end: bug === undefined ? "result" : "contained", detail: bug ?? "" };
}

/** Runs `work`, where an `InputError` is a fault too unless it is one that `isFair` expects. */
export function strictly<Result>(
  work: () => Result,
  isFair = (_error: InputError): boolean => false,
): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InputError) || isFair(error)) throw error;
    throw new Error(`wrongly refused: ${error.message}`, { cause: error });
  }
}
