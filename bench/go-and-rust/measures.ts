// What is found in stripped Go and Rust programs, against their DWARF and their source.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Binary } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { importSteps } from "../../src/debug/steps.ts";
import { discoverySteps } from "../../src/discover/steps.ts";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { listStrings } from "../../src/project/artifacts/strings.ts";
import { aroundDiscovery, languageSteps } from "../../src/runtime/language-steps.ts";
import { packagePath } from "../../src/support/package-path.ts";

export interface TrueFunction {
  readonly entry: number;
  readonly name: string;
  readonly arguments: number;
  readonly results: number;
}

/** `OSTEON_GO` may name another version's command. */
function go(args: readonly string[], target = "linux/amd64"): string {
  const [GOOS, GOARCH] = target.split("/");
  const env = { ...process.env, GOOS, GOARCH, CGO_ENABLED: "0" };
  return execFileSync(process.env.OSTEON_GO ?? "go", args, { env, encoding: "utf8", maxBuffer: 1 << 28 });
}

export function buildGo(
  sources: string | readonly string[],
  folder: string,
  target: string,
  isStripped = true,
): string {
  const path = join(folder, `${target.replace("/", "-")}${isStripped ? "" : "-debug"}`);
  go(["build", ...(isStripped ? ["-ldflags=-s -w"] : []), "-o", path, ...[sources].flat()], target);
  return path;
}

export function buildRust(source: string, folder: string, ...flags: string[]): string {
  const path = join(folder, "rust");
  execFileSync("rustc", ["-O", "-Clink-arg=-s", ...flags, "-o", path, source]);
  return path;
}

/** By Go's own reader of DWARF. */
export const trueFunctions = (withDebugInfo: string): TrueFunction[] =>
  JSON.parse(go(["run", packagePath("bench", "go-and-rust", "fixtures", "truth.go"), withDebugInfo]));

/** All steps before the layouts. */
export function discover(path: string, warn: (text: string) => void = () => {}): Program {
  const [platform, model] = [openPlatform(path), new Binary()];
  const steps = [
    ...importSteps(platform, { debugInfo: false, debugDirectories: [], warn }),
    ...aroundDiscovery(languageSteps({ platform, warn }), discoverySteps(platform, { warn })),
  ];
  for (const step of steps) step.run(model);
  return new Program(model, platform);
}

/** The functions for which each figure is wrong. */
export function wrongFunctions(program: Program, truth: readonly TrueFunction[]) {
  const found = ({ entry }: TrueFunction) => program.functionAt(entry);
  return {
    names: truth.filter((each) => found(each)?.name !== each.name),
    arguments: truth.filter((each) => prototypeOf(found(each))?.arguments.length !== each.arguments),
    results: truth.filter((each) => found(each)?.signature.results.length !== each.results),
  };
}

/** What the artifact `strings` lists. Of the text that only code holds, it reads that of Go's `main` package, or all of Rust's. */
export function listedTexts(program: Program): string[] {
  const { model, image } = program;
  const functions = model.functions.filter(({ name }) => !image.go || name.startsWith("main."));
  return listStrings(program, functions, true).map(({ text }) => text);
}

/** The literals of a source file. Each piece of a Rust format counts, and `ln` adds a new line to the last. */
export function literalsIn(source: string): string[] {
  const code = readFileSync(source, "utf8").replace(/^import (\([^)]*\)|".*")/m, "");
  const literals = [...code.matchAll(/(\w+!\()?\s*("(?:[^"\\\n]|\\.)*")/g)].flatMap(([, macro, quoted]) => {
    const text: string = JSON.parse(quoted);
    return macro ? `${text}${macro.endsWith("ln!(") ? "\n" : ""}`.split(/\{[^}]*\}/) : text;
  });
  return [...new Set(literals)].filter((text) => text !== "");
}
