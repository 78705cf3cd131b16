import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { SnapshotCache } from "../../python/host/snapshot-cache.ts";
import { attemptOsteon, OSTEON, osteon, scratch } from "../support/programs.ts";

const run = (code, options) => attemptOsteon(["run", "-c", code], options);

describe("osteon run", () => {
  test("gives a script its arguments, folder, siblings, environment and streams", () => {
    const folder = realpathSync(
      scratch({
        "my scripts/main.py": `\ufeffimport os, sys, helper, csv\r
print(sys.argv, __name__, __file__, os.getcwd(), sep="|")\r
print(helper.VALUE, csv.MINE, os.environ["GREETING"], sys.stdin.read(), sep="|", end="")\r
print("é", file=sys.stderr)\r
sys.exit(3)\r\n`,
        "my scripts/helper.py": "VALUE = 7",
        "my scripts/csv.py": "MINE = True",
      }),
    );
    const done = attemptOsteon(["run", "my scripts/main.py", "--help", "-o", "--", "ü x"], {
      cwd: folder,
      input: "a\r\nb",
      env: { ...process.env, GREETING: "hello" },
    });
    expect(done.stdout).toBe(
      `['my scripts/main.py', '--help', '-o', '--', 'ü x']|__main__|${folder}/my scripts/main.py|${folder}\n` +
        "7|True|hello|a\r\nb",
    );
    expect([done.stderr, done.status]).toEqual(["é\n", 3]);
  });

  test("works on the host's files, and flushes those left open", () => {
    const [folder, elsewhere] = [scratch(), scratch({ "in.txt": "far" })];
    const code = `
import atexit, os, pathlib, shutil, sys, tempfile
os.makedirs("a/b")
shutil.copy2(os.path.join(sys.argv[1], "in.txt"), "a/b/copy")
os.symlink("b/copy", "a/link")
os.replace("a/b/copy", "a/b/copy")
with open("a/link", "a") as stream: stream.write(" away")
os.chdir("a")
print(pathlib.Path("link").read_text(), os.path.samefile("link", "b/copy"), sorted(os.listdir()))
os.system("rm b/copy")
print(os.path.exists("link"), os.path.islink("link"), open(os.devnull, "w").write("x"))
with tempfile.TemporaryDirectory() as temporary: pathlib.Path(temporary, "x").write_text("x")
try: open("missing")
except FileNotFoundError: print(os.path.exists(temporary))
left_open = open("../out.txt", "w")
left_open.write("kept")
atexit.register(print, "bye")`;
    expect(osteon(["run", "-c", code, elsewhere], { cwd: folder })).toBe(
      "far away True ['b', 'link']\nFalse True 1\nFalse\nbye\n",
    );
    expect(readFileSync(join(folder, "out.txt"), "utf8")).toBe("kept");
  });

  test("shows the user's lines, and only those, in a traceback", () => {
    const folder = realpathSync(scratch({ "bad.py": "def half(n):\n    return n / 0\nhalf(1)\n" }));
    const { status, stderr } = attemptOsteon(["run", "bad.py"], { cwd: folder });
    expect(status).toBe(1);
    expect(stderr.match(/File .*/g)).toEqual([
      `File "${folder}/bad.py", line 3, in <module>`,
      `File "${folder}/bad.py", line 2, in half`,
    ]);
    expect(stderr).toMatch(/return n \/ 0\n.*\nZeroDivisionError/);
  });

  test("runs a module and standard input", () => {
    const cwd = scratch({ "tool.py": "import sys; print(__name__, sys.argv[1:])" });
    expect(osteon(["run", "-m", "tool", "x"], { cwd })).toBe("__main__ ['x']\n");
    expect(osteon(["run", "-"], { input: "print(6 * 7)" })).toBe("42\n");
  });

  test("ends as python does", () => {
    expect(run("raise SystemExit('no good')")).toMatchObject({ status: 1, stderr: "no good\n" });
    expect(run("import os; os._exit(5)")).toMatchObject({ status: 5, stderr: "" });
    expect(run("def f(): f()\nf()").stderr).toMatch(/RecursionError/);
    expect(attemptOsteon(["run", "nowhere.py"])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^osteon: cannot read .*nowhere.py: No such file/),
    });
  });

  test("says where to go for what pyodide lacks", () => {
    expect(run("import subprocess; subprocess.run('true')").stderr).toMatch(
      /processes.\n`osteon run` has no/,
    );
  });

  test("obeys os.umask", () => {
    const cwd = scratch();
    run("import os; os.umask(0o077); os.mkdir('a'); open('b', 'w')", { cwd });
    expect(["a", "b"].map((name) => statSync(join(cwd, name)).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  test("does not repeat its random numbers", () => {
    const draw = () => osteon(["run", "-c", "import random; print(random.random())"]);
    expect(draw()).not.toBe(draw());
  });
});

describe("Ctrl-C", () => {
  async function interrupt(code) {
    const child = spawn(process.execPath, [OSTEON, "run", "-c", code]);
    const seen = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      child[name].on("data", (chunk) => {
        seen[name] += chunk;
      });
    await once(child.stdout, "data");
    child.kill("SIGINT");
    const [status, signal] = await once(child, "close");
    return { ...seen, status, signal };
  }

  test.each(["while True: pass", "time.sleep(1000)", "input()"])(
    "is a KeyboardInterrupt in `%s`",
    async (busy) => {
      const code = `import time\ntry:\n print("ready", flush=True)\n ${busy}\nexcept KeyboardInterrupt: print("caught")`;
      expect(await interrupt(code)).toMatchObject({ stdout: "ready\ncaught\n", status: 0 });
    },
  );

  test("ends the process by its signal when nothing catches it", async () => {
    const done = await interrupt('print("ready", flush=True)\nwhile True: pass');
    expect([done.signal, done.stderr]).toEqual(["SIGINT", expect.stringMatching(/KeyboardInterrupt\n$/)]);
  });

  test("stops a script that is stuck outside Python", async () => {
    const stuck = `from pyodide.code import run_js; run_js("process.getBuiltinModule('fs').writeSync(1, 'ready'); for (;;);")`;
    expect((await interrupt(stuck)).signal).toBe("SIGINT");
  });
});

describe("the snapshot", () => {
  const withCache = (folder) => ({ env: { ...process.env, XDG_CACHE_HOME: folder } });

  test("is made once, and again when it is damaged or for another Node", () => {
    const cache = scratch();
    const folder = join(cache, "osteon", "python");
    expect(run("print(1)", withCache(cache)).stdout).toBe("1\n");
    const file = join(folder, readdirSync(folder)[0]);
    const made = statSync(file).ino;
    expect(run("print(2)", withCache(cache)).stdout).toBe("2\n");
    expect(statSync(file).ino).toBe(made);

    const damaged = readFileSync(file).fill(1, 5_000_000, 5_001_000);
    writeFileSync(file, damaged);
    expect(run("print(3)", withCache(cache))).toMatchObject({ stdout: "3\n", stderr: "" });
    expect(readFileSync(file).equals(damaged)).toBe(false);

    const otherNode = join(cache, "other.cjs");
    writeFileSync(otherNode, 'Object.defineProperty(process.versions, "v8", { value: "0.0" });');
    run("", { env: { ...withCache(cache).env, NODE_OPTIONS: `--require "${otherNode}"` } });
    expect(readdirSync(folder)).toHaveLength(2);
  });

  test("is not used once a source has changed", async () => {
    vi.stubEnv("XDG_CACHE_HOME", scratch());
    const source = join(scratch({ "a.py": "1" }), "a.py");
    const before = new SnapshotCache([source], "");
    writeFileSync(source, "22");
    const after = new SnapshotCache([source], "");
    vi.unstubAllEnvs();
    expect(before.isWritable()).toBe(true);
    await before.write(Buffer.from("image"));
    expect([String(await before.read()), await after.read()]).toEqual(["image", undefined]);
  });

  test("is done without where it cannot be written", () => {
    const notAFolder = join(scratch({ file: "" }), "file");
    expect(run("import osteon.model; print(1)", withCache(notAFolder))).toMatchObject({
      stdout: "1\n",
      stderr: "",
    });
  });

  test("is not made by a command that runs no Python", () => {
    const cache = scratch();
    osteon(["run", "--help"], withCache(cache));
    expect(existsSync(join(cache, "osteon"))).toBe(false);
  });
});
