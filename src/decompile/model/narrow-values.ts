/**
 * A `char` or a `short` travels as 32 bits. clang's code relies on its callers to extend one, so that `x * 205 >> 11` is
 * `x / 10`; gcc's returns one above whatever the register held. Only the callers can show that, so they are looked at
 * where a function has such a product or such a result, and all of them are known.
 */

import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import { isInteger, isSigned } from "../../c/tree/types.ts";
import { findCallers } from "../../discover/listing/callers.ts";
import { pointersOf } from "../../discover/listing/referents.ts";
import { demandedBytes } from "../../ir/analysis/demanded-bytes.ts";
import { instructionsIn } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { fitsUnsigned, hasConstant } from "../../ir/rules/facts.ts";
import { integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { FunctionError } from "../../support/errors.ts";
import type { FunctionSymbol } from "./symbols.ts";

const NARROW_SIZES = [1, 2];
const MAX_CALLERS = 16;
const MAX_MULTIPLIER = 2 ** 17;
const MAX_DEPTH = 3;

/** A call, with the bytes of its result that are read. */
interface Site {
  readonly call: Value;
  readonly demanded: number;
}

/** Returns whether it changed the optimised code. */
export function narrowByCallers(
  program: Program,
  entity: ModelFunction,
  self: FunctionSymbol,
  fn: IRFunction,
): boolean {
  const products: Value[] = [];
  const returns: Value[] = [];
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      if (value.op === Op.Return && value.operands.length === 1) returns.push(value);
      else if ((value.op === Op.LShr || value.op === Op.AShr) && isScaledParameter(value.operands[0]))
        products.push(value.operands[0]);
  const isMerged = returns.some(({ operands }) => keepsUpperBytes(operands[0], MAX_DEPTH));
  if (products.length === 0 && !isMerged) return false;
  const sites = sitesOf(program, entity);
  const builder = new Builder(fn);
  let changed = false;
  const narrowed = (user: Value, size: number, extension: Op.ZExt | Op.SExt): void => {
    const [value] = user.operands;
    builder.before(user);
    user.operands[0] = builder.convert(extension, builder.resize(value, integerType(size)), value.type);
    changed = true;
  };
  for (const product of new Set(products)) {
    const [parameter] = product.operands;
    const position = self.binding.parameters.findIndex(([piece]) => piece?.index === parameter.imm);
    const declared = self.trust === "compiler" ? self.binding.type.parameters[position] : undefined;
    const passed = sites?.map(
      ({ call }) => call.operands[call.call.argumentPlaces.indexOf(parameter.name) + 1],
    );
    const isKnown = (size: number, extension: Op): boolean =>
      declared !== undefined && isInteger(declared) && declared.size === size
        ? isSigned(declared) === (extension === Op.SExt)
        : (passed?.every((value) => value.type === parameter.type && isExtended(value, size, extension)) ??
          false);
    const [known] = NARROW_SIZES.flatMap((size) =>
      ([Op.ZExt, Op.SExt] as const)
        .filter((extension) => isKnown(size, extension))
        .map((extension) => ({ size, extension })),
    );
    if (known) narrowed(product, known.size, known.extension);
  }
  const size = NARROW_SIZES.find((each) => sites?.every(({ demanded }) => demanded >> each === 0));
  if (
    isMerged &&
    size !== undefined &&
    size < returns[0].operands[0].type.size &&
    sites?.some(({ demanded }) => demanded)
  )
    for (const each of returns) narrowed(each, size, size === 1 ? Op.ZExt : Op.SExt);
  return changed;
}

function isScaledParameter(value: Value): boolean {
  const [parameter, factor] = value.operands;
  return (
    hasConstant(value, Op.Mul) &&
    parameter.op === Op.Param &&
    value.type.size === 4 &&
    factor.imm > 0 &&
    factor.imm < MAX_MULTIPLIER
  );
}

/** Whether it is computed from a register of which only the low byte or two were written. */
function keepsUpperBytes({ op, operands }: Value, depth: number): boolean {
  const isKept = (part: Value): boolean =>
    hasConstant(part, Op.And) && NARROW_SIZES.some((size) => part.operands[1].is(-(256 ** size)));
  if (op === Op.Or && operands.some(isKept)) return true;
  return (
    depth > 0 && op !== Op.Load && op !== Op.Call && operands.some((part) => keepsUpperBytes(part, depth - 1))
  );
}

function isExtended(value: Value, size: number, extension: Op): boolean {
  if (extension === Op.ZExt) return fitsUnsigned(value, 8 * size);
  if (value.op === Op.Const) return BigInt.asIntN(8 * size, value.bits) === value.signedBits;
  return (value.op === Op.SExt && value.operands[0].type.size <= size) || fitsUnsigned(value, 8 * size - 1);
}

/** Nothing unless they are few, and no other code can call it. */
function sitesOf(program: Program, entity: ModelFunction): Site[] | undefined {
  if (entity.exportedNames.length > 0) return undefined;
  const callers = program.singleton(findAllCallers).get(entity);
  if (callers === undefined || callers.size > MAX_CALLERS) return undefined;
  try {
    return [...callers].flatMap((caller) => {
      const { fn } = program.optimise(program.lift(fromMetaAddress(caller.entry)));
      const demanded = demandedBytes(fn);
      return instructionsIn(fn.blocks)
        .filter(({ op, operands }) => op === Op.Call && program.calledEntity(operands[0]) === entity)
        .map((call) => ({ call, demanded: demanded[call.id] }));
    });
  } catch (error) {
    if (error instanceof FunctionError) return undefined;
    throw error;
  }
}

/** By each function whose address is not taken. */
function findAllCallers(program: Program): Map<unknown, Set<ModelFunction>> {
  const { callers, referred } = findCallers(program, program.model.functions);
  const taken = new Set([...pointersOf(program).map(({ referent }) => referent.entity), ...referred]);
  return new Map([...callers].filter(([callee]) => !taken.has(callee)));
}
