import { expect, test } from "vitest";
import { compile, run, scratch } from "../support/programs.ts";
import { discover } from "./support.ts";

const SOURCE = `namespace geo {
    struct Big { long a[9]; };
    struct Label { Label(const char *); ~Label(); Big copy(short) const; static int count(int, const char *); };
    struct Shape {
      int id;
      Shape(int); int ignores(int, double, const char *); static int twice(int); Big bounds(unsigned) const;
      void rename(Label);
    };
    double scale(double, long);
    Shape::Shape(int i) { id = i; }
    int Shape::ignores(int, double, const char *) { return id; }
    int Shape::twice(int x) { return 2 * x; }
    Big Shape::bounds(unsigned n) const { return { { (long)n, id } }; }
    void Shape::rename(Label label) { id = label.copy(3).a[2] + Label::count(id, "a") + Label::count(1, "b"); }
    long unused(long, int) { return scale(1, 2); }
  }`;

/** Each function's arguments, by name or else by their type in the source. */
function argumentsIn(path) {
  const { model } = discover(path);
  const describe = ({ name, sourceType }) => name || sourceType;
  return (word) =>
    [...model.functions, ...model.importedDynamicFunctions]
      .find((fn) => (fn.linkageName ?? fn.name).includes(word))
      .prototype.definition.arguments.map(describe)
      .join(", ");
}

test.each(["g++", "clang++"])(
  "%s: a symbol's parameters follow what the code shows to be hidden",
  (compiler) => {
    const of = argumentsIn(compile(SOURCE, { compiler, flags: ["-O2", "-shared", "-fPIC", "-s"] }));
    expect(["ShapeC", "ignores", "twice", "bounds", "rename", "unused"].map(of)).toEqual([
      "this, int",
      "this, int, double, char const*",
      "int",
      "result, this, unsigned int",
      "this, geo::Label",
      "long, int",
    ]);
    expect(["copy", "count", "scale"].map(of)).toEqual([
      "result, this, short",
      "int, char const*",
      "double, long",
    ]);
  },
);

test("Microsoft's symbols say which functions are methods, and what they return", () => {
  const cwd = scratch({ "a.cc": SOURCE.replace("struct Shape", "struct __declspec(dllexport) Shape") });
  run("clang++", ["--target=x86_64-pc-windows-msvc", "-O2", "-fno-exceptions", "-c", "a.cc", "-o", "a.obj"], {
    cwd,
  });
  const of = argumentsIn(`${cwd}/a.obj`);
  expect(["?ignores", "?twice", "?bounds", "?unused", "?count"].map(of)).toEqual([
    "this, int, double, char const*",
    "int",
    "this, result, unsigned int",
    "long, int",
    "int, char const*",
  ]);
});

test("a cold part is no function, even if its unwind rules are all in its common entry", () => {
  const source = `.globl f; .type f, @function
    f: .cfi_startproc; sub $24, %rsp; .cfi_def_cfa_offset 32; test %edi, %edi; je 1f; add $24, %rsp; ret; .cfi_endproc
    1: .cfi_startproc simple; .cfi_def_cfa 7, 8; .cfi_offset 16, -8; .cfi_def_cfa_offset 32
    mov 8(%rsp), %eax; add $24, %rsp; ret; .cfi_endproc`;
  const path = compile(`__asm__(${JSON.stringify(source)});`, { flags: ["-shared", "-nostdlib", "-s"] });
  expect(discover(path).model.functions.map(({ signature }) => signature.arguments.join())).toEqual([
    "rdi:4",
  ]);
});
