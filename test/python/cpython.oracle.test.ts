import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { packagePath } from "../../src/support/package-path.ts";
import { examplesOf } from "../support/doc-examples.ts";
import { attempt, osteon, run, scratch } from "../support/programs.ts";
import { example, INVENTORY, testBinding } from "./binding.ts";
import { checkoutEnvironment, cpython, output, pyodide, typeErrors } from "./support.ts";

testBinding(cpython);

const OPEN = `
import os, signal, sys
from osteon import _engine
from osteon.errors import EngineError
from osteon.model import Binary
from osteon.project import Project
project = Project.open(sys.argv[1])
engine = _engine.current()._process.pid
`;
const script = (code) => output(cpython(["-W", "error::ResourceWarning", "-c", OPEN + code, INVENTORY]));

function isRunning(pid) {
  return /^[^Z]/.test(attempt("ps", ["-o", "stat=", "-p", String(pid)]).stdout.trim());
}

test("a script prints the same in both Pythons", () => {
  const args = [example("padding_holes.py"), INVENTORY];
  expect(output(cpython(args))).toContain("struct item");
  expect(output(cpython(args))).toBe(output(pyodide(args)));
});

describe("the engine", () => {
  test("ends with Python", () => {
    expect(isRunning(script("print(engine)").trim())).toBe(false);
  });

  test("ends when Python is killed in the middle of a call", async () => {
    const pipe = join(scratch(), "pipe");
    run("mkfifo", [pipe]);
    const code = `${OPEN}print(engine, flush=True)\nsignal.setitimer(signal.ITIMER_REAL, 0.3)\nBinary.load(sys.argv[2])`;
    const child = spawn("python3", ["-c", code, INVENTORY, pipe], { env: checkoutEnvironment() });
    const pid = Number((await once(child.stdout, "data"))[0]);
    await once(child, "exit");
    await vi.waitFor(() => expect(isRunning(pid)).toBe(false), { timeout: 60_000 });
  });

  test("raises when it has died, and then starts again", () => {
    const code = `
os.kill(engine, signal.SIGKILL)
for _ in range(2):
    try: project.model.functions
    except EngineError as error: print(error)
print(Binary().to_yaml(), end="")`;
    expect(script(code)).toMatch(/^the engine died \(signal 9\).*\n.*open the model again\nVersion: \d+\n$/);
  });

  test("outlives a Ctrl-C in the middle of a call, with the edits", () => {
    const code = `
import tempfile
function = project.model.functions.named("main")
function.name = "edited"
signal.signal(signal.SIGALRM, signal.default_int_handler)
with tempfile.TemporaryDirectory() as folder:
    os.mkfifo(pipe := folder + "/pipe")
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try: Binary.load(pipe)
    except KeyboardInterrupt: open(pipe, "w").close()
print("edited(" in function.header().text)`;
    expect(script(code)).toBe("True\n");
  });

  test("serves threads and forked processes", () => {
    const code = `
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
def header(position): return project.model.functions[position].header().text
def commit():
    try: project.commit()
    except EngineError as error: return str(error)
project.model.functions.named("main").name = "edited"
with multiprocessing.get_context("fork").Pool(2) as pool:
    forked, refusal = pool.map(header, range(20)), pool.apply(commit)
with ThreadPoolExecutor(4) as threads:
    threaded = list(threads.map(header, range(20)))
print(forked == threaded == [header(n) for n in range(20)], "edited(" in "".join(forked), commit(), refusal)`;
    expect(script(code)).toMatch(/^True True None this project was opened by another process/);
  });
});

test("the wheel works in a fresh environment, typed, and finds the engine or says how to get it", () => {
  const folder = scratch({
    "my project/typed_plugins.py": readFileSync(packagePath("test/python/fixtures/typed_plugins.py")),
    "my project/opaque_predicates.py": readFileSync(example("opaque_predicates.py")),
    "my project/xored_strings.py": readFileSync(example("xored_strings.py")),
    ...examplesOf("internals/user-data.md").files,
    "my project/use.py": `from typing import assert_type
from osteon.cfg import ControlFlow
from osteon.project import Project
function = Project.open("a").model.functions[0]
size: str = function.address
text: str = function.header().text
assert_type(function.cfg().model, ControlFlow)
`,
    "my project/pyrightconfig.json": JSON.stringify({
      venvPath: "..",
      venv: "venv",
      typeCheckingMode: "strict",
    }),
  });
  run("python3", ["-m", "hatchling", "build", "-t", "wheel", "-d", folder], { cwd: packagePath("python") });
  const wheel = readdirSync(folder).find((name) => name.endsWith(".whl"));
  const python = join(folder, "venv", "bin", "python");
  run("python3", ["-m", "venv", "--without-pip", join(folder, "venv")]);
  run("python3", ["-m", "pip", "--python", python, "install", "--no-index", join(folder, wheel)]);

  const bin = join(folder, "bin");
  mkdirSync(bin);
  const holes = (env) => attempt(python, [example("padding_holes.py"), INVENTORY], { cwd: folder, env });
  expect(holes({ PATH: bin }).stderr).toMatch(/EngineError: .*needs Node 20/);
  symlinkSync(process.execPath, join(bin, "node"));
  expect(holes({ PATH: bin }).stderr).toMatch(/EngineError: .*npm install/);
  expect(output(holes({ PATH: bin, OSTEON_HOME: packagePath() }))).toContain("struct item");
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(packagePath(), join(folder, "node_modules", "osteon"));
  expect(output(holes({ PATH: bin }))).toContain("struct item");

  osteon(["generate", "audit.yml", "--mixins", "mixins.yml", "-o", "out", "--package", "audit"], {
    cwd: folder,
  });
  cpSync(join(folder, "out/python/audit"), join(folder, "my project/audit"), { recursive: true });
  expect(typeErrors(join(folder, "my project"))).toEqual([expect.stringMatching(/^use.py:5: Type "int"/)]);
  const modules = ["use", "typed_plugins", "opaque_predicates", "xored_strings"].flatMap((name) => [
    "-m",
    name,
  ]);
  const mypy = ["-m", "mypy", "--strict", "--python-executable", python, "-p", "osteon", ...modules];
  expect(attempt("python3", mypy, { cwd: join(folder, "my project") }).stdout).toMatch(
    /^use.py:5: error: Incompatible types.*\nFound 1 error/,
  );
});

test("cluster.py analyses binaries on a local Dask cluster, and one bad file stops no other", () => {
  const folder = scratch({ "notes.txt": "not a binary" });
  const binaries = [INVENTORY, join(folder, "notes.txt"), `${INVENTORY}-stripped`];
  const done = cpython([example("cluster.py"), "--workers", "2", join(folder, "out"), ...binaries]);
  expect(done.stdout, done.stderr).toMatch(
    /^.*inventory-\w+.osteon: \d+ functions, [1-9]\d* structs\n.*stripped.*\n$/,
  );
  expect([done.status, done.stderr]).toEqual([1, expect.stringContaining("notes.txt")]);
});
