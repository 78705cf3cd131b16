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
