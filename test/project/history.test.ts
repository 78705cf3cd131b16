// The record of edits in model.yml, and undo.
import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { Binary } from "../../generated/typescript/model.ts";
import { mergeVersions } from "../../src/project/history/merge-versions.ts";
import { Version } from "../../src/project/history/version.ts";
import { Project } from "../../src/project/index.ts";
import { osteon, scratch } from "../support/programs.ts";
import { analysed, codeOf, editedPaths, STRIPPED, structNamed, withNames } from "./support.ts";

const TRUE_PROTOTYPE = "void *(void *shop, char *name, int unit, void *supplier, double price)";

describe("model.yml alone tells its edits", () => {
  test("when an older or a newer one is checked out", () => {
    const { project, text, editText, again } = analysed(STRIPPED);
    const plain = text();
    project.retype("0x1450", TRUE_PROTOTYPE);
    project.analyze();
    const [edited, paths] = [text(), editedPaths(project)];
    for (const [version, expected] of [
      [plain, []],
      [edited, paths],
    ]) {
      editText(() => version);
      expect(editedPaths(again())).toEqual(expected);
      expect(text()).toBe(version);
    }
  });

  test.each([
    ["as it is", (yaml) => yaml],
    ["saved on Windows", (yaml) => `\uFEFF# mine\n${yaml}`.replaceAll("\n", "\r\n")],
    [
      "written by another library",
      (yaml) => stringify(Binary.fromYaml(yaml).toData(), { sortMapEntries: true, indentSeq: false }),
    ],
    ["as JSON", (yaml) => JSON.stringify(Binary.fromYaml(yaml))],
  ])("after a name is typed into a fresh clone's, %s", (_, save) => {
    const { project, output, editText, again } = withNames();
    // The stored types do not yet follow from this edit, so a new analysis differs from them.
    project.retype("0x1450", TRUE_PROTOTYPE);
    project.commit();
    const paths = editedPaths(project);
    rmSync(join(output, "history"), { recursive: true });
    editText((yaml) => save(yaml.replace("Name: main\n", "Name: start\n")));
    expect(editedPaths(again())).toEqual(["/Functions/0x10c0:Code_x86_64/Name", ...paths]);
  });

  test.each([true, false])(
    "after a type is changed by hand, and another edit is committed (%s)",
    (hasCopy) => {
      const { output, open, editText, again } = withNames();
      if (!hasCopy) rmSync(join(output, "history"), { recursive: true });
      editText((yaml) => yaml.replace(/(Name: price\n +Type:\n.*\n +PrimitiveKind:) Float/, "$1 Signed"));
      const project = open();
      const paths = editedPaths(project);
      project.rename("main", "start");
      project.commit();
      again();
      expect(structNamed(again().model, "item").fields.named("price").type.primitiveKind).toBe("Signed");
      expect(editedPaths(open())).toHaveLength(paths.length + 2);
    },
  );

  test.each([
    ["is cut short", (yaml) => yaml.slice(0, yaml.lastIndexOf("    - Path"))],
    ["has no edits", (yaml) => yaml.slice(0, yaml.lastIndexOf("  Edits:"))],
    ["has a damaged path", (yaml) => yaml.replace(/Path: .*/, "Path: nonsense")],
  ])("or they are found again, if its History %s", (_, damage) => {
    const { project, editText, again } = withNames();
    editText(damage);
    expect(editedPaths(again())).toEqual(editedPaths(project));
  });

  test("after a typed name is replaced in a fresh clone, and then given again", () => {
    const { output, open, editText } = analysed(STRIPPED);
    rmSync(join(output, "history"), { recursive: true });
    editText((yaml) => yaml.replace("Name: main\n", "Name: start\n"));
    const project = open();
    for (const name of ["other", "start"]) {
      project.rename("0x10c0", name);
      project.analyze();
    }
    expect(project.model.functionAt(0x10c0).name).toBe("start");
  });

  test("after a field is removed, made again and removed again", () => {
    const { project } = withNames();
    for (const edit of ["remove shop.0x8", "retype shop.0x8 int", "remove shop.0x8"]) {
      project.batch(edit);
      project.commit();
    }
    project.analyze();
    expect(structNamed(project.model, "shop").fields.has(8n)).toBe(false);
  });

  test("and that record is no part of a diff", () => {
    const { project, text } = analysed();
    const before = Binary.fromYaml(text());
    project.rename("main", "start");
    project.commit();
    const diff = before.diff(project.model);
    expect(diff.changes).toHaveLength(1);
    before.apply(diff);
    expect(before.equals(project.model)).toBe(true);
  });
});

test("no file changes because the project and its binary lie elsewhere", () => {
  const { folder } = withNames();
  const read = (root) =>
    ["model.yml", "source.json"].map((name) => readFileSync(join(root, "project", name), "utf8"));
  Project.analyzeSync(join(folder, "project"));
  const clone = join(scratch(), "deeper");
  cpSync(folder, clone, { recursive: true });
  Project.analyzeSync(join(clone, "project"));
  Project.analyzeSync(join(clone, "binary"), { output: join(clone, "project") });
  expect(read(clone)).toEqual(read(folder));
});

describe("a merge of two analysed branches", () => {
  function merged(ourEdit, theirEdit, prepare = () => {}) {
    const stored = withNames();
    const { text, editText, open, again } = stored;
    prepare(stored);
    const base = text();
    const sides = [ourEdit, theirEdit].map((edit) => {
      editText(() => base);
      const project = open();
      edit(project);
      project.analyze();
      return text();
    });
    const [start, ours, theirs] = [base, ...sides].map((each) => new Version(each, "model.yml"));
    const { version, conflicts } = mergeVersions(start, ours, theirs);
    editText(() => version.text);
    return { conflicts: conflicts.map(({ path }) => path), project: open(), again };
  }

  test("has the edits of both, and what one took back is gone", () => {
    const { conflicts, project, again } = merged(
      (ours) => {
        ours.retype("0x1370.a1", "void *");
        ours.rename("item.price", "");
      },
      (theirs) => {
        theirs.retype("0x1450", TRUE_PROTOTYPE);
        theirs.rename("item.0x24", "unit");
      },
    );
    expect(conflicts).toEqual([]);
    for (const each of [project, again()]) {
      expect(codeOf(each, "0x1370", "0x1450", "0x1550")).toMatch(/\(void \*a1.*void \*shop.*a1->unit/s);
      expect(codeOf(each, "0x15a0")).toContain("->field_40");
    }
  });

  test("conflicts where both edited one attribute, and keeps ours", () => {
    const { conflicts, project } = merged(
      (ours) => ours.rename("main", "ours"),
      (theirs) => theirs.rename("main", "theirs"),
    );
    expect(conflicts).toEqual(["/Functions/0x10c0:Code_x86_64/Name"]);
    expect(project.model.functionAt(0x10c0).name).toBe("ours");
  });

  test("conflicts where both gave one name to different things", () => {
    const { conflicts } = merged(
      (ours) => ours.batch("rename 0x1370 warn\nrename item.0x24 unit"),
      (theirs) => theirs.batch("rename 0x1450 warn\nrename shop.0x8 unit"),
    );
    expect(conflicts).toEqual(["/Functions/0x1450:Code_x86_64/Name"]);
  });

  test("knows the edits of a base that has no record of them", () => {
    const { conflicts, project } = merged(
      (ours) => ours.batch("rename item.price cost\nrename shop.first ''"),
      (theirs) => theirs.rename("item.after", "link"),
      ({ editText }) => editText((yaml) => yaml.slice(0, yaml.indexOf("History:"))),
    );
    expect(conflicts).toEqual([]);
    expect(codeOf(project, "0x15a0", "0x1710")).toMatch(/->cost.*a1->field_0.*->link/s);
  });

  test.each(["split 0x1550.a1", "remove 0x1710"])("reverts `%s` as git does", (edit) => {
    const { project, text, open, editText, again } = withNames();
    const [before, code] = [text(), codeOf(project, "0x1550", "0x1710")];
    const [edited, later] = [edit, "rename main start"].map((each) => {
      project.batch(each);
      project.analyze();
      return text();
    });
    for (const sides of [
      [later, before],
      [before, later],
    ]) {
      const [base, ours, theirs] = [edited, ...sides].map((each) => new Version(each, "model.yml"));
      editText(() => mergeVersions(base, ours, theirs).version.text);
      for (const each of [open(), again()]) expect(codeOf(each, "0x1550", "0x1710")).toBe(code);
    }
  });

  test("conflicts where one removed what the other edited", () => {
    const { conflicts, project } = merged(
      (ours) => ours.rename("0x1710", "clear"),
      (theirs) => theirs.remove("0x1710"),
    );
    expect(conflicts).toEqual(["/Functions/0x1710:Code_x86_64"]);
    expect(project.model.functionAt(0x1710).name).toBe("clear");
  });
});

describe("undo and redo", () => {
  test("walk through every stored state, from any process", () => {
    const { output, open, text } = analysed(STRIPPED);
    const states = [text()];
    for (const edit of [
      ["rename", "main", "start"],
      ["retype", "0x1450", TRUE_PROTOTYPE],
      ["remove", "0x1710"],
      ["define", "0x1710", "clear"],
    ]) {
      osteon(["edit", output, ...edit]);
      open().analyze();
      states.push(text());
    }
    for (const state of states.slice(0, -1).reverse()) {
      osteon(["edit", output, "undo"]);
      expect(text()).toBe(state);
    }
    expect(() => open().undo()).toThrow("there is nothing to undo");
    for (const state of states.slice(1)) {
      open().redo();
      expect(text()).toBe(state);
    }
    expect(() => open().redo()).toThrow("there is nothing to redo");
  });

  test("take back what a step did, and change the open model in place", () => {
    const { project } = analysed();
    const main = project.model.functions.named("main");
    project.analyze({
      steps: [
        { name: "note", run: (model) => Reflect.set(model.functions.named("main"), "comment", "Read.") },
      ],
    });
    project.undo();
    expect([main.comment, editedPaths(project)]).toEqual(["", []]);
    project.redo();
    project.analyze();
    expect(main.comment).toBe("Read.");
  });

  test("leave what was typed since, and refuse to overwrite it", () => {
    const { project, open, editText, text, again } = withNames();
    project.rename("0x1710", "clear");
    project.commit();
    editText((yaml) =>
      yaml.replace("Name: main\n", "Name: start\n").replace("Name: after\n", "Name: link\n"),
    );
    open().undo();
    expect(again().model.functionAt(0x1710).name).toBe("");
    const typed = text();
    expect(() => open().undo()).toThrow(/cannot undo, since .* has changed at .*Fields\/8\/Name/);
    expect(text()).toBe(typed);
    expect(open().model.functionAt(0x10c0).name).toBe("start");
  });

  test("do not drop uncommitted changes, and a new edit ends redo", () => {
    const { project } = withNames();
    project.undo();
    project.rename("main", "start");
    expect(() => project.redo()).toThrow("changes to commit");
    project.commit();
    expect(() => project.redo()).toThrow("there is nothing to redo");
  });
});

test.each([
  "model.yml",
  "source.json",
  "model.yml.next",
  "source.json.next",
  "edits.json",
  "history",
  "history/analysed.yml",
  "history/binary",
])("nothing is written through a link at %s", (name) => {
  const { folder, output, binary, open } = withNames();
  const [outside, inside] = [join(folder, "outside"), join(output, name)];
  mkdirSync(outside);
  const target = join(outside, "target");
  if (lstatSync(inside, { throwIfNoEntry: false })) cpSync(inside, target, { recursive: true });
  rmSync(inside, { recursive: true, force: true });
  symlinkSync(target, inside);
  const contents = () =>
    readdirSync(outside, { recursive: true, withFileTypes: true }).map(
      (each) => each.isFile() && readFileSync(join(each.parentPath, each.name), "utf8"),
    );
  const before = contents();
  const project = open();
  project.rename("main", "start");
  project.commit();
  Project.analyzeSync(binary, { output, debugInfo: false });
  expect(contents()).toEqual(before);
  expect(open().model.functionAt(0x10c0).name).toBe("start");
});

test("after each commit of one session, another tool's rename leaves the structure on record", () => {
  const { project, text } = analysed(STRIPPED);
  for (const edit of [
    () => project.rename("0x1370", "reorder"),
    () => project.comment("0x1420", "Shelves it."),
    () => project.retype("0x1450", TRUE_PROTOTYPE),
    () => project.rename("0x1450", "add"),
  ]) {
    edit();
    project.commit();
    expect(new Version(text(), "").coverage).toBe("all");
    expect(new Version(text().replace("Name: reorder", "Name: other"), "").coverage).toBe("structure");
  }
});
