import { describe, expect, test } from "vitest";
import { carryComments, Diff, locateProblems, merge, replaceAt } from "../../src/tree/index.ts";
import { World } from "./worlds.ts";

const CLEAN = "Version: 1\nItems:\n  - Index: 1\n    Name: a b\n  - Index: 16\n    Name: a b\n";

const SPELLINGS = {
  CRLF: CLEAN.replaceAll("\n", "\r\n"),
  "a byte-order mark": `\ufeff${CLEAN}`,
  "comments and document markers": `%YAML 1.1\n# top\n---\n${CLEAN.replace("16", "16 # sixteen")}...\n`,
  "other order, quoting and numbers":
    "Items:\n- {Name: 'a b', Index: 0x10}\n- Name: >-\n    a\n    b\n  Index: \"1\"\n",
  JSON: '{"Items": [{"Index": 1, "Name": "a b"}, {"Index": 16, "Name": "a b", "Term": null}]}',
  "aliases and merge keys": "Items:\n  - &first {Index: 1, Name: a b}\n  - {<<: *first, Index: 1_6}",
  "tags and empty values": `${CLEAN.replace("16", "!!int 16").replace("a b", "!!str a b")}Tags:\nTerm: ~\nNumbers: {Flag: yes}`,
};

test.each(Object.entries(SPELLINGS))("a file with %s reads like a clean one", (_, text) => {
  expect(World.fromYaml(text).toYaml()).toBe(CLEAN);
});

const doubling = Array.from({ length: 40 }, (_, at) => `- &a${at + 1} [*a${at}, *a${at}]`).join("\n");
const corners = Array.from({ length: 2000 }, (_, at) => `{Angle: ${at}}`).join();
const squares = Array.from({ length: 2000 }, (_, at) => `{ID: ${at + 1}, Kind: Square, Corners: *c}`).join();

test.each([
  ["two documents", "Title: a\n---\nTitle: b", "f.yml: it holds 2 YAML documents"],
  [
    "merge markers",
    "Title: a\n<<<<<<< HEAD\nTags: []\n=======\n",
    "f.yml:2:1: it has the markers of an unresolved merge",
  ],
  ["a no-break space", "Title: a\nTags:\u00a0[]\nSteps: []", "f.yml:2:1: it has a no-break space"],
  ["a fence", "```yaml\nTitle: a\n```", "f.yml:1:1: it has a Markdown fence"],
  ["tabs", "Numbers:\n\tWord: 1", "f.yml:2:1: tab characters"],
  ["a list for a root", "- 1", "expected a mapping for World, but found a list"],
  [
    "deep nesting",
    `Term: ${"{Kind: Object, Inner: ".repeat(300)}~${"}".repeat(300)}`,
    "nest more than 200 deep",
  ],
  ["very deep nesting", "[".repeat(100_000), "nesting"],
  ["an alias inside itself", "Term: &a {Kind: Object, Inner: *a}", /nest more than|recursive/],
  [
    "aliases that multiply",
    `Shapes: [{ID: 0, Kind: Square, Corners: &c [${corners}]}, ${squares}]`,
    "aliases repeat",
  ],
])("a file with %s is refused", (_, text, message) => {
  expect(() => World.fromYaml(text, "f.yml")).toThrow(message);
});

test("an empty diff file, and one whose aliases multiply, are refused", () => {
  expect(() => Diff.fromYaml("")).toThrow("a diff needs Changes");
  expect(() => Diff.fromYaml(`Changes:\n- &a0 {}\n${doubling}`)).toThrow("aliases repeat");
});

test("every mistake of a file is reported, with its line and path", () => {
  const text =
    "Shapes:\n  - Kind: Square\n    Corners:\n      - {Angle: 1, Name: [x]}\n    ID: 4\nColours: [Rde]\n";
  expect(() => World.fromYaml(text, "f.yml")).toThrow(
    [
      "f.yml:4:20: /Shapes/4-Square/Corners/1/Name: expected a string, but found a list",
      'f.yml:6:11: /Colours/[0]: "Rde" is not a member of None; did you mean "Red"?',
    ].join("\n"),
  );
});

test("a change that does not fit is reported at its line of the diff", () => {
  const text =
    "Changes:\n  - {Path: /Items, Remove: {Index: 1, Name: other}}\n  - Path: /Items\n    Add:\n      Index: x\n";
  expect(() => World.fromYaml(CLEAN).apply(Diff.fromYaml(text, "d.yml"))).toThrow(
    /^d.yml:2:5: \/Items: cannot remove "1", which differs.*\nd.yml:5:7: \/Items\/Index: expected an integer/,
  );
});

test("a problem of the whole model is given its line", () => {
  const text = "Items:\n  - Index: 2\n  - Shape: /Shapes/1-Circle\n    Index: 0x1\n";
  const model = World.fromYaml(text);
  expect(locateProblems(model, model.verify(), text, "f.yml")).toEqual([
    { place: "f.yml:3:5", path: "/Items/1/Shape", message: "the model has no Shape at /Shapes/1-Circle" },
  ]);
});

test("comments stay beside what they are about", () => {
  const text = `# top
Items:
  # about three
  - {Index: 3, Name: "not # one"} # after three
  # about two, which goes
  - Index: 2
  - Index: 1
    # about a default
    Name: ""
Title: |
  # not one either
# end
`;
  const model = World.fromYaml(text);
  replaceAt(model, "/Items/2", undefined);
  const rewritten = carryComments(model, [text, text]);
  expect(rewritten).toBe(`# top
Version: 1
Title: "# not one either\\n"
Items:
  # about a default
  - Index: 1
  # about three
  - Index: 3 # after three
    Name: "not # one"
# end
`);
  expect(carryComments(model, [rewritten])).toBe(rewritten);
});

describe("a merge", () => {
  const merged = (...texts) => {
    const result = merge(...texts.map((text) => World.fromYaml(text)));
    return {
      data: result.merged.toData(),
      conflicts: result.conflicts.map(({ path, message }) => `${path}: ${message}`),
    };
  };

  test("reports conflicts by path, keeps ours there, and takes the rest", () => {
    const { data, conflicts } = merged(
      "Items: [{Index: 1, Name: a}, {Index: 2}]",
      "Items: [{Index: 1, Name: b}]",
      "Items: [{Index: 1, Name: c, Serial: 7}, {Index: 2, Name: d}]",
    );
    expect(data.Items).toEqual([{ Index: 1, Name: "b", Serial: 7 }]);
    expect(conflicts).toEqual([
      '/Items/1/Name: ours made it "b", and theirs made it "c"',
      '/Items/2: ours removed it, and theirs made it {"Index":2,"Name":"d"}',
    ]);
  });

  test("keeps both when the sides added different things under one ID, and what refers to each", () => {
    const side = (index, name) => `
      Items: [{Index: ${index}, Shape: /Shapes/2-Circle}]
      Shapes: [{ID: 1, Kind: Circle, Name: ${name}}, {ID: 2, Kind: Circle, Twin: /Shapes/1-Circle}, {ID: 3, Kind: Square}]`;
    const { data, conflicts } = merged("{}", side(0, "ours"), side(1, "theirs"));
    expect(conflicts).toEqual([]);
    const model = World.fromData(data);
    expect([0, 1].map((index) => model.get(`/Items/${index}/Shape/Twin/Name`))).toEqual(["ours", "theirs"]);
    expect(data.Shapes.map(({ ID }) => ID)).toEqual([1, 2, 3, 4, 5]);
  });

  test("reports a reference to what the other side removed", () => {
    const circle = "Shapes: [{ID: 1, Kind: Circle}]";
    expect(merged(circle, "{}", `${circle}\nItems: [{Index: 0, Shape: /Shapes/1-Circle}]`).conflicts).toEqual(
      ["/Items/0/Shape: with the changes of both sides, the model has no Shape at /Shapes/1-Circle"],
    );
  });
});

test("a reference to itself dangles", () => {
  const [problem] = World.fromYaml("Items: [{Index: 0, Shape: /Items/0/Shape}]").verify();
  expect(problem.message).toBe("the model has no Shape at /Items/0/Shape");
});
