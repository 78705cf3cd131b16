/**
 * The table of what has been worked out from one model. A result is filed under its kind and its subject, with
 * the facts that it read, and is good for as long as none of them changes. Nothing is done when the model is
 * edited: a result is checked when it is next asked for.
 */
import { type Root, revisionOf } from "../tree/index.ts";

/** A kind of fact and, after a space, what it is about: `name /Functions/0x1450:Code_x86_64`. */
export type Fact = string;

/** Differs from what it was whenever its fact may have changed. */
export type Stamp = string | number;

/** A kind of result. */
export class Query<Result> {
  declare readonly result: Result;

  /** Past `most` results, the one that was used longest ago goes. */
  constructor(readonly most = Number.POSITIVE_INFINITY) {}
}

export interface Tracked<Result> {
  readonly result: Result;
  readonly reads: readonly Fact[];
}

interface Entry<Result> extends Tracked<Result> {
  readonly stamps: readonly Stamp[];
}

export class Memo {
  readonly #tables = new Map<Query<unknown>, Map<string, Entry<unknown>>>();
  /** The stamps that have been asked for since the model last changed. */
  readonly #stamps = new Map<Fact, Stamp>();
  /** One copy of each fact that a result has read, since thousands of results may read it. */
  readonly #facts = new Map<Fact, Fact>();
  #revision = -1;

  constructor(
    private readonly model: Root,
    private readonly readStamp: (fact: Fact) => Stamp,
  ) {}

  /** A result that is still good. */
  find<Result>(query: Query<Result>, subject: string): Tracked<Result> | undefined {
    const table = this.#tableOf(query);
    const entry = table.get(subject);
    if (entry === undefined) return undefined;
    this.#catchUp();
    if (entry.reads.some((fact, index) => this.#stampOf(fact) !== entry.stamps[index])) {
      table.delete(subject);
      return undefined;
    }
    if (Number.isFinite(query.most) && table.delete(subject)) table.set(subject, entry);
    return entry;
  }

  /** Files a result that is right for the model as it is now. */
  keep<Result>(query: Query<Result>, subject: string, { result, reads }: Tracked<Result>): void {
    this.#catchUp();
    const table = this.#tableOf(query);
    const facts = reads.map((fact) => this.#facts.get(fact) ?? this.#intern(fact));
    table.set(subject, { result, reads: facts, stamps: facts.map((fact) => this.#stampOf(fact)) });
    if (table.size > query.most) table.delete(table.keys().next().value as string);
  }

  /** For a result whose reads are known beforehand. */
  get<Result>(query: Query<Result>, subject: string, reads: readonly Fact[], make: () => Result): Result {
    const found = this.find(query, subject);
    if (found) return found.result;
    const result = make();
    this.keep(query, subject, { result, reads });
    return result;
  }

  /** As `find`, for a caller that uses the result up. */
  take<Result>(query: Query<Result>, subject: string): Result | undefined {
    const found = this.find(query, subject);
    this.#tableOf(query).delete(subject);
    return found?.result;
  }

  /** Makes a change to the model that the caller knows to have no bearing on one kind of result. */
  keepThrough<Result>(query: Query<Result>, change: () => void): void {
    const good = [...this.#tableOf(query)].filter(([subject]) => this.find(query, subject));
    change();
    for (const [subject, entry] of good) this.keep(query, subject, entry);
  }

  #tableOf<Result>(query: Query<Result>): Map<string, Entry<Result>> {
    if (!this.#tables.has(query)) this.#tables.set(query, new Map());
    return this.#tables.get(query) as Map<string, Entry<Result>>;
  }

  #intern(fact: Fact): Fact {
    this.#facts.set(fact, fact);
    return fact;
  }

  #catchUp(): void {
    const revision = revisionOf(this.model);
    if (revision !== this.#revision) this.#stamps.clear();
    this.#revision = revision;
  }

  #stampOf(fact: Fact): Stamp {
    let stamp = this.#stamps.get(fact);
    if (stamp === undefined) {
      stamp = this.readStamp(fact);
      this.#stamps.set(fact, stamp);
    }
    return stamp;
  }
}
