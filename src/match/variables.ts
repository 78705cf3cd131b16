// Pairs the old model's variables with places in the new binary: by their uses, then their values, then their neighbours.
import type { GlobalVariable } from "../../generated/typescript/model.ts";
import type { Program } from "../machine/program.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import type { Pair } from "./matcher.ts";
import { contentOf } from "./sameness.ts";
import { findByValue } from "./values.ts";

export interface VariablePair {
  readonly variable: GlobalVariable;
  /** Where it starts in the new binary, whose model may have no variable there. */
  readonly address: Address;
  /** The pairs of addresses within it, in order. */
  readonly parts: readonly Pair[];
  readonly similarity: number;
  readonly reason: Pair["reason"] | "SameValue";
}

type Find = (variable: GlobalVariable) => Address | undefined;

export const sizeOf = ({ size, type }: GlobalVariable): number => Number(size || type?.byteSize() || 1);
const startOf = ({ address }: GlobalVariable): Address => fromMetaAddress(address);

/** A variable goes with the first of its bytes that has a pair, since later fields may have moved within it. */
function pairByUse(variables: readonly GlobalVariable[], data: readonly Pair[]): VariablePair[] {
  const taken = new Set<Address>();
  const firstFrom = (address: Address) => lastAtMost(data, address - 1, (pair) => pair.old.key) + 1;
  return variables.flatMap((variable) => {
    const start = startOf(variable);
    const parts = data.slice(firstFrom(start), firstFrom(start + sizeOf(variable)));
    if (parts.length === 0) return [];
    const [{ old, new: fresh, similarity, reason }] = parts;
    const address = fresh.key - (old.key - start);
    if (taken.has(address)) return [];
    taken.add(address);
    return { variable, address, parts, similarity, reason };
  });
}

function byValue(old: Program, fresh: Program, variables: readonly GlobalVariable[]): Find {
  const ranges = variables.map((each) => ({ start: startOf(each), end: startOf(each) + sizeOf(each) }));
  const moves = findByValue(old.image, fresh.image, ranges);
  return (variable) => moves.get(startOf(variable));
}

/** Where the pairs on both sides of it have moved alike, so has it. The ends of its section count as pairs. */
function byNeighbours(old: Program, fresh: Program, known: readonly VariablePair[]): Find {
  const shiftOf = ({ variable, address }: VariablePair): number => address - startOf(variable);
  return (variable) => {
    const [start, size] = [startOf(variable), sizeOf(variable)];
    const section = old.image.sectionAt(start);
    const index = lastAtMost(known, start, (pair) => startOf(pair.variable));
    const [before, after] = [known[index], known[index + 1]].map((pair) =>
      pair && old.image.sectionAt(startOf(pair.variable)) === section ? pair : undefined,
    );
    const nearest = before ?? after;
    const theirs = nearest && fresh.image.sectionAt(nearest.address);
    if (section === undefined || theirs === undefined) return undefined;
    const low = before ? shiftOf(before) : theirs.address - section.address;
    const high = after ? shiftOf(after) : theirs.address + theirs.size - (section.address + section.size);
    const isSame =
      low === high && contentOf(old, start, size).text === contentOf(fresh, start + low, size).text;
    return isSame ? start + low : undefined;
  };
}

/** `data` are the matcher's pairs of addresses. Both they and the result are in the old binary's order. */
export function pairVariables(old: Program, fresh: Program, data: readonly Pair[]): VariablePair[] {
  const variables = old.model.globalVariables.slice();
  const used = new Set(data.map((pair) => pair.new.key));
  const pairs = pairByUse(variables, data);
  const addRest = (reason: VariablePair["reason"], finder: (rest: GlobalVariable[]) => Find): void => {
    const paired = new Set(pairs.map(({ variable }) => variable));
    const placed = pairs.toSorted((a, b) => a.address - b.address);
    const rest = variables.filter((each) => !paired.has(each));
    const find = finder(rest);
    const found = rest.flatMap((variable) => {
      const address = find(variable);
      if (address === undefined || used.has(address)) return [];
      const last = placed[lastAtMost(placed, address + sizeOf(variable) - 1, (pair) => pair.address)];
      if (last && last.address + sizeOf(last.variable) > address) return [];
      used.add(address);
      return { variable, address, parts: [], similarity: 1, reason };
    });
    for (const pair of found) pairs.push(pair);
    pairs.sort((a, b) => startOf(a.variable) - startOf(b.variable));
  };
  addRest("SameValue", (rest) => byValue(old, fresh, rest));
  if (old.model.architecture === fresh.model.architecture)
    addRest("Position", () => byNeighbours(old, fresh, pairs));
  return pairs;
}
