import { join } from "node:path";
import type { Carried } from "../../generated/typescript/carry.ts";
import type { Differences } from "../../generated/typescript/diff.ts";
import type { Matching } from "../../generated/typescript/match.ts";
import type { Type } from "../../generated/typescript/model.ts";
import type { Binary, Function, StructDefinition } from "../../generated/typescript/project-model.ts";
import type { ArtifactNamed, ArtifactOptions, KnownArtifact } from "../../mixins/project/artifact.ts";
import { attachEngine, engineOf } from "../../mixins/project/engine.ts";
import type { DeclareOptions, DeclareResult } from "../c/declare/index.ts";
import type { Step, StepReport } from "../steps/index.ts";
import { ModelProject } from "../store/model-project.ts";
import { MemoryStore } from "../store/store.ts";
import { InputError, present } from "../support/errors.ts";
import { isSameFile, readRegularText } from "../support/files.ts";
import { analyze } from "./analysis/analyze.ts";
import type { AnalyzeOptions, OpenOptions } from "./analysis/options.ts";
import { builtinSteps } from "./analysis/schedule.ts";
import { BinaryFile } from "./binary-file.ts";
import type { Opened } from "./compare/builds.ts";
import { diffProjects } from "./compare/differences.ts";
import { withKeptBinary } from "./compare/kept-binary.ts";
import { matchProjects } from "./compare/matching.ts";
import type { Batch } from "./editing/batch.ts";
import { Editor } from "./editing/editor.ts";
import type { EditTarget } from "./editing/places.ts";
import type { EntityLike } from "./entities.ts";
import { Repository } from "./history/repository.ts";
import { Version } from "./history/version.ts";
import { modelEngine } from "./model-engine.ts";
import type { PageContext } from "./pages/pages.ts";
import { Session } from "./session.ts";
import { FileStore, MODEL_FILE, type ProjectStore } from "./store/file-store.ts";
import { type BinarySource, requireLibraries, sourceOf } from "./store/source.ts";
import { storeAt } from "./target.ts";
import { WorkingModel } from "./working-model.ts";

const sessions = new WeakMap<Project, Session>();

/** A project's code, for the faces that show more of it than artifacts hold. */
export function codeOf(project: Project): PageContext {
  const [{ model }, session] = [project, present(sessions.get(project))];
  return {
    model,
    hasBinary: session.hasBinary,
    program: () => session.program(model),
    map: session.mapper(model, "page"),
    decompile: (entries, options) => session.decompile(model, "page", entries, options),
  };
}

/** A binary with its model. Once it is open, every call is synchronous. */
export class Project extends ModelProject<Binary> {
  readonly #working: WorkingModel;
  readonly #store: ProjectStore;
  readonly #session: Session;
  readonly #editor: Editor;
  #source: BinarySource | undefined;
  #reports: readonly StepReport[] = [];
  #carried: Carried | undefined;

  private constructor(
    working: WorkingModel,
    store: ProjectStore,
    session: Session,
    source: BinarySource | undefined,
  ) {
    super(working);
    this.#working = working;
    this.#store = store;
    this.#session = session;
    this.#source = source;
    sessions.set(this, session);
    this.#editor = new Editor(this.model, session);
    attachEngine(this.model, modelEngine(session, this.model, working));
  }

  /** Opens a project's folder or a model file, or analyses a binary in memory. */
  static async open(path: string, options: OpenOptions = {}): Promise<Project> {
    return Project.openSync(path, options);
  }

  static openSync(path: string, options: OpenOptions = {}): Project {
    const store = storeAt(path, options.raw);
    if (!store) return Project.analyzeSync(path, options);
    const working = new WorkingModel(store, new Version(readRegularText(store.modelPath), store.modelPath));
    const source = store.readSource();
    const file = source && new BinaryFile(source.binary, source.opening);
    file?.requireOpening(options);
    requireLibraries(path, source, options);
    const session = new Session(path, file, store.folder, options);
    return new Project(working, store, session, source);
  }

  /** Analyses a binary into `options.output`, or a project's folder again. Either keeps the user's edits. */
  static async analyze(path: string, options: AnalyzeOptions = {}): Promise<Project> {
    return Project.analyzeSync(path, options);
  }

  static analyzeSync(path: string, options: AnalyzeOptions = {}): Project {
    const existing = options.output === undefined ? storeAt(path, options.raw) : undefined;
    const earlierSource = existing?.readSource();
    const binary = existing ? earlierSource?.binary : path;
    const session = new Session(
      path,
      binary === undefined
        ? undefined
        : new BinaryFile(binary, sourceOf(binary, options, earlierSource).opening),
      existing?.folder ?? options.output,
      options,
    );
    const output = options.output === undefined ? undefined : new FileStore(join(options.output, MODEL_FILE));
    const remembered = earlierSource ?? { libraries: output?.readLibraries() };
    const source = sourceOf(session.binary().path, options, remembered);
    const store = existing ?? output ?? new MemoryStore(path);
    const repository = new Repository(store);
    const draft = repository.draft();
    const analysed = Project.#withOld(store, options, (old) =>
      analyze({ session, repository, file: store.modelPath, source, draft, options, old }),
    );
    const working = new WorkingModel(store, analysed.version, analysed.model);
    working.commitAnalysis(draft, analysed);
    const project = new Project(working, store, session, source);
    project.#reports = analysed.reports;
    project.#carried = analysed.carried;
    return project;
  }

  /** Opens the project that `options.from` names, if any, for as long as `store`'s is analysed. */
  static #withOld<Result>(
    store: ProjectStore,
    options: AnalyzeOptions,
    run: (old: Opened | undefined) => Result,
  ): Result {
    const { from, jobs, warn, progress, debugDirectories } = options;
    if (from === undefined) return run(undefined);
    const project = Project.openSync(from, { jobs, warn, progress, debugDirectories });
    if (
      store instanceof FileStore &&
      project.directory !== undefined &&
      isSameFile(store.folder, project.directory)
    )
      throw new InputError(
        `${from} is the old project, which stays as it is; give the new build another folder`,
      );
    try {
      return project.#compared(run);
    } finally {
      project.close();
    }
  }

  /** The project's folder; nothing if it is only in memory. */
  get directory(): string | undefined {
    return this.#store instanceof FileStore ? this.#store.folder : undefined;
  }

  /** False for a model file with no project around it, which gives only the artifacts that need no code. */
  get hasBinary(): boolean {
    return this.#source !== undefined;
  }

  /** What each step did in the last analysis by this object. */
  get reports(): readonly StepReport[] {
    return this.#reports;
  }

  /** What that analysis took from the project named by `from`, and what it could not. */
  get carried(): Carried | undefined {
    return this.#carried;
  }

  /** Analyses the binary again, with every edit so far, and stores the result. On an error nothing changes. */
  analyze(options: Omit<AnalyzeOptions, "output" | "plugins"> = {}): readonly StepReport[] {
    this.#session.binary().requireOpening(options);
    const source = sourceOf(this.#session.binary().path, options, this.#source);
    const [session, store, draft] = [this.#session, this.#store, this.#working.draft()];
    const [repository, file] = [new Repository(store), store.modelPath];
    const analysed = Project.#withOld(store, options, (old) =>
      analyze({ session, repository, file, source, draft, options, old }),
    );
    this.#working.commitAnalysis(draft, analysed);
    this.#source = source;
    this.#reports = analysed.reports;
    this.#carried = analysed.carried;
    return analysed.reports;
  }

  /** Fresh instances of the steps that `analyze` runs, for a schedule of one's own. */
  builtinSteps(): Step<Binary>[] {
    const session = this.#session;
    return builtinSteps(session, this.#source ?? sourceOf(session.binary().path, {}));
  }

  /** An artifact of some entities or, with none, of the whole binary. */
  getArtifact<Name extends string>(
    name: KnownArtifact<Name>,
    entities: readonly EntityLike[] = [],
    options: ArtifactOptions = {},
  ): ArtifactNamed<Name> {
    return engineOf(this.model).artifactOf(name, entities, options) as ArtifactNamed<Name>;
  }

  /** Which of this project's functions, variables and types is which in a newer build. Neither project changes. */
  match(newer: Project): Matching {
    return this.#compared((old) => newer.#compared((fresh) => matchProjects(old, fresh)));
  }

  /** What changed from this project's binary to a newer build, in some functions of either or, with none, in all. */
  diff(newer: Project, functions: readonly EntityLike[] = []): Differences {
    return this.#compared((old) => newer.#compared((fresh) => diffProjects(old, fresh, functions)));
  }

  /** Reads C declarations into the model. `fileName` is for messages, and for `#include "…"`. */
  declare(text: string, fileName?: string, options?: DeclareOptions): DeclareResult {
    const result = this.#editor.declare(text, fileName, options);
    for (const warning of result.warnings) this.#session.warn(warning);
    return result;
  }

  /** A target is an entity, its name, address or path, or a part of one: `node.next`, `main.argc`, `main.v1`. */
  rename(target: EditTarget, name: string): void {
    this.#editor.rename(target, name);
  }

  /** `type` may be a C type name. `main.return` is a result, and `node.0x18` makes a field at that offset. */
  retype(target: EditTarget, type: Type | string): void {
    this.#editor.retype(target, type);
  }

  /** An address inside a function stands for the statement there. */
  comment(target: EditTarget, text: string): void {
    this.#editor.comment(target, text);
  }

  /** Adds a function. The next `analyze` finds its code. */
  define(address: string | bigint | number, name?: string): Function {
    return this.#editor.define(address, name) as Function;
  }

  remove(target: EditTarget): void {
    this.#editor.remove(target);
  }

  /** Makes two structs one, and gives it. */
  merge(kept: EditTarget, other: EditTarget): StructDefinition {
    return this.#editor.merge(kept, other) as StructDefinition;
  }

  /** Shows a number in a function, or in the statement at an address, as `hex`, `char` or an enum's members. */
  show(target: EditTarget, number: bigint | number, style: string): void {
    this.#editor.show(target, number, style);
  }

  /** Gives a parameter, or any other pointer, its own copy of the struct that it points to. */
  split(target: EditTarget): StructDefinition {
    return this.#editor.split(target) as StructDefinition;
  }

  /**
   * Makes many edits, or none if one is refused, and gives what each returned. They are lines as `osteon edit`
   * takes them, or lists of words such as `["rename", "sub_1450", "usage"]`. `fileName` is for messages.
   */
  batch(operations: Batch, fileName?: string): unknown[] {
    return this.#editor.batch(operations, fileName);
  }

  /** Stops the project's threads, and frees the memory of those and of its results. The project stays usable. */
  close(): void {
    this.#session.close();
  }

  #compared<Result>(compare: (side: Opened) => Result): Result {
    this.#working.verify();
    const source = this.#source ?? sourceOf(this.#session.binary().path, {});
    const side = withKeptBinary({ session: this.#session, model: this.model, source }, this.#store);
    try {
      return compare(side);
    } finally {
      if (side.session !== this.#session) side.session.close();
    }
  }
}
