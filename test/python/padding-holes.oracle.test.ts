import { join } from "node:path";
import { expect, test } from "vitest";
import { compile, osteon, run, scratch } from "../support/programs.ts";
import { example } from "./binding.ts";

/** Each named struct with padding, as `name size: bytes, bytes`, by the example script. */
function reported(binary, options = []) {
  const project = join(scratch(), "project");
  osteon(["analyze", binary, "-o", project, ...options]);
  const report = osteon(["run", example("padding_holes.py"), project]);
  return [...report.matchAll(/^struct (\w+): \d+ of (\d+) bytes\n((?: .*\n)+)/gm)].map(
    ([, name, size, holes]) => `${name} ${size}: ${holes.match(/(?<=^ +)\d+/gm).join(", ")}`,
  );
}

/** The same by pahole, which counts the rest of a bit-field's unit in bits. */
function expected(file) {
  const bits = (text) =>
    [...text.matchAll(/(\d+) (bit|byte)s? hole|(bit_)?padding: (\d+)/g)].reduce(
      (sum, [, hole, unit, inBits, padding]) => sum + (hole ?? padding) * (unit === "bit" || inBits ? 1 : 8),
      0,
    );
  return [...run("pahole", [file]).matchAll(/^struct (\w+) \{\n(.*?)^\}/gms)].flatMap(([, name, body]) => {
    // What lies between two members. Lines that are indented further belong to an anonymous member.
    const gaps = body.replace(/^\t\t.*\n/gm, "").split(/^\t[^/].*\n/m);
    const holes = gaps.map((gap) => bits(gap) >> 3).filter(Boolean);
    return holes.length > 0 ? [`${name} ${/^\t\/\* size: (\d+)/m.exec(body)[1]}: ${holes.join(", ")}`] : [];
  });
}

function expectAgreement(ours, theirs) {
  expect(theirs.length).toBeGreaterThan(4);
  expect(new Set(ours)).toEqual(new Set(theirs));
}

test("padding_holes.py agrees with pahole", () => {
  const program = compile(
    `struct tight { int a, b; } v0;
     struct gaps { char a; long b; short c; int d; char e; } v1;
     struct nested { char a; struct gaps b[2]; union { char c[3]; short d; }; void *e; } v2;
     struct bits { unsigned a : 3, b : 6; long c; int d : 1; } v3;
     struct aligned { char a; int b __attribute__((aligned(32))); } v4;
     struct __attribute__((packed)) packed { char a; long b; } v5;
     struct flexible { char a; double b[]; } v6;
     int main(void) { return 0; }`,
    { flags: ["-g"] },
  );
  expectAgreement(reported(program), expected(program));
});

// The names of binaries of the benchmarks' corpus, which is downloaded.
for (const name of process.env.OSTEON_PAHOLE_CORPUS?.split(" ") ?? [])
  test(`padding_holes.py agrees with pahole on ${name}`, async () => {
    const { corpus } = await import("../../bench/support/corpus.ts");
    const { binary, debugDirectory, debugFile } = corpus(name);
    expectAgreement(reported(binary, ["--debug-dir", debugDirectory]), expected(debugFile));
  });
