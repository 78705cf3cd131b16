import { beforeAll, describe, expect, test } from "vitest";
import { buildRust, discover, listedTexts, literalsIn } from "../../bench/go-and-rust/measures.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, osteon, run, scratch } from "../support/programs.ts";

const fixture = (name) => packagePath("test/runtime/fixtures", name);

test("each literal is listed, and no part of one", () => {
  const source = fixture("literals.rs");
  const listed = listedTexts(discover(buildRust(source, scratch())));
  expect(literalsIn(source).filter((text) => !listed.includes(text))).toEqual([]);
  expect(listed).not.toContain("a much longer co");
});

describe("the C of a stripped program", () => {
  let c = "";
  let own = "";
  beforeAll(() => {
    const cwd = scratch();
    osteon(["analyze", buildRust(fixture("words.rs"), cwd, "-Cprefer-dynamic")], { cwd });
    c = osteon(["decompile", "rust.osteon"], { cwd });
    own = c.match(/^\/\* Its panics name [^\n]*words\.rs \*\/$.*?^\}/gms).join("\n");
  });

  test("compiles", () => {
    run("gcc", ["-fsyntax-only", "-w", "-xc", "-"], { input: c });
  });

  test("returns a string in two registers", () => {
    expect(own).toMatch(/return \(\w+\)\{ (\(\w+\))?"many things", 11 \};/);
  });

  test("shows empty vectors, and takes no length of a literal for a pointer", () => {
    expect(c).toContain("= DANGLING(8);");
    expect(c.match(/", \(\w+ \*+\)\d+\b/g)).toBeNull();
  });
});

test("a large frame is read past the probe that older versions call", () => {
  const source = `
    const char mark[] = "library/core/src/";
    __asm__(".text; probe: ret; .globl large; .type large, @function; large: .cfi_startproc;"
      "mov $0x2008, %eax; call probe; sub %rax, %rsp; mov %rsp, %rdi; call puts@PLT; add $0x2008, %rsp; ret; .cfi_endproc");`;
  const c = osteon(["decompile", compile(source, { flags: ["-shared", "-s"] }), "large"], { cwd: scratch() });
  expect(c).toMatch(/large\(void\) \{\n[^(]*\n +(return )?puts\(/);
});
