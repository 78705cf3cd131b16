import { describe, expect, test } from "vitest";
import { definitionPath } from "../../src/c/names/paths.ts";
import { forEachBody, operandsOf } from "../../src/c/tree/walk.ts";
import { findAccesses } from "../../src/decompile/evidence/find-accesses.ts";
import { findPointees } from "../../src/decompile/evidence/pointees.ts";
import { decompileTree } from "../../src/decompile/index.ts";
import { forEachExpression } from "../../src/decompile/tidy/walk.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile } from "../support/programs.ts";
import { programOf } from "./support.ts";

/** The paths of the model's fields in a function's C: `used` where they are read or written, `named` anywhere. */
function fieldsInC(program, entry) {
  const [used, named] = [new Set(), new Set()];
  const visit = (expression, isAddress) => {
    const { kind, field } = expression;
    if (kind === "member" && field.bitSize === 0 && field.identity.startsWith("/TypeDefinitions/")) {
      named.add(field.identity);
      if (!isAddress) used.add(field.identity);
    }
    const takesAddress = kind === "unary" ? expression.operator === "&" : expression.conversion === "decay";
    for (const operand of operandsOf(expression))
      visit(operand, takesAddress || (isAddress && kind === "member"));
  };
  forEachBody(decompileTree(program, entry).definition.body, (body) => {
    for (const statement of body) forEachExpression(statement, (expression) => visit(expression, false));
  });
  return { used, named };
}

function fieldsInEvidence(program, entry) {
  return findAccesses(program, entry).map((access) => {
    const record = program.model.definition(access.definition);
    const field = record.fields[access.index];
    const path = `${definitionPath(record)}/${record.kind}::Fields/${field.offset ?? field.index}`;
    return { ...access, path, name: `${record.name}.${field.name}`, width: Number(field.type.byteSize()) };
  });
}

test.each(["inventory", "inventory-stripped"])(
  "the evidence and the C of %s have the same fields",
  (name) => {
    const program = programOf(packagePath("examples", name));
    let count = 0;
    for (const { address } of program.model.functions) {
      const { used, named } = fieldsInC(program, Number(address));
      const accesses = fieldsInEvidence(program, Number(address));
      expect(accesses.map(({ path }) => path)).toEqual(expect.arrayContaining([...used]));
      // C need not name each field that a wider move covers.
      const whole = accesses.filter(({ size, width }) => size <= width);
      expect([...named]).toEqual(expect.arrayContaining(whole.map(({ path }) => path)));
      count += used.size;
    }
    expect(count).toBeGreaterThan(40);
  },
);

const SOURCE = `
  struct point { int x, y; };
  union amount { double real; struct point *place; };
  struct shape { long id; struct point corner; union amount amount; int count; unsigned flag : 1; struct point rows[4]; };
  void look(int *);
  struct shape global;
  int nested(struct shape *s) { return s->corner.y; }
  int indexed(struct shape *s, long i) { return s->rows[i].y; }
  int member(struct shape *s) { return s->amount.place->x; }
  void wide(struct shape *s) { __builtin_memset((char *)s + 4, 0, 8); }
  void atomic(struct shape *s) { __sync_fetch_and_add(&s->count, 2); }
  void passed(struct shape *s) { look(&s->count); }
  int held(struct shape *s) { int *p = &s->count; __asm__("" : "+r"(p)); look(p); return *p; }
  int bits(struct shape *s) { return s->flag; }
  long shared(void) { return global.id; }
  int twice(struct shape *s, int n) {
    int count = s->count;
    if (n) { look(0); count = s->count; }
    return count * n;
  }`;

describe("each instruction is listed for the fields that it touches", () => {
  const program = programOf(
    compile(SOURCE, { flags: ["-O1", "-g", "-shared", "-fPIC", "-fvisibility=protected"] }),
  );
  const entryOf = (name) => Number(program.model.functions.named(name).address);

  test.each([
    ["nested", "Read 4 point.y, Read 4 shape.corner"],
    ["indexed", "Read 4 point.y, Read 4 shape.rows"],
    ["member", "Read 4 point.x, Read 8 amount.place, Read 8 shape.amount"],
    ["wide", "Write 8 point.x, Write 8 shape.corner, Write 8 shape.id"],
    ["atomic", "Read 4 shape.count, Write 4 shape.count"],
    ["passed", "Address 0 shape.count"],
    ["held", "Address 0 shape.count, Read 4 shape.count"],
    ["bits", ""],
    ["shared", "Read 8 shape.id"],
    ["twice", "Read 4 shape.count, Read 4 shape.count"],
  ])("%s", (fn, expected) => {
    const found = fieldsInEvidence(program, entryOf(fn)).map(
      ({ kind, size, name }) => `${kind} ${size} ${name}`,
    );
    expect(found.sort().join(", ")).toBe(expected);
  });

  test("a value points into the type that the C gives it", () => {
    const pointees = (fn) =>
      [...findPointees(program, entryOf(fn)).values()].map(({ type, offset }) => `${type.name}+${offset}`);
    expect(pointees("member")).toEqual(["point+0"]);
    expect(pointees("passed")).toEqual(["shape+24"]);
  });
});
