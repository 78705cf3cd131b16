import { readFileSync } from "node:fs";
import { Binary } from "../../generated/typescript/model.ts";
import { importSteps } from "../../src/debug/steps.ts";
import { discoverySteps } from "../../src/discover/steps.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { packagePath } from "../../src/support/package-path.ts";

export const fixture = (name) => readFileSync(packagePath("test/discover/fixtures", name), "utf8");

/** Imports and discovers, calling `edit` after each step as a project does. The model must verify. */
export function discover(
  path,
  { bytes = readFileSync(path), debugInfo = false, edit = (_model) => {}, verify = true } = {},
) {
  const warnings = [];
  const warn = (text) => warnings.push(text);
  const platform = openPlatform(path, bytes);
  const model = new Binary();
  for (const step of [
    ...importSteps(platform, { debugInfo, debugDirectories: [], warn }),
    ...discoverySteps(platform, { warn, verifyEach: verify }),
  ]) {
    step.run(model);
    edit(model);
  }
  const problems = verify ? model.verify() : [];
  if (problems.length > 0)
    throw new Error(`the model does not verify: ${JSON.stringify(problems.slice(0, 3))}`);
  return { platform, image: platform.image, model, warnings };
}

/** The defined symbols of a file that has them, by name. */
export function symbolsOf(path) {
  const { symbols } = openPlatform(path).image;
  return new Map(symbols.filter((symbol) => symbol.isDefined).map((symbol) => [symbol.name, symbol]));
}

export function show({ arguments: places, results, isVariadic }) {
  return [...places, ...(isVariadic ? ["..."] : []), "->", ...results].join(" ");
}
