// What is known of an operand without looking further: its number, its text, or the entity that it points into.
import type { Linked } from "../c/names/paths.ts";
import { type CType, isInteger, isPointer, isSigned } from "../c/tree/types.ts";
import type { Binding } from "../decompile/emit/binding.ts";
import { passedText } from "../discover/wide-strings.ts";
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import type { Program } from "../machine/program.ts";
import { addressBits } from "../support/address.ts";

export interface Literal {
  readonly constant?: bigint;
  readonly string?: string | undefined;
  readonly target?: bigint;
}

/** An argument in C's order. It has no `value` if the code does not set it. */
export interface CallArgument {
  readonly value: Value | undefined;
  readonly type: CType | undefined;
}

const NOTHING: Literal = {};

/** With no `type`, a number is read as signed. */
export function literalOf(program: Program, value: Value, type: CType | undefined): Literal {
  if (value.op === Op.Global)
    return { target: addressBits(value.imm), string: passedText(program, value.imm) };
  if (value.op !== Op.Const || value.type.isFloat) return NOTHING;
  const isUnsigned = type !== undefined && (isPointer(type) || (isInteger(type) && !isSigned(type)));
  const bits = Math.min(value.type.bits, 8 * (type?.size || value.type.size));
  // The schemas hold no unsigned number of 128 bits.
  const read = bits === 1 || (isUnsigned && bits < 128) ? BigInt.asUintN : BigInt.asIntN;
  return { constant: read(bits, value.bits) };
}

/** The function, import or variable that an address points into. */
export function entityOf(program: Program, value: Value): Linked | undefined {
  const { op, imm } = value;
  if (op === Op.Global) return program.callableOf(value) ?? program.variableContaining(imm)?.entity;
  if (op !== Op.Import && op !== Op.ThreadLocal) return undefined;
  if (value.name === "") return program.threadLocalContaining(imm)?.entity;
  return program.callableOf(value) ?? program.importedVariable(value.name);
}

/** With no `binding`, they are in the machine's order. A struct in several registers goes by the first. */
export function argumentsOf({ operands }: Value, binding: Binding | undefined): CallArgument[] {
  if (binding === undefined) return operands.slice(1).map((value) => ({ value, type: undefined }));
  const at = (index: number | undefined) => (index === undefined ? undefined : operands[index + 1]);
  const { parameters, extras, type } = binding;
  return [
    ...parameters.map((pieces, position) => ({
      value: at(pieces[0]?.index),
      type: type.parameters[position],
    })),
    ...extras.map(({ index }) => ({ value: at(index), type: undefined })),
  ];
}
