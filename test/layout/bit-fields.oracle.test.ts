// Bit-fields of stripped programs, against their source.
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { attempt, compile } from "../support/programs.ts";

const SOURCE = `
#include <stdio.h>
#include <stdlib.h>
struct job { long when; unsigned state:3, urgent:1, retries:4, owner:10, done:1; signed nice:5; unsigned flags; };
#ifdef __clang__
#define SEPARATE __attribute__((noinline))
#else
#define SEPARATE __attribute__((noipa))
#endif
SEPARATE void retry(struct job *j) { j->retries++; j->when++; }
SEPARATE void reopen(struct job *j) { j->done = 0; j->when--; }
SEPARATE void hurry(struct job *j, int u) { j->urgent = u; }
SEPARATE void set_state(struct job *j, int s) { j->state = s; j->when++; }
SEPARATE void set_nice(struct job *j, int n) { j->nice = n; }
SEPARATE int cost(struct job *j) { return j->owner * 2 + j->nice + j->retries; }
SEPARATE void finish(struct job *j, int o) {
  if (j->urgent) j->done = 1;
  j->owner = o;
  j->flags = (j->flags & ~0x30) | (o & 3) << 4;
}
int main(int count, char **words) {
  struct job *j = calloc(1, sizeof *j);
  set_state(j, count + 9); set_nice(j, -count); retry(j); reopen(j); hurry(j, count); finish(j, count + 1200);
  printf("%d %u\\n", cost(j), j->flags);
}`;
const build = (compiler) => compile(SOURCE, { compiler, flags: ["-O2", "-s", "-rdynamic"] });
const jobOf = ({ model }) =>
  model.functions.named("finish").prototype.definition.arguments[0].type.pointeeType.definition;

test.each(["gcc", "clang", "aarch64-linux-gnu-gcc"])(
  "those of %s are found, and a word of flags stays whole",
  (compiler) => {
    const project = Project.analyzeSync(build(compiler), { jobs: 1 });
    const { fields, bitFields } = jobOf(project);
    expect(fields.map(({ offset }) => Number(offset))).toEqual([0, 12]);
    expect(bitFields.map(({ bitOffset, bitSize }) => `${bitOffset - 64n}:${bitSize}`).join(" ")).toBe(
      "0:3 3:1 4:4 8:10 18:1 19:5",
    );
    expect(bitFields.filter(({ type }) => type.primitiveKind === "Signed")).toHaveLength(1);
    expect(project.getArtifact("decompile", ["set_state"]).text).toContain("a1->bits_8_0 = a2;");
    for (const name of ["retry", "hurry", "cost"])
      expect(project.getArtifact("decompile", [name]).text).not.toMatch(/\(char \*\)|>>|& /);
  },
);

test("they recompile, and keep their names and the user's types through another analysis", () => {
  const binary = build("gcc");
  const project = Project.analyzeSync(binary, { jobs: 1, output: join(dirname(binary), "project") });
  const rebuilt = compile(project.getArtifact("recompilable").text, { flags: ["-w"] });
  expect(attempt(rebuilt).stdout).toBe(attempt(binary).stdout);

  project.rename("set_state.a1->bits_8_0", "state");
  project.commit();
  project.analyze();
  expect(project.getArtifact("decompile", ["set_state"]).text).toContain("a1->state = a2;");

  project.undo();
  project.rename(jobOf(project), "job");
  project.retype("job.0x8", "uint32_t");
  project.commit();
  project.analyze();
  expect([jobOf(project).fields.length, jobOf(project).bitFields.length]).toEqual([3, 0]);
});
