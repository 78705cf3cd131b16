// What a C++ symbol says of arguments. Its readings are weighed against the code: `A::f(int)` has no `this` if its
// callers leave the second register empty, or if it reads only four bytes of the first.
import type { Reading, SymbolReadings } from "../symbol-readings.ts";
import { intendedByCallers } from "./arguments.ts";
import type { CallGraph } from "./call-graph.ts";
import { type Contract, type Passing, PRESENT } from "./contract.ts";
import type { RegisterDemand } from "./demand.ts";
import type { ValueOrigins } from "./origins.ts";
import { passingOf } from "./places.ts";
import { maskOf } from "./slots.ts";

interface Candidate {
  readonly reading: Reading;
  readonly passing: Passing;
  readonly mask: number;
}

function candidatesOf({ slots }: Contract, { readings }: SymbolReadings): Candidate[] {
  return readings.map((reading) => {
    const passing = passingOf(reading.places, slots);
    return { reading, passing, mask: maskOf(passing.arguments) };
  });
}

const unionOf = (candidates: readonly Candidate[]): number =>
  candidates.reduce((all, { mask }) => all | mask, 0);

/** The slots that some reading of its symbol fills. */
export function slotsInSymbol(contract: Contract): number {
  return contract.symbol ? unionOf(candidatesOf(contract, contract.symbol)) : 0;
}

/** Imports come first, and then callees before their callers, so that each shows what its callers hand on. */
export function addSymbolArguments(program: CallGraph, origins: ValueOrigins, demand: RegisterDemand): void {
  const imports = program.contracts.filter(({ code }) => code === undefined);
  for (const contract of [...imports, ...program.functions]) {
    const { symbol, slots, code } = contract;
    if (symbol === undefined || symbol.isVariadic || contract.named !== undefined) continue;
    const all = candidatesOf(contract, symbol).filter((each) => !needsVttHandedOn(contract, each));
    const fitting = all.filter((candidate) => fitsCode(contract, candidate));
    const passable = fitting.filter(({ mask }) => (mask & slots.integers & ~contract.provided) === 0);
    // clang leaves out what a local function ignores. A library gets all that its symbol lists.
    const left = passable.length > 0 || code || symbol.isLoose ? passable : fitting.slice(0, 1);
    if (left.length === 0) continue;
    const chosen = likeliest(contract, symbol, left, intendedByCallers(program, origins, contract));
    if (!symbol.isLoose) {
      contract.provided = (contract.provided & (unionOf(left) | slots.resultPointerMask)) | chosen.mask;
      contract.open = unionOf(all) | slots.resultPointerMask;
    }
    for (const [slot, size] of chosen.passing.arguments.entries()) {
      if (size === 0 || !(contract.provided & (1 << slot))) continue;
      // Should the choice be wrong, an import must still get the whole of each value.
      const widest = Math.max(...left.map(({ passing }) => passing.arguments[slot]));
      if (code === undefined) demand.argument(contract, slot, symbol.isLoose ? PRESENT : widest);
      else if (contract.arguments[slot] <= PRESENT) demand.argument(contract, slot, size);
    }
    if (!symbol.isLoose)
      for (const [word, size] of chosen.passing.stack.entries())
        demand.stackWord(contract, word, left.length === 1 ? size : program.wordSize);
    demand.settle();
  }
}

/** A base's VTT lies inside its caller's, never at the start. So what a caller merely hands on is none. */
function needsVttHandedOn({ code, sites }: Contract, { reading }: Candidate): boolean {
  const slot = reading.arguments.length - 1;
  return (
    !code && reading.arguments[slot]?.name === "vtt" && sites.some(({ inherited }) => inherited & (1 << slot))
  );
}

/** Whether the function reads nothing that the reading lacks, and no address as a narrow number. */
function fitsCode(
  contract: Pick<Contract, "slots" | "arguments" | "stack">,
  { reading, mask, passing }: Candidate,
): boolean {
  const { slots } = contract;
  const { registerNames, wordSize } = slots.convention;
  const isCutShort = reading.arguments.some(({ isPointer }, index) => {
    const { register } = reading.places.arguments[index][0].place;
    const size = contract.arguments[slots.arguments.findIndex((each) => registerNames[each] === register)];
    return isPointer && size > PRESENT && size < wordSize;
  });
  const read = maskOf(contract.arguments) & (slots.integers | slots.vectors);
  return !isCutShort && (read & ~mask) === 0 && contract.stack.length <= passing.stack.length;
}

/**
 * The shortest that has all that callers set on purpose. In a class it has `this`, unless the function is seen to use
 * the last argument of a static one and nothing after it, and is in no vtable. An import has `this` if all callers set
 * one more: they may have another use for it too, as for the length in `append(text, strlen(text))`.
 */
function likeliest(
  contract: Contract,
  { isInClass }: SymbolReadings,
  candidates: readonly Candidate[],
  intended: number,
): Candidate {
  const { integers } = contract.slots;
  const roomy = candidates.filter(({ mask }) => (intended & integers & ~mask) === 0);
  const [first] = roomy.length > 0 ? roomy : candidates;
  const method = roomy.find(({ reading }) => reading.hasThis);
  if (!isInClass || method === undefined) return first;
  const isSetByAll = contract.sites.every(({ inherited }) => (inherited & method.mask & ~first.mask) === 0);
  if (contract.code === undefined && isSetByAll) return method;
  const seen = contract.slots.withEarlier(maskOf(contract.arguments) | intended) & integers;
  const looksStatic = seen !== 0 && seen === (first.mask & integers) && !contract.routine?.isTaken;
  return looksStatic && method.mask !== first.mask ? first : method;
}

/** The reading that has just the arguments that were found, if there is one. */
export function readingOf(contract: Contract): Reading | undefined {
  const { symbol, slots, named } = contract;
  if (symbol === undefined || symbol.isVariadic !== (named !== undefined)) return undefined;
  const found = slots.withEarlier(contract.firmArguments) & (slots.integers | slots.vectors);
  const matching = candidatesOf(contract, symbol).filter(
    (candidate) =>
      candidate.mask === found &&
      candidate.passing.stack.length === contract.firmStack.length &&
      fitsCode({ slots, arguments: firmSizes(contract), stack: [] }, candidate),
  );
  return (matching.find(({ reading }) => reading.hasThis === symbol.isInClass) ?? matching[0])?.reading;
}

function firmSizes({ arguments: sizes, firmArguments }: Contract): number[] {
  return sizes.map((size, slot) => (firmArguments & (1 << slot) ? size : 0));
}
