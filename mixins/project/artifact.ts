import type { ControlFlow } from "../../generated/typescript/cfg.ts";
import type { Classes } from "../../generated/typescript/classes.ts";
import type { Code } from "../../generated/typescript/code.ts";
import type { Disassembly } from "../../generated/typescript/disassembly.ts";
import type { Evidence } from "../../generated/typescript/evidence.ts";
import type { ArtifactName } from "../../generated/typescript/project-model.ts";
import type { Regions } from "../../generated/typescript/regions.ts";
import type { Syntax } from "../../generated/typescript/syntax.ts";
import type { Data } from "../../src/tree/index.ts";
import type { ArtifactRows } from "./rows.ts";

export interface ArtifactOptions {
  /** Flags that choose the passes, such as `-Os` or `-Oconfig=FILE`. The default is `-O`. */
  readonly optimisation?: readonly string[];
  /** Whether each function that is asked for brings all that it calls, at any depth. */
  readonly callTree?: boolean;
  /** Whether each line of C shows the address that it comes from. */
  readonly addresses?: boolean;
  /** Whether C shows all that an exception runs, in place of `try` and `catch`. */
  readonly cleanups?: boolean;
  /** Whether a header asserts every size and offset at compile time. */
  readonly assertions?: boolean;
  /** Whether `evidence` tells why parameters share a type, for which it analyses the whole binary again. */
  readonly reasons?: boolean;
  /** Whether C is coloured for a terminal. */
  readonly colour?: boolean;
  /** Whether `decompile` verifies each function after each of its passes. */
  readonly audit?: boolean;
  /** Whether `decompile` gives, as its `data`, the time of each pass on each function. */
  readonly timings?: boolean;
  /** As `timings`, and each row has the function's `text` if the pass changed that. */
  readonly dumps?: boolean;
  /** Tags, such as `library`, whose functions an artifact of the whole binary leaves out. */
  readonly hide?: readonly string[];
  /** Where you will save it. `debug-elf` looks for its C beside that, and `ghidra-script` names its class after it. */
  readonly path?: string;
}

/** What the path of a `debug-elf` gains to be that of its C. A plain `.c` could be the user's own source. */
export const SOURCE_ENDING = ".osteon.c";

export type ArtifactFormat = "c" | "text" | "yaml" | "svg" | "html" | "java" | "elf";

export interface Artifact<Model = unknown, Rows = Data | undefined> {
  readonly name: string;
  readonly format: ArtifactFormat;
  /** For an ELF file, its C. */
  readonly text: string;
  /** The content of its file: an ELF file itself, or else the text as UTF-8. */
  readonly bytes: Uint8Array;
  /** The rows of a list, or a model's plain data. */
  readonly data: Rows;
  /** The typed model, for the artifacts that are one. */
  readonly model: Model;
}

/** The root class of each artifact that is a generated model. */
interface ArtifactModels {
  cfg: ControlFlow;
  code: Code;
  classes: Classes;
  disassemble: Disassembly;
  evidence: Evidence;
  syntax: Syntax;
  regions: Regions;
}

export type ArtifactNamed<Name> = Artifact<
  Name extends keyof ArtifactModels ? ArtifactModels[Name] : undefined,
  Name extends keyof ArtifactRows ? ArtifactRows[Name] : Data | undefined
>;

/** A name that is written out must be one of Osteon's. Any `string` will do, such as a plug-in's `name`. */
export type KnownArtifact<Name extends string> = string extends Name
  ? Name
  : Name extends ArtifactName
    ? Name
    : ArtifactName;
