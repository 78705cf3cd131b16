import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ControlFlow, FunctionGraph } from "../../generated/typescript/cfg.ts";
import { Binary } from "../../generated/typescript/model.ts";
import { loadPythonPlugins } from "../../python/host/python-plugins.ts";
import { StepManager } from "../../src/steps/index.ts";
import { attemptOsteon, osteon, scratch } from "../support/programs.ts";
import { example, INVENTORY, testBinding } from "./binding.ts";
import { pyodide } from "./support.ts";

testBinding(pyodide);

describe("Python steps in a schedule of TypeScript's", () => {
  const STEPS = `
from osteon.model import Function
from osteon.steps import Step
held = []

class Add(Step):
    name = "add"
    def run(self, model):
        held.append(model.functions.add(Function(entry="0x10:Code_x86_64", name="python")))
        return True

class Finish(Step):
    name = "finish"
    dependencies = ["typescript"]
    after = "typescript"
    def run(self, model):
        held[0].name += ", python"
        return True
`;

  test("each language sees what the other did, through objects that it holds", async () => {
    const [add, finish] = await loadPythonPlugins(join(scratch({ "steps.py": STEPS }), "steps.py"));
    const run = ({ functions }) => {
      functions[0].name += ", typescript";
      return true;
    };
    expect(finish.after).toBe("typescript");
    expect(() => new StepManager([add, finish])).toThrow(/depends on "typescript"/);
    const model = new Binary();
    new StepManager([add, { name: "typescript", run }, finish]).run(model);
    expect(model.functions[0].name).toBe("python, typescript, python");
  });

  test("a step gets the classes of whichever schema it runs on", async () => {
    const source = `from osteon.steps import Step
class Label(Step):
    name = "label"
    def run(self, model): model.functions[0].name = f"{type(model).__module__}.{type(model).__name__}"`;
    const [step] = await loadPythonPlugins(join(scratch({ "label.py": source }), "label.py"));
    const graphs = new ControlFlow({ functions: [new FunctionGraph()] });
    step.run(graphs);
    expect(graphs.functions[0].name).toBe("osteon.cfg.ControlFlow");
  });

  test("a file that does not load is named, with the line", async () => {
    const folder = scratch({ "bad.py": "import os\nos.nothing\n", "empty.py": "" });
    await expect(loadPythonPlugins(join(folder, "bad.py"))).rejects.toThrow(/cannot load .*bad.py", line 2/s);
    await expect(loadPythonPlugins(join(folder, "empty.py"))).rejects.toThrow(
      /empty.py: it defines no subclass/,
    );
  });

  test("analyze --step runs one, and one that raises leaves the project as it was", () => {
    const folder = scratch({ "fail.py": STEPS.split("class Finish")[0].replace("return True", "1 / 0") });
    const stored = () => readFileSync(join(folder, "project", "model.yml"), "utf8");
    const analyze = ["analyze", INVENTORY, "-o", join(folder, "project"), "--step"];
    osteon([...analyze, example("rename_functions.py")]);
    const before = stored();
    expect(before).toContain("item::reorder");
    const { status, stderr } = attemptOsteon([...analyze, join(folder, "fail.py")]);
    expect(stderr).toMatch(/step "add" failed: Traceback.*\n {2}File ".*fail.py", line 10, in run\n/);
    expect([status, stored()]).toEqual([1, before]);
  });
});
