import { spawn } from "node:child_process";
import { appendFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { Function as BaseFunction, Binary, StructField } from "../../generated/typescript/model.ts";
import { primitive } from "../../mixins/base/types.ts";
import { ConflictError, Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { scratch } from "../support/programs.ts";
import { analysed, structNamed, WITH_DEBUG_INFO } from "./support.ts";

describe("the two layers", () => {
  test("only a project's function has artifacts", () => {
    const { project, text } = analysed();
    const main = project.model.functions.named("main");
    expect(main).toBeInstanceOf(BaseFunction);
    expect(main.header().text).toContain("int main(int argc, char **argv);");
    expect(main.getArtifact("header").text).toBe(main.header().text);
    expect("getArtifact" in Binary.fromYaml(text()).functions.named("main")).toBe(false);
  });

  test("a copy of an entity says that it has no project", () => {
    const main = analysed().project.model.functions.named("main");
    expect(() => main.clone().header()).toThrow("not part of an open project");
  });
});

describe("commit and revert", () => {
  test("an edit is stored only by a commit", () => {
    const { project, open } = analysed();
    const main = project.model.functions.named("main");
    main.name = "start";
    expect(main.header().text).toContain("int start(");
    expect(open().model.functions.named("start")).toBeUndefined();
    project.commit();
    expect(open().model.functions.named("start").entry).toBe(main.entry);
  });

  test("revert restores the objects that a script holds", () => {
    const { project } = analysed();
    const main = project.model.functions.named("main");
    main.name = "start";
    project.model.revert();
    expect(main.name).toBe("main");
  });

  test("a commit lists every problem by path, and stores nothing", () => {
    const { project, text } = analysed();
    const before = text();
    const location = structNamed(project.model, "location");
    location.fields.add(new StructField({ offset: 6n, name: "extra", type: primitive("Signed", 4) }));
    project.model.typeDefinitions.delete(structNamed(project.model, "supplier").id);
    const path = `/TypeDefinitions/${location.id}-StructDefinition/Fields/6`;
    expect(() => project.commit()).toThrow(
      `${path}: "extra" (bytes 6 to 9) does not fit in the struct's 8 bytes`,
    );
    expect(() => project.commit()).toThrow(
      `${path}: "extra" (bytes 6 to 9) overlaps "position" (bytes 4 to 7)`,
    );
    expect(() => project.commit()).toThrow("the model has no TypeDefinition at");
    expect(text()).toBe(before);
  });

  test("a commit with nothing to store leaves the file as it was typed", () => {
    const { open, text, editText } = analysed();
    editText((yaml) => `# my notes\n${yaml}`);
    open().commit();
    expect(text()).toMatch(/^# my notes/);
  });

  test("comments in the file outlast commits and analyses", () => {
    const { open, again, text, editText } = analysed();
    editText((yaml) => yaml.replace("Name: main\n", "Name: main # starts here\n"));
    const project = open();
    project.model.functions.named("main").name = "start";
    project.commit();
    again();
    expect(text()).toContain("Name: start # starts here\n");
  });

  test("a fault typed into the file is given with its line", () => {
    const { open, editText } = analysed();
    editText((yaml) => yaml.replace("PointerSize: 8", "PointerSize: 7"));
    expect(() => open().getArtifact("header")).toThrow(/model\.yml:\d+:\d+: .*not 7/);
  });
});

describe("two writers", () => {
  test("edits to different attributes are merged", () => {
    const { project, open } = analysed();
    const other = open();
    other.model.functions.named("main").comment = "theirs";
    other.commit();
    const main = project.model.functions.named("main");
    main.name = "ours";
    project.commit();
    expect(main.comment).toBe("theirs");
    expect(open().model.functions.named("ours").comment).toBe("theirs");
  });

  test("edits to one attribute conflict, and neither is lost", () => {
    const { project, open, editText } = analysed();
    editText((yaml) => yaml.replace("Name: main\n", "Name: theirs\n"));
    const main = project.model.functions.named("main");
    main.name = "ours";
    expect(() => project.commit()).toThrow(ConflictError);
    expect(() => project.commit()).toThrow(`/Functions/${main.entry}/Name`);
    expect(main.name).toBe("ours");
    expect(open().model.functions.named("theirs")).toBeDefined();
  });

  test("processes that commit at once all get their edits in", async () => {
    const { output, open } = analysed();
    const script = `
      const { Project } = await import(${JSON.stringify(pathToFileURL(packagePath("dist/project.js")).href)});
      const project = await Project.open(process.argv[1]);
      for (let round = 0; round < 4; round++) {
        project.model.functions[Number(process.argv[2]) * 4 + round].comment = "written";
        project.commit();
      }`;
    const writers = [0, 1, 2].map((index) =>
      spawn(process.execPath, ["--input-type=module", "-e", script, output, String(index)], {
        stdio: "inherit",
      }),
    );
    const codes = await Promise.all(writers.map((writer) => new Promise((done) => writer.on("exit", done))));
    expect(codes).toEqual([0, 0, 0]);
    expect(open().model.functions.filter(({ comment }) => comment === "written")).toHaveLength(12);
    expect(readdirSync(output).filter((name) => name.includes("lock"))).toEqual([]);
  });
});

describe("opening", () => {
  test("a binary is analysed in memory", async () => {
    const project = await Project.open(WITH_DEBUG_INFO);
    project.model.functions.named("main").name = "start";
    project.commit();
    project.analyze();
    expect(project.directory).toBeUndefined();
    expect(project.getArtifact("header", ["start"]).text).toContain("int start(");
  });

  test("a model file gives what needs no code", () => {
    const folder = scratch({ "types.yml": analysed().text() });
    const project = Project.openSync(join(folder, "types.yml"));
    expect(project.getArtifact("header", ["struct item"]).text).toContain("struct item {");
    expect(() => project.getArtifact("decompile")).toThrow("is a model with no binary");
  });

  test("a project moves with its binary or without it", () => {
    const { folder, output } = analysed();
    const alone = join(scratch(), "moved");
    renameSync(output, alone);
    Project.openSync(alone).analyze();
    renameSync(alone, output);
    Project.analyzeSync(join(folder, "binary"), { output });
    const together = join(scratch(), "moved");
    renameSync(folder, together);
    expect(Project.openSync(join(together, "project")).analyze().length).toBeGreaterThan(0);
  });

  test("a binary that changed is noticed", () => {
    const { binary, open, again, project } = analysed();
    project.model.functions.named("main").name = "start";
    project.commit();
    appendFileSync(binary, "x");
    expect(() => open().getArtifact("disassemble")).toThrow("has changed since it was analysed");
    expect(again).toThrow("holds your work on a binary other than");
  });

  test.each([
    ["missing", "no such file or directory"],
    [".", "is not a project"],
    ["program.exe", "the PE header is damaged"],
  ])("%s is refused", (name, message) => {
    const folder = scratch();
    writeFileSync(join(folder, "program.exe"), Buffer.from("MZ\x90\0\0\0", "latin1"));
    expect(() => Project.openSync(join(folder, name))).toThrow(message);
  });
});
