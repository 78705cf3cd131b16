import { expect, test } from "vitest";
import { decompileFunction } from "../../src/decompile/index.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { programOf } from "../decompile/support.ts";
import { compile } from "../support/programs.ts";
import { show } from "./support.ts";

const SOURCE = `
int sscanf(const char *, const char *, ...);
static inline __attribute__((always_inline)) int parse(const char *text) {
  short number;
  char word[12];
  return sscanf(text, "%hd %11s", &number, word);
}
int main(int argc, char **argv) { return parse(argv[0]); }
`;

test.each([
  ["gcc", "-O2"],
  ["clang", "-O0"],
])("locals of %s %s lie where the code uses them", (compiler, flags) => {
  const program = programOf(compile(SOURCE, { compiler, flags: ["-g", ...flags.split(" ")] }));
  const main = program.model.functions.named("main");
  const imported = main.localVariables.filter(({ origin }) => origin === "DebugInfo");
  expect(imported.map(({ name, type }) => `${name}: ${show(type)}`).sort()).toEqual([
    "number: Signed2",
    "word: [12]Char1",
  ]);
  expect(decompileFunction(program, fromMetaAddress(main.entry)).text).toContain("&number, word)");
});
