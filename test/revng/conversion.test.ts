import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Binary } from "../../generated/typescript/model.ts";
import { fromRevng } from "../../src/revng/from-revng.ts";
import { toRevng } from "../../src/revng/to-revng.ts";

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.yml`, import.meta.url), "utf8");
const THEIRS = fixture("version-10");
const names = (list) => list.map(({ name }) => name);

test("a rev.ng model keeps its meaning, and what is lost is named", () => {
  const { model, losses } = fromRevng(THEIRS, "m.yml");
  expect(model.verify()).toEqual([]);
  const [fn] = model.functions;
  expect(names(fn.prototype.definition.arguments)).toEqual(["first", "second", "third"]);
  expect(names(fn.prototype.definition.returnType.definition.fields)).toEqual(["quotient", "remainder"]);
  expect([fn.stackFrameType.definition.name, fn.comments[0].body]).toEqual(["frame", "first\nsecond"]);
  expect(model.globalAt(0x4020).type.definition.entries.map((entry) => entry.toData())).toEqual([
    { Value: -1, Name: "broken", Aliases: ["failed"] },
  ]);
  expect([model.binaries[0].name, model.segments[0].relocations[0].addend]).toEqual(["app", -4n]);
  expect(losses).toEqual([
    "Binary.OperatingSystem is dropped: Osteon has no such field",
    "RawFunctionDefinition.PreservedRegisters is dropped: Osteon finds it in the code",
    "a RawFunctionDefinition became a C prototype, with its registers only in comments",
    "a definition that shared its ID with another got a new one",
    "the attribute AlwaysInline is dropped",
  ]);
});

test("version 7 reads as version 10 does", () => {
  const older = THEIRS.replace("Version: 10", "Version: 7")
    .replace(/StackFrame:\s+Type:/, "StackFrameType:")
    .replace("CanonicalPath: /opt/demo/", "Name: ");
  expect(fromRevng(older, "m.yml").model.equals(fromRevng(THEIRS, "m.yml").model)).toBe(true);
});

test("version 14 reads as version 10 does", () => {
  const withFloat = THEIRS.replace("r8_x86_64", "xmm0_x86_64");
  const newer = withFloat
    .replace("Version: 10", "Version: 14\nAddressSpaces: [{ Index: 0, IsPositionIndependent: false }]")
    .replace("xmm0", "zmm0")
    .replace("Type: WriteAbsoluteAddress64", "Type: Absolute, Size: 8")
    .replace("Name: frame,", "Name: frame, IsSingleton: true,");
  const [old, fresh] = [withFloat, newer].map((text) => fromRevng(text, "m.yml"));
  expect([fresh.model.toYaml(), fresh.losses]).toEqual([old.model.toYaml(), old.losses]);
  expect(names(fresh.model.functions[0].prototype.definition.arguments)).toEqual([
    "first",
    "second",
    "third",
  ]);
});

test("the conventions and relocations of version 14 become the nearest of ours", () => {
  const { model, losses } = fromRevng(
    `Version: 14
Architecture: arm
DefaultABI: AAPCS_hardfloat
ImportedDynamicFunctions:
  - Name: f
    Relocations:
      - { Address: "0x10:Generic32", Type: PCRelative, Size: 4 }
      - { Address: "0x20:Generic32", Type: Absolute, Size: 2 }
TypeDefinitions:
  - { ID: 1, Kind: CABIFunctionDefinition, ABI: AAPCS_softfloat }
  - { ID: 2, Kind: CABIFunctionDefinition, ABI: Microsoft_x86_64 }`,
    "m.yml",
  );
  expect([model.defaultAbi, ...model.typeDefinitions.map(({ abi }) => abi)]).toEqual([
    "AAPCS",
    "Other",
    "Microsoft_x86_64",
  ]);
  expect(model.importedDynamicFunctions[0].relocations.map(({ type }) => type)).toEqual([
    "WriteRelativeAddress32",
  ]);
  expect(losses).toEqual([
    "a relocation of other than 4 or 8 bytes is dropped",
    "the ABI AAPCS_softfloat became Other",
  ]);
});

test.each(["IsSingleton", "CanContainCode"])("a section, marked %s, holds variables and is none", (mark) => {
  const struct = (id) => `{ Kind: DefinedType, Definition: /TypeDefinitions/${id}-StructDefinition }`;
  const { model } = fromRevng(
    `Architecture: x86_64
Segments: [{ StartAddress: "0x1000:Generic64", VirtualSize: 64, Type: ${struct(1)} }]
TypeDefinitions:
  - { ID: 1, Kind: StructDefinition, Size: 64, Fields: [{ Offset: 16, Name: data, Type: ${struct(2)} }] }
  - { ID: 2, Kind: StructDefinition, Size: 32, ${mark}: true, Fields: [{ Offset: 8, Name: origin, Type: ${struct(3)} }] }
  - { ID: 3, Kind: StructDefinition, Size: 8 }`,
    "m.yml",
  );
  expect(model.globalVariables.map(({ address, name }) => `${address} ${name}`)).toEqual([
    "0x1018:Generic64 origin",
  ]);
});

test("no prototype passes an array, or returns a bare pointer to one", () => {
  const ours = Binary.fromYaml(`Architecture: x86_64
TypeDefinitions:
  - ID: 1
    Kind: CABIFunctionDefinition
    ABI: SystemV_x86_64
    ReturnType:
      Kind: PointerType
      PointerSize: 8
      PointeeType: { Kind: ArrayType, ElementCount: 4, ElementType: { Kind: PrimitiveType, PrimitiveKind: Signed, Size: 4 } }
    Arguments: [{ Index: 0, Type: { Kind: PrimitiveType, PrimitiveKind: Complex, Size: 32 } }]`);
  const { model } = fromRevng(toRevng(ours).text, "m.yml");
  const { returnType, arguments: passed } = model.definition(1n);
  expect(model.verify()).toEqual([]);
  expect(
    [returnType.pointeeType, passed[0].type].map(({ definition }) => [
      definition.kind,
      definition.byteSize(),
    ]),
  ).toEqual([
    ["TypedefDefinition", 16n],
    ["StructDefinition", 32n],
  ]);
});

test("a mistake is reported at its line, and an unknown version is refused", () => {
  expect(() => fromRevng(THEIRS.replace("Size: 16", "Size: big"), "m.yml")).toThrow(
    /^m.yml:37:\d+: \/TypeDefinitions\/2-Struct/,
  );
  expect(() => fromRevng("Version: 15", "m.yml")).toThrow("m.yml:1:1: /Version: this is rev.ng's version 15");
});

test("our model is made to keep rev.ng's rules, and what is lost is named", () => {
  const { text, losses } = toRevng(Binary.fromYaml(fixture("ours")));
  const { model, losses: lostOnReturn } = fromRevng(text, "m.yml");
  expect([model.verify(), lostOnReturn]).toEqual([[], []]);
  expect(names(model.functions)).toEqual(["no", "no_"]);
  expect(names(model.typeDefinitions.named("packet").fields)).toEqual(["packet_"]);
  expect(model.definition(2n).entries.map(({ value }) => value)).toEqual([-1n, 1n]);
  expect([model.definition(3n).returnType, model.globalAt(0x1080).type.byteSize()]).toEqual([undefined, 4n]);
  for (const lost of [
    "IsVariadic",
    "BitFields",
    "Origin",
    "suffix",
    "takes no room",
    "a variable",
    "Char became Signed",
  ])
    expect(losses.join("\n")).toContain(lost);
  expect(() => toRevng(new Binary({ architecture: "riscv64" }))).toThrow(
    "rev.ng has no architecture riscv64",
  );
});
