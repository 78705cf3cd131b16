import { expect, test } from "vitest";
import { Random } from "../random.ts";
import { EFFORT, randomWord, wordsOfEveryForm } from "./forms.ts";
import { compareWithLlvm } from "./llvm.ts";

/** What the tables leave out: complex numbers, widening and indexed dot products, and rarer extensions. */
const LEFT_OUT =
  /^(f(cmla|cadd|ml[as]l2?)|[su]dot|frint(32|64)[xz]|rmif|subps|stgp|(ld|stz?)gm|setf\d+|dcps\d|drps|ereta[ab]|msr|mrs \w+, S0_|cfinv|[ax][xa]flag|sb|isb|clrex|sm[34].*) ?/;

test("the decoder agrees with LLVM on every form, and on random words", () => {
  const random = new Random(EFFORT);
  const words = [
    ...wordsOfEveryForm(random, 8 * EFFORT),
    ...Array.from({ length: 20_000 * EFFORT }, () => randomWord(random)),
  ];
  const { wrong, unknown } = compareWithLlvm(words);
  expect([...new Map(wrong.map((line) => [line.split(" ")[1], line])).values()]).toEqual([]);
  expect(unknown.filter((text) => !LEFT_OUT.test(text)).slice(0, 40)).toEqual([]);
});
