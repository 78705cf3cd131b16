// Random structs, whose fields are spread over several functions, against the compiler's own offsets.
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { compile, run } from "../support/programs.ts";
import { parameterOf, spans } from "./support.ts";

const SCALARS = ["char", "short", "int", "long", "float", "double"];
const STRUCTS = 24;

function program(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const [declarations, prints] = [[], []];
  for (let number = 0; number < STRUCTS; number++) {
    const fields = Array.from({ length: 2 + below(10) }, (_, index) => `f${index}`);
    const tag = `struct s${number}`;
    const update = (half) =>
      fields
        .map((field, index) => (index % 2 === half ? `p->${field} = p->${field} * 3 + n; tick();` : ""))
        .join("");
    declarations.push(
      `${tag} { int id; ${fields.map((field) => `${SCALARS[below(SCALARS.length)]} ${field};`).join(" ")} };`,
      `API void even${number}(${tag} *p, int n) { ${update(0)} }`,
      `API void odd${number}(${tag} *p, int n) { ${update(1)} }`,
      `API void both${number}(int n) { ${tag} *p = get(sizeof *p); p->id = n; even${number}(p, n); odd${number}(p, n); free(p); }`,
    );
    const spanOf = (field) =>
      `printf(" %zu:%zu", offsetof(${tag}, ${field}), sizeof ((${tag} *)0)->${field});`;
    prints.push(`printf("%zu", sizeof(${tag})); ${["id", ...fields].map(spanOf).join(" ")} puts("");`);
  }
  return `#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#define API __attribute__((noipa))
API void tick(void) {}
API void *get(size_t size) { void *p = malloc(size); if (!p) abort(); return p; }
${declarations.join("\n")}
int main(void) { ${prints.join("\n")} }`;
}

test.each([
  [1, "-O0"],
  [2, "-O2"],
  [3, "-Os"],
])("seed %i at %s", async (seed, level) => {
  const binary = compile(program(seed), { flags: [level, "-rdynamic", "-s"] });
  const { model } = await Project.open(binary);
  const recovered = Array.from({ length: STRUCTS }, (_, number) => parameterOf(model, `even${number}`));
  expect(recovered.map((struct) => `${struct.size} ${spans(struct)}`)).toEqual(
    run(binary).trim().split("\n"),
  );
});
