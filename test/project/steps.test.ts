// What a user's step can do inside an analysis.
import { join } from "node:path";
import { expect, test } from "vitest";
import { Equality } from "../../generated/typescript/layout.ts";
import { loadSteps, Project } from "../../src/project/index.ts";
import { scratch } from "../support/programs.ts";
import { STRIPPED, WITH_DEBUG_INFO } from "./support.ts";

const analyze = (step, binary = WITH_DEBUG_INFO) => Project.analyzeSync(binary, { steps: [step] });

test("a step has the model's accessors, and they follow its edits", () => {
  const run = (model) => {
    const fn = model.functions.named("item_value");
    fn.name = "worth";
    fn.comment = fn.decompile().text.split("(")[0];
    return true;
  };
  expect(analyze({ name: "read", run }).model.functions.named("worth").comment).toBe("double worth");
});

test("so has a Python step", async () => {
  const source = `from osteon.steps import Step
class Read(Step):
    name = "read"
    def run(self, model):
        function = model.functions.named("item_value")
        function.name = "worth"
        function.comment = function.ir().text.split("(")[0]`;
  const [step] = await loadSteps([join(scratch({ "read.py": source }), "read.py")]);
  expect(analyze(step).model.functions.named("worth").comment).toBe('function "worth"');
});

test.each([
  [{ name: "early", run: (model) => model.commit() }, "a step cannot commit"],
  [{ name: "late", run: async () => true }, 'cannot add step "late": its run is async'],
  [{ name: "idle" }, 'cannot add step "idle": it has no method run'],
])("refuses %j", (step, message) => {
  expect(() => analyze(step)).toThrow(message);
});

test("a layout step makes two structs one with an equality", () => {
  const structOf = ({ model }, index) =>
    model.functionAt(0x1420).prototype.definition.arguments[index].type.pointeeType.definition;
  const run = (graph) => {
    const [from, to] = [0, 1].map(
      (index) => graph.nodes.find(({ uses }) => uses.includes(`0x1420(${index})`)).id,
    );
    graph.equalities = [...graph.equalities, new Equality({ from, to, isCertain: true })];
    return true;
  };
  const project = analyze({ name: "join", after: "collect-evidence", run }, STRIPPED);
  expect(structOf(project, 0)).toBe(structOf(project, 1));
});
