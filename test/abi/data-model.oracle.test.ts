import { expect, test } from "vitest";
import { Binary } from "../../generated/typescript/model.ts";
import { alignmentOf } from "../../src/abi/alignment.ts";
import { declare } from "../../src/c/declare/index.ts";
import { attempt } from "../support/programs.ts";

const TARGETS = [
  ["x86", 4, "i386-linux-gnu"],
  ["x86_64", 8, "x86_64-linux-gnu"],
  ["arm", 4, "arm-linux-gnueabihf"],
  ["aarch64", 8, "aarch64-linux-gnu"],
  ["mips", 4, "mips-linux-gnu"],
  ["mips64", 8, "mips64-linux-gnuabi64"],
  ["systemz", 8, "s390x-linux-gnu"],
  ["ppc", 4, "powerpc-linux-gnu"],
  ["ppc64", 8, "powerpc64-linux-gnu"],
  ["riscv32", 4, "riscv32-linux-gnu"],
  ["riscv64", 8, "riscv64-linux-gnu"],
];

/** The size of each struct shows one decision of the data model. */
const MEMBERS = [
  "void *p;",
  "long l;",
  "long long l;",
  "double d;",
  "long double d;",
  "size_t s;",
  "__builtin_va_list list;",
  "char sign['\\xff' < 0 ? 1 : 2];",
  "char sign[(char)-1 < 0 ? 1 : 2];",
  "char sign[(wchar_t)-1 < 0 ? 1 : 2];",
  "char suffix[-1L < 1U ? 1 : 2];",
  "int word __attribute__((mode(word)));",
  "int : 3;",
  "char bits : 3; int more : 5;",
];

test.each(TARGETS)("declarations for %s are laid out as clang does", (architecture, pointerSize, target) => {
  const structs = MEMBERS.map((member, index) => `struct s${index} { char first; ${member} };\n`).join("");
  const model = new Binary({ architecture, pointerSize });
  declare(model, structs);
  const assertions = MEMBERS.map((member, index) => {
    const struct = model.typeDefinitions.named(`s${index}`);
    const holds = `sizeof(struct s${index}) == ${struct.byteSize()} && _Alignof(struct s${index}) == ${alignmentOf(struct, model)}`;
    return `_Static_assert(${holds}, ${JSON.stringify(member)});\n`;
  });
  const input = `#include <stddef.h>\n${structs}${assertions.join("")}`;
  const flags = [`--target=${target}`, "-ffreestanding", "-fsyntax-only", "-w", "-xc", "-"];
  expect(attempt("clang", flags, { input }).stderr).toBe("");
});
