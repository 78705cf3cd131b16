import {
  Binary,
  GlobalVariable,
  Function as ModelFunction,
  Segment,
} from "../../generated/typescript/model.ts";
import { declare } from "../../src/c/declare/index.ts";
import { printHeader } from "../../src/c/header/index.ts";
import { TypeTable } from "../../src/c/tree/type-table.ts";

export function seededRandom(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % limit;
  };
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** A model with the functions `parse` and `sub_1100`, the variable `data_2000`, and what `text` declares. */
export function modelOf(text = "", platform = { architecture: "x86_64", pointerSize: 8 }) {
  const model = new Binary(platform);
  model.segments.add(
    new Segment({ startAddress: model.dataAddress(0x1000), virtualSize: 0x2000n, isExecutable: true }),
  );
  model.functions.add(new ModelFunction({ entry: model.codeAddress(0x1000), name: "parse" }));
  model.functions.add(new ModelFunction({ entry: model.codeAddress(0x1100) }));
  model.globalVariables.add(new GlobalVariable({ address: model.dataAddress(0x2000), size: 8n }));
  declare(model, text, "test.h");
  return model;
}

export const headerOf = (model, options = {}) => printHeader(new TypeTable(model, true), options).text;

const INTEGERS = [
  ["char", 8],
  ["unsigned char", 8],
  ["short", 16],
  ["unsigned short", 16],
  ["int", 32],
  ["unsigned", 32],
  ["long long", 64],
  ["unsigned long long", 64],
];

/** C that defines `count` structs and unions, tagged `t0` and up, with all that bears on layout. */
export function randomRecords({ below, pick }, count, { attributes = true } = {}) {
  const types = [];
  let fields = 0;
  const attribute = () =>
    attributes && below(8) === 0 ? ` __attribute__((${pick(["packed", `aligned(${1 << below(6)})`])}))` : "";
  const member = (depth, isUnion) => {
    const name = `f${fields++}`;
    const [integer, bits] = pick(INTEGERS);
    const choice = below(12);
    if (choice < 3 && isUnion) return `unsigned char ${name} : ${1 + below(8)};`;
    if (choice < 3) return `${integer} ${name} : ${1 + below(pick([bits, 4]))};`;
    if (choice === 3 && attributes) return `${integer} : ${below(bits)}; char ${name};`;
    const keyword = pick(["struct", "union"]);
    if (choice === 4 && depth < 2)
      return `${keyword} { ${body(depth + 1, keyword === "union")} }${attribute()} ${pick(["", name])};`;
    const type =
      choice < 7 && types.length > 0
        ? pick(types)
        : pick([integer, integer, "float", "double", "void *", "long double"]);
    return `${type} ${name}${pick(["", "", "", `[${1 + below(4)}]`, "[2][3]"])}${attribute()};`;
  };
  const body = (depth, isUnion) =>
    Array.from({ length: 1 + below(5) }, () => member(depth, isUnion)).join(" ");
  const lines = Array.from({ length: count }, (_, position) => {
    const type = `${pick(["struct", "struct", "struct", "union"])} t${position}`;
    const text = `${type} { ${body(0, type.startsWith("union"))} }${attribute()};`;
    types.push(type);
    if (types.length > 4) types.shift();
    if (position % 6 === 5) types.length = 0;
    return attributes && below(8) === 0
      ? `#pragma pack(push, ${1 << below(4)})\n${text}\n#pragma pack(pop)`
      : text;
  });
  return `${lines.join("\n")}\n`;
}
