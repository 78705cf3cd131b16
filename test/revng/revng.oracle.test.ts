import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Binary } from "../../generated/typescript/model.ts";
import { fromRevng } from "../../src/revng/from-revng.ts";
import { toRevng } from "../../src/revng/to-revng.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { run, scratch } from "../support/programs.ts";

const fixture = (name) => readFileSync(packagePath("test/revng/fixtures", name), "utf8");

test.each([
  ["ours", () => Binary.fromYaml(fixture("ours.yml"))],
  ["one that came from rev.ng", () => fromRevng(fixture("version-10.yml"), "m.yml").model],
])("rev.ng's package loads a model, %s, and writes back the same", (_, read) => {
  const { text } = toRevng(read());
  const folder = scratch({ "model.yml": text });
  const rewritten = run("python3", [packagePath("test/revng/read_with_revng.py"), join(folder, "model.yml")]);
  expect(fromRevng(rewritten, "m.yml").model.toYaml()).toBe(fromRevng(text, "m.yml").model.toYaml());
});
