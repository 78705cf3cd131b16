// Random C programs that print a checksum of all their state.
import { join } from "node:path";
import { messageOf } from "../../src/support/errors.ts";
import { run } from "../support/measure.ts";
import { behaviour, type RoundTripOptions, roundTrip } from "./round-trip.ts";
import { programName, type Target, toolFor } from "./toolchains.ts";

const PLAIN_BUILDS = ["gcc", "clang"].flatMap((compiler) =>
  ["-O0", "-O2", "-Os"].map((level) => `${compiler} ${level}`),
);

const BUILDS: Record<Target, readonly string[]> = {
  x86_64: PLAIN_BUILDS,
  windows: PLAIN_BUILDS,
  aarch64: [...PLAIN_BUILDS, ...PLAIN_BUILDS.map((build) => `${build} -mbranch-protection=standard`)],
};

export interface CsmithOptions extends RoundTripOptions {
  readonly target?: Target;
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
  const { target = "x86_64", types = "recovered" } = options;
  const { build = BUILDS[target][seed % BUILDS[target].length] } = options;
  const [name, ...chosen] = build.split(" ");
  const [compiler, ...flags] = [...toolFor(target, name), ...chosen];
  const binary = join(folder, programName(target, "program"));
  flags.push(types === "recovered" ? "-s" : "-g", "-w", "-fPIE", "-pie", "-I/usr/include/csmith");
  run("csmith", ["--seed", String(seed), "-o", "program.c"], { cwd: folder });
  run(compiler, [...flags, "program.c", "-o", binary], { cwd: folder });
  if (!behaviour(binary, [], { folder, seconds: target === "windows" ? 3 : 1 }).endsWith("ended with 0"))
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
