import { expect, test } from "vitest";
import { TypeTable } from "../../src/c/tree/type-table.ts";
import { gatherReport } from "../../src/page/report/contents.ts";
import { open } from "../draw/support.ts";
import { compile } from "../support/programs.ts";

test("the report lists a copied import once, and demangles imports", () => {
  const source = `#include <iostream>
    int main() { std::cout << new int; return fputs("text", stderr); }`;
  const { model } = open(compile(source, { compiler: "g++" }));
  const names = gatherReport(new TypeTable(model), undefined).entities.map(({ name }) => name);
  expect(names.filter((name) => /stderr|cout|operator new|^_Z/.test(name)).sort()).toEqual([
    "operator new",
    "std::cout",
    "stderr",
  ]);
});
