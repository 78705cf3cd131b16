import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ElfFile } from "../../src/binary/elf/elf-file.ts";
import { InputError } from "../../src/support/errors.ts";
import { EXAMPLE } from "../debug/support.ts";

const patched = (offset, value) => readFileSync(EXAMPLE).fill(value, offset, offset + 1);

test.each([
  [Buffer.from("MZ\x90\0", "latin1"), "x: a PE file; Osteon reads ELF"],
  [Buffer.from("cffaedfe07000001", "hex"), "x: a Mach-O file; Osteon reads ELF"],
  [Buffer.from("#!/bin/sh\n"), "x: a script; Osteon reads ELF"],
  [Buffer.from("some text"), "x: not an ELF file"],
  [Buffer.alloc(0), "x: the file is empty"],
  [patched(16, 1), "x: a relocatable file; Osteon reads linked executables and shared libraries"],
  [patched(16, 4), "x: a core dump; Osteon reads linked executables and shared libraries"],
  [patched(4, 7), "x: the ELF header is damaged: unknown class 7"],
  [readFileSync(EXAMPLE).subarray(0, 40), "x: the ELF header is damaged: it is cut short"],
])("refuses what it cannot read, by name (%#)", (bytes, message) => {
  expect(() => new ElfFile(bytes, "x")).toThrow(new InputError(message));
});

test("a file that is cut short keeps what is left, with warnings", () => {
  const elf = new ElfFile(readFileSync(EXAMPLE).subarray(0, 0x1200), "x");
  expect(elf.warnings).toContain("x: the file is cut short, within the segment at 0x1000");
  expect(elf.bytesAt(0x1000).length).toBe(0x200);
  expect(elf.sections).toEqual([]);
});

test("symbols that all name the tail of one endless string are refused", () => {
  const bytes = readFileSync(EXAMPLE);
  const { offset, size } = new ElfFile(bytes, "x").section(".strtab");
  const elf = new ElfFile(bytes.fill("x", offset, offset + size), "x");
  const table = elf.section(".symtab");
  for (let index = 0; index < table.size / 24; index++) bytes.writeUInt32LE(index, table.offset + 24 * index);
  expect([elf.symbols, elf.warnings]).toEqual([[], [expect.stringContaining("the symbol table is damaged")]]);
});

test("memory reads stop where the file's bytes do", () => {
  const elf = new ElfFile(readFileSync(EXAMPLE), "x");
  const bss = elf.section(".bss");
  expect(elf.segmentAt(bss.address).isWritable).toBe(true);
  expect([elf.bytesAt(bss.address + 8).length, elf.bytesAt(0x100000).length]).toEqual([0, 0]);
  expect(elf.initArray).toEqual([elf.symbols.find(({ name }) => name === "frame_dummy").address]);
});
