// The relocations of COFF objects, by their numbers in Microsoft's "PE Format". Each place holds its own addend.
import type { ObjectTarget } from "../linking/object-file.ts";
import {
  ADR,
  ADRP,
  BRANCH_14,
  BRANCH_19,
  BRANCH_26,
  HIGH_12,
  LOW_12,
  type RelocationRule,
  rule,
  WORD_32,
  WORD_64,
} from "../linking/relocation-rules.ts";

interface CoffRule extends RelocationRule {
  /** How far past the start of the place a distance counts from. */
  readonly bias?: number;
}

const distance = (bias: number): CoffRule => ({ ...rule("symbol", "place", WORD_32), bias });

export const X64_DISTANCE = distance(4);
export const X64_CALL = rule("callee", "place", WORD_32);

/** Outside debug info, an offset in a section is one in the thread-local data. */
const RULES: Record<ObjectTarget["architecture"], Readonly<Record<number, CoffRule | undefined>>> = {
  x86_64: {
    1: rule("symbol", "zero", WORD_64),
    2: rule("symbol", "zero", WORD_32),
    3: rule("symbol", "image", WORD_32),
    4: X64_DISTANCE,
    5: distance(5),
    6: distance(6),
    7: distance(7),
    8: distance(8),
    9: distance(9),
    11: rule("symbol", "block", WORD_32),
  },
  aarch64: {
    1: rule("symbol", "zero", WORD_32),
    2: rule("symbol", "image", WORD_32),
    3: rule("callee", "place", BRANCH_26),
    4: rule("symbol", "page", ADRP),
    5: rule("symbol", "place", ADR),
    6: rule("symbol", "zero", LOW_12[0]),
    8: rule("symbol", "block", WORD_32),
    9: rule("symbol", "block", LOW_12[0]),
    10: rule("symbol", "block", HIGH_12),
    14: rule("symbol", "zero", WORD_64),
    15: rule("callee", "place", BRANCH_19),
    16: rule("callee", "place", BRANCH_14),
    17: distance(4),
  },
};

/** For these two, only the load or the store tells how its offset is scaled. */
const ARM64_ACCESS_ORIGINS: Readonly<Record<number, "zero" | "block" | undefined>> = {
  7: "zero",
  11: "block",
};
const WHOLE_VECTOR = 0x0480_0000;

/** `word` is what the place holds. */
export function coffRule(
  architecture: ObjectTarget["architecture"],
  type: number,
  word: number,
): CoffRule | undefined {
  const origin = architecture === "aarch64" ? ARM64_ACCESS_ORIGINS[type] : undefined;
  if (origin === undefined) return RULES[architecture][type];
  return rule("symbol", origin, LOW_12[(word & WHOLE_VECTOR) === WHOLE_VECTOR ? 4 : word >>> 30]);
}
