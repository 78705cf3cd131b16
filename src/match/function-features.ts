// Reads a function's features from its optimised IR.

import { attempt } from "../decompile/index.ts";
import { hasOffset } from "../ir/analysis/addresses.ts";
import { instructionsIn } from "../ir/block.ts";
import type { IRFunction } from "../ir/function.ts";
import { isLeaf, isTerminator, Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { Digest, type Features, hashText, mix, type Reference, TokenBag } from "./features.ts";
import { bare, DEEPEST, hashConstant, isAccess, kindOf, Leaves, numberOf, Shapes } from "./shapes.ts";

export type CodeFeatures = Pick<Features, "digest" | "skeleton" | "tokens" | "texts" | "references">;

enum Trait {
  Constant = 1,
  Operation,
  Argument,
  Case,
  Parameter,
  Size,
}

class FunctionReader {
  readonly #leaves: Leaves;
  readonly #exact: Shapes;
  readonly #loose: Shapes;
  readonly #instructions: Value[];

  constructor(
    private readonly program: Program,
    private readonly fn: IRFunction,
  ) {
    this.#leaves = new Leaves(program, fn);
    this.#exact = new Shapes(this.#leaves, true);
    this.#loose = new Shapes(this.#leaves, false);
    this.#instructions = instructionsIn(fn.blocks);
  }

  features(): CodeFeatures {
    const tokens = new TokenBag();
    const references: Reference[] = [];
    for (const value of this.#instructions) {
      this.#addTokens(value, tokens);
      value.operands.forEach((operand, index) => {
        const target = this.#targetOf(operand);
        if (target !== undefined) references.push({ target, context: this.#loose.contextOf(value, index) });
      });
    }
    for (let size = 1; size <= this.#instructions.length; size *= 2) tokens.add(mix(Trait.Size, size));
    const texts = [...new Set(this.#leaves.texts.values())].filter((text) => text !== undefined);
    return {
      digest: this.#digest(),
      skeleton: this.#skeleton(texts),
      tokens: tokens.toArray(),
      texts,
      references,
    };
  }

  #addTokens(value: Value, tokens: TokenBag): void {
    const { op, operands } = value;
    if (op === Op.Switch) for (const each of value.cases) tokens.add(mix(Trait.Case, each.value));
    if (op === Op.Jump || bare(value) !== value) return;
    tokens.add(mix(Trait.Operation, kindOf(value)));
    const number = numberOf(value);
    if (number !== undefined && !isAccess(value)) tokens.add(mix(Trait.Constant, number));
    operands.forEach((whole, index) => {
      const operand = bare(whole);
      if (operand.op === Op.Param) tokens.add(mix(Trait.Parameter, this.#exact.of(operand, 1)));
      if (operand.op === Op.Const && (number === undefined || op === Op.Store))
        tokens.add(mix(Trait.Constant, hashConstant(operand)));
      if ((op === Op.Call && index > 0) || op === Op.Return)
        tokens.add(mix(mix(Trait.Argument + op, index), this.#exact.of(operand, 2)));
    });
    if (op === Op.Call || op === Op.Phi || isTerminator(op)) return;
    if (number !== undefined) tokens.add(this.#exact.of(value, 1));
    tokens.add(this.#exact.of(value, 2));
    if (!hasOffset(value)) tokens.add(~this.#loose.of(value, DEEPEST));
  }

  #targetOf(value: Value): Reference["target"] | undefined {
    const { op, imm } = value;
    if (op === Op.Import) return value.name;
    if (op === Op.ThreadLocal) return value.name || imm;
    if (op !== Op.Global || this.#leaves.textOf(value) !== undefined) return undefined;
    const callee = this.program.calleeAt(imm);
    return callee === undefined ? imm : callee.kind === "import" ? callee.entity.name : callee.entry;
  }

  /** Arguments and results are left out, since they depend on prototypes, which only one side may have. */
  #skeleton(texts: readonly number[]): number {
    let sum = texts.reduce((total, text) => (total + text) | 0, 0);
    for (const value of this.#instructions)
      if (bare(value) === value && !hasOffset(value) && !isTerminator(value.op))
        sum = (sum + this.#loose.of(value, DEEPEST)) | 0;
    return sum;
  }

  #digest(): number {
    const digest = new Digest();
    const { blocks, valueCount, blockCount } = this.fn;
    const [numbers, blockNumbers] = [new Int32Array(valueCount), new Int32Array(blockCount)];
    for (const [index, value] of this.#instructions.entries()) numbers[value.id] = index;
    for (const [index, block] of blocks.entries()) blockNumbers[block.id] = index;
    for (const value of this.#instructions) {
      const { op, type, imm, operands } = value;
      digest.add(op).add(type.bits).add(imm);
      if (op === Op.Intrinsic) digest.add(hashText(value.name));
      if (op === Op.Switch) for (const each of value.cases) digest.add(each.value).add(each.successor);
      for (const operand of operands) {
        digest.add(isLeaf(operand.op) ? this.#exact.of(operand, 1) : numbers[operand.id]);
        if (operand.op === Op.Frame) digest.add(operand.imm);
        else if (operand.op === Op.Const) digest.add(operand.type.bits).add(Math.sign(operand.imm));
      }
    }
    for (const { successors } of blocks) for (const { id } of successors) digest.add(blockNumbers[id]);
    return digest.value;
  }
}

/** A job for any thread. It gives nothing for a function that cannot be lifted. */
export function featuresJob(program: Program, entry: Address): CodeFeatures | undefined {
  const outcome = attempt(() => {
    const spare = program.shelf?.take(entry);
    const fn = spare ?? program.lift(entry);
    if (spare === undefined) program.optimise(fn);
    else program.shelf?.keep(entry, fn);
    return new FunctionReader(program, fn).features();
  });
  return "result" in outcome ? outcome.result : undefined;
}
