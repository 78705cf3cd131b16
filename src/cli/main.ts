#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { InputError, messageOf } from "../support/errors.ts";
import { packagePath } from "../support/package-path.ts";
import { note, print } from "./output.ts";

const BAD_INPUT = 1;
const WRONG_USAGE = 2;

const COMMANDS: ((program: Command) => void)[] = [];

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

/** The operating system's errors name their file and cause, so they read as they are. */
const isSystemError = (error: unknown): boolean => error instanceof Error && "syscall" in error;

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
  else if (process.env.OSTEON_DEBUG) throw error;
  else {
    const isExpected = error instanceof InputError || isSystemError(error);
    note(
      isExpected
        ? `osteon: ${messageOf(error)}`
        : `osteon: internal error: ${messageOf(error)}\nSet OSTEON_DEBUG=1 to see where.`,
    );
    process.exitCode = BAD_INPUT;
  }
}
