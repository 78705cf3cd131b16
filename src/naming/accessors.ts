/** Names fields and variables after the named functions that do little but get, set, count or call them. */
import { type Ballot, Strength } from "./ballot.ts";
import type { Term } from "./clues.ts";
import type { Described, Evidence, Holder } from "./evidence.ts";
import { wordSet, wordsOf } from "./words.ts";

const COPIES = /dup$|_ref$/;
const TAKES_REFERENCE = wordSet("ref get retain hold");
const LARGEST_GETTER = 48;

/** `peer_port` for `socket_get_peer_port`, and `hook` for `lua_gethook`. */
function wordsAfter(verb: string, words: readonly string[]): string | undefined {
  const at = words.findLastIndex((word) => word.startsWith(verb) && !/^set(up|tle|ting)/.test(word));
  const rest = at < 0 ? [] : [words[at].slice(verb.length), ...words.slice(at + 1)];
  return rest.filter(Boolean).join("_") || undefined;
}

function only<Item>(items: readonly Item[]): Item | undefined {
  return new Set(items).size === 1 ? items[0] : undefined;
}

export function proposeFromAccessor(
  evidence: Evidence,
  { fn, entry, calls, stores, results }: Described,
  name: string,
  ballot: Ballot<Holder>,
): void {
  const words = wordsOf(name);
  const last = words.at(-1) ?? "";
  const placeOf = (term: Term | undefined) =>
    term?.kind === "access" ? evidence.holderOf(fn, term) : undefined;
  const working = calls.filter(({ noReturn }) => !noReturn);
  const isSmall = evidence.program.codeSize(entry) <= LARGEST_GETTER;

  const got = only(
    results.map(
      (term) => placeOf(term) ?? (term?.kind === "access" ? evidence.placeOf(fn, term) : undefined),
    ),
  );
  const gotten = wordsAfter("get", words);
  ballot.propose(got, gotten, Strength.Neighbour, `${name} returns it`);

  const isGiven = (term: Term | undefined): boolean =>
    term?.kind === "result"
      ? COPIES.test(evidence.functionOf(term.callee)?.exportedNames.at(0) ?? String(term.callee)) &&
        isGiven(term.first)
      : term?.kind === "parameter";
  const given = stores.filter(({ value }) => isGiven(value));
  const set = only((given.length > 0 ? given : stores).map(({ place }) => placeOf(place)));
  const isBit =
    given.length === 0 && (stores.some(({ update }) => update) || !stores.some(({ value }) => value));
  if (!isBit) ballot.propose(set, wordsAfter("set", words), Strength.Neighbour, `${name} sets it`);

  const counted = only(
    stores.map(({ place, update }) => (update?.amount === 1 && !update.isOr ? placeOf(place) : undefined)),
  );
  if (TAKES_REFERENCE.has(last))
    ballot.propose(counted, "ref_count", Strength.Neighbour, `${name} counts it up`);

  const called = only(working.map(({ target }) => placeOf(target)));
  if (words.length > 1 && stores.length === 0 && isSmall)
    ballot.propose(called, last, Strength.Neighbour, `${name} only calls it`);
}
