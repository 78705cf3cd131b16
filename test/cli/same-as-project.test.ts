import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { STRIPPED } from "../project/support.ts";
import { osteon } from "../support/programs.ts";

test.each([
  [STRIPPED, "decompile", []],
  [STRIPPED, "decompile", ["-O0"]],
  [STRIPPED, "recompilable", []],
  [packagePath("examples/inventory"), "decompile", []],
])("the command prints what a project gives: %#", (binary, name, optimisation) => {
  const { text } = Project.openSync(binary).getArtifact(name, [], { optimisation });
  expect(osteon(["artifact", name, binary, ...optimisation])).toBe(text);
});
