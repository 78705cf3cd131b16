/**
 * Makes one call of each operation of the standard library that a compiler inlined:
 *
 *     if (s.data != s.buffer) operator_delete(s.data, s.capacity + 1);     std_string_destroy(&s);
 *
 * The code must do what the operation does in each of its cases. What else the paths hold, such as a copy of the code
 * that follows, is put after the call, and is tried again on what the helper leaves.
 */
import { baseOf, offsetOf } from "../../ir/analysis/addresses.ts";
import { DefUse } from "../../ir/analysis/def-use.ts";
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { removeUnreachableBlocks } from "../../ir/edges.ts";
import { isAddressLeaf, isTerminator, Op } from "../../ir/opcodes.ts";
import { I64 } from "../../ir/types.ts";
import { current, type Value } from "../../ir/value.ts";
import { cleanCfg } from "../../opt/passes/clean-cfg.ts";
import { removeDeadCode } from "../../opt/passes/remove-dead-code.ts";
import type { Environment } from "../environment.ts";
import { defineHelper, intrinsicFor } from "./helpers.ts";
import type { Accessor, Case, LibraryHelper, Operand, Operation } from "./operation.ts";
import { OPERATIONS } from "./operations.ts";
import { findMeeting, isOtherEffect, type Meeting, Path, type Step } from "./paths.ts";
import { type Bits, readMemory, Trial } from "./trial.ts";

export function foldOperations(context: IRContext, environment: Environment): boolean {
  const operations = environment.standardLibrary && OPERATIONS[environment.standardLibrary];
  if (operations === undefined) return false;
  let changed = false;
  for (const head of context.cfg.order) {
    if (head.predecessors.length === 0 && head !== context.fn.entry) continue;
    for (const choice of head.instructions()) {
      if (choice.op !== Op.Branch && choice.op !== Op.Select) continue;
      const isFolded = operations.some((operation) => {
        const isTried = choice.op === Op.Branch || operation.helper === undefined;
        const operands = isTried ? operation.find(choice.operands[0], head) : undefined;
        return operands && new Folder(context, environment, operation, choice, operands).run();
      });
      changed ||= isFolded;
    }
  }
  if (!changed) return false;
  context.keepOnly(Analyses.None);
  removeUnreachableBlocks(context.fn, context.cfg);
  for (const pass of [removeDeadCode, cleanCfg]) {
    context.keepOnly(Analyses.None);
    pass.run(context);
    context.fn.applyReplacements();
  }
  context.keepOnly(Analyses.None);
  return true;
}

/** What a path does besides the operation, as instructions that are in no block yet. */
interface Remainder {
  readonly copies: readonly Value[];
  /** The inputs of the join's phis, or what is returned. */
  readonly outputs: readonly Value[];
}

class Folder {
  private readonly head: Block;
  private readonly addresses: readonly bigint[];

  constructor(
    private readonly context: IRContext,
    private readonly environment: Environment,
    private readonly operation: Operation,
    private readonly choice: Value,
    private readonly operands: readonly Operand[],
  ) {
    this.head = choice.block as Block;
    const trial = new Trial(choice);
    this.addresses = operands.map(({ value, offset }) => (trial.valueOf(value) ?? 0n) + BigInt(offset));
  }

  run(): boolean {
    const { context, head, choice, operation } = this;
    const isAtHand = ({ value: { block } }: Operand) => !block || context.dominators.dominates(block, head);
    if (!this.operands.every(isAtHand)) return false;
    const cases = operation.cases(this.addresses, choice.operands[0]);
    if (choice.op === Op.Select) return this.foldSelect(cases);
    const symbolOf = (call: Value) => this.environment.symbolCalledBy?.(call);
    const isHardened = this.environment.standardLibrary === "microsoft";
    const paths: Path[] = [];
    for (const each of cases) {
      const path = new Path(each, this.trialOf(each), head, symbolOf, isHardened);
      if (path.lacksCalls) return false;
      paths.push(path);
    }
    const meeting = findMeeting(head, paths, isHardened);
    return meeting !== undefined && this.foldPaths(paths, meeting);
  }

  private trialOf({ operands = {}, before, flag }: Case): Trial {
    const trial = new Trial(this.choice, before, flag);
    for (const [position, bits] of Object.entries(operands))
      trial.values.set(this.operands[Number(position)].value, bits);
    return trial;
  }

  private foldSelect(cases: readonly Case[]): boolean {
    const { context, choice } = this;
    const accessor = this.accessorFor(
      cases,
      cases.map((each) => this.trialOf(each).valueOf(choice)),
      choice,
    );
    if (accessor === undefined) return false;
    context.fn.replace(choice, this.callHelper(accessor));
    context.fn.applyReplacements();
    return true;
  }

  private accessorFor(
    cases: readonly Case[],
    results: readonly Bits[],
    { type }: Value,
  ): Accessor | undefined {
    if (type !== I64) return undefined;
    const [object] = this.addresses;
    return this.operation.accessors?.find(({ read }) =>
      cases.every(
        ({ before }, index) =>
          read((offset, size = 8) => readMemory(before, object + BigInt(offset), size) ?? 0n, object) ===
          results[index],
      ),
    );
  }

  private foldPaths(paths: readonly Path[], { join, routes }: Meeting): boolean {
    const bodies = paths.map((path) => path.stepsBefore(join));
    const tails = this.tailsOf(paths, { join, routes });
    if (!paths.every((path, index) => path.isDoneBy([...bodies[index], ...tails[index]]))) return false;
    const remainders = routes.map((route, index) => this.remainderOf(route, bodies[index], join));
    const wanted = paths.map(({ steps }) =>
      join
        ? steps
            .filter(({ instruction: { op, block } }) => op === Op.Phi && block === join)
            .map(({ result }) => result)
        : (steps.at(-1)?.inputs ?? []),
    );
    const effects = bodies.map((steps) => steps.filter(isOtherEffect).map(describeEffect).join());
    const replays = remainders.map((remainder) => paths.map((path) => this.replay(remainder, path)));
    const fitting = remainders.flatMap((_, index) =>
      replays[index].every((replay, each) => replay.effects === effects[each]) ? index : [],
    );
    // Loads of another path would not keep their place among this one's effects.
    const kept = effects[0] === "" ? fitting : fitting.slice(0, 1);
    const cases = paths.map(({ expected }) => expected);
    const spares = this.spares();
    const spareResults = paths.map((path) => this.replay(spares, path).outputs);
    const outputs = wanted[0].map((_, position) => {
      const results = wanted.map((each) => each[position]);
      const isRight = (index: number) =>
        replays[index].every(({ outputs }, each) => outputs[position] === results[each]);
      const source = results.includes(undefined) ? undefined : kept.find(isRight);
      if (source !== undefined) return remainders[source].outputs[position];
      const spare = spares.outputs.find(
        ({ type }, index) =>
          type === remainders[0].outputs[position].type &&
          spareResults.every((each, path) => each[index] === results[path]),
      );
      return effects[0] === "" && !results.includes(undefined)
        ? (spare ?? this.accessorFor(cases, results, remainders[0].outputs[position]))
        : undefined;
    });
    const scratch = tails[0].flatMap(({ instruction }, index) =>
      this.reloadAt(instruction, index, paths, tails),
    );
    if (kept.length === 0 || outputs.includes(undefined) || scratch.some(([, operand]) => !operand))
      return false;
    const { helper } = this.operation;
    if (helper === undefined && !outputs.some((output) => output && "read" in output)) return false;

    const { context, head } = this;
    for (const store of this.operation.preparations?.(head, this.operands) ?? []) context.kill(store);
    if (helper) this.callHelper(helper, bodies.flat().find(this.isDirectCall)?.instruction);
    const results = outputs.flatMap((output) =>
      output && "read" in output ? this.callHelper(output) : (output ?? []),
    );
    for (const copy of [...spares.copies, ...kept.flatMap((index) => remainders[index].copies)])
      head.insert(copy, this.choice);
    for (const { instruction, isOwn } of tails[0]) if (isOwn) context.kill(instruction);
    for (const [load, operand] of scratch) if (operand) context.fn.replace(load, operand.value);
    this.leave(join, results);
    if (scratch.length > 0) context.fn.applyReplacements();
    return true;
  }

  private readonly isDirectCall = ({ instruction, isOwn, written }: Step): boolean =>
    isOwn &&
    !written &&
    instruction.op === Op.Call &&
    this.environment.symbolCalledBy?.(instruction) !== undefined;

  /** For each path, the start of the join, as far as its stores still belong to the operation. */
  private tailsOf(paths: readonly Path[], { join, routes }: Meeting): Step[][] {
    const { head } = this;
    const inside = routes.flat();
    const isPrivate = inside.every(
      (block) => block === head || block.predecessors.every((from) => inside.includes(from)),
    );
    if (!isPrivate || !join?.predecessors.every((from) => inside.includes(from))) return paths.map(() => []);
    const all = paths.map(({ steps }) => steps.filter(({ instruction }) => instruction.block === join));
    const isOver = (step: Step | undefined) =>
      step === undefined || (step.instruction.hasEffect && !(step.isOwn && step.instruction.op === Op.Store));
    const end = all[0].findIndex((_, index) => all.some((steps) => isOver(steps[index])));
    return all.map((steps) => steps.slice(0, Math.max(end, 0)));
  }

  /**
   * If an instruction of the tail reads what the helper will have changed or never written, and other code needs it: it, and
   * the operand that has the same value.
   */
  private reloadAt(
    load: Value,
    index: number,
    paths: readonly Path[],
    tails: readonly Step[][],
  ): [Value, Operand | undefined][] {
    const isStale = ({ final }: Path, each: number) =>
      readMemory(final, tails[each][index].inputs[0] ?? 0n, load.type.size) !== tails[each][index].result;
    if (load.op !== Op.Load || !paths.some(isStale)) return [];
    const isEqual = ({ value }: Operand) =>
      value.type === load.type &&
      paths.every(({ trial }, each) => trial.valueOf(value) === tails[each][index].result);
    const operand = this.operands.find(isEqual);
    if (operand !== undefined) return [[load, operand]];
    const isOwn = (user: Value) => tails[0].some((step) => step.instruction === user && step.isOwn);
    return new DefUse(this.context.fn).users(load).every(isOwn) ? [] : [[load, undefined]];
  }

  private remainderOf(route: readonly Block[], steps: readonly Step[], join: Block | undefined): Remainder {
    const { fn } = this.context;
    const stands = new Map<Value, Value>();
    const inPlaceOf = (value: Value) => stands.get(value) ?? value;
    const inputOf = ({ operands, block }: Value, from: Block) =>
      inPlaceOf(operands[(block as Block).predecessors.indexOf(from)]);
    const copies: Value[] = [];
    for (const { instruction, isOwn } of steps) {
      const { op, type, operands, imm, payload, address, block } = instruction;
      if (op === Op.Return) return { copies, outputs: operands.map(inPlaceOf) };
      if (op === Op.Phi)
        stands.set(instruction, inputOf(instruction, route[route.indexOf(block as Block) - 1]));
      else if (isOwn && type.size > 0) stands.set(instruction, fn.undef(type));
      else if (!isOwn && !isTerminator(op)) {
        const copy = fn.create(op, type, operands.map(inPlaceOf), imm, payload, address);
        stands.set(instruction, copy);
        copies.push(copy);
      }
    }
    const phis = join?.instructions().filter(({ op }) => op === Op.Phi) ?? [];
    return { copies, outputs: phis.map((phi) => inputOf(phi, route[route.length - 1])) };
  }

  /** What a phi may stand for although no path has it as its input: an operand, or one of the object's first two words. */
  private spares(): Remainder {
    const { fn } = this.context;
    const [{ value, offset }] = this.operands;
    const make = (op: Op, ...operands: Value[]) =>
      fn.create(op, I64, operands, 0, undefined, this.choice.address);
    const second = isAddressLeaf(value.op)
      ? fn.displaced(value, offset + 8)
      : make(Op.Add, baseOf(value), fn.constant(I64, offsetOf(value) + offset + 8));
    const loads = [...(offset === 0 ? [value] : []), second].map((address) => make(Op.Load, address));
    return {
      copies: second.op === Op.Add ? [second, ...loads] : loads,
      outputs: [...this.operands.map((each) => each.value), ...loads],
    };
  }

  /** Runs a remainder on what the helper leaves in one case. */
  private replay({ copies, outputs }: Remainder, path: Path): { effects: string; outputs: Bits[] } {
    const trial = this.trialOf(path.expected);
    trial.memory.push(...path.final);
    const effects: string[] = [];
    for (const instruction of copies) {
      const inputs = instruction.operands.map((operand) => trial.valueOf(operand));
      if (instruction.hasEffect) effects.push(describeEffect({ instruction, inputs }));
      else trial.evaluate(instruction);
      if (instruction.op === Op.Store)
        trial.memory.push([inputs[0] ?? 0n, instruction.operands[1].type.size, inputs[1]]);
    }
    return { effects: effects.join(), outputs: outputs.map((output) => trial.valueOf(output)) };
  }

  private callHelper(helper: LibraryHelper, call?: Value): Value {
    const { context, environment } = this;
    environment.require(defineHelper(helper, call && environment.callee(call)));
    const builder = new Builder(context.fn).before(this.choice);
    builder.address = (call ?? this.choice).address;
    const operands = this.operands.slice(0, helper.parameters.length);
    const inputs = operands.map(({ value, offset }) => builder.binaryWith(Op.Add, value, offset));
    return builder.intrinsic(intrinsicFor(helper), inputs, helper.result ? [I64] : []);
  }

  /** Leads the head straight to the join, or makes it return. */
  private leave(join: Block | undefined, outputs: Value[]): void {
    const { head, choice } = this;
    const { fn } = this.context;
    const orphans = [head];
    for (const block of orphans) {
      for (const target of block.successors) {
        target.removePredecessor(block);
        if (target.predecessors.length === 0 && target !== join) orphans.push(target);
      }
      block.successors = [];
    }
    Object.assign(choice, join ? { op: Op.Jump, operands: [] } : { op: Op.Return, operands: outputs });
    if (join === undefined) return;
    head.addSuccessor(join);
    const phis = join.instructions().filter(({ op }) => op === Op.Phi);
    for (const [index, phi] of phis.entries()) phi.operands.push(outputs[index]);
    if (join.predecessors.length > 1 || phis.length === 0) return;
    // The next operation may start with one of them.
    for (const phi of phis) fn.replace(phi, current(phi.operands[0]));
    fn.applyReplacements();
  }
}

/** Equal for effects that do the same. One on a value that no longer exists equals no other. */
function describeEffect({
  instruction: { op, id, operands },
  inputs,
}: Pick<Step, "instruction" | "inputs">): string {
  return `${op} ${inputs.map((bits, index) => `${operands[index].type.size}:${bits ?? `?${id}`}`).join(" ")}`;
}
