// Types may be wrong about what overlaps and what is a whole element. Recompiled code must not rely on them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { roundTrip } from "../../bench/recompilation/round-trip.ts";
import { compile, run, scratch } from "../support/programs.ts";

const SOURCE = `struct pair { int x, y; }; struct state { long flags; };
  #define APART __attribute__((noipa))
  APART void move(struct pair *to, struct pair *from) { __builtin_memmove(to, from, sizeof *to); }
  APART void move_half(struct pair *to, int *from) { long both; __builtin_memcpy(&both, from, 8); __builtin_memcpy(to, &both, 8); }
  APART int are_near(long *a, long *b) { volatile long steps = ((char *)a - (char *)b) >> 3; return steps == 0; }
  APART void mark(struct state *s) { ((char *)s)[1] |= 2; }
  int main(void) {
    static int row[] = { 1, 2, 3, 4, 5 };
    static struct state state;
    move((struct pair *)(row + 1), (struct pair *)row);
    move_half((struct pair *)(row + 3), row + 2);
    mark(&state);
    __builtin_printf("%d %d %d %d %d %ld\\n", row[1], row[2], row[3], row[4], are_near((long *)(row + 1), (long *)row), state.flags);
  }`;

test("a move stays whole, a byte stays a byte, and a distance stays in bytes", () => {
  const original = compile(SOURCE, { flags: ["-O2", "-g", "-w"] });
  const folder = scratch();
  expect(run(roundTrip(original, folder, { types: "debug info" }))).toBe(run(original));
  const text = readFileSync(join(folder, "out.c"), "utf8");
  expect(text).not.toMatch(/to->y = |s->flags \|= |= a - b/);
  expect(text).toContain(">> 3");
});

const UNALIGNED = `#include <immintrin.h>
  typedef __int128 wide;
  struct __attribute__((packed)) box { __m128i v; }; struct __attribute__((packed)) number { wide v; };
  #define APART __attribute__((noipa))
  APART void copy(__m128i *to, const __m128i *from) { _mm_storeu_si128(to + 1, _mm_loadu_si128(from)); }
  APART __m128i load(const __m128i *from) { return _mm_loadu_si128(from); }
  APART void store(__m128i *to, __m128i v) { _mm_storeu_si128(to, v); }
  APART void copy_box(struct box *to, struct box *from) { *to = *from; }
  APART __m128i open_box(struct box *from) { return from->v; }
  APART void copy_number(struct number *to, struct number *from) { *to = *from; }
  APART void clear(struct number *to) { to->v = 0; }
  int main(void) {
    static _Alignas(16) char text[160] = "abcdefghijklmnopqrstuvwxyz";
    void *from = text + 1;
    copy(from, from);
    store(from + 32, load(from));
    copy_box(from + 48, from);
    store(from + 64, open_box(from));
    copy_number(from + 80, from + 2);
    clear(from + 90);
    return __builtin_puts(text) < 0;
  }`;

test("16 bytes move at any address, whatever the alignment of their type", () => {
  const original = compile(UNALIGNED, { flags: ["-O2", "-g", "-w"] });
  expect(run(roundTrip(original, scratch(), { types: "debug info" }))).toBe(run(original));
});
