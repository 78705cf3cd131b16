// `osteon generate --package`, with mixins that lie about and import one another.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, generate } from "../../generator/generate.ts";
import { schemaPlan } from "../../generator/jobs.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { attempt, run, scratch } from "../support/programs.ts";
import { cpython, output } from "./support.ts";

const SOURCES = {
  "schema.yml": `version: 3
root_type: Box
definitions: [{ name: Box, type: struct, fields: [{ name: Width, type: uint32_t }] }]`,
  "manifest.yml": `base: [{ struct: Box, python: { file: "my mixins/base/the-area.py", export: Area } }]
project: [{ struct: Box, python: { file: "my mixins/twice.py", export: Twice } }]`,
  "my mixins/base/the-area.py": `\ufeff"""An area."""\r
from __future__ import annotations\r
from model import fields\r
from ..maths import (  # helpers\r
    powers as p,\r
)\r
class Area(fields.Box):\r
    def area(self) -> int: return p.square(self.width)\r\n`,
  "my mixins/maths/__init__.py": "TWO = 2\n",
  "my mixins/maths/powers.py": "from . import TWO\ndef square(x: int) -> int: return x ** TWO\n",
  "my mixins/maths/unused.py": "",
  "my mixins/twice.py": `import os, factors as f, model.fields, sys  # beside it
import units.metric, units.metric as metric
from factors import ONE
from plain import leaf
class Twice(model.Box):
    def twice(self) -> int: return self.area() * f.TWO * ONE * units.metric.M * metric.M * leaf.ONE\n`,
  "my mixins/units/__init__.py": "",
  "my mixins/units/metric.py": "import json\nfrom units.json import M as M\nassert json.dumps(M)\n",
  "my mixins/units/json.py": "from factors import ONE\nM = ONE\n",
  "my mixins/plain/leaf.py": "ONE = 1\n",
  "my mixins/factors.py": "ONE, TWO = 1, 2\n",
  ".gitignore": "out\nacme\n*.py\n",
};
const planIn = (folder, name) =>
  schemaPlan(
    { schema: join(folder, "schema.yml"), manifest: join(folder, "manifest.yml") },
    join(folder, "out"),
    name,
  );

test("pip installs it with all that its mixins import, and it works after the sources have gone", async () => {
  const [folder, site] = [scratch(SOURCES), scratch()];
  await generate(planIn(folder, "acme.boxes"));
  const pip = ["-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--target", site];
  run("python3", [...pip, join(folder, "out/python")]);
  rmSync(folder, { recursive: true });

  const script = "from acme.boxes.project import Box; print(Box.from_yaml('Width: 3').twice())";
  expect(output(cpython(["-c", script], { folders: [site] }))).toBe("18\n");
  expect(
    ["py.typed", "_mixins/maths/unused.py"].map((file) => existsSync(join(site, "acme/boxes", file))),
  ).toEqual([true, false]);
  const alone = cpython(["-S", "-E", "-c", script], { cwd: site });
  expect(alone.stderr).toContain("acme.boxes needs the wheel in Osteon's npm package");
});

test("an edited mixin is drift, a new name leaves nothing behind, and the user can take over pyproject.toml", async () => {
  const folder = scratch(SOURCES);
  const has = (file) => existsSync(join(folder, "out/python", file));
  await generate(planIn(folder, "boxes"));
  await check(planIn(folder, "boxes"));
  cpSync(join(folder, "my mixins/maths/unused.py"), join(folder, "my mixins/maths/powers.py"));
  await expect(check(planIn(folder, "boxes"))).rejects.toThrow(/_mixins.maths.powers.py is out of date/);

  await generate(planIn(folder, undefined));
  expect(["boxes/__init__.py", "pyproject.toml", "model/__init__.py"].map(has)).toEqual([false, false, true]);
  writeFileSync(join(folder, "out/python/pyproject.toml"), "# mine\n");
  await generate(planIn(folder, "crates"));
  expect(["model/__init__.py", "crates/__init__.py"].map(has)).toEqual([false, true]);
  expect(readFileSync(join(folder, "out/python/pyproject.toml"), "utf8")).toBe("# mine\n");
});

test("mypy passes a package that is not shipped too, and knows its fields", async () => {
  const folder = scratch({
    ...SOURCES,
    "out/python/use.py": "import model.project\ntext: str = model.project.Box().width\n",
  });
  await generate(planIn(folder, undefined));
  const env = { ...process.env, MYPYPATH: packagePath("python") };
  const { stdout } = attempt("python3", ["-m", "mypy", "--strict", "use.py"], {
    cwd: join(folder, "out/python"),
    env,
  });
  expect(stdout).toMatch(/^use.py:2: error: Incompatible types.*\nFound 1 error/);
});

test.each(["circuit-boards", "../up", "class", "a..b", "_x", "", "osteon.mine"])(
  "%j is no name for one",
  (name) => {
    expect(() => planIn("nowhere", name)).toThrow(/cannot name a Python package|Osteon's own/);
  },
);
