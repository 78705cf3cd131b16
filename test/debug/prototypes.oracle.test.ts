import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { libraryShape } from "../../src/debug/library/table.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, run, scratch } from "../support/programs.ts";
import { fixture, functionNamed, importFile, layoutOf, recordNamed, show } from "./support.ts";

const CHANGED = `
#include <error.h>
extern long outside(double, char *);
struct pair { int a, b; };
static __attribute__((noinline)) int changed(int unused, struct pair *pair) { return outside(pair->b, 0) + 1; }
int inlined(int first, short second) { return first * second; }
int caller(struct pair *pair) { if (!pair) error(1, 0, "none"); return changed(pair->a, pair) + inlined(pair->a, 3); }
__thread short per_thread;`;
const LIBRARY = ["-shared", "-fPIC", "-fno-semantic-interposition", "-O2"];

describe.each(["gcc", "clang"])("%s", (compiler) => {
  const { model } = importFile(compile(CHANGED, { compiler, flags: [...LIBRARY, "-g"] }));

  test("a function whose arguments the compiler changed has no prototype", () => {
    expect(
      model.functions.filter(({ name }) => name.startsWith("changed")).map(({ prototype }) => prototype),
    ).toEqual([undefined]);
  });

  test("inlined functions, imports and thread-local variables have their types", () => {
    expect(show(functionNamed(model, "inlined").prototype)).toBe("(first: Signed4, second: Signed2) Signed4");
    expect(show(model.globalVariables.find(({ name }) => name === "per_thread").type)).toBe("Signed2");
    expect([...model.importedDynamicFunctions.get("error").attributes]).toEqual(["ExitsOnStatus"]);
    // clang 14 describes no function that it only calls.
    if (compiler === "gcc")
      expect(show(model.importedDynamicFunctions.get("outside").prototype)).toBe("(Float8, *Char1) Signed8");
  });

  test("line tables alone give no prototypes", () => {
    const lines = importFile(compile(CHANGED, { compiler, flags: [...LIBRARY, "-g1"] })).model;
    expect(lines.functions.filter(({ prototype }) => prototype)).toEqual([]);
  });
});

describe.each([
  ["g++", ["-O0", "-gdwarf-4"]],
  ["g++", ["-O2", "-g", "-fdebug-types-section"]],
  ["clang++", ["-O0", "-g", "-fstandalone-debug", "-fdebug-types-section"]],
  ["clang++", ["-O2", "-gdwarf-4", "-fstandalone-debug"]],
])("%s %j", (compiler, flags) => {
  const { model, warnings } = importFile(
    compile(fixture("classes.cc"), { compiler, flags: [...flags, "-std=c++20"] }),
  );
  const layout = (name) => layoutOf(recordNamed(model, `shapes::${name}`));
  const prototypeOf = (symbol) =>
    show(model.functions.find(({ linkageName }) => linkageName.startsWith(symbol)).prototype);

  test("classes", () => {
    expect(warnings).toEqual([]);
    expect(layout("Tagged")).toEqual(["base@0:shapes::Named", "tag@9:Char1"]);
    expect(layout("Shape")).toEqual([
      expect.stringMatching(/^vtable@0:\*\*/),
      "sides@8:Signed4",
      "fill@12:shapes::Shape::Fill",
    ]);
    expect(layout("Square")).toEqual(["base@0:shapes::Shape", "base_16@16:shapes::Named", "side@28:Signed4"]);
    expect(layout("Left")).toEqual([expect.stringMatching(/^vtable@0/), "left@8:Signed4"]);
    expect(layout("Links")).toEqual([
      "number@0:*Signed4",
      "moved@8:*shapes::Named",
      "field@16:Signed8",
      "method@24:method_pointer",
      "nothing@40:*void",
    ]);
    expect(show(model.globalVariables.find(({ name }) => name === "shapes::Tagged::count").type)).toBe(
      "Signed4",
    );
  });

  test("prototypes are those of the code", () => {
    expect(show(functionNamed(model, "shapes::Shape::area").prototype)).toBe(
      "(this: *const shapes::Shape, scale: Signed4) Signed4",
    );
    expect(prototypeOf("_ZN6shapes4LeftC1")).toBe("(this: *shapes::Left, value: Signed4) void");
    expect(prototypeOf("_ZN6shapes4LeftC2")).toMatch(
      /^\(this: \*shapes::Left, \w+: \*\*.*, value: Signed4\)/,
    );
    expect(prototypeOf("_ZN6shapes5ShapeD0")).toBe("(this: *shapes::Shape) void");
    expect(prototypeOf("_ZN6shapes4pass")).toBe(
      "(result: *shapes::Owner, holder: *shapes::Holder, box: shapes::Box<int>) *shapes::Owner",
    );
    const complete = /^\(unused: \*shapes::Owner, \*shapes::Box<.*>, used: Signed4\) Signed4$/;
    const isLeftOut = compiler === "clang++" && flags.includes("-O0");
    if (!isLeftOut || functionNamed(model, "shapes::ignore").prototype)
      expect(prototypeOf("_ZN6shapes6ignore")).toMatch(complete);
    expect(prototypeOf("_ZN6shapes3add")).toMatch(/^\((\S+ )?Signed4, (\S+ )?Signed8\) Signed8$/);
  });
});

test("the C library's table is what its script makes", () => {
  const made = join(scratch(), "table.json");
  run(packagePath("node_modules/.bin/tsx"), [
    packagePath("scripts/make-c-library.ts"),
    "glibc",
    "x86_64",
    made,
  ]);
  // Another version of glibc declares more, and orders the table differently.
  const describeAll = (path) => {
    const table = JSON.parse(readFileSync(path, "utf8"));
    const spellings = (index) => libraryShape(table, index).members.map(({ spelling }) => spelling);
    return [
      "printf",
      "qsort",
      "__read_chk",
      "sscanf",
      "pthread_create",
      "bind",
      "_Znwm",
      "pow",
      "stat64",
    ].map((name) => [spellings(table.functions[name]), table.noReturn.includes(name)]);
  };
  expect(describeAll(made)).toEqual(describeAll(packagePath("data/libraries/glibc-x86_64.json")));
});
