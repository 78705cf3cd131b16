/**
 * Names structs after the named functions that make, free and take them. `list_new` and `list_free` give `list`. Failing
 * such, so does a start that its functions share and few others have.
 */
import type {
  DynamicFunction,
  Function as ModelFunction,
  StructDefinition,
} from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { groupBy } from "../support/group-by.ts";
import { type Ballot, Strength } from "./ballot.ts";
import { type Evidence, structBehind } from "./evidence.ts";
import { isMangled, wordSet, wordsOf } from "./words.ts";

const MAKES = wordSet("new alloc create open make clone dup");
const ENDS = wordSet("free destroy delete close ref unref release fini deinit init clear");
const VERBS =
  wordSet(`get set add put is has to from of for by with do on find lookup remove insert append read write parse
  print dump load unload check process handle call register unregister update copy reset next first start stop send recv
  equal equals compare before after internal instance method ${[...MAKES, ...ENDS].join(" ")}`);

const LONGEST_PHRASE = 4;
/** How many names must have a word at their start for it to be the library's. */
const FEWEST_PREFIXED = 20;

interface Named {
  readonly name: string;
  /** The starts of the name that hold no verb, and its `lifetime`. */
  readonly phrases: readonly string[];
  /** The `list` of `list_free`, or of `free_list`. */
  readonly lifetime: string | undefined;
  /** What it is about: the struct that it makes, or else the one that it takes first. */
  readonly subject: StructDefinition | undefined;
  readonly isAccessor: boolean;
}

function describe(
  fn: ModelFunction | DynamicFunction,
  name: string,
  words: readonly string[],
  prefix: string | undefined,
): Omit<Named, "isAccessor"> {
  const prototype = prototypeOf(fn);
  const at = words.findIndex((word) => VERBS.has(word));
  const verb = words[at] ?? "";
  const length = Math.min(at < 0 ? words.length - 1 : at, LONGEST_PHRASE);
  const starts = Array.from({ length }, (_, index) => words.slice(0, index + 1).join("_"));
  const made = MAKES.has(verb) ? structBehind(prototype?.returnType) : undefined;
  const isVerbFirst =
    at === words.length - 2 && (at === 0 || starts.at(-1) === prefix) && /^(new|free)$/.test(verb);
  const isLifetime = (made !== undefined || ENDS.has(verb)) && (isVerbFirst || at === words.length - 1);
  const lifetime = isLifetime ? (isVerbFirst ? words.at(-1) : starts.at(-1)) : undefined;
  return {
    name,
    phrases: lifetime && isVerbFirst ? [...starts, lifetime] : starts,
    lifetime,
    subject:
      made ?? (MAKES.has(words.at(-1) ?? "") ? undefined : structBehind(prototype?.arguments.at(0)?.type)),
  };
}

/** A library that only initialises the caller's memory may have been given a first member, and says nothing of the whole. */
function describeImports({ program }: Evidence): Named[] {
  return program.model.importedDynamicFunctions
    .filter(({ name }) => !isMangled(name) && !/_(init|clear)$/.test(name))
    .map((fn) => ({ ...describe(fn, fn.name, wordsOf(fn.name), undefined), isAccessor: false }));
}

/** The functions that have each phrase. */
function byPhrase(functions: readonly Named[]): Map<string, Named[]> {
  const pairs = functions.flatMap((named) => named.phrases.map((phrase) => ({ named, phrase })));
  return new Map(
    [...groupBy(pairs, ({ phrase }) => phrase)].map(([phrase, group]) => [
      phrase,
      group.map(({ named }) => named),
    ]),
  );
}

/** The word that a library puts before most of its names, if there is one. */
function commonPrefix(names: Iterable<string>): string | undefined {
  const all = Array.from(names, (name) => wordsOf(name)[0]);
  const [most = []] = [...groupBy(all, (word) => word).values()].sort((a, b) => b.length - a.length);
  return most.length >= Math.max(all.length * 0.4, FEWEST_PREFIXED) ? most[0] : undefined;
}

export function proposeStructNames(
  evidence: Evidence,
  names: ReadonlyMap<ModelFunction, string>,
  ballot: Ballot<StructDefinition>,
): void {
  const prefix = commonPrefix(names.values());
  // A library may write both `xmsg_free` and `x_msg_dump`.
  const split = (name: string) =>
    prefix ? name.replace(new RegExp(`^${prefix}(?=[a-z]{3})`), `${prefix}_`) : name;
  const functions = evidence.functions
    .flatMap(({ fn, calls, results }): Named[] => {
      const name = names.get(fn);
      const isAccessor =
        calls.every(({ noReturn }) => noReturn) && results.some((term) => term?.kind === "access");
      return name ? [{ ...describe(fn, name, wordsOf(split(name)), prefix), isAccessor }] : [];
    })
    .concat(describeImports(evidence))
    .filter(({ subject }) => subject);
  const everywhere = byPhrase(functions);

  /** How well a phrase, which the functions in `having` share, names the subject of those in `own`. 0 is not at all. */
  function scoreOf(
    phrase: string,
    having: readonly Named[],
    own: readonly Named[],
    ownPhrases: Map<string, Named[]>,
  ): number {
    // The share of the phrase's functions that are the struct's, and the other way round.
    const purity = having.length / (everywhere.get(phrase)?.length ?? 1);
    const cover = having.length / own.length;
    if (phrase === prefix) return purity >= 0.4 && having.length >= FEWEST_PREFIXED ? 0.1 : 0;
    const lives = having.filter(({ lifetime }) => lifetime === phrase).length;
    const stems = own.flatMap(({ lifetime }) => lifetime ?? []);
    const hasRival = stems
      .filter((stem) => !stem.startsWith(phrase) && !phrase.startsWith(stem))
      .some((stem) => (ownPhrases.get(stem)?.length ?? 0) >= having.length);
    const isHandle = lives > 1 && stems.includes(prefix ?? "");
    const isBorne = isHandle || (!hasRival && cover >= 0.15);
    // A start that no accessor has is a module's, and what its functions take may be anything.
    const isShared = having.some(({ isAccessor }) => isAccessor) && purity >= 0.4 && cover >= 0.6;
    const isFounded =
      (having.length >= 3 || (lives > 1 && (cover === 1 || isHandle))) &&
      (lives > 0 ? (purity >= 0.25 || cover >= 0.6) && isBorne : isShared);
    const isWord = /^[a-z]\w*[a-z\d]{2}$/.test(phrase);
    return isFounded && isWord ? Math.sqrt(purity) * (cover + Math.min(lives, 2) / 2) : 0;
  }

  // Of structs that want one name, the most used gets it plain.
  for (const [struct, own] of [...groupBy(functions, ({ subject }) => subject)].sort(
    ([, a], [, b]) => b.length - a.length,
  )) {
    const ownPhrases = byPhrase(own);
    const [best] = Array.from(ownPhrases, ([phrase, having]) => ({
      phrase,
      having,
      score: scoreOf(phrase, having, own, ownPhrases),
    }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score || b.phrase.length - a.phrase.length);
    if (best === undefined) continue;
    const { phrase, having } = best;
    const lives = having.filter(({ lifetime }) => lifetime === phrase);
    const examples = (lives.length > 0 ? lives : having).slice(0, 2).map(({ name }) => name);
    const reason = `it is ${lives.length > 0 ? "made or freed" : "taken"} by ${examples.join(" and ")}`;
    // What most of a library's functions take is that library's state.
    ballot.propose(struct, phrase === prefix ? `${prefix}_state` : phrase, Strength.Neighbour, reason);
  }
}
