/**
 * Gives a web of phis the type of what it carries. If every input is extended from a narrower integer, or
 * is the bits of a float, the phis take the original values and the conversion moves behind them.
 */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import { fitsSigned, fitsUnsigned } from "../../ir/rules/facts.ts";
import { BOOL, type IRType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";
import { phisOf, phiWebs } from "../phi-webs.ts";

/** A web of `type`, from which `conversion` gives the old phis' values. */
interface Retyping {
  readonly conversion: Op;
  readonly type: IRType;
}

export const retypePhis: Pass = {
  name: "retype-phis",
  summary: "move extensions and bit casts out of phis",
  preserves: Analyses.ControlFlow,
  run(context: IRContext): boolean {
    const phis = phisOf(context.fn.blocks);
    if (!phis.some((phi) => phi.operands.some(isConverted))) return false;
    let changed = false;
    for (const web of phiWebs(phis)) {
      const retyping = choose(web);
      if (retyping === undefined) continue;
      retype(context, web, retyping);
      changed = true;
    }
    return changed;
  },
};

function isConverted({ op }: Value): boolean {
  return op === Op.ZExt || op === Op.SExt || op === Op.BitCast;
}

function choose(web: readonly Value[]): Retyping | undefined {
  const inputs: Value[] = [];
  let type: IRType | undefined;
  for (const phi of web)
    for (const operand of phi.operands) {
      if (operand.op === Op.Phi || operand.op === Op.Undef) continue;
      inputs.push(operand);
      if (isConverted(operand) && operand.operands[0].type.bits > (type?.bits ?? 0))
        type = operand.operands[0].type;
    }
  if (type === undefined) return undefined;
  const source = type;
  if (source.bits === web[0].type.bits) {
    const isCast = (input: Value) => input.op === Op.BitCast && input.operands[0].type === source;
    const takesAnyType = (input: Value) => input.op === Op.Const || (input.op === Op.Load && source.isFloat);
    const fits =
      (source.isFloat || source.isInteger) && inputs.every((input) => isCast(input) || takesAnyType(input));
    return fits ? { conversion: Op.BitCast, type } : undefined;
  }
  if (source === BOOL && !inputs.every((input) => input.op === Op.Const || input.op === Op.ZExt))
    return undefined;
  if (inputs.every((input) => fitsUnsigned(input, source.bits))) return { conversion: Op.ZExt, type };
  if (source !== BOOL && inputs.every((input) => fitsSigned(input, source.bits)))
    return { conversion: Op.SExt, type };
  return undefined;
}

function retype(context: IRContext, web: readonly Value[], { conversion, type }: Retyping): void {
  const { fn } = context;
  const builder = new Builder(fn);
  const retyped = new Map(web.map((phi) => [phi, builder.phi(phi.block as Block, type)]));
  for (const [phi, replacement] of retyped) {
    replacement.address = phi.address;
    (phi.block as Block).predecessors.forEach((source, index) => {
      const input = phi.operands[index];
      builder.atEnd(source).address = source.terminator.address;
      replacement.operands.push(retyped.get(input) ?? unconverted(builder, input, type));
    });
  }
  for (const [phi, replacement] of retyped) {
    builder.before(phi);
    context.replace(phi, builder.convert(conversion, replacement, phi.type));
  }
}

function unconverted(builder: Builder, input: Value, type: IRType): Value {
  if (input.op === Op.Undef) return builder.fn.undef(type);
  if (input.op === Op.Const) return builder.fn.constantBits(type, input.bits);
  if (type === BOOL) return input.operands[0];
  return builder.resize(input, type);
}
