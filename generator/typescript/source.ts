/** What the TypeScript files of both layers share: comments, imports and printing. */
import { dirname, join, relative, sep } from "node:path";
import {
  type ImportDeclarationStructure,
  IndentationText,
  type JSDocStructure,
  Project,
  type StatementStructures,
  StructureKind,
} from "ts-morph";
import type { GeneratedFile } from "../resolved.ts";

export type Statement = string | StatementStructures;

/** Where a layer's file goes, and how it reaches the runtime. */
export interface Destination {
  readonly path: string;
  /** The root of Osteon's sources, if the file is part of them. */
  readonly repository: string | undefined;
  /** The comment at its top. */
  readonly note: string;
}

const COMMENT_WIDTH = 100;

/** A doc comment that no text can break out of, or turn into a tag that tools obey. */
export function docs(text: string, deprecated?: string): JSDocStructure[] {
  if (text === "" && deprecated === undefined) return [];
  const tags = deprecated === undefined ? [] : [`@deprecated ${commentText(deprecated)}`.trim()];
  const parts = [...(text === "" ? [] : [commentText(text)]), ...tags];
  return [{ kind: StructureKind.JSDoc, description: parts.join("\n") }];
}

function commentText(text: string): string {
  const lines = text
    .replaceAll("*/", "*\\/")
    .replace(/(^|[\s{])@/g, "$1\\@")
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .flatMap(
      (line) =>
        line
          .replace(/\p{Cc}/gu, " ")
          .replace(/^([*/])/, "\\$1")
          .match(WRAPPED) ?? [""],
    );
  return lines.map((line) => line.trim()).join("\n");
}

const WRAPPED = new RegExp(`\\S.{0,${COMMENT_WIDTH - 1}}(?=\\s+[^\\s*/]|\\s*$)|\\S.*`, "g");

/** How a generated file imports a TypeScript file. Elsewhere than here, `.js` is what any `tsc` accepts. */
export function specifier({ path, repository }: Destination, file: string): string {
  const steps = relative(dirname(path), file).split(sep).join("/");
  const spelled = repository ? steps : steps.replace(/\.ts$/, ".js");
  return spelled.startsWith("../") ? spelled : `./${spelled}`;
}

/** Collects a file's imports of hand-written functions, each under a name that no schema can take. */
export class Imports {
  private readonly destination: Destination;
  private readonly aliases = new Map<string, Map<string, string>>();
  private readonly taken = new Set<string>();

  constructor(destination: Destination) {
    this.destination = destination;
  }

  /** The local name of an export. */
  of({ file, export: name }: { file: string; export: string }): string {
    const aliases = this.aliases.get(file) ?? new Map<string, string>();
    let alias = aliases.get(name);
    if (alias === undefined) {
      alias = this.taken.has(`$${name}`) ? `$${name}$${this.taken.size}` : `$${name}`;
      this.taken.add(alias);
      this.aliases.set(file, aliases.set(name, alias));
    }
    return alias;
  }

  declarations(): ImportDeclarationStructure[] {
    const { destination } = this;
    const { repository } = destination;
    const kind = StructureKind.ImportDeclaration;
    return [
      {
        kind,
        namespaceImport: "$",
        moduleSpecifier: repository
          ? specifier(destination, join(repository, "src/tree/index.ts"))
          : "osteon/tree",
      },
      ...Array.from(
        this.aliases,
        ([file, aliases]): ImportDeclarationStructure => ({
          kind,
          namedImports: Array.from(aliases, ([name, alias]) => ({ name, alias })),
          moduleSpecifier: specifier(destination, file),
        }),
      ),
    ];
  }
}

/** Prints the statements in one batch, which ts-morph does ten times faster than one by one. */
export function print({ path, note }: Destination, statements: readonly Statement[]): GeneratedFile {
  const project = new Project({
    useInMemoryFileSystem: true,
    skipLoadingLibFiles: true,
    manipulationSettings: { indentationText: IndentationText.TwoSpaces },
  });
  const text = project.createSourceFile("generated.ts", { statements: [...statements] }).getFullText();
  return { path, text: `// ${note}\n${text}` };
}
