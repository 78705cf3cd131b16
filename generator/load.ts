import { readText } from "../src/support/files.ts";
import type { MigrationScript } from "../src/tree/descriptor.ts";
import { NO_ADDITIONS, readManifest } from "./manifest.ts";
import type { ResolvedMigration, ResolvedModel } from "./resolved.ts";
import { describeSchema } from "./schema/describe.ts";
import { resolveSchema } from "./schema/resolve.ts";

export interface SchemaFiles {
  readonly schema: string;
  readonly manifest?: string | undefined;
  /** Outside types, taken as strings. */
  readonly externals?: readonly string[];
}

/** Reads and checks a schema and its manifest. `onFile` hears of each file that the result depends on. */
export async function loadModel(
  files: SchemaFiles,
  onFile: (file: string) => void = () => {},
): Promise<ResolvedModel> {
  onFile(files.schema);
  const schema = resolveSchema(readText(files.schema), files.schema, files.externals, onFile);
  const additions =
    files.manifest === undefined ? NO_ADDITIONS : readManifest(files.manifest, schema, onFile);
  const migrations =
    additions.migrations.length > 0 ? await Promise.all(additions.migrations.map(scriptOf)) : undefined;
  return { ...schema, ...additions, descriptor: { ...describeSchema(schema), migrations } };
}

async function scriptOf({ to, file, export: name }: ResolvedMigration): Promise<MigrationScript> {
  const { ts } = await import("ts-morph");
  const options = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022, removeComments: true };
  return {
    to,
    export: name,
    script: ts.transpile(readText(file), { ...options, newLine: ts.NewLineKind.LineFeed }),
  };
}
