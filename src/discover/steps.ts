// The steps that find functions, their signatures, and the data that they refer to.

import type { Binary } from "../../generated/typescript/model.ts";
import type { Platform } from "../machine/platform.ts";
import type { Step, StepReport } from "../steps/index.ts";
import { reasonFor } from "../support/containment.ts";
import { present } from "../support/errors.ts";
import { findData } from "./find-data.ts";
import { FunctionSearch } from "./find-functions.ts";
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

/**
 * `find-functions`, `trace-functions`, `infer-signatures` and `find-data`. They change nothing for an
 * architecture that cannot be lifted. Functions may be added or removed between the first two.
 */
export function discoverySteps(
  platform: Platform,
  { warn, verifyEach, dumpSignatures }: DiscoveryOptions,
): Step<Binary>[] {
  const { image, canLift } = platform;
  let search: FunctionSearch | undefined;
  const step = (name: string, after: string, run: (model: Binary) => void): Step<Binary> => ({
    name,
    dependencies: [after],
    run(model) {
      if (canLift) run(model);
      return canLift;
    },
  });
  return [
    step("find-functions", "library-prototypes", (model) => {
      if (image.isBuiltBy("go"))
        warn(
          `${image.path}: Go has a calling convention of its own, so the signatures and C of Go functions are wrong`,
        );
      search = new FunctionSearch(model, image, platform.architecture.newTarget(image));
    }),
    step("trace-functions", "find-functions", (model) => {
      search = present(search).current();
      recordCode(model, search.code);
    }),
    step("infer-signatures", "trace-functions", (model) => {
      readFormatAttributes(model, present(search).code);
      recordSignatures(model, present(search).code, warn, {
        dump: dumpSignatures && ((inference, report) => dumpSignatures(printInference(inference), report)),
        verify: verifyEach ? verifyInference : undefined,
      });
    }),
    step("find-data", "infer-signatures", (model) => {
      try {
        findData(model, present(search).code);
      } catch (error) {
        warn(`strings and variables are missing, because find-data failed: ${reasonFor(error)}`);
      }
      // The steps outlive the analysis, and the traced code is large.
      search = undefined;
    }),
  ];
}
