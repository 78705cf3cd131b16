/**
 * Hand-written TypeScript that travels in a descriptor, for the engine behind Python and for `osteon model`,
 * which cannot import it.
 */
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readText } from "../src/support/files.ts";
import type { ClassesScript, MigrationScript, ModuleScript } from "../src/tree/descriptor.ts";
import { isUsersOwn } from "./output.ts";
import type { ResolvedMigration, ResolvedModel } from "./resolved.ts";

async function toCommonJs(source: string): Promise<string> {
  const { ts } = await import("ts-morph");
  const options = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022, removeComments: true };
  return ts.transpile(source, { ...options, newLine: ts.NewLineKind.LineFeed });
}

export async function migrationScript({
  to,
  file,
  export: name,
}: ResolvedMigration): Promise<MigrationScript> {
  return { to, export: name, script: await toCommonJs(readText(file)) };
}

const RELATIVE_IMPORT = /\brequire\("(\.\.?\/[^"]*)"\)/g;
const RELATIVE_SOURCE = /\bfrom\s*["'](\.\.?\/[^"']*)["']/g;
const GENERATED_CLASSES = /(^|[\\/])typescript[\\/]model(\.[jt]s)?$/;

/**
 * The base layer with all that its mixins import, if a mixin gives the model rules of its own. `manifest`
 * is where paths start, so that the result is the same wherever the sources are.
 */
export async function classesScript(
  model: ResolvedModel,
  manifest: string,
  onFile: (file: string) => void,
): Promise<ClassesScript | undefined> {
  const hasRules = model.base.mixins.some(
    ({ struct, language, file }) => struct === model.root && language === "typescript" && reachesRules(file),
  );
  if (!hasRules) return undefined;
  const { generateBaseLayer } = await import("./typescript/base-layer.ts");
  const classes = generateBaseLayer(model, { path: resolve(manifest), repository: undefined, note: "" });
  const files = [classes.path];
  const modules: ModuleScript[] = [];
  for (const file of files) {
    const script = await (file === classes.path ? toCommonJs(classes.text) : moduleScript(file));
    const imports: Record<string, number> = {};
    for (const [, specifier] of script.matchAll(RELATIVE_IMPORT)) {
      const path = resolve(dirname(file), specifier);
      const imported = isGeneratedClasses(path) ? classes.path : sourceAt(path);
      if (imported === undefined) continue;
      if (!files.includes(imported)) {
        files.push(imported);
        onFile(imported);
      }
      imports[specifier] = files.indexOf(imported);
    }
    modules.push({ script, imports });
  }
  return { root: model.root.names.ts, modules };
}

/** Whether a mixin's file names `checkRules`, or one that it imports does. It is quicker than compiling them. */
function reachesRules(mixin: string): boolean {
  const files = new Set([mixin]);
  for (const file of files) {
    const text = readText(file);
    if (text.includes("checkRules")) return true;
    for (const [, specifier] of text.matchAll(RELATIVE_SOURCE)) {
      const path = resolve(dirname(file), specifier);
      const imported = isGeneratedClasses(path) ? undefined : sourceAt(path);
      if (imported !== undefined) files.add(imported);
    }
  }
  return false;
}

async function moduleScript(file: string): Promise<string> {
  if (!file.endsWith(".json")) return toCommonJs(readText(file));
  return toCommonJs(`export default JSON.parse(${JSON.stringify(readText(file))});`);
}

/** The generated file may be stale, or not there yet. */
function isGeneratedClasses(path: string): boolean {
  const found = sourceAt(path);
  return GENERATED_CLASSES.test(path) && !(found && isUsersOwn(found));
}

function sourceAt(path: string): string | undefined {
  const candidates = [path.replace(/\.(m?)js$/, ".$1ts"), path, `${path}.ts`, resolve(path, "index.ts")];
  return candidates.find(
    (file) => /\.(m?[jt]s|json)$/.test(file) && existsSync(file) && statSync(file).isFile(),
  );
}
