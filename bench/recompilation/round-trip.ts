// From a binary to C and back, exactly as the file's first comment says.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/project.ts";
import { recompilableBody } from "../../src/recompile/bodies.ts";
import { printRecompilable } from "../../src/recompile/index.ts";
import { cautiousBodies } from "../../src/recompile/observers.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { present } from "../../src/support/errors.ts";
import { swapTypes } from "./swap-types.ts";
import { emulatorFor } from "./toolchains.ts";

/** Where the C's types come from. `swapped` starts from debug info where there is any. */
export type Types = "recovered" | "debug info" | "swapped";

export interface RoundTripOptions {
  readonly types?: Types;
  readonly debugDirectory?: string;
  readonly seed?: number;
  readonly optimisation?: readonly string[];
  /** Whether to make the choices that `decompile` makes for a reader. `OSTEON_FOR_READER=1` makes that the default. */
  readonly isForReader?: boolean;
  readonly warn?: (text: string) => void;
}

function withReadersChoices(program: Program, optimisation: readonly string[]): string {
  const entries = program.model.functions.map(({ entry }) => fromMetaAddress(entry));
  const [bodies, caution] = cautiousBodies(program, (each) =>
    entries.map((entry) =>
      recompilableBody(program, entry, { optimisation, caution: { ...each, isForReader: true } }),
    ),
  );
  return printRecompilable(program.withCaution({ ...caution, isForReader: true }), bodies);
}

/** Writes `out.c` in `folder`, builds it, and gives the path of the result. */
export function roundTrip(binary: string, folder: string, options: RoundTripOptions = {}): string {
  const { types = "recovered", debugDirectory, seed = 1, optimisation = [] } = options;
  // Separate locals are only as true as their types.
  const { isForReader = process.env.OSTEON_FOR_READER === "1" && types !== "swapped" } = options;
  const debugDirectories = debugDirectory === undefined ? [] : [debugDirectory];
  const project = Project.analyzeSync(binary, {
    debugInfo: types !== "recovered",
    debugDirectories,
    jobs: 1,
    ...(options.warn && { warn: options.warn }),
  });
  if (types === "swapped") swapTypes(project.model, seed);
  const text = isForReader
    ? withReadersChoices(new Program(project.model, openPlatform(binary)), optimisation)
    : project.getArtifact("recompilable", [], { optimisation }).text;
  project.close();
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "out.c"), text);
  const [, command] = present(/^ \* {3}(.*gcc .*)$/m.exec(text), "a build command");
  const built = spawnSync("sh", ["-c", command], { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
  if (built.status !== 0) throw new Error(`out.c does not build:\n${built.stderr.slice(0, 2000)}`);
  return join(folder, command.includes("mingw") ? "out.exe" : "out");
}

export interface RunOptions {
  readonly input?: string | Buffer;
  readonly seconds?: number;
  /** The folder that libraries are taken from first. */
  readonly libraries?: string;
  /** What the program is told that it is called. */
  readonly name?: string;
  /** Where it runs. */
  readonly folder?: string;
}

/** All that a run shows: its output, its errors and how it ended. */
export function behaviour(program: string, args: readonly string[] = [], options: RunOptions = {}): string {
  const { input = "", seconds = 20, libraries, name = "program", folder } = options;
  const env = { ...process.env, ...(libraries && { LD_LIBRARY_PATH: libraries }) };
  const emulator = program.includes("/") ? emulatorFor(program, name, libraries) : undefined;
  const [command, ...words] = [...(emulator ?? []), program, ...args];
  const done = spawnSync(command, words, {
    input,
    env,
    argv0: name,
    cwd: folder,
    timeout: 1000 * seconds,
    maxBuffer: 1 << 28,
  });
  return `${done.stdout.toString("latin1")}${done.stderr.toString("latin1")}ended with ${done.status ?? done.signal}`;
}
