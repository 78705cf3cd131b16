/**
 * Merges branches that make the same test between the same two blocks. Compilers copy the end of a loop's
 * body into each path that reaches it, which hides the loop's one condition.
 */
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRContext } from "../../ir/context.ts";
import { jumpOnlyTo, phiInputs } from "../../ir/edges.ts";
import type { IRFunction } from "../../ir/function.ts";
import { isBinary, isDivision, isUnary, Op, swappedComparison } from "../../ir/opcodes.ts";
import { BOOL } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { present } from "../../support/errors.ts";
import { inputsKey, isWrittenAfter, type Test, testTowards } from "./blocks.ts";

const MAX_DEPTH = 5;
/** How many different tests between the same two blocks are compared. */
const MAX_GROUPS = 4;

interface Twin extends Test {
  readonly block: Block;
}

export function mergeTwinBranches({ fn }: IRContext): boolean {
  const { blockCount } = fn;
  const byTargets = new Map<number, Block[]>();
  for (const block of fn.blocks) {
    const [first, second] = block.successors;
    if (block.terminator.op !== Op.Branch || first.predecessors.length < 2 || second.predecessors.length < 2)
      continue;
    const key = Math.min(first.id, second.id) * blockCount + Math.max(first.id, second.id);
    const blocks = byTargets.get(key) ?? [];
    byTargets.set(key, blocks);
    blocks.push(block);
  }
  for (const blocks of byTargets.values())
    if (blocks.length > 1) {
      const targets = [...blocks[0].successors];
      for (const twins of groupTwins(blocks, targets))
        if (twins.length > 1) new Merger(twins, targets).merge(fn);
    }
  return fn.blockCount > blockCount;
}

function groupTwins(blocks: readonly Block[], targets: readonly Block[]): Twin[][] {
  const groups: Twin[][] = [];
  for (const block of blocks) {
    const test = testTowards(block, targets[0]);
    if (test === undefined) continue;
    const spellings = [
      { block, ...test },
      { block, op: swappedComparison(test.op), left: test.right, right: test.left },
    ];
    const isPlaced = groups.some((group) => {
      const twin = spellings.find((spelling) => new Merger([group[0], spelling], targets).isSameTest());
      return twin !== undefined && group.push(twin) > 0;
    });
    if (!isPlaced && groups.length < MAX_GROUPS) groups.push([spellings[0]]);
  }
  return groups;
}

/** Works on lists that hold one value for each twin. */
class Merger {
  /** For each target, what its phis receive. */
  private readonly inputs: Value[][][];
  private readonly inputKeys: Set<string>;
  private readonly made = new Map<string, Value>();

  constructor(
    private readonly twins: readonly Twin[],
    private readonly targets: readonly Block[],
  ) {
    this.inputs = targets.map((target) => {
      const byTwin = twins.map(({ block }) => phiInputs(target, block));
      return byTwin[0].map((_, phi) => byTwin.map((values) => values[phi]));
    });
    this.inputKeys = new Set(this.inputs.flat().map(inputsKey));
  }

  isSameTest(): boolean {
    const { twins } = this;
    const isShared = (values: Value[]): boolean =>
      this.isOne(values, 0) && (values[0].op !== Op.Const || values[0] === values[1]);
    return (
      twins[0].op === twins[1].op &&
      isShared(twins.map(({ left }) => left)) &&
      isShared(twins.map(({ right }) => right))
    );
  }

  merge(fn: IRFunction): void {
    const { twins, targets } = this;
    const { address } = twins[0].block.terminator;
    const block = fn.addBlock(address);
    block.predecessors = twins.map((twin) => twin.block);
    const builder = new Builder(fn).atEnd(block);
    builder.address = address;
    const unify = (values: Value[]): Value => this.unify(builder, values, 0);
    const inputs = this.inputs.map((lists) => lists.map(unify));
    const operands = [unify(twins.map(({ left }) => left)), unify(twins.map(({ right }) => right))];
    builder.branch(builder.emit(twins[0].op, BOOL, operands), targets[0], targets[1]);
    targets.forEach((target, position) => {
      let phi = target.first;
      for (const input of inputs[position]) {
        present(phi).operands.push(input);
        phi = present(phi).next;
      }
    });
    for (const twin of twins) jumpOnlyTo(twin.block, block);
  }

  /** Whether one value can stand for them, with no variable beyond those that the targets have. */
  private isOne(values: Value[], depth: number): boolean {
    return (
      values.every((value) => value === values[0]) ||
      this.inputKeys.has(inputsKey(values)) ||
      this.isOneOperation(values, depth)
    );
  }

  private isOneOperation(values: Value[], depth: number): boolean {
    const [{ op, type, operands }] = values;
    if (depth === MAX_DEPTH || values.some((value) => value.op !== op || value.type !== type)) return false;
    const isFresh = (load: Value, index: number): boolean =>
      load.block === this.twins[index].block && !load.isVolatile && !isWrittenAfter(load);
    if (op === Op.Load ? !values.every(isFresh) : !(isUnary(op) || isBinary(op)) || isDivision(op))
      return false;
    return operands.every((operand, index) => {
      const parts = values.map((value) => value.operands[index]);
      return parts.every(({ type: own }) => own === operand.type) && this.isOne(parts, depth + 1);
    });
  }

  private unify(builder: Builder, values: Value[], depth: number): Value {
    const [first] = values;
    if (values.every((value) => value === first)) return first;
    const key = inputsKey(values);
    let value = this.made.get(key);
    if (value !== undefined) return value;
    if (!this.isOneOperation(values, depth)) value = builder.phi(builder.block, first.type, values);
    else {
      const operands = first.operands.map((_, index) =>
        this.unify(
          builder,
          values.map((each) => each.operands[index]),
          depth + 1,
        ),
      );
      value = builder.emit(first.op, first.type, operands);
      value.address = first.address;
    }
    this.made.set(key, value);
    return value;
  }
}
