/** The operations of the IR that C spells as calls. */

import { asInteger, convert, integer } from "../../c/tree/conversions.ts";
import { binary, call, reference } from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import { spellType } from "../../c/tree/spelling.ts";
import {
  BOOL,
  type CType,
  DOUBLE,
  FLOAT,
  FunctionType,
  I32,
  integerType,
  LONG_DOUBLE,
  pointerTo,
  U32,
  VOID,
} from "../../c/tree/types.ts";
import { isConversion, Op, opName } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Environment } from "../environment.ts";
import { plainType } from "../values/machine-types.ts";
import { builtin, helperVariable, inlineHelper } from "./helpers.ts";

const FLOAT_FUNCTIONS = new Map([
  [Op.FAbs, "fabs"],
  [Op.FSqrt, "sqrt"],
  [Op.FFloor, "floor"],
  [Op.FCeil, "ceil"],
  [Op.FTrunc, "trunc"],
  [Op.FNearest, "rint"],
]);

const ATOMICS = new Map([
  [Op.AtomicExchange, ["atomic_exchange", "__atomic_exchange_n(a, b, __ATOMIC_SEQ_CST)"]],
  [Op.AtomicAdd, ["atomic_add", "__sync_fetch_and_add(a, b)"]],
  [Op.AtomicAnd, ["atomic_and", "__sync_fetch_and_and(a, b)"]],
  [Op.AtomicOr, ["atomic_or", "__sync_fetch_and_or(a, b)"]],
  [Op.AtomicXor, ["atomic_xor", "__sync_fetch_and_xor(a, b)"]],
  [Op.CompareExchange, ["compare_exchange", "__sync_val_compare_and_swap(a, b, c)"]],
]);

const OVERFLOWS = new Map([
  [Op.SAddOverflow, "add"],
  [Op.SSubOverflow, "sub"],
  [Op.SMulOverflow, "mul"],
  [Op.UMulOverflow, "mul"],
]);

/** The strict operations that are neither functions nor conversions. */
const FORMULAS = new Map([
  [Op.UDiv, "x / y"],
  [Op.SDiv, "x / y"],
  [Op.URem, "x % y"],
  [Op.SRem, "x % y"],
  [Op.FAdd, "x + y"],
  [Op.FSub, "x - y"],
  [Op.FMul, "x * y"],
  [Op.FDiv, "x / y"],
  [Op.FLt, "__builtin_isless(x, y)"],
  [Op.FLe, "__builtin_islessequal(x, y)"],
  [Op.FGt, "__builtin_isgreater(x, y)"],
  [Op.FGe, "__builtin_isgreaterequal(x, y)"],
]);

/** Assigning a `long double` may write all its 16 bytes, where the processor writes 10. */
const STORE_80 =
  "union { long double whole; struct { uint64_t low; uint16_t high; }; } x = { b }; " +
  "*(volatile uint64_t *)a = x.low; ((volatile uint16_t *)a)[4] = x.high;";

/** Spells such an operation, given its operands in C. */
export function spellOperation(value: Value, operands: Expression[], environment: Environment): Expression {
  const { op } = value;
  const [a, b, c] = operands;
  const { pointerSize } = environment.table.dataModel;
  const [voidPointer, sizeType] = [pointerTo(VOID, pointerSize), integerType(pointerSize, false)];
  const define = (wanted: string, result: CType, parameters: CType[], body: string): Expression => {
    const free = environment.table.names.localScope().claim(wanted);
    const locals = [
      ...environment.self.parameterNames,
      ...Array.from(environment.locals.values(), ({ name }) => name),
    ];
    const name = locals.includes(free) ? `osteon_${wanted}` : free;
    const type = new FunctionType(result, parameters, false);
    environment.require(inlineHelper(name, type, body));
    return call(reference(helperVariable(name, type)), operands);
  };
  const floatFunction = FLOAT_FUNCTIONS.get(op);
  if (floatFunction !== undefined) return builtin(floatBuiltin(floatFunction, a.type), a.type, operands);
  const atomic = ATOMICS.get(op);
  if (atomic !== undefined) {
    const [name, action] = atomic;
    const word = integerType(value.type.size, true);
    const parameters = operands.map((_, index) => (index === 0 ? voidPointer : word));
    const target = word.size === 16 ? "__int128" : spellType(word);
    const body = `return ${action.replace("(a,", `((${target} *)a,`)};`;
    return define(`${name}${value.type.bits}`, word, parameters, body);
  }
  switch (op) {
    case Op.Strict:
      return spellStrict(value, define);
    case Op.Store:
      return define("store80", VOID, [voidPointer, LONG_DOUBLE], STORE_80);
    case Op.FUnordered:
      return builtin("__builtin_isunordered", BOOL, operands);
    case Op.Fence:
      return builtin("__sync_synchronize", VOID, []);
    case Op.Alloca:
      return builtin("__builtin_alloca", voidPointer, [convert(a, sizeType)]);
    case Op.MemCopy: {
      const element = spellType(integerType(value.imm, false));
      const body = `${element} *to = a; const ${element} *from = b; while (c--) *to++ = *from++;`;
      return define(`copy${value.imm * 8}`, VOID, [voidPointer, voidPointer, sizeType], body);
    }
    case Op.MemFill: {
      if (b.type.size === 1 || (b.kind === "integer" && b.value === 0n)) {
        const count = convert(c, sizeType);
        const scaled = b.type.size === 1 ? count : binary("*", count, integer(b.type.size, sizeType));
        const size = c.kind === "integer" ? integer(c.value * BigInt(b.type.size), sizeType) : scaled;
        const byte = convert(asInteger(b, false), I32);
        return builtin("__builtin_memset", VOID, [convert(a, voidPointer), byte, size]);
      }
      const element = integerType(b.type.size, false);
      const body = `${spellType(element)} *to = a; while (c--) *to++ = b;`;
      return define(`fill${b.type.size * 8}`, VOID, [voidPointer, element, sizeType], body);
    }
    default:
      return spellBitOperation(op, a, define);
  }
}

type Define = (name: string, result: CType, parameters: CType[], body: string) => Expression;

/** A compiler can neither foresee, move nor drop what it computes from volatile variables into another. */
function spellStrict({ operation: op, type, operands }: Value, define: Define): Expression {
  const isSigned = op !== Op.UDiv && op !== Op.URem && op !== Op.UToF && op !== Op.FToUClamped;
  const [from, to] = [plainType(operands[0].type, isSigned), plainType(type, isSigned)];
  const floatFunction = FLOAT_FUNCTIONS.get(op);
  const formula = floatFunction ? `${floatBuiltin(floatFunction, from)}(x)` : (FORMULAS.get(op) ?? "x");
  const copies = operands.length === 2 ? "x = a, y = b" : "x = a";
  const body = `volatile ${spellType(from)} ${copies}; volatile ${spellType(to)} r = ${formula}; return r;`;
  const name = `${opName(op)}${operands[0].type.bits}${isConversion(op) ? `_${type.bits}` : ""}`;
  return define(
    name,
    to,
    operands.map(() => from),
    body,
  );
}

function floatBuiltin(name: string, { resolved }: CType): string {
  return `__builtin_${name}${resolved === FLOAT ? "f" : resolved === DOUBLE ? "" : "l"}`;
}

function spellBitOperation(op: Op, operand: Expression, define: Define): Expression {
  const { size } = operand.type;
  const bits = size * 8;
  const word = integerType(size, false);
  const overflow = OVERFLOWS.get(op);
  if (overflow !== undefined) {
    const type = integerType(size, op !== Op.UMulOverflow);
    const body = `${spellType(type)} result; return __builtin_${overflow}_overflow(a, b, &result);`;
    return define(`${type.signed ? "" : "u"}${overflow}_overflows${bits}`, BOOL, [type, type], body);
  }
  switch (op) {
    case Op.RotL:
    case Op.RotR: {
      const [name, forth, back] = op === Op.RotL ? ["rotl", "<<", ">>"] : ["rotr", ">>", "<<"];
      const body = `return a ${forth} (b & ${bits - 1}) | a ${back} (-b & ${bits - 1});`;
      return define(`${name}${bits}`, word, [word, U32], body);
    }
    case Op.ByteSwap:
      return builtin(`__builtin_bswap${bits}`, word, [convert(operand, word)]);
    case Op.PopCount:
      return define(`popcount${bits}`, word, [word], "return __builtin_popcountll(a);");
    case Op.Clz:
      return define(`clz${bits}`, word, [word], `return a ? __builtin_clzll(a) - ${64 - bits} : ${bits};`);
    case Op.Ctz:
      return define(`ctz${bits}`, word, [word], `return a ? __builtin_ctzll(a) : ${bits};`);
    default:
      throw new Error(`no C for ${Op[op]}`);
  }
}
