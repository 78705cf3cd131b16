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

export const editedPaths = (project) => project.model.history.edits.map(({ path }) => path);

export const codeOf = (project, ...functions) => project.getArtifact("decompile", functions).text;

/** The stripped example, with its three main structs and some of their fields named. */
export function withNames() {
  const stored = analysed(STRIPPED);
  const { project } = stored;
  const structOf = (address, index) =>
    project.model.functionAt(address).prototype.definition.arguments[index].type.pointeeType.definition;
  project.rename(structOf(0x1370, 0), "item");
  project.rename(structOf(0x1450, 0), "shop");
  project.rename(structOf(0x1450, 3), "supplier");
  for (const [target, name] of Object.entries({
    "item.0x8": "after",
    "item.0x40": "price",
    "shop.0x0": "first",
    "supplier.0x8": "trader",
  }))
    project.rename(target, name);
  project.commit();
  return stored;
}
