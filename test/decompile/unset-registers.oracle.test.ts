// Reads of registers that no signature gives a value are spelled out, and harmless ones are not.
import { expect, test } from "vitest";
import { decompileFunction } from "../../src/decompile/index.ts";
import { attemptOsteon, compile, osteon, scratch } from "../support/programs.ts";
import { programOf } from "./support.ts";

const NEEDED = {
  plus_rbx: ["rbx", "lea rax, [rdi + rbx]; ret"],
  saves: ["r12", "mov [rdi], r12; ret"],
  counts: ["r11", "1: mov byte ptr [rdi + r11], 0; inc r11; cmp r11, rsi; jne 1b; ret"],
  carry: ["flags", "setc al; movzx eax, al; ret"],
  passes: ["rbx", "mov rdi, rbx; jmp puts@plt"],
  clobbered: ["rcx", "push rax; call getpid@plt; pop rsi; add eax, ecx; ret"],
  second_result: ["rdx", "push rax; call getpid@plt; pop rsi; add eax, edx; ret"],
  left_for_library: ["rdi", "push rax; call getpid@plt; call puts@plt; pop rcx; ret"],
  far_argument: ["stack", "mov rax, [rsp + 100000]; add rax, 1; ret"],
  scales: ["xmm9", "mulsd xmm0, xmm9; movsd [rdi], xmm0; ret"],
};

const HARMLESS = {
  upper_bytes: "cmp edi, 1; sete al; cmp esi, 2; sete r11b; or eax, r11d; and eax, 1; ret",
  one_path: "test edi, edi; je 1f; mov r11d, [rsi]; 1: cmp edi, 5; jle 2f; add [rsi], r11d; 2: ret",
  chosen: "test edi, edi; cmovne r11d, edx; cmp edi, 5; jle 2f; add [rsi], r11d; 2: ret",
  spilled: "sub rsp, 24; mov [rsp], r11d; mov rdi, rsp; call puts@plt; add rsp, 24; ret",
  borrow: "cmp edi, esi; sbb eax, eax; ret",
  all_ones: "or eax, -1; ret",
  converts: "cvtsi2sd xmm9, edi; movsd [rsi], xmm9; ret",
  system_call: "mov eax, 39; syscall; ret",
  first_if: "xor eax, eax; test edi, edi; cmovne eax, esi; ret",
  ignored: "push rax; call getpid@plt; xor edi, edi; call first_if; pop rcx; ret",
};

const SPLIT = `.cfi_startproc; xor r11d, r11d
  test edi, edi; je 1f; mov r11d, 7; 1: lea eax, [r11 + 1]; ret; .cfi_endproc`;

function assemble() {
  const bodies = [
    ...Object.entries(NEEDED).map(([name, [, body]]) => [name, body]),
    ...Object.entries(HARMLESS),
    ["whole", SPLIT],
    ["main", "push rax; call plus_rbx; pop rcx; ret"],
  ];
  const text = bodies.map(([name, body]) => `.globl ${name}; .type ${name}, @function; ${name}: ${body}`);
  const source = [".intel_syntax noprefix", ...text, ".att_syntax"].join("\n");
  return compile(`__asm__(${JSON.stringify(source)});`);
}

const binary = assemble();
const program = programOf(binary);
const addressOf = (name) => Number(program.model.functions.named(name).address);

test.each(Object.entries(NEEDED))("%s needs a register", (name, [register]) => {
  const { text, warnings } = decompileFunction(program, addressOf(name));
  expect(text).toContain(`osteon_unset_${register}_`);
  expect(warnings).toEqual([expect.stringMatching(`^${name} reads .*: ${register} at 0x`)]);
});

test.each(Object.keys(HARMLESS))("%s needs none", (name) => {
  const { text, warnings } = decompileFunction(program, addressOf(name));
  expect(text).not.toContain("unset");
  expect(warnings).toEqual([]);
});

test("what has no value is not printed as a number", () => {
  const { text } = decompileFunction(program, addressOf("ignored"));
  expect(text).toContain("first_if(0, UNDEF)");
});

test("one path is enough in a function that the user defines inside another", () => {
  const project = `${scratch()}/project.osteon`;
  osteon(["analyze", binary, "-o", project]);
  osteon(["edit", project, "define", `0x${(addressOf("whole") + 3).toString(16)}`, "rest"]);
  const { stdout, stderr } = attemptOsteon(["decompile", project, "rest"]);
  expect(stdout).toContain("osteon_unset_r11_");
  expect(stderr).toContain("r11 at 0x");
});

test("such a program is not recompiled", () => {
  expect(attemptOsteon(["artifact", "recompilable", binary]).stderr).toContain("it reads rbx");
});
