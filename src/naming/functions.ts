/** Names functions: from the `__func__` that they report, their messages, tables, and the one import that they wrap. */

import type { Function as ModelFunction } from "../../generated/typescript/model.ts";
import { displayName } from "../binary/demangle.ts";
import { symbolIdentifier } from "../c/names/qualified.ts";
import { isErrnoLocation } from "../debug/library/constants.ts";
import { libraryName } from "../debug/library/table.ts";
import { formatAddress } from "../support/address.ts";
import { groupBy } from "../support/group-by.ts";
import { type Ballot, Strength } from "./ballot.ts";
import type { Described, Evidence } from "./evidence.ts";
import type { TableRow } from "./tables.ts";
import { quoted } from "./words.ts";

/** Which argument is the caller's name. */
const REPORTERS: ReadonlyMap<unknown, number> = new Map([
  ["__assert_fail", 3],
  ["__assert_perror_fail", 3],
  ["__assert2", 2],
  ["__assert_rtn", 0],
  ["g_return_if_fail_warning", 1],
  ["g_assertion_message_expr", 3],
]);

/** gcc's start-up code, by the import that each part tests for. */
const START_UP: ReadonlyMap<string, string> = new Map([
  ["_ITM_deregisterTMCloneTable", "deregister_tm_clones"],
  ["_ITM_registerTMCloneTable", "register_tm_clones"],
  ["__cxa_finalize", "__do_global_dtors_aux"],
]);

export const SOURCE_FILE = /^\S+\.(c|h|cc|cpp|cxx|hpp|m|y|l)(:\d+)?$/;
const IDENTIFIER = /^[A-Za-z_]\w{2,}$/;
/** No word of English looks like this. */
const COMPOUND = /[a-z\d]_+[a-z]|[a-z][A-Z]/;
/** `name: …`, `name(): …` or `name(…`. */
const MESSAGE = /^\W{0,4}([A-Za-z_]\w{3,})(\(\))?(?:: |\s?\(| \()/;
/** `… in name` or `… in name()`. */
const PLACE = / in ([A-Za-z_]\w{3,})(?:\(\))?[.!]?\n?$/;
/** It names what a compiler inlined from the standard library of C++. */
const LIBRARY_MESSAGE = /^basic_string(_view)?:/;
/** `int list::size() const`. */
const PRETTY_FUNCTION = /^[\w\s:*&<>,]*?([\w:]+)\([^%]*\)( const)?$/;

const FEWEST_REPORTING = 4;
const LARGEST_WRAPPER = 200;

interface Report {
  readonly fn: ModelFunction;
  readonly text: string;
  readonly hasFile: boolean;
}

const shareOf = <Item>(items: readonly Item[], test: (item: Item) => unknown): number =>
  items.filter(test).length / items.length;

/** Whether the texts that one parameter is passed are the callers' names: words, and about one to each caller. */
function takesNames(reports: readonly Report[]): boolean {
  const named = reports.filter(({ text }) => IDENTIFIER.test(text));
  if (named.filter(({ fn, text }) => fn.exportedNames.has(text)).length >= 2) return true;
  const callers = new Set(named.map(({ fn }) => fn)).size;
  const names = [...new Set(named.map(({ text }) => text))];
  const isCompound = shareOf(names, (name) => COMPOUND.test(name));
  if (named.length < reports.length * 0.9 || names.length < callers / 2) return false;
  if (shareOf(named, ({ hasFile }) => hasFile) > 0.5) return names.length >= 2 && isCompound >= 0.5;
  return callers >= FEWEST_REPORTING && names.length <= callers * 1.3 && isCompound >= 0.7;
}

function findReports(evidence: Evidence): Report[] {
  const byParameter = new Map<string, Report[]>();
  const sure: Report[] = [];
  for (const { fn, calls } of evidence.functions)
    for (const { callee, arguments: passed } of calls) {
      const texts = passed.map((term) => evidence.textOf(term));
      const hasFile = texts.some((text) => text && SOURCE_FILE.test(text));
      texts.forEach((text, position) => {
        if (text === undefined || callee === undefined) return;
        if (REPORTERS.has(callee)) {
          const name = PRETTY_FUNCTION.exec(text)?.[1].replaceAll("::", "_") ?? text;
          if (REPORTERS.get(callee) === position) sure.push({ fn, text: name, hasFile });
          return;
        }
        // What a variadic argument means depends on the format, of which a macro fixes the start.
        const format = texts.slice(0, position).findLast((each) => each?.includes("%s"));
        const key = `${callee} ${position} ${format?.slice(0, format.indexOf("%s") + 3) ?? ""}`;
        if (!byParameter.get(key)?.push({ fn, text, hasFile })) byParameter.set(key, [{ fn, text, hasFile }]);
      });
    }
  return [...sure, ...[...byParameter.values()].filter(takesNames).flat()].filter(({ text }) =>
    IDENTIFIER.test(text),
  );
}

function findMessages(evidence: Evidence): Report[] {
  return evidence.functions.flatMap(({ fn, calls }) =>
    calls.flatMap(({ arguments: passed }) =>
      passed.flatMap((term) => {
        const text = evidence.textOf(term) ?? "";
        if (LIBRARY_MESSAGE.test(text)) return [];
        const [start, name = "", parentheses] = MESSAGE.exec(text) ?? [];
        const isName =
          parentheses !== undefined || (COMPOUND.test(name) && (start?.includes(":") || text.includes("%")));
        if (isName) return [{ fn, text: name, hasFile: false }];
        const place = PLACE.exec(text)?.[1] ?? "";
        return COMPOUND.test(place) ? [{ fn, text: place, hasFile: false }] : [];
      }),
    ),
  );
}

/** A name that several functions report, or that a symbol has, is that of a function that was inlined. */
function proposeReported(
  reports: readonly Report[],
  isSymbol: (name: string) => boolean,
  propose: (fn: ModelFunction, name: string) => void,
): void {
  const byText = groupBy(reports, ({ text }) => text);
  const isOwn = (name: string) =>
    !isSymbol(name) && new Set(byText.get(name)?.map(({ fn }) => fn)).size === 1;
  const own = [...byText].filter(([name]) => isOwn(name)).map(([, group]) => group);
  for (const [fn, groups] of groupBy(own, ([first]) => first.fn)) {
    const [best, second] = groups.sort((a, b) => b.length - a.length);
    if (best.length > (second?.length ?? 0)) propose(fn, best[0].text);
  }
}

function proposeWrappers({ functions, program }: Evidence, ballot: Ballot<ModelFunction>): void {
  const calleesOf = ({ calls }: Described) => [
    ...new Set(
      calls
        .filter(({ noReturn, callee }) => !noReturn && !isErrnoLocation(String(callee)))
        .map(({ callee }) => callee),
    ),
  ];
  const callers = groupBy(functions.flatMap(calleesOf), (callee) => callee);
  for (const described of functions) {
    const [callee, ...others] = calleesOf(described);
    if (
      typeof callee !== "string" ||
      others.length > 0 ||
      program.codeSize(described.entry) > LARGEST_WRAPPER
    )
      continue;
    const passed = described.calls.find((call) => call.callee === callee)?.arguments ?? [];
    const handsOn =
      passed.length > 0 &&
      [...passed].every((term, at) => term?.kind === "parameter" && term.position === at);
    if (
      described.stores.length > 0 ||
      !((handsOn && program.codeSize(described.entry) < 64) || callers.get(callee)?.length === 1)
    )
      continue;
    const name = symbolIdentifier(displayName(libraryName(callee))).replace(/^_+|(64)?(_chk)?$/g, "");
    ballot.propose(described.fn, `call_${name}`, Strength.Use, `it does little but call ${callee}`);
  }
}

function proposeStartUp({ functions, program }: Evidence, ballot: Ballot<ModelFunction>): void {
  for (const { fn, entry, imports } of functions) {
    if (imports.length !== 1 || program.codeSize(entry) > 80 || !START_UP.has(imports[0])) continue;
    const reason = "it is gcc's start-up code";
    ballot.propose(fn, START_UP.get(imports[0]), Strength.Source, reason);
    for (const other of imports[0].startsWith("_ITM_register") ? functions : [])
      if (other.calls.length === 1 && other.calls[0].callee === entry)
        ballot.propose(other.fn, "frame_dummy", Strength.Source, reason);
  }
}

export function proposeFunctionNames(
  evidence: Evidence,
  rows: readonly TableRow[],
  isSymbol: (name: string) => boolean,
  ballot: Ballot<ModelFunction>,
): void {
  proposeReported(findReports(evidence), isSymbol, (fn, name) =>
    ballot.propose(fn, name, Strength.Source, "it gives that name in an assertion or a log"),
  );
  proposeReported(findMessages(evidence), isSymbol, (fn, name) =>
    ballot.propose(fn, name, Strength.Neighbour, "its messages give that name"),
  );
  for (const { word, target, table } of rows)
    if ("entry" in target)
      ballot.propose(
        target,
        `handle_${word}`,
        Strength.Neighbour,
        `the table at ${formatAddress(table)} pairs it with ${quoted(word)}`,
      );
  proposeWrappers(evidence, ballot);
  proposeStartUp(evidence, ballot);
}
