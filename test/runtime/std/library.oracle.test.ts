// The standard library's objects and inlined operations in stripped programs, against their source.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { behaviour, roundTrip } from "../../../bench/recompilation/round-trip.ts";
import { decompileFunction } from "../../../src/decompile/index.ts";
import { libraryClassNamed } from "../../../src/runtime/std/classes.ts";
import { programOf } from "../../decompile/support.ts";
import { compile, scratch } from "../../support/programs.ts";
import { buildForMsvc } from "../../support/windows.ts";

const SOURCE = readFileSync(new URL("library.cpp", import.meta.url), "utf8");

describe.each([
  ["g++", [], ["_Rb_tree", "_Hashtable"], "_M_string_length + *"],
  ["clang++", ["-stdlib=libc++"], ["__tree", "__hash_table"], "std_string_size("],
])("%s %s", (compiler, flags, [tree, table], measure) => {
  const build = (...more) => compile(SOURCE, { compiler, flags: ["-O3", ...flags, ...more] });

  test("containers are fields, and their operations are calls", () => {
    const program = programOf(build(), { debugInfo: false });
    const named = (name) => program.model.functions.named(name);
    const textOf = (name) => decompileFunction(program, Number(named(name).address), { audit: true }).text;
    const book = named("close_book").prototype.resolved().arguments.at(0).type.pointeeType.resolved();
    expect(book.fields.map(({ type }) => type.resolved().name?.replace(/<.*|_\d+$/, ""))).toEqual([
      undefined,
      expect.stringMatching(/^std::(\w+::basic_)?string$/),
      ...["vector", "shared_ptr", tree, "list", table].map((name) =>
        expect.stringMatching(`^std::(__1::)?${name}$`),
      ),
    ]);
    expect(textOf(compiler === "g++" ? "close_book" : "Book::~Book")).toMatch(
      /std_shared_release\(.*std_vector_free\(.*std_string_destroy\(/s,
    );
    expect(textOf("count_marks")).toContain("std_vector_size(");
    expect(textOf("measure")).toContain(measure);
    expect(textOf("greet")).toMatch(/ {2}std_string \w+;/);
    if (compiler === "g++")
      expect(textOf("greet")).toMatch(/std_string_construct\(.*std_string_init\(&[\w.]+, "short"\)/s);
    if (compiler === "g++") expect(textOf("exclaim")).toContain("std_string_move(");
    expect(textOf("share")).not.toContain("atomic_add32");
  });

  test("the program runs the same with those calls", () => {
    const binary = build("-fno-exceptions", "-fno-rtti");
    expect(behaviour(roundTrip(binary, scratch(), { isForReader: true, types: "recovered" }))).toBe(
      behaviour(binary),
    );
  });
});

/** A string with the layout and the allocator's checks of Microsoft's, with a barrier where `/Qspectre` puts one. */
const microsoftString = (limit) => `
extern "C" int puts(const char *);
using size = unsigned long long;
void operator delete(void *, size) noexcept;
namespace std {
struct __declspec(dllexport) text {
  union { char buffer[16]; char *pointer; };
  size length, capacity;
};
}
extern "C" __declspec(dllexport) void finish(std::text *s) {
  puts(s->capacity >= 16 ? s->pointer : s->buffer);
  if (s->capacity >= 16) {
    char *block = s->pointer;
    size bytes = s->capacity + 1;
    if (bytes >= ${limit}) {
      char *whole = ((char **)block)[-1];
      if (size(block - whole - 8) > 31) __builtin_trap();
      block = whole, bytes += 39;
    }
    __builtin_ia32_lfence();
    operator delete(block, bytes);
  }
  s->length = 0, s->capacity = 15, s->buffer[0] = 0;
}`;

test.each([
  [4096, true],
  [4095, false],
])("Microsoft's string with big blocks from %i on is destroyed by the helper: %s", (limit, isFolded) => {
  const files = {
    "text.cpp": microsoftString(limit),
    "runtime.def": "LIBRARY runtime.dll\nEXPORTS\nputs\n??3@YAXPEAX_K@Z\n",
  };
  const binary = buildForMsvc(files, "text.dll", { flags: ["-O2"], linkerFlags: ["/dll", "/noentry"] });
  const program = programOf(binary, { debugInfo: false });
  const { text, failure } = decompileFunction(
    program,
    Number(program.model.functions.named("finish").address),
  );
  expect(failure).toBeUndefined();
  expect(text).toMatch(/puts\((\(char \*\))?std_string_data\(/);
  expect(text.includes("std_string_destroy(")).toBe(isFolded);
});

test("a literal that g++ reaches from its end is a string", () => {
  const program = programOf(compile(SOURCE, { compiler: "g++", flags: ["-O2"] }), { debugInfo: false });
  const { text } = decompileFunction(program, Number(program.model.functions.named("greet").address));
  expect(text).toContain('"short", "short" + 5');
});

test.each([
  ["std::vector<int, std::allocator<int> >", "vector"],
  ["std::vector<bool, std::allocator<bool> >", undefined],
  ["std::vector<int, std::allocator<int> >::iterator<int>", undefined],
  ["std::__cxx11::list<int, std::allocator<int> >", "list"],
  ["std::list<int, std::allocator<int> >", undefined],
  ["mine::vector<int>", undefined],
])("in libstdc++, %s is a %s", (name, kind) => {
  expect(libraryClassNamed("libstdc++", name)?.kind).toBe(kind);
});
