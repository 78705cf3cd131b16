import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ScheduleError, Step, StepManager, VerificationError } from "../../src/steps/index.ts";

const step = (name, dependencies = [], invalidates = []) => ({
  name,
  dependencies,
  invalidates,
  run: (log) => log.push(name) > 0,
});
const names = (manager) => manager.steps.map(({ name }) => name);

describe("addStep", () => {
  test.each([
    [step("a", ["a"]), 'cannot add step "a": it depends on itself'],
    [step("a", [], ["a"]), 'cannot add step "a": it invalidates itself'],
    [step("a", ["b"]), 'cannot add step "a": it depends on "b", which has not been added'],
    [step("a", "b"), "must be lists of step names"],
    [step(""), "it has no name"],
    [{ name: "a" }, "it has no method run"],
    [{ name: "a", run: async () => true }, "its run is async"],
    [{ name: "a", *run() {} }, "or a generator"],
  ])("refuses %j", (refused, message) => {
    const manager = new StepManager();
    expect(() => manager.addStep(refused)).toThrow(message);
    expect(manager.steps).toEqual([]);
  });

  test("an invalidated kind must be added again", () => {
    const [a, b, c] = [step("a", [], ["b"]), step("b"), step("c", ["b"])];
    const manager = new StepManager([b, c, a]);
    expect(() => manager.addStep(c)).toThrow('it depends on "b", which "a" invalidated; add "b" again first');
    expect(names(manager.addStep(b).addStep(c))).toEqual(["b", "c", "a", "b", "c"]);
  });

  test("invalidation is not transitive, and a step may invalidate its own dependency", () => {
    const manager = new StepManager([step("b"), step("c", ["b"]), step("a", ["b"], ["b"]), step("d", ["c"])]);
    expect(names(manager)).toEqual(["b", "c", "a", "d"]);
  });

  test("reset forgets the steps and what they made valid", () => {
    const manager = new StepManager([step("b"), step("b")]);
    expect(manager.steps).toHaveLength(2);
    manager.reset();
    expect(manager.steps).toEqual([]);
    expect(() => manager.addStep(step("c", ["b"]))).toThrow(ScheduleError);
  });

  test("accepts a step exactly when each dependency last ran after its last invalidation", () => {
    const kind = fc.constantFrom("a", "b", "c", "d");
    const kinds = fc.array(kind, { maxLength: 2 });
    const anyStep = fc.tuple(kind, kinds, kinds).map((parts) => step(...parts));
    const property = fc.property(fc.array(anyStep, { maxLength: 30 }), (candidates) => {
      const manager = new StepManager();
      const accepted = [];
      const holds = (name) =>
        accepted.findLastIndex((each) => each.name === name) >
        accepted.findLastIndex((each) => each.invalidates.includes(name));
      for (const candidate of candidates) {
        const { name, dependencies, invalidates } = candidate;
        if (![...dependencies, ...invalidates].includes(name) && dependencies.every(holds)) {
          manager.addStep(candidate);
          accepted.push(candidate);
        } else expect(() => manager.addStep(candidate)).toThrow(ScheduleError);
      }
      expect(manager.steps).toEqual(accepted);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("run", () => {
  test("keeps the order, and reports on each step", () => {
    class Idle extends Step {
      name = "idle";
      run() {
        return false;
      }
    }
    const log = [];
    const reports = new StepManager([step("b"), new Idle(), step("a")]).run(log, {
      progress: ({ index, total }) => log.push(`${index}/${total}`),
      dump: (model, { name }) => model.push(`dump ${name}`),
    });
    expect(log).toEqual(["0/3", "b", "dump b", "1/3", "dump idle", "2/3", "a", "dump a"]);
    expect(reports.map(({ changed }) => changed)).toEqual([true, false, true]);
  });

  test("stops at a step that returns a promise", () => {
    const manager = new StepManager([{ name: "late", run: () => Promise.resolve(true) }]);
    expect(() => manager.run([])).toThrow('step "late" returned a promise');
  });

  test("takes a model's own problems", () => {
    const verify = () => [{ path: "/x", message: "broken" }];
    expect(() => new StepManager([step("a")]).run([], { verify })).toThrow(/invalid:\n {2}\/x: broken$/);
  });

  test("stops at the step that breaks the model, and names it", () => {
    const log = [];
    const verify = (model) => (model.includes("b") ? ["/x: broken"] : []);
    const run = () => new StepManager([step("a"), step("b"), step("c")]).run(log, { verify });
    expect(run).toThrow(new VerificationError("b", ["/x: broken"]));
    expect(log).toEqual(["a", "b"]);
  });
});
