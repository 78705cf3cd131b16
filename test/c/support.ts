import {
  Binary,
  GlobalVariable,
  Function as ModelFunction,
  Segment,
} from "../../generated/typescript/model.ts";
import { declare } from "../../src/c/declare/index.ts";
import { printHeader } from "../../src/c/header/index.ts";
import { TypeTable } from "../../src/c/tree/type-table.ts";

export { seededRandom } from "../../bench/support/random.ts";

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

/** C that defines `count` plain structs and unions, tagged `t0` and up. */
export function randomRecords({ below, pick }, count) {
  const types = [];
  let fields = 0;
  const member = (depth, isUnion) => {
    const name = `f${fields++}`;
    const [integer, bits] = pick(INTEGERS);
    const choice = below(12);
    if (choice < 3 && isUnion) return `unsigned char ${name} : ${1 + below(8)};`;
    if (choice < 3) return `${integer} ${name} : ${1 + below(pick([bits, 4]))};`;
    const keyword = pick(["struct", "union"]);
    if (choice === 4 && depth < 2)
      return `${keyword} { ${body(depth + 1, keyword === "union")} } ${pick(["", name])};`;
    const type =
      choice < 7 && types.length > 0
        ? pick(types)
        : pick([integer, integer, "float", "double", "void *", "long double"]);
    return `${type} ${name}${pick(["", "", "", `[${1 + below(4)}]`, "[2][3]"])};`;
  };
  const body = (depth, isUnion) =>
    Array.from({ length: 1 + below(5) }, () => member(depth, isUnion)).join(" ");
  const lines = Array.from({ length: count }, (_, position) => {
    const type = `${pick(["struct", "struct", "struct", "union"])} t${position}`;
    const text = `${type} { ${body(0, type.startsWith("union"))} };`;
    types.push(type);
    if (types.length > 4) types.shift();
    if (position % 6 === 5) types.length = 0;
    return text;
  });
  return `${lines.join("\n")}\n`;
}
