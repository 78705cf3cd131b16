import { beforeAll, expect, test } from "vitest";
import { compile } from "../support/programs.ts";
import { analysed } from "./support.ts";

const SOURCE = `
#define KEPT __attribute__((noipa))
struct queue { long *end; };
extern void fill(long *, int *);
KEPT void enqueue(struct queue *q, long item) { long *at = q->end; *at = item; q->end = at + 1; }
KEPT void enqueue_zero(struct queue *q) { enqueue(q, 0); }
KEPT long twice(long n) { return 2 * n; }
KEPT long reader(long n) { return twice(n) * 7 + 1; }
KEPT int sum(int a, int b) { return a + b; }
KEPT long framed(void) { struct { long wide[2]; int narrow; } s; s.wide[0] = 1; s.narrow = 2; fill(s.wide, &s.narrow); return s.wide[1] + s.narrow; }
KEPT int counted(int *p) { int n = *p; fill(0, p); fill(0, p + 1); return n; }
KEPT void tangled(int *p) { if (p[0]) goto inside; while (p[1]) { fill(0, p); fill(0, p + 5); if (p[3]) fill(0, p + 6); inside: fill(0, p + 2); fill(0, p + 4); if (p[7]) fill(0, p + 8); } }
KEPT long scaled(int n) { return n * 1000L; }
KEPT int is_odd(unsigned char c) { return c & 1; }
static long first, second;
KEPT long globals(long n) { first += n; return second -= n; }
`;

let library = "";
beforeAll(() => {
  library = compile(SOURCE, { flags: ["-O2", "-shared", "-fPIC", "-s"] });
});
const code = (project, ...names) => project.getArtifact("decompile", names).text;
const prototypes = ({ model }) =>
  model.typeDefinitions.filter(({ kind }) => kind === "CABIFunctionDefinition");

test.each([
  ["enqueue.return", "void"],
  ["enqueue", "void (long **q, long item)"],
])("a result that nobody reads goes at once: %s", (target, type) => {
  const { project, again, warnings } = analysed(library);
  const before = code(project, "enqueue");
  expect(before).not.toMatch(/^void enqueue/m);
  project.retype(target, type);
  const after = code(project, "enqueue", "enqueue_zero");
  expect(after).toMatch(/^void enqueue\(.*^void enqueue_zero\(/ms);
  project.commit();
  const reopened = again();
  expect(code(reopened, "enqueue", "enqueue_zero").match(/^void \w+\(/gm)).toHaveLength(2);
  reopened.retype("enqueue.return", "long *");
  expect(code(reopened, "enqueue")).toMatch(/^int64_t \*enqueue.*return .*p \+ 1/ms);
  expect(warnings).toEqual([]);
});

test.each([
  ["twice.return", "void", /result.*is used by reader$/],
  ["twice", "void (long)", /result.*is used by reader$/],
  ["sum", "int (int)", /no parameter for rsi/],
  ["scaled.a1", "char", /parameter 1 is too narrow/],
  ["scaled", "long (short)", /parameter 1 is too narrow/],
  ["sum.a2", "double", /contradicts that prototype/],
  ["sum.a2", "void", /only a result can be void/],
  [
    "counted.result",
    "double",
    /result holds an integer or a pointer of 4 bytes, but double is a floating-point/,
  ],
  ["counted.result", "void (*)(char)", /of 4 bytes, but .* of 8 bytes/],
  ["framed.frame.local_18", "char[4096]", /does not fit the part of the frame/],
  ["framed.frame", "int", /made of locals/],
])("%s cannot be %s", (target, type, message) => {
  const { project, text } = analysed(library);
  expect(() => project.retype(target, type)).toThrow(message);
  expect(project.model.toYaml()).toBe(text());
});

test("a parameter that is narrow can be declared so", () => {
  const { project, warnings } = analysed(library);
  project.retype("is_odd", "int (unsigned char c)");
  expect(code(project, "is_odd")).toMatch(/^int is_odd\(uint8_t c\)/);
  expect(warnings).toEqual([]);
});

test("a parameter that the code reads cannot be removed", () => {
  const { project, text } = analysed(library);
  expect(() => project.remove("sum.a2")).toThrow("no parameter for rsi");
  expect(() => project.rename("sum.", "x")).toThrow('sum has no ""');
  expect(project.model.toYaml()).toBe(text());
});

test("a new prototype keeps the words of the old one, which goes", () => {
  const { project } = analysed(library);
  const count = prototypes(project).length;
  project.batch(
    "rename sum.a1 left\nrename sum.a2 right\ncomment sum.right Added.\ncomment sum.return Both.",
  );
  project.retype("sum", "unsigned (unsigned, unsigned other)");
  expect(code(project, "sum")).toMatch(
    /@param other Added.*Both.*uint32_t sum\(uint32_t left, uint32_t other\)/s,
  );
  project.declare("int sum(int, int); long twice(long n);");
  expect(code(project, "sum")).toMatch(/@param other Added.*Both.*int sum\(int left, int other\)/s);
  expect(prototypes(project)).toHaveLength(count);
});

test("a header's prototype takes effect at once, or says who contradicts it", () => {
  const { project } = analysed(library);
  const { warnings } = project.declare("void enqueue(long **q, long item); void twice(long);");
  expect(code(project, "enqueue")).toMatch(/^void enqueue/);
  expect(warnings).toEqual([expect.stringMatching(/twice.*is used by reader/)]);
});

test("a frame, its members and labels are targets", () => {
  const { project } = analysed(library);
  const [, label] = /goto (\w+);/.exec(code(project, "tangled"));
  project.batch(`
    rename framed.frame.local_18 narrow
    retype framed.frame.local_18 unsigned
    rename framed.frame all
    comment framed.all Kept.
    rename tangled.${label} inside
    comment tangled.inside Entered.`);
  expect(code(project, "framed")).toMatch(/uint32_t narrow;.*Kept.*all\.narrow = 2/s);
  expect(code(project, "tangled")).toMatch(/goto inside;.*inside:.*Entered/s);
});

test("a variable grows over recovered ones, but not over one with a name", () => {
  const { project } = analysed(library);
  const [lower, upper] = [...new Set(code(project, "globals").match(/data_\w+/g))].sort();
  project.rename(upper, "precious");
  expect(() => project.retype(lower, "long[2]")).toThrow("would cover the variable precious");
  project.rename(upper, "");
  project.retype(lower, "long[2]");
  expect(code(project, "globals")).toContain(`${lower}[1]`);
});
