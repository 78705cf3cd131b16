import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/support/errors.ts";
import {
  carryComments,
  changedSince,
  Diff,
  dataAt,
  merge,
  overlay,
  pathOf,
  replaceAt,
  replaceContent,
  revisionOf,
} from "../../src/tree/index.ts";
import { load } from "../../src/tree/load.ts";
import { walk } from "../../src/tree/node.ts";
import { buildFromYaml } from "../../src/tree/yaml-builder.ts";
import { parseYaml } from "../../src/tree/yaml-reader.ts";
import { rewriteYaml } from "../../src/tree/yaml-writer.ts";
import { RUNS, text, World, world, worldData } from "./worlds.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), RUNS);
const expectSame = (a, b) => {
  expect(a.toYaml()).toBe(b.toYaml());
  expect(a.equals(b)).toBe(true);
};

test("a model survives YAML, JSON and cloning", () => {
  holds(world, (model) => {
    expectSame(buildFromYaml(World.prototype, model.toYaml()), model);
    expectSame(load(World.prototype, parseYaml(model.toYaml())), model);
    expectSame(World.fromData(JSON.parse(JSON.stringify(model))), model);
    expectSame(model.clone(), model);
  });
});

const SLIPS = [
  ...[
    " ",
    "  ",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "#",
    " # c",
    "\n# c\n",
    "\n\n",
    "- ",
    "-",
    ":",
    ": ",
    '"',
    "'",
    "\\",
  ],
  ...[
    "{}",
    "[]",
    "null",
    "~",
    "&a ",
    "!t ",
    "|",
    "---\n",
    "\n---\n",
    "\n...\n",
    "\ufeff",
    "\ud800",
    "\0",
    "x",
  ],
];
/** Each changes one line of a text. */
const lineEdit = fc.oneof(
  fc.tuple(fc.nat(), fc.constantFrom(...SLIPS)).map(([seed, slip]) => (lines, at) => {
    const column = seed % (lines[at].length + 1);
    lines[at] = lines[at].slice(0, column) + slip + lines[at].slice(column);
  }),
  fc.constantFrom(...SLIPS).map((slip) => (lines, at) => lines.splice(at, 1, lines[at] + slip)),
  fc
    .constantFrom(...SLIPS)
    .map((slip) => (lines, at) => lines.splice(at, 1, lines[at].replace(/[^ ]*$/, slip))),
  fc.nat(3).map((count) => (lines, at) => lines.splice(at, 1, lines[at].slice(count + 1))),
  fc.constant((lines, at) => lines.splice(at, 1, "")),
  fc.constant((lines, at) => lines.splice(at, 0, lines[at])),
  fc.constant((lines, at) => lines.splice(at, 0, ...lines.splice(at, 2).reverse())),
);

test("whatever the quick reader takes, the general one reads the same", () => {
  let taken = 0;
  const edits = fc.array(fc.array(fc.tuple(fc.nat(), lineEdit), { minLength: 1, maxLength: 2 }), {
    minLength: 20,
  });
  holds(world, edits, (model, cases) => {
    const clean = model.toYaml();
    for (const changes of cases) {
      const lines = clean.split("\n");
      for (const [seed, edit] of changes) edit(lines, seed % lines.length);
      const quick = buildFromYaml(World.prototype, lines.join("\n"));
      if (quick === undefined) continue;
      taken++;
      expectSame(quick, load(World.prototype, parseYaml(lines.join("\n"))));
    }
  });
  expect(taken).toBeGreaterThan(RUNS.numRuns);
});

test("the quick reader takes comments, CRLF and other indentation", () => {
  holds(world, (model) => {
    const edited = model
      .toYaml()
      .replace(/^ *(- )*/gm, (lead) => lead.replace(/ {2}/g, "    ").replaceAll("- ", "-   "));
    expectSame(
      buildFromYaml(World.prototype, `# Mine\n---\n${edited.replaceAll("\n", " # c\r\n\r\n")}`),
      model,
    );
  });
});

test("comments are carried alike whether or not unchanged elements are passed over", () => {
  const places = fc.array(fc.tuple(fc.nat(), fc.constantFrom(" # after", "\n# below", "\n    # below")), {
    minLength: 1,
    maxLength: 3,
  });
  holds(worldData, worldData, places, (data, other, comments) => {
    const lines = World.fromData(data).toYaml().trimEnd().split("\n");
    for (const [at, comment] of comments) lines[at % lines.length] += `${comment} ${at}`;
    const stored = `${lines.join("\n")}\n`;
    const edited = World.fromData({
      ...data,
      Items: [...(data.Items ?? []).slice(1), { Index: 9 }],
      Tags: other.Tags,
    });
    const carried = carryComments(edited, [stored]);
    // No block of a file with CRLF is as we write it.
    expect(carried).toBe(carryComments(edited, [stored.replaceAll("\n", "\r\n")]));
    expectSame(World.fromYaml(carried), edited);
  });
});

test("applying a diff gives the other model, and its inverse gives the first", () => {
  holds(world, world, fc.boolean(), (a, b, atomicPolymorphic) => {
    const diff = Diff.fromYaml(a.diff(b, { atomicPolymorphic }).toYaml());
    expect(diff.changes.length === 0).toBe(a.equals(b));
    const changed = a.clone();
    changed.apply(diff);
    expectSame(changed, b);
    expect(changed.verify()).toEqual(b.verify());
    changed.apply(diff.invert());
    expectSame(changed, a);
  });
});

test("a diff that fails at its end changes nothing", () => {
  holds(world, world, (a, b) => {
    const before = a.clone();
    const changes = [...a.diff(b).changes, { path: "/Items/9/Name", remove: "", add: "x" }];
    expect(() => a.apply(new Diff(changes))).toThrow("/Items/9/Name");
    expectSame(a, before);
  });
});

test("overlaying a diff applies it, and doing so again changes nothing", () => {
  holds(world, world, (a, b) => {
    const { changes } = a.diff(b, { atomicPolymorphic: true });
    for (const change of changes) expect(overlay(a, change)).toBe(true);
    expectSame(a, b);
    const mark = revisionOf(a);
    for (const change of changes) overlay(a, change);
    expect(revisionOf(a)).toBe(mark);
  });
});

test("merges of disjoint edits commute, and give all the edits", () => {
  holds(world, world, fc.func(fc.boolean()), (base, goal, isOurs) => {
    const [ours, theirs] = [base.clone(), base.clone()];
    // Shapes of two kinds can share an ID, and parts a name, so removing one and adding the other are one edit.
    const identities = { "/Shapes": "ID", "/Board/Parts": "Name" };
    const editOf = ({ path, add, remove }) =>
      path in identities ? (add ?? remove)[identities[path]] : JSON.stringify([path, add, remove]);
    for (const change of base.diff(goal).changes)
      (isOurs(editOf(change)) ? ours : theirs).apply(new Diff([change]));
    for (const [first, second] of [
      [ours, theirs],
      [theirs, ours],
    ]) {
      const { merged, conflicts } = merge(base, first, second, { verify: false });
      expect(conflicts).toEqual([]);
      expectSame(merged, goal);
    }
  });
});

test("a merge leaves its inputs alone, and both orders find the same conflicts", () => {
  const withoutShapes = worldData.map((data) => World.fromData({ ...data, Shapes: [] }));
  holds(withoutShapes, withoutShapes, withoutShapes, (base, ours, theirs) => {
    const before = [base, ours, theirs].map((model) => model.toYaml());
    const paths = (a, b) =>
      merge(base, a, b, { verify: false })
        .conflicts.map(({ path }) => path)
        .sort();
    expect(paths(ours, theirs)).toEqual(paths(theirs, ours));
    expect([base, ours, theirs].map((model) => model.toYaml())).toEqual(before);
  });
});

test("the journal is enough to bring a copy up to date", () => {
  holds(world, world, fc.boolean(), (model, goal, renumbers) => {
    const [copy, mark] = [model.clone(), revisionOf(model)];
    replaceContent(model, goal);
    expectSame(model, goal);
    if (renumbers) model.get("/Shapes").at(0)?.$set(0, 77n);
    const { fields, entities, removed } = changedSince(model, mark);
    for (const path of removed) replaceAt(copy, path, undefined);
    for (const path of [...fields, ...entities.map(pathOf)]) replaceAt(copy, path, dataAt(model, path));
    expectSame(copy, model);
    expect(changedSince(model, revisionOf(model))).toEqual({
      fields: [],
      entities: [],
      removed: [],
      attributes: new Set(),
    });
  });
});

test("a model that is written again has the text of one that is written anew", () => {
  holds(world, world, world, (model, ...goals) => {
    for (const goal of goals) {
      expect(rewriteYaml(model)).toBe(model.toYaml());
      replaceContent(model, goal);
      expect(rewriteYaml(model)).toBe(model.toYaml());
      model
        .get("/Shapes")
        .at(0)
        ?.$set(0, BigInt(7_700 + goals.indexOf(goal)));
    }
  });
});

test("every object is found at its path", () => {
  holds(world, (model) =>
    walk(model, (node) => expect(model.get(pathOf(node)) === node || node.$struct.isEntry).toBe(true)),
  );
});

function refusesOnlyAsInput(attempt) {
  try {
    attempt();
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
  }
}

test("any path gives a value or a message", () => {
  const known = [
    "Items",
    "Shapes",
    "Pairs",
    "Tags",
    "Terms",
    "Notes",
    "Stock",
    "Board",
    "Route",
    "a",
    "Term",
    "Inner",
    "Shape",
    "Kind",
    "0",
    "1",
    "1-Circle",
    "-",
    "__proto__",
  ];
  const path = fc.array(fc.oneof({ arbitrary: fc.constantFrom(...known), weight: 5 }, text), {
    maxLength: 5,
  });
  holds(world, fc.array(path, { minLength: 10 }), fc.jsonValue({ maxDepth: 2 }), (model, paths, value) => {
    for (const steps of paths) {
      refusesOnlyAsInput(() => dataAt(model, `/${steps.join("/")}`));
      refusesOnlyAsInput(() => model.apply(new Diff([{ path: `/${steps.join("/")}`, add: value }])));
      refusesOnlyAsInput(() => replaceAt(model, `/${steps.join("/")}`, value));
    }
    expectSame(World.fromYaml(model.toYaml()), model);
  });
});

test("any damaged file gives a model or a message, and the quick reader agrees with the general one", () => {
  const insert = fc.constantFrom(
    "",
    "\n",
    ": ",
    "- ",
    "[",
    "{",
    "&a ",
    "*a",
    "!!int ",
    "\t",
    '"',
    "---\n",
    "? ",
    "|\n",
    "<<: ",
  );
  holds(world, fc.array(fc.tuple(fc.nat(), fc.nat(12), insert), { minLength: 10 }), (model, edits) => {
    const yaml = model.toYaml();
    for (const [at, length, inserted] of edits) {
      const start = at % yaml.length;
      const damaged = yaml.slice(0, start) + inserted + yaml.slice(start + length);
      const quick = buildFromYaml(World.prototype, damaged);
      if (quick) expectSame(quick, load(World.prototype, parseYaml(damaged)));
      else refusesOnlyAsInput(() => World.fromYaml(damaged));
    }
  });
});
