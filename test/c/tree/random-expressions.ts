// Random well-typed expressions, each with the value that the tree's own rules give it.
import { bitCast, convert, integer } from "../../../src/c/tree/conversions.ts";
import {
  binary,
  compare,
  conditional,
  logical,
  member,
  not,
  reference,
  unary,
} from "../../../src/c/tree/expressions.ts";
import * as T from "../../../src/c/tree/types.ts";

const name = (keyword, identifier) => ({ keyword, identifier, identity: "" });
const COLOUR = new T.EnumType(
  T.U32,
  name("enum", "colour"),
  () =>
    new Map([
      [0n, "RED"],
      [1n, "GREEN"],
      [4n, "BLUE"],
    ]),
);
const INTEGERS = [T.CHAR, T.I8, T.U8, T.I16, T.U16, T.I32, T.U32, T.I64, T.U64, T.I128, T.U128, COLOUR];
const POINTERS = [
  T.pointerTo(T.CHAR, 8),
  T.pointerTo(T.I32, 8),
  T.pointerTo(T.VOID, 8),
  T.pointerTo(T.qualified(T.CHAR, T.CONST), 8),
  T.pointerTo(T.I32, 8, 4),
];
export const SCALARS = [...INTEGERS, T.I32, T.U32, T.I64, T.U64, ...POINTERS];

const BIT_FIELDS = [
  [T.U8, 3],
  [T.I32, 5],
  [T.U32, 31],
  [T.U32, 32],
  [T.U64, 7],
  [T.U64, 32],
  [T.I64, 32],
  [T.U64, 40],
  [T.I64, 40],
  [T.I64, 64],
].map(([type, bitSize], position) => ({
  name: `b${position}`,
  type,
  bitSize,
  offset: 0,
  bitOffset: 0,
  comment: "",
  identity: "",
}));
const BITS = {
  role: "global",
  pointerSize: 8,
  name: "bits",
  identity: "",
  type: new T.RecordType(64, name("struct", "bits"), false, () => BIT_FIELDS),
};
export const VARIABLES = [...new Set(SCALARS)].map((type, position) => ({
  role: "global",
  pointerSize: 8,
  name: `v${position}`,
  type,
  identity: "",
}));
export const LEAVES = [
  ...VARIABLES.map(reference),
  ...BIT_FIELDS.map((field) => member(reference(BITS), field)),
];
export const DECLARATIONS = `enum colour { RED, GREEN, BLUE = 4 };
struct bits { ${BIT_FIELDS.map((field) => `${field.type.name} ${field.name} : ${field.bitSize};`).join(" ")} } bits;`;

export const wrap = (value, type) => integer(value, type).value;

export function randomBits({ below, pick }) {
  const edge = 1n << BigInt(pick([7, 8, 15, 16, 31, 32, 63, 64, 127]));
  const noise = [0, 1, 2, 3].reduce((bits) => (bits << 32n) | BigInt(below(2 ** 32)), 0n);
  return pick([0n, 1n, -1n, BigInt(below(130)), -BigInt(below(300)), edge, edge - 1n, -edge, noise, noise]);
}

const OPERATIONS = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/** `values` has the value of each of `LEAVES`. */
export function randomExpression(random, values, type, depth) {
  const { below, pick } = random;
  const sub = (wanted) => randomExpression(random, values, wanted, depth - 1);
  const as = ([expression, value]) => [convert(expression, type), wrap(value, type)];
  if (depth <= 0 || below(8) === 0) {
    const bits = randomBits(random);
    if (below(4) === 0) return as([integer(bits, type), bits]);
    const position = below(LEAVES.length);
    return as([LEAVES[position], values[position]]);
  }
  const inner = T.isInteger(type) && below(3) > 0 ? type : pick(INTEGERS);
  const [left, a] = sub(inner);
  switch (below(9)) {
    case 0:
      return as(sub(pick(SCALARS)));
    case 1: {
      const operator = pick(["-", "~"]);
      return as([unary(operator, left), wrap(operator === "-" ? -a : ~a, inner)]);
    }
    case 2: {
      const compared = pick(SCALARS);
      const [[x, first], [y, second]] = [
        sub(compared),
        below(2) ? sub(compared) : randomExpression(random, values, compared, 0),
      ];
      const operator = pick(["==", "!=", "==", "!=", "<", "<=", ">", ">="]);
      return as([compare(operator, x, y), BigInt(OPERATIONS[operator](first, second))]);
    }
    case 3: {
      const [right, b] = sub(pick(SCALARS));
      const test = below(2)
        ? [logical("&&", left, right), a !== 0n && b !== 0n]
        : [logical("||", left, right), a !== 0n || b !== 0n];
      return as(below(2) ? [test[0], BigInt(test[1])] : [not(test[0]), BigInt(!test[1])]);
    }
    case 4: {
      const [[yes, first], [no, second]] = [sub(type), sub(type)];
      return as([conditional(left, yes, no), a !== 0n ? first : second]);
    }
    case 5: {
      const operator = pick(["<<", ">>"]);
      const [raw, bits] = sub(pick(INTEGERS));
      const mask = BigInt(inner.size * 8 - 1);
      const count = below(2) ? integer(bits & mask, T.I32) : binary("&", raw, integer(mask, raw.type));
      return as([binary(operator, left, count), wrap(OPERATIONS[operator](a, bits & mask), inner)]);
    }
    default: {
      const [right, b] = sub(inner);
      const operator = pick(b === 0n || b === -1n ? [..."+-*&|^"] : [..."+-*&|^/%/%"]);
      const other = "/%".includes(operator)
        ? right
        : bitCast(right, T.integerType(inner.size, below(2) === 0));
      return as([binary(operator, left, other), wrap(OPERATIONS[operator](a, b), inner)]);
    }
  }
}
