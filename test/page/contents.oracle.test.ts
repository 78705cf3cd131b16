import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { Catalogue } from "../../src/page/report/catalogue.ts";
import { open } from "../draw/support.ts";
import { compile } from "../support/programs.ts";

function catalogueOf(source, options) {
  const { text } = open(compile(source, options)).getArtifact("report");
  return new Catalogue(JSON.parse(inflateSync(Buffer.from(/id="contents">([^<]+)/.exec(text)[1], "base64"))));
}

const usesOf = (catalogue, place) =>
  catalogue.uses({ place, from: 0 }).items.map(({ role, owner, line }) => `${role} ${owner}:${line}`);

test("the report lists a copied import once, and demangles imports", () => {
  const source = `#include <iostream>
    int main() { std::cout << new int; return fputs("text", stderr); }`;
  const catalogue = catalogueOf(source, { compiler: "g++" });
  const names = ["Functions", "Data"].flatMap((name) => catalogue.list({ name })).map(({ name }) => name);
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
  const catalogue = catalogueOf(source, { flags: ["-O2", "-g"] });
  expect(["from", "to", "low", "high"].map((name) => usesOf(catalogue, `struct/span/${name}`))).toEqual([
    ["write both:2"],
    ["write both:2"],
    ["write ends:2"],
    ["write ends:2"],
  ]);
});

test("a string that only a table holds is found, and leads to the table", () => {
  const source = `struct { const char *name; int value; } options[] = { { "pasv_enable", 1 }, { "port_enable", 2 } };
    int main(int count) { return options[count].name[0]; }`;
  const catalogue = catalogueOf(source, { flags: ["-O2", "-g"] });
  const [{ kind, place }] = catalogue.search({ query: "pasv_enable" });
  expect([kind, ...usesOf(catalogue, place)]).toEqual(["string", expect.stringMatching(/ options:\d+$/)]);
});
