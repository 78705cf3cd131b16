import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { STRIPPED, WITH_DEBUG_INFO } from "./support.ts";

test.each([STRIPPED, WITH_DEBUG_INFO])("the evidence of one type is its part of the whole", (path) => {
  const project = Project.openSync(path);
  const { types } = project.getArtifact("evidence").model;
  expect(types.length).toBeGreaterThan(4);
  for (const whole of types) {
    const alone = project.getArtifact("evidence", [project.model.definition(whole.id)]).model;
    expect(JSON.stringify(alone.types.get(whole.id))).toBe(JSON.stringify(whole));
  }
});
