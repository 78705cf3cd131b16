import { describe, expect, test } from "vitest";
import { asInteger, bitCast, convert, integer } from "../../../src/c/tree/conversions.ts";
import { assign, compare } from "../../../src/c/tree/expressions.ts";
import { spellType } from "../../../src/c/tree/spelling.ts";
import { FLOAT, I8, I32, I64, pointerTo, U8, U16, U32, U64, U128, VOID } from "../../../src/c/tree/types.ts";
import { typeOfAddress, typeOfLoad } from "../../../src/decompile/access/inference.ts";
import { Rewriter } from "../../../src/decompile/access/rewriter.ts";
import { address, at, op, printStatements, rewritten, sum, times, variablesOver } from "./support.ts";

const { table, s, t, q, i, j, n, k, link, flags, tab, value, other, any } = variablesOver(
  `struct In { uint16_t x, y; };
   struct S { uint32_t a, b, c; struct In in; struct S *next; uint32_t m[3][4]; struct In v[4]; union { float f; uint32_t u; } w; };
   struct link { struct link *next; };
   struct item { long key; struct link link; int after; };
   enum state { IDLE, BUSY, DONE };
   struct flags { unsigned ready : 1, count : 5; int delta : 4; enum state state : 2; uint32_t mask; enum state next; enum { READ = 1, WRITE = 2, BOTH = 3, SEEK = 4, LOCK = 64 } mode; };
   struct entry { int first[4]; int second, third, fourth; };
   struct value { union { long number; struct S *object; double real; }; struct value *left, *right; char name[]; };`,
  {
    s: "struct S *",
    t: "struct S *",
    q: "uint32_t *",
    i: "uint64_t",
    j: "uint64_t",
    n: "uint64_t",
    k: "int",
    link: "struct link *",
    flags: "struct flags *",
    tab: "struct entry *",
    value: "struct value *",
    other: "struct value *",
    any: "void *",
  },
);

const cases = (print, rows) =>
  test.each(rows)("%s", (expected, expression) => expect(print(expression)).toBe(expected));
const finished = (expression) => printStatements(rewritten(expression, table));

describe("the three phases and propagation", () =>
  cases(
    (expression) => printStatements([new Rewriter(table).rewrite(expression)]),
    [
      ["s->b", at(U32, s, 4)],
      ["s->in.y", at(U16, s, 14)],
      ["q[i]", at(U32, q, op("<<", i, 2))],
      ["s->m[i][j]", at(U32, s, 24, times(i, 16), times(j, 4))],
      ["s->m[1][2]", at(U32, s, 48)],
      ["s->v[i + 1].y", at(U16, s, 78, times(i, 4))],
      ["s->w.f", at(FLOAT, s, 88)],
      ["s->w.u", at(I32, s, 88)],
      ["*(uint8_t *)((uint64_t)&s->b + 2)", at(U8, s, 6)],
      ["*(uint64_t *)&s->b", at(U64, s, 4)],
      ["*(uint64_t *)s", at(U64, s, 0)],
      ["*(uint64_t *)((uint64_t)s + 6)", at(U64, s, 6)],
      ["*(uint32_t *)((uint64_t)s - 8)", at(U32, s, -8)],
      ["q[-1]", at(U32, q, -4)],
      ["s[i].b", at(U32, s, times(i, 96), 4)],
      ["s->next->b", at(U32, at(U64, s, 16), 4)],
      ["*(uint64_t *)&s->next = n", assign(at(U64, s, 16), n)],
      // With an offset left over, the field's type must not spread.
      ["*(uint32_t *)(*(uint64_t *)((uint64_t)s + 20) + 4)", at(U32, at(U64, s, 20), 4)],
      ["*(uint8_t *)((uint64_t)s->m[i] + j)", at(U8, s, 24, times(i, 16), j)],
    ],
  ));

describe("after the clean-up", () =>
  cases(finished, [
    ["s->next = (struct S *)n", assign(at(U64, s, 16), n)],
    ["s->next = NULL", assign(at(U64, s, 16), integer(0, U64))],
    ["s->next->next->next = t", assign(at(U64, at(U64, at(U64, s, 16), 16), 16), t)],
    ["s->b += 2", assign(at(U32, s, 4), op("+", at(U32, s, 4), 2))],
    ["s++", assign(s, sum(s, 96))],
    ["q -= i", assign(q, op("-", sum(q), times(i, 4)))],
    ["tab[i - 1].second", at(I32, tab, times(i, 28), -12)],
    ["tab[i].second", at(I32, tab, op("-", times(i, 32), times(i, 4)), 16)],
    ["s[-1].a", at(U32, s, -96)],
    ["s[-1].next", at(U64, s, -80)],
    ["tab[-1].third", at(I32, tab, -8)],
    ["s->v[k - 1].x", at(U16, s, times(k, 4), 68)],
    ["value->name[i]", at(U8, value, i, 24)],
    ["&s->in", address(VOID, s, 12)],
    ["value->name", address(VOID, value, 24)],
    ["&link->next", address(pointerTo(VOID, 8), link, 0)],
    ["container_of(link, struct item, link)->key", at(I64, link, -8)],
    ["container_of(link, struct item, link)->after", at(I32, link, 8)],
    ["&s->a == q", compare("==", sum(s), sum(q))],
    ["k = ((uint8_t *)any)[6]", assign(k, bitCast(at(I8, any, 6), U8))],
    ["value->number", at(I64, value)],
    ["value->object->b", at(U32, at(U64, value), 4)],
    ["*(uint32_t *)((char *)s - 8)", at(U32, s, -8)],
    ["((int *)any)[3]", at(I32, any, 12)],
    ["((char *)s - (char *)t) >> 5", op(">>", asInteger(op("-", sum(s), sum(t)), true), 5)],
    [
      "s - t",
      op("*", op(">>", asInteger(op("-", sum(s), sum(t)), true), 5), integer(0xaaaaaaaaaaaaaaabn, I64)),
    ],
    ["flags->next == BUSY", compare("==", at(U32, flags, 8), integer(1, U32))],
    ["flags->mode = READ | SEEK", assign(at(U32, flags, 12), integer(5, U32))],
    ["flags->mode &= ~WRITE", assign(at(U32, flags, 12), op("&", at(U32, flags, 12), -3))],
    ["flags->next = DONE", assign(at(U32, flags, 8), integer(2, U32))],
  ]));

describe("bit-fields", () => {
  const byte = at(U8, flags);
  const half = at(U16, flags);
  cases(finished, [
    ["k = flags->ready", assign(k, op("&", byte, 1))],
    ["k = flags->count", assign(k, op("&", op(">>", byte, 1), 31))],
    ["k = flags->delta", assign(k, op(">>", bitCast(op("<<", at(U32, flags), 22), I32), 28))],
    ["flags->count == 3", compare("==", op("&", byte, 0x3e), integer(6, U8))],
    ["flags->state != DONE", compare("!=", op("&", at(U8, flags, 1), 0xc), integer(8, U8))],
    ["flags->ready = 1", assign(byte, op("|", byte, 1))],
    ["flags->ready = 0; flags->count = 2", assign(byte, op("|", op("&", byte, 0xc0), 4))],
    [
      "flags->delta = k",
      assign(half, op("|", op("&", half, 0xfc3f), op("<<", op("&", convert(k, U16), 15), 6))),
    ],
    ["flags->count = k", assign(byte, op("+", op("&", byte, 0xc1), op("*", op("&", convert(k, U8), 31), 2)))],
    ["flags->ready && flags->count == 3", compare("==", op("&", byte, 0x3f), integer(7, U8))],
    ["flags->ready || flags->count", compare("!=", op("&", byte, 0x3f), integer(0, U8))],
    [
      "flags->ready = 1; flags->count = k",
      assign(byte, op("|", op("|", op("&", byte, 0xc0), 1), op("<<", op("&", convert(k, U8), 31), 1))),
    ],
    ["(flags->mask & 0x400) != 0", compare("!=", op("&", at(U8, flags, 5), 4), integer(0, U8))],
    ["(flags->mask & 0x80) != 0", compare("<", at(I8, flags, 4), integer(0, I8))],
    ["flags->mask |= 0x200", assign(at(U8, flags, 5), op("|", at(U8, flags, 5), 2))],
  ]);
});

describe("wide moves", () => {
  const pair = (high, low) =>
    op("|", op("<<", convert(convert(high, U64), U128), 64), convert(convert(low, U64), U128));
  cases(finished, [
    ["value->left = NULL; value->right = NULL", assign(at(U128, value, 8), integer(0, U128))],
    [
      "value->left = other->left; value->right = other->right",
      assign(at(U128, value, 8), at(U128, other, 8)),
    ],
    ["value->left = other; value->right = value", assign(at(U128, value, 8), pair(value, other))],
    ["s->a = 1; s->b = 2", assign(at(U64, s), integer(0x200000001, U64))],
    // A swap has no order in which the two stores are right.
    [
      "*(uint128_t *)&value->left = ((uint128_t)(uint64_t)value->left << 64) | (uint64_t)value->right",
      assign(at(U128, value, 8), pair(at(U64, value, 8), at(U64, value, 16))),
    ],
    ["s->c = s->b; s->b = s->a", assign(at(U64, s, 4), at(U64, s))],
  ]);
});

test("locals can take their types before there is a tree", () => {
  expect(spellType(typeOfLoad(s.type, 16, [], 8))).toBe("struct S *");
  expect(typeOfLoad(s.type, 20, [], 8)).toBeUndefined();
  expect(spellType(typeOfAddress(s.type, 72, [4]))).toBe("struct In *");
  expect(spellType(typeOfAddress(s.type, 96, []))).toBe("struct S *");
  expect(spellType(typeOfAddress(link.type, -8, [], table))).toBe("struct item *");
});

describe("a 32-bit index takes its constant in 32 bits only where that cannot wrap", () => {
  const { table, p, u, k } = variablesOver("struct P { uint64_t head[2]; uint32_t v[8]; };", {
    p: "struct P *",
    u: "uint32_t",
    k: "int",
  });
  cases(
    (expression) => printStatements(rewritten(expression, table)),
    [
      ["p->v[k + 1]", at(U32, p, 20, times(k, 4))],
      ["p->v[u + 1]", at(U32, p, 20, times(u, 4))],
      ["p->v[k - 1]", at(U32, p, 12, times(k, 4))],
      ["p->v[u - 1UL]", at(U32, p, 12, times(u, 4))],
    ],
  );
});
