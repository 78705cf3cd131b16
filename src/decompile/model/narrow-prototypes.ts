/**
 * Code moves a `bool`, a `char` or a `short` as 32 bits, so a machine signature cannot tell whether a user is
 * right to declare one. A function's IR can: it shows which bytes count, and which values were extended.
 */
import type { Image } from "../../binary/image.ts";
import { type CType, isInteger } from "../../c/tree/types.ts";
import { demandedBytes } from "../../ir/analysis/demanded-bytes.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { areZero, bitsAre, hasConstant, isExtension } from "../../ir/rules/facts.ts";
import type { Value } from "../../ir/value.ts";
import type { FunctionSymbol } from "./symbols.ts";

/** A sign that C with the user's prototypes might not do what the code does. */
export interface Misfit {
  /** What is wrong; absent if the code only fails to show that the prototypes are right. */
  readonly contradiction: string | undefined;
}

const EXTENDED_BITS = 32;
const MAX_DEPTH = 4;

/** `calleeOf` gives the function that a call reaches, with the binding of that call. */
export function findMisfit(
  fn: IRFunction,
  self: FunctionSymbol,
  calleeOf: (call: Value) => FunctionSymbol | undefined,
  image: Image,
): Misfit | undefined {
  const demands = new Map<number, Uint16Array>();
  /** Whether bytes of `value` count that `type` lacks. Those that are masked, or returned to be ignored, do not. */
  const usesMore = (value: Value, { size }: CType): boolean => {
    if (value.type.size <= size) return false;
    const isLost = (user: Value) =>
      user.op === Op.Return
        ? self.binding.type.result.size <= size
        : hasConstant(user, Op.And) && areZero(user.operands[1], 8 * size, user.type.bits);
    const demanded = demands.get(size) ?? demandedBytes(fn, (user) => !isLost(user));
    demands.set(size, demanded);
    return value.type.isInteger ? demanded[value.id] >> size !== 0 : false;
  };
  const tooNarrow = (what: string, { reference }: FunctionSymbol, type: CType): Misfit => ({
    contradiction: isInteger(type)
      ? `the prototype of ${reference.identifier}: ${what} is too narrow`
      : undefined,
  });

  for (const { value, type, position } of squeezed(self, fn.parameters))
    if (
      usesMore(value, type) &&
      !(isInteger(type) && value.type.bits <= EXTENDED_BITS && reliesOnExtension(image))
    )
      return tooNarrow(`parameter ${position + 1}`, self, type);
  let misfit: Misfit | undefined;
  for (const block of fn.blocks)
    for (let call = block.first; call !== null; call = call.next) {
      const callee = call.op === Op.Call ? calleeOf(call) : undefined;
      if (callee?.trust !== "user") continue;
      const { result } = callee.binding.type;
      if (result.size > 0 && usesMore(call, result)) return tooNarrow("its result", callee, result);
      for (const { value, type, position } of squeezed(callee, call.operands.slice(1))) {
        if (!isInteger(type) || isExtended(value, 8 * type.size, reliesOnExtension(image))) continue;
        if (value.op === Op.Const) return tooNarrow(`parameter ${position + 1}`, callee, type);
        misfit = { contradiction: undefined };
      }
    }
  return misfit;
}

/** The machine arguments that are wider than the parameters that a user's prototype gives them. */
function squeezed({ binding, trust }: FunctionSymbol, values: readonly Value[]) {
  if (trust !== "user") return [];
  return binding.parameters.flatMap(([piece, ...others], position) => {
    const type = binding.type.parameters[position];
    const value = piece && values[piece.index];
    return value && others.length === 0 && value.type.size > type.size ? { value, type, position } : [];
  });
}

/** clang's code takes a small argument to be extended already. gcc's extends it again. */
function reliesOnExtension(image: Image): boolean {
  return image.isBuiltBy("llvm");
}

/** Whether the low 32 bits of a value only extend its low `bits`. */
function isExtended(value: Value, bits: number, trustsParameters: boolean, depth = 0): boolean {
  const { op, operands } = value;
  if (value.type.bits <= bits || areZero(value, bits, EXTENDED_BITS)) return true;
  if (op === Op.Const) return bitsAre(value, bits - 1, EXTENDED_BITS, 1);
  if (op === Op.Param) return trustsParameters;
  const sources =
    op === Op.Select
      ? operands.slice(1)
      : op === Op.Phi || op === Op.Trunc || isExtension(value)
        ? operands
        : [];
  return (
    depth < MAX_DEPTH &&
    sources.length > 0 &&
    sources.every((each) => isExtended(each, bits, trustsParameters, depth + 1))
  );
}
