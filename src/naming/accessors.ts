/** Names fields and variables after the named functions that do little but get, set, count or call them. */
import type { Function as ModelFunction } from "../../generated/typescript/model.ts";
import { groupBy } from "../support/group-by.ts";
import { type Ballot, Strength } from "./ballot.ts";
import type { Term } from "./clues.ts";
import type { Described, Evidence, Holder } from "./evidence.ts";
import { wordSet, wordsOf } from "./words.ts";

const COPIES = /dup$|_ref$/;
const TAKES_REFERENCE = wordSet("ref get retain hold");
const LARGEST_GETTER = 48;
const FEWEST_RIVAL_FAMILIES = 3;

/** `peer_port` for `socket_get_peer_port`, and `hook` for `lua_gethook`. */
function wordsAfter(verb: string, words: readonly string[]): string | undefined {
  const at = words.findLastIndex((word) => word.startsWith(verb) && !/^set(up|tle|ting)/.test(word));
  const rest = at < 0 ? [] : [words[at].slice(verb.length), ...words.slice(at + 1)];
  return rest.filter(Boolean).join("_") || undefined;
}

function only<Item>(items: readonly Item[]): Item | undefined {
  return new Set(items).size === 1 ? items[0] : undefined;
}

function readAccessor(
  evidence: Evidence,
  { fn, entry, calls, stores, results }: Described,
  name: string,
  propose: (holder: Holder | undefined, name: string | undefined, reason: string) => void,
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
  propose(got, gotten, `${name} returns it`);

  const isGiven = (term: Term | undefined): boolean =>
    term?.kind === "result"
      ? COPIES.test(evidence.functionOf(term.callee)?.exportedNames.at(0) ?? String(term.callee)) &&
        isGiven(term.first)
      : term?.kind === "parameter";
  const given = stores.filter(({ value }) => isGiven(value));
  const set = only((given.length > 0 ? given : stores).map(({ place }) => placeOf(place)));
  const isBit =
    given.length === 0 && (stores.some(({ update }) => update) || !stores.some(({ value }) => value));
  if (!isBit) propose(set, wordsAfter("set", words), `${name} sets it`);

  const counted = only(
    stores.map(({ place, update }) => (update?.amount === 1 && !update.isOr ? placeOf(place) : undefined)),
  );
  if (TAKES_REFERENCE.has(last)) propose(counted, "ref_count", `${name} counts it up`);

  const called = only(working.map(({ target }) => placeOf(target)));
  if (words.length > 1 && stores.length === 0 && isSmall) propose(called, last, `${name} only calls it`);
}

/**
 * A struct that `key_set_size`, `policy_set_type` and `context_get_mode` all take is several that layouts have joined. Each
 * name would be wrong for the others, so only a family with most of a struct's accessors counts.
 */
export function proposeFromAccessors(
  evidence: Evidence,
  names: ReadonlyMap<ModelFunction, string>,
  ballot: Ballot<Holder>,
): void {
  const found: { holder: Holder; name: string; reason: string; family: string }[] = [];
  for (const described of evidence.functions) {
    const accessor = names.get(described.fn);
    if (accessor === undefined) continue;
    const words = wordsOf(accessor);
    const family = words
      .slice(
        0,
        words.findIndex((word) => /^[gs]et/.test(word)),
      )
      .join("_");
    readAccessor(evidence, described, accessor, (holder, name, reason) => {
      if (holder && name) found.push({ holder, name, reason, family });
    });
  }
  for (const all of groupBy(found, ({ holder }) => ("offset" in holder ? holder.$owner : holder)).values()) {
    const families = [...groupBy(all, ({ family }) => family).values()];
    const trusted =
      families.length < FEWEST_RIVAL_FAMILIES
        ? families
        : families.filter(({ length }) => length * 2 > all.length);
    for (const { holder, name, reason } of trusted.flat())
      ballot.propose(holder, name, Strength.Neighbour, reason);
  }
}
