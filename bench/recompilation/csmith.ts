// Random C programs that print a checksum of all their state.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { messageOf } from "../../src/support/errors.ts";
import { run } from "../support/measure.ts";
import { behaviour, type RoundTripOptions, roundTrip } from "./round-trip.ts";

const BUILDS = ["gcc", "clang"].flatMap((compiler) =>
  ["-O0", "-O2", "-Os"].map((level) => [compiler, level]),
);

export interface CsmithResult {
  readonly build: string;
  /** A program that does not end by itself within a second is `skipped`. */
  readonly verdict: "same" | "different" | "not built" | "skipped";
  readonly detail: string;
}

/** The seed also chooses the compiler and its level. */
export function tryCsmith(seed: number, folder: string, options: RoundTripOptions = {}): CsmithResult {
  const [compiler, level] = BUILDS[seed % BUILDS.length];
  const build = `${compiler} ${level}`;
  const binary = join(folder, "program");
  const symbols = (options.types ?? "recovered") === "recovered" ? "-s" : "-g";
  run("csmith", ["--seed", String(seed), "-o", "program.c"], { cwd: folder });
  run(compiler, [level, symbols, "-w", "-fPIE", "-pie", "-I/usr/include/csmith", "program.c", "-o", binary], {
    cwd: folder,
  });
  if (spawnSync(binary, { timeout: 1000 }).status !== 0) return { build, verdict: "skipped", detail: "" };
  try {
    const [expected, actual] = [binary, roundTrip(binary, folder, { seed, ...options })].map((each) =>
      behaviour(each),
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
