// What an open project keeps between calls, apart from its model.
import { availableParallelism } from "node:os";
import type { Binary } from "../../generated/typescript/model.ts";
import { type DecompiledFunction, type DecompileOptions, decompileFunction } from "../decompile/index.ts";
import { type ExtraPass, Program } from "../machine/program.ts";
import { type Memo, Query } from "../store/memo.ts";
import type { Address } from "../support/address.ts";
import { InputError, present } from "../support/errors.ts";
import { requireHeap } from "../support/heap.ts";
import { forTerminal } from "../support/terminal-text.ts";
import { revisionOf } from "../tree/index.ts";
import type { OpenOptions } from "./analysis/options.ts";
import type { MapFunctions } from "./artifacts/producer.ts";
import type { BinaryFile } from "./binary-file.ts";
import { Facts, STRUCTURE } from "./memo/facts.ts";
import { codeShelf } from "./memo/optimised-code.ts";
import { DecompiledCode } from "./memo/printed-code.ts";
import { Plugins } from "./plugins/plugin.ts";
import { runPass } from "./plugins/run-pass.ts";
import { FunctionPool } from "./pool/function-pool.ts";

const PROGRAM = new Query<Program>();

export const carryCommand = (binary: string, folder: string): string =>
  `\`osteon analyze ${binary} --from ${folder} -o <new folder>\``;

export class Session {
  readonly warn: (text: string) => void;
  readonly plugins: Plugins;
  readonly #pool: FunctionPool;
  /** An analysis works on several models. */
  #facts = new WeakMap<Binary, Facts>();
  /** Those with the plug-ins' passes, which may read anything. So they last only until the model changes. */
  #rewritten = new WeakMap<Binary, { facts: Facts; revision: number }>();
  #isInPass = false;

  /**
   * `file` is absent for a model file with no project around it, which messages call `name`. A project in
   * memory has no `folder`.
   */
  constructor(
    private readonly name: string,
    private readonly file: BinaryFile | undefined,
    private readonly folder: string | undefined,
    readonly options: OpenOptions,
  ) {
    const { warn = (text) => console.error(`warning: ${text}`), jobs = availableParallelism() } = options;
    if (!Number.isInteger(jobs) || jobs < 1) throw new InputError(`jobs must be 1 or more, not ${jobs}`);
    this.warn = (text) => warn(forTerminal(text));
    this.plugins = new Plugins(options.plugins);
    // Other threads do not have the user's code.
    this.#pool = new FunctionPool(this.plugins.passes.length > 0 ? 1 : jobs);
  }

  get hasBinary(): boolean {
    return this.file !== undefined;
  }

  binary(): BinaryFile {
    if (this.file) return this.file;
    throw new InputError(
      `${this.name} is a model with no binary; this needs a project's folder, or a binary`,
    );
  }

  /** The binary's code as `model` now describes it. */
  program(model: Binary): Program {
    const memo = this.memoOf(model);
    return memo.get(PROGRAM, "", [STRUCTURE], () => {
      const file = this.binary();
      if (!file.isDescribedBy(model))
        throw new InputError(
          `${file.path} has changed since it was analysed; put it back, or carry your work to it: ${carryCommand(file.path, this.folder ?? this.name)}`,
        );
      const platform = file.platform.mappedBy(model);
      if (this.#isRewriting) return new Program(model, platform, undefined, this.#extraPasses());
      // Whoever analyses into a folder mostly asks for the C from another process.
      return new Program(model, platform, this.folder === undefined ? codeShelf(memo) : undefined);
    });
  }

  memoOf(model: Binary): Memo {
    return this.#factsOf(model).memo;
  }

  /** `task` is what the progress bar calls the work. */
  mapper(model: Binary, task: string): MapFunctions {
    const { progress } = this.options;
    return (job, entries, options) =>
      this.#pool.map(this.program(model), job, entries, options, (done, total) => {
        requireHeap(this.name);
        progress?.({ task, done, total });
      });
  }

  decompile(
    model: Binary,
    task: string,
    entries: readonly Address[],
    options: DecompileOptions,
  ): DecompiledFunction[] {
    if (this.options.keepsCode === false && this.folder === undefined)
      return this.mapper(model, task)(decompileFunction, entries, options);
    return new DecompiledCode(this.#factsOf(model), options).of(
      entries,
      this.mapper(model, task),
      this.#isRewriting ? undefined : this.folder,
    );
  }

  close(): void {
    this.#pool.close();
    this.#facts = new WeakMap();
    this.#rewritten = new WeakMap();
  }

  /** Whether code goes through plug-ins' passes. What a pass itself asks for does not, so that none waits for itself. */
  get #isRewriting(): boolean {
    return this.plugins.passes.length > 0 && !this.#isInPass;
  }

  #extraPasses(): ExtraPass[] {
    return this.plugins.passes.map((pass) => (program, fn) => {
      this.#isInPass = true;
      try {
        return runPass(pass, program, fn);
      } finally {
        this.#isInPass = false;
      }
    });
  }

  #factsOf(model: Binary): Facts {
    const make = () => new Facts(model, () => this.program(model));
    if (this.#isRewriting) {
      const revision = revisionOf(model);
      if (this.#rewritten.get(model)?.revision !== revision)
        this.#rewritten.set(model, { facts: make(), revision });
      return present(this.#rewritten.get(model)).facts;
    }
    const facts = this.#facts.get(model) ?? make();
    this.#facts.set(model, facts);
    return facts;
  }
}
