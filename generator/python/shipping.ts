/** What makes a generated package one that pip installs: its project file, and copies of its mixins. */
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { InputError } from "../../src/support/errors.ts";
import { readText } from "../../src/support/files.ts";
import { isUsersOwn, MARK } from "../output.ts";
import type { GeneratedFile, ResolvedModel } from "../resolved.ts";
import { PYTHON_KEYWORDS } from "./reserved.ts";

export const PROJECT_FILE = "pyproject.toml";
const MIXINS_PACKAGE = "_mixins";
const INIT = "__init__.py";
const RELATIVE_IMPORT =
  /(?:^|;)[ \t]*from[ \t]+(\.+)([\w.]*)[ \t]+import\b[ \t]*(\([^)]*\)|(?:\\\n|[^;\n])*)/gm;

/** Throws unless both Python and pip can take the name. It may have dots, as in `acme.boards`. */
export function checkPackageName(name: string): void {
  const parts = name.split(".");
  if (
    !/^[A-Za-z]\w*(\.[A-Za-z]\w*)*(?<!_)$/.test(name) ||
    parts.some((part) => PYTHON_KEYWORDS.includes(part))
  )
    throw new InputError(
      `${JSON.stringify(name)} cannot name a Python package: use letters, digits and inner _, as in circuit_boards, and no keyword`,
    );
  if (parts[0].toLowerCase() === "osteon")
    throw new InputError("the package osteon is Osteon's own; choose another name");
}

/** What an earlier run made for pip in a folder: the project file, and the package that it names. */
export function shippedIn(folder: string): string[] {
  const file = join(folder, PROJECT_FILE);
  if (!existsSync(file) || isUsersOwn(file)) return [];
  const included = /^only-include = \["(\w[\w/]*)"\]/m.exec(readText(file))?.[1];
  return included ? [file, join(folder, included)] : [file];
}

/** The files that one imports relatively. A name after `import` may be a module too. */
function importedBy(file: string, text: string): string[] {
  return [...text.matchAll(RELATIVE_IMPORT)].flatMap(([, dots, module, names]) => {
    const start = join(dirname(file), "../".repeat(dots.length - 1));
    const steps = module.split(".").filter(Boolean);
    const members = names.replace(/#.*|\bas\s+\w+/g, "").match(/\w+/g) ?? [];
    const modules = [
      ...steps.map((_, at) => join(start, ...steps.slice(0, at + 1))),
      ...members.map((member) => join(start, ...steps, member)),
    ];
    const candidates = modules.flatMap((path) => [`${path}.py`, join(path, INIT)]);
    return [...candidates, ...(steps.length === 0 ? [join(start, INIT)] : [])].filter(existsSync);
  });
}

/** One item of an `import` statement, as in `a.b as c`. */
interface Imported {
  readonly module: string;
  readonly alias: string | undefined;
}

/** Gives the items of each `import` statement to `respell`, which may put a statement in the place of one. */
function withImports(text: string, respell: (item: Imported) => string | undefined): string {
  return text.replace(/((?:^|;)[ \t]*)import[ \t]+([\w., \t]*\w)/gm, (all, start, list: string) => {
    const items = list.split(",").map((item) => item.trim());
    const statements = items.map((item) => {
      const [module, alias] = item.split(/\s+as\s+/);
      return respell({ module, alias });
    });
    if (!statements.some(Boolean)) return all;
    return start + items.map((item, at) => statements[at] ?? `import ${item}`).join("; ");
  });
}

/** Imports of helpers become relative. `dotsTo` gives the dots that lead to a helper's module, and nothing for another. */
function withRelativeImports(text: string, dotsTo: (module: string) => string | undefined): string {
  const relativeFrom = text.replace(
    /^([ \t]*from[ \t]+)(\w[\w.]*)(?=[ \t]+import\b[ \t(\n]*(\w*))/gm,
    (_, start, module, member) => `${start}${dotsTo(`${module}.${member}`) ?? ""}${module}`,
  );
  return withImports(relativeFrom, ({ module, alias }) => {
    const dots = dotsTo(module);
    if (dots === undefined) return undefined;
    const steps = module.split(".");
    const last = `from ${dots}${steps.slice(0, -1).join(".")} import ${steps.at(-1)}`;
    if (alias) return `${last} as ${alias}`;
    // `import a.b` loads `b`, but binds `a`.
    return steps.length === 1 ? last : `from ${dots} import ${steps[0]}; ${last} as _${steps.join("_")}`;
  });
}

/** A mixin may call its package `model`, as it must when the package has no name of its own. */
function withPackageName(text: string, name: string): string {
  if (name === "model") return text;
  const renamedFrom = text.replace(/^([ \t]*from[ \t]+)model(?=[. \t][\w. \t]*\bimport\b)/gm, `$1${name}`);
  return withImports(renamedFrom, ({ module, alias }) => {
    if (!/^model\b/.test(module)) return undefined;
    const spelled = name + module.slice("model".length);
    if (alias) return `import ${spelled} as ${alias}`;
    return module === "model" ? `import ${name} as model` : `import ${name} as model, ${spelled}`;
  });
}

/** Spells a folder's or a file's name as a module's. One that an import can already spell stays as it is. */
function moduleName(step: string): string {
  const name = step.replace(/\W|^\d/gu, (character) => `_${character.codePointAt(0)?.toString(16)}_`);
  return PYTHON_KEYWORDS.includes(name) ? `${name}_` : name;
}

/** The mixins' files, with the modules that they import from beside them, as they lie in the package's `_mixins`. */
export class ShippedMixins {
  readonly #texts = new Map<string, string>();
  /** The deepest folder that holds them all. */
  readonly #top: string = "";

  constructor(
    { base, project }: ResolvedModel,
    private readonly packageName: string,
  ) {
    const mixins = [...base.mixins, ...(project?.mixins ?? [])];
    const mixinFiles = mixins.filter(({ language }) => language === "python").map(({ file }) => file);
    const installed = ["osteon", "model", packageName.split(".")[0]];
    const mixinFolders = mixinFiles.map((file) => dirname(file)).sort((a, b) => b.length - a.length);
    const files = new Set(mixinFiles);
    for (const file of files) {
      // A mixin's file is named after its struct, so `import struct` beside `struct.py` means the library's.
      const isHelper = (path: string): boolean =>
        existsSync(path) && path !== file && !mixinFiles.includes(path);
      // A module of a helper package names others as the mixin does: from the mixin's folder.
      const folder = mixinFiles.includes(file)
        ? dirname(file)
        : (mixinFolders.find((each) => file.startsWith(each + sep)) ?? dirname(file));
      const dotsTo = (module: string): string | undefined => {
        const steps = module.split(".");
        const paths = steps.map((_, at) => join(folder, ...steps.slice(0, at + 1)));
        const isBeside = paths.some((path) => isHelper(`${path}.py`) || isHelper(join(path, INIT)));
        return isBeside && !installed.includes(steps[0])
          ? ".".repeat(relative(folder, file).split(sep).length)
          : undefined;
      };
      const text = withRelativeImports(readText(file).replaceAll("\r\n", "\n"), dotsTo);
      this.#texts.set(file, text);
      for (const imported of importedBy(file, text)) files.add(imported);
    }
    // An import may climb higher than any file lies, and come down again.
    const folders = [...this.#texts].flatMap(([file, text]) => [
      dirname(file),
      ...Array.from(text.matchAll(RELATIVE_IMPORT), ([, dots]) => join(file, "../".repeat(dots.length))),
    ]);
    for (const folder of folders) {
      this.#top ||= folder;
      while (relative(this.#top, folder).split(sep)[0] === "..") this.#top = dirname(this.#top);
    }
  }

  get sources(): string[] {
    return [...this.#texts.keys()];
  }

  /** The import by which a module at the top of the package reaches a mixin's file. */
  moduleOf(file: string): string {
    return ["", ...this.#stepsTo(file).filter((step) => step !== "__init__")].join(".");
  }

  files(packageFolder: string): GeneratedFile[] {
    const files = new Map<string, string>();
    for (const [file, text] of this.#texts) {
      const steps = this.#stepsTo(file);
      for (let depth = 1; depth < steps.length; depth++) {
        const marker = join(packageFolder, ...steps.slice(0, depth), INIT);
        if (!files.has(marker)) files.set(marker, `# ${MARK}. Do not edit.\n`);
      }
      const note = `# ${MARK}: a copy of ${basename(file).replace(/[^\w.-]/g, "_")}. Edit the original.\n`;
      files.set(`${join(packageFolder, ...steps)}.py`, note + withPackageName(text, this.packageName));
    }
    return Array.from(files, ([path, text]) => ({ path, text }));
  }

  #stepsTo(file: string): string[] {
    return [MIXINS_PACKAGE, ...relative(this.#top, file).replace(/\.py$/, "").split(sep).map(moduleName)];
  }
}
