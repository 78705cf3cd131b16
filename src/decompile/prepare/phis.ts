/**
 * Replaces a phi by the computation that all its inputs stand for. Compilers move a load or an operation
 * from after a join into the paths before it, which in C takes a variable and a line on each path.
 */
import { baseOf, mayOverlap, offsetOf } from "../../ir/analysis/addresses.ts";
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRContext } from "../../ir/context.ts";
import { isBinary, isDivision, isUnary, Op, writesMemory } from "../../ir/opcodes.ts";
import { current, type Value } from "../../ir/value.ts";

/** How many instructions are searched back from an edge, and how many phis a block may have. */
const MAX_DISTANCE = 40;
const MAX_PHIS = 24;

export function recomputePhis({ fn, cfg }: IRContext): boolean {
  let changed = false;
  const builder = new Builder(fn);
  for (const block of cfg.order) {
    if (block.first?.op !== Op.Phi) continue;
    const phis: Value[] = [];
    for (let phi: Value | null = block.first; phi?.op === Op.Phi; phi = phi.next) phis.push(phi);
    if (phis.length > MAX_PHIS || block.predecessors.length > MAX_PHIS) continue;
    for (const phi of phis) {
      const inputs = phi.operands.map(current);
      const value = merged(phi, inputs) ?? asOperation(builder, phi, inputs) ?? asLoad(builder, phi, inputs);
      if (value === undefined) continue;
      fn.replace(phi, value);
      changed = true;
    }
  }
  return changed;
}

/** The value that is each of these on the edge of the same number, if one exists already. */
function merged(phi: Value, values: readonly Value[]): Value | undefined {
  const [first] = values;
  if (values.every((value) => value === first)) return first.block === phi.block ? undefined : first;
  for (let other = phi.block?.first; other?.op === Op.Phi; other = other.next)
    if (other !== phi && other.operands.every((input, index) => current(input) === values[index]))
      return other;
  return undefined;
}

function asOperation(builder: Builder, phi: Value, inputs: readonly Value[]): Value | undefined {
  const [{ op, type, operands }] = inputs;
  if (!(isUnary(op) || isBinary(op)) || isDivision(op) || inputs.some((input) => input.op !== op))
    return undefined;
  const parts: Value[] = [];
  for (let index = 0; index < operands.length; index++) {
    const part = merged(
      phi,
      inputs.map((input) => current(input.operands[index])),
    );
    if (part === undefined) return undefined;
    parts.push(part);
  }
  return builder.before(phi).emit(op, type, parts);
}

function asLoad(builder: Builder, phi: Value, inputs: readonly Value[]): Value | undefined {
  const model = inputs.find(({ op }) => op === Op.Load);
  if (model === undefined || phi.block === null) return undefined;
  const address = current(model.operands[0]);
  const offset = offsetOf(address);
  const bases = inputs.map((input) =>
    current(baseOf(input.op === Op.Load ? current(input.operands[0]) : address)),
  );
  const base = merged(phi, bases);
  if (base === undefined) return undefined;
  const isThere = (source: Block, index: number): boolean =>
    isInMemory(inputs[index], bases[index], offset, source);
  if (!phi.block.predecessors.every(isThere)) return undefined;
  builder.before(phi).address = model.address;
  return builder.load(phi.type, offset === 0 ? base : builder.binaryWith(Op.Add, base, offset));
}

/** Whether, at the end of a block, memory at `base + offset` is known to hold the value. */
function isInMemory(value: Value, base: Value, offset: number, end: Block): boolean {
  let block = end;
  let instruction = block.last;
  for (let distance = 0; distance < MAX_DISTANCE && instruction !== null; distance++) {
    const { op, operands } = instruction;
    if ((instruction === value && op === Op.Load) || op === Op.Store) {
      if (instruction.isVolatile) return false;
      const address = current(operands[0]);
      const held = op === Op.Load ? instruction : current(operands[1]);
      const [ownBase, ownOffset] = [current(baseOf(address)), offsetOf(address)];
      if (held === value && ownBase === base && ownOffset === offset) return true;
      if (op === Op.Load || mayOverlap(base, offset, value.type.size, ownBase, ownOffset, held.type.size))
        return false;
    } else if (writesMemory(op)) return false;
    instruction = instruction.previous;
    if (instruction === null && block.predecessors.length === 1) {
      [block] = block.predecessors;
      instruction = block.last;
    }
  }
  return false;
}
