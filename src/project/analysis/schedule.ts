// The built-in steps, in order.
import { Binary } from "../../../generated/typescript/model.ts";
import { allImportStages, importSteps } from "../../debug/steps.ts";
import { type DiscoveryOptions, discoveryStages, discoverySteps } from "../../discover/steps.ts";
import { LAYOUT_STAGES, type LayoutInputs, layoutSteps } from "../../layout/steps.ts";
import { NAMING_STAGE, namingStep } from "../../naming/steps.ts";
import { FIND_CLASSES } from "../../runtime/classes/steps.ts";
import { aroundDiscovery, LANGUAGE_STAGES, languageSteps } from "../../runtime/language-steps.ts";
import type { Step } from "../../steps/index.ts";
import { bindStages } from "../../steps/stage.ts";
import type { Root } from "../../tree/index.ts";
import type { BinaryFile } from "../binary-file.ts";
import { LIBRARY_STAGE } from "../libraries/step.ts";
import { OPTIMISED_CODE } from "../memo/optimised-code.ts";
import { Session } from "../session.ts";
import { type BinarySource, sourceOf } from "../store/source.ts";

export interface BuiltinStep extends Step<Binary> {
  /** For a step that works on a model of its own: lends that model out, and takes back any change to it. */
  readonly expose?: <Result>(model: Binary, use: (subject: Root) => Result) => Result;
}

const inputsOf = (session: Session, warn: Session["warn"]): LayoutInputs => ({
  program: (model) => session.program(model),
  map: (model) => session.mapper(model, "collect-evidence"),
  retyping: (model, write) => session.memoOf(model).keepThrough(OPTIMISED_CODE, write),
  warn,
});

export const layoutStepsOf = (session: Session, warn: Session["warn"]) =>
  layoutSteps(inputsOf(session, warn));

function libraryStepsOf(session: Session, source: BinarySource, warn: Session["warn"]): Step<Binary>[] {
  const { libraries, debugDirectories } = source;
  if (libraries.length === 0) return [];
  const analyse = (file: BinaryFile): Binary => {
    const { jobs, progress } = session.options;
    const own = new Session(file.path, file, undefined, { jobs, progress, warn() {} });
    const model = new Binary();
    try {
      for (const step of builtinSteps(own, sourceOf(file.path, { debugDirectories }))) step.run(model);
    } finally {
      own.close();
    }
    return model;
  };
  return bindStages([LIBRARY_STAGE], {
    platform: session.binary().platform,
    libraries,
    debugDirectories,
    analyse,
    warn,
  });
}

export function builtinSteps(
  session: Session,
  source: BinarySource,
  warn = session.warn,
  watch: Omit<DiscoveryOptions, "warn"> = {},
): BuiltinStep[] {
  const { platform } = session.binary();
  const naming = namingStep(inputsOf(session, warn));
  return [
    ...importSteps(platform, { ...source, warn }),
    ...libraryStepsOf(session, source, warn),
    ...aroundDiscovery(
      languageSteps({ platform, warn }),
      discoverySteps(platform, { ...watch, warn }, [FIND_CLASSES]),
    ),
    ...layoutSteps(naming.inputs),
    naming.step,
  ];
}

export function listAnalyses(): { name: string; doc: string }[] {
  const stages = [
    ...allImportStages(),
    LIBRARY_STAGE,
    ...aroundDiscovery<{ name: string; doc: string }>(LANGUAGE_STAGES, discoveryStages([FIND_CLASSES])),
    ...LAYOUT_STAGES,
    NAMING_STAGE,
  ];
  return stages.map(({ name, doc }) => ({ name, doc }));
}
