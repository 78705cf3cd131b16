// Scores claims against the truth. docs/internals/layouts.md defines the figures.
import { mean } from "../support/measure.ts";
import type { PeerClaim } from "../support/peers.ts";
import type { Claims } from "./claims.ts";

/** A scalar of a struct. `arrays` has the stride and count (0 for none) of each array around it. */
export type TrueField = readonly [
  offset: number,
  size: number,
  kind: "scalar" | "pointer" | "bits",
  arrays: readonly (readonly [number, number])[],
];

export interface Truth {
  /** A parameter is the key of the struct that it points to, false if it surely is no such pointer, or null. */
  readonly functions: readonly {
    readonly entry: number;
    readonly parameters: readonly (string | false | null)[] | null;
  }[];
  readonly structs: Readonly<Record<string, readonly TrueField[]>>;
}

export const FIGURES = [
  "f1",
  "f1_by_type",
  "precision",
  "recall",
  "false_structs",
  "pointer_kind",
  "shared",
  "unmixed",
] as const;
export type Figures = Record<(typeof FIGURES)[number], number>;

export interface Match {
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  /** For each word that was found, whether it was rightly called a pointer or not. */
  readonly kinds: readonly number[];
}

export function isHit([start, size, kind, arrays]: TrueField, offset: number, claimedSize: number): boolean {
  let rest = offset - start;
  for (const [stride, count] of arrays) {
    const index = Math.floor(Math.max(rest, 0) / stride);
    if (count > 0 && index >= count) return false;
    rest -= index * stride;
  }
  return kind === "bits" ? -claimedSize < rest && rest < size : rest === 0 && size === claimedSize;
}

function match(fields: readonly TrueField[], claim: PeerClaim): Match {
  const spans = groupsOf(claim?.fields ?? [], ([offset, size]) => `${offset} ${size}`);
  const found = new Set<string>();
  const kinds: number[] = [];
  let wrong = 0;
  for (const alike of spans) {
    const [[offset, size]] = alike;
    const hits = fields.filter((field) => isHit(field, offset, size));
    if (hits.length === 0) wrong++;
    const whole = hits.filter(([, , kind]) => kind !== "bits");
    for (const [start, trueSize] of whole) found.add(`${start} ${trueSize}`);
    const isPointer = alike.some(([, , pointer]) => pointer);
    if (whole.length > 0 && size === 8)
      kinds.push(Number(whole.some(([, , kind]) => (kind === "pointer") === isPointer)));
  }
  const wanted = new Set(
    fields.flatMap(([offset, size, kind]) => (kind === "bits" ? [] : `${offset} ${size}`)),
  );
  const precision = found.size / Math.max(found.size + wrong, 1);
  const recall = found.size / Math.max(wanted.size, 1);
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall || 1), kinds };
}

function groupsOf<Item>(items: readonly Item[], key: (item: Item) => string | null): Item[][] {
  const groups = new Map<string | null, Item[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    group.push(item);
    groups.set(key(item), group);
  }
  return [...groups.values()];
}

function pairsAmong<Item>(items: readonly Item[], key: (item: Item) => string | null): number {
  return groupsOf(items, key).reduce((sum, { length }) => sum + length * (length - 1), 0);
}

export function score(truth: Truth, claims: Claims): Figures {
  const invented: number[] = [];
  const matches = new Map<string, Match>();
  const parameters: (Match & { struct: string; type: string | null; isClaimed: boolean })[] = [];
  for (const { entry, parameters: structs } of truth.functions)
    for (const [index, struct] of (structs ?? []).entries()) {
      const claim = claims.get(entry)?.[index] ?? { type: null, fields: [] };
      if (struct === false) invented.push(Number(claim.type !== null));
      if (!struct) continue;
      const key = `${struct} ${claim.fields.join()}`;
      const result = matches.get(key) ?? match(truth.structs[struct], claim);
      matches.set(key, result);
      parameters.push({ ...result, struct, type: claim.type, isClaimed: claim.fields.length > 0 });
    }
  const named = parameters.filter(({ type }) => type !== null);
  const together = pairsAmong(named, ({ struct, type }) => `${struct} ${type}`);
  const alike = pairsAmong(named, ({ type }) => type);
  const byStruct = groupsOf(parameters, ({ struct }) => struct);
  return {
    f1: mean(parameters.map(({ f1 }) => f1)),
    f1_by_type: mean(byStruct.map((group) => mean(group.map(({ f1 }) => f1)))),
    precision: mean(parameters.flatMap(({ isClaimed, precision }) => (isClaimed ? precision : []))),
    recall: mean(parameters.map(({ recall }) => recall)),
    false_structs: mean(invented),
    pointer_kind: mean(parameters.flatMap(({ kinds }) => kinds)),
    shared:
      together /
      Math.max(
        pairsAmong(parameters, ({ struct }) => struct),
        1,
      ),
    unmixed: alike === 0 ? 1 : together / alike,
  };
}
