// The step behind `--with`. It runs before discovery, which then sees the binary as if it had those symbols and types.
import type { Binary } from "../../../generated/typescript/model.ts";
import { declare } from "../../c/declare/index.ts";
import { discoverySteps } from "../../discover/steps.ts";
import type { Platform } from "../../machine/platform.ts";
import type { Features } from "../../match/features.ts";
import type { Stage } from "../../steps/stage.ts";
import { InputError } from "../../support/errors.ts";
import { filesAt } from "./files.ts";
import { requireGiven } from "./given.ts";
import { describeImports, isImported } from "./imports.ts";
import { type Library, type LibraryInputs, libraryOfFile, libraryOfProject, traced } from "./library.ts";
import { featuresOf, nameLinkedCode } from "./linked-code.ts";

interface Context extends LibraryInputs {
  readonly platform: Platform;
  readonly libraries: readonly string[];
  readonly warn: (text: string) => void;
}

export const LIBRARY_STAGE: Stage<Binary, Context> = {
  name: "use-libraries",
  doc: "Takes names, prototypes and types from the files of `--with`. It runs only if there are any.",
  dependencies: ["library-prototypes"],
  run(model, context) {
    const user = new LibraryUser(model, context);
    const files = context.libraries.map((path) => [path, filesAt(path)] as const);
    // Headers come last, since they go by the names that the others give.
    files.sort(([, [a]], [, [b]]) => Number(a?.kind === "header") - Number(b?.kind === "header"));
    for (const [path, parts] of files) {
      const counts = parts.map((file) => {
        if (file.kind === "header") return user.useHeader(file.path, file.text);
        return user.use(
          file.kind === "project"
            ? libraryOfProject(file.path, file.store)
            : libraryOfFile(file.path, context),
        );
      });
      if (!counts.some((count) => count > 0)) context.warn(`${path}: nothing in it was found in the binary`);
    }
    return { changed: true };
  },
};

class LibraryUser {
  /** Those of the binary. What one library has matched has a symbol when the next is tried. */
  private features: Features[] | undefined;
  private withSignatures: Binary | undefined;
  /** The model before any library, for trial runs of discovery. */
  private readonly original: Binary;

  constructor(
    private readonly model: Binary,
    private readonly context: Context,
  ) {
    this.original = model.clone();
  }

  /** Each gives the number of things that it knew. */
  use(library: Library): number {
    const { model } = this;
    const { platform } = this.context;
    const theirs = library.model;
    if (theirs.architecture !== model.architecture || theirs.defaultAbi !== model.defaultAbi)
      throw new InputError(
        `${library.path} is for ${platformName(theirs)}, but the binary is for ${platformName(model)}`,
      );
    const count = describeImports(model, platform, library, () => this.asCalled());
    if (!platform.canLift || (!library.isStatic && isImported(model, library))) return count;
    this.features ??= featuresOf(traced(this.original.clone(), platform));
    const pairs = nameLinkedCode(model, this.features, library);
    const symbols = new Map(pairs.map(({ old, new: own }) => [own, old.symbols]));
    this.features = this.features.map((item) => ({ ...item, symbols: symbols.get(item) ?? item.symbols }));
    return count + pairs.length;
  }

  /** A library's header declares much that a binary does not use, so that is no cause for warnings. */
  useHeader(path: string, text: string): number {
    requireGiven(path);
    const { model } = this;
    const known = new Set(model.typeDefinitions);
    const { types, functions, variables } = declare(model, text, path, () => this.context.platform.image);
    for (const definition of model.typeDefinitions) if (!known.has(definition)) definition.origin = "Library";
    return types + functions + variables;
  }

  private asCalled(): Binary {
    if (this.withSignatures === undefined) {
      this.withSignatures = this.original.clone();
      for (const step of discoverySteps(this.context.platform, { warn() {} })) step.run(this.withSignatures);
    }
    return this.withSignatures;
  }
}

const platformName = ({ architecture, defaultAbi }: Binary): string => `${architecture} (${defaultAbi})`;
