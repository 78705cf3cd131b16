import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { TypeTable } from "../../src/c/tree/type-table.ts";
import { Catalogue } from "../../src/page/browser/catalogue.ts";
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

test("a store that covers two fields writes both", () => {
  const source = `struct span { int from, to; short low, high; };
    void both(struct span *s, long v) { __builtin_memcpy(s, &v, 8); }
    void ends(struct span *s, int v) { __builtin_memcpy(&s->low, &v, 4); }
    int main() {}`;
  const { text } = open(compile(source, { flags: ["-O2", "-g"] })).getArtifact("report");
  const packed = Buffer.from(/id="contents">([^<]+)/.exec(text)[1], "base64");
  const catalogue = new Catalogue(JSON.parse(inflateSync(packed)));
  const usesOf = (name) =>
    catalogue
      .usesOf(catalogue.targetOf(catalogue.find(`#struct/span/${name}`).member))
      .map(({ role, entity, line }) => `${role} ${catalogue.entities[entity].name}:${line}`);
  expect(["from", "to", "low", "high"].map(usesOf)).toEqual([
    ["write both:2"],
    ["write both:2"],
    ["write ends:2"],
    ["write ends:2"],
  ]);
});
