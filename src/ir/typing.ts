/** The typing rule of each opcode. */
import type { IRFunction } from "./function.ts";
import { isBinary, isShift, isTest, isUnary, Op } from "./opcodes.ts";
import { BOOL, type IRType, resultTypes, TypeKind, VOID } from "./types.ts";
import type { Value } from "./value.ts";

/** What is wrong with the types of an instruction and its operands, if anything. */
export function typeProblem(fn: IRFunction, instruction: Value): string | undefined {
  const types = instruction.operands.map((operand) => operand.type);
  const count = operandCount(fn, instruction);
  if (count !== undefined && types.length !== count)
    return `needs ${count} operands, and has ${types.length}`;
  const hasValues = instruction.op === Op.Result || types.every((type) => type.isValue);
  if (hasValues && isWellTyped(fn, instruction, types)) return undefined;
  return `cannot make ${instruction.type.name} of (${types.map((type) => type.name).join(", ")})`;
}

function operandCount(fn: IRFunction, { operation: op, block }: Value): number | undefined {
  if (isBinary(op) || op === Op.Store || (op >= Op.AtomicExchange && op <= Op.AtomicXor)) return 2;
  switch (op) {
    case Op.Select:
    case Op.MemCopy:
    case Op.MemFill:
    case Op.CompareExchange:
      return 3;
    case Op.Fence:
    case Op.Jump:
    case Op.Unreachable:
    case Op.Trap:
      return 0;
    case Op.Phi:
      return block?.predecessors.length;
    case Op.Return:
      return fn.results.length;
    case Op.Call:
    case Op.Intrinsic:
      return undefined;
    default:
      return 1;
  }
}

function isWellTyped(fn: IRFunction, instruction: Value, types: readonly IRType[]): boolean {
  const { operation: op, type } = instruction;
  const [a, b, c] = types;
  const isAddress = (each: IRType) => each === fn.addressType || each.kind === TypeKind.Pointer;
  if (instruction.op === Op.Strict && !isBinary(op) && !isUnary(op)) return false;
  if (isBinary(op)) return fitsBinary(op, type, a, b);
  if (isUnary(op)) return fitsUnary(op, type, a);
  switch (op) {
    case Op.Select:
      return a === BOOL && b === type && c === type;
    case Op.Phi:
      return type.isValue && types.every((input) => input === type);
    case Op.Result:
      return a.kind === TypeKind.Tuple && a.parts[instruction.imm] === type;
    case Op.Load:
      return isAddress(a) && type.isValue && type !== BOOL;
    case Op.Store:
      return isAddress(a) && b !== BOOL && type === VOID;
    case Op.MemCopy:
      return isAddress(a) && isAddress(b) && c.isInteger && instruction.imm > 0 && type === VOID;
    case Op.MemFill:
      return isAddress(a) && b.isInteger && c.isInteger && type === VOID;
    case Op.AtomicExchange:
    case Op.AtomicAdd:
    case Op.AtomicAnd:
    case Op.AtomicOr:
    case Op.AtomicXor:
    case Op.CompareExchange:
      return isAddress(a) && type.isInteger && b === type && (c ?? type) === type;
    case Op.Alloca:
      return a.isInteger && isAddress(type);
    case Op.VaStart:
      return isAddress(a) && type === VOID && fn.isVariadic;
    case Op.Call:
      return types.length > 0 && isAddress(a) && resultTypes(type).every((result) => result.isValue);
    case Op.Intrinsic:
      return resultTypes(type).every((result) => result.isValue);
    case Op.Branch:
      return a === BOOL && type === VOID;
    case Op.Switch:
      return a.isInteger && type === VOID && instruction.cases.every(({ value }) => fitsSigned(value, a));
    case Op.Return:
      return type === VOID && types.every((result, index) => result === fn.results[index].type);
    default:
      return type === VOID;
  }
}

function fitsSigned(value: number, type: IRType): boolean {
  return value >= -(2 ** (type.bits - 1)) && value < 2 ** (type.bits - 1);
}

function fitsBinary(op: Op, type: IRType, a: IRType, b: IRType): boolean {
  if (isShift(op)) return a.isInteger && b.isInteger && type === a;
  if (a !== b) return false;
  if (op === Op.Concat) return a.isInteger && type.isInteger && type.size === a.size * 2;
  if (type !== (isTest(op) ? BOOL : a)) return false;
  if (op >= Op.FEq) return a.isFloat;
  if (op === Op.Eq || op === Op.Ne) return a.isInteger || a === BOOL || a.kind === TypeKind.Pointer;
  return a.isInteger || (a === BOOL && op >= Op.And && op <= Op.Xor);
}

function fitsUnary(op: Op, type: IRType, a: IRType): boolean {
  switch (op) {
    case Op.ZExt:
    case Op.SExt:
      return type.isInteger && (a.isInteger || (a === BOOL && op === Op.ZExt)) && type.bits > a.bits;
    case Op.Trunc:
      return type.isInteger && a.isInteger && type.size < a.size;
    case Op.BitCast:
      return type.isValue && type.bits === a.bits;
    case Op.SToF:
    case Op.UToF:
      return type.isFloat && a.isInteger;
    case Op.FToS:
    case Op.FToSClamped:
    case Op.FToUClamped:
      return type.isInteger && a.isFloat;
    case Op.FConvert:
      return type.isFloat && a.isFloat && type !== a;
    default:
      return type === a && (op >= Op.FNeg ? a.isFloat : a.isInteger || (a === BOOL && op === Op.Not));
  }
}
