import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Segment } from "../../generated/typescript/project-model.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/index.ts";

const EXAMPLE = "examples/inventory-stripped";
const RAW = { raw: true, arch: "x86_64", jobs: 1 };
const folder = mkdtempSync(join(tmpdir(), "osteon-raw-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

const entriesOf = ({ model }) => model.functions.map(({ entry }) => BigInt(entry.split(":")[0]));

test.each([0n, 0xffff_8000_0000_0000n])(
  "a program's code, cut out and moved by %s, has the same functions",
  (shift) => {
    const { image } = openPlatform(EXAMPLE);
    const { address, size } = image.file.section(".text");
    const wanted = entriesOf(Project.analyzeSync(EXAMPLE, { jobs: 1 })).filter(
      (entry) => entry >= address && entry < address + size,
    );
    const project = Project.analyzeSync(saved("text", image.bytesAt(address, size)), {
      ...RAW,
      base: BigInt(address) + shift,
    });
    expect(entriesOf(project)).toEqual(wanted.map((entry) => entry + shift));
  },
);

test("segments that the user edits decide what is constant, and last", () => {
  // mov eax, [rip+2]; ret; int3; .long 77
  const path = saved("load", Buffer.from("8b0502000000c3cc4d000000", "hex"));
  const output = join(folder, "load.osteon");
  const project = Project.analyzeSync(path, { ...RAW, base: "0x80000", entries: [0x80000], output });
  expect(project.model.entryPoint).toBe("0x80000:Code_x86_64");
  expect(project.getArtifact("decompile").text).toContain("return data_80008;");

  const part = (offset, size, isExecutable) =>
    new Segment({
      startAddress: `0x8000${offset}:Generic64`,
      virtualSize: size,
      startOffset: offset,
      fileSize: size,
      isReadable: true,
      isExecutable,
    });
  project.model.segments = [part(0n, 8n, true), part(8n, 4n, false)];
  project.model.commit();
  const again = Project.analyzeSync(output, { jobs: 1 });
  expect(again.model.segments.length).toBe(2);
  expect(again.getArtifact("decompile").text).toMatch(/return (77|'M');/);
});

test.each([
  [{ raw: true }, "a raw image needs --arch"],
  [{ ...RAW, base: "080000" }, "base must be an address"],
  [{ ...RAW, base: -1 }, "base must be an address"],
  [{ ...RAW, base: "0xffffffffffffffff" }, "impossible address"],
  [{ ...RAW, base: 0x10_0000, entries: [16] }, "the entry 0x10 is outside the image"],
  [{ base: 0x1000 }, "add --raw"],
])("refuses options that do not fit (%#)", (options, message) => {
  expect(() => Project.analyzeSync(EXAMPLE, options)).toThrow(message);
});

test("the cases of a switch with no frame and no table are no functions", () => {
  const code = [
    // cmp edi, 2; ja 0x20; lea rdx, [rip+0x10000]; mov edi, edi; movsxd rax, [rdx+4*rdi]; add rax, rdx; jmp rax
    "83ff02771b488d150000010089ff486304ba4801d0ffe0".padEnd(64, "90"),
    // Three leaves, each `mov eax, N; ret`, and then `push rbx; call 0; pop rbx; ret`.
    ...[1, 2, 3].map((result) => `b80${result}000000c3`.padEnd(32, "90")),
    "53e8aaffffff5bc3",
  ];
  const path = saved("switch", Buffer.from(code.join(""), "hex"));
  expect(entriesOf(Project.analyzeSync(path, { ...RAW, base: "0x80000" }))).toEqual([0x80000n, 0x80050n]);
});
