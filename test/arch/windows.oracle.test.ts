import { describe, expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { osteon, run } from "../support/programs.ts";
import { buildForMsvc, buildWithMingw } from "../support/windows.ts";

/** What the C runtime would supply. */
const RUNTIME = `
  .intel_syntax noprefix
  .globl __chkstk, __security_check_cookie, __security_cookie, __guard_dispatch_icall_fptr, _load_config_used
  .text
  __chkstk: sub rsp, 16; mov [rsp], r10; mov [rsp + 8], r11; add rsp, 16; ret
  __security_check_cookie: cmp rcx, [rip + __security_cookie]; jne 1f; ret; 1: int3
  dispatch: jmp rax
  .data
  __security_cookie: .quad 0x2b992ddfa232
  .section .rdata, "dr"
  .p2align 3
  __guard_dispatch_icall_fptr: .quad dispatch
  _load_config_used: .long 256; .fill 84; .quad __security_cookie; .fill 24; .quad __guard_dispatch_icall_fptr; .fill 128
`;

/** As MSVC writes them: a switch and a table from the image's base, home slots, and a size whose first byte is an opcode. */
const BY_HAND = `
  .intel_syntax noprefix
  .globl pick, total
  .text
  .p2align 4
  pick: .seh_proc pick
    mov [rsp + 8], rbx
    push rdi; .seh_pushreg rdi
    mov eax, 0x10b8; call __chkstk; sub rsp, rax; .seh_stackalloc 0x10b8; .seh_endprologue
    mov ebx, 9
    cmp ecx, 3; ja 3f
    lea rdx, [rip + __ImageBase]; mov eax, ecx
    movzx eax, byte ptr [rax + rdx + picks@IMGREL]
    mov ecx, [rdx + 4 * rax + cases@IMGREL]; add rcx, rdx; jmp rcx
  1: mov ebx, 70; jmp 3f
  2: mov ebx, 80
  3: mov eax, ebx; mov rbx, [rsp + 0x10c8]; add rsp, 0x10b8; pop rdi; ret
    .seh_endproc
    .p2align 2
  cases: .long 1b@IMGREL, 2b@IMGREL
  picks: .byte 0, 1, 1, 0
    .p2align 4, 0xcc
  total: xor eax, eax; mov ecx, ecx; lea r8, [rip + __ImageBase]
  1: add eax, [r8 + 4 * rcx + numbers@IMGREL]; dec rcx; jns 1b; ret
  .data
  numbers: .long 1, 2, 3, 4
`;

const SOURCE = `
  int pick(int), total(int);
  __declspec(dllexport) int guarded(int (*visit)(char *), int extra) { char buffer[9000]; return visit(buffer) + extra; }
  int start(void) { return pick(2) + total(3); }`;

describe("MSVC's plumbing", () => {
  const files = { "a.c": SOURCE, "runtime.s": RUNTIME, "by-hand.s": BY_HAND };
  const flags = ["-O2", "-fstack-protector-all", "-Xclang", "-cfguard"];
  const path = buildForMsvc(files, "a.exe", { flags, linkerFlags: ["/export:pick", "/export:total"] });
  const decompile = (name) => osteon(["decompile", path, name, "--no-debug-info"]);

  test("a probe, a cookie and a guarded call leave no trace", () => {
    const text = decompile("guarded");
    expect(text).toMatch(/return .*a1\)?\(.*\) \+ a2;/);
    expect(text).not.toMatch(/cookie|sub_|alloca|guard_/);
  });

  test("a jump table from the image's base is a switch, and no function", () => {
    const text = decompile("pick");
    expect(text).toMatch(/70[\s\S]*80|80[\s\S]*70/);
    expect(text).not.toMatch(/data_140000000|unset/);
    const { model } = Project.analyzeSync(path, { debugInfo: false });
    const [first, second] = ["pick", "total"].map((name) => model.functions.named(name).address);
    expect(model.functions.filter(({ address }) => address > first && address < second)).toEqual([]);
  });

  test("a table is reached by its own address, in a loop too", () =>
    expect(decompile("total")).not.toContain("data_140000000"));
});

test("calls go past an incremental linker's jumps", () => {
  const source = `
    .intel_syntax noprefix
    .globl start
    .text
    .fill 5, 1, 0xcc
    start: .byte 0xe9; .long first - . - 4
    other: .byte 0xe9; .long second - . - 4
    .p2align 4, 0xcc
    first: sub rsp, 40; mov ecx, 5; call other; inc eax; add rsp, 40; ret
    .p2align 4, 0xcc
    second: lea eax, [rcx + 7]; ret`;
  const { model } = Project.analyzeSync(buildForMsvc({ "a.s": source }, "a.exe"), { debugInfo: false });
  expect(model.functions.map(({ address }) => address)).toEqual([0x140001010n, 0x140001030n]);
  expect(model.functions.named("_start").decompile().text).toContain("sub_140001030(5)");
});

test.each([
  ["main", "a.exe", "int main(int count, char **words) { return count > 1 ? *words[1] : 0; }", []],
  [
    "wmain",
    "a.exe",
    "int wmain(int count, short **words) { return count > 1 ? *words[1] : 0; }",
    ["-municode"],
  ],
  [
    "DllMain",
    "a.dll",
    "int seen; int DllMain(void *module, int reason, void *rest) { return seen += reason; }",
    ["-shared"],
  ],
])("%s is found in a stripped file from mingw", (name, output, source, flags) => {
  const path = buildWithMingw({ "a.c": source }, output, "-O2", ...flags);
  const [, address] = new RegExp(`^(\\w+) T ${name}$`, "m").exec(run("x86_64-w64-mingw32-nm", [path]));
  run("x86_64-w64-mingw32-strip", [path]);
  expect(Project.analyzeSync(path).model.functions.named(name).address).toBe(BigInt(`0x${address}`));
});

/** The runtime's part is as in Microsoft's own; `chained` and `early` have the unwind entries that MSVC gives them. */
const ARM64 = `
  .globl __chkstk, __security_check_cookie, __security_cookie, __guard_check_icall_fptr, _load_config_used
  .globl pushed, chained, early, process
  .text
  __chkstk: ldr x17, [x18, 16]; subs x16, sp, x15, lsl 4; cmp x16, x17; b.lo 1f; ret; 1: brk 1
  __security_check_cookie: adrp x16, __security_cookie; add x16, x16, :lo12:__security_cookie
    ldr x16, [x16]; cmp x0, x16; b.ne 1f; ret; 1: brk 1
  push_cookie: sub sp, sp, 16; adrp x17, __security_cookie; ldr x17, [x17, :lo12:__security_cookie]
    sub x17, sp, x17; str x17, [sp, 8]; ret
  pop_cookie: adrp x17, __security_cookie; ldr x16, [sp, 8]; ldr x17, [x17, :lo12:__security_cookie]
    sub x16, sp, x16; cmp x16, x17; b.ne 1f; add sp, sp, 16; ret; 1: brk 1
  check: ret
  check_thunk: adrp x16, __guard_check_icall_fptr; ldr x16, [x16, :lo12:__guard_check_icall_fptr]; br x16
  veneer: adrp x16, process; add x16, x16, :lo12:process; br x16
  process: ldr x8, [x18, 96]; ldr w0, [x8, 188]; ret
  pushed: stp x19, x30, [sp, -16]!; bl push_cookie
    mov x15, x1; bl check_thunk; blr x15; bl veneer
    bl pop_cookie; ldp x19, x30, [sp], 16; ret
  chained: sub sp, sp, 16; cbz x0, 1f
  saves: str x30, [sp]; bl process; ldr x30, [sp]
  1: add sp, sp, 16; ret
  early: cbz x0, 1f
  late: str x30, [sp, -16]!; bl process; ldr x30, [sp], 16
  1: ret
  .section .pdata, "dr"
  .long chained@IMGREL, first@IMGREL, saves@IMGREL, second@IMGREL, late@IMGREL, third@IMGREL
  .section .xdata, "dr"
  .p2align 2
  first: .long 0x08000002; .byte 0x01, 0xe4, 0, 0
  second: .long 0x08000005; .byte 0xd2, 0xc0, 0xe5, 0xe4
  third: .long 0x08000003; .byte 0xd5, 0x61, 0xe5, 0xe4
  .data
  .p2align 3
  __security_cookie: .quad 0x2b992ddfa232
  .section .rdata, "dr"
  .p2align 3
  __guard_check_icall_fptr: .quad check
  _load_config_used: .long 256; .fill 84; .quad __security_cookie; .fill 16; .quad __guard_check_icall_fptr; .fill 136
`;

describe("MSVC's plumbing on ARM64", () => {
  const exported = ["chained", "early", "process", "pushed"];
  const source = `${SOURCE.replace(/int start.*/, "")} int start(void) { return 0; }`;
  const path = buildForMsvc({ "a.c": source, "runtime.s": ARM64 }, "a.exe", {
    machine: "aarch64",
    flags: ["-O2", "-fstack-protector-strong", "-Xclang", "-cfguard"],
    linkerFlags: exported.map((name) => `/export:${name}`),
  });
  const warnings = [];
  const { model } = Project.analyzeSync(path, { debugInfo: false, warn: (text) => warnings.push(text) });
  const decompile = (name) => model.functions.named(name).decompile().text;

  test("a probe, a cookie and a guarded call leave no trace", () => {
    const text = decompile("guarded");
    expect(text).toMatch(/return .*a1\)?\(.*\) \+ a2;/);
    expect(text).not.toMatch(/cookie|sub_|alloca|guard_|unset/);
  });

  test("nor do a pushed cookie, a check through a thunk, and a linker's jump", () => {
    const text = decompile("pushed");
    expect(text).toMatch(/a2\)?\(.*process\(/s);
    expect(text).not.toMatch(/cookie|sub_|guard_|unset/);
  });

  test("x18 is the thread pointer", () => expect(decompile("process")).toContain("thread_pointer()"));

  test.each(["chained", "early"])("%s is one function, though an unwind entry starts within it", (name) =>
    expect(decompile(name)).toContain("process()"),
  );

  test("every function lifts", () => {
    model.decompile();
    expect(warnings).toEqual([]);
  });
});
