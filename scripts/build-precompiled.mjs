// The command line and the packages that it starts with, as one script: see src/cli/precompiled.ts.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const iced = {
  name: "iced",
  setup({ onLoad }) {
    // The sources hide it from bundlers so that it loads late. In a script, a plain `require` is as late.
    onLoad({ filter: /flow[/\\]iced\.ts$/ }, () => ({
      contents: 'let library; export const iced = () => (library ??= require("iced-x86"));',
    }));
    // The names of its 5,000 encodings, which Osteon never reads, are half of its time to load.
    onLoad({ filter: /iced_x86\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(
        /^module\.exports\.Code = Object\.freeze\(\{.*?^[^\n]*\}\);$/ms,
        "",
      ),
    }));
  },
};

function licenceOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split("/").pop()}\n\n${readFileSync(`${folder}/${file}`, "utf8")}`;
}

export async function buildPrecompiled(plugins) {
  const { metafile } = await build({
    entryPoints: { precompiled: "src/cli/program.ts" },
    absWorkingDir: process.cwd(),
    outdir: "dist",
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    // Only the commands that this build does not serve import these.
    external: ["./generator/*", "./python/host/*"],
    plugins: [iced, ...plugins],
    // iced alone uses `__dirname`, to find its WebAssembly.
    define: { "import.meta.url": "scriptPath", __dirname: "icedFolder" },
    banner: {
      js: `(function (require, scriptPath) { "use strict";
const module = {}, icedFolder = require("node:path").dirname(require.resolve("iced-x86"));`,
    },
    footer: { js: "return module.exports; })" },
    minifyWhitespace: true,
    minifySyntax: true,
    metafile: true,
    logLevel: "warning",
  });
  const packages = Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/[^/]+/.exec(file) ?? []);
  writeFileSync("dist/precompiled-licences.txt", [...new Set(packages)].map(licenceOf).join("\n\n"));
}
