import { spawnSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { STRIPPED, WITH_DEBUG_INFO } from "../project/support.ts";
import { attemptOsteon, OSTEON, osteon, scratch } from "../support/programs.ts";

const COMMANDS = [
  "analyze",
  "artifact",
  "decompile",
  "run",
  "declare",
  "edit",
  "model",
  "generate",
  "opt",
  "list",
];

function analysedIn(files = {}) {
  const cwd = scratch(files);
  const summary = osteon(["analyze", WITH_DEBUG_INFO], { cwd });
  const model = () => readFileSync(join(cwd, "inventory.osteon/model.yml"), "utf8");
  return {
    cwd,
    summary,
    model,
    say: (...args) => osteon(args, { cwd }),
    attempt: (...args) => attemptOsteon(args, { cwd }),
  };
}

test.each(COMMANDS)("%s has help with an example", (command) => {
  expect(osteon([command, "--help"])).toMatch(new RegExp(`Examples?:\\n.*osteon ${command} `, "s"));
});

test.each([
  [["analyse", "x"], 2, "Did you mean analyze?"],
  [["analyze"], 2, "missing required argument"],
  [["analyze", "x", "--jobs", "0"], 2, "from 1 to 999"],
  [["edit", "x", "renam", "a", "b"], 2, 'did you mean "rename"?'],
  [["edit", "x", "rename", "a"], 2, "usage: osteon edit <project> rename <target> <name>"],
  [["analyze", "missing"], 1, "cannot read missing: no such file or directory"],
  [["artifact", "heder", STRIPPED], 1, 'did you mean "header"?'],
  [["decompile", STRIPPED, "mian"], 1, 'did you mean "main"?'],
  [["decompile", STRIPPED, "-O9"], 1, "-O9"],
  [["edit", STRIPPED, "rename", "main", "x"], 1, "is not a project"],
])("%j ends with %i", (args, status, message) => {
  const done = attemptOsteon(args, { cwd: scratch() });
  expect([done.status, done.stdout]).toEqual([status, ""]);
  expect(done.stderr).toContain(message);
  expect(done.stderr).not.toMatch(/^\s+at /m);
});

describe("analyze", () => {
  test("ends with a summary, and with commands that work", () => {
    const { summary, say } = analysedIn();
    expect(summary).toMatch(/^inventory\.osteon: \d+ functions/);
    const hints = [...summary.matchAll(/^ {2}osteon (.*)/gm)];
    expect(hints).toHaveLength(4);
    for (const [, hint] of hints.slice(0, 3)) say(...hint.split(" "));
  });

  test("goes on after a bad file, and keeps namesakes apart", () => {
    const cwd = scratch({ "bad.exe": "MZ\0", "other/placeholder": "" });
    copyFileSync(STRIPPED, join(cwd, "other/inventory"));
    const done = attemptOsteon(["analyze", "bad.exe", WITH_DEBUG_INFO, "other/inventory", "-o", "all"], {
      cwd,
    });
    expect([done.status, done.stderr]).toEqual([
      1,
      "osteon: bad.exe: the PE header is damaged: it is cut short, or points past its end\n",
    ]);
    expect(readdirSync(join(cwd, "all")).sort()).toEqual(["inventory-2.osteon", "inventory.osteon"]);
  });

  test("runs a JavaScript step, and dumps the model after each step", () => {
    const step =
      'export default { name: "mark", run(model) { model.functions.named("main").comment = "Marked."; } };';
    const { cwd, say, model } = analysedIn({ "step.mjs": step });
    say("analyze", "inventory.osteon", "--step", "step.mjs", "--dump", "dumps", "--verify-each");
    expect(model()).toContain("Marked.");
    expect(readdirSync(join(cwd, "dumps")).sort().at(-1)).toMatch(/^\d+-mark\.yml$/);
    const passes = readdirSync(join(cwd, "dumps")).find((name) => name.endsWith("-infer-signatures"));
    const first = readFileSync(join(cwd, "dumps", passes, "01-follow-reads.txt"), "utf8");
    expect(first).toMatch(/^# follow-reads: [\d.]+ ms\n/);
    expect(first).toContain("\ncalloc (rdi:8, rsi:8) -> (rax:8)\n");
  });

  test("leaves the old model whole when the disk refuses the new one", () => {
    const { cwd, model } = analysedIn();
    const before = model();
    for (const args of [
      ["analyze", "inventory.osteon"],
      ["edit", "inventory.osteon", "rename", "main", "start"],
    ]) {
      const done = spawnSync(
        "sh",
        ["-c", 'ulimit -f 8; exec "$@"', "sh", process.execPath, OSTEON, ...args],
        { cwd, encoding: "utf8" },
      );
      expect([done.status, done.stderr]).toEqual([
        1,
        "osteon: cannot write inventory.osteon/model.yml: file too large\n",
      ]);
      expect(model()).toBe(before);
      expect(readdirSync(join(cwd, "inventory.osteon")).filter((name) => /next|tmp|lock/.test(name))).toEqual(
        [],
      );
    }
  });
});

test("edit and declare change what decompile prints", () => {
  const { say } = analysedIn({
    "types.h": "struct supplier { short stars; const char *name; int delivery_days; };",
  });
  say("edit", "inventory.osteon", "rename", "reorder", "ask_for_more");
  say("edit", "inventory.osteon", "comment", "ask_for_more", "-- a note");
  expect(say("declare", "inventory.osteon", "types.h")).toContain("Changed 1 type,");
  expect(say("decompile", "inventory.osteon", "ask_for_more", "-Os")).toMatch(/-- a note.*->stars/s);
});

test("output is plain in a pipe, coloured on request, and may be cut short", () => {
  const { cwd, say } = analysedIn();
  expect(say("decompile", "inventory.osteon", "main")).not.toContain("\x1b");
  expect(say("decompile", "inventory.osteon", "main", "--color")).toContain("\x1b[");
  for (const command of [
    ["artifact", "report", "inventory.osteon"],
    ["artifact", "report", "inventory.osteon", "-o", "/dev/stdout"],
    ["run", "-c", "while True: print('more')"],
  ]) {
    const script = '("$@"; echo "status $?" >&2) | head -c 1';
    const piped = spawnSync("sh", ["-c", script, "sh", process.execPath, OSTEON, ...command], {
      cwd,
      encoding: "utf8",
    });
    expect(piped.stderr).toBe("status 0\n");
  }
});

test("a script fails if a pipe other than its output breaks", () => {
  const command = [process.execPath, OSTEON, "run", "-c", "raise BrokenPipeError"];
  const piped = spawnSync("sh", ["-c", '("$@"; echo "status $?" >&2) | cat', "sh", ...command], {
    encoding: "utf8",
  });
  expect(piped.stderr).toMatch(/BrokenPipeError\nstatus 1\n$/);
});

test("lists have a JSON form", () => {
  expect(JSON.parse(osteon(["list", "passes", "--json"]))[0]).toHaveProperty("doc");
  expect(JSON.parse(osteon(["artifact", "functions", STRIPPED, "main", "--json"]))).toHaveLength(1);
});

test("a binary that cannot fit in the heap is refused, with the way out", () => {
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=400" };
  const { status, stderr } = attemptOsteon(
    ["analyze", process.execPath, "--no-debug-info", "-o", scratch()],
    { env },
  );
  expect(stderr).toMatch(/^osteon: .* needs more than Node's heap .*--max-old-space-size=\d+\n$/);
  expect(status).toBe(1);
});
