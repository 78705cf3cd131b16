// Where the steps for Go and Rust stand around discovery.
import type { Binary } from "../../generated/typescript/model.ts";
import type { Platform } from "../machine/platform.ts";
import type { Step } from "../steps/index.ts";
import { bindStages, type Stage } from "../steps/stage.ts";
import { IMPORT_GO, TYPE_GO_CODE } from "./go/steps.ts";
import { FIND_RUST_SOURCES } from "./rust/source-files.ts";

interface Context {
  readonly platform: Platform;
  readonly warn: (text: string) => void;
}

/** The first comes before discovery, and the others after it. */
export const LANGUAGE_STAGES: readonly Stage<Binary, Context>[] = [
  IMPORT_GO,
  TYPE_GO_CODE,
  FIND_RUST_SOURCES,
];

export const languageSteps = (context: Context): Step<Binary>[] => bindStages(LANGUAGE_STAGES, context);

export const aroundDiscovery = <Each>(
  [first, ...rest]: readonly Each[],
  discovery: readonly Each[],
): Each[] => [first, ...discovery, ...rest];
