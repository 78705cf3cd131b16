import { type Command, InvalidArgumentError } from "commander";
import { examples, type ProjectFlags, withProjectFlags } from "../project-options.ts";

export interface OpenFlags extends ProjectFlags {
  readonly port?: number;
  readonly output?: string;
  readonly against?: string;
  readonly browser: boolean;
}

const HIGHEST_PORT = 65535;

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= HIGHEST_PORT) return Number(text);
  throw new InvalidArgumentError(`It must be a number from 0 to ${HIGHEST_PORT}.`);
}

export function register(program: Command): void {
  withProjectFlags(program.command("open"))
    .summary("read and edit a project in the browser")
    .description("Serve the workbench on this machine, print its URL and open the browser. Ctrl-C ends it.")
    .argument("<target>", "a project's folder, a model file, or a binary")
    .option("-o, --output <dir>", "for a binary, the project's folder (default: ./<name>.osteon)")
    .option("--against <target>", "another build to compare with: a project's folder, or a binary")
    .option("--port <number>", "the port on 127.0.0.1 (default: any free one)", parsePort)
    .option("--no-browser", "only print the URL")
    .addHelpText(
      "after",
      examples("osteon open /usr/bin/ls", "osteon open ls.osteon --port 8000 --no-browser"),
    )
    .action(async (target: string, flags: OpenFlags) => {
      const { openWorkbench } = await import("../open-workbench.ts");
      await openWorkbench(target, flags);
    });
}
