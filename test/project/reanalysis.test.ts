import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listAnalyses } from "../../src/project/analysis/schedule.ts";
import { analysed, editedPaths, structNamed } from "./support.ts";

const renamer = (suffix) => ({
  name: "rename",
  run(model) {
    model.functions.find(({ name }) => name.startsWith("reorder")).name += suffix;
    return true;
  },
});

describe("a second analysis", () => {
  test("gives the same bytes", () => {
    const { text, again } = analysed();
    const first = text();
    again();
    expect(text()).toBe(first);
  });

  test("keeps edits from scripts and from a text editor, however often it runs", () => {
    const { project, editText, again, warnings } = analysed();
    structNamed(project.model, "item").fields.named("next").name = "following";
    const { entry } = project.model.functions.named("item_print");
    project.model.functions.delete(entry);
    project.commit();
    editText((yaml) =>
      `\uFEFF# mine\n${yaml.replace("Name: main\n", "Name: 'start'\n")}`.replaceAll("\n", "\r\n"),
    );
    for (let round = 0; round < 3; round++) {
      const { model } = again();
      expect(model.functions.named("start")).toBeDefined();
      expect(model.functions.has(entry)).toBe(false);
      expect(structNamed(model, "item").fields.get(8n).name).toBe("following");
    }
    expect(warnings).toEqual([]);
  });

  test("keeps edits when only model.yml is left", () => {
    const { output, editText, again } = analysed();
    editText((yaml) => yaml.replace("Name: main\n", "Name: start\n"));
    for (const name of ["history", "source.json"]) rmSync(join(output, name), { recursive: true });
    again();
    expect(again().model.functions.named("start")).toBeDefined();
  });

  test("forgets an edit that was undone", () => {
    const { editText, again } = analysed();
    editText((yaml) => yaml.replace("Name: main\n", "Name: start\n"));
    again();
    editText((yaml) => yaml.replace("Name: start\n", "Name: main\n"));
    expect(editedPaths(again())).toEqual([]);
  });

  test("holds on to an edit while it has no place", () => {
    const { project, again, warnings } = analysed();
    structNamed(project.model, "item").name = "article";
    project.commit();
    again({ debugInfo: false });
    expect(warnings.join()).toContain("no place for your edit");
    expect(structNamed(again().model, "article")).toBeDefined();
  });

  test("leaves a model that does not parse alone, and names the line", () => {
    const { text, editText, again } = analysed();
    editText((yaml) => yaml.replace("Architecture:", "Architectur:"));
    const typed = text();
    expect(again).toThrow(/model\.yml:\d+:\d+/);
    expect(text()).toBe(typed);
  });
});

describe("a user's step", () => {
  test("lasts, and is replaced when it runs again", () => {
    const { again } = analysed();
    again({ steps: [renamer("_a")] });
    expect(again().model.functions.named("reorder_a")).toBeDefined();
    expect(again({ steps: [renamer("_b")] }).model.functions.named("reorder_b")).toBeDefined();
  });

  test("does not overwrite a person's edit", () => {
    const { project, again } = analysed();
    project.model.functions.named("reorder").name = "reorder_by_hand";
    project.commit();
    expect(again({ steps: [renamer("_a")] }).model.functions.named("reorder_by_hand")).toBeDefined();
  });

  test("runs after the step that it names", () => {
    const { again } = analysed();
    const names = again({ steps: [{ ...renamer("_a"), after: "import-elf" }] }).reports.map(
      ({ name }) => name,
    );
    expect(names.slice(0, 2)).toEqual(["import-elf", "rename"]);
    expect(() => again({ steps: [{ ...renamer("_a"), after: "import-elv" }] })).toThrow(
      'did you mean "import-elf"',
    );
  });

  test("that throws, or breaks the model, leaves the project as it was", () => {
    const { again, text } = analysed();
    const before = text();
    const failing = { name: "fail", run: (model) => model.functions.named("nothing").name };
    const breaking = { name: "shrink", run: (model) => Reflect.set(structNamed(model, "item"), "size", 1n) };
    expect(() => again({ steps: [renamer("_a"), failing] })).toThrow('step "fail" failed');
    expect(() => again({ steps: [breaking] })).toThrow("does not fit");
    expect(() => again({ steps: [breaking], verifyEach: true })).toThrow(
      'step "shrink" left the model invalid',
    );
    expect(text()).toBe(before);
  });
});

describe("after a crash while storing", () => {
  test("staged files that were never committed are dropped", () => {
    const { output, again, text } = analysed();
    const before = text();
    for (const name of ["model.yml", "source.json"]) writeFileSync(join(output, `${name}.next`), "Vers");
    again();
    expect(text()).toBe(before);
    expect(existsSync(join(output, "source.json.next"))).toBe(false);
  });

  test("a committed model gets its staged source", () => {
    const { output, open } = analysed();
    const source = readFileSync(join(output, "source.json"), "utf8");
    writeFileSync(
      join(output, "source.json.next"),
      source.replace('"debugInfo": true', '"debugInfo": false'),
    );
    const project = open();
    project.rename("main", "start");
    project.commit();
    expect(readFileSync(join(output, "source.json"), "utf8")).toContain('"debugInfo": false');
  });
});

test("the list of analyses is the schedule", () => {
  const names = (steps) => [...new Set(steps.map(({ name }) => name))];
  const ofOtherInputs = /^(import-(macho|pe|coff|archive|raw|pdb|objective-c)|use-libraries)$/;
  expect(names(listAnalyses()).filter((name) => !ofOtherInputs.test(name))).toEqual(
    names(analysed().project.reports),
  );
});
