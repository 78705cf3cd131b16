// The package as users get it: packed, and installed outside the checkout in a path with spaces.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { packagePath } from "../src/support/package-path.ts";
import { examplesOf } from "./support/doc-examples.ts";
import { run, scratch } from "./support/programs.ts";

const SCHEMA = `version: 1
root_type: Shelf
definitions:
  - { name: Shelf, type: struct, fields: [{ name: Label, type: string }] }
`;
const TSCONFIG = {
  compilerOptions: {
    strict: true,
    module: "nodenext",
    target: "es2022",
    types: ["node"],
    rewriteRelativeImportExtensions: true,
    outDir: "out",
  },
  include: ["*.ts", "shelf/typescript"],
};

let cwd = "";
let packed = [];
const osteon = (...args) => run(join(cwd, "node_modules/.bin/osteon"), args, { cwd });

beforeAll(() => {
  // Packing builds dist/ again, which other tests are running from, so it happens in a copy.
  const checkout = scratch();
  const skipped = ["node_modules", "dist", "test", "bench"];
  for (const name of readdirSync(packagePath()).filter(
    (each) => !each.startsWith(".") && !skipped.includes(each),
  ))
    cpSync(packagePath(name), join(checkout, name), { recursive: true });
  symlinkSync(packagePath("node_modules"), join(checkout, "node_modules"));
  const [{ filename, files }] = JSON.parse(run("npm", ["pack", "--json"], { cwd: checkout }));
  packed = files.map(({ path }) => path);

  cwd = join(scratch(), "my project");
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  run("npm", ["install", "--prefer-offline", "--no-audit", join(checkout, filename), "@types/node@20"], {
    cwd,
  });
  cpSync(packagePath("examples/inventory-stripped"), join(cwd, "program"));
});

test("it holds no tests, benchmarks or TypeScript sources", () => {
  expect(packed.filter((path) => /^(test|bench|src|scripts)\/|(?<!\.d)\.ts$|\.pyc$/.test(path))).toEqual([]);
});

test("analyze, decompile, declare and run work", () => {
  expect(osteon("analyze", "program")).toContain("program.osteon:");
  expect(osteon("decompile", "program.osteon", "main")).toContain("main(");
  writeFileSync(join(cwd, "types.h"), "struct point { int x, y; };");
  expect(osteon("declare", "program.osteon", "types.h")).toContain("Changed 1 type");
  cpSync(packagePath("examples/padding_holes.py"), join(cwd, "holes.py"));
  expect(osteon("run", "holes.py", packagePath("examples/inventory"))).toContain("supplier");
});

test("a strict TypeScript project compiles against it, with a schema of its own", () => {
  writeFileSync(join(cwd, "shelf.yml"), SCHEMA);
  osteon("generate", "shelf.yml", "-o", "shelf");
  const example = readFileSync(packagePath("examples/list-functions.ts"), "utf8");
  const ownModel =
    'import { Shelf } from "./shelf/typescript/model.ts";\nconsole.log(new Shelf({ label: "top" }).toYaml());\n';
  writeFileSync(join(cwd, "main.ts"), example + ownModel);
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify(TSCONFIG));
  run(process.execPath, [packagePath("node_modules/typescript/bin/tsc")], { cwd });
  expect(run(process.execPath, ["out/main.js", packagePath("examples/inventory")], { cwd })).toMatch(
    /item_value +item \(80 bytes\).*Label: top/s,
  );
});

test("plug-ins and an extension of its schema compile strictly, with no any", () => {
  const source = readFileSync(packagePath("test/project/fixtures/typed-plugins.txt"));
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", noEmit: true };
  const files = {
    ...examplesOf("internals/user-data.md").files,
    "plugins.mts": source,
    "plugins.json": JSON.stringify({ compilerOptions, files: ["plugins.mts"] }),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  osteon("generate", "audit.yml", "--mixins", "mixins.yml", "-o", "audit", "--package", "audit");
  expect(
    run(process.execPath, [packagePath("node_modules/typescript/bin/tsc"), "-p", "plugins.json"], { cwd }),
  ).toBe("");
});

test("its types need no others", () => {
  const source =
    'import { Project } from "osteon/project";\nexport const { model } = await Project.open("program");\n';
  writeFileSync(join(cwd, "alone.mts"), source);
  writeFileSync(
    join(cwd, "alone.json"),
    JSON.stringify({
      compilerOptions: { strict: true, module: "nodenext", types: [], noEmit: true },
      files: ["alone.mts"],
    }),
  );
  expect(
    run(process.execPath, [packagePath("node_modules/typescript/bin/tsc"), "-p", "alone.json"], { cwd }),
  ).toBe("");
});

test("examples/boards generates, installs in a fresh environment, and runs as its README says", () => {
  const [sources, venv, wheels] = ["boards", "venv", "wheels"].map((name) => join(cwd, name));
  const python = join(venv, "bin", "python");
  const [generation, , inTypeScript, inPython] = examplesOf("../examples/boards/README.md").commands;
  cpSync(packagePath("examples/boards"), sources, { recursive: true });
  const options = { cwd: sources, env: { ...process.env, PYTHONPATH: "out/python" } };
  run(join(cwd, "node_modules/.bin/osteon"), generation.line.split(" ").slice(2), options);

  const compilerOptions = { ...TSCONFIG.compilerOptions, outDir: "built" };
  writeFileSync(join(sources, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  run(process.execPath, [packagePath("node_modules/typescript/bin/tsc")], options);
  expect(run(process.execPath, ["built/main.js", "blinker.yml"], options)).toBe(inTypeScript.output);

  const pip = (...args) => run("python3", ["-m", "pip", "--quiet", ...args], { cwd });
  pip(
    "wheel",
    "--no-index",
    "--no-build-isolation",
    "-w",
    wheels,
    "node_modules/osteon/python",
    "boards/out/python",
  );
  run("python3", ["-m", "venv", "--without-pip", venv]);
  pip("--python", python, "install", "--no-index", "--find-links", wheels, "osteon", "boards");
  for (const file of ["edit.py", "steps/measure.py", "blinker.yml"])
    cpSync(join(sources, file), join(cwd, "user", file));
  rmSync(sources, { recursive: true });

  const asUser = { cwd: join(cwd, "user") };
  expect(run(python, ["edit.py", "blinker.yml"], asUser)).toBe(inPython.output);
  const checked = ["-p", "boards", "-m", "edit", "-m", "steps.measure"];
  const mypy = ["-m", "mypy", "--strict", "--python-executable", python, ...checked];
  expect(run("python3", mypy, asUser)).toMatch(/^Success/);
});
