/** Flags name passes, presets and files of further flags. They expand in place, keeping order and repeats. */
import { InputError } from "../support/errors.ts";
import { readText } from "../support/files.ts";
import { didYouMean } from "../support/suggest.ts";
import type { Pass } from "./pass.ts";
import { PASSES } from "./passes/index.ts";
import { PRESETS } from "./presets.ts";

const CONFIG = "-Oconfig=";

const EXPANSIONS = new Map<string, readonly Pass[]>([
  ...PRESETS,
  ...PASSES.map((pass): [string, Pass[]] => [`--${pass.name}`, [pass]]),
]);

export function namesFile(flag: string): boolean {
  return flag.startsWith(CONFIG);
}

export function expandFlags(flags: readonly string[]): Pass[] {
  return flags.flatMap((flag) =>
    namesFile(flag) ? expandFile(flag.slice(CONFIG.length)) : expand(flag, ""),
  );
}

/** Flags are separated by white space, and `#` starts a comment. */
function expandFile(path: string): Pass[] {
  if (path === "") throw new InputError(`${CONFIG} needs the name of a file`);
  const passes = readText(path)
    .split(/\r\n|\r|\n/)
    .flatMap((line, index) =>
      (line.replace(/#.*/s, "").match(/\S+/g) ?? []).flatMap((flag) => {
        const place = `${path}:${index + 1}: `;
        if (namesFile(flag)) throw new InputError(`${place}${CONFIG} cannot be used inside a file of flags`);
        return expand(flag, place);
      }),
    );
  if (passes.length === 0) throw new InputError(`${path}: the file names no pass or preset`);
  return passes;
}

function expand(flag: string, place: string): readonly Pass[] {
  const passes = EXPANSIONS.get(flag);
  if (passes) return passes;
  const hint = flag === "-Oconfig" ? `; write ${CONFIG}FILE` : didYouMean(flag, EXPANSIONS.keys());
  throw new InputError(`${place}unknown pass or preset ${JSON.stringify(flag)}${hint}`);
}
