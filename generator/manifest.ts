/** The manifest: which export of which file goes into which struct and layer, and what migrates files. */
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readText } from "../src/support/files.ts";
import { didYouMean } from "../src/support/suggest.ts";
import { type Located, Mistakes, parseLocated } from "./document.ts";

import { memberNames } from "./names.ts";
import type {
  ResolvedAccessor,
  ResolvedMigration,
  ResolvedMixin,
  ResolvedModel,
  ResolvedSchema,
  ResolvedStruct,
} from "./resolved.ts";
import { readDoc } from "./schema/definitions.ts";

type Language = ResolvedMixin["language"];
export type Additions = Pick<ResolvedModel, "base" | "project" | "migrations">;

/** Where the manifest's paths start, and who hears of each file that they name. */
interface Folder {
  readonly path: string;
  onFile(file: string): void;
}

/** These only check the manifest's entries: what is mixed in is never found by reading source. */
const DECLARATIONS = { typescript: /^[ \t]*export\s+function\s+(\w+)/gm, python: /^class\s+(\w+)/gm };
const VALUE_IMPORT = /^[ \t]*import\s+(?!type\b)/m;

export const NO_ADDITIONS: Additions = {
  base: { mixins: [], accessors: [] },
  project: undefined,
  migrations: [],
};

/** Reads a manifest, whose paths are relative to it, and reports every wrong entry at once. */
export function readManifest(file: string, schema: ResolvedSchema, onFile: Folder["onFile"]): Additions {
  onFile(file);
  const mistakes = new Mistakes();
  const folder = { path: dirname(file), onFile };
  const entries = parseLocated(readText(file), file, mistakes).mapping(
    [],
    ["base", "project", "artifacts", "migrations"],
  );
  const base = { mixins: readMixins(entries.base, folder, schema), accessors: [] };
  const table = entries.artifacts && fileAt(entries.artifacts, folder);
  const accessors = table ? readAccessors(parseLocated(readText(table), table, mistakes), schema) : [];
  const project = entries.project && { mixins: readMixins(entries.project, folder, schema), accessors };
  if (!entries.project) entries.artifacts?.report('artifacts need a "project" layer, whose mixins make them');
  const migrations = readMigrations(entries.migrations, folder, schema);
  mistakes.throwIfAny();
  return { base, project, migrations };
}

function fileAt(at: Located, folder: Folder): string | undefined {
  const name = at.text();
  if (name === undefined) return undefined;
  const path = resolve(folder.path, name);
  if (!name.includes("\0")) folder.onFile(path);
  return existsSync(path) && statSync(path).isFile() ? path : at.report(`there is no file ${path}`);
}

function structAt(at: Located | undefined, { structs }: ResolvedSchema): ResolvedStruct | undefined {
  const name = at?.text();
  if (name === undefined) return undefined;
  const struct = structs.find(({ names }) => names.wire === name);
  const hint = (): string =>
    didYouMean(
      name,
      structs.map(({ names }) => names.wire),
    );
  return struct ?? at?.report(`the schema has no struct ${JSON.stringify(name)}${hint()}`);
}

function exportAt(
  entries: { file?: Located; export?: Located },
  folder: Folder,
  language: Language,
): { file: string; export: string } | undefined {
  const file = entries.file && fileAt(entries.file, folder);
  const name = entries.export?.text();
  if (file === undefined || name === undefined) return undefined;
  const [extension, what] = language === "python" ? [".py", "class"] : [".ts", "exported function"];
  if (!file.endsWith(extension)) return entries.file?.report(`this must be a ${extension} file`);
  const offered = Array.from(readText(file).matchAll(DECLARATIONS[language]), ([, declared]) => declared);
  if (offered.includes(name)) return { file, export: name };
  return entries.export?.report(
    `${file} declares no ${what} ${JSON.stringify(name)}${didYouMean(name, offered)}`,
  );
}

function readMixins(layer: Located | undefined, folder: Folder, schema: ResolvedSchema): ResolvedMixin[] {
  const mixins: ResolvedMixin[] = [];
  for (const at of layer?.list() ?? []) {
    const entries = at.mapping(["struct"], ["typescript", "python"]);
    const struct = structAt(entries.struct, schema);
    if (!entries.typescript && !entries.python) at.report('a mixin needs "typescript", "python" or both');
    for (const language of ["typescript", "python"] as const) {
      const source = entries[language]?.mapping(["file", "export"], []);
      const found = source && exportAt(source, folder, language);
      if (!struct || !found) continue;
      if (
        mixins.some(
          (other) => other.struct === struct && other.file === found.file && other.export === found.export,
        )
      )
        entries[language]?.report(`${found.export} is already mixed into ${struct.names.wire}`);
      else mixins.push({ struct, language, ...found });
    }
  }
  return mixins;
}

function readMigrations(
  list: Located | undefined,
  folder: Folder,
  { version }: ResolvedSchema,
): ResolvedMigration[] {
  const migrations = new Map<number, ResolvedMigration>();
  for (const at of list?.list() ?? []) {
    const entries = at.mapping(["to", "file", "export"], []);
    const to = entries.to?.count(2);
    const found = exportAt(entries, folder, "typescript");
    if (found && VALUE_IMPORT.test(readText(found.file)))
      entries.file?.report("a migration travels inside the Python package, so it can import only types");
    if (to === undefined) continue;
    if (to > version) entries.to?.report(`the schema is only at version ${version}`);
    else if (migrations.has(to)) entries.to?.report(`there is already a migration to version ${to}`);
    else if (found) migrations.set(to, { to, ...found });
  }
  return [...migrations.values()].sort((a, b) => a.to - b.to);
}

/** The table's other columns belong to whoever makes the artifacts, and are not read here. */
function readAccessors(table: Located, schema: ResolvedSchema): ResolvedAccessor[] {
  const accessors: ResolvedAccessor[] = [];
  for (const at of table.mapping(["artifacts"], []).artifacts?.list() ?? []) {
    const wire = at.peek("name")?.text() ?? "";
    if (!/^[a-z]\w*(-\w+)*$/.test(wire))
      at.report("an artifact needs a name in lower case, such as call-graph");
    for (const structName of at.peek("on")?.list() ?? []) {
      const struct = structAt(structName, schema);
      if (struct === undefined || at.peek("mixinOn")?.text() === struct.names.wire) continue;
      const plain = memberNames(wire);
      const isTaken = struct.concrete.some(({ fields }) => fields.some(({ names }) => names.ts === plain.ts));
      const names = isTaken ? { ...memberNames(`${wire}-artifact`), wire } : plain;
      accessors.push({ struct, names, doc: readDoc(at.peek("doc")) });
    }
  }
  return accessors;
}
