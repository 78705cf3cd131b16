import type { Command } from "commander";
import { examples, openOptions, type ProjectFlags, pluginsOf, withProjectFlags } from "../project-options.ts";
import { tuneV8 } from "../tune-v8.ts";

interface McpFlags extends ProjectFlags {
  readonly readOnly?: boolean;
  readonly output?: string;
}

async function serve(target: string, flags: McpFlags, version: string): Promise<void> {
  const [{ Project }, { defaultFolder, storeAt }, { serveMcp }] = await Promise.all([
    import("../../project/project.ts"),
    import("../../project/target.ts"),
    import("../../serve/mcp/server.ts"),
  ]);
  const options = { ...openOptions(flags), progress: undefined, plugins: await pluginsOf(flags) };
  const isReadOnly = flags.readOnly === true;
  const needsFolder = storeAt(target, flags.raw) === undefined && !isReadOnly;
  tuneV8();
  serveMcp({
    version,
    isReadOnly,
    open: (warn) =>
      needsFolder
        ? Project.analyzeSync(target, { ...options, warn, output: flags.output ?? defaultFolder(target) })
        : Project.openSync(target, { ...options, warn }),
  });
}

export function register(program: Command): void {
  withProjectFlags(program.command("mcp"))
    .description("serve a project to an agent, over the Model Context Protocol on standard input and output")
    .argument("<target>", "a project's folder, or a binary")
    .option("--read-only", "offer no edits")
    .option("-o, --output <dir>", "for a binary, the project's folder (default: ./<name>.osteon)")
    .addHelpText("after", examples("osteon mcp ls.osteon", "osteon mcp --read-only /usr/bin/ls"))
    .action((target: string, flags: McpFlags) => serve(target, flags, program.version() ?? ""));
}
