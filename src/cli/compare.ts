// What `match` and `diff` print.
import type { Differences } from "../../generated/typescript/diff.ts";
import type { Matching, Pair, Unpaired } from "../../generated/typescript/match.ts";
import { Project } from "../project/index.ts";
import { formatAddress } from "../support/address.ts";
import { forTerminal } from "../support/terminal-text.ts";
import type { Root } from "../tree/index.ts";
import type { CompareFlags } from "./commands/compare.ts";
import { counted, note, print, printArtifact, showsColour } from "./output.ts";
import { interruptibly } from "./progress.ts";
import { openOptions, pluginsOf } from "./project-options.ts";
import { tuneV8 } from "./tune-v8.ts";

async function compare<Result>(
  paths: readonly [string, string],
  flags: CompareFlags,
  work: (old: Project, fresh: Project) => Result,
): Promise<Result> {
  const options = { ...openOptions(flags), plugins: await pluginsOf(flags) };
  tuneV8();
  return interruptibly(() => work(Project.openSync(paths[0], options), Project.openSync(paths[1], options)));
}

const asJson = (result: Root): string => JSON.stringify(result.toData(), undefined, 2);

const WIDEST_NAME = 40;

function tabulate({ functions, removed, added, variables, types }: Matching): string {
  const place = (address: bigint, name: string) => `${formatAddress(address)} ${name}`;
  const pairRow = ({ oldAddress, oldName, newAddress, newName, similarity, reason }: Pair) => [
    place(oldAddress, oldName),
    place(newAddress, newName),
    `${similarity.toFixed(2)}  ${reason.replace(/\B[A-Z]/g, " $&").toLowerCase()}`,
  ];
  const lone = ({ address, name }: Unpaired) => place(address, name);
  const rows = [
    ...functions.map(pairRow),
    ...removed.map((each) => [lone(each), "-", "removed"]),
    ...added.map((each) => ["-", lone(each), "added"]),
    ...variables.map(pairRow),
    ...types.flatMap(({ oldName, newName, similarity, fields }) => [
      [`struct ${oldName}`, `struct ${newName}`, `${similarity.toFixed(2)}  references`],
      ...fields
        .filter(({ oldOffset, newOffset }) => oldOffset !== newOffset)
        .map((each) => [
          `  +${place(each.oldOffset, each.oldName)}`,
          `  +${place(each.newOffset, each.newName)}`,
          "moved",
        ]),
    ]),
  ];
  const [left, right] = [0, 1].map((column) =>
    Math.min(
      WIDEST_NAME,
      rows.reduce((widest, row) => Math.max(widest, row[column].length), 0),
    ),
  );
  return rows.map(([old, fresh, rest]) => `${old.padEnd(left)}  ${fresh.padEnd(right)}  ${rest}`).join("\n");
}

export async function showMatch(old: string, fresh: string, flags: CompareFlags): Promise<void> {
  const matching = await compare([old, fresh], flags, (before, after) => before.match(after));
  if (flags.json) return print(asJson(matching));
  const { functions, removed, added, variables, types } = matching;
  print(tabulate(matching));
  note(
    `Matched ${counted(functions.length, "function")}, ${counted(variables.length, "variable")} and ${counted(types.length, "struct")}; ${counted(removed.length, "function")} removed, ${added.length} added.`,
  );
}

const COLOURS: readonly [RegExp, number][] = [
  [/^(---|\+\+\+) /, 1],
  [/^@/, 36],
  [/^-/, 31],
  [/^\+/, 32],
];

function colourLine(line: string): string {
  const code = COLOURS.find(([start]) => start.test(line))?.[1];
  return code === undefined ? line : `\x1b[${code}m${line}\x1b[0m`;
}

function summaryOf({ functions, variables, unchanged }: Differences): string {
  const count = (wanted: string) => functions.filter(({ status }) => status === wanted).length;
  return `${counted(count("Changed"), "function")} changed, ${count("Removed")} removed, ${count("Added")} added, ${unchanged} the same; ${counted(variables.length, "variable")} changed.`;
}

export async function showDiff(
  old: string,
  fresh: string,
  names: string[],
  flags: CompareFlags,
): Promise<void> {
  const differences = await compare([old, fresh], flags, (before, after) => before.diff(after, names));
  if (flags.json) return print(asJson(differences));
  const text = forTerminal(
    [...differences.functions, ...differences.variables].map(({ patch }) => patch).join(""),
  );
  printArtifact((flags.color ?? showsColour()) ? text.replace(/^.+$/gm, colourLine) : text);
  note(summaryOf(differences));
}
