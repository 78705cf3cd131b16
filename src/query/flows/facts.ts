// What a search for flows finds out, and the contexts that it files that under.
import type { StepKind } from "../../../generated/typescript/query.ts";
import type { RecordType } from "../../c/tree/types.ts";
import type { Value } from "../../ir/value.ts";
import { type Lifetime, precedes } from "./lifetimes.ts";
import type { Base, PointerMap } from "./pointer-map.ts";
import { type Path, pathOf, placedAt } from "./spans.ts";

const EXACT_ROUNDS = 3;

/** The bytes of a value from `low` up to `high` are the data or, with a `path`, a pointer to it. */
export interface InValue {
  readonly value: Value;
  readonly low: number;
  readonly high: number;
  readonly path: Path | undefined;
}

/** An object holds the data from just after `since`, or from the function's entry. */
export interface InMemory {
  readonly base: Base;
  readonly path: Path;
  readonly since: Value | undefined;
  /**
   * If `since` has just put it there: how many pointers of the path lie before the bytes that it wrote. Other
   * pointers to those bytes may exist already, and must be looked for.
   */
  readonly written?: number | undefined;
  /** The innermost struct on the way to those bytes, for when such pointers cannot be traced. */
  readonly holder?: Holder | undefined;
}

export interface Holder {
  readonly record: RecordType;
  readonly path: Path;
}

export type Claim = InValue | InMemory;

export interface Step {
  readonly kind: StepKind;
  readonly instruction: Value;
}

export interface Fact {
  readonly claim: Claim;
  readonly context: Context;
  /** What it follows from, in the same context. */
  readonly cause: Fact | undefined;
  /** What a callee made of the cause. */
  readonly inner?: Exit | undefined;
  readonly step: Step | undefined;
}

/** What a caller learns: the data is in a result, or a parameter or a global leads to it. */
export interface Exit {
  readonly fact: Fact;
  /** A result's place, or a base. */
  readonly through: { readonly place: string; readonly exit: Value } | Base;
  readonly claim: Pick<InValue, "low" | "high" | "path"> & Pick<InMemory, "written" | "holder">;
}

export interface Caller {
  readonly fact: Fact;
  readonly call: Value;
}

/** The search goes on in another context, from one of this one's facts. */
export interface Link {
  readonly fact: Fact | undefined;
  readonly step: Step | undefined;
  readonly to: Context;
}

/**
 * All that follows in one function from one claim. Whoever makes that claim shares the work.
 * - `call`: a caller passed the data, and only such callers get the exits.
 * - `alias`: a caller asks what else leads to some memory once this function has run.
 * - `open`: the data did not come from a caller, so every caller gets the exits.
 */
export class Context {
  readonly seen = new Set<string>();
  private readonly lifetimes = new Map<string, { since: Value | undefined; outlasts: Lifetime }[]>();
  readonly exits: Exit[] = [];
  readonly callers: Caller[] = [];
  readonly links: Link[] = [];
  readonly sinks = new Map<number, Fact>();

  constructor(
    readonly map: PointerMap,
    readonly kind: "call" | "alias" | "open",
    /** The first of the facts that were handed over to it. */
    readonly heirOf?: Fact,
  ) {}

  noteLifetime(claim: InMemory, outlasts: Lifetime): void {
    const key = placeKeyOf(claim);
    this.lifetimes.set(key, [...(this.lifetimes.get(key) ?? []), { since: claim.since, outlasts }]);
  }

  /**
   * Whether the same bytes are known to hold the data by then.
   * A later write may have more aliases, unless both are in one loop.
   */
  covers(claim: InMemory): boolean {
    const { since: later, written } = claim;
    const known = later && this.lifetimes.get(placeKeyOf(claim));
    if (!known) return false;
    return known.some(
      ({ since, outlasts }) =>
        outlasts(later) && (written === undefined || (since && precedes(this.map, later, since))),
    );
  }
}

/**
 * `copy(p + 1, p)` in a loop moves the data on by a byte each time round, and would do so for ever. After a few
 * rounds it is taken to lie at every such step.
 */
export function widened(claim: InMemory, cause: Fact | undefined): InMemory {
  const { base, since, path } = claim;
  let [last, step, rounds] = [path.span, 0, 0];
  for (let fact = cause; fact && rounds < EXACT_ROUNDS; fact = fact.cause ?? fact.context.heirOf) {
    const earlier = fact.claim;
    if (!("base" in earlier) || earlier.base !== base || earlier.since !== since) continue;
    const moved = last.start - earlier.path.span.start;
    if (moved === 0 || earlier.path.rest?.key !== path.rest?.key) continue;
    if (rounds++ > 0 && moved !== step) return claim;
    [last, step] = [earlier.path.span, moved];
  }
  if (rounds < EXACT_ROUNDS) return claim;
  return { ...claim, path: pathOf(placedAt({ offset: 0, stride: Math.abs(step) }, last), path.rest) };
}

export function keyOf(claim: Claim): string {
  if ("value" in claim) return `${claim.value.id} ${claim.low} ${claim.high} ${claim.path?.key ?? ""}`;
  return `${claim.since?.id}@${placeKeyOf(claim)}`;
}

export function placeKeyOf({ base, path, written }: InMemory): string {
  return `${typeof base === "string" ? base : base.id} ${written} ${path.key}`;
}

/** A value that is the data, all of it. */
export function wholly(value: Value): InValue {
  return { value, low: 0, high: Math.max(value.type.size, 1), path: undefined };
}
