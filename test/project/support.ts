import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { scratch } from "../support/programs.ts";

export const WITH_DEBUG_INFO = packagePath("examples/inventory");
export const STRIPPED = packagePath("examples/inventory-stripped");

/** A stored project of a private copy of an example binary. */
export function analysed(example = WITH_DEBUG_INFO) {
  const folder = scratch();
  const binary = join(folder, "binary");
  const output = join(folder, "project");
  copyFileSync(example, binary);
  const warnings = [];
  const options = { warn: (text) => warnings.push(text) };
  const modelPath = join(output, "model.yml");
  return {
    folder,
    binary,
    output,
    warnings,
    project: Project.analyzeSync(binary, { ...options, output }),
    open: () => Project.openSync(output, options),
    again: (more = {}) => Project.analyzeSync(binary, { ...options, output, ...more }),
    text: () => readFileSync(modelPath, "utf8"),
    editText: (change) => writeFileSync(modelPath, change(readFileSync(modelPath, "utf8"))),
  };
}

export const structNamed = (model, name) =>
  model.typeDefinitions.find((each) => each.kind === "StructDefinition" && each.name === name);
