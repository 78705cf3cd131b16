// Bugs of ours, planted here, must cost only the part that they are in.
import { afterEach, expect, test, vi } from "vitest";
import { CallSite, Function as Fn, LocalVariable } from "../../generated/typescript/model.ts";
import { primitive } from "../../mixins/base/types.ts";
import { Tracer } from "../../src/discover/flow/tracer.ts";
import { CallGraph } from "../../src/discover/signatures/call-graph.ts";
import { TypeMaker } from "../../src/layout/back/types.ts";
import { GRAPH_STEPS } from "../../src/layout/steps.ts";
import { Program } from "../../src/machine/program.ts";
import { Project } from "../../src/project/index.ts";
import { STRIPPED, WITH_DEBUG_INFO } from "./support.ts";

afterEach(() => vi.restoreAllMocks());

function analyse(path = STRIPPED) {
  const warnings = [];
  const project = Project.analyzeSync(path, { jobs: 1, warn: (text) => warnings.push(text) });
  return { project, warnings };
}

/** Makes a method throw whenever `when` holds for its object and arguments. */
function plant(owner, method, when) {
  const original = owner[method];
  vi.spyOn(owner, method).mockImplementation(function (...args) {
    if (when(this, ...args)) throw new TypeError("planted");
    return original.apply(this, args);
  });
}

const sound = analyse(WITH_DEBUG_INFO).project;
const MAIN = Number(sound.model.functions.find(({ name }) => name === "main").address);

test.each([
  ["tracing", () => plant(Tracer.prototype, "run", ({ routine }) => routine.entry === MAIN)],
  ["scanning", () => plant(CallGraph.prototype, "addSite", (_, site) => site.caller.routine.entry === MAIN)],
])("a bug in %s one function costs that function", (_, sabotage) => {
  sabotage();
  const { project, warnings } = analyse(WITH_DEBUG_INFO);
  expect(project.model.functions.length).toBe(sound.model.functions.length);
  for (const name of ["decompile", "disassemble", "cfg", "xrefs", "report"]) project.getArtifact(name);
  expect([...new Set(warnings)]).toEqual([expect.stringMatching(/^main, .*internal error: planted$/)]);
});

test.each(["decompile", "ir", "regions"])("a bug in lifting one function leaves the rest of %s", (name) => {
  const { project, warnings } = analyse(WITH_DEBUG_INFO);
  plant(Program.prototype, "lift", (_, entry) => entry === MAIN);
  expect(project.getArtifact(name).text).toContain("allocate");
  expect(warnings).toEqual([expect.stringMatching(/main.*internal error: planted$/)]);
});

test("a bug in lifting one function leaves the layouts of the rest", () => {
  plant(Program.prototype, "lift", (_, entry) => entry === MAIN);
  const { project, warnings } = analyse();
  expect(project.model.typeDefinitions.some(({ kind }) => kind === "StructDefinition")).toBe(true);
  expect(warnings).toEqual([expect.stringMatching(/^layouts leave out the function at .*planted$/)]);
});

test("a bug in a layout step costs the layouts", () => {
  plant(
    GRAPH_STEPS.find(({ name }) => name === "merge-flows"),
    "run",
    () => true,
  );
  const { project, warnings } = analyse();
  expect(project.getArtifact("decompile").text).toContain("main(");
  expect(warnings).toEqual(["layouts are missing, because merge-flows failed: internal error: planted"]);
});

test.each([0, 5, 20, 40, 60])("a bug after writing %i types leaves a model that decompiles", (count) => {
  let written = 0;
  plant(TypeMaker.prototype, "value", () => written++ === count);
  const { project, warnings } = analyse();
  expect(project.getArtifact("decompile").text).toContain("main(");
  expect(warnings).toEqual([expect.stringContaining("write-types failed")]);
});

test("what a progress callback throws still ends the run", () => {
  let calls = 0;
  const progress = ({ task }) => {
    if (task === "collect-evidence" && ++calls === 2) throw new Error("cancelled");
  };
  expect(() => Project.analyzeSync(STRIPPED, { progress })).toThrow("cancelled");
});

const firstStruct = (model) =>
  model.typeDefinitions.find(({ kind, origin }) => kind === "StructDefinition" && origin === "Inferred");
const mainOf = (model) => model.functionAt(MAIN);
const VOID = primitive("Void", 0);

test.each([
  [
    "call site",
    (model) => mainOf(model).callSites.add(new CallSite({ address: mainOf(model).entry, prototype: VOID })),
  ],
  ["frame", (model) => (mainOf(model).stackFrameType = VOID)],
  ["local", (model) => mainOf(model).localVariables.add(new LocalVariable({ location: "0x1", type: VOID }))],
  ["argument", (model) => (mainOf(model).prototype.resolved().arguments.at(0).type = VOID)],
  ["variable", (model) => (model.globalVariables.at(0).type = VOID)],
  [
    "function",
    (model) => model.functions.add(new Fn({ entry: model.codeAddress(0x7000000), origin: "Inferred" })),
  ],
  ["field", (model) => (firstStruct(model).fields.at(0).type = VOID)],
])("a recovered %s that does not verify costs only itself", (_, spoil) => {
  const { finish } = TypeMaker.prototype;
  vi.spyOn(TypeMaker.prototype, "finish").mockImplementation(function () {
    finish.call(this);
    spoil(this.model);
  });
  const { project, warnings } = analyse();
  expect(project.model.verify()).toEqual([]);
  expect(warnings.at(-1)).toMatch(/^a recovered fact is left out: internal error: \//);
  expect(project.model.functions.length).toBe(sound.model.functions.length);
  expect(project.getArtifact("decompile").text).toContain("main(");
});
