import { startWorkbench } from "../../bench/support/workbench.ts";
import { afterThisFile } from "../support/clean-ups.ts";

/** `osteon open`, until the test file ends. With no `BROWSER` among `env`, it opens none. */
export async function served(args, { env, cwd } = {}) {
  const flags = ["--jobs", "1", ...(env?.BROWSER ? [] : ["--no-browser"])];
  const running = await startWorkbench([...args, ...flags], { cwd, env: { ...process.env, ...env } });
  afterThisFile(() => running.server.kill());
  return running;
}
