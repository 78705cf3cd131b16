import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/support/package-path.ts";
import { osteon, scratch } from "../support/programs.ts";
import { EXAMPLE } from "./support.ts";

test("the commands in docs/internals/import.md run", () => {
  const ret = Buffer.from("c0035fd6", "hex");
  const folder = scratch({ "examples/inventory": readFileSync(EXAMPLE), "firmware.bin": ret });
  for (const [, command] of readFileSync(packagePath("docs/internals/import.md"), "utf8").matchAll(
    /^osteon (.*)$/gm,
  ))
    osteon(command.split(" "), { cwd: folder });
  const namesField = (project) =>
    readFileSync(join(folder, project, "model.yml"), "utf8").includes("discount_percent");
  expect([namesField("with-types.osteon"), namesField("without.osteon")]).toEqual([true, false]);
});
