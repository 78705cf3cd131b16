import { spawn } from "node:child_process";
import { join } from "node:path";
import { MODEL_FILE } from "../project/store/file-store.ts";
import { defaultFolder, storeAt } from "../project/target.ts";
import { serve } from "../serve/http/server.ts";
import { Workbench } from "../serve/http/workbench.ts";
import type { OpenFlags } from "./commands/open.ts";
import { note, print, warn } from "./output.ts";
import { openOptions } from "./project-options.ts";

const OPENERS: Partial<Record<NodeJS.Platform, readonly string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

function openBrowser(url: string): void {
  const [program, ...args] = process.env.BROWSER
    ? [process.env.BROWSER]
    : (OPENERS[process.platform] ?? ["xdg-open"]);
  spawn(program, [...args, url], { detached: true, stdio: "ignore" })
    .on("error", () => warn(`cannot start a browser with ${program}; open the URL yourself`))
    .unref();
}

export async function openWorkbench(target: string, flags: OpenFlags): Promise<void> {
  const { warn: _warn, progress: _progress, ...options } = openOptions(flags);
  const store = storeAt(target, flags.raw);
  const project = store ? target : (flags.output ?? defaultFolder(target));
  // A mistyped name is better told now than in the browser.
  if (flags.against !== undefined) storeAt(flags.against);
  const setup = {
    project,
    binary: store ? undefined : target,
    against: flags.against,
    options,
    plugins: flags.plugin ?? [],
  };
  const { url, ticketUrl } = await serve(flags.port ?? 0, () => {
    const workbench = new Workbench(setup, store?.modelPath ?? join(project, MODEL_FILE));
    let reported: string | undefined;
    workbench.on("status", ({ problem }) => {
      if (problem !== undefined && problem !== reported) note(`osteon: ${problem}`);
      reported = problem;
    });
    return workbench;
  });
  print(url);
  note(`Serving ${project}. Each edit is stored at once; Ctrl-C ends the workbench.`);
  if (flags.browser) openBrowser(ticketUrl);
}
