// A program of many small functions, many of them alike, before and after a patch that also inserts a field.
import { seededRandom } from "../../bench/support/random.ts";

const FIELDS = ["id", "flags", "count", "limit", "total"];
/** Those that lie after the new field. */
const MOVED = ["count", "limit", "total", "next", "origin", "x", "y"];

/** Gives the source, and the functions that touch a field which the patch moves. */
export function patchedProgram(count: number, isPatched: boolean, seed = 1) {
  const random = seededRandom(seed);
  const touching = new Set<string>();
  const functions = Array.from({ length: count }, (_, index) => {
    const [field, number] = [FIELDS[random.below(FIELDS.length)], 2 + random.below(40)];
    const callee = index === 0 ? "0" : `step_${random.below(index)}(s, p, n - 1)`;
    const body = [
      `return s->${field} + n;`,
      `if (n > ${number}) s->${field} += ${callee}; return n;`,
      `int sum = 0; for (; s; s = s->next) sum += s->${field} ^ n; return sum;`,
      `printf("step ${index}: %d\\n", p->left); return ${callee};`,
      `counter_${index % 7} += p->right * ${number}; return ${callee} + 1;`,
      `return n < 0 ? p->left : p->right + ${number};`,
      `s->origin.${number % 2 ? "x" : "y"} = n; return ${callee};`,
      "return n + 1;",
    ][random.below(8)];
    if (MOVED.some((name) => new RegExp(`(->|\\.)${name}\\b`).test(body))) touching.add(`step_${index}`);
    return `KEEP int step_${index}(struct session *s, struct pair *p, int n) { ${body} }`;
  });
  const source = `#include <stdio.h>
#include <stdlib.h>
#define KEEP static __attribute__((noipa))
struct point { int x, y; };
struct pair { int left, right; };
struct header { short kind, length; };
struct session { int id, flags; ${isPatched ? "long deadline;" : ""} int count, limit; long total; struct session *next; struct point origin; };
int ${Array.from({ length: 7 }, (_, index) => `counter_${index}`)};
long reserve[3];
const char version[] = "steps 1.0";
static const short weights[8] = { 3, 1, 4, 1, 5, 9, 2, 600 };
${functions.slice(0, count >> 1).join("\n")}
KEEP int check_length(struct pair *p, const char *text, int n) {
  int length = atoi(text);
${isPatched ? '  if (length > 4096) {\n    puts("too long"); return -1;\n  }' : ""}
  const struct header *header = (const void *)text;
  int scaled = rand() * weights[(n + header->kind) & 7];
  printf("%d of %d\\n", length, scaled);
  p->left = length + scaled;
  return length;
}
${functions.slice(count >> 1).join("\n")}
static int (*const steps[])(struct session *, struct pair *, int) = { ${functions.map((_, index) => `step_${index}`)} };
KEEP struct session *new_session(void) { return calloc(1, 256); }
int main(int argc, char **argv) {
  struct pair p = { 1, 2 };
  check_length(&p, argv[0], argc);
  printf("%d\\n", ${Array.from({ length: 7 }, (_, index) => `counter_${index}`).join(" + ")});
  return steps[argc % ${count}](new_session(), &p, argc);
}
`;
  return { source, touching };
}
