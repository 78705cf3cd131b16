import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generate } from "../../generator/generate.ts";
import { schemaPlan } from "../../generator/jobs.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { attempt, scratch } from "./programs.ts";

export const CONFORMANCE_SCHEMA = packagePath("test/conformance/fixtures/schema.yml");
export const CONFORMANCE_FILES = {
  "schema.yml": readFileSync(CONFORMANCE_SCHEMA),
  "parts.yml": readFileSync(join(CONFORMANCE_SCHEMA, "..", "parts.yml")),
};

/** A user's project that has Osteon installed and holds `files`. */
export function userProject(files = {}) {
  const folder = scratch({ "package.json": '{ "type": "module" }', ...files });
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(packagePath(), join(folder, "node_modules", "osteon"));
  return folder;
}

/** Generates a project's schema.yml, with its manifest.yml if `files` has one, into its folder `out`. */
export async function generatedProject(files = CONFORMANCE_FILES) {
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

/** Runs `tsc --strict` on a user's project, against Osteon's sources, and gives `file:line` for each error. */
export function typeScriptErrors(folder) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    target: "es2023",
    module: "nodenext",
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    types: ["node"],
    typeRoots: [packagePath("node_modules/@types")],
    paths: {
      "osteon/tree": [packagePath("src/tree/index.ts")],
      "osteon/store": [packagePath("src/store/index.ts")],
      "osteon/model": [packagePath("generated/typescript/model.ts")],
      "osteon/project/model": [packagePath("generated/typescript/project-model.ts")],
    },
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  const { stdout } = attempt(process.execPath, [packagePath("node_modules/typescript/bin/tsc")], {
    cwd: folder,
  });
  return stdout
    .split("\n")
    .flatMap((line) => (/^\S/.test(line) ? [line.replace(/\((\d+),\d+\).*/, ":$1")] : []));
}

/** The places in a file that carry the comment `wrong`. */
export const wrongLines = (name, text) =>
  text.split("\n").flatMap((line, at) => (/(#|\/\/) wrong$/.test(line) ? [`${name}:${at + 1}`] : []));
