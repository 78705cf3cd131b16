/** The `osteon model` commands: files in, text out. */
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { Binary } from "../../generated/typescript/model.ts";
import { formatOf } from "../binary/identify.ts";
import { Version } from "../project/history/version.ts";
import { InputError } from "../support/errors.ts";
import {
  onFile,
  readBytes,
  readRegularText,
  readText,
  replaceFile,
  writeAtomically,
} from "../support/files.ts";
import {
  carryComments,
  Diff,
  dataAt,
  formatProblem,
  locateProblems,
  type MergeResult,
  ModelError,
  merge,
  problemsBeyond,
  type Root,
  type RootClass,
  yamlAt,
} from "../tree/index.ts";
import { migratedSource } from "../tree/yaml-comments.ts";
import { note, print, warn } from "./output.ts";
import type { SchemaOptions } from "./schema-options.ts";

interface Options extends SchemaOptions {
  readonly schema?: string;
  readonly output?: string;
  readonly inPlace?: boolean;
  readonly json?: boolean;
  readonly reverse?: boolean;
}

interface ModelText {
  readonly file: string;
  readonly text: string;
}

interface ModelFile<Model> extends ModelText {
  readonly model: Model;
}

async function rootClassFor({ schema, mixins: manifest, external: externals }: Options): Promise<RootClass> {
  if (schema === undefined) return Binary;
  const { loadModel } = await import("../../generator/load.ts");
  const { describedRootClass } = await import("../store/described-classes.ts");
  return describedRootClass((await loadModel({ schema, manifest, externals })).descriptor, manifest);
}

function readModelText(file: string): string {
  try {
    return readText(file);
  } catch (error) {
    if (formatOf(readBytes(file)) === undefined) throw error;
    throw new InputError(`${file} is a binary, not a model; make one with \`osteon analyze\``);
  }
}

function readModelFile(path: string): ModelText {
  const isProject = onFile("read", path, () => statSync(path)).isDirectory();
  const file = isProject ? join(path, "model.yml") : path;
  return { file, text: isProject ? readRegularText(file) : readModelText(file) };
}

function readModel<Model extends Root>(rootClass: RootClass<Model>, path: string): ModelFile<Model> {
  const source = readModelFile(path);
  return { ...source, model: rootClass.fromYaml(source.text, source.file) };
}

/** A `model.yml` may be a stranger's link, so it is replaced, and not written through. */
function emitFrom(source: ModelText, text: string, { inPlace, output }: Options): void {
  if (inPlace && basename(source.file) === "model.yml") replaceFile(source.file, text);
  else emit(text, inPlace ? source.file : output);
}

function emit(text: string, file: string | undefined): void {
  if (file === undefined) print(text);
  else writeAtomically(file, text);
}

/** Writes a model that came from `source`, with that file's comments. */
function emitModel(model: Root, source: ModelFile<Root>, options: Options): void {
  emitFrom(source, carryComments(model, [source.text]), options);
}

function problemLines({ file, text, model }: ModelFile<Root>): string[] {
  const problems = model.verify();
  return problems.length === 0 ? [] : locateProblems(model, problems, text, file).map(formatProblem);
}

export async function verifyFile(path: string, options: Options): Promise<void> {
  const problems = problemLines(readModel(await rootClassFor(options), path));
  if (problems.length > 0) throw new InputError(problems.join("\n"));
}

export async function printPath(file: string, path: string, options: Options): Promise<void> {
  const { model } = readModel(await rootClassFor(options), file);
  print(options.json ? JSON.stringify(dataAt(model, path), null, 2) : yamlAt(model, path));
}

export async function diffFiles(from: string, to: string, options: Options): Promise<void> {
  const rootClass = await rootClassFor(options);
  emit(readModel(rootClass, from).model.diff(readModel(rootClass, to).model).toYaml(), options.output);
}

export async function applyFile(path: string, diffFile: string, options: Options): Promise<void> {
  const source = readModel(await rootClassFor(options), path);
  const diff = Diff.fromYaml(readText(diffFile), diffFile);
  const changed = source.model.clone();
  changed.apply(options.reverse ? diff.invert() : diff);
  const problems = problemsBeyond(changed, [source.model]);
  if (problems.length > 0)
    throw new InputError(
      `${diffFile} would leave the model with problems:\n${new ModelError(problems).message}`,
    );
  emitModel(changed, source, options);
}

async function mergeTexts(
  rootClass: RootClass,
  sides: readonly ModelText[],
): Promise<Omit<MergeResult<Root>, "merged"> & { text: string }> {
  const commented = (moved: ReadonlyMap<string, string>) => [sides[1].text, { text: sides[2].text, moved }];
  if (rootClass !== Binary) {
    const [base, ours, theirs] = sides.map(({ text, file }) => rootClass.fromYaml(text, file));
    const result = merge(base, ours, theirs);
    return { ...result, text: carryComments(result.merged, commented(result.renumbered)) };
  }
  const { mergeVersions } = await import("../project/history/merge-versions.ts");
  const [base, ours, theirs] = sides.map(({ text, file }) => new Version(text, file));
  const result = mergeVersions(base, ours, theirs);
  return { ...result, text: result.version.withCommentsOf(commented(result.renumbered)).text };
}

export async function mergeFiles(
  basePath: string,
  ourPath: string,
  theirPath: string,
  options: Options,
): Promise<void> {
  const rootClass = await rootClassFor(options);
  const [ours, theirs] = [ourPath, theirPath].map(readModelFile);
  // That is what git gives for a file that both sides added.
  const isNew = onFile("read", basePath, () => statSync(basePath).isFile() && readText(basePath) === "");
  const base = isNew ? { file: basePath, text: "{}" } : readModelFile(basePath);
  const { text, conflicts, renumbered } = await mergeTexts(rootClass, [base, ours, theirs]);
  emitFrom(ours, text, options);
  for (const [old, fresh] of renumbered) note(`both sides added ${old}; theirs is now ${fresh}`);
  if (conflicts.length === 0) return;
  const count = conflicts.length === 1 ? "1 conflict" : `${conflicts.length} conflicts`;
  throw new InputError(
    [`${count}; where the sides differ, the result has ours:`, ...conflicts.map(formatProblem)].join("\n"),
  );
}

export async function migrateFile(path: string, options: Options): Promise<void> {
  const source = readModel(await rootClassFor(options), path);
  const problems = problemLines(source);
  if (problems.length > 0)
    throw new InputError(
      ["the migrated model would have problems, so it is not written:", ...problems].join("\n"),
    );
  emitFrom(source, carryComments(source.model, [migratedSource(source.model, source.text)]), options);
}

export async function convertFromRevng(file: string, { output }: Options): Promise<void> {
  const { fromRevng } = await import("../revng/from-revng.ts");
  const { model, losses } = fromRevng(readText(file), file);
  emit(model.toYaml(), output);
  for (const message of [...losses, ...model.verify().map(formatProblem)]) warn(message);
}

export async function convertToRevng(path: string, { output }: Options): Promise<void> {
  const { toRevng } = await import("../revng/to-revng.ts");
  const { text, losses } = toRevng(readModel(Binary, path).model);
  emit(text, output);
  for (const message of losses) warn(message);
}
