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

test("a mistake is reported at its line, and an unknown version is refused", () => {
  expect(() => fromRevng(THEIRS.replace("Size: 16", "Size: big"), "m.yml")).toThrow(
    /^m.yml:37:\d+: \/TypeDefinitions\/2-Struct/,
  );
  expect(() => fromRevng("Version: 11", "m.yml")).toThrow("m.yml:1:1: /Version: this is rev.ng's version 11");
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
