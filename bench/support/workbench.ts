// Starts `osteon open` as a user does, for the tests and the benchmark of the workbench.
import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { present } from "../../src/support/errors.ts";
import { packagePath } from "../../src/support/package-path.ts";

export interface RunningWorkbench {
  readonly url: string;
  readonly server: ChildProcess;
}

export async function startWorkbench(
  args: readonly string[],
  options: SpawnOptions = {},
): Promise<RunningWorkbench> {
  const server = spawn(process.execPath, [packagePath("dist", "osteon.js"), "open", ...args], options);
  let messages = "";
  server.stderr?.on("data", (text) => {
    messages += text;
  });
  for await (const url of createInterface(present(server.stdout))) return { url, server };
  throw new Error(`osteon open printed no URL\n${messages}`);
}
