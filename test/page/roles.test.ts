import { expect, test } from "vitest";
import { arrayOf, I32, pointerTo } from "../../src/c/tree/types.ts";
import { rolesOf } from "../../src/page/compose/roles.ts";

const TYPES = {
  n: I32,
  inner: I32,
  list: arrayOf(I32, 4),
  grid: arrayOf(arrayOf(I32, 4), 4),
  next: pointerTo(I32, 8),
};

/** The roles of the fields in a statement, from left to right. */
function roles(statement) {
  const text = `  ${statement}\n`;
  const spans = Array.from(text.matchAll(/'.'|(?<=\.|->)\w+/g), ({ 0: name, index }) => ({
    start: index,
    end: index + name.length,
    kind: name in TYPES ? "field" : "literal",
    identity: name,
  }));
  const found = rolesOf({ text, spans }, (name) => TYPES[name]);
  return found.filter((_, index) => spans[index].kind === "field").join(" ");
}

test.each([
  ["p->n = q->n;", "write read"],
  ["if (p->n == 1 || p->n <= 2 || p->n != 3)", "read read read"],
  ["p->n <<= 1;", "update"],
  ["x = p->n++ + --q->n;", "update update"],
  ["x = y & p->n;", "read"],
  ["f(&p->n, p->list, &p->list[1], p->grid[1]);", "address address address address"],
  ["p->next->n = 1;", "read write"],
  ["p->inner.n = 1;", "write write"],
  ["f(&p->next->inner.n);", "read address address"],
  ["p->list[q->n] = 1;", "write read"],
  ["p->list[q->n].n |= 1;", "update read update"],
  ["p->list[c == ']'] = 1;", "write"],
  ["(&p->list[0])[q->n] = (&q->list[0])[i];", "write read read"],
  ["(&(&p->grid[0])[i][0])[j]++;", "update"],
  ["p->next[2] = 1;", "read"],
  ["*p->next = 1;", "read"],
  ["*p->next++ = 1;", "update"],
  ["*p->list = 1;", "write"],
  ["*(uint64_t *)&p->n = *(uint64_t *)q->list;", "write read"],
  ["((struct s *)f(x))->n = (int)q->n;", "write read"],
  ["g(&((struct s *)x)->n);", "address"],
  ["p->next(x);", "read"],
])("%s", (statement, expected) => expect(roles(statement)).toBe(expected));
