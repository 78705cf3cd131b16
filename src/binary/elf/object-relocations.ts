// The relocations that a linker applies, by their numbers in the x86-64 psABI and in "ELF for the Arm 64-bit Architecture".
import {
  ADR,
  ADRP,
  BRANCH_14,
  BRANCH_19,
  BRANCH_26,
  type Field,
  HIGH_12,
  instructionBits,
  LOW_12,
  type RelocationRule,
  rule,
  WORD_8,
  WORD_16,
  WORD_32,
  WORD_64,
} from "../linking/relocation-rules.ts";

/** Null for a mark that changes no bytes. */
type Rules = Readonly<Record<number, RelocationRule | null | undefined>>;

const X86_64: Rules = {
  0: null,
  1: rule("symbol", "zero", WORD_64),
  2: rule("symbol", "place", WORD_32),
  3: rule("pointer", "links", WORD_32),
  4: rule("callee", "place", WORD_32),
  9: rule("pointer", "place", WORD_32),
  10: rule("symbol", "zero", WORD_32),
  11: rule("symbol", "zero", WORD_32),
  12: rule("symbol", "zero", WORD_16),
  13: rule("symbol", "place", WORD_16),
  14: rule("symbol", "zero", WORD_8),
  15: rule("symbol", "place", WORD_8),
  17: rule("symbol", "block", WORD_64),
  18: rule("symbol", "thread-pointer", WORD_64),
  19: rule("thread-module", "place", WORD_32),
  20: rule("own-module", "place", WORD_32),
  21: rule("symbol", "block", WORD_32),
  22: rule("thread-distance", "place", WORD_32),
  23: rule("symbol", "thread-pointer", WORD_32),
  24: rule("symbol", "place", WORD_64),
  25: rule("symbol", "links", WORD_64),
  26: rule("links", "place", WORD_32),
  27: rule("pointer", "links", WORD_64),
  28: rule("pointer", "place", WORD_64),
  29: rule("links", "place", WORD_64),
  30: rule("pointer", "links", WORD_64),
  31: rule("callee", "links", WORD_64),
  32: rule("size", "zero", WORD_32),
  33: rule("size", "zero", WORD_64),
  34: rule("thread-descriptor", "place", WORD_32),
  35: null,
  41: rule("pointer", "place", WORD_32),
  42: rule("pointer", "place", WORD_32),
  43: rule("pointer", "place", WORD_32),
  44: rule("thread-distance", "place", WORD_32),
  45: rule("thread-descriptor", "place", WORD_32),
};

/** The four parts of a number that `movz` and `movk` build. */
const MOVE = [0, 16, 32, 48].map((shift) => instructionBits(5, 16, shift));

/** Rules with the numbers from `first` on, which differ only in their fields. */
function run(first: number, origin: RelocationRule["origin"], fields: readonly Field[]): Rules {
  return Object.fromEntries(fields.map((field, index) => [first + index, rule("symbol", origin, field)]));
}

/** A field's relocation is followed by one that does not check for overflow. */
const twice = (fields: readonly Field[]): Field[] => fields.flatMap((field) => [field, field]);
const THREAD_FIELDS = [
  MOVE[2],
  ...twice([MOVE[1], MOVE[0]]),
  HIGH_12,
  ...twice([LOW_12[0], ...LOW_12.slice(0, 4)]),
];

const AARCH64: Rules = {
  0: null,
  256: null,
  ...run(257, "zero", [WORD_64, WORD_32, WORD_16]),
  ...run(260, "place", [WORD_64, WORD_32, WORD_16]),
  ...run(263, "zero", [...twice(MOVE.slice(0, 3)), MOVE[3]]),
  ...run(273, "place", [BRANCH_19, ADR]),
  ...run(275, "page", [ADRP, ADRP]),
  ...run(277, "zero", [LOW_12[0], LOW_12[0]]),
  279: rule("callee", "place", BRANCH_14),
  280: rule("callee", "place", BRANCH_19),
  282: rule("callee", "place", BRANCH_26),
  283: rule("callee", "place", BRANCH_26),
  ...run(284, "zero", LOW_12.slice(1, 4)),
  299: rule("symbol", "zero", LOW_12[4]),
  ...run(307, "links", [WORD_64, WORD_32]),
  309: rule("pointer", "place", BRANCH_19),
  310: rule("pointer", "links", instructionBits(10, 12, 3)),
  311: rule("pointer", "page", ADRP),
  312: rule("pointer", "zero", LOW_12[3]),
  313: rule("pointer", "links", instructionBits(10, 12, 3)),
  314: rule("callee", "place", WORD_32),
  315: rule("pointer", "place", WORD_32),
  512: rule("thread-module", "place", ADR),
  513: rule("thread-module", "page", ADRP),
  514: rule("thread-module", "zero", LOW_12[0]),
  517: rule("own-module", "place", ADR),
  518: rule("own-module", "page", ADRP),
  519: rule("own-module", "zero", LOW_12[0]),
  ...run(523, "block", THREAD_FIELDS),
  541: rule("thread-distance", "page", ADRP),
  542: rule("thread-distance", "zero", LOW_12[3]),
  543: rule("thread-distance", "place", BRANCH_19),
  ...run(544, "thread-pointer", THREAD_FIELDS),
  560: rule("thread-descriptor", "place", BRANCH_19),
  561: rule("thread-descriptor", "place", ADR),
  562: rule("thread-descriptor", "page", ADRP),
  563: rule("thread-descriptor", "zero", LOW_12[3]),
  564: rule("thread-descriptor", "zero", LOW_12[0]),
  567: null,
  568: null,
  569: null,
  ...run(570, "thread-pointer", twice([LOW_12[4]])),
  ...run(572, "block", twice([LOW_12[4]])),
  1029: rule("symbol", "block", WORD_64),
};

export const OBJECT_RELOCATIONS = { x86_64: X86_64, aarch64: AARCH64 };
/** Assemblers from before 2018 use the first of these for calls too. */
export const X86_DISTANCE = X86_64[2];
export const X86_CALL = X86_64[4];
