// What g++ does to virtual calls and to temporaries, undone.
import { beforeAll, expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { compile, run } from "../support/programs.ts";

const SOURCE = `
struct Shape { int side; virtual int area() const { return side * side + 777; } virtual ~Shape(); };
Shape::~Shape() {}
extern "C" int measure(const Shape *shape) { return shape->area() + 1; }

struct Stream;
struct Methods { void *unused; int (*read)(Stream *); };
struct Stream { Methods *methods; int left; };
static int plain_read(Stream *stream) { return stream->left--; }
Methods plain = { 0, plain_read };
extern "C" int peek(Stream *stream) {
  return stream->methods->read == plain_read ? 888 : stream->methods->read(stream);
}

struct Text { char *data; Text(const char *); ~Text(); };
struct Icon { long handle; Icon(int); ~Icon(); };
struct Label { Text first, second; };
void show(const Text &), show(const Icon &);
extern "C" void in_turn(int n) {
  show(Text("one"));
  if (n) show(Icon(n));
  show(Text("two"));
  show(Icon(2));
}
void show(const Icon &, const Icon &);
extern "C" void side_by_side() { show(Icon(1), Icon(2)); }
static __attribute__((noinline)) int differ(const Label &label) { show(label.first); return *label.first.data != *label.second.data; }
struct Pair { long key, value; };
void fill(Pair &);
long product(const Pair &pair) { return pair.key * pair.value; }
struct Sheet { long a, b, c, d, e, f, g; struct { Pair pair; long spare; } rows[4]; int last; };
extern "C" int fill_row(Sheet *sheet, long i) { fill(sheet->rows[i].pair); return sheet->last + sheet->a * sheet->b; }
extern "C" void fill_both() { Pair first, second; fill(first); fill(second); }
extern "C" int members() {
  Label label{"left", "right"};
  return differ(label);
}`;

let model: Project["model"];
beforeAll(async () => {
  const flags = ["-O2", "-shared", "-fPIC", "-s", "-fno-ipa-sra", "-fvisibility-inlines-hidden"];
  ({ model } = await Project.open(compile(SOURCE, { compiler: "g++", flags })));
});
const code = (name) => model.functions.named(name).decompile().text;

test("a virtual call is shown without its inlined guess", () => {
  expect(model.functions.named("measure").disassemble().text).toContain("0x309");
  expect(code("measure")).not.toMatch(/777|==|!=/);
});

test("the source's own test of a function pointer stays", () => expect(code("peek")).toContain("888"));

test("objects that take turns in a slot have a variable for each class", () => {
  expect(code("in_turn")).toMatch(/^ +(struct )?Text \w+;/m);
  expect(code("in_turn")).toMatch(/^ +(struct )?Icon \w+;/m);
  expect(code("in_turn")).not.toMatch(/\*\)|frame/);
});

test("members that are destroyed one by one stay in their struct", () =>
  expect(code("members")).toMatch(/&\w+\.\w+, "right"\)/));

test("an array of structs that start with a class does not give that class its stride", () =>
  expect(model.typeDefinitions.find(({ name }) => name === "Pair").size).toBe(16n));

test("the file is C", () =>
  expect(run("gcc", ["-fsyntax-only", "-w", "-xc", "-"], { input: model.decompile().text })).toBe(""));
