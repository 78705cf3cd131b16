// The options of every command that may analyse a binary.
import { type Command, InvalidArgumentError } from "commander";
import type { OpenOptions } from "../project/index.ts";
import type { Plugin } from "../project/plugins/plugin.ts";
import { warn } from "./output.ts";
import { progressBar } from "./progress.ts";

export interface ProjectFlags {
  readonly arch?: string;
  readonly member?: string;
  readonly raw?: boolean;
  readonly base?: string;
  readonly entry?: string[];
  readonly debugInfo?: boolean;
  readonly debugDir?: string[];
  readonly with?: string[] | false;
  readonly jobs?: number;
  readonly plugin?: string[];
}

export const collect = (value: string, earlier?: string[] | false): string[] => [...(earlier || []), value];

function parseJobs(text: string): number {
  if (/^[1-9]\d{0,2}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a number from 1 to 999.");
}

export function withPluginFlag(command: Command): Command {
  return command.option(
    "--plugin <file>",
    "add the steps, passes and artifacts in a Python or JavaScript file; repeatable",
    collect,
  );
}

/** Runs the files. */
export async function pluginsOf({ plugin }: ProjectFlags): Promise<Plugin[]> {
  return plugin ? (await import("../project/plugins/load.ts")).loadPlugins(plugin) : [];
}

export function withProjectFlags(command: Command): Command {
  return withPluginFlag(command)
    .option(
      "--arch <name>",
      "the architecture to take from a universal file, or of a raw image, such as x86_64",
    )
    .option("--member <name>", "the object to take from a static archive (default: all, linked together)")
    .option("--raw", "read the file as bare code and data; needs --arch")
    .option("--base <address>", "the address of a raw image's first byte (default: 0)")
    .option("--entry <address>", "where code starts in a raw image; repeatable", collect)
    .option("--debug-info", "use DWARF and separate debug files (the default)")
    .option("--no-debug-info", "ignore them")
    .option("--debug-dir <dir>", "look for separate debug files here too; repeatable", collect)
    .option(
      "--with <file>",
      "take names and types from an archive, a library, a header or a project; repeatable",
      collect,
    )
    .option("--no-with", "forget those that the project remembers")
    .option("-j, --jobs <count>", "the most threads to use (default: one for each core)", parseJobs);
}

export function openOptions(flags: ProjectFlags): OpenOptions {
  const { arch, member, raw, base, entry, debugInfo, debugDir, jobs } = flags;
  const opening = { arch, member, raw, base, entries: entry };
  const libraries = flags.with === false ? [] : flags.with;
  return {
    ...opening,
    libraries,
    debugInfo,
    debugDirectories: debugDir,
    jobs,
    warn,
    progress: progressBar(),
  };
}

/** The end of a command's help. */
export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
