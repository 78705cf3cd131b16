// Random C programs that print a checksum of all their state.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { messageOf } from "../../src/support/errors.ts";
import { run } from "../support/measure.ts";
import { behaviour, type RoundTripOptions, roundTrip } from "./round-trip.ts";

const PLAIN_BUILDS = ["gcc", "clang"].flatMap((compiler) =>
  ["-O0", "-O2", "-Os"].map((level) => `${compiler} ${level}`),
);

export interface CsmithOptions extends RoundTripOptions {
  /** A compiler and its flags. By default the seed chooses a compiler and a level. */
  readonly build?: string;
}

export interface CsmithResult {
  readonly build: string;
  /** A program that does not end by itself within a second is `skipped`. One that is refused is `not built`. */
  readonly verdict: "same" | "different" | "not built" | "skipped";
  readonly detail: string;
}

export function tryCsmith(seed: number, folder: string, options: CsmithOptions = {}): CsmithResult {
  const { build = PLAIN_BUILDS[seed % PLAIN_BUILDS.length], types = "recovered" } = options;
  const [compiler, ...flags] = build.split(" ");
  const binary = join(folder, "program");
  flags.push(types === "recovered" ? "-s" : "-g", "-w", "-fPIE", "-pie", "-I/usr/include/csmith");
  run("csmith", ["--seed", String(seed), "-o", "program.c"], { cwd: folder });
  run(compiler, [...flags, "program.c", "-o", binary], { cwd: folder });
  if (spawnSync(binary, { cwd: folder, timeout: 1000 }).status !== 0)
    return { build, verdict: "skipped", detail: "" };
  try {
    // A profiled program leaves a file where it runs.
    const [expected, actual] = [binary, roundTrip(binary, folder, { seed, ...options })].map((each) =>
      behaviour(each, [], { folder }),
    );
    return {
      build,
      verdict: actual === expected ? "same" : "different",
      detail: `${expected} became ${actual}`,
    };
  } catch (error) {
    return { build, verdict: "not built", detail: messageOf(error) };
  }
}
