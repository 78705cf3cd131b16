import { Matching, Pair as PairResult, Unpaired } from "../../../generated/typescript/match.ts";
import type { Features } from "../../match/features.ts";
import type { Pair } from "../../match/matcher.ts";
import type { VariablePair } from "../../match/variables.ts";
import { type Address, addressBits, fromMetaAddress } from "../../support/address.ts";
import { correspond, nameAt, type Opened } from "./builds.ts";
import { matchStructs } from "./structs.ts";

export function matchProjects(old: Opened, fresh: Opened): Matching {
  const pairs = correspond(old, fresh);
  const describe = (before: Address, after: Address, { similarity, reason }: Pair | VariablePair) =>
    new PairResult({
      oldAddress: addressBits(before),
      newAddress: addressBits(after),
      oldName: nameAt(old, before),
      newName: nameAt(fresh, after),
      similarity: Math.round(similarity * 100) / 100,
      reason,
    });
  const unpaired = (side: Opened, functions: readonly Features[]) =>
    functions.map(({ key }) => new Unpaired({ address: addressBits(key), name: nameAt(side, key) }));
  return new Matching({
    functions: pairs.functions.map((pair) => describe(pair.old.key, pair.new.key, pair)),
    removed: unpaired(old, pairs.removed),
    added: unpaired(fresh, pairs.added),
    types: matchStructs(pairs),
    variables: pairs.variables.map((pair) =>
      describe(fromMetaAddress(pair.variable.address), pair.address, pair),
    ),
  });
}
