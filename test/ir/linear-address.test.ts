import { expect, test } from "vitest";
import { sumOfValue } from "../../src/ir/analysis/addresses.ts";
import { chooseBase, Likelihood, Tie } from "../../src/ir/analysis/linear-address.ts";
import { parseModule } from "../../src/ir/text/parse.ts";

/** The sum that `%x` is, with the parameters by name and any other term as `?`. */
function sumOf(lines, isOpen = () => true) {
  const text = `function "f"(%p:i64, %i:i64, %j:i64) -> i64 {\nb0:\n${lines.join("\n")}\nreturn %x\n}\n`;
  const [fn] = parseModule(text, "test.ir").functions;
  const { offset, terms } = sumOfValue(fn.entry.terminator.operands[0], isOpen);
  const nameOf = (index) => "pij"[fn.parameters.indexOf(index)] ?? "?";
  return [offset, ...terms.map(({ stride, index }) => `${stride}${nameOf(index)}`)];
}

const MATRIX = ["%a:i64 = shl %i, 2", "%b:i64 = add %a, %j", "%c:i64 = mul %b, 8", "%d:i64 = sub %p, %c"];

test("sums, differences, products and shifts are crossed", () => {
  expect(sumOf([...MATRIX, "%x:i64 = add %d, 12"])).toEqual([12, "1p", "-32i", "-8j"]);
});

test("what is not open stays one term", () => {
  const isOpen = (_, scale) => Math.abs(scale) === 1;
  expect(sumOf([...MATRIX, "%x:i64 = add %d, 12"], isOpen)).toEqual([12, "1p", "-8?"]);
});

test("equal terms join or cancel, and a huge constant is no offset", () => {
  expect(sumOf(["%a:i64 = add %p, %i", "%b:i64 = add %a, %p", "%x:i64 = sub %b, %i"])).toEqual([0, "2p"]);
  expect(sumOf(["%x:i64 = add %p, 0x4000000000000001"])).toEqual([0, "1p", "1?"]);
});

test("a sum that doubles at each level stays within the budget", () => {
  const levels = Array.from({ length: 80 }, (_, n) => `%v${n + 1}:i64 = add %v${n}, %v${n}`);
  expect(sumOf(["%v0:i64 = add %p, %i", ...levels, "%x:i64 = add %v80, 4"]).length).toBeLessThanOrEqual(18);
});

test("the base is the likeliest unscaled term", () => {
  const { Never, Unknown, Pointer, Preferred } = Likelihood;
  const position = (likelihoods, tie, stride = 1) => {
    const terms = likelihoods.map((index, at) => ({ index, stride: at === 0 ? stride : 1 }));
    return terms.indexOf(chooseBase(terms, (likelihood) => likelihood, tie));
  };
  expect(position([Pointer, Pointer, Preferred, Unknown])).toBe(2);
  expect(position([Preferred, Unknown], Tie.Refuse, 8)).toBe(1);
  expect(position([Never])).toBe(-1);
  expect(position([Pointer, Pointer, Unknown])).toBe(-1);
  expect(position([Unknown, Pointer, Pointer], Tie.First)).toBe(1);
  expect(position([Unknown, Unknown], Tie.First)).toBe(-1);
});
