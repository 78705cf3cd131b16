import { allForms } from "../../../src/arch/aarch64/decoding/forms.ts";

/** Raises the number of instructions for each form, and of operands for each instruction. */
export const EFFORT = Number(process.env.OSTEON_CPU_EFFORT ?? 1);

export const randomWord = (random) => (random.below(2 ** 16) << 16) | random.below(2 ** 16);

/** A word that fits a form's pattern. Aliases need equal registers and fields of all ones, so those are common. */
export function wordOf(random, { mask, bits }) {
  let word = randomWord(random);
  if (random.below(4) === 0) word = (word & ~(31 << 16)) | (((word >> 5) & 31) << 16);
  if (random.below(4) === 0) word |= 31 << random.pick([0, 5, 10, 16]);
  if (random.below(8) === 0) word &= ~(63 << random.pick([10, 16]));
  return (word & ~mask) | bits;
}

export const wordsOfEveryForm = (random, count) =>
  allForms().flatMap((form) => Array.from({ length: count }, () => wordOf(random, form)));
