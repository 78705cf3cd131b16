// The command line on a real pseudo-terminal.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { STRIPPED } from "../project/support.ts";
import { OSTEON, osteon, run, scratch } from "../support/programs.ts";

/** Types Ctrl-C once the bar names the step `endless`, and prints all output and how the command ended. */
const TYPIST = `
import json, os, pty, sys
child, terminal = pty.fork()
if child == 0:
    os.execv(sys.argv[1], sys.argv[1:])
seen = b""
try:
    while chunk := os.read(terminal, 4096):
        if b"endless" in seen + chunk and b"endless" not in seen:
            os.write(terminal, b"\\x03")
        seen += chunk
except OSError:
    pass
print(json.dumps([seen.decode(), os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])]))
`;
const SLEEP = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0";

test.each([
  ["computes", "for (;;);"],
  ["waits for a thread", `${SLEEP});`],
])("Ctrl-C removes the bar and kills a command that %s, and the project is as it was", (_, forever) => {
  const cwd = scratch({
    "steps.mjs": `export default [
      { name: "slow", run() { ${SLEEP}, 400); } },
      { name: "endless", run(model) { model.functions.at(0).name = "half"; ${forever} } },
    ];`,
  });
  osteon(["analyze", STRIPPED, "-o", "project"], { cwd });
  const model = () => readFileSync(join(cwd, "project/model.yml"), "utf8");
  const before = model();
  const command = [process.execPath, OSTEON, "analyze", "project", "--step", "steps.mjs"];
  const options = { cwd, env: { ...process.env, TERM: "xterm" }, timeout: 120_000 };
  const [screen, status] = JSON.parse(run("python3", ["-c", TYPIST, ...command], options));
  expect(screen).toMatch(/\[#+\.*\] \d+\/\d+ endless/);
  expect(screen.slice(screen.lastIndexOf("\r"))).toBe("\r\x1b[K");
  expect(status).toBe(-2);
  expect(model()).toBe(before);
});
