// What an open project keeps between calls, apart from its model.
import { availableParallelism } from "node:os";
import type { Binary } from "../../generated/typescript/model.ts";
import type { Program } from "../lift/program.ts";
import { InputError } from "../support/errors.ts";
import { revisionOf } from "../tree/index.ts";
import type { OpenOptions } from "./analysis/options.ts";
import type { MapFunctions } from "./artifacts/producer.ts";
import type { BinaryFile } from "./binary-file.ts";

export class Session {
  readonly warn: (text: string) => void;
  #latest: { program: Program; revision: number } | undefined;

  /** `file` is absent for a model file with no project around it, which messages call `name`. */
  constructor(
    private readonly name: string,
    private readonly file: BinaryFile | undefined,
    readonly options: OpenOptions,
  ) {
    const { warn = (text) => console.error(`warning: ${text}`), jobs = availableParallelism() } = options;
    if (!Number.isInteger(jobs) || jobs < 1) throw new InputError(`jobs must be 1 or more, not ${jobs}`);
    this.warn = warn;
  }

  binary(): BinaryFile {
    if (this.file) return this.file;
    throw new InputError(
      `${this.name} is a model with no binary; this needs a project's folder, or a binary`,
    );
  }

  program(model: Binary): Program {
    throw new InputError(`${model.architecture} code cannot be lifted`);
  }

  mapper(model: Binary, _task: string): MapFunctions {
    return (job, entries, options) => entries.map((entry) => job(this.program(model), entry, options));
  }

  close(): void {}
}
