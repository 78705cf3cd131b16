import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { programsIn, scoreFlows } from "../../bench/flows/score.ts";
import { CHECKOUT_PYTHON } from "../../bench/support/measure.ts";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { examplesOf } from "../support/doc-examples.ts";
import { compile, osteon, run, scratch } from "../support/programs.ts";
import { buildWithMingw } from "../support/windows.ts";

const SOURCE = `
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define KEPT __attribute__((noipa))
int listens = 1, port = 21, timeout;
struct setting { const char *name; int *value; } settings[] = {{"listens", &listens}, {"port", &port}, {"timeout", &timeout}, {0}};
struct mixed { char label[8]; short depth; unsigned low : 3; int high : 5; double scale; int (*print)(const char *); } mixed = {"abc", -2, 5, -3, 0.5, puts};
struct span { int from, to; };
KEPT void clear(struct span *s) { s->from = 0; s->to = 0; }
KEPT void raise_high(struct mixed *m) { m->high = 7; }
KEPT int *find(const char *name) { for (struct setting *s = settings; s->name; s++) if (!strcmp(s->name, name)) return s->value; return 0; }
KEPT double blend(double a, int b, unsigned c) { return a * b + c; }
KEPT int run(const char *command) { return system(command); }
int main(int argc, char **argv) {
  struct span s;
  clear(&s); raise_high(&mixed);
  printf(argv[1], argc);
  printf(argc > 2 ? "%d a" : "%d b", *find(argv[0]));
  mixed.print("through");
  return run(getenv("A")) + blend(1.5, -1, -1) + s.to;
}`;
const binary = compile(SOURCE, { flags: ["-O2", "-g", "-w"] });
const { model } = Project.openSync(binary, { jobs: 1 });
const fieldOf = (type, name) => model.typeDefinitions.named(type).fields.named(name);
const describeUses = (uses) => uses.map((use) => `${use.kind} ${(use.function ?? use.variable).name}`);

test("arguments are in C's order, and have their parameters' signs", () => {
  expect(model.callsTo("blend")[0].arguments.map(({ constant }) => constant)).toEqual([
    undefined,
    -1n,
    0xffffffffn,
  ]);
  expect(model.callsTo("system")[0].isTail).toBe(true);
  const [call] = model.callsTo("puts");
  expect([call.isIndirect, call.arguments[0].string, call.targets()[0].name]).toEqual([
    true,
    "through",
    "puts",
  ]);
});

test("uses are found through wide stores, bit-fields and tables", () => {
  for (const name of ["from", "to"])
    expect(describeUses(fieldOf("span", name).uses())).toContain("Write clear");
  expect(describeUses(model.referencesTo("mixed.high"))).toEqual(["Write raise_high"]);
  expect(describeUses(model.referencesToString("timeout"))).toEqual(["Address find", "Pointer settings"]);
});

test("the nodes that late passes make have their values", () => {
  const source = `void copy(char *to, const char *from) { while (*from != ';') *to++ = *from++; *to = 0; }
    struct node { struct node *next; }; int puts(const void *);
    void show(struct node *p) { for (; p; p = p->next) puts(p); }
    int main() {}`;
  const { functions } = Project.openSync(
    compile(source, { compiler: "clang", flags: ["-O1", "-g", "-w"] }),
  ).model;
  const nodes = ["copy", "show"].flatMap((name) => functions.named(name).syntax().nodes);
  const valueOf = (pattern) => nodes.find(({ type, text }) => type && pattern.test(text)).value;
  expect(valueOf(/^\w+\+\+$/).type).toMatch(/char \*$/);
  expect(valueOf(/^\*\w+\+\+$/).opcode).toMatch(/^(load|store)$/);
  expect(valueOf(/^';'$/).constant).toBe(59n);
  expect(
    nodes.findLast(({ role }) => role === "Condition").value.users.map(({ opcode }) => opcode),
  ).toContain("branch");
  expect(valueOf(/^puts$/).entity.name).toBe("puts");
});

test("a variable's value follows its type and its relocations", () => {
  const { address } = model.globalVariables.named("port");
  const value = (name) => model.globalVariables.named(name).value();
  expect(value("settings")[1]).toEqual({ name: "port", value: BigInt(address.split(":")[0]) });
  expect(value("mixed")).toEqual({ label: "abc", depth: -2, low: 5, high: -3, scale: 0.5, print: undefined });
  expect(value("timeout")).toBe(0);
});

test("a search that runs out of budget says so", () => {
  const warnings = [];
  const other = Project.openSync(binary, { jobs: 1, warn: (text) => warnings.push(text) }).model;
  const ends = [[other.callsTo("getenv")[0].result], [other.callsTo("system")[0].arguments[0]]];
  expect(other.flows(...ends)[0].steps.map(({ kind }) => kind)).toEqual(["Source", "Call", "Sink"]);
  expect(other.flows(...ends, { budget: 1 }).limits.map(({ kind }) => kind)).toEqual(["Budget"]);
  expect(warnings).toEqual([expect.stringContaining("the budget ran out")]);
});

/** From every `getenv` to every `system`. */
function commandFlows(path) {
  const { model } = Project.openSync(path, { jobs: 1, warn: () => {} });
  const commands = model.callsTo("system").map((call) => call.arguments[0]);
  const sources = model.callsTo("getenv").map((call) => call.result);
  const flows = model.flows(sources, commands);
  const found = flows.map(({ source }) => source.call.arguments[0].string).sort();
  return { model, found, limits: flows.limits.map(({ kind, name }) => `${kind} ${name}`) };
}

test("a search ends although a loop moves the data on, and lists the imports that may hide a flow", () => {
  const source = `#include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <libintl.h>
    __attribute__((noipa)) void shift(char *p, int n) { memmove(p + 1, p, n); }
    __attribute__((noipa)) void pad(char *p, int n) { while (n--) shift(p, n); system(p); }
    int main(int argc, char **argv) {
      strcpy(argv[1], getenv("MOVED")); pad(argv[1], argc);
      puts(getenv("SHOWN"));
      return system(dgettext("x", getenv("HIDDEN")));
    }`;
  const { found, limits } = commandFlows(compile(source, { flags: ["-O2", "-s", "-w"] }));
  expect(found).toEqual(["MOVED"]);
  expect(limits).toEqual(["UnknownImport dcgettext"]);
});

test("on Windows, data goes through a va_list that is one pointer, and an import's stub is no caller", () => {
  const source = `char *getenv(const char *); int system(const char *), snprintf(char *, unsigned long long, const char *, ...);
    int Beep(int, int), (*kept)(int, int) = Beep;
    int main(int argc) { char line[99]; snprintf(line, 99, "%d %s", argc, getenv("A")); return system(line) + Beep(1, 2); }`;
  const { model, found } = commandFlows(buildWithMingw({ "main.c": source }, "main.exe", "-O2", "-s", "-w"));
  expect(found).toEqual(["A"]);
  expect(model.callsTo("Beep").map(({ caller }) => caller.name)).toEqual(["main"]);
});

// `npm run bench -- flows` runs them all.
const SAMPLE = programsIn("tuned").filter((_, index) => index % 2 === 0);

test.each(SAMPLE.map((source, index) => [basename(source), source, index]))(
  "the flows of %s",
  (_, source, index) => {
    const { found, ...faults } = scoreFlows(source, "gcc", index % 2 === 0 ? "-O2" : "-O0");
    expect(found).not.toEqual([]);
    expect(faults).toEqual({ missed: [], invented: [] });
  },
);

describe("the examples", () => {
  const SCRIPT = `
import runpy, sys
from osteon.project import Project
examples, project, binary = sys.argv[1:]
for name, *rest in ["variable_formats"], ["dangerous_flows"], ["name_settings", "port"]:
    sys.argv = [name, project, *rest]
    runpy.run_path(f"{examples}/{name}.py")
model = Project.open(binary).model
print(model.global_variables.named("mixed").value(), model.read(0, 4))
tree = model.functions.named("clear").syntax()
print([node.entity.name for node in tree.root.descendants if node.kind == "Member"], tree.function.callers()[0].name)
print([use.function.name for use in model.type_definitions.named("span").fields[0].uses()], tree.function.instructions()[-1].mnemonic)
`;
  const FLOW = /^getenv -> system\n.* in main: Source getenv\n.* in main: Call \w+\n.*: Sink system$/m;
  const stripped = compile(SOURCE, { flags: ["-O2", "-s", "-w"] });

  test.each([
    ["pyodide", (args) => osteon(["run", ...args])],
    ["CPython", (args) => run("python3", args, { env: CHECKOUT_PYTHON })],
  ])("run in %s", (_, python) => {
    const folder = scratch({ "script.py": SCRIPT });
    const output = join(folder, "project");
    Project.analyzeSync(stripped, { output, jobs: 1 });
    const printed = python([join(folder, "script.py"), packagePath("examples"), output, binary]);
    expect(printed.match(/in main: printf/g)).toHaveLength(1);
    expect(printed).toMatch(FLOW);
    expect(Project.openSync(output).model.globalVariables.named("setting_timeout")).toBeDefined();
    expect(printed).toContain(
      "{'label': 'abc', 'depth': -2, 'low': 5, 'high': -3, 'scale': 0.5, 'print': None} b'\\x7fELF'",
    );
    expect(printed).toContain("['from', 'to'] main");
    expect(printed).toMatch(/\[.*'clear'.*\] ret/);
  });

  test("of the manual run", () => {
    const cwd = scratch(examplesOf("scripting.md").files);
    osteon(["analyze", packagePath("examples", "inventory")], { cwd });
    const printed = run("python3", ["ask.py"], { cwd, env: CHECKOUT_PYTHON });
    expect(printed).toContain("struct location *\n['shelf', 'items_on_shelf', 'position']\n['id % 4']");
  });

  test("run in TypeScript", () => {
    const example = packagePath("examples", "dangerous-flows.ts");
    expect(run(process.execPath, ["--import", "tsx", example, stripped])).toMatch(FLOW);
  });
});
