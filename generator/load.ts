import { readText } from "../src/support/files.ts";
import { extensionLayers } from "./extension/layers.ts";
import { NO_ADDITIONS, readManifest } from "./manifest.ts";
import type { ResolvedModel } from "./resolved.ts";
import { describeSchema } from "./schema/describe.ts";
import { resolveSchema } from "./schema/resolve.ts";
import { classesScript, migrationScript } from "./scripts.ts";

export interface SchemaFiles {
  readonly schema: string;
  readonly manifest?: string | undefined;
  /** Outside types, taken as strings. */
  readonly externals?: readonly string[];
  /** Whether it is one of Osteon's own, whose classes the engine has. */
  readonly isBuiltIn?: boolean;
}

/** Reads and checks a schema and its manifest. `onFile` hears of each file that the result depends on. */
export async function loadModel(
  files: SchemaFiles,
  onFile: (file: string) => void = () => {},
): Promise<ResolvedModel> {
  onFile(files.schema);
  const schema = resolveSchema(readText(files.schema), files.schema, files.externals, onFile);
  const listed = files.manifest === undefined ? NO_ADDITIONS : readManifest(files.manifest, schema, onFile);
  const additions = schema.extension
    ? extensionLayers(schema.extension, listed, String(files.manifest))
    : listed;
  const migrations =
    additions.migrations.length > 0
      ? await Promise.all(additions.migrations.map(migrationScript))
      : undefined;
  const model = { ...schema, ...additions, descriptor: { ...describeSchema(schema), migrations } };
  if (files.manifest === undefined || files.isBuiltIn) return model;
  const classes = await classesScript(model, files.manifest, onFile);
  return { ...model, descriptor: { ...model.descriptor, classes } };
}
