import { expect, test } from "vitest";
import { BitField, StructDefinition } from "../../../generated/typescript/model.ts";
import { primitive } from "../../../mixins/base/types.ts";
import { run, scratch } from "../../support/programs.ts";
import { headerOf, modelOf, seededRandom } from "../support.ts";

const WINDOWS = { architecture: "x86_64", pointerSize: 8, defaultAbi: "Microsoft_x86_64" };
const TYPES = [
  ["unsigned char", 8],
  ["short", 16],
  ["unsigned", 32],
  ["long long", 64],
];

/** Where clang puts each named member of each struct, by Microsoft's rules. */
function layoutsIn(text) {
  const uses = Array.from(text.matchAll(/\b(s\d+) \{/g), ([, name]) => `struct ${name} used_${name};`);
  const cwd = scratch({ "a.c": `${text}\n${uses.join("\n")}` });
  const flags = [
    "--target=x86_64-pc-windows-msvc",
    "-ffreestanding",
    "-w",
    "-Xclang",
    "-fdump-record-layouts",
    "-S",
    "-o",
    "a.s",
  ];
  const records = run("clang", [...flags, "a.c"], { cwd }).split("*** Dumping AST Record Layout");
  return Object.fromEntries(
    records.flatMap((record) => {
      const name = /0 \| struct (s\d+)\n/.exec(record)?.[1];
      const places = Array.from(
        record.matchAll(/^ *([\d:-]+) \|.* (m\d+)$/gm),
        ([, place, member]) => `${member}@${place}`,
      );
      return name ? [[name, `${places} ${/sizeof=\d+/.exec(record)}`]] : [];
    }),
  );
}

test("random bit-fields lie in the header where they lay in the source", () => {
  const { below: random } = seededRandom(1);
  const structs = Array.from({ length: 300 }, (_, number) => {
    const members = Array.from({ length: 1 + random(7) }, (_, at) => {
      const [type, bits] = TYPES[random(TYPES.length)];
      const form = at === 0 ? 2 : random(6);
      return form === 0
        ? `${type} m${at};`
        : form === 1
          ? `${type} : ${random(bits)};`
          : `${type} m${at} : ${1 + random(bits)};`;
    });
    return `#pragma pack(${[1, 2, 8, 8][random(4)]})\nstruct s${number} { ${members.join(" ")} };`;
  }).join("\n");
  const expected = layoutsIn(structs);
  expect(Object.keys(expected)).toHaveLength(300);
  expect(layoutsIn(headerOf(modelOf(structs, WINDOWS)))).toEqual(expected);
});

test("bit-fields that Microsoft's rules cannot place ask for gcc's", () => {
  const model = modelOf("", WINDOWS);
  const bitFields = [1, 4].map(
    (size, at) =>
      new BitField({ name: `m${at}`, bitOffset: BigInt(at), bitSize: 1, type: primitive("Unsigned", size) }),
  );
  model.typeDefinitions.add(new StructDefinition({ id: 1n, name: "mixed", size: 4n, bitFields }));
  const cwd = scratch({ "a.c": headerOf(model, { assertions: true }) });
  run("x86_64-w64-mingw32-gcc", ["-fsyntax-only", "a.c"], { cwd });
  expect(headerOf(model)).toContain("gcc_struct");
});
