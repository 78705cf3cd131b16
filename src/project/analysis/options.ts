import type { Binary } from "../../../generated/typescript/project-model.ts";
import type { Opening } from "../../binary/opening.ts";
import type { Step, StepReport } from "../../steps/index.ts";
import type { Root } from "../../tree/index.ts";
import type { Plugin } from "../plugins/plugin.ts";

export interface Progress {
  /** The step or the artifact under way. */
  readonly task: string;
  readonly done: number;
  readonly total: number;
}

export interface OpenOptions extends Opening {
  /** False ignores DWARF and separate debug files. True by default. */
  readonly debugInfo?: boolean;
  /** Where to look for separate debug files, before the usual places. */
  readonly debugDirectories?: readonly string[];
  /**
   * Static archives, shared libraries, headers and projects to take names and types from, as `--with` does. They are
   * added to those that the project remembers, and an empty list forgets those.
   */
  readonly libraries?: readonly string[];
  /** The most threads for work on functions. By default, one for each core. */
  readonly jobs?: number;
  /** False spares a project in memory the work of keeping each function's C for later calls. True by default. */
  readonly keepsCode?: boolean;
  /** Steps, passes and artifacts of the user's, for as long as the project is open. */
  readonly plugins?: readonly Plugin[];
  /** By default, warnings go to standard error. */
  readonly warn?: (text: string) => void;
  readonly progress?: (progress: Progress) => void;
}

/** A user's step. It runs last or, with `after`, right after that built-in step and on that step's model. */
export type UserStep<Model = never> = Step<Model> & { readonly after?: string };

/** A step on any model. One that is written in place, with no type for its parameter, is taken to get the binary's. */
export type AnalysisStep = UserStep<Binary> | (Omit<UserStep, "run"> & { readonly run: CallableFunction });

export interface AnalyzeOptions extends OpenOptions {
  /** The project's folder. Without one, the project stays in memory. */
  readonly output?: string;
  /** The project, or the binary, of another build. Its names, types and comments become edits of this one. */
  readonly from?: string;
  readonly steps?: readonly AnalysisStep[];
  /** Whether to verify the model after every step, to find the one that breaks it. */
  readonly verifyEach?: boolean;
  /** Called after each step, with the model that it worked on. */
  readonly dump?: (model: Root, report: StepReport) => void;
  /** Called after each pass within `infer-signatures`, with all signatures as they then are. */
  readonly dumpSignatures?: (text: string, report: StepReport) => void;
}
