import fc from "fast-check";
import { expect, test } from "vitest";
import { RegisterSet } from "../../src/abi/register-set.ts";
import { SYSTEM_V } from "../../src/abi/system-v-x64.ts";
import { Slots } from "../../src/discover/signatures/slots.ts";

const EVERY = Array.from({ length: 96 }, (_, register) => register);
const registers = fc.array(fc.oneof(fc.constantFrom(...EVERY), fc.constantFrom(0, 31, 32, 63, 64, 95)), {
  maxLength: 40,
});

test("agrees with lists of numbers", () => {
  fc.assert(
    fc.property(registers, registers, (first, second) => {
      const [left, right] = [RegisterSet.of(...first), RegisterSet.of(...second)];
      const where = (holds) => EVERY.filter((each) => holds(first.includes(each), second.includes(each)));
      expect(EVERY.filter((each) => left.has(each))).toEqual(where((a) => a));
      expect(left.isEmpty).toBe(first.length === 0);
      expect(left.union(right).toArray()).toEqual(where((a, b) => a || b));
      expect(left.intersection(right).toArray()).toEqual(where((a, b) => a && b));
      expect(left.difference(right).toArray()).toEqual(where((a, b) => a && !b));
      expect(left.intersects(right)).toBe(where((a, b) => a && b).length > 0);
      expect(left.isSubsetOf(right)).toBe(where((a, b) => a && !b).length === 0);
      expect(left.union(left.intersection(right))).toBe(left);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a range may span the words of the set", () => {
  expect(RegisterSet.range(30, 66).toArray()).toEqual(EVERY.slice(30, 66));
  expect(RegisterSet.ALL.toArray()).toEqual(EVERY);
});

test.each([-1, 96, 128])("%i is in no set, and cannot be added", (number) => {
  expect(RegisterSet.ALL.has(number)).toBe(false);
  expect(() => RegisterSet.of(number)).toThrow(RangeError);
});

test("a convention with more argument slots than a mask holds is refused", () => {
  expect(() => new Slots({ ...SYSTEM_V, vectorArguments: EVERY.slice(16, 48) })).toThrow("39 slots");
});
