// Lays declarations out by each of Osteon's routes, and compares that with what compilers do.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Architecture, Binary, type TypeDefinition } from "../../generated/typescript/model.ts";
import { alignmentOf } from "../../src/abi/alignment.ts";
import { declare } from "../../src/c/declare/index.ts";
import { allTypes, printHeader } from "../../src/c/header/index.ts";
import { TypeTable } from "../../src/c/tree/type-table.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/index.ts";
import { present } from "../../src/support/errors.ts";
import { run, scratch } from "../support/measure.ts";
import type { RandomDeclaration } from "./random-declarations.ts";

export interface Target {
  readonly architecture: Architecture;
  readonly pointerSize: number;
  readonly flags: readonly string[];
}

export const X86_64: Target = { architecture: "x86_64", pointerSize: 8, flags: [] };
export const X86: Target = { architecture: "x86", pointerSize: 4, flags: ["-m32", "-msse2"] };

export interface Layout {
  readonly alignment: number;
  /** The size, each field's offset, and each bit-field's first bit and width. */
  readonly positions: string;
}

export interface Mismatch {
  readonly declaration: RandomDeclaration;
  readonly expected: Layout;
  readonly found: Layout;
}

export interface Route {
  readonly name: string;
  /** Whether it starts from debug info. */
  readonly isImported: boolean;
  readonly mismatches: readonly Mismatch[];
}

const LOST = "lost";
const COMPILERS = ["gcc", "clang"];

/** Variables whose bytes give a layout away. A bit-field is set to all ones in a variable of its own. */
function probe({ name, type, fields, bitFields }: RandomDeclaration): string {
  const numbers = [
    `__builtin_offsetof(struct { char c; ${type} t; }, t)`,
    `sizeof(${type})`,
    ...fields.map((field) => `__builtin_offsetof(${type}, ${field})`),
  ];
  const bits = bitFields.map((field, index) => `${type} bits_${name}_${index} = { .${field} = -1 };\n`);
  return `unsigned numbers_${name}[] = { ${numbers.join(", ")} };\n${bits.join("")}`;
}

/** Builds `text` with the probes into the library at `path`, and reads the layouts from that. */
function compiled(
  command: readonly string[],
  text: string,
  declarations: readonly RandomDeclaration[],
  path: string,
): Layout[] {
  const [compiler, ...flags] = command;
  run(
    compiler,
    [
      ...flags,
      "-std=gnu2x",
      "-w",
      "-Wno-incompatible-ms-struct",
      "-shared",
      "-nostdlib",
      "-o",
      path,
      "-xc",
      "-",
    ],
    {
      input: text + declarations.map(probe).join(""),
    },
  );
  const elf = openPlatform(path).image;
  const variables = new Map(elf.symbols.map((symbol) => [symbol.name, symbol]));
  const bytesOf = (name: string): Buffer => {
    const { address, size } = present(variables.get(name), name);
    return Buffer.from(elf.bytesAt(address, size));
  };
  return declarations.map(({ name, fields, bitFields }) => {
    const numbers = bytesOf(`numbers_${name}`);
    const [alignment, ...offsets] = Array.from({ length: 2 + fields.length }, (_, at) =>
      numbers.readUInt32LE(4 * at),
    );
    const runs = bitFields.map((_, index) => {
      const bytes = bytesOf(`bits_${name}_${index}`);
      const [first, last] = [bytes.findIndex(Boolean), bytes.findLastIndex(Boolean)];
      const start = 8 * first + 31 - Math.clz32(bytes[first] & -bytes[first]);
      return `${start}+${8 * last + 32 - Math.clz32(bytes[last]) - start}`;
    });
    return { alignment, positions: [...offsets, ...runs].join(" ") };
  });
}

interface Place {
  readonly bit: number;
  readonly width: number;
}

/** Where each member lies, by its designator. */
function placesIn(
  definition: TypeDefinition,
  prefix = "",
  start = 0,
  places = new Map<string, Place>(),
): Map<string, Place> {
  if (definition.kind !== "StructDefinition" && definition.kind !== "UnionDefinition") return places;
  for (const field of [...definition.fields, ...("bitFields" in definition ? definition.bitFields : [])]) {
    const bit =
      start +
      ("offset" in field ? 8 * Number(field.offset) : "bitOffset" in field ? Number(field.bitOffset) : 0);
    const width = ("bitSize" in field && field.bitSize) || 8 * Number(field.type?.byteSize());
    places.set(prefix + field.name, { bit, width });
    const inner = field.type?.kind === "DefinedType" ? field.type.definition : undefined;
    if (inner) placesIn(inner, field.name === "" ? prefix : `${prefix}${field.name}.`, bit, places);
  }
  return places;
}

function modelled(model: Binary, declarations: readonly RandomDeclaration[]): Layout[] {
  const byName = new Map(model.typeDefinitions.map((definition) => [definition.name, definition]));
  return declarations.map(({ name, fields, bitFields }) => {
    const definition = present(byName.get(name), name);
    const places = placesIn(definition);
    const spell = (designators: readonly string[], text: (place: Place) => string): string[] =>
      designators.map((each) => places.get(each)).map((place) => (place ? text(place) : LOST));
    const positions = [
      definition.byteSize(),
      ...spell(fields, ({ bit }) => `${bit / 8}`),
      ...spell(bitFields, ({ bit, width }) => `${bit}+${width}`),
    ];
    return { alignment: alignmentOf(definition, model), positions: positions.join(" ") };
  });
}

function headerOf(model: Binary, keepsAtomic: boolean): string {
  const table = new TypeTable(model, keepsAtomic);
  return printHeader(table, { entities: allTypes(table) }).text;
}

/**
 * `declare` must lay them out as gcc does, and debug info as the compiler that wrote it did. Each model's header
 * must then give that model's layouts to both compilers, and to `declare`.
 */
export async function compareLayouts(
  declarations: readonly RandomDeclaration[],
  target: Target,
): Promise<Route[]> {
  const { architecture, pointerSize, flags } = target;
  const folder = scratch();
  const source = declarations.map(({ text }) => `${text}\n`).join("");
  const routes: Route[] = [];
  const compare = (
    name: string,
    expected: readonly Layout[],
    found: readonly Layout[],
    isImported = false,
  ): void => {
    const mismatches = declarations
      .map((declaration, at) => ({ declaration, expected: expected[at], found: found[at] }))
      .filter(
        (each) =>
          each.expected.alignment !== each.found.alignment ||
          each.expected.positions !== each.found.positions,
      );
    routes.push({ name, isImported, mismatches });
  };
  const declared = (text: string): Binary => {
    const model = new Binary({ architecture, pointerSize });
    declare(model, text);
    return model;
  };
  const check = (name: string, model: Binary, expected: readonly Layout[], isImported: boolean): void => {
    const layouts = modelled(model, declarations);
    compare(name, expected, layouts, isImported);
    const header = headerOf(model, true);
    // One lost member must not keep the rest from compiling.
    const probed = declarations.map((each, at) =>
      layouts[at].positions.includes(LOST) ? { ...each, fields: [], bitFields: [] } : each,
    );
    const build = (compiler: string, text: string) =>
      compiled([compiler, ...flags], text, probed, join(folder, "header.so"));
    for (const compiler of COMPILERS)
      compare(`${name}, header, ${compiler}`, layouts, build(compiler, header));
    compare(`${name}, header, declare`, layouts, modelled(declared(header), declarations));
    compare(`${name}, decompiled code's types, gcc`, layouts, build("gcc", headerOf(model, false)));
  };
  try {
    for (const compiler of COMPILERS) {
      const path = join(folder, `${compiler}.so`);
      const truth = compiled(
        [compiler, ...flags, "-g", "-fno-eliminate-unused-debug-types"],
        source,
        declarations,
        path,
      );
      if (compiler === "gcc") check("declare", declared(source), truth, false);
      check(`${compiler}'s DWARF`, (await Project.open(path)).model, truth, true);
    }
    return routes;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The mismatches that Osteon had the facts to avoid. */
export function faultsOf({ mismatches, isImported }: Route): Mismatch[] {
  return mismatches.filter(
    ({ declaration, expected, found }) =>
      !(isImported && declaration.hidesAlignment && expected.positions === found.positions),
  );
}
