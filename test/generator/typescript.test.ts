// Generated TypeScript, as the type checker and a running program see it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as base from "../../generated/typescript/model.ts";
import * as project from "../../generated/typescript/project-model.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { CHECKOUT_PATHS, output, pyodide, typeErrors } from "../python/support.ts";
import {
  CONFORMANCE_FILES,
  generatedProject,
  importBundled,
  typeScriptErrors,
  userProject,
  wrongLines,
} from "../support/generated.ts";

test("the hostile schema type-checks in two layers, with mixins that are typed inside and out", async () => {
  const use = `import * as base from "./out/typescript/model.js";
import * as project from "./out/typescript/project-model.js";
import { largest } from "./shapes.js";
const world = new project.World({ items: [new base.Item()] });
const circle = world.shapes.add(new base.Circle({ radius: 2 }));
world.items[0].shape = circle;
const shape = world.items[0].shape;
export const seen = [shape?.kind === "Circle" && shape.radius, shape?.area(), circle.drawing(), circle.getArtifact("x")];
export const layers = [circle instanceof base.Circle, circle instanceof project.Circle, "drawing" in new base.Circle(), largest().area()];
export const asBase: base.World = world;
export function never(): void {
  console.log(shape?.radius); // wrong
  new base.Circle().drawing(); // wrong
  world.shapes.get(1); // wrong
  world.items[0].serial = 1; // wrong
  world.steps.push(1); // wrong
  world.colours.add("Green"); // wrong
  circle.drawing(1); // wrong
  world.notes = { a: [1n, { b: null }] };
  world.board.grid.set(1, new Map([["a", 1]])).get(1)?.set("b", base.Finish.Gold);
  world.board.route = [...world.board.route, new base.Resistor()];
  world.board.formulas.set("Gold", new base.Object_({ shape: circle }));
  world.board.image = new Uint8Array(world.items.reduce((sum, item) => sum + item.index, 0));
  world.board.prices.set(1, 2); // wrong
  world.board.count + 1n; // wrong
  world.board.route[0].name; // wrong
  world.notes.set("a", new Date()); // wrong
}
`;
  const shapes = `import { Circle, type Shape } from "./out/typescript/model.js";
export const largest = (): Shape => new Circle({ radius: 10 });
export function shapeMixin() {
  return {
    area(): number { return this.kind === "Circle" ? 3 * this.radius ** 2 : this.side ** 2; },
    broken(): number { return this.side; }, // wrong
  } satisfies ThisType<Shape>;
}
`;
  const folder = await generatedProject({
    ...CONFORMANCE_FILES,
    "manifest.yml": `
      base: [{ struct: Shape, typescript: { file: shapes.ts, export: shapeMixin } }]
      project: [{ struct: Shape, typescript: { file: drawings.ts, export: shapeMixin } }]
      artifacts: artifacts.yml`,
    "artifacts.yml": "artifacts: [{ name: drawing, on: [Shape] }]",
    "shapes.ts": shapes,
    "drawings.ts": `import type { Shape } from "./out/typescript/project-model.js";
      export function shapeMixin() {
        return { getArtifact(name: string, _?: { wide: boolean }): string { return name + this.area(); } } satisfies ThisType<Shape>;
      }`,
    "use.ts": use,
    "mixin-first.ts": 'import "./shapes.js"; export * from "./use.js";',
  });
  expect(typeScriptErrors(folder)).toEqual([
    ...wrongLines("shapes.ts", shapes),
    ...wrongLines("use.ts", use),
  ]);
  const { seen, layers } = await importBundled(folder, "mixin-first.ts");
  expect(seen).toEqual([2, 12, "drawing12", "x12"]);
  expect(layers).toEqual([true, true, false, 300]);
});

test("a field added to the model's schema is usable and typed in both languages, with no other edit", async () => {
  const typescript = `import { Binary } from "./out/typescript/model.js";
const [fn] = Binary.fromYaml("Functions: [{Entry: '0x1:Code', ReviewCount: 2}]").functions;
export const count: number = ++fn.reviewCount;
export const never = () => (fn.reviewCount = "many"); // wrong
`;
  const python = `from model import Binary
function = Binary.from_yaml("Functions: [{Entry: '0x1:Code', ReviewCount: 2}]").functions[0]
function.review_count += 1
print(function.review_count)
if __name__ != "__main__":
    function.review_count = "many"  # wrong
`;
  const schema = readFileSync(packagePath("schema/model.yml"), "utf8");
  const folder = await generatedProject({
    "schema.yml": schema.replace(
      "      - name: StackFrameType",
      "      - { name: ReviewCount, type: uint32_t }\n$&",
    ),
    "use.ts": typescript,
    "use.py": python,
  });
  expect(typeScriptErrors(folder)).toEqual(wrongLines("use.ts", typescript));
  expect((await importBundled(folder, "use.ts")).count).toBe(3);
  const settings = {
    include: ["use.py"],
    extraPaths: ["out/python", ...CHECKOUT_PATHS],
    pythonVersion: "3.11",
  };
  writeFileSync(join(folder, "pyrightconfig.json"), JSON.stringify(settings));
  expect(typeErrors(folder).map((finding) => finding.split(": ")[0])).toEqual(wrongLines("use.py", python));
  expect(output(pyodide([join(folder, "use.py")], { folders: [join(folder, "out", "python")] }))).toBe("3\n");
});

test("only the project layer has artifacts, at run time and for the type checker", async () => {
  const fn = new base.Function();
  expect("getArtifact" in fn).toBe(false);
  expect(new project.Binary().functions.add(fn)).toBe(fn);
  expect([fn.getArtifact, fn.header].map((method) => typeof method)).toEqual(["function", "function"]);
  expect(project.Binary.fromYaml("Functions: [{Entry: '0x1:Code'}]").clone().functions[0]).toBeInstanceOf(
    project.Function,
  );

  const use = `import * as base from "osteon/model";
import type { Binary } from "osteon/project/model";
declare const model: Binary;
const { prototype } = model.functions[0];
export const text: string = model.functions[0].header({ assertions: true }).text + model.getArtifact("header").text;
if (prototype?.kind === "DefinedType") prototype.definition?.header();
new base.Function().getArtifact("header"); // wrong
model.functions[0].getArtifact("haeder"); // wrong
`;
  expect(typeScriptErrors(userProject({ "use.ts": use }))).toEqual(wrongLines("use.ts", use));
});

test("keywords and global names work as structs, keys and fields", async () => {
  const names =
    `abstract any asserts await class constructor declare default enum get globalThis init intrinsic
    keyof module name new of out prototype set static text then this type undefined value yield Array Promise`.split(
      /\s+/,
    );
  const definitions = names.map((name) => ({
    name,
    type: "struct",
    key: [name],
    fields: [{ name, type: "string" }],
  }));
  const lists = names.map((name) => ({ name, sequence: { type: "SortedVector", elementType: name } }));
  const schema = {
    version: 1,
    root_type: "All",
    definitions: [...definitions, { name: "All", type: "struct", fields: lists }],
  };
  const folder = await generatedProject({
    "schema.yml": JSON.stringify(schema),
    "manifest.yml": "project: []",
  });
  expect(typeScriptErrors(folder)).toEqual([]);
  const { All } = await importBundled(folder, "out/typescript/project-model.ts");
  const data = { Version: 1, ...Object.fromEntries(names.map((name) => [name, [{ [name]: "a" }]])) };
  expect(All.fromYaml(All.fromData(data).toYaml()).toData()).toEqual(data);
});
