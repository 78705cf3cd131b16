// Builds dist/: bundles for a quick start, and type declarations unless `--no-types` is given.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const entryPoints = {
  osteon: "src/cli/main.ts",
  tree: "src/tree/index.ts",
  store: "src/store/index.ts",
  steps: "src/steps/index.ts",
  model: "generated/typescript/model.ts",
  project: "src/project/index.ts",
  plugins: "src/project/plugins/index.ts",
  "project-model": "generated/typescript/project-model.ts",
};
// Every other schema is imported by its name, as in `osteon/cfg`.
for (const file of readdirSync("generated/typescript"))
  if (!Object.values(entryPoints).includes(`generated/typescript/${file}`))
    entryPoints[`schemas/${basename(file, ".ts")}`] = `generated/typescript/${file}`;
// A module named `x.entry.ts` starts a thread or a process, and becomes `dist/x.js`.
for (const folder of ["src", "python"].filter(existsSync))
  for (const file of readdirSync(folder, { recursive: true })) {
    const name = /([^/\\]+)\.entry\.ts$/.exec(file)?.[1];
    if (name) entryPoints[name] = `${folder}/${file}`;
  }

const withTypes = !process.argv.includes("--no-types");
for (const name of existsSync("dist") ? readdirSync("dist") : [])
  if (withTypes || name !== "types") rmSync(`dist/${name}`, { recursive: true });
await build({
  entryPoints: Object.fromEntries(Object.entries(entryPoints).filter(([, file]) => existsSync(file))),
  absWorkingDir: process.cwd(),
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  logLevel: "warning",
});
// The page's script and styles run in a browser, and are copied into each report and into the workbench.
await build({
  entryPoints: { "page-script": "src/page/browser/main.tsx", "page-style": "src/page/browser/style.css" },
  absWorkingDir: process.cwd(),
  outdir: "dist",
  bundle: true,
  minify: true,
  target: "es2023",
  logLevel: "warning",
});
if (withTypes) execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
