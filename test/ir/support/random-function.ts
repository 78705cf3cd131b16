// Random functions, built with no simplification, whose behaviour is fully defined.
import type { Block } from "../../../src/ir/block.ts";
import { Builder } from "../../../src/ir/builder.ts";
import { IRFunction } from "../../../src/ir/function.ts";
import { isTest, Op } from "../../../src/ir/opcodes.ts";

import {
  BOOL,
  F32,
  F64,
  I8,
  I16,
  I32,
  I64,
  I128,
  type IRType,
  integerType,
  VOID,
} from "../../../src/ir/types.ts";
import { PLAIN_CALL, type Value } from "../../../src/ir/value.ts";
import { Random } from "./random.ts";

const INTEGERS = [I8, I16, I32, I32, I32, I64, I64, I64, I128];
const VARIABLES = [I64, I64, I64, I32, I32, I32, I8, I16, BOOL, BOOL, F64, F32, I128];
const range = (first: Op, last: Op): Op[] =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);
const ARITHMETIC = [Op.Add, Op.Add, Op.Add, Op.Sub, Op.Sub, Op.Mul, Op.And, Op.And, Op.Or, Op.Xor];

/** Frame bytes from here up are reached through pointers; those below only directly. */
const ESCAPING = -32;
const FRAME_SIZE = 80;

export function randomFunction(seed: number, blockCount: number): IRFunction {
  return new Generator(new Random(seed)).generate(blockCount);
}

/** The plainest way to SSA: a read of what its block has not written is a phi. */
export class Variables {
  readonly values = new Map<string, Value>();
  readonly phis: [Value, number][] = [];

  constructor(
    readonly b: Builder,
    readonly types: IRType[],
  ) {}

  write(block: Block, variable: number, value: Value): Value {
    this.values.set(`${block.id} ${variable}`, value);
    return value;
  }

  read(block: Block, variable: number): Value {
    const known = this.values.get(`${block.id} ${variable}`);
    if (known) return known;
    const phi = this.b.phi(block, this.types[variable]);
    this.phis.push([phi, variable]);
    return this.write(block, variable, phi);
  }

  finish(): void {
    for (const [phi, variable] of this.phis)
      phi.operands = phi.block.predecessors.map((source) => this.read(source, variable));
  }
}

class Generator {
  readonly fn = new IRFunction("random");
  readonly b = new Builder(this.fn);
  readonly ssa = new Variables(this.b, [...VARIABLES, I32]);
  recent: Value[] = [];

  constructor(readonly random: Random) {}

  generate(blockCount: number): IRFunction {
    const { fn, b, ssa, random } = this;
    fn.frame.objects = [{ offset: -FRAME_SIZE, size: FRAME_SIZE }];
    fn.results = VARIABLES.filter(() => random.chance(30)).map((type) => ({ type, place: "" }));
    VARIABLES.forEach((type, index) => {
      const parameter = fn.addParameter(type);
      ssa.write(fn.entry, index, random.chance(70) ? parameter : this.constant(type));
    });
    ssa.write(fn.entry, VARIABLES.length, fn.constant(I32, 0));
    for (let offset = -FRAME_SIZE; offset < 0; offset += 8)
      b.store(fn.frameAddress(offset), random.pick(fn.parameters.slice(0, 3)));
    const blocks = Array.from({ length: blockCount }, () => fn.addBlock());
    const exit = fn.addBlock();
    b.jump(blocks[0]);
    blocks.forEach((block, index) => {
      b.atEnd(block);
      this.recent = [];
      for (let count = random.below(blockCount === 1 ? 12 : 4); count > 0; count--) this.statement();
      this.terminate(blocks.slice(0, index + 1), [...blocks.slice(index + 1, index + 4), exit]);
    });
    b.atEnd(exit);
    this.recent = [];
    b.return(fn.results.map(({ type }) => this.expression(type, 2)));
    ssa.finish();
    return fn;
  }

  /** Backward edges spend a shared counter, so that every run ends. */
  terminate(earlier: Block[], later: Block[]): void {
    const { b, random, ssa } = this;
    if (random.chance(25)) {
      const spent = this.binary(Op.Add, ssa.read(b.block, VARIABLES.length), this.fn.constant(I32, 1));
      ssa.write(b.block, VARIABLES.length, spent);
      b.branch(this.binary(Op.ULt, spent, this.fn.constant(I32, 6)), random.pick(earlier), later[0]);
    } else if (random.chance(30)) b.jump(later[0]);
    else if (random.chance(85))
      b.branch(this.expression(BOOL, random.below(3)), later[0], random.pick(later));
    else
      b.switch(
        this.expression(I8, 1),
        later[0],
        [0, 1, -1],
        [0, 1, 2].map(() => random.pick(later)),
      );
  }

  statement(): void {
    const { b, random, ssa, fn } = this;
    const variable = random.below(VARIABLES.length);
    const type = VARIABLES[variable];
    const kind = random.below(10);
    if (kind < 5) ssa.write(b.block, variable, this.expression(type, random.below(4)));
    else if (kind < 7 && type.isInteger)
      ssa.write(
        b.block,
        variable,
        this.binary(Op.Add, ssa.read(b.block, variable), fn.constant(type, random.pick([1, 1, 8, -1]))),
      );
    else if (kind < 9) {
      const stored = this.expression(random.pick([...INTEGERS, F64]), 3);
      b.emit(Op.Store, VOID, [this.address(stored.type), stored]);
    } else {
      const args = [
        this.expression(type, 4),
        random.chance(20) ? fn.frameAddress(ESCAPING) : this.expression(BOOL, 4),
      ];
      this.recent.push(b.call(fn.importAddress("observe"), args, [I64], PLAIN_CALL));
    }
  }

  address(type: IRType): Value {
    const { random, fn } = this;
    const offset = random.chance(90) ? type.size * random.below(16 / type.size + 1) : random.below(16);
    const kind = random.below(10);
    if (kind < 4) return fn.frameAddress(-FRAME_SIZE + offset + (random.chance(50) ? 16 : 0));
    if (kind < 5) return fn.frameAddress(ESCAPING + offset);
    if (kind < 7) return fn.global(random.pick([0x1000, 0x2000]) + offset);
    if (kind < 9)
      return this.binary(
        Op.Add,
        fn.global(0x2000),
        this.binary(Op.And, this.expression(I64, 0), fn.constant(I64, 24)),
      );
    return this.binary(
      Op.Add,
      fn.frameAddress(ESCAPING),
      this.binary(Op.And, this.expression(I64, 1), fn.constant(I64, 15)),
    );
  }

  constant(type: IRType): Value {
    return this.fn.constantBits(type, this.random.bits(type.bits));
  }

  binary(op: Op, x: Value, y: Value): Value {
    return this.b.emit(op, isTest(op) ? BOOL : op === Op.Concat ? integerType(x.type.size * 2) : x.type, [
      x,
      y,
    ]);
  }

  expression(type: IRType, depth: number): Value {
    const { random } = this;
    const reusable = this.recent.filter((value) => value.type === type);
    if (reusable.length > 0 && random.chance(depth === 0 ? 55 : 15)) return random.pick(reusable);
    let value: Value;
    if (depth === 0) {
      if (random.chance(15)) return this.constant(type);
      const variables = VARIABLES.flatMap((other, index) => (other === type ? [index] : []));
      value = this.ssa.read(this.b.block, random.pick(variables));
    } else if (random.chance(12))
      value = this.b.emit(
        Op.Select,
        type,
        [BOOL, type, type].map((part) => this.operand(part, depth)),
      );
    else if (type === BOOL) value = this.test(depth);
    else if (random.chance(8)) value = this.b.load(type, this.address(type));
    else value = type.isFloat ? this.float(type, depth) : this.integer(type, depth);
    this.recent = [...this.recent.slice(-7), value];
    return value;
  }

  operand(type: IRType, depth: number): Value {
    return this.random.chance(25)
      ? this.constant(type)
      : this.expression(type, this.random.chance(70) ? depth - 1 : 0);
  }

  test(depth: number): Value {
    const { random } = this;
    if (random.chance(15)) return this.b.emit(Op.Not, BOOL, [this.expression(BOOL, depth - 1)]);
    const isFloat = random.chance(15);
    const type = isFloat ? F64 : random.pick(INTEGERS);
    const tests = isFloat
      ? range(Op.FEq, Op.FUnordered)
      : [Op.Eq, Op.Ne, Op.Eq, ...range(Op.Eq, Op.UMulOverflow)];
    const pair = [
      this.expression(type, depth - 1),
      random.chance(50) ? this.constant(type) : this.operand(type, depth),
    ];
    const first = this.binary(random.pick(tests), pair[0], pair[1]);
    if (random.chance(65)) return first;
    if (random.chance(30)) pair.reverse();
    const second = random.chance(60)
      ? this.binary(random.pick(tests), pair[0], pair[1])
      : this.operand(BOOL, depth);
    return this.binary(random.pick([Op.And, Op.Or, Op.Xor, Op.Eq, Op.Ne]), first, second);
  }

  float(type: IRType, depth: number): Value {
    const { random, b } = this;
    if (random.chance(50))
      return b.emit(Op.BitCast, type, [this.expression(integerType(type.size), depth - 1)]);
    if (random.chance(30))
      return b.emit(random.pick([Op.SToF, Op.UToF]), type, [
        this.expression(random.pick(INTEGERS), depth - 1),
      ]);
    if (random.chance(30))
      return b.emit(random.pick(range(Op.FNeg, Op.FNearest)), type, [this.operand(type, depth)]);
    return this.binary(
      random.pick(range(Op.FAdd, Op.FDiv)),
      this.operand(type, depth),
      this.operand(type, depth),
    );
  }

  integer(type: IRType, depth: number): Value {
    const { random, b, fn } = this;
    const kind = random.below(100);
    if (kind < 28) {
      const from = random.pick([...INTEGERS, BOOL, F32, F64].filter((other) => other !== type));
      const widening = from === BOOL ? Op.ZExt : random.pick([Op.ZExt, Op.SExt]);
      const op = from.isFloat
        ? from.size === type.size
          ? Op.BitCast
          : Op.FToS
        : from.bits > type.bits
          ? Op.Trunc
          : widening;
      return b.emit(op, type, [this.expression(from, depth - 1)]);
    }
    if (kind < 32 && type !== I8) {
      const half = integerType(type.size / 2);
      return this.binary(Op.Concat, this.operand(half, depth), this.operand(half, depth));
    }
    const x = this.expression(type, depth - 1);
    if (kind < 40) return b.emit(random.pick([Op.Neg, Op.Not, ...range(Op.Neg, Op.ByteSwap)]), type, [x]);
    if (kind < 58) {
      const fixed =
        random.pick([1, 2, 3, 8, 16, 32, type.bits / 2, type.bits - 1, random.below(type.bits)]) % type.bits;
      const amount = random.chance(85)
        ? fn.constant(type, fixed)
        : this.binary(Op.And, this.operand(I8, depth), fn.constant(I8, type.bits - 1));
      return this.binary(random.pick([Op.Shl, Op.LShr, ...range(Op.Shl, Op.RotR)]), x, amount);
    }
    if (kind < 63) {
      const positive = this.binary(
        Op.Or,
        this.binary(Op.LShr, this.operand(type, depth), fn.constant(type, 1)),
        fn.constant(type, 1),
      );
      return this.binary(random.pick(range(Op.UMulHigh, Op.SRem)), x, positive);
    }
    const y = random.chance(30) ? this.constant(type) : this.operand(type, depth);
    return random.chance(85)
      ? this.binary(random.pick(ARITHMETIC), x, y)
      : this.binary(random.pick(ARITHMETIC), y, x);
  }
}
