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
    ({ struct, language, file }) =>
      struct === model.root && language === "typescript" && readText(file).includes("checkRules"),
  );
  if (!hasRules) return undefined;
  const { generateBaseLayer } = await import("./typescript/base-layer.ts");
  const classes = generateBaseLayer(model, { path: resolve(manifest), repository: undefined, note: "" });
  const files = [classes.path];
  const modules: ModuleScript[] = [];
  for (const file of files) {
    const script = await toCommonJs(file === classes.path ? classes.text : readText(file));
    const imports: Record<string, number> = {};
    for (const [, specifier] of script.matchAll(RELATIVE_IMPORT)) {
      const path = resolve(dirname(file), specifier);
      const found = sourceAt(path);
      // The generated file may be stale, or not there yet.
      const imported = GENERATED_CLASSES.test(path) && !(found && isUsersOwn(found)) ? classes.path : found;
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

function sourceAt(path: string): string | undefined {
  const candidates = [path.replace(/\.(m?)js$/, ".$1ts"), path, `${path}.ts`, resolve(path, "index.ts")];
  return candidates.find((file) => /\.m?[jt]s$/.test(file) && existsSync(file) && statSync(file).isFile());
}
