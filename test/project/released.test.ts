// Projects that Osteon 0.1.0 stored, with every kind of edit. They must open, and keep their edits, for good.
import { cpSync, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Binary } from "../../generated/typescript/model.ts";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { scratch } from "../support/programs.ts";
import { codeOf, editedPaths, structNamed } from "./support.ts";

function stored(name) {
  const root = scratch();
  const folder = join(root, "test/project/fixtures", name);
  cpSync(packagePath("test/project/fixtures", name), folder, { recursive: true });
  cpSync(packagePath("examples"), join(root, "examples"), { recursive: true });
  const warnings = [];
  const open = () => Project.openSync(folder, { warn: (text) => warnings.push(text) });
  return { folder, warnings, open };
}

function expectStrippedEdits(project) {
  const { model } = project;
  expect(codeOf(project, "warn_low")).toMatch(
    /Tells the buyer.*warn_low\(struct item \*a1, double left\).*a1->title/s,
  );
  expect(codeOf(project, "0x1630")).toMatch(
    /struct inventory \*a1.*a1->first.*->next.*double quantity =.*The callback/s,
  );
  expect(codeOf(project, "0x14e0")).toMatch(
    /struct item \*\w+\(struct inventory \*shop, const char \*wanted\).*lookups\+\+/s,
  );
  expect(codeOf(project, "0x1550")).toMatch(/\(struct item \*a1\).*\.kilograms/s);
  expect(codeOf(project, "0x15e0")).toMatch(/\(struct shown_item \*a1\).*\.shelf/s);
  expect(codeOf(project, "0x15a0")).toContain("a1->price");
  expect(codeOf(project, "0x1450")).toContain("enum unit a3");
  expect(codeOf(project, "0x13f0")).toMatch(/^struct supplier \*.*->days/s);
  expect(codeOf(project, "main")).toMatch(/\bshop\b.*total\(.*clear\(/s);
  const { fields } = structNamed(model, "item");
  expect([fields.get(4n).name, fields.get(0x24n).type.primitiveKind, fields.get(0x40n).comment]).toEqual([
    "spare",
    "Unsigned",
    "For one unit.",
  ]);
  expect(model.globalAt(0x4078).type.primitiveKind).toBe("Unsigned");
  expect([model.functionAt(0x1360).name, model.functionAt(0x1744)]).toEqual(["start_up", undefined]);
  expect(model.importedDynamicFunctions.get("exit").comment).toBe("Ends the run.");
}

function expectDebugEdits(project) {
  expect(codeOf(project, "worth")).toMatch(
    /What it is worth.*worth\(const struct article \*goods\).*goods->cost/s,
  );
  expect(codeOf(project, "inventory_find")).toContain("statistics.searches");
  expect(structNamed(project.model, "supplier").fields[0].name).toBe("stars");
  expect(structNamed(project.model, "article").fields[0].type.primitiveKind).toBe("Unsigned");
}

describe.each([
  ["stripped-0.1.0", expectStrippedEdits],
  ["debug-0.1.0", expectDebugEdits],
])("%s", (name, expectEdits) => {
  test("opens whole, and keeps its edits through analyses", () => {
    const { folder, open, warnings } = stored(name);
    const text = readFileSync(join(folder, "model.yml"), "utf8");
    expect(open().model.equals(Binary.fromYaml(text))).toBe(true);
    expectEdits(open());
    for (let round = 0; round < 2; round++) {
      open().analyze();
      expectEdits(open());
    }
    expect(warnings).toEqual([]);
    expect(existsSync(join(folder, "edits.json"))).toBe(false);
    expect(editedPaths(open()).filter((path) => /Signature|CodeRanges|CallSites/.test(path))).toEqual([]);
  });

  test("keeps them if it is edited first, and that is undone", () => {
    const { open } = stored(name);
    const project = open();
    project.rename("main", "start");
    project.commit();
    open().analyze();
    open().undo();
    open().analyze();
    expectEdits(open());
  });
});

test("edits that were waiting for their place go on waiting", () => {
  const { open } = stored("waiting-0.1.0");
  open().analyze();
  open().analyze({ debugInfo: true });
  expectDebugEdits(open());
});

test("a step's edits are still the step's", () => {
  const { open } = stored("stripped-0.1.0");
  open().analyze({ steps: [{ name: "note-exit", run: () => false }] });
  expect(open().model.importedDynamicFunctions.get("exit").comment).toBe("");
});

test("a write that 0.1.0 had committed, but not finished, is finished", () => {
  const { folder, open } = stored("stripped-0.1.0");
  renameSync(join(folder, "edits.json"), join(folder, "edits.json.next"));
  writeFileSync(join(folder, "edits.json"), "[]");
  open().analyze();
  expectStrippedEdits(open());
});
