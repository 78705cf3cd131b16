// The steps that find functions, their signatures, and the data that they refer to.

import type { Binary } from "../../generated/typescript/model.ts";
import type { Platform } from "../machine/platform.ts";
import { ResolvingDecoder } from "../machine/resolving-decoder.ts";
import type { Step, StepReport } from "../steps/index.ts";
import { bindStages, Handover, type Stage } from "../steps/stage.ts";
import { reasonFor } from "../support/containment.ts";
import { findData } from "./find-data.ts";
import { FunctionSearch } from "./find-functions.ts";
import type { CodeMap } from "./flow/code-map.ts";
import { readFormatAttributes } from "./function-attributes.ts";
import { recordCode } from "./record-functions.ts";
import { recordSignatures } from "./record-signatures.ts";
import { printInference, verifyInference } from "./signatures/inspect.ts";

export interface DiscoveryOptions {
  readonly warn: (text: string) => void;
  /** Whether to check signature inference after each of its passes. */
  readonly verifyEach?: boolean;
  /** Called after each pass of signature inference, with all signatures as they then are. */
  readonly dumpSignatures?: (text: string, report: StepReport) => void;
}

interface Context extends DiscoveryOptions {
  readonly platform: Platform;
}

type SearchStage = Stage<Binary, Context, FunctionSearch, FunctionSearch>;

/** The functions that have been found, with their traced code. */
const SEARCH = new Handover<FunctionSearch>();

const findFunctions: Stage<Binary, Context, unknown, FunctionSearch> = {
  name: "find-functions",
  doc: "Finds where functions start.",
  dependencies: ["library-prototypes"],
  gives: SEARCH,
  run(model, { platform, warn }) {
    const { image, canLift } = platform;
    if (!canLift) {
      warn(
        `${image.path}: no code was analysed, because Osteon cannot read ${image.architecture} instructions; ` +
          "the model has only what symbols and debug info say",
      );
      return { changed: false };
    }
    return {
      changed: true,
      output: image.reporting(
        warn,
        () => new FunctionSearch(model, new ResolvingDecoder(platform.mappedBy(model))),
      ),
    };
  },
};

const traceFunctions: SearchStage = {
  name: "trace-functions",
  doc: "Records each function's code, jump tables and calls that never return.",
  dependencies: [findFunctions.name],
  takes: SEARCH,
  gives: SEARCH,
  run(model, _, earlier) {
    const search = earlier.current();
    recordCode(model, search.code);
    return { changed: true, output: search };
  },
};

const inferSignatures: SearchStage = {
  name: "infer-signatures",
  doc: "Finds the registers and stack slots that pass arguments and results.",
  dependencies: [traceFunctions.name],
  takes: SEARCH,
  gives: SEARCH,
  run(model, { warn, verifyEach, dumpSignatures }, search) {
    readFormatAttributes(model, search.code);
    recordSignatures(model, search.code, warn, {
      dump: dumpSignatures && ((inference, report) => dumpSignatures(printInference(inference), report)),
      verify: verifyEach ? verifyInference : undefined,
    });
    return { changed: true, output: search };
  },
};

const findStringsAndVariables: SearchStage = {
  name: "find-data",
  doc: "Finds strings, variables and stack frames.",
  dependencies: [inferSignatures.name],
  takes: SEARCH,
  run(model, { warn }, search) {
    try {
      findData(model, search.code);
    } catch (error) {
      warn(`strings and variables are missing, because find-data failed: ${reasonFor(error)}`);
    }
    return { changed: true };
  },
};

/** A step from a later folder that reads the traced code, and that signatures build on. */
export interface CodeStep {
  readonly name: string;
  readonly doc: string;
  run(model: Binary, code: CodeMap): boolean;
}

const stageOf = ({ name, doc, run }: CodeStep): SearchStage => ({
  name,
  doc,
  dependencies: [traceFunctions.name],
  takes: SEARCH,
  gives: SEARCH,
  run(model, { warn }, search) {
    try {
      return { changed: run(model, search.code), output: search };
    } catch (error) {
      warn(`${name} failed: ${reasonFor(error)}`);
      return { changed: true, output: search };
    }
  },
});

/** They change nothing for an architecture that is not lifted. Functions may come or go between the first two. */
export const discoveryStages = (others: readonly CodeStep[]): Stage<Binary, Context>[] => [
  findFunctions,
  traceFunctions,
  ...others.map(stageOf),
  inferSignatures,
  findStringsAndVariables,
];

export function discoverySteps(
  platform: Platform,
  options: DiscoveryOptions,
  others: readonly CodeStep[] = [],
): Step<Binary>[] {
  return bindStages(discoveryStages(others), { ...options, platform });
}

/** Only as far as each function's code. */
export function tracingSteps(platform: Platform, options: DiscoveryOptions): Step<Binary>[] {
  return bindStages([findFunctions, traceFunctions], { ...options, platform });
}
