import { readText } from "../src/support/files.ts";
import { NO_ADDITIONS, readManifest } from "./manifest.ts";
import type { ResolvedModel } from "./resolved.ts";
import { describeSchema } from "./schema/describe.ts";
import { resolveSchema } from "./schema/resolve.ts";

export interface SchemaFiles {
  readonly schema: string;
  readonly manifest?: string | undefined;
  /** Outside types, taken as strings. */
  readonly externals?: readonly string[];
}

/** Reads and checks a schema and its manifest. */
export async function loadModel({ schema: file, manifest, externals }: SchemaFiles): Promise<ResolvedModel> {
  const schema = resolveSchema(readText(file), file, externals);
  const additions = manifest === undefined ? NO_ADDITIONS : readManifest(manifest, schema);
  const descriptor = describeSchema(schema);
  return { ...schema, ...additions, descriptor };
}
