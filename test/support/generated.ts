import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { generate } from "../../generator/generate.ts";
import { schemaPlan } from "../../generator/jobs.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { scratch } from "./programs.ts";

export const CONFORMANCE_SCHEMA = packagePath("test/conformance/fixtures/schema.yml");

/** A user's project that has Osteon installed and holds `files`. */
export function userProject(files = {}) {
  const folder = scratch({ "package.json": '{ "type": "module" }', ...files });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(packagePath(), join(folder, "node_modules", "osteon"));
  return folder;
}

/** Generates a project's schema.yml, with its manifest.yml if `files` has one, into its folder `out`. */
export async function generatedProject(files = { "schema.yml": readFileSync(CONFORMANCE_SCHEMA) }) {
  const folder = userProject(files);
  const manifest = files["manifest.yml"] === undefined ? undefined : join(folder, "manifest.yml");
  await generate(schemaPlan({ schema: join(folder, "schema.yml"), manifest }, join(folder, "out")));
  return folder;
}

/** Imports a module of a user's project, together with the runtime that it stands on, as `tree`. */
export async function importBundled(folder, file = "out/typescript/model.ts") {
  const { build } = await import("esbuild");
  const outfile = join(folder, `bundle-${file.replace(/\W/g, "-")}.mjs`);
  await build({
    stdin: {
      contents: `export * from "./${file}"; export * as tree from "osteon/tree";`,
      resolveDir: folder,
    },
    alias: { "osteon/tree": packagePath("src/tree/index.ts") },
    bundle: true,
    format: "esm",
    outfile,
  });
  return import(outfile);
}
