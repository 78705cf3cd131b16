// Random functions with tangled control flow, whose loads, stores and calls all depend on their order.
import { Builder } from "../../src/ir/builder.ts";
import { IRFunction } from "../../src/ir/function.ts";
import { Op } from "../../src/ir/opcodes.ts";
import { I8, I16, I32, I64 } from "../../src/ir/types.ts";
import { PLAIN_CALL } from "../../src/ir/value.ts";
import { Random } from "../ir/support/random.ts";
import { Variables } from "../ir/support/random-function.ts";

export const MEMORY_SIZE = 48;
const VARIABLES = [I64, I64, I32, I32, I32, I8];
const ARITHMETIC = [Op.Add, Op.Add, Op.Sub, Op.Mul, Op.And, Op.Or, Op.Xor];
const COMPARISONS = [Op.Eq, Op.Eq, Op.Ne, Op.Ne, Op.ULt, Op.ULe, Op.UGt, Op.SLt, Op.SLe, Op.SGt, Op.SGe];

/** `int64_t name(int64_t, int32_t)`. It uses the array `memory` and `int64_t effect(int64_t)`. */
export function randomProgram(seed, addressType = I64) {
  const random = new Random(seed);
  const fn = new IRFunction(`f${seed}`);
  fn.addressType = addressType;
  const b = new Builder(fn);
  const ssa = new Variables(b, VARIABLES);
  let recent = [];

  const small = (type) => fn.constant(type, random.below(6) - 1);
  const variable = (type) => {
    const index = random.below(VARIABLES.length);
    return b.resize(ssa.read(b.block, index), type, random.pick([Op.ZExt, Op.SExt]));
  };
  const address = () => {
    const base = fn.importAddress("memory", random.below(5) * 4);
    return random.chance(70) ? base : b.binary(Op.Add, base, b.binaryWith(Op.And, variable(addressType), 12));
  };
  const effect = (depth) => b.call(fn.importAddress("effect"), [expression(I64, depth)], [I64], PLAIN_CALL);
  const expression = (type, depth) => {
    const reusable = recent.filter((value) => value.type === type);
    if (reusable.length > 0 && random.chance(25)) return random.pick(reusable);
    const value = fresh(type, depth);
    if (random.chance(50)) recent.push(value);
    return value;
  };
  const fresh = (type, depth) => {
    const operand = () => expression(type, depth - 1);
    switch (random.below(depth <= 0 ? 4 : 13)) {
      case 0:
        return small(type);
      case 1:
        return b.load(type, address());
      case 2:
      case 3:
        return variable(type);
      case 4:
        return b.resize(effect(depth - 1), type);
      case 5:
        return b.select(condition(depth - 1), operand(), operand());
      case 6: {
        const count = b.binaryWith(Op.And, expression(I8, depth - 1), type.bits - 1);
        return b.binary(random.pick([Op.Shl, Op.LShr, Op.AShr, Op.RotL]), operand(), count);
      }
      case 7: {
        const divisor = b.binaryWith(Op.Add, b.binaryWith(Op.And, operand(), 7), 1);
        return b.binary(random.pick([Op.UDiv, Op.SDiv, Op.URem, Op.SRem]), operand(), divisor);
      }
      case 8:
        return b.resize(
          expression(random.pick([I8, I16, I32, I64]), depth - 1),
          type,
          random.pick([Op.ZExt, Op.SExt]),
        );
      case 9:
        return random.chance(50)
          ? b.convert(Op.ZExt, condition(depth - 1), type)
          : b.unary(random.pick([Op.Neg, Op.Not, Op.Clz]), operand());
      default:
        return b.binary(random.pick(ARITHMETIC), operand(), operand());
    }
  };
  const condition = (depth) => {
    if (depth > 0 && random.chance(15))
      return b.binary(random.pick([Op.And, Op.Or, Op.Xor]), condition(depth - 1), condition(depth - 1));
    const type = random.pick([I8, I32, I32, I64]);
    const left = random.chance(50)
      ? b.binaryWith(Op.And, expression(type, depth), 3)
      : expression(type, depth);
    return b.binary(
      random.pick(COMPARISONS),
      left,
      random.chance(70) ? small(type) : expression(type, depth - 1),
    );
  };
  const statement = () => {
    const index = random.below(VARIABLES.length);
    const type = VARIABLES[index];
    const kind = random.below(8);
    if (kind === 0) effect(1);
    else if (kind === 1) b.store(address(), expression(type, 2));
    else if (kind === 2) ssa.write(b.block, index, b.binaryWith(Op.Add, ssa.read(b.block, index), 1));
    else if (kind === 3) {
      const [first, second] = [ssa.read(b.block, 2), ssa.read(b.block, 3)];
      ssa.write(b.block, 2, second);
      ssa.write(b.block, 3, first);
    } else ssa.write(b.block, index, expression(type, random.below(3)));
  };
  const terminate = (target) => {
    const kind = random.below(20);
    if (kind < 4) b.jump(target());
    else if (kind < 5) b.return([expression(I64, 1)]);
    else if (kind < 7) {
      const values = [0, 1, 2, 3, 5].filter(() => random.chance(80));
      const subject = random.chance(50) ? ssa.read(b.block, 4) : b.binaryWith(Op.And, expression(I32, 1), 7);
      b.switch(subject, target(), values, values.map(target));
    } else if (kind < 8) {
      const position = b.binaryWith(Op.Add, ssa.read(b.block, 4), random.pick([0, 1]));
      const inRange = fn.addBlock();
      const otherwise = target();
      b.branch(b.binaryWith(Op.ULe, position, random.pick([4, 20, 90])), inRange, otherwise);
      const bit = b.atEnd(inRange).binary(Op.Shl, fn.constant(I32, 1), b.binaryWith(Op.And, position, 31));
      b.branch(
        b.binaryWith(random.pick([Op.Eq, Op.Ne]), b.binaryWith(Op.And, bit, 1 + random.below(60)), 0),
        target(),
        otherwise,
      );
    } else if (kind < 12) {
      const subject = b.binaryWith(Op.Add, ssa.read(b.block, 4), random.pick([0, 0, 0, -1, -2]));
      b.branch(b.binary(random.pick(COMPARISONS), subject, small(I32)), target(), target());
    } else b.branch(condition(1), target(), target());
  };

  fn.results = [{ type: I64, place: "" }];
  const parameters = [fn.addParameter(I64), fn.addParameter(I32)];
  VARIABLES.forEach((type, index) => {
    ssa.write(fn.entry, index, index === 0 ? parameters[0] : index === 4 ? parameters[1] : small(type));
  });
  const blocks = Array.from({ length: 2 + random.below(random.pick([5, 12, 30])) }, () => fn.addBlock());
  const exit = fn.addBlock();
  const emptyShare = random.pick([20, 50, 80]);
  const backShare = random.pick([0, 10, 25]);
  b.jump(blocks[0]);
  blocks.forEach((block, index) => {
    if (block.predecessors.length === 0) return;
    b.atEnd(block);
    b.address = 0x1000 + index * 16;
    block.address = b.address;
    recent = [];
    if (!random.chance(emptyShare)) for (let count = 1 + random.below(3); count > 0; count--) statement();
    const earlier = blocks.slice(0, index + 1).filter(({ first }) => first !== null);
    terminate(() =>
      earlier.length > 0 && random.chance(backShare)
        ? random.pick(earlier)
        : (blocks[index + 1 + random.below(random.pick([1, 2, 3, 8]))] ?? exit),
    );
  });
  b.atEnd(exit);
  recent = [];
  if (exit.predecessors.length > 0)
    b.return([random.chance(50) ? ssa.read(exit, 1) : b.binary(Op.Xor, expression(I64, 2), variable(I64))]);
  fn.blocks = fn.blocks.filter((block) => block === fn.entry || block.predecessors.length > 0);
  ssa.finish();
  return fn;
}
