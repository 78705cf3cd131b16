// Shapes that compilers produce too rarely to be had from C on demand.
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, scratch } from "../support/programs.ts";
import { discover, show } from "./support.ts";

/** Makes a library of functions, each given as instructions that semicolons separate. `main` alone is exported. */
function assemble(functions) {
  const lines = Object.entries(functions).map(
    ([name, code]) => `.type ${name}, @function; ${name}: .cfi_startproc; ${code}; .cfi_endproc`,
  );
  const cwd = scratch({ "code.s": [".intel_syntax noprefix", ".globl main", ...lines, ""].join("\n") });
  run("gcc", ["-shared", "-nostdlib", "code.s", "-o", "code.so"], { cwd });
  return discover(join(cwd, "code.so")).model.functions;
}

test("notes a register that is kept across a call only round a loop", () => {
  const functions = assemble({
    leaf: "mov eax, 1; ret",
    main: "mov r11d, 5; 1: add r11d, esi; js 2f; call leaf; jmp 1b; 2: ret",
  });
  expect(functions.named("leaf").signature.preservedRegisters).toEqual(["rsi", "r11"]);
});

test("lets a call of error return if any path passes a status of zero", () => {
  const main = assemble({
    main: "push rbx; test edi, edi; je 2f; mov edi, 1; 1: call error@plt; pop rbx; ret; 2: xor edi, edi; jmp 1b",
  }).named("main");
  expect([...main.attributes, ...main.callSites.at(0).attributes]).toEqual([]);
});

test("takes neither alignment pushes nor flags in low bytes for arguments", () => {
  const functions = assemble({
    aligned: "push rcx; call getpid@plt; pop rdx; ret",
    flags: "test edi, edi; setne cl; cmp edi, 9; setl al; and eax, ecx; movzx eax, al; ret",
    main: "push rax; call aligned; mov edi, eax; call flags; pop rcx; ret",
  });
  expect(["aligned", "flags"].map((name) => show(functions.named(name).signature))).toEqual([
    "-> rax:4",
    "rdi:4 -> rax:4",
  ]);
});

test("hands stack arguments on through an indirect tail call", () => {
  const registers = ["esi", "edx", "ecx", "r8d", "r9d"].map((register) => `mov ${register}, 1`).join("; ");
  const functions = assemble({
    forward: "jmp [rdi]",
    main: `sub rsp, 8; push 8; push 7; ${registers}; call forward; add rsp, 24; ret`,
  });
  expect(functions.named("forward").callSites.at(0).signature.arguments.slice(6)).toEqual([
    "stack+0:8",
    "stack+8:8",
  ]);
});

test("calls the function that a register always holds by that function's signature", () => {
  const main = assemble({
    main: ".type sqrt, @function; push rbx; mov rbx, [rip + sqrt@GOTPCREL]; call rbx; call rbx; pop rbx; ret",
  }).named("main");
  expect(main.callSites.map(({ signature }) => show(signature))).toEqual(Array(2).fill("xmm0:8 -> xmm0:8"));
});

test("follows a jump past a lock prefix", () => {
  const main = assemble({ main: "test esi, esi; je 1f; lock; 1: inc dword ptr [rdi]; ret" }).named("main");
  expect(main.codeRanges.map(({ size }) => size)).toEqual([8]);
  expect(show(main.signature)).toBe("rdi:8 rsi:4 ->");
});

test("gives up on functions that share too much code, and on no others", () => {
  const sharing = Array.from({ length: 400 }, (_, index) => [
    `shares${index}`,
    "test edi, edi; jne .Lshared; ret",
  ]);
  const functions = assemble({
    host: "nop; .Lshared: .rept 20000; cld; .endr; ret",
    ...Object.fromEntries(sharing),
    main: "lea eax, [rdi + 1]; ret",
  });
  expect(new Set(functions.map(({ failure }) => failure))).toEqual(
    new Set(["", "its control flow takes too much work to follow"]),
  );
  expect(show(functions.named("main").signature)).toBe("rdi:4 -> rax:4");
});

test.each([
  ["past a hole", "push 2; push 3; sub rsp, 8; push 1", 4],
  ["through a copy of the stack pointer", "sub rsp, 32; mov rax, rsp; mov [rax + 8], rsi; mov [rax], rsi", 2],
  ["by a block copy", "sub rsp, 32; mov rdi, rsp; mov ecx, 4; rep movsq", 4],
])("finds stack arguments that are put %s", (_, preparation, words) => {
  const main = assemble({
    main: `push rbx; mov rbx, rdi; ${preparation}; call rbx; add rsp, 32; pop rbx; ret`,
  }).named("main");
  const onStack = main.callSites.at(0).signature.arguments.filter((place) => place.startsWith("stack"));
  expect(onStack).toEqual(Array.from({ length: words }, (_, word) => `stack+${8 * word}:8`));
});

test("gives a function the pair of results that an indirect call takes", () => {
  const functions = assemble({
    pair: "lea rdx, [rdi + 1]; lea rax, [rdx + rdx]; ret",
    main: "push rbx; lea rax, [rip + pair]; mov [rsi], rax; call [rdi]; add rax, rdx; pop rbx; ret",
  });
  expect(show(functions.named("pair").signature)).toBe("rdi:8 -> rax:8 rdx:8");
});

test("does not take a word that was pushed far up the stack for an argument", () => {
  const functions = assemble({
    leaf: "lea rax, [rsp + 8]; ret",
    main: "push rdi; push rsi; mov eax, 0x100000; lea rsp, [rsp - 0x100000]; call leaf; ud2",
  });
  expect(
    functions.named("leaf").signature.arguments.filter((place) => place.startsWith("stack")),
  ).toHaveLength(1);
});
