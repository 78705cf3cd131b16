// Functions that one pointer may call have one prototype. So what some of them read or return tells of the others,
// which may ignore their last parameters, or leave a value behind by chance.
import type { Routine } from "../flow/routine.ts";
import type { CallGraph } from "./call-graph.ts";
import { type Contract, type Passing, type PeerGroup, PRESENT } from "./contract.ts";
import type { RegisterDemand } from "./demand.ts";
import { findFunctionTables } from "./function-tables.ts";
import { FRESH, type ValueOrigins } from "./origins.ts";
import { maskOf } from "./slots.ts";
import { Kind } from "./value-graph.ts";

/** The most functions in an element of an array that holds nothing else. */
const MAX_RUN_STRIDE = 4;
/** In such an array, each half of a column must have this many functions. */
const MIN_HALF_COLUMN = 12;
/** And this share of them must take all of the arguments. */
const MIN_FULL_SHARE = 0.2;
/** Likewise, of the functions that are passed for one parameter of unknown type. */
const MIN_CALLBACK_SHARE = 0.3;
/** And of the overrides of one virtual function. */
const MIN_OVERRIDE_SHARE = 0.25;

export function findPeers(program: CallGraph, origins: ValueOrigins): void {
  // Go's tables hold the methods of one type, which share nothing.
  if (program.usual.convention.go !== undefined) return;
  const { columns, runs } = findFunctionTables(program.code);
  const membersOf = (routines: readonly (Routine | undefined)[]) =>
    [...new Set(routines)].flatMap((routine) => (routine?.body ? program.contractOf(routine) : []));
  // Two vtables may look alike by chance, and the hierarchy says which slots belong together.
  const virtual = new Set(program.code.overrides.flat());
  const isPlain = (list: readonly (Routine | undefined)[]) =>
    !list.some((each) => each && virtual.has(each.entry));
  const groups = [
    ...[
      ...columns.filter(isPlain).map(membersOf),
      ...runs.filter(isPlain).flatMap((run) => columnsOfRun(run, membersOf)),
    ].map((members) => ({
      members,
      models: [],
    })),
    ...callbackGroups(program),
  ];
  program.peers.push(...groups.filter((group) => isCoherent(origins, group)));
  for (const entries of program.code.overrides) {
    const members = membersOf(entries.map((entry) => program.code.routineAt(entry)));
    if (members.length > 0) program.peers.push({ members, models: [], isVirtual: true });
  }
}

/**
 * A run of functions is an array if it looks the same throughout: the two halves of each column, taken alternately,
 * agree on the number of arguments. The methods in a struct do not.
 */
function columnsOfRun(
  run: readonly (Routine | undefined)[],
  membersOf: (routines: readonly (Routine | undefined)[]) => Contract[],
): Contract[][] {
  const split = (stride: number) =>
    Array.from({ length: stride }, (_, column) => membersOf(run.filter((_, at) => at % stride === column)));
  const isUniform = (first: readonly Contract[], second: readonly Contract[]) => {
    const most = mostArguments([...first, ...second]);
    return [first, second].every(
      (half) => half.length >= MIN_HALF_COLUMN && fullShare(half, most) >= MIN_FULL_SHARE,
    );
  };
  for (let stride = 1; stride <= MAX_RUN_STRIDE && run.length >= 2 * MIN_HALF_COLUMN * stride; stride++) {
    const halves = split(2 * stride);
    const columns = split(stride).filter((_, column) => isUniform(halves[column], halves[column + stride]));
    if (columns.length > 0) return columns;
  }
  return [];
}

/** The functions that are passed for one parameter, with the calls that the callee makes through it. */
function callbackGroups(program: CallGraph): PeerGroup[] {
  const { graph, code } = program;
  const groups: PeerGroup[] = [];
  for (const callee of program.contracts) {
    const { routine, slots, named, sites } = callee;
    for (let slot = 0; routine !== undefined && slot < (named?.integers ?? slots.firstVector); slot++) {
      if (callee.arguments[slot] === 0) continue;
      const members = new Set<Contract>();
      for (const site of sites) {
        const value = program.argumentAt(site, slot);
        for (const source of graph.kinds[value] === Kind.join ? (graph.sources(value) ?? []) : [value]) {
          const passed = code.routines.get(graph.numberIn(source) ?? -1);
          if (passed?.body && passed.isTaken) members.add(program.contractOf(passed));
        }
      }
      if (members.size === 0) continue;
      const declared = program.declarations.callbackOf(routine, slots, slot);
      const models = declared ? [declared] : callsThrough(program, callee, slot);
      const passed = [...members];
      // With nothing to show that it is ever called, the parameter may be a `void *` that takes any function.
      if (models.length > 0 || fullShare(passed, mostArguments(passed)) >= MIN_CALLBACK_SHARE)
        groups.push({ members: passed, models });
    }
  }
  return groups;
}

function callsThrough({ graph }: CallGraph, { code }: Contract, slot: number): Contract[] {
  return (code?.calls ?? [])
    .filter(({ destination }) => code && graph.sources(destination)?.includes(code.firstValue + slot))
    .map(({ callee }) => callee);
}

/** Pointers to functions of several types may share a place, as in a table of all the functions of an interface. */
function isCoherent(origins: ValueOrigins, { members, models }: PeerGroup): boolean {
  const { giving, silent } = resultVotes(origins, members);
  const [{ slots }] = [...members, ...models];
  return (
    members.length + models.length > 1 &&
    [...members, ...models].every((each) => each.slots === slots) &&
    Math.min(giving, silent) <= members.length / 10
  );
}

/** How many of the functions surely return an integer, and how many surely do not. */
export function resultVotes(
  origins: ValueOrigins,
  members: readonly Contract[],
): { giving: number; silent: number } {
  const votes = { giving: 0, silent: 0 };
  for (const { code, routine, declared, readResults, offered } of members) {
    if (code === undefined || routine?.neverReturns) continue;
    if (declared ? declared.results[0] > 0 : readResults & 1 || origins.flags[code.exits[0]] & FRESH)
      votes.giving++;
    else if (!(offered & 1)) votes.silent++;
  }
  return votes;
}

/** Integer registers and, once those are all taken, words of the stack. */
function argumentCount({ slots, arguments: sizes, stack }: Passing): number {
  const inRegisters = 32 - Math.clz32(maskOf(sizes) & slots.integers);
  const overflows =
    inRegisters === slots.firstVector || (slots.convention.sharesPositions && stack.length > 0);
  return overflows ? slots.firstVector + stack.length : inRegisters;
}

function mostArguments(passings: readonly Passing[]): number {
  return passings.reduce((most, each) => Math.max(most, argumentCount(each)), 0);
}

function fullShare(members: readonly Contract[], count: number): number {
  return members.filter((each) => argumentCount(each) === count).length / members.length;
}

/**
 * Overrides hand on to other virtual functions, and a scratch register there looks like an argument. One such mistake
 * must not spread to a hundred overrides, so a count needs a read, a symbol, or a fair share of them.
 */
function argumentsOfOverrides(members: readonly Contract[]): number {
  const counts = members.map(argumentCount).sort((left, right) => right - left);
  const sure = members.map((each) =>
    each.symbol || each.declared || each.stack.length > 0
      ? argumentCount(each)
      : 32 - Math.clz32(each.provenArguments & each.slots.integers),
  );
  return Math.max(1, counts[Math.floor(counts.length * MIN_OVERRIDE_SHARE)], ...sure);
}

/** A function takes as many arguments as its peers, unless a caller in sight has no value for them. */
export function addPeerArguments(program: CallGraph, _: ValueOrigins, demand: RegisterDemand): void {
  const counts = program.peers.map(({ members, models, isVirtual }) =>
    isVirtual ? argumentsOfOverrides(members) : mostArguments([...members, ...models]),
  );
  for (const [index, { members, models }] of program.peers.entries()) {
    const floats = [...members, ...models].reduce((all, each) => all | maskOf(each.arguments), 0);
    for (const contract of members) {
      const { slots, declared, named, provided, sites } = contract;
      if (declared !== undefined || named !== undefined) continue;
      // C lets it be `main(void)`, whatever its caller passes.
      if (contract.routine?.role === "main" && maskOf(contract.arguments) === 0) continue;
      const open = provided & ~slots.rivalsOf(floats & slots.vectors);
      for (let slot = 0; slot < Math.min(counts[index], slots.firstVector); slot++)
        if (open & (1 << slot)) demand.argument(contract, slot, PRESENT);
      const mayOverflow = sites.length === 0 && (slots.integers & ~provided) === 0;
      for (let word = 0; mayOverflow && word < counts[index] - slots.firstVector; word++)
        demand.stackWord(contract, word, PRESENT);
    }
  }
}
