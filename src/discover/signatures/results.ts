// Results that no caller is seen to use.
import type { CallGraph } from "./call-graph.ts";
import type { Contract, ScannedCode } from "./contract.ts";
import type { RegisterDemand } from "./demand.ts";
import { ResultWorth } from "./leftovers.ts";
import { EMPTY, FRESH, FRESH_RESULT, INHERITED, SET, type ValueOrigins, VOID, WIPED } from "./origins.ts";
import { maskOf, type Slots } from "./slots.ts";
import { hasUnseenCallers } from "./unseen.ts";

/** Works out, callees first, which result registers each function sets. */
export function findOffers(program: CallGraph, origins: ValueOrigins): void {
  const pairs = indirectPairs(program);
  for (const contract of program.contracts) {
    const said = contract.declared?.results ?? contract.statedResults;
    const { slots } = contract;
    // Until its own turn comes, a function is taken to return a word, so that recursion changes nothing.
    contract.offered = said ? maskOf(said) : 1;
    contract.intended = said ? contract.offered : 0;
    contract.capable = said ? contract.offered : -1;
    if (said !== undefined) contract.offeredSizes.splice(0, slots.results.length, ...said);
    else if (contract.code === undefined) contract.offeredSizes[0] = slots.convention.wordSize;
  }
  for (const contract of program.functions) {
    if (contract.code === undefined) continue;
    origins.update(contract.code);
    const paired = [...(pairs.get(contract.slots) ?? [])].reduce((mask, pair) => mask | pair, 0);
    if (!contract.declared && !contract.statedResults) judgeExits(origins, contract, contract.code, paired);
    if (contract.declared === undefined && contract.goFrame) limitGoResults(origins, contract, contract.code);
  }
}

/** Go sets each result on every path, and leaves no gap between them. It returns nothing by leaving it behind. */
function limitGoResults(origins: ValueOrigins, contract: Contract, { exits }: ScannedCode): void {
  const { slots, goFrame, arguments: sizes } = contract;
  const leading = (lacking: number) =>
    exits.reduce((mask, value, slot) => {
      const flags = origins.flags[value];
      const follows = slot === 0 || slot === slots.firstVectorResult || mask & (1 << (slot - 1));
      return follows && !(flags & lacking) && !(flags & INHERITED && !sizes[slot])
        ? mask | (1 << slot)
        : mask;
    }, 0);
  if (!goFrame?.isByHand) contract.capable = leading(VOID);
  contract.intended &= goFrame?.hidesResults ? 0 : leading(EMPTY);
  contract.offered = contract.intended;
}

/** The pairs of results that indirect calls of each convention take. Any function that sets both may be the callee. */
function indirectPairs({ contracts, conventions }: CallGraph): Map<Slots, Set<number>> {
  const pairs = new Map(conventions.map((slots) => [slots, new Set<number>()]));
  for (const { routine, readResults, slots } of contracts) {
    const mask = routine === undefined ? readResults : 0;
    if (mask & (mask - 1)) pairs.get(slots)?.add(mask);
  }
  return pairs;
}

function judgeExits(origins: ValueOrigins, contract: Contract, { exits }: ScannedCode, paired: number): void {
  const { slots } = contract;
  contract.capable = 0;
  contract.offered = 0;
  contract.intended = 0;
  for (const [slot, value] of exits.entries()) {
    const flags = origins.flags[value];
    const size = origins.sizes[value];
    const argumentSlot = slots.arguments.indexOf(slots.results[slot]);
    const isAlwaysSet =
      flags & SET && !(flags & EMPTY) && !(flags & INHERITED && !contract.arguments[argumentSlot]);
    const isSecond = slot !== 0 && slot !== slots.firstVectorResult;
    const isVector = slot >= slots.firstVectorResult;
    // A second half that is set on purpose vouches for the first, which may be an argument or a zero left in place.
    const vouches = isSecond && isAlwaysSet && flags & FRESH && !(origins.flags[exits[slot - 1]] & EMPTY);
    if (vouches) {
      contract.offered |= 1 << (slot - 1);
      contract.intended |= 1 << (slot - 1);
      if (isVector && contract.sites.length === 0) contract.provided |= 1 << (argumentSlot - 1);
    }
    const isIntended = isSecond
      ? isAlwaysSet && flags & (FRESH | FRESH_RESULT) && contract.offered & (1 << (slot - 1))
      : flags & FRESH || (isAlwaysSet && flags & FRESH_RESULT);
    // Whole vectors are mostly on their way from one place in memory to another, unless it is given one.
    const isScalar =
      !isVector ||
      (size > 0 && size <= Math.max(slots.convention.wordSize, contract.arguments[argumentSlot]));
    const passesNothing =
      flags & VOID || (isSecond && flags & INHERITED && !contract.arguments[argumentSlot]);
    if (!passesNothing || flags & (FRESH | FRESH_RESULT)) contract.capable |= 1 << slot;
    if (isIntended) contract.intended |= 1 << slot;
    if (isIntended || (isAlwaysSet && isScalar && (!isSecond || paired & (1 << slot))))
      contract.offered |= 1 << slot;
    contract.offeredSizes[slot] = isVector && size === 1 ? 0 : size;
  }
}

/**
 * A function returns what it sets for no other purpose. One that unseen code may call can return whatever else
 * could be a result. That joins the best guess if it looks meant, and is otherwise left for the cautious signature.
 */
export function addUnusedResults(program: CallGraph, origins: ValueOrigins, demand: RegisterDemand): void {
  const pairs = indirectPairs(program);
  const worth = new ResultWorth(program, origins);
  for (const contract of program.functions.toReversed()) {
    const { code, routine, results, offered, intended, slots } = contract;
    const firsts = 1 | (1 << slots.firstVectorResult);
    if (code === undefined || contract.declared !== undefined || contract.floatStackResults > 0) continue;
    if (contract.statedResults !== undefined) {
      // clang drops the result of a local function whose callers all ignore it.
      if (hasUnseenCallers(contract))
        for (const [slot, size] of contract.statedResults.entries()) demand.result(contract, slot, size);
      continue;
    }
    const used = maskOf(results);
    if (routine?.role === "loader" || contract.arguments[slots.resultPointer] > 0) continue;
    const isExposed = hasUnseenCallers(contract);
    const own = maskOf(code.exits.map((value) => origins.flags[value] & FRESH));
    let wanted = intended & own;
    // Registers of one kind leave no gap.
    for (let slot = results.length - 1; slot > 0; slot--) wanted |= (wanted & ~firsts & (1 << slot)) >> 1;
    if (isExposed) wanted = used | (used !== 0 ? wanted : intended !== 0 ? intended : offered & firsts);
    const zero = slots.results.findIndex(
      (register, slot) => code.doubtfulWipes.has(register) && firsts & (1 << slot),
    );
    if (isExposed && wanted === 0 && zero >= 0 && origins.flags[code.exits[zero]] & WIPED)
      demand.result(contract, zero, zero === 0 ? 4 : slots.convention.wordSize);
    if (routine?.isTaken && contract.readResults === 0)
      for (const pair of pairs.get(slots) ?? [])
        if ((pair & ~offered) === 0 && (pair & intended) !== 0 && (wanted & ~pair) === 0) wanted |= pair;
    const isInDoubt = used === 0 && (intended & wanted & ~1) === 0;
    for (let slot = 0; slot < results.length; slot++) {
      if (!(wanted & (1 << slot)) || (used & (1 << slot) && !isExposed)) continue;
      const size = contract.offeredSizes[slot] || (results[slot] > 0 ? 0 : slots.convention.wordSize);
      // Few functions leave a float behind by chance, and any leaves an integer.
      const isLeftOver = isInDoubt && (slot === 0 ? !worth.isMeant(contract) : worth.isDropped(contract));
      if (isLeftOver) demand.onlyIfCautious((cautious) => cautious.result(contract, slot, size));
      else demand.result(contract, slot, size);
    }
    demand.settle();
  }
}

/** Results on the floating-point stack must be popped, so what holds for a call holds for a function that ends with it. */
export function shareFloatStackResults(program: CallGraph): void {
  for (let isChanging = true; isChanging; ) {
    isChanging = false;
    for (const contract of program.functions) {
      for (const { callee } of contract.code?.lastCalls ?? []) {
        const count = Math.max(callee.floatStackResults, contract.floatStackResults);
        const learner = callee.floatStackResults < count ? callee : contract;
        const isOpen = learner === contract || (callee.code === undefined && callee.declared === undefined);
        if (learner.floatStackResults === count || !isOpen) continue;
        learner.floatStackResults = count;
        isChanging = true;
      }
    }
  }
}

/**
 * A type comes back in one of the convention's groups of registers. On x86-64 it has at most a word in each, except that
 * clang without AVX splits a wide vector over two. Keeps those with the best evidence.
 */
export function dropSurplusResults({ wordSize, contracts }: CallGraph): void {
  for (const contract of contracts) {
    const { results, readResults, intended, declared, slots } = contract;
    const groups = slots.resultGroups;
    const used = maskOf(results);
    const widest = slots.convention.hasHomogeneousResults ? slots.convention.vectorSize : wordSize;
    const holdsVector = results.some((size) => size > widest);
    if (
      declared !== undefined ||
      slots.convention.go !== undefined ||
      (used & (used - 1)) === 0 ||
      (groups.includes(used) && !holdsVector)
    )
      continue;
    const isSplitVector =
      used === 0b11 << slots.firstVectorResult &&
      results.every((size) => size === 0 || size > wordSize) &&
      readResults === used;
    if (isSplitVector) continue;
    contract.surplusResults = results.slice();
    const weightOf = (slot: number) => {
      if (results[slot] === 0) return 0;
      return (slot === 0 ? 2 : 1) + ((intended >> slot) & 1) + 4 * ((readResults >> slot) & 1);
    };
    const choices = [...groups, 1];
    const weights = choices.map((choice) =>
      results.reduce((sum, _, slot) => sum + (choice & (1 << slot) ? weightOf(slot) : 0), 0),
    );
    const kept = choices[weights.indexOf(Math.max(...weights))] | readResults;
    for (const slot of results.keys())
      results[slot] = kept & (1 << slot) ? Math.min(results[slot], widest) : 0;
  }
}

export function restoreSurplusResults({ contracts }: CallGraph): void {
  for (const { results, surplusResults } of contracts)
    if (surplusResults !== undefined) results.splice(0, results.length, ...surplusResults);
}
