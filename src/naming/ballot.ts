/** Collects the names that evidence suggests for things, and picks one where the evidence agrees. */
import { groupBy } from "../support/group-by.ts";
import { wordsOf } from "./words.ts";

/** How much one piece of evidence says. The strongest that a thing has decides. */
export enum Strength {
  /** How it is used. */
  Use,
  /** The name of something that it meets. */
  Neighbour,
  /** Text that the compiler made of the source. */
  Source,
}

export interface Proposal {
  readonly name: string;
  /** Completes "It is called so because…". */
  readonly reason: string;
  readonly strength: Strength;
}

const LONGEST_NAME = 64;
/** The share of the strongest proposals that must agree. */
const MAJORITY = 0.6;

export class Ballot<Thing> {
  private readonly proposals = new Map<Thing, Proposal[]>();

  propose(thing: Thing | undefined, name: string | undefined, strength: Strength, reason: string): void {
    if (thing === undefined || !name || name.length > LONGEST_NAME || !/^[A-Za-z_]\w*$/.test(name)) return;
    const proposal = { name, strength, reason };
    if (!this.proposals.get(thing)?.push(proposal)) this.proposals.set(thing, [proposal]);
  }

  /** Names that end in the same word agree, as `peer_port` and `port` do. */
  winner(thing: Thing): Proposal | undefined {
    const all = this.proposals.get(thing) ?? [];
    const strongest = all.reduce((most, { strength }) => Math.max(most, strength), 0);
    const rivals = all.filter(({ strength }) => strength === strongest);
    const keyOf = ({ name }: Proposal) => (strongest === Strength.Source ? name : wordsOf(name).at(-1));
    const [best = []] = [...groupBy(rivals, keyOf).values()].sort((a, b) => b.length - a.length);
    return best.length >= rivals.length * MAJORITY
      ? best.sort((a, b) => a.name.length - b.name.length)[0]
      : undefined;
  }

  /** The best founded come first, and so get a name that several want. */
  winners(): Map<Thing, Proposal> {
    const found = [...this.proposals.keys()].flatMap((thing) => {
      const winner = this.winner(thing);
      return winner ? [[thing, winner] as const] : [];
    });
    return new Map(found.sort(([, a], [, b]) => b.strength - a.strength));
  }
}
