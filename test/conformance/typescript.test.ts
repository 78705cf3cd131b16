import { expect, test } from "vitest";
import { generatedProject, importBundled } from "../support/generated.ts";
import { cases } from "./cases.ts";

const classes = await importBundled(await generatedProject());
const { World, tree } = classes;

const attribute = (name) => name.split("|")[0];

function follow(model, route) {
  return route.reduce((at, step) => {
    if (typeof step !== "object") return at[typeof step === "string" ? attribute(step) : step];
    if ("item" in step) return at[step.item];
    return step.key ? at.get(...evaluate(model, step.key)) : at.named(step.named);
  }, model);
}

function evaluate(model, value) {
  if (Array.isArray(value)) return value.map((each) => evaluate(model, each));
  if (value === null || typeof value !== "object") return value ?? undefined;
  if (value.int) return BigInt(value.int);
  if (value.bytes) return Uint8Array.from(value.bytes);
  if (value.data) return value.data;
  if (value.pairs) return new Map(evaluate(model, value.pairs));
  if (value.at) return follow(model, value.at);
  const fields = Object.entries(value.with ?? {}).map(([name, each]) => [
    attribute(name),
    evaluate(model, each),
  ]);
  return new classes[attribute(value.new)](Object.fromEntries(fields));
}

const STEPS = {
  get(model, step) {
    const found = follow(model, step.get);
    if (Array.isArray(step.is)) expect([...found]).toEqual(step.is);
    else if (step.is?.data || step.is?.bytes) expect(found).toEqual(evaluate(model, step.is));
    else expect(found).toBe(evaluate(model, step.is));
  },
  set(model, { set, to }) {
    follow(model, set.slice(0, -1))[attribute(set.at(-1))] = evaluate(model, to);
  },
  add: (model, step) => follow(model, step.add).add(evaluate(model, step.element)),
  delete: (model, step) => follow(model, step.delete).delete(...evaluate(model, step.key)),
  put(model, { put, key, value }) {
    const map = follow(model, put);
    if (map instanceof tree.KeyedMap) map.set(evaluate(model, key), evaluate(model, value));
    else map[key] = value;
  },
  move(model, { move, from, to }) {
    const map = follow(model, move);
    const value = map.get(from);
    map.delete(from);
    map.set(to, value);
  },
  path: (model, step) => expect(model.get(step.path)).toBe(step.is),
  member: (_, { member: [type, name], is }) => expect(classes[type][name]).toBe(is),
  apply: (model, step) => model.apply(tree.Diff.fromData({ Changes: step.apply })),
  yaml: (model, step) => expect(model.toYaml()).toBe(step.yaml),
  data: (model, step) => expect(model.toData()).toEqual(step.data),
  diff: (model, step, start) => expect(start.diff(model).toData()).toEqual({ Changes: step.diff }),
  problems: (model, step) => expect(model.verify().map(({ path }) => path)).toEqual(step.problems),
};

test.each(cases)("$name", ({ start, steps, fails }) => {
  if (fails) return expect(() => World.fromYaml(start)).toThrow(fails);
  const model = World.fromYaml(start);
  for (const step of steps) {
    const take = () => STEPS[Object.keys(step)[0]](model, step, World.fromYaml(start));
    if (!step.fails) take();
    else {
      const before = model.toYaml();
      expect(take).toThrow(step.fails === true ? undefined : step.fails);
      expect(model.toYaml()).toBe(before);
    }
  }
  const copies = [
    model.clone(),
    World.fromYaml(model.toYaml()),
    World.fromData(JSON.parse(JSON.stringify(model))),
  ];
  expect(copies.map((copy) => copy.equals(model))).toEqual([true, true, true]);
});

test("no doc string broke out of its comment", () => {
  expect(globalThis.escaped).toBeUndefined();
});
