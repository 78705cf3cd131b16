// Calls that hardening, profiling or a linker has disguised must read, and run, as the plain ones do.
import { copyFileSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { behaviour, roundTrip } from "../../bench/recompilation/round-trip.ts";
import { Project } from "../../src/project/project.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, scratch } from "../support/programs.ts";

const fixture = (name) => readFileSync(packagePath("test/recompile/fixtures", `${name}.c`), "utf8");
const HOST = "int exercise(int);\nint main(int argc, char **argv) { return exercise(argc); }\n";
const REGISTERS = "rax rbx rcx rdx rsi rdi rbp r8 r9 r10 r11 r12 r13 r14 r15".split(" ");
const define = (name, code) => `.globl ${name}; .type ${name}, @function; .p2align 4; ${name}: ${code}\n`;
/** What a build with `thunk-extern` links in where nothing speculates. */
const BARE_THUNKS = `.section .note.GNU-stack, "", @progbits; .text
${REGISTERS.map((name) => define(`__x86_indirect_thunk_${name}`, `jmp *%${name}`)).join("")}${define("__x86_return_thunk", "ret")}`;

function build(source, command, more = []) {
  const [compiler, ...flags] = command.split(" ");
  if (command.includes("thunk-extern")) flags.push(join(scratch({ "thunks.s": BARE_THUNKS }), "thunks.s"));
  const kind = flags.includes("-shared")
    ? ["-fPIC", "-DLIBRARY"]
    : /-static|-no-pie/.test(command)
      ? []
      : ["-fPIE", "-pie"];
  return compile(source, { compiler, flags: [...flags, ...kind, "-w", ...more] });
}

/** Runs a program, or a library in a host, before and after recompiling it. */
function expectSameBehaviour(source, command, ending) {
  const isLibrary = command.includes("-shared");
  const original = build(source, command, isLibrary ? ["-Wl,-soname,libsample.so"] : []);
  const host = isLibrary && compile(HOST, { flags: [original] });
  const types = command.includes(" -g") ? "debug info" : "recovered";
  const [expected, actual] = [original, roundTrip(original, scratch(), { types })].map((binary) => {
    const folder = dirname(binary);
    copyFileSync(binary, join(folder, "libsample.so"));
    return behaviour(host || binary, [], { libraries: folder, folder });
  });
  expect(expected).toMatch(ending);
  expect(actual).toBe(expected);
}

function analysed(binary) {
  const project = Project.analyzeSync(binary, { debugInfo: false, jobs: 1 });
  return { project, code: (name) => project.getArtifact("decompile", [name]).text };
}

test.each([
  "gcc -O2 -s -mindirect-branch=thunk -mfunction-return=thunk -fjump-tables",
  "gcc -O2 -g -mindirect-branch=thunk -mharden-sls=all -mindirect-branch-cs-prefix -fno-plt",
  "gcc -Os -s -mindirect-branch=thunk-inline -mfunction-return=thunk-inline -fjump-tables -fno-plt",
  "gcc -O2 -s -mindirect-branch=thunk-extern -mfunction-return=thunk-extern -fjump-tables -fno-plt",
  "clang -Os -s -mretpoline -fuse-ld=lld -Wl,-z,retpolineplt",
  "clang -O0 -mretpoline -fuse-ld=lld -Wl,-z,retpolineplt,-z,now -shared",
  "clang -O2 -s -mlvi-cfi",
  "gcc -O2 -s -pg",
  "clang -O2 -pg -mfentry -fuse-ld=mold",
  "gcc -O2 -s -finstrument-functions",
  "gcc -O2 -s -shared -mtls-dialect=gnu2",
  "gcc -O2 -s -mcmodel=large",
  "gcc -O0 -g -mcmodel=large",
  "gcc -Os -s -mcmodel=large -shared",
  "gcc -O2 -s -mcmodel=medium -mlarge-data-threshold=1",
  "clang -O2 -s -mcmodel=large",
  "clang -O0 -s -mcmodel=large",
  "clang -O2 -s -mcmodel=medium",
])("indirect.c from %s runs as it did", (command) => {
  expectSameBehaviour(fixture("indirect"), command, /\n6\d 3 46 0.25\nended with 3$|0\.25\nended with 3$/);
});

test.each([
  "gcc -O2 -mindirect-branch=thunk -mfunction-return=thunk",
  "gcc -O2 -mindirect-branch=thunk-inline -mfunction-return=thunk-inline -mharden-sls=all",
  "gcc -O2 -mindirect-branch=thunk-extern -mfunction-return=thunk-extern",
  "gcc -O2 -pg -fno-pie -no-pie",
  "gcc -O2 -pg -mfentry -mnop-mcount -fno-pie -no-pie",
  "gcc -O2 -fuse-ld=mold",
  "clang -O2 -mretpoline -fuse-ld=lld -Wl,-z,retpolineplt",
  "clang -O2 -mlvi-cfi",
])("indirect.c from %s reads as the plain build does", (command) => {
  const [plain, disguised] = [command.replace(/ -(m|pg|fuse|Wl)\S*/g, ""), command].map((each) =>
    analysed(build(fixture("indirect"), each)),
  );
  expect(disguised.code("apply")).toMatch(/return a1\(a2.*\) \+ 1;/);
  for (const name of ["apply", "twice", "greet", "checked"])
    expect(disguised.code(name)).toBe(plain.code(name));
  const names = [...disguised.project.model.functions, ...disguised.project.model.globalVariables].map(
    ({ name }) => name,
  );
  expect(names.filter((name) => /indirect_thunk|llvm|\$/.test(name))).toEqual([]);
});

test.each(["gcc -O2", "gcc -Os", "clang -O2"])(
  "the large code model's calls and strings have names, from %s",
  (command) => {
    const { code } = analysed(build(fixture("indirect"), `${command} -mcmodel=large`));
    expect(code("greet")).toContain('puts("hello")');
    expect(code("checked")).toMatch(/abort\(\)/);
    expect(code("exercise")).toMatch(/printf\("%ld %ld\\n"[\s\S]*setjmp\(/);
  },
);

test("a call by an offset from the GOT that is not known is refused", () => {
  const source = `__asm__(".globl main; main: 1: lea 1b(%rip), %rax; movabs $_GLOBAL_OFFSET_TABLE_-1b, %r11;"
    "add %r11, %rax; add %rsi, %rax; push %rax; call *%rax; pop %rdx; ret");`;
  expect(() => roundTrip(build(source, "gcc"), scratch())).toThrow(/main: \w+ reaches code by an offset/);
});

test("a jump table of the large code model is a switch on its index", () => {
  const { code } = analysed(build(fixture("indirect"), "gcc -O2 -mcmodel=large"));
  expect(code("choose")).toMatch(/switch \(a1\)[\s\S]*case 4:\s+return a2 \^ 0x55;/);
});

test("a program's own profiling hook is still called, and keeps the registers that it saves", () => {
  const hook = `long hits;
__asm__("__fentry__: push %rax; push %rdi; push %rsi; mov hits(%rip), %rax; lea 1(%rax), %rdi; mov %rdi, %rsi;"
        "mov %rsi, hits(%rip); pop %rsi; pop %rdi; pop %rax; ret");
__attribute__((destructor)) void count(void) { printf("%ld calls\\n", hits); }`;
  expectSameBehaviour(fixture("indirect") + hook, "gcc -O2 -s -pg -mfentry", /\n\d\d calls\nended with 3$/);
});

test.each(["gcc -O2 -s", "gcc -O0 -g", "gcc -Os -s -D_FORTIFY_SOURCE=2", "clang -O2 -s"])(
  "formats.c from %s passes every argument",
  (command) => expectSameBehaviour(fixture("formats"), command, /\none x y\nended with 0$/),
);

test.each(["gcc -O1 -s", "clang -O2 -g"])(
  "a library's own err and gamma are not glibc's, from %s",
  (command) => {
    const provider = build(fixture("namesakes"), "gcc -O1 -shared -fno-builtin -DPROVIDER");
    const original = build(fixture("namesakes") + HOST, `${command} -fno-builtin`, [provider]);
    const { code, project } = analysed(original);
    expect(project.model.importedDynamicFunctions.get("err").attributes.slice()).toEqual([]);
    expect(project.model.importedDynamicFunctions.get("printf").format.style).toBe("Printf");
    expect(project.model.functions.map(({ entry }) => code(entry.split(":")[0])).join("")).toMatch(
      /err\("first"[\s\S]*gamma\(/,
    );
  },
);

test.each(["gcc -O0", "gcc -O2"])(
  "the calls of a plugin from %s show that its host has its own err and gamma",
  (command) => {
    const plugin = build(fixture("namesakes"), `${command} -s -shared -fno-builtin -DPLUGIN`, [
      "-Wl,-soname,libsample.so",
    ]);
    const host = build(fixture("namesakes") + HOST, "gcc -fno-builtin -DPROVIDER -rdynamic", [plugin]);
    const recompiled = roundTrip(plugin, scratch());
    copyFileSync(recompiled, join(dirname(recompiled), "libsample.so"));
    expect(behaviour(host, [], { libraries: dirname(recompiled) })).toBe(
      "not yet\nsoft: first\n6\n1\nended with 2",
    );
  },
);

test("a model without the library's attributes, as version 0.1.0 stored it, gives the same C", () => {
  const source = `#include <fenv.h>\n__thread int n;\ndouble third(void) { n++; fesetround(FE_UPWARD); volatile double one = 1; return one / 3; }`;
  const { project } = analysed(build(source, "gcc -O1 -shared", ["-lm"]));
  const { text } = project.getArtifact("recompilable");
  project.model.hasLibraryAttributes = false;
  for (const imported of project.model.importedDynamicFunctions) imported.attributes = [];
  expect(text).toContain("-frounding-math");
  expect(project.getArtifact("recompilable").text).toBe(text);
});
