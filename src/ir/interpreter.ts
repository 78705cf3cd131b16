/** Runs a function, or a part of one. Every value is an unsigned bit pattern, floats included. */
import { addressBits } from "../support/address.ts";
import type { Block } from "./block.ts";
import { evaluateBinary, evaluateUnary } from "./evaluate.ts";
import type { IRFunction } from "./function.ts";
import { isBinary, isDivision, isUnary, Op, opName } from "./opcodes.ts";
import { TypeKind } from "./types.ts";
import type { Value } from "./value.ts";

/** The world around a function. */
export interface Machine {
  load(address: bigint, size: number): bigint;
  store(address: bigint, size: number, value: bigint): void;
  /** The address of frame offset 0. `alloca` takes memory from below the frame's objects. */
  readonly frameBase: bigint;
  /** What `undef` and unspecified results are, truncated. Zero by default. */
  readonly garbage?: bigint;
  /** Where a `global`, `import` or `threadlocal` points. By default, at its `imm`. */
  addressOf?(leaf: Value): bigint;
  /** Runs a `call` (whose first operand is the callee), an `intrinsic` or a `vastart`, and gives its results. */
  call?(instruction: Value, operands: readonly bigint[]): readonly bigint[];
}

export type Outcome =
  | { readonly kind: "return"; readonly values: readonly bigint[] }
  | { readonly kind: "trap" | "unreachable" | "bad-division" | "out-of-fuel" | "stopped" };

/** A run that starts at a block's terminator. */
export interface Excursion {
  readonly start: Block;
  /** It stops once the phis of this block have their values. */
  readonly end: Block | null;
  /** What a parameter or an earlier instruction is, unless it is to be computed from its operands. */
  given(value: Value): bigint | undefined;
  /** The value to read in the place of one. */
  substitute(value: Value): Value;
  /** Where to go from a block whose terminator has chosen `target`. */
  follow(block: Block, target: Block): Block;
}

const RMW_OPERATIONS: Partial<Record<Op, Op>> = {
  [Op.AtomicAdd]: Op.Add,
  [Op.AtomicAnd]: Op.And,
  [Op.AtomicOr]: Op.Or,
  [Op.AtomicXor]: Op.Xor,
};

/** `fuel` bounds the instructions run and the elements copied or filled. */
export function interpret(fn: IRFunction, args: readonly bigint[], machine: Machine, fuel = 1e6): Outcome {
  return new Activation(fn, args, machine, fuel).run();
}

/** Also gives a way to read the values as the run leaves them. */
export function interpretPart(
  fn: IRFunction,
  excursion: Excursion,
  machine: Machine,
  fuel: number,
): { outcome: Outcome; read: (value: Value) => bigint } {
  const activation = new Activation(fn, [], machine, fuel, excursion);
  return { outcome: activation.run(), read: (value) => activation.read(value) };
}

class Activation {
  readonly #values: bigint[] = [];
  readonly #tuples = new Map<Value, readonly bigint[]>();
  #stackTop: bigint;

  constructor(
    readonly fn: IRFunction,
    readonly args: readonly bigint[],
    readonly machine: Machine,
    public fuel: number,
    readonly excursion?: Excursion,
  ) {
    this.#stackTop = machine.frameBase + BigInt(Math.min(0, fn.frame.objects[0]?.offset ?? 0));
  }

  run(): Outcome {
    const { excursion } = this;
    for (let block = excursion?.start ?? this.fn.entry; ; ) {
      const { terminator } = block;
      const first = block === excursion?.start ? terminator : (block.firstAfterPhis as Value);
      for (let value = first; value !== terminator; value = value.next as Value) {
        const result = this.#execute(value, this.#operandsOf(value));
        if (result === undefined && isDivision(value.operation)) return { kind: "bad-division" };
        this.#values[value.id] = BigInt.asUintN(value.type.bits, result ?? this.machine.garbage ?? 0n);
        if (--this.fuel < 0) return { kind: "out-of-fuel" };
      }
      if (terminator.op === Op.Return) return { kind: "return", values: this.#operandsOf(terminator) };
      if (terminator.op > Op.Return) return { kind: terminator.op === Op.Trap ? "trap" : "unreachable" };
      if (--this.fuel < 0) return { kind: "out-of-fuel" };
      const chosen = block.successors[this.#chooseSuccessor(terminator)];
      const target = excursion?.follow(block, chosen) ?? chosen;
      this.#runPhis(block, target);
      if (target === excursion?.end) return { kind: "stopped" };
      block = target;
    }
  }

  #operandsOf(instruction: Value): bigint[] {
    return instruction.operands.map((operand) => this.read(operand));
  }

  read(wanted: Value): bigint {
    const value = this.excursion?.substitute(wanted) ?? wanted;
    switch (value.op) {
      case Op.Const:
        return value.bits;
      case Op.Undef:
        return BigInt.asUintN(value.type.bits, this.machine.garbage ?? 0n);
      case Op.Param:
        return BigInt.asUintN(value.type.bits, this.excursion?.given(value) ?? this.args[value.imm]);
      case Op.Frame:
        return BigInt.asUintN(value.type.bits, this.machine.frameBase + BigInt(value.imm));
      case Op.Global:
      case Op.Import:
      case Op.ThreadLocal:
        return BigInt.asUintN(value.type.bits, this.machine.addressOf?.(value) ?? addressBits(value.imm));
      default:
        this.#values[value.id] ??= BigInt.asUintN(value.type.bits, this.#earlier(value) ?? 0n);
        return this.#values[value.id];
    }
  }

  #earlier(value: Value): bigint | undefined {
    return this.excursion?.given(value) ?? this.#execute(value, this.#operandsOf(value));
  }

  #chooseSuccessor(terminator: Value): number {
    if (terminator.op === Op.Jump) return 0;
    const [selector] = terminator.operands;
    if (terminator.op === Op.Branch) return this.read(selector) ? 0 : 1;
    const selected = BigInt.asIntN(selector.type.bits, this.read(selector));
    return terminator.cases.find(({ value }) => BigInt(value) === selected)?.successor ?? 0;
  }

  #runPhis(source: Block, target: Block): void {
    const edge = target.predecessors.indexOf(source);
    const inputs: [Value, bigint][] = [];
    for (let phi = target.first; phi?.op === Op.Phi; phi = phi.next)
      inputs.push([phi, this.read(phi.operands[edge])]);
    for (const [phi, input] of inputs) this.#values[phi.id] = input;
  }

  #execute(instruction: Value, operands: readonly bigint[]): bigint | undefined {
    const { operation: op, type } = instruction;
    const { machine } = this;
    const [a, b, c] = operands;
    if (isBinary(op)) return evaluateBinary(op, instruction.operands[0].type, a, b);
    if (isUnary(op)) return evaluateUnary(op, instruction.operands[0].type, type, a);
    switch (op) {
      case Op.Select:
        return a ? b : c;
      case Op.Result:
        return this.#tuples.get(instruction.operands[0])?.[instruction.imm];
      case Op.Load:
        return machine.load(a, type.size);
      case Op.Store:
        machine.store(a, instruction.operands[1].type.size, b);
        return undefined;
      case Op.MemCopy:
      case Op.MemFill: {
        const size = op === Op.MemCopy ? instruction.imm : instruction.operands[1].type.size;
        for (let offset = 0n; offset < c * BigInt(size) && --this.fuel >= 0; offset += BigInt(size))
          machine.store(a + offset, size, op === Op.MemCopy ? machine.load(b + offset, size) : b);
        return undefined;
      }
      case Op.Fence:
        return undefined;
      case Op.Alloca:
        this.#stackTop = (this.#stackTop - a) & -16n;
        return this.#stackTop;
      case Op.Call:
      case Op.Intrinsic:
      case Op.VaStart: {
        if (!machine.call) throw new Error(`this machine cannot run ${opName(op)}`);
        const results = machine.call(instruction, operands);
        if (type.kind === TypeKind.Tuple) this.#tuples.set(instruction, results);
        return results[0];
      }
      default: {
        const old = machine.load(a, type.size);
        const operation = RMW_OPERATIONS[op];
        if (op !== Op.CompareExchange)
          machine.store(a, type.size, operation ? (evaluateBinary(operation, type, old, b) as bigint) : b);
        else if (old === b) machine.store(a, type.size, c);
        return old;
      }
    }
  }
}
