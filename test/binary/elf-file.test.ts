import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openPlatform } from "../../src/platforms/registry.ts";
import { InputError } from "../../src/support/errors.ts";
import { EXAMPLE } from "../debug/support.ts";

const open = (bytes) => openPlatform("x", bytes).image;
const patched = (offset, value) => readFileSync(EXAMPLE).fill(value, offset, offset + 1);

test.each([
  [Buffer.from("MZ\x90\0", "latin1"), "x: the PE header is damaged: it is cut short, or points past its end"],
  [Buffer.from("#!/bin/sh\n"), "x: a script; Osteon reads ELF, Mach-O or PE"],
  [Buffer.from("some text"), "x: not an ELF, Mach-O or PE file"],
  [Buffer.alloc(0), "x: the file is empty"],
  [patched(16, 9), "x: an ELF file of type 9; Osteon reads executables, shared libraries and objects"],
  [patched(16, 4), "x: a core dump; Osteon reads executables, shared libraries and objects"],
  [patched(4, 7), "x: the ELF header is damaged: unknown class 7"],
  [readFileSync(EXAMPLE).subarray(0, 40), "x: the ELF header is damaged: it is cut short"],
])("refuses what it cannot read, by name (%#)", (bytes, message) => {
  expect(() => open(bytes)).toThrow(new InputError(message));
});

test("a file that is cut short keeps what is left, with warnings", () => {
  const image = open(readFileSync(EXAMPLE).subarray(0, 0x1200));
  expect(image.warnings).toContain("x: the file is cut short, within the segment at 0x1000");
  expect(image.bytesAt(0x1000).length).toBe(0x200);
  expect(image.sections).toEqual([]);
});

test("symbols that all name the tail of one endless string are refused", () => {
  const bytes = readFileSync(EXAMPLE);
  const { offset, size } = open(bytes).file.section(".strtab");
  const image = open(bytes.fill("x", offset, offset + size));
  const table = image.file.section(".symtab");
  for (let index = 0; index < table.size / 24; index++) bytes.writeUInt32LE(index, table.offset + 24 * index);
  expect([image.symbols, image.warnings]).toEqual([
    [],
    [expect.stringContaining("the symbol table is damaged")],
  ]);
});

test("memory reads stop where the file's bytes do", () => {
  const image = open(readFileSync(EXAMPLE));
  const bss = image.file.section(".bss");
  expect(image.segmentAt(bss.address).isWritable).toBe(true);
  expect([image.bytesAt(bss.address + 8).length, image.bytesAt(0x100000).length]).toEqual([0, 0]);
  const addressOf = (wanted) => image.symbols.find(({ name }) => name === wanted).address;
  expect(image.roots.map(({ kind, address }) => [kind, address])).toEqual([
    ["entry", addressOf("_start")],
    ["constructor", addressOf("_init")],
    ["constructor", addressOf("frame_dummy")],
    ["destructor", addressOf("__do_global_dtors_aux")],
    ["destructor", addressOf("_fini")],
  ]);
});
