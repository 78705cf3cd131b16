/**
 * Random libraries in which each struct is used by just a few functions, in one of C's usual idioms. Debian's binaries
 * teach little about so little evidence, and nothing about clang or about code that is not optimised.
 */
import { type Random, seededRandom } from "../support/random.ts";

const SCALARS = ["char", "short", "int", "int", "int", "long", "long", "double", "char *", "char *"];

const PRELUDE = `#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#define API __attribute__((noinline, visibility("protected")))
extern void show(long), hold(void *);
API void *get(size_t size) { void *p = malloc(size); if (!p) abort(); return p; }
API void drop(void *p) { if (p) free(p); show(0); }`;

/** A struct's declaration, and code that uses its own fields. */
class Record {
  readonly type: string;
  private readonly fields: string[];

  constructor(
    private readonly random: Random,
    readonly name: string,
  ) {
    this.type = `struct ${name}`;
    this.fields = Array.from({ length: 1 + random.below(3) + random.below(4) }, () => random.pick(SCALARS));
  }

  declare(first = "", last = ""): string {
    const fields = this.fields.map((type, index) => `${type} f${index};`);
    return `${this.type} { ${first} ${fields.join(" ")} ${last} };`;
  }

  /** Statements that read or write some of its fields. */
  use(pointer: string): string {
    const { random, fields } = this;
    const surely = random.below(fields.length);
    const statements = fields.map((type, index) => {
      const field = `${pointer}->f${index}`;
      if (index !== surely && random.below(2) === 0) return "";
      if (type === "char *") return random.pick([`show(*${field});`, `show(strlen(${field}));`]);
      return random.pick([`show(${field} * n);`, `${field} += n; show(0);`, `${field} = 7; show(1);`]);
    });
    return statements.join(" ");
  }

  /** A function that takes it, and does `more` too. */
  method(suffix: string, more = ""): string {
    return `API void ${this.name}_${suffix}(${this.type} *p, long n) { ${this.use("p")} ${more} show(n); }`;
  }
}

type Idiom = (a: Record, b: Record, c: Record, random: Random) => string[];

const IDIOMS: { readonly [name: string]: Idiom } = {
  alone: (a, b) => [a.declare(), b.declare(), a.method("run"), b.method("run", "drop(p);")],
  module: (a, _b, _c, random) => [
    a.declare(),
    a.method("step"),
    a.method("run", `${a.name}_step(p, n);`),
    `API void ${a.name}_pass(${a.type} *p) { hold(p); show(0); }`,
    `API ${a.type} *${a.name}_new(long n) { ${a.type} *p = ${random.pick(["get", "malloc"])}(sizeof *p);
      ${a.use("p")} ${a.name}_pass(p); ${a.name}_run(p, n); return p; }`,
  ],
  local: (a) => [
    a.declare(),
    a.method("run"),
    `API void ${a.name}_try(long n) { ${a.type} s = { 0 }; hold(&s); ${a.name}_run(&s, n); ${a.use("(&s)")} }`,
  ],
  member: (a, b) => [
    a.declare(),
    b.declare("", `${a.type} inner;`),
    a.method("run"),
    b.method("run", `${a.name}_run(&p->inner, n);`),
  ],
  pointer: (a, b) => [
    a.declare(),
    b.declare("", `${a.type} *other;`),
    a.method("run"),
    b.method("step", a.use("p->other")),
    b.method("run", `${b.name}_step(p, n); ${a.name}_run(p->other, n);`),
  ],
  base: (a, b, c) => [
    a.declare("int kind;"),
    a.method("run", "show(p->kind);"),
    ...[b, c].flatMap((each) => [
      each.declare(`${a.type} base;`),
      each.method("run", `${a.name}_run(&p->base, n);`),
    ]),
  ],
  variant: (a, _b, _c, random) => {
    const members = ["double", "char *", "int", "short", "long"].filter(
      (_, index) => index % 2 === 1 || random.below(3),
    );
    const cases = members.map(
      (type, index) =>
        `case ${index}: show(${type === "char *" ? "strlen" : "3 * "}(p->as.m${index})); break;`,
    );
    const union = `union { ${members.map((type, index) => `${type} m${index};`).join(" ")} } as;`;
    return [a.declare(`int tag; ${union}`), a.method("run", `switch (p->tag) { ${cases.join(" ")} }`)];
  },
  link: (a, b) => [
    `${a.type} { ${a.type} *next, *previous; };`,
    b.declare("", `${a.type} link;`),
    `API void ${a.name}_run(${a.type} *link, long n) { link->next->previous = link;
      ${b.type} *p = (${b.type} *)((char *)link - offsetof(${b.type}, link)); ${b.use("p")} }`,
    b.method("run", `${a.name}_run(&p->link, n);`),
  ],
  global: (a) => [
    a.declare(),
    `static ${a.type} *the_${a.name};`,
    `API void ${a.name}_open(long n) { the_${a.name} = get(sizeof(${a.type})); ${a.use(`the_${a.name}`)} }`,
    `API void ${a.name}_run(long n) { ${a.use(`the_${a.name}`)} }`,
  ],
  list: (a) => [
    a.declare("", `${a.type} *next;`),
    a.method("run", `if (p->next) ${a.name}_run(p->next, n - 1);`),
    `API void ${a.name}_all(${a.type} *p, long n) { for (; p; p = p->next) { ${a.use("p")} ${a.name}_run(p, n); } }`,
  ],
  array: (a, b, _c, random) => [
    a.declare(),
    b.declare("", `int x[${8 << random.below(4)}], y[16];`),
    `API void ${a.name}_all(${a.type} *all, long n) { for (long i = 0; i < n; i++) { ${a.use("(all + i)")} } }`,
    b.method("run", "show(p->x[n]); show(p->y[n]);"),
  ],
};

export function randomLibrary(seed: number, idioms: number): string {
  const random = seededRandom(seed);
  const parts = Array.from({ length: idioms }, (_, index) => {
    const [a, b, c] = ["a", "b", "c"].map((letter) => new Record(random, `${letter}${index}`));
    return random.pick(Object.values(IDIOMS))(a, b, c, random);
  });
  return [PRELUDE, ...parts.flat()].join("\n");
}
