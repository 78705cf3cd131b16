/** Follows each case of an operation through the code, and finds where all of them meet again. */
import type { Block } from "../../ir/block.ts";
import { isTerminator, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Case, ExpectedCall } from "./operation.ts";
import { type Bits, type Content, readMemory, type Trial } from "./trial.ts";

const MAX_BLOCKS = 14;
const MAX_STEPS = 160;
const MAX_COPIED = 64n;
const COPIES = /^mem(cpy|move)$/;

/** The symbol of what a call reaches: empty if it has none, and undefined if the call is indirect. */
export type SymbolOf = (call: Value) => string | undefined;

export interface Step {
  readonly instruction: Value;
  readonly inputs: readonly Bits[];
  readonly result: Bits;
  /** Whether it is an effect that belongs to the operation. */
  readonly isOwn: boolean;
  readonly written?: Content | undefined;
}

/**
 * One case's run. It goes on past the operation's end, which only the comparison with other runs can tell. Code that
 * `isHardened` may have barriers against speculation, and stop the program if the heap is corrupt.
 */
export class Path {
  readonly blocks: Block[] = [];
  readonly steps: Step[] = [];
  /** Memory as the helper leaves it. */
  readonly final: readonly Content[];
  private readonly pending: ExpectedCall[];

  constructor(
    readonly expected: Case,
    readonly trial: Trial,
    head: Block,
    private readonly symbolOf: SymbolOf,
    private readonly isHardened: boolean,
  ) {
    this.final = [...expected.before, ...(expected.optional ?? []), ...(expected.after ?? [])];
    this.pending = [...(expected.calls ?? [])];
    for (let block = head; this.blocks.length < MAX_BLOCKS && this.steps.length < MAX_STEPS; ) {
      const next = this.successorOf(block);
      if (next === undefined || next === head || this.blocks.includes(next)) break;
      this.blocks.push(next);
      this.run(next, next.predecessors.indexOf(block));
      block = next;
    }
  }

  /** Whether it ended before it had made all the calls of its case. */
  get lacksCalls(): boolean {
    return this.pending.length > 0;
  }

  /** The steps up to a block, or all of them. */
  stepsBefore(block: Block | undefined): Step[] {
    const end = this.steps.findIndex(({ instruction }) => instruction.block === block);
    return end < 0 ? this.steps : this.steps.slice(0, end);
  }

  /** Whether these steps do all that the case asks, with no other effect before the last of its calls. */
  isDoneBy(steps: readonly Step[]): boolean {
    const { before, calls = [], after = [] } = this.expected;
    const own = steps.filter(({ isOwn }) => isOwn);
    const made = own.filter(({ instruction, written }) => instruction.op === Op.Call && !written);
    const other = steps.findIndex(isOtherEffect);
    const memory = [...before, ...own.flatMap(({ written }) => (written ? [written] : []))];
    return (
      made.length === calls.length &&
      (other < 0 || made.every((call) => steps.indexOf(call) < other)) &&
      after.every(([address, size, bits]) => bits === undefined || readMemory(memory, address, size) === bits)
    );
  }

  private successorOf({ terminator, successors }: Block): Block | undefined {
    if (terminator.op === Op.Jump) return successors[0];
    const condition = terminator.op === Op.Branch ? this.trial.valueOf(terminator.operands[0]) : undefined;
    return condition === undefined ? undefined : successors[condition ? 0 : 1];
  }

  private run(block: Block, edge: number): void {
    const { trial, steps } = this;
    for (
      let instruction = block.first;
      instruction && steps.length < MAX_STEPS;
      instruction = instruction.next
    ) {
      const { op, operands } = instruction;
      const inputs = (op === Op.Phi ? [operands[edge]] : operands).map((operand) => trial.valueOf(operand));
      let effect: Pick<Step, "isOwn" | "written"> = { isOwn: false };
      if (op === Op.Phi) trial.values.set(instruction, inputs[0]);
      else if (instruction.hasEffect) effect = this.act(instruction, inputs);
      else trial.evaluate(instruction);
      steps.push({ instruction, inputs, result: trial.valueOf(instruction), ...effect });
    }
  }

  private act(instruction: Value, inputs: readonly Bits[]): Pick<Step, "isOwn" | "written"> {
    const { op, operands, type } = instruction;
    const { trial } = this;
    const [address, operand] = inputs;
    if (op === Op.Fence)
      return { isOwn: this.isHardened && this.steps.every((step) => !isOtherEffect(step)) };
    if (op === Op.Call) return this.call(instruction, inputs);
    if (address === undefined || operand === undefined) return { isOwn: false };
    if (op === Op.Store) return this.write([address, operands[1].type.size, operand]);
    if (op !== Op.AtomicAdd) return { isOwn: false };
    const old = readMemory(trial.memory, address, type.size);
    trial.values.set(instruction, old);
    return this.write([
      address,
      type.size,
      old === undefined ? old : BigInt.asUintN(type.bits, old + operand),
    ]);
  }

  private call(call: Value, [target, ...given]: readonly Bits[]): Pick<Step, "isOwn" | "written"> {
    const { trial } = this;
    const symbol = this.symbolOf(call);
    const [to, from, size] = given;
    if (COPIES.test(symbol ?? "") && to && from && size !== undefined && size <= MAX_COPIED) {
      trial.values.set(call, to);
      return this.write([to, Number(size), size ? readMemory(trial.memory, from, Number(size)) : 0n]);
    }
    const expected = this.pending.at(0);
    if (expected === undefined) return { isOwn: false };
    const isTarget =
      expected.to instanceof RegExp
        ? symbol !== undefined && expected.to.test(symbol)
        : expected.to === target;
    const isSame = (bits: bigint, index: number) =>
      index >= Math.max(given.length, 1) || given[index] === bits;
    if (!isTarget || !expected.arguments.every(isSame)) return { isOwn: false };
    this.pending.shift();
    trial.values.set(call, expected.result);
    trial.memory.push(...(expected.writes ?? []));
    return { isOwn: true };
  }

  /** A write is the operation's if it is to bytes that the helper sets, and gives them the same value. */
  private write(written: Content): Pick<Step, "isOwn" | "written"> {
    const [address, size, bits] = written;
    const { after = [], optional = [] } = this.expected;
    if (size === 0) return { isOwn: true, written };
    this.trial.memory.push(written);
    const isSet = (byte: bigint) =>
      [...after, ...optional].some(([start, length]) => start <= byte && byte < start + BigInt(length));
    if (!isSet(address) || !isSet(address + BigInt(size - 1))) return { isOwn: false };
    const left = readMemory(this.final, address, size);
    return { isOwn: left === undefined || left === bits, written };
  }
}

export const isOtherEffect = ({ instruction, isOwn }: Step): boolean =>
  !isOwn && instruction.hasEffect && !isTerminator(instruction.op);

export interface Meeting {
  /** Undefined if each path ends in a return of its own. */
  readonly join: Block | undefined;
  /** The blocks of each path, from the head up to there. */
  readonly routes: readonly (readonly Block[])[];
}

/** The first block that all paths reach, provided that they take every edge on the way between them. */
export function findMeeting(head: Block, paths: readonly Path[], isHardened: boolean): Meeting | undefined {
  const join = paths[0].blocks.find((block) => paths.every(({ blocks }) => blocks.includes(block)));
  if (join === undefined && paths.some(({ steps }) => steps.at(-1)?.instruction.op !== Op.Return))
    return undefined;
  const routes = paths.map(({ blocks }) => [
    head,
    ...(join ? blocks.slice(0, blocks.indexOf(join)) : blocks),
  ]);
  const isTaken = (from: Block, to: Block) =>
    routes.some((route) => route.includes(from) && (route[route.indexOf(from) + 1] ?? join) === to);
  const isAbort = ({ terminator: { op } }: Block) => isHardened && (op === Op.Unreachable || op === Op.Trap);
  const isClosed = routes
    .flat()
    .every((from) => from.successors.every((to) => isTaken(from, to) || isAbort(to)));
  return isClosed ? { join, routes } : undefined;
}
