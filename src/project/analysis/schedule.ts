// The built-in steps, in order.
import type { Binary } from "../../../generated/typescript/model.ts";
import { importSteps } from "../../debug/steps.ts";
import { type DiscoveryOptions, discoverySteps } from "../../discover/steps.ts";
import { layoutSteps } from "../../layout/steps.ts";
import type { Step } from "../../steps/index.ts";
import type { Root } from "../../tree/index.ts";
import { Session } from "../session.ts";
import type { BinarySource } from "../store/source.ts";

export interface BuiltinStep extends Step<Binary> {
  /** For a step that works on a model of its own: lends that model out, and takes back any change to it. */
  readonly expose?: <Result>(use: (subject: Root) => Result) => Result;
}

export const layoutStepsOf = (session: Session, warn = session.warn) =>
  layoutSteps({
    program: (model) => session.program(model),
    map: (model) => session.mapper(model, "collect-evidence"),
    warn,
  });

export function builtinSteps(
  session: Session,
  source: BinarySource,
  warn = session.warn,
  watch: Omit<DiscoveryOptions, "warn"> = {},
): BuiltinStep[] {
  const { platform } = session.binary();
  return [
    ...importSteps(platform, { ...source, warn }),
    ...discoverySteps(platform, { ...watch, warn }),
    ...layoutStepsOf(session, warn),
  ];
}

/** These steps cannot be made without a binary, so they are described here. */
const BINARY_STEPS = {
  "import-elf": "Reads segments, symbols, imports, relocations and unwind tables.",
  "import-dwarf": "Reads types, prototypes and variables from debug info.",
  "library-prototypes": "Gives the C library's functions their prototypes.",
  "find-functions": "Finds where functions start.",
  "trace-functions": "Records each function's code, jump tables and calls that never return.",
  "infer-signatures": "Finds the registers and stack slots that pass arguments and results.",
  "find-data": "Finds strings, variables and stack frames.",
};

export function listAnalyses(): { name: string; doc: string }[] {
  const layout = layoutStepsOf(new Session("", undefined, undefined, {}));
  return [
    ...Object.entries(BINARY_STEPS).map(([name, doc]) => ({ name, doc })),
    ...layout.map(({ name, doc }) => ({ name, doc })),
  ];
}
