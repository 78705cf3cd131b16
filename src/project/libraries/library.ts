// A file that `--with` names, read as far as it is needed.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { Binary, type Function as ModelFunction } from "../../../generated/typescript/model.ts";
import { isArchive } from "../../binary/archive.ts";
import type { Image } from "../../binary/image.ts";
import { importSteps } from "../../debug/steps.ts";
import { tracingSteps } from "../../discover/steps.ts";
import type { Platform } from "../../machine/platform.ts";
import { Program } from "../../machine/program.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { readRegularText } from "../../support/files.ts";
import { BinaryFile } from "../binary-file.ts";
import { Version } from "../history/version.ts";
import type { FileStore } from "../store/file-store.ts";

export interface Library {
  readonly path: string;
  /** What messages call it. */
  readonly name: string;
  /** Whether it is made to be linked in: an archive or an object. */
  readonly isStatic: boolean;
  /** What it says of itself. */
  readonly model: Binary;
  /** Whether a function only picks the one that its exported names stand for, and so has another prototype. */
  isResolver(fn: ModelFunction): boolean;
  /** Its code, unless that is not at hand or cannot be read. */
  program(): Program | undefined;
  /** A model with a prototype for each function, if need be by analysing all of it. */
  analysed(): Binary;
}

export interface LibraryInputs {
  readonly debugDirectories: readonly string[];
  /** Runs the built-in steps on a file. */
  analyse(file: BinaryFile): Binary;
}

/** What is wrong with a library is not the user's to mend, and does no more harm than to lose some names. */
const warn = (): void => {};

/** Finds the functions of a model and their code, and no more. */
export function traced(model: Binary, platform: Platform): Program {
  for (const step of tracingSteps(platform, { warn })) step.run(model);
  return new Program(model, platform.mappedBy(model));
}

function resolversIn(image: Image | undefined): Library["isResolver"] {
  const symbols = image ? [...image.symbols, ...image.dynamicSymbols] : [];
  const entries = new Set(
    symbols.flatMap(({ type, isDefined, address }) => (type === "ifunc" && isDefined ? address : [])),
  );
  return ({ entry, name }) => entries.has(fromMetaAddress(entry)) || name.endsWith(".resolver");
}

export function libraryOfFile(path: string, { debugDirectories, analyse }: LibraryInputs): Library {
  const file = new BinaryFile(path);
  const { platform } = file;
  const model = new Binary();
  for (const step of importSteps(platform, { debugInfo: true, debugDirectories, warn })) step.run(model);
  return {
    path,
    name: basename(path),
    isStatic: isArchive(platform.image.bytes) || platform.image.relocatedPlaces.length > 0,
    model,
    isResolver: resolversIn(platform.image),
    program: () => (platform.canLift ? traced(model, platform) : undefined),
    analysed: () => analyse(file),
  };
}

/** It is read as it was stored: nothing in it is analysed, run or changed. Without its binary, it still types imports. */
export function libraryOfProject(path: string, store: FileStore): Library {
  const model = new Version(readRegularText(store.modelPath), store.modelPath).parse();
  const source = store.readSource();
  const file =
    source && existsSync(source.binary) ? new BinaryFile(source.binary, source.opening) : undefined;
  const platform = file?.isDescribedBy(model) ? file.platform : undefined;
  return {
    path,
    name: basename(path),
    isStatic: false,
    model,
    isResolver: resolversIn(platform?.image),
    program: () => (platform?.canLift ? new Program(model, platform.mappedBy(model)) : undefined),
    analysed: () => model,
  };
}
