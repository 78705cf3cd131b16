import { readFileSync } from "node:fs";
import { packagePath } from "../../src/support/package-path.ts";
import { OSTEON, run } from "./programs.ts";

const PROGRAMS = { osteon: OSTEON, tsx: packagePath("node_modules/tsx/dist/cli.mjs") };

/** The blocks of some pages that have a `title`, as files, and the commands of their `console` blocks. */
export function examplesOf(...pages) {
  const text = pages.map((page) => readFileSync(packagePath("docs", page), "utf8")).join("\n");
  const files = Object.fromEntries(
    Array.from(text.matchAll(/^```\w+ title="([^"]+)"\n(.*?)^```/gms), (block) => block.slice(1)),
  );
  const commands = [...text.matchAll(/^```console\n(.*?)^```/gms)].flatMap(([, block]) =>
    Array.from(block.matchAll(/^\$ (.*)\n((?:[^$].*\n)*)/gm), ([, line, output]) => ({ line, output })),
  );
  return { files, commands };
}

/** Runs one of those commands in a folder, and gives its standard output. */
export function runExample(line, cwd) {
  const [program, ...args] = line.split(" ");
  return run(process.execPath, [PROGRAMS[program], ...args], { cwd });
}
