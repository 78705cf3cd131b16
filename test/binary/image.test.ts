// Nothing after `Image` may need ELF, so these tests use a format of their own.
import { expect, test } from "vitest";
import { Binary } from "../../generated/typescript/model.ts";
import { Image } from "../../src/binary/image.ts";
import { importSteps } from "../../src/debug/steps.ts";
import { decompileFunction } from "../../src/decompile/index.ts";
import { discoverySteps } from "../../src/discover/steps.ts";
import { Program } from "../../src/machine/program.ts";
import { platformOf } from "../../src/platforms/registry.ts";
import { requireRecompilable } from "../../src/recompile/index.ts";

const [CODE, DATA] = [0x1000, 0x2000];
const [SLOT, SEALED, TEXT, VARIABLE] = [DATA, DATA + 8, CODE + 0x20, DATA + 24];
const PUTS = { name: "puts", address: 0, size: 0, type: "function", binding: "global", isDefined: false };

const segment = (address, offset, isWritable) => ({
  ...{ address, offset, memorySize: 0x40, fileSize: 0x40, alignment: 1 },
  ...{ isReadable: true, isWritable, isExecutable: !isWritable },
});
const pointer = (address, target, rest) => ({ address, size: 8, kind: "pointer", target, ...rest });

class FlatImage extends Image {
  format = "Flat";
  architecture = "x86_64";
  defaultAbi = "SystemV_x86_64";
  encoding = { isBigEndian: false, pointerSize: 8, addressBias: 0 };
  isPositionIndependent = true;
  segments = [segment(CODE, 0, false), segment(DATA, 0x40, true)];
  sections = [
    { address: CODE, size: 13, alignment: 1, role: "code" },
    { address: TEXT, size: 13, alignment: 1, role: "data" },
  ];
  sealed = [{ start: SEALED, end: VARIABLE }];
  symbols = [];
  dynamicSymbols = [PUTS];
  neededLibraries = [];
  fixups = [
    pointer(SLOT, { importName: "puts", offset: 0 }, { symbol: PUTS, slotFor: "call" }),
    pointer(SEALED, { address: TEXT }),
    pointer(VARIABLE, { address: DATA }),
  ];
  roots = [{ address: CODE, kind: "constructor", name: "greet" }];
  frames = [];
  isBuiltBy = () => false;
  findDebugFile = () => undefined;
}

const bytes = Buffer.alloc(0x80);
// mov rdi, [rip + SEALED]; jmp [rip + SLOT]
bytes.write("488b3d01100000ff25f30f0000", "hex");
bytes.write("hello, world", TEXT - CODE);
bytes.writeUInt32LE(7, 0x40 + 16);
const image = new FlatImage(bytes, "flat");

test("what the loader and the program may change follows from fixups and sealed memory", () => {
  expect([SLOT, SEALED, VARIABLE].map((place) => image.pointerAt(place))).toEqual([undefined, TEXT, DATA]);
  expect([SLOT, SEALED, VARIABLE].map((place) => image.constantPointerAt(place))).toEqual([
    { importName: "puts", offset: 0 },
    { address: TEXT },
    undefined,
  ]);
  expect([12, 14, 16, 22].map((offset) => image.readConstant(DATA + offset, 4))).toEqual([
    undefined,
    undefined,
    7n,
    undefined,
  ]);
});

test("an image of another format is imported, traced and decompiled, but not recompiled", () => {
  const platform = platformOf(image);
  const model = new Binary();
  const options = { debugInfo: true, debugDirectories: [], warn: (text) => expect.fail(text) };
  const steps = [...importSteps(platform, options), ...discoverySteps(platform, options)];
  for (const step of steps) step.run(model);
  expect([steps[0].name, model.verify()]).toEqual(["import-flat", []]);
  expect(decompileFunction(new Program(model, platform), CODE).text).toMatch(
    /greet\(void\).*puts\(.*"hello, world"\)/s,
  );
  expect(() => requireRecompilable(platform)).toThrow("Flat files cannot be linked again");
});
