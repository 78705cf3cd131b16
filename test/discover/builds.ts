import { compile, run } from "../support/programs.ts";
import { discover, fixture, symbolsOf } from "./support.ts";

export const BUILDS = ["gcc", "clang"].flatMap((compiler) =>
  ["-O0", "-O2", "-Os"].map((level) => [compiler, level]),
);

/** Builds a fixture, and discovers a stripped copy from which the sections in `without` are gone too. */
export function discoverBuild(name, compiler, flags, without = []) {
  const original = compile(fixture(name), { compiler, flags: ["-g", "-w", ...flags] });
  const stripped = `${original}.stripped`;
  run("strip", [...without.flatMap((section) => ["-R", section]), "-o", stripped, original]);
  const symbols = symbolsOf(original);
  const found = discover(stripped);
  return {
    ...found,
    original,
    stripped,
    symbols,
    fn: (symbol) => found.model.functionAt(symbols.get(symbol).address),
  };
}
