import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { packagePath } from "../support/package-path.ts";
import { register as analyze } from "./commands/analyze.ts";
import { register as artifact, spellOptimisationFlags } from "./commands/artifact.ts";
import { register as compare } from "./commands/compare.ts";
import { register as declare } from "./commands/declare.ts";
import { register as edit } from "./commands/edit.ts";
import { register as generate } from "./commands/generate.ts";
import { register as list } from "./commands/list.ts";
import { register as mcp } from "./commands/mcp.ts";
import { register as model } from "./commands/model.ts";
import { register as open } from "./commands/open.ts";
import { register as opt } from "./commands/opt.ts";
import { register as run } from "./commands/run.ts";
import { reportFailure } from "./failure.ts";
import { note, print } from "./output.ts";

const WRONG_USAGE = 2;

const COMMANDS = [analyze, open, artifact, run, opt, declare, edit, compare, list, mcp, model, generate];

function createProgram(): Command {
  const { version, description } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const program = new Command("osteon")
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .configureOutput({ writeOut: print, writeErr: note })
    .exitOverride();
  for (const register of COMMANDS) register(program);
  return program;
}

export async function runCommand(args: readonly string[]): Promise<void> {
  try {
    await createProgram().parseAsync(spellOptimisationFlags(args), { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
    else reportFailure(error);
  }
}
