// Random models of the conformance schema. Keys come from small sets, so that two models overlap.
import fc from "fast-check";
import { loadModel } from "../../generator/load.ts";
import { rootClassOf } from "../../src/tree/index.ts";
import { CONFORMANCE_SCHEMA } from "../support/generated.ts";

export const World = rootClassOf((await loadModel({ schema: CONFORMANCE_SCHEMA })).descriptor);

export const RUNS = { seed: 20, numRuns: Number(process.env.OSTEON_TEST_RUNS ?? 150) };

const AWKWARD = [
  "",
  "a",
  "no",
  "~",
  "null",
  "1e3",
  "0x10",
  "1:30",
  "a: b",
  "# c",
  "- d",
  "a-b/c~1",
  " ",
  "\n",
  "\u0085\u2028",
  "<<",
  "=",
];
export const text = fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: "binary", maxLength: 6 }));
const small = fc.nat(3);
const id = fc.constantFrom(0, 1, 2, "18446744073709551615");
const some = (required, optional) =>
  fc.record({ ...required, ...optional }, { requiredKeys: Object.keys(required) });
const keyed = (element, ...key) =>
  fc.uniqueArray(element, {
    maxLength: 4,
    selector: (each) => JSON.stringify(key.map((part) => each[part])),
  });
const shapePath = fc
  .tuple(id, fc.constantFrom("Circle", "Square"))
  .map(([number, kind]) => `/Shapes/${number}-${kind}`);

const { term } = fc.letrec((tie) => ({
  term: fc.oneof(
    { maxDepth: 3 },
    some({ Kind: fc.constant("Literal") }, { Value: small, Unit: text }),
    some({ Kind: fc.constant("Object") }, { Inner: tie("term"), Shape: shapePath }),
  ),
}));
const shape = fc.oneof(
  some({ ID: id, Kind: fc.constant("Circle") }, { Name: text, Twin: shapePath, Radius: small }),
  some(
    { ID: id, Kind: fc.constant("Square") },
    { Twin: shapePath, Corners: keyed(some({ Angle: small }, { Name: text }), "Angle") },
  ),
);

const freeForm = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, small, fc.constantFrom(null, true, "true", "3", 0.5, { $number: "18446744073709551615" })),
    fc.double(),
    fc.constantFrom(2 ** 53 + 2, -1e17),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(text, tie("value"), { maxKeys: 2 }),
  ),
})).value;
const map = (key, value) => fc.dictionary(key, value, { maxKeys: 3 });
const designator = fc.constantFrom("R1", "R2", "U1");
const partPath = designator.map((name) => `/Board/Parts/${name}`);
const bytes = fc.uint8Array({ maxLength: 4 }).map((array) => Buffer.from(array).toString("base64"));
const word = fc.oneof(fc.constantFrom("a", "b", "__proto__", "7"), text);
const board = some(
  {},
  {
    Count: small,
    Label: text,
    Finish: fc.constantFrom("Invalid", "Gold"),
    Outline: some({}, { Width: small, Hole: some({}, { Width: small }) }),
    Maker: some(
      {
        Name: text,
        Rating: fc.constantFrom(1, 2),
        Size: some({}, { Width: small }),
        Cities: fc.constant(["a"]),
      },
      {},
    ),
    Image: bytes,
    Images: fc.array(bytes, { maxLength: 2 }),
    Extra: freeForm,
    Extras: fc.array(freeForm, { maxLength: 2 }),
    Parts: keyed(
      fc.oneof(
        some({ Name: designator, Kind: fc.constant("Resistor") }, { Ohms: small }),
        some({ Name: designator, Kind: fc.constant("Chip") }, { Pins: small }),
      ),
      "Name",
    ),
    Route: fc.array(partPath, { maxLength: 2 }),
    Source: fc.constantFrom("/Stock/a", "/Stock/b"),
    Prices: map(id.map(String), small),
    Formulas: map(fc.constantFrom("Bare", "Gold"), term),
    Aliases: map(designator, partPath),
    Nets: map(word, fc.array(partPath, { maxLength: 2 })),
    Grid: map(fc.constantFrom("-1", "1"), map(word, small)),
  },
);

export const worldData = some(
  {},
  {
    Title: text,
    Numbers: some(
      {},
      {
        Wide: fc.bigInt(0n, 2n ** 64n - 1n).map(String),
        Huge: fc.bigInt(-(2n ** 127n), 2n ** 127n - 1n).map(String),
        Ratio: fc.double(),
        Flag: fc.boolean(),
      },
    ),
    Names: some({}, { constructor: text, No: text, None: fc.constantFrom("None", "True", "Invalid") }),
    Items: keyed(some({ Index: small }, { Name: text, Shape: shapePath, Term: term }), "Index"),
    Shapes: keyed(shape, "ID"),
    Pairs: keyed(some({ Left: text, Right: text }, {}), "Left", "Right"),
    Tags: fc.uniqueArray(text, { maxLength: 4 }),
    Steps: fc.array(small, { maxLength: 3 }),
    Terms: fc.array(term, { maxLength: 2 }),
    Term: term,
    Board: board,
    Notes: map(word, freeForm),
    Stock: map(word, some({}, { Count: small, Name: text })),
  },
);

// A failure shows the model by its text, and not by all that it links to.
World.prototype[fc.toStringMethod] = World.prototype.toYaml;

export const world = worldData.map((data) => World.fromData(data));
