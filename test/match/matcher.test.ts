// The matcher on made-up features, where the right pairs are known.
import { expect, test } from "vitest";
import { seededRandom } from "../../bench/support/random.ts";
import { matchFeatures } from "../../src/match/matcher.ts";

const item = (key, tokens, calls = [], more = {}) => ({
  key,
  kind: "function",
  symbols: [],
  digest: tokens.reduce((hash, token) => (hash * 31 + token) % 1_000_003, 1) + 1,
  tokens: Int32Array.from(tokens),
  texts: [],
  references: calls.map((target) => ({ target, context: 0 })),
  ...more,
});
const keysOf = (pairs) => pairs.map((pair) => [pair.old.key, pair.new.key]);
const range = (first, count) => Array.from({ length: count }, (_, index) => first + index);

test.each([1, 2, 3])("a program is found again after shuffling, changes and losses (seed %i)", (seed) => {
  const { below } = seededRandom(seed);
  const token = () => below(1 + below(3000));
  const old = range(0, 400).map((key) =>
    item(
      key,
      range(0, 15 + below(40)).map(token),
      range(0, below(5)).map(() => below(400)),
    ),
  );
  const moved = (key) => (key * 173 + 7) % 400;
  const fresh = old
    .filter(() => below(10) > 0)
    .map(({ key, tokens, references }) =>
      item(
        moved(key),
        [...tokens].map((each) => (below(8) ? each : token())),
        references.map(({ target }) => moved(target)),
      ),
    );
  const pairs = keysOf(matchFeatures(old, fresh));
  expect(pairs.filter(([was, is]) => moved(was) !== is)).toEqual([]);
  expect(pairs.length).toBeGreaterThan(0.95 * fresh.length);
  expect(keysOf(matchFeatures(old.toReversed(), fresh.toReversed()))).toEqual(pairs);
});

test("of two twins, neither is taken for the one that is left", () => {
  const twin = range(0, 30);
  expect(matchFeatures([item(1, twin), item(2, twin)], [item(1, twin)])).toEqual([]);
});

/** Getters of fields at some offsets, between two other functions. Each may call an import. */
const getters = (offsets, calls = []) => [
  item(0, range(100, 30), [], { skeleton: 1 }),
  ...offsets.map((offset, index) =>
    item(1 + index, [1, 2, ...range(1000 * offset, 20)], calls.slice(index, index + 1), { skeleton: 2 }),
  ),
  item(9, range(200, 30), [], { skeleton: 3 }),
];

test("a getter whose field has moved is not taken for the next field's", () => {
  expect(keysOf(matchFeatures(getters([8, 16, 24]), getters([16, 24, 32])))).toEqual(
    [0, 1, 2, 3, 9].map((key) => [key, key]),
  );
});

test.each([
  ["their code", getters([8, 16]), getters([16, 8])],
  ["their callees", getters([8, 8], ["read", "write"]), getters([8, 8], ["write", "read"])],
])("getters that have changed places are told apart by %s", (_, old, fresh) => {
  expect(keysOf(matchFeatures(old, fresh)).slice(1, 3).join(" ")).toBe("1,2 2,1");
});

test("what `main` calls is paired on that ground only if the two are one program", () => {
  const program = (main, helper) => [
    item(1, range(main, 40), [2], { symbols: ["main"] }),
    item(2, [...range(0, 10), ...range(helper, 10)]),
  ];
  expect(keysOf(matchFeatures(program(100, 200), program(102, 300))).join(" ")).toBe("1,1 2,2");
  expect(keysOf(matchFeatures(program(100, 200), program(400, 300))).join(" ")).toBe("1,1");
});
