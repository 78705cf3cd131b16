import { expect, test } from "vitest";
import { Project } from "../../../src/project/index.ts";
import { compile, run } from "../../support/programs.ts";

const STRUCT = "struct __attribute__((packed)) s { int a : 25; int : 0; int b : 11; };";
const MAIN = `int printf(const char *, ...);
  int main(void) {
    static struct s value = { 0, -1 };
    for (unsigned at = 0; at < sizeof value; at++) printf("%02x", ((unsigned char *)&value)[at]);
  }`;

test("a packed bit-field that starts the next byte keeps its place", () => {
  const original = compile(STRUCT + MAIN, { flags: ["-g"] });
  const header = Project.openSync(original).getArtifact("header", ["struct s"]).text;
  expect(run(compile(header + MAIN))).toBe(run(original));
});
