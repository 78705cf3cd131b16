// The program of docs/internals/layout-algorithm.md gives the types that the page says.
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { readText } from "../../src/support/files.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile } from "../support/programs.ts";
import { fieldOf, parameterOf, prototypeOf, spans } from "./support.ts";

const [, SOURCE] = /title="shapes.c"\n(.*?)```/s.exec(
  readText(packagePath("docs/internals/layout-algorithm.md")),
);

test.each(["gcc", "clang"])("%s", async (compiler) => {
  const flags = ["-O1", "-fno-inline", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-s"];
  const { model } = await Project.open(compile(SOURCE, { compiler, flags }));
  const [point, shape, disc, text] = ["length", "weight", "grow", "count"].map((name) =>
    parameterOf(model, name),
  );
  expect(spans(point)).toBe("0:4 4:4");
  expect(fieldOf(shape, 8)).toBe(point);
  expect(disc).not.toBe(text);
  expect(fieldOf(disc, 0)).toBe(shape);
  expect(fieldOf(text, 0)).toBe(shape);
  for (const name of ["slide", "stay"]) {
    expect(prototypeOf(model, name).arguments.length).toBe(2);
    expect(parameterOf(model, name, 0)).toBe(shape);
    expect(parameterOf(model, name, 1)).toBe(point);
  }
});
