import { resolve } from "node:path";
import type { Command } from "commander";
import type { PassRow } from "../../../mixins/project/rows.ts";
import { InputError } from "../../support/errors.ts";
import { forTerminal } from "../../support/terminal-text.ts";
import { note, printArtifact, showsColour } from "../output.ts";
import { interruptibly } from "../progress.ts";
import {
  collect,
  examples,
  openOptions,
  type ProjectFlags,
  pluginsOf,
  withProjectFlags,
} from "../project-options.ts";
import { tuneV8 } from "../tune-v8.ts";

interface ArtifactFlags extends ProjectFlags {
  readonly output?: string;
  readonly json?: boolean;
  readonly callTree?: boolean;
  readonly hide?: string[];
  readonly addresses?: boolean;
  readonly cleanups?: boolean;
  readonly assertions?: boolean;
  readonly reasons?: boolean;
  readonly color?: boolean;
  readonly optimisation?: string[];
  readonly audit?: boolean;
  readonly timings?: boolean;
  readonly printAfterAll?: boolean;
}

async function show(name: string, target: string, entities: string[], flags: ArtifactFlags): Promise<void> {
  const [{ Project }, { writeAtomically }] = await Promise.all([
    import("../../project/project.ts"),
    import("../../support/files.ts"),
  ]);
  const plugins = await pluginsOf(flags);
  tuneV8();
  const { output, json, addresses, assertions, reasons, optimisation, audit, timings, printAfterAll } = flags;
  const isTerminal = output === undefined && showsColour();
  const colour = !json && (flags.color ?? isTerminal);
  const options = {
    callTree: flags.callTree,
    addresses,
    cleanups: flags.cleanups,
    assertions,
    reasons,
    optimisation,
    colour,
    audit,
    timings,
    dumps: printAfterAll,
    hide: flags.hide,
    path: output && resolve(output),
  };
  // Other artifacts may ask for one function's C twice.
  const keepsCode = name !== "decompile";
  const project = interruptibly(() =>
    Project.openSync(target, { ...openOptions(flags), plugins, keepsCode }),
  );
  const artifact = interruptibly(() => project.getArtifact(name, entities, options));
  if (json && artifact.data === undefined)
    throw new InputError(`${name} is not a list or a model, and has no --json form`);
  const text = json ? `${forTerminal(JSON.stringify(artifact.data, undefined, 2))}\n` : artifact.text;
  if (artifact.format === "elf") (await import("../save-elf.ts")).saveElf(artifact, project.model, output);
  else if (output === undefined) printArtifact(text);
  else writeAtomically(output, text);
  if (timings || printAfterAll) await showPasses(artifact.data as PassRow[], flags);
}

async function showPasses(reports: readonly PassRow[], flags: ArtifactFlags): Promise<void> {
  const totals = new Map<string, number>();
  for (const { pass, milliseconds, text } of reports) {
    totals.set(pass, (totals.get(pass) ?? 0) + milliseconds);
    if (text !== undefined) note(`; after ${pass}\n${text}`);
  }
  const { timings } = await import("../summary.ts");
  if (flags.timings) note(timings([...totals].map(([name, milliseconds]) => ({ name, milliseconds }))));
}

function withArtifactFlags(command: Command): Command {
  return withProjectFlags(command)
    .option("-o, --output <file>", "write to a file, not to standard output")
    .option("--optimisation <flag>", "also written -O0, -O (the default), -Os or -Oconfig=FILE", collect)
    .option("--call-tree", "add all the functions that the named ones call, at any depth")
    .option("--hide <tag>", "leave out the functions with this tag, such as library; repeatable", collect)
    .option("--addresses", "give each line of C its address")
    .option("--cleanups", "show all that an exception runs, in place of try and catch")
    .option("--color", "colour C (the default on a terminal)")
    .option("--no-color", "do not");
}

/** Commander has no spelling for flags such as `-Os`, so they are passed to it as values. */
export function spellOptimisationFlags(args: readonly string[]): string[] {
  if (args[0] !== "artifact" && args[0] !== "decompile") return [...args];
  return args.map((arg) => (arg.startsWith("-O") ? `--optimisation=${arg}` : arg));
}

export function register(program: Command): void {
  const target = "a project's folder, a binary or, where no code is needed, a model file";
  withArtifactFlags(program.command("artifact"))
    .description("print a header, a list, a picture or a report")
    .argument("<name>", "an artifact of `osteon list artifacts`")
    .argument("<target>", target)
    .argument("[entity...]", "names or addresses (default: the whole binary)")
    .option("--assertions", "make a header assert every size and offset")
    .option("--reasons", "make evidence tell why parameters share a type")
    .option("--json", "print a list or a model as JSON")
    .addHelpText(
      "after",
      examples("osteon artifact header ls.osteon", "osteon artifact cfg-svg ls.osteon main -o main.svg"),
    )
    .action(show);
  withArtifactFlags(program.command("decompile"))
    .description("print functions as C")
    .argument("<target>", "a project's folder, or a binary")
    .argument("[function...]", "names or addresses (default: all)")
    .option("--print-after-all", "show the function on standard error after each pass that changes it")
    .option("--timings", "show the time of each pass")
    .option("--audit", "verify the function after every pass")
    .addHelpText("after", examples("osteon decompile ls.osteon main", "osteon decompile /usr/bin/ls -o ls.c"))
    .action((path: string, functions: string[], flags: ArtifactFlags) =>
      show("decompile", path, functions, flags),
    );
}
