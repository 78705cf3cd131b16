// What we write and ship, in readers that we did not write.
import { join } from "node:path";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { chromium } from "playwright-core";
import { expect, test } from "vitest";
import { packagePath } from "../../src/support/package-path.ts";
import { examplesOf } from "../support/doc-examples.ts";
import { generatedProject } from "../support/generated.ts";
import { run } from "../support/programs.ts";
import { RUNS, World, world, worldData } from "./worlds.ts";

/** Prints each YAML text as plain data spells it, so that a value of another type would show. */
const PYYAML = `
import json, math, sys, yaml
def plain(value):
    if isinstance(value, dict): return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list): return [plain(each) for each in value]
    if isinstance(value, str): return {"text": value}
    return value if isinstance(value, bool) else {"number": repr(value)}
print(json.dumps([plain(yaml.safe_load(text)) for text in json.load(sys.stdin)]))`;

const NUMBER_FIELDS = /^(Version|Wide|Huge|Ratio|Index|ID|Radius|Angle|Value|Steps)$/;
const FLOATS = { inf: ".inf", "-inf": "-.inf", nan: ".nan", "-0.0": "-0.0" };

function asData(value, field) {
  if (Array.isArray(value)) return value.map((each) => asData(each, field));
  if (typeof value === "boolean") return value;
  if ("text" in value) return NUMBER_FIELDS.test(field) ? value : value.text;
  if (!("number" in value))
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, asData(each, key)]));
  if (!NUMBER_FIELDS.test(field)) return value;
  const isExact = field === "Ratio" || Number.isSafeInteger(Number(value.number));
  return FLOATS[value.number] ?? (isExact ? Number(value.number) : value.number);
}

test("PyYAML reads what we write as the same values", () => {
  const models = fc.sample(worldData, RUNS).map(({ Board, Notes, Stock, ...data }) => World.fromData(data));
  const read = JSON.parse(
    run("python3", ["-c", PYYAML], { input: JSON.stringify(models.map((model) => model.toYaml())) }),
  );
  expect(read.map((data) => asData(data))).toEqual(models.map((model) => model.toData()));
});

// Quoted and tagged, since PyYAML would write the string 1e3 as YAML 1.2's number.
test("PyYAML and we agree on maps, bytes and free-form data, whichever of us writes them", () => {
  const models = fc.sample(world, RUNS);
  const script =
    "import json, sys, yaml\nprint(json.dumps([yaml.safe_dump(yaml.safe_load(text), default_style=chr(34)) for text in json.load(sys.stdin)]))";
  const rewritten = JSON.parse(
    run("python3", ["-c", script], { input: JSON.stringify(models.map((model) => model.toYaml())) }),
  );
  expect(rewritten.map((text) => World.fromYaml(text).toYaml())).toEqual(
    models.map((model) => model.toYaml()),
  );
});

test("a JSON Schema validator takes our files, and refuses what we refuse", async () => {
  const schema = join(await generatedProject(), "out/json-schema/model.json");
  const right = fc.sample(world, { ...RUNS, numRuns: 50 }).map((model) => model.toYaml());
  const wrong = [
    "Titel: a",
    "Numbers: {Tiny: 128}",
    "Items: [{Name: a}]",
    "Term: {Kind: Literal, Inner: {}}",
    "Colours: [Blue]",
    "Functions: [{Entry: x}]",
    "Board: {Layers: 33}",
    "Board: {Drills: [-2]}",
    "Board: {Maker: {Name: a}}",
    "Board: {Aliases: {lower: /Board/Parts/R1}}",
    "Board: {Route: [R1]}",
    "Board: {Image: '*'}",
    "Stock: {a: {Cuont: 1}}",
  ];
  for (const text of wrong) expect(() => World.fromYaml(text)).toThrow();
  const script = `
import json, sys, jsonschema, yaml
schema = json.load(open(sys.argv[1], encoding="utf-8"))
jsonschema.Draft7Validator.check_schema(schema)
print(json.dumps([jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(text)) for text in json.load(sys.stdin)]))`;
  const verdicts = JSON.parse(
    run("python3", ["-c", script, schema], { input: JSON.stringify([...right, ...wrong]) }),
  );
  expect(verdicts).toEqual([...right.map(() => true), ...wrong.map(() => false)]);
});

test("osteon/model bundles for a browser, and reads a model in Chromium", async () => {
  const { outputFiles } = buildSync({
    stdin: { contents: 'export * from "osteon/model";', resolveDir: packagePath() },
    bundle: true,
    platform: "browser",
    globalName: "osteon",
    write: false,
  });
  const browser = await chromium.launch({ executablePath: run("sh", ["-c", "command -v chromium"]).trim() });
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0].text });
    const seen = await page.evaluate((text) => {
      const model = globalThis.osteon.Binary.fromYaml(text);
      const { type } = model.typeDefinitions.named("node").fields[0];
      return [type.pointeeType.definition.name, String(type.byteSize()), model.verify().length];
    }, examplesOf("internals/model-files.md").files["base.yml"]);
    expect(seen).toEqual(["node", "8", 0]);
  } finally {
    await browser.close();
  }
});
