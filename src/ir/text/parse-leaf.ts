/** The parts of IR text that stand alone: types, addresses and leaves. */
import { type Address, toAddress } from "../../support/address.ts";
import { numberToFloat } from "../float.ts";
import type { IRFunction } from "../function.ts";
import {
  arrayType,
  BOOL,
  definedType,
  F32,
  F64,
  F80,
  functionType,
  INTEGER_PREFIXES,
  type IntegerKind,
  type IRType,
  integerOfKind,
  MAX_INTEGER_SIZE,
  pointerType,
  resultsType,
  VOID,
} from "../types.ts";
import type { Value } from "../value.ts";
import type { Token, Tokens } from "./tokens.ts";

const MAX_TYPE_DEPTH = 64;
const MAX_OBJECT_SIZE = 2 ** 24;

const SIMPLE_TYPES = new Map([VOID, BOOL, F32, F64, F80].map((type) => [type.name, type]));
const KINDS_BY_PREFIX = new Map(
  Object.entries(INTEGER_PREFIXES).map(([kind, prefix]) => [prefix, kind as IntegerKind]),
);

export function parseType(tokens: Tokens, depth = 0): IRType {
  const token = tokens.expectKind("word", "a type");
  const simple = SIMPLE_TYPES.get(token.text) ?? integerNamed(token.text);
  if (simple) return simple;
  if (!["ptr32", "ptr64", "array", "fn", "def", "tuple"].includes(token.text))
    throw tokens.error(token, `unknown type ${token.text}`);
  if (depth === MAX_TYPE_DEPTH) throw tokens.error(token, `types nest at most ${MAX_TYPE_DEPTH} deep`);
  tokens.expect("<");
  const part = () => parseType(tokens, depth + 1);
  if (token.text === "fn" || token.text === "tuple") return listType(tokens, token, tokens.list(">", part));
  let type: IRType;
  if (token.text === "def") {
    const id = tokens.integerOf(tokens.expectKind("number", "a definition's ID"));
    tokens.expect(",");
    type = definedType(id, tokens.integer(1, MAX_OBJECT_SIZE));
  } else if (token.text === "array") {
    const element = part();
    if (!element.isObject) throw tokens.error(token, `an array cannot hold ${element.name}`);
    tokens.expect(",");
    type = arrayType(element, tokens.integer(0));
  } else type = pointerType(part(), token.text === "ptr32" ? 4 : 8);
  tokens.expect(">");
  return type;
}

function integerNamed(name: string): IRType | undefined {
  const [, prefix, bits] = /^([a-z]+)([1-9]\d*)$/.exec(name) ?? [];
  const kind = KINDS_BY_PREFIX.get(prefix);
  const size = Number(bits) / 8;
  return kind && Number.isInteger(size) && size <= MAX_INTEGER_SIZE ? integerOfKind(size, kind) : undefined;
}

function listType(tokens: Tokens, token: Token, parts: readonly IRType[]): IRType {
  const isFunction = token.text === "fn";
  if (parts.length < (isFunction ? 1 : 2))
    throw tokens.error(token, isFunction ? "a function type needs a result" : "a tuple needs two members");
  const misfit = parts.find((part, index) => !part.isValue && !(isFunction && index === 0 && part === VOID));
  if (misfit) throw tokens.error(token, `${misfit.name} is not a value type`);
  return isFunction ? functionType(parts[0], parts.slice(1)) : resultsType(parts);
}

export function parseValueType(tokens: Tokens): IRType {
  const start = tokens.next;
  const type = parseType(tokens);
  if (!type.isValue) throw tokens.error(start, `${type.name} is not a value type`);
  return type;
}

export function parseAddress(tokens: Tokens): Address {
  const token = tokens.expectKind("number", "an address");
  const bits = tokens.integerOf(token);
  if (BigInt.asUintN(64, bits) !== bits || !Number.isSafeInteger(toAddress(bits)))
    throw tokens.error(token, "the address is not within 2^53 of an end of the address space");
  return toAddress(bits);
}

/** Any operand but a named value. A constant without a type has the `implied` one. */
export function parseLeaf(tokens: Tokens, fn: IRFunction, implied: IRType): Value {
  const token = tokens.next;
  if (token.kind === "number" || token.text === "undef") {
    tokens.take();
    const type = tokens.accept(":") ? parseValueType(tokens) : implied;
    if (token.text === "undef" && type.isValue) return fn.undef(type);
    if (type === BOOL || !type.isValue)
      throw tokens.error(token, `${token.text} needs a type, as in ${token.text}:i32`);
    return parseConstant(tokens, token, fn, type);
  }
  if (token.text === "true" || token.text === "false") return fn.bool(tokens.take().text === "true");
  if (!["frame", "global", "import", "threadlocal"].includes(token.text))
    throw tokens.unexpected("an operand");
  tokens.take();
  tokens.expect("(");
  const leaf = parseAddressLeaf(tokens, token.text, fn);
  tokens.expect(")");
  return leaf;
}

function parseAddressLeaf(tokens: Tokens, word: string, fn: IRFunction): Value {
  if (word === "frame") return fn.frameAddress(tokens.integer());
  if (word === "global") return fn.global(parseAddress(tokens));
  if (word === "threadlocal" && tokens.next.kind === "number") return fn.threadLocal(parseAddress(tokens));
  const name = tokens.string();
  const offset = tokens.accept(",") ? tokens.integer() : 0;
  return word === "import" ? fn.importAddress(name, offset) : fn.threadLocal(offset, name);
}

function parseConstant(tokens: Tokens, token: Token, fn: IRFunction, type: IRType): Value {
  if (type.isFloat && !/x/i.test(token.text))
    return fn.constantBits(type, numberToFloat(type, Number(token.text)));
  if (type.size > MAX_INTEGER_SIZE) throw tokens.error(token, `${type.name} has no constants`);
  const value = tokens.integerOf(token);
  if (
    BigInt.asUintN(type.bits, value) !== value &&
    (type.isFloat || BigInt.asIntN(type.bits, value) !== value)
  )
    throw tokens.error(token, `${token.text} does not fit ${type.name}`);
  return fn.constantBits(type, value);
}
