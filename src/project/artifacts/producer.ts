import type {
  Binary,
  DynamicFunction,
  Function,
  GlobalVariable,
  TypeDefinition,
} from "../../../generated/typescript/model.ts";
import type { ArtifactOptions } from "../../../mixins/project/artifact.ts";
import type { DecompiledFunction, DecompileOptions } from "../../decompile/index.ts";
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import type { Data, Root } from "../../tree/index.ts";

/** Work on one function: a pure function of the model and the binary, from plain data to plain data. */
export type FunctionJob<Options, Result> = (program: Program, entry: Address, options: Options) => Result;

/** Runs a job on each entry, on other threads too if it is listed in jobs.ts, and keeps the order. */
export type MapFunctions = <Options, Result>(
  job: FunctionJob<Options, Result>,
  entries: readonly Address[],
  options: Options,
) => Result[];

export interface ArtifactRequest {
  readonly model: Binary;
  /** Whether no entity was named. `functions` then holds every function, and the other lists are empty. */
  readonly isWholeBinary: boolean;
  /** What was named, as paths or, if the artifact `takesAnyName`, as it was given. */
  readonly subjects: readonly string[];
  readonly functions: readonly Function[];
  readonly types: readonly TypeDefinition[];
  readonly globals: readonly GlobalVariable[];
  readonly imports: readonly DynamicFunction[];
  readonly options: ArtifactOptions;
  /** False for a model file with no project around it. */
  readonly hasBinary: boolean;
  /** The model with the binary's bytes. It throws if there is no binary. */
  program(): Program;
  /** A job catches what goes wrong in its function, and gives the reason as its result. */
  readonly map: MapFunctions;
  /** The C of these functions. Only those are printed that an edit has touched since they last were. */
  decompile(entries: readonly Address[], options: DecompileOptions): DecompiledFunction[];
  warn(text: string): void;
}

export interface Product {
  readonly text: string;
  /** The file itself, if that is not the text. */
  readonly bytes?: Uint8Array;
  /** The rows of a list, for `--json` and for scripts. */
  readonly data?: Data;
  /** For a text that is also a typed model, whose plain data is then the `data`. */
  readonly toModel?: () => Root;
}

/** An artifact that the table gives a `model` returns that model's root, whose YAML is its text. */
export type Producer = (request: ArtifactRequest) => Product | Root;
