/** Rebuilds each `switch` from the range checks, compare trees and jump tables that a compiler made of it. */
import type { Loops } from "../../ir/analysis/loops.ts";
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRContext } from "../../ir/context.ts";
import { phiInputs } from "../../ir/edges.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { BOOL } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { inputsKey, isHarmless, isWrittenAfter } from "./blocks.ts";
import { addTurningPoints, isBitTest, lowest, subjectOf, successorFor } from "./case-tests.ts";

const MAX_TESTS = 256;
/** The longest run of values that comparisons alone may turn into `case` labels. */
const MAX_RANGE = 12;
/** Comparisons alone become a switch from this many distinct cases. */
const MIN_CASES = 3;
/** One case of up to this many values reads better as a condition. */
const MAX_ALTERNATIVES = 6;

/** An edge out of a tree of tests, together with those that it cannot be told from. */
interface Outcome {
  readonly target: Block;
  readonly inputs: readonly Value[];
  readonly values: number[];
  /** Whether it takes too many values to list. */
  isWide: boolean;
}

export function formSwitches({ fn, cfg, loops }: IRContext): boolean {
  let changed = false;
  for (const head of cfg.order) {
    if (head.successors.length < 2 && head.last?.op !== Op.Switch) continue;
    const subject = subjectOf(head);
    if (subject === undefined) continue;
    if (subject.op === Op.Load && subject.block === head)
      for (const next of head.successors) changed = reuseLoad(fn, subject, next) || changed;
    const tests = collectTests(head, subject, loops);
    const hasTable = tests.some((block) => block.terminator.op === Op.Switch);
    const hasSet = tests.some(isBitTest);
    if (!hasTable && tests.length < (hasSet ? 2 : MIN_CASES)) continue;
    const outcomes = findOutcomes(tests, subject)?.filter(
      ({ target }) => target.first?.op !== Op.Unreachable,
    );
    const wide = outcomes?.filter((outcome) => outcome.isWide) ?? [];
    if (outcomes === undefined || wide.length > 1) continue;
    if (!hasTable && (wide.length === 0 || outcomes.length <= (hasSet ? 1 : MIN_CASES))) continue;
    replaceTests(fn, tests, subject, outcomes, wide.at(0) ?? filler(outcomes));
    changed = true;
  }
  return changed;
}

/** Where no other value can occur, the outcome that fills the holes of a table serves as the default. */
function filler(outcomes: readonly Outcome[]): Outcome | undefined {
  const most = Math.max(MAX_ALTERNATIVES, ...outcomes.map(({ values }) => values.length - 1));
  return outcomes.find(({ values }) => values.length > most);
}

/** Compilers check a selector's range in memory, and load it again for the jump table. */
function reuseLoad(fn: IRFunction, load: Value, next: Block): boolean {
  const again =
    next.predecessors.length === 1 && next.terminator.op === Op.Switch ? subjectOf(next) : undefined;
  if (again?.op !== Op.Load || again.block !== next || again.type !== load.type || again.isVolatile)
    return false;
  const [own, other] = [load.operands[0], again.operands[0]];
  const isSameSum =
    own.op === Op.Add &&
    other.op === Op.Add &&
    own.operands.every((term, index) => term === other.operands[index]);
  if ((own !== other && !isSameSum) || isWrittenAfter(load) || isWrittenAfter(next.first)) return false;
  fn.replace(again, load);
  fn.applyReplacements();
  return true;
}

/** The head, and the blocks below it that do nothing but test the same value. */
function collectTests(head: Block, subject: Value, loops: Loops): Block[] {
  const tests = [head];
  for (const block of tests)
    for (const next of block.successors) {
      const isPlain = next.predecessors.length === 1 && next !== head && subjectOf(next) === subject;
      const leavesLoop = next.last?.op === Op.Switch && loops.loopOf(next) !== loops.loopOf(head);
      if (isPlain && !leavesLoop && tests.length < MAX_TESTS && isHarmless(next)) tests.push(next);
    }
  return tests;
}

/** Undefined if a bit test is reached by values that no range check has bounded. */
function findOutcomes(tests: readonly Block[], subject: Value): Outcome[] | undefined {
  const { bits } = subject.type;
  const points = new Set([lowest(bits)]);
  for (const block of tests) addTurningPoints(block, points);
  const starts = [...points].sort((a, b) => a - b);
  const members = new Set(tests.slice(1));
  const outcomes = new Map<string, Outcome>();
  for (const [index, start] of starts.entries()) {
    const end = starts[index + 1] ?? -lowest(bits);
    let source = tests[0];
    let target = successorFor(source, start);
    let isSampled = isBitTest(source);
    for (; members.has(target); target = successorFor(source, start)) {
      source = target;
      isSampled ||= isBitTest(source);
    }
    if (isSampled && end > start + 1) return undefined;
    let inputs = phiInputs(target, source);
    // Compilers leave empty blocks on some of the ways to one case.
    if (target.first?.op === Op.Jump && target.successors[0] !== target) {
      [source, target] = [target, target.successors[0]];
      inputs = phiInputs(target, source);
    }
    const key = returnKey(target, inputs) ?? `${target.id} ${inputsKey(inputs)}`;
    const outcome = outcomes.get(key) ?? { target, inputs, values: [], isWide: false };
    outcomes.set(key, outcome);
    if (end - start > MAX_RANGE) outcome.isWide = true;
    else for (let value = start; value < end; value++) outcome.values.push(value);
  }
  return [...outcomes.values()];
}

/** The same for all blocks that only return the same: compilers give a table's holes a copy of the default. */
function returnKey(block: Block, inputs: readonly Value[]): string | undefined {
  const last = block.terminator;
  if (last.op !== Op.Return || (last.previous !== null && last.previous.op !== Op.Phi)) return undefined;
  const phis = block.instructions();
  return `return ${inputsKey(last.operands.map((result) => inputs[phis.indexOf(result)] ?? result))}`;
}

function replaceTests(
  fn: IRFunction,
  tests: readonly Block[],
  subject: Value,
  outcomes: readonly Outcome[],
  otherwise: Outcome | undefined,
): void {
  const [head] = tests;
  const { address } = head.terminator;
  for (const block of tests) {
    block.remove(block.terminator);
    for (const target of block.successors) target.removePredecessor(block);
    block.successors = [];
    if (block === head) continue;
    for (const value of block.instructions()) {
      block.remove(value);
      head.insert(value, null);
    }
  }
  const builder = new Builder(fn);
  builder.address = address;
  const blockFor = (outcome: Outcome | undefined): Block => {
    const block = fn.addBlock(outcome?.target.address ?? address);
    if (outcome === undefined) builder.atEnd(block).unreachable();
    else {
      builder.atEnd(block).jump(outcome.target);
      let phi = outcome.target.first;
      for (const input of outcome.inputs) {
        phi?.operands.push(input);
        phi = phi?.next ?? null;
      }
    }
    return block;
  };
  const values: number[] = [];
  const targets: Block[] = [];
  for (const outcome of outcomes) {
    if (outcome === otherwise) continue;
    const block = blockFor(outcome);
    for (const value of outcome.values) {
      values.push(value);
      targets.push(block);
    }
  }
  const defaultBlock = blockFor(otherwise);
  builder.atEnd(head);
  if (
    otherwise !== undefined &&
    outcomes.length === 2 &&
    values.length > 0 &&
    values.length <= MAX_ALTERNATIVES
  ) {
    const equalities = values.map((value) =>
      builder.emit(Op.Eq, BOOL, [subject, fn.constant(subject.type, value)]),
    );
    builder.branch(
      equalities.reduce((any, next) => builder.emit(Op.Or, BOOL, [any, next])),
      targets[0],
      defaultBlock,
    );
  } else builder.switch(subject, defaultBlock, values, targets);
  fn.blocks = fn.blocks.filter((block) => block.last !== null);
}
