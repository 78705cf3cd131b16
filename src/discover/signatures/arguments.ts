// Arguments that no callee is seen to read: those of unknown callees, and those that a function ignores.

import type { CallGraph } from "./call-graph.ts";
import { type Contract, PRESENT, type SignatureSite } from "./contract.ts";
import type { RegisterDemand } from "./demand.ts";
import { EMPTY, FRESH, INHERITED, SET, type ValueOrigins } from "./origins.ts";
import { maskOf, type Slots, upToLast } from "./slots.ts";
import { stackWordsAt, wordsPassedTo } from "./stack-arguments.ts";
import { isOpaque, passedByPointer, takenByPointer } from "./unseen.ts";
import { GARBAGE, Kind, type ValueId } from "./value-graph.ts";

/** The slots of `argc` and `argv`. `envp` counts only if it is read. */
const MAIN_ARGUMENTS = 0b11;
/** Compilers use the first two argument registers for scratch only once the others are taken. */
const FIRST_SCRATCH_SLOT = 2;
/** The bytes that a move between vector registers is taken to read. */
const ONLY_COPIED = 1;

/**
 * Finds the argument slots in which all callers of each contract have a value. Unseen ones are taken to fill the
 * integer slots, and those that are `supposed`.
 */
export function findProvided(
  program: CallGraph,
  origins: ValueOrigins,
  supposed: (contract: Contract) => number,
  isEmpty: (site: SignatureSite, slot: number) => boolean,
): void {
  for (const site of program.sites) {
    site.empty = 0;
    for (const slot of site.callee.slots.passed) {
      if (isEmpty(site, slot) && !alignsPair(program, origins, site, slot)) site.empty |= 1 << slot;
      if (origins.flags[program.argumentAt(site, slot)] & INHERITED) site.inherited |= 1 << slot;
    }
  }
  for (const contract of program.contracts) {
    const { declared, named, sites } = contract;
    const { integers, vectors, resultPointerMask } = contract.slots;
    const rarer = vectors | resultPointerMask;
    contract.provided =
      integers | (sites.length > 0 ? rarer : (rarer & supposed(contract)) | maskOf(contract.arguments));
    const role = contract.routine?.role;
    if (role !== undefined)
      contract.provided &= (role === "main" ? MAIN_ARGUMENTS : 0) | maskOf(contract.arguments);
    if (named !== undefined)
      contract.provided &= ((1 << named.integers) - 1) | resultPointerMask | maskOf(contract.arguments);
    if (declared !== undefined) contract.provided = maskOf(declared.arguments) | maskOf(contract.arguments);
    if (contract.goFrame !== undefined) contract.provided &= maskOf(contract.goFrame.limits);
  }
  const work = program.sites.slice();
  const narrow = (contract: Contract, missing: number) => {
    const { slots, doubted } = contract;
    const used = maskOf(contract.arguments);
    // clang leaves out what a callee ignores, so a gap before an argument in use does not end them.
    const earlier = slots.withEarlier(used) & slots.integers;
    const inOther = doubted ? slots.sameRegisters(-1, doubted) & ~missing : 0;
    const provided = contract.provided & (slots.beforeGaps(missing & ~earlier) | earlier | used | inOther);
    if (provided === contract.provided || contract.declared !== undefined) return;
    contract.provided = provided;
    for (const site of contract.code?.calls ?? []) if (site.inherited !== 0) work.push(site);
  };
  for (let site = work.pop(); site !== undefined; site = work.pop()) {
    const { callee, caller } = site;
    const missing =
      site.empty | (site.inherited & ~callee.slots.sameRegisters(caller.provided, caller.slots));
    narrow(callee, missing);
    if (site.own !== undefined) narrow(site.own, missing & ~namedSlots(callee));
  }
}

/** Whether an odd register may only have been skipped for a pair, which the caller has set in the next two. */
function alignsPair(program: CallGraph, origins: ValueOrigins, site: SignatureSite, slot: number): boolean {
  const { convention, firstVector } = site.callee.slots;
  if (!convention.alignsPairs || slot % 2 === 0 || slot + 2 >= firstVector) return false;
  return [slot + 1, slot + 2].every((half) => {
    const flags = origins.flags[program.argumentAt(site, half)];
    return flags & SET && !(flags & EMPTY);
  });
}

/** Those of a variadic callee. clang leaves out the ones that it ignores, which does not end the unnamed ones. */
function namedSlots({ named, slots }: Contract): number {
  return named ? ((1 << named.integers) - 1) | (((1 << named.vectors) - 1) << slots.firstVector) : 0;
}

/** Whole vectors and zeros that have another use are mostly on their way to memory. */
export function lacksValue(
  program: CallGraph,
  origins: ValueOrigins,
  site: SignatureSite,
  slot: number,
): boolean {
  const { firstVector, chain, convention } = site.callee.slots;
  const value = program.argumentAt(site, slot);
  const flags = origins.flags[value];
  const size = origins.sizes[value];
  // Go sets every argument on every path, and calls through a register that holds none.
  if (convention.go !== undefined && (flags & EMPTY || holdsDestination(program, site, value))) return true;
  const isScratchVector =
    slot >= firstVector && slot < chain && !(flags & INHERITED) && (size === 0 || size > convention.wordSize);
  if (flags & FRESH || isSharedZero(program, origins, site, slot)) return false;
  return (flags & EMPTY) !== 0 || isScratchVector || holdsDestination(program, site, value);
}

/** For `move(0, 0, z)`, gcc clears one register and copies it to the other. It would not do so for just one zero. */
function isSharedZero(
  program: CallGraph,
  { flags, sizes }: ValueOrigins,
  site: SignatureSite,
  slot: number,
): boolean {
  const { kinds, firsts, seconds, demands } = program.graph;
  const { firstVector, chain } = site.callee.slots;
  if (slot < firstVector || slot >= chain) return false;
  const zero = program.argumentAt(site, slot);
  if (kinds[zero] !== Kind.defined || sizes[zero] > 0 || demands[zero] > ONLY_COPIED) return false;
  for (let other = firstVector; other < chain; other++) {
    const copy = program.argumentAt(site, other);
    if (kinds[copy] === Kind.lanes && firsts[copy] === zero && seconds[copy] === zero && flags[copy] & FRESH)
      return true;
  }
  return false;
}

/** With no call through memory, gcc loads the address into the first register that no argument takes. */
function holdsDestination(
  { graph }: CallGraph,
  { callee, destination }: SignatureSite,
  value: ValueId,
): boolean {
  const { linkRegister, go } = callee.slots.convention;
  if ((linkRegister === undefined && go === undefined) || destination === GARBAGE) return false;
  return (
    value === destination || (graph.kinds[destination] === Kind.copy && graph.firsts[destination] === value)
  );
}

/**
 * The vector slots that a function with no caller in sight is supposed to get. Floats are too rare to suppose unless
 * a function that it could hand them to reads them, or it reads one back from an unknown callee.
 */
export function supposedVectors(program: CallGraph): (contract: Contract) => number {
  const taken = takenByPointer(program);
  const givesFloat = ({ callee }: SignatureSite) =>
    isOpaque(callee) && callee.results[callee.slots.firstVectorResult] > 0;
  return ({ code, slots }) =>
    (maskOf(taken(slots).arguments) & slots.vectors) |
    (code?.calls.some(givesFloat) ? 1 << slots.firstVector : 0);
}

/** The slots that a call sets for no other purpose. */
function intendedAt(program: CallGraph, origins: ValueOrigins, site: SignatureSite): number {
  const { slots } = site.callee;
  let fresh = 0;
  for (const slot of slots.passed) {
    const value = program.argumentAt(site, slot);
    const isFresh = origins.flags[value] & FRESH && program.graph.demands[value] === 0;
    if (isFresh || isSharedZero(program, origins, site, slot)) fresh |= 1 << slot;
  }
  return fresh & slots.beforeGaps(site.empty & ~namedSlots(site.callee));
}

/** The slots that most calls set for no other purpose. */
export function intendedByCallers(program: CallGraph, origins: ValueOrigins, contract: Contract): number {
  const masks = contract.sites.map((site) => intendedAt(program, origins, site));
  return masks.reduce((all, each) => all | each, 0) & agreedSlots(contract, masks);
}

function requireSlots(
  program: CallGraph,
  origins: ValueOrigins,
  demand: RegisterDemand,
  contract: Contract,
  mask: number,
  atLeast: readonly number[] = [],
): void {
  const { slots } = contract;
  for (const slot of slots.passed) {
    if (!(mask & (1 << slot)) || contract.arguments[slot] > PRESENT) continue;
    if (slots.convention.sharesPositions && slots.rivalsOf(1 << slot) & maskOf(contract.arguments)) continue;
    const size =
      contract.code !== undefined
        ? PRESENT
        : Math.max(widestAt(program, origins, contract, slot), atLeast[slot] ?? 0);
    demand.argument(contract, slot, size);
  }
}

/** An unknown callee may read all of an integer register, as 32-bit results are zero-extended to 64. */
function widestAt(program: CallGraph, origins: ValueOrigins, contract: Contract, slot: number): number {
  const { firstVector, resultPointer, convention } = contract.slots;
  if (slot < firstVector || slot === resultPointer) return convention.wordSize;
  const size = contract.sites.reduce(
    (most, site) => Math.max(most, origins.sizes[program.argumentAt(site, slot)]),
    0,
  );
  return size > 1 ? size : convention.wordSize;
}

/**
 * The calls through one global pointer have one prototype, so each bounds the others. For the callee of one of them,
 * this gives the bits that the masks of all have, and for any other callee all bits.
 */
function commonThroughPointers(
  { sites }: CallGraph,
  maskAt: (site: SignatureSite) => number,
): (callee: Contract) => number {
  const common = new Map<number | undefined, number>();
  const counts = ({ pointer, callee }: SignatureSite) =>
    pointer !== undefined && callee.routine === undefined && callee.named === undefined;
  for (const site of sites.filter(counts))
    common.set(site.pointer, (common.get(site.pointer) ?? -1) & maskAt(site));
  return ({ sites: [site] }) => (site && counts(site) ? common.get(site.pointer) : undefined) ?? -1;
}

/** Unknown callees take what their callers set for them, and what they put on the stack. */
export function addIntendedArguments(
  program: CallGraph,
  origins: ValueOrigins,
  demand: RegisterDemand,
): void {
  const usesStackThrough = commonThroughPointers(program, (site) =>
    Number(site.call.isTail || stackWordsAt(program, origins, site, true).length > 0),
  );
  for (const contract of program.contracts) {
    if (!isOpaque(contract) || contract.isExact) continue;
    const { slots } = contract;
    const masks = contract.sites.map((site) => intendedAt(program, origins, site));
    const stacks = contract.sites.map((site) => stackWordsAt(program, origins, site, true));
    const require = (needs: RegisterDemand, agreed: number, wordCount: number) => {
      let mask = slots.withEarlier(masks.reduce((all, each) => all | each, 0) & agreed);
      for (const words of stacks.map((each) => each.slice(0, wordCount))) {
        for (const [word, size] of words.entries())
          if (!contract.hasFormat || !contract.stack[word]) needs.stackWord(contract, word, size);
        if (words.includes(program.wordSize) && contract.provided & (1 << (slots.firstVector - 1)))
          mask = withAllIntegers(slots, mask);
      }
      requireSlots(program, origins, needs, contract, mask & contract.open);
    };
    const requireAll = (needs: RegisterDemand) => require(needs, -1, Number.POSITIVE_INFINITY);
    const mayUseStack = usesStackThrough(contract) !== 0;
    if (contract.sites.length < 2 && mayUseStack) requireAll(demand);
    else {
      require(demand, agreedSlots(contract, masks), mayUseStack ? agreedWordCount(contract, stacks) : 0);
      demand.onlyIfCautious(requireAll);
    }
  }
}

/**
 * The slots that more calls set than leave empty. A value that is set before a branch, for a call on one side of it,
 * looks as if it were meant for the call on the other side too.
 */
function agreedSlots({ slots, sites }: Contract, masks: readonly number[]): number {
  const votes = slots.arguments.map(() => 0);
  for (const [index, { empty, inherited, caller }] of sites.entries()) {
    const set = slots.withEarlier(masks[index]);
    const filled = slots.beforeGaps(
      empty | (inherited & ~slots.sameRegisters(caller.provided, caller.slots)),
    );
    for (const slot of slots.passed) votes[slot] += set & (1 << slot) ? 1 : filled & (1 << slot) ? 0 : -1;
  }
  return maskOf(votes);
}

/** How many words at least half of the calls put on the stack. Tail calls show none. */
function agreedWordCount({ sites }: Contract, stacks: readonly (readonly number[])[]): number {
  const counts = stacks.filter((_, index) => !sites[index].call.isTail).map(({ length }) => length);
  return counts.sort((left, right) => left - right)[counts.length >> 1] ?? 0;
}

/** A function also takes what it ignores, if a caller sets that for it and none leaves it out. */
export function addIgnoredArguments(program: CallGraph, origins: ValueOrigins, demand: RegisterDemand): void {
  for (const contract of program.functions) {
    if (contract.code === undefined || contract.declared !== undefined) continue;
    const { slots } = contract;
    let mask = slots.withEarlier(maskOf(contract.arguments));
    if (contract.named !== undefined) mask |= namedSlots(contract);
    else {
      const intended = contract.sites.reduce((all, site) => all | intendedAt(program, origins, site), 0);
      mask |= slots.withEarlier(intended) & contract.provided;
      const count = wordsPassedTo(program, origins, contract, false);
      // The last of an even number of words may only be there to align the stack.
      for (let word = 0; word < count - 1 + (count % 2); word++) demand.stackWord(contract, word, PRESENT);
      if (takesOverflow(contract)) mask = withAllIntegers(slots, mask);
    }
    requireSlots(program, origins, demand, contract, mask);
  }
}

function withAllIntegers(slots: Slots, mask: number): number {
  return mask | (slots.integers & ~slots.rivalsOf(mask));
}

/** Whether its stack arguments are there because the integer registers ran out. */
function takesOverflow({ slots, stack, provided, arguments: sizes, sites }: Contract): boolean {
  const { wordSize, sharesPositions } = slots.convention;
  if (sharesPositions) return stack.length > 0;
  if (stack.length === 0 || sizes[slots.chain - 1] > 0 || stack.some((size) => size > wordSize)) return false;
  if (!slots.convention.hasStackStructs) return sizes[slots.chain - 3] === 0;
  // Anything else in memory is a struct of more than two words, or a pair that found only one register.
  const lastProvided = (provided & (1 << (slots.firstVector - 1))) !== 0;
  const usesRegisters = sizes.slice(0, slots.firstVector).some((size) => size > 0);
  return (
    lastProvided &&
    ((stack.length <= 2 && usesRegisters) || sites.length > 0 || sizes[slots.firstVector - 2] > 0)
  );
}

/** An unknown callee may also read any register in which every caller has some value. */
export function addPossibleArguments(
  program: CallGraph,
  origins: ValueOrigins,
  demand: RegisterDemand,
): void {
  const [takenIn, passedIn] = [takenByPointer(program), passedByPointer(program)];
  const providedThrough = commonThroughPointers(program, ({ callee }) => callee.provided);
  for (const contract of program.contracts) {
    if (!isOpaque(contract) || contract.hasFormat) continue;
    const { slots } = contract;
    const [taken, passed] = [takenIn(slots), passedIn(slots)];
    // Of two registers at one position, a vector is meant only if functions behind pointers read it and not the other.
    const read = maskOf(taken.arguments);
    const outdone = slots.rivalsOf(contract.provided & read & slots.vectors) & ~read;
    const pointer = contract.sites.some((site) => handsOnResultPointer(program, site))
      ? 0
      : slots.resultPointerMask;
    const possible = contract.provided & providedThrough(contract) & ~outdone & ~pointer & contract.open;
    requireSlots(
      program,
      origins,
      demand,
      contract,
      contract.sites.reduce((mask, site) => mask & ~leftOver(program, origins, site, contract), possible),
      contract.routine === undefined ? taken.arguments : [],
    );
    const isFull = contract.arguments[slots.firstVector - 1] > 0 || contract.arguments[slots.chain - 1] > 0;
    const isOnlyJumpedTo = contract.sites.every(({ call }) => call.isTail);
    for (const { call, caller } of isFull ? contract.sites : []) {
      if (!call.isTail) continue;
      // With no caller in sight, it gets what an indirect call may pass and a function behind a pointer reads.
      const isUnseen =
        caller.sites.length === 0 && caller.declared === undefined && caller.routine?.role === undefined;
      const unseen = caller.routine?.isExported
        ? taken.stack.length
        : Math.min(taken.stack.length, passed.stack.length);
      const inSight = Math.max(caller.stack.length, wordsPassedTo(program, origins, caller, true));
      const requireWords = (needs: RegisterDemand, count: number) => {
        for (let word = 0; word < count; word++) needs.stackWord(contract, word, slots.convention.wordSize);
      };
      if (isOnlyJumpedTo) requireWords(demand, inSight);
      demand.onlyIfCautious((cautious) => requireWords(cautious, Math.max(inSight, isUnseen ? unseen : 0)));
    }
  }
}

/** Whether the caller gets the address of a result, and has no use for it but to leave it for this call. */
function handsOnResultPointer(program: CallGraph, site: SignatureSite): boolean {
  const { code, slots, firmArguments } = site.caller;
  if (code === undefined || !(firmArguments & slots.resultPointerMask)) return false;
  const entry = code.firstValue + slots.resultPointer;
  const sources = program.graph.sources(program.argumentAt(site, slots.resultPointer));
  return program.graph.demands[entry] === 0 && sources?.includes(entry) === true;
}

/**
 * The integer slots, past the firm arguments, from the first whose value is plainly left over from the caller's
 * entry: it has been moved to another argument, a register before it has served as scratch or was replaced unread, or
 * the caller has another convention.
 */
function leftOver(
  program: CallGraph,
  origins: ValueOrigins,
  site: SignatureSite,
  contract: Contract,
): number {
  const { graph } = program;
  const { slots } = contract;
  const { integers } = slots;
  const firmSlots = contract.firmArguments | site.callee.firmArguments;
  const firm = upToLast((firmSlots | slots.rivalsOf(firmSlots)) & integers);
  const { caller } = site;
  // A function that ignores one of its own parameters rarely hands on the next.
  const unread =
    ~caller.slots.withEarlier(caller.firmArguments) & ~caller.slots.rivalsOf(caller.firmArguments);
  let followsScratch = (firmSlots & integers & unread & ~site.inherited) !== 0;
  for (let slot = 32 - Math.clz32(firm); slot < slots.firstVector; slot++) {
    const value = program.argumentAt(site, slot);
    if (origins.flags[value] !== INHERITED) {
      followsScratch ||= slot >= FIRST_SCRATCH_SLOT;
      continue;
    }
    const [entry] = graph.sources(value) ?? [];
    let isMoved = false;
    for (let earlier = 0; firm & (1 << earlier); earlier++)
      isMoved ||= graph.sources(program.argumentAt(site, earlier))?.includes(entry) === true;
    if (isMoved || followsScratch || site.caller.slots !== slots) return integers & (-1 << slot);
  }
  return 0;
}
