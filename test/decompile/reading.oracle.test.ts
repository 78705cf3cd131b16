// The choices that are made for a reader: how each one reads, and that the program still runs the same with it.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { behaviour, roundTrip } from "../../bench/recompilation/round-trip.ts";
import { decompileFunction } from "../../src/decompile/index.ts";
import { Project } from "../../src/project/index.ts";
import { compile, osteon, scratch } from "../support/programs.ts";
import { programOf } from "./support.ts";

const sourceOf = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

/** Checks that the program survives, and gives a way to read its functions. */
function survive(path, compiler, flags = ["-O2"]) {
  const binary = compile(sourceOf(path), { compiler, flags: [...flags, "-w", "-lm"] });
  const types = flags.includes("-g") ? "debug info" : "recovered";
  expect(behaviour(roundTrip(binary, scratch(), { isForReader: true, types }))).toBe(behaviour(binary));
  const program = programOf(binary, { debugInfo: flags.includes("-g") });
  return (name) => decompileFunction(program, Number(program.model.functions.named(name).address)).text;
}

test.each(["gcc", "clang"])("a frame of %s is split only where no pointer runs on", (compiler) => {
  const textOf = survive("fixtures/frames.c", compiler);
  for (const name of ["separate", "library"]) expect(textOf(name)).not.toContain("frame");
  expect(textOf("library")).toMatch(/char \w+\[64\];/);
  survive("../opt/fixtures/stepping-down.c", compiler);
});

const IDIOMS = {
  greet: /strcpy\(\w+, "good evening"\)/,
  padded: /strncpy\([\w.]+, "lanterns along the old canal", 48\)/,
  is_header: /!__builtin_memcmp\(s, "RIFF", 4\)/,
  replace: /\*to = \*from;/,
  clear: /memset\(e, 0, 40\)/,
  swap_ends: /^(?!.*int128)/s,
  is_due: /\+\+c->count/,
  with_sign: /copysign\(a, b\)/,
  at_least: /2\.5/,
  scale: /p\.y \* by\.y/,
  hour: /n % 24/,
  last_digit: /n % 10/,
  mark: /\| 0x8000/,
  steps: /^(?!.*fabs)(?=.*floor)(?=.*ceil).*trunc/s,
  diagonal: /^(?!.*(\?|if ))(?=.*__builtin_sqrt)/s,
  blank: /memset\(.*, 0, 300\)/,
  reprint: /mem(cpy|move)\(.*, from, 300\)/,
  column: /at - line \+ 1/,
  report: /^(?!.*puts.*puts)/s,
  suffix: /strcpy\(.*"\.txt"\)/,
  weigh: /^(?!.*char \*).*row\[i\]/s,
  corners: /^(?!.*(~3|>> 2))/s,
  first_extra: /va_arg\(/,
  print_next: /va_arg\(list, double\)/,
  in_turn: /sysname.*tm_yday/s,
  checked: /^(?!.* {4}if)/s,
  letter: /^(?!.*case ('e'|101))/s,
};

test.each(["gcc", "clang"])("what %s inlines or rewrites reads as in source", (compiler) => {
  const textOf = survive("fixtures/idioms.c", compiler, ["-O2", "-g"]);
  for (const [name, pattern] of Object.entries(IDIOMS)) expect.soft(textOf(name)).toMatch(pattern);
});

test("a wide loop is left out only where its plain twin does the same", () => {
  const textOf = survive("fixtures/loops.c", "clang", ["-O3"]);
  const loopsIn = (name) => textOf(name).match(/\b(for|while) \(/g).length;
  expect(["total", "add_to", "digest", "lopsided", "in_fours"].map(loopsIn)).toEqual([1, 1, 1, 2, 2]);
  survive("fixtures/loops.c", "gcc", ["-O3"]);
});

test("text that is stored as numbers is listed", () => {
  const binary = compile('int puts(); int main() { char s[] = "good evening"; return puts(s); }', {
    flags: ["-O2"],
  });
  expect(osteon(["artifact", "strings", binary])).toMatch(/"good evening" +main/);
});

test("separate locals, and the fields of a local struct, can be named", () => {
  const project = Project.analyzeSync(
    compile(sourceOf("fixtures/frames.c"), { compiler: "clang", flags: ["-O2", "-w"] }),
  );
  project.batch("rename library.frame.local_48 text\nrename range.local_18.field_8 second");
  const { text } = project.getArtifact("decompile", ["library", "range"]);
  project.close();
  expect(text).toMatch(/char text\[64\];.*local_18\.second = /s);
});
