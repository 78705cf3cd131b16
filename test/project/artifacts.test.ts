// Walks the table of artifacts through the command line and the accessors.
import { describe, expect, test } from "vitest";
import { listArtifacts } from "../../src/project/index.ts";
import { pathOf } from "../../src/tree/index.ts";
import { osteon } from "../support/programs.ts";
import { analysed, structNamed } from "./support.ts";

const { project, output } = analysed();
const { model } = project;
const SUBJECTS = {
  Binary: model,
  Function: model.functions.named("item_value"),
  TypeDefinition: structNamed(model, "item"),
  GlobalVariable: model.globalVariables.named("statistics"),
  DynamicFunction: model.importedDynamicFunctions.get("printf"),
};
const STARTS = {
  elf: /\S/,
  java: /^public class/m,
  c: /\S/,
  text: /\S/,
  yaml: /^Version:/m,
  svg: /^<svg/,
  html: /^<!doctype html>/i,
};

describe.each(listArtifacts())("$name", ({ name, on, format, model: schema, mixinOn, takesAnyName }) => {
  test("has an accessor on what it applies to, and on nothing else", () => {
    const accessor = name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    for (const [kind, subject] of Object.entries(SUBJECTS)) {
      const method = [subject[accessor], subject[`${accessor}Artifact`]].find(
        (each) => typeof each === "function",
      );
      expect(method !== undefined, kind).toBe(on.includes(kind));
      if (!method) {
        if (!takesAnyName) expect(() => subject.getArtifact(name)).toThrow(name);
        continue;
      }
      const artifact = kind === mixinOn ? subject.getArtifact(name) : method.call(subject);
      expect(artifact.text, kind).toMatch(STARTS[format]);
      expect(artifact.model !== undefined).toBe(schema !== undefined);
    }
  });

  test("is the same from the command line", () => {
    const subject = SUBJECTS[on.at(-1)];
    const entities = subject === model ? [] : [pathOf(subject)];
    const printed = osteon(["artifact", name, output, ...entities], { encoding: "latin1" });
    expect(printed.trimEnd()).toBe(subject.getArtifact(name).bytes.toString("latin1").trimEnd());
  });
});
