// Reads a function's features from its optimised IR.
import { attempt } from "../decompile/index.ts";
import { textAt } from "../discover/strings.ts";
import { hasOffset, offsetOf } from "../ir/analysis/addresses.ts";
import type { IRFunction } from "../ir/function.ts";
import { isLeaf, isTerminator, Op } from "../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../ir/value.ts";
import { Positions } from "../layout/summary/positions.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { Digest, type Features, hashText, mix, type Reference, TokenBag } from "./features.ts";
import { bare, DEEPEST, hashConstant, isAccess, kindOf, numberOf, Shapes } from "./shapes.ts";

/** An instruction of the IR, by which the two functions of a pair are laid side by side. */
export interface Site {
  readonly address: Address;
  /** The same after a field has moved. */
  readonly shape: number;
  /** For a load or a store through a pointer, or a pointer that is moved: by how many bytes. */
  readonly offset: number | undefined;
  /** The first place in the frame that it uses. */
  readonly frame: number | undefined;
}

export type CodeFeatures = Pick<Features, "digest" | "tokens" | "texts" | "references">;

enum Trait {
  Constant = 1,
  Operation,
  Argument,
  Case,
  Parameter,
  Size,
}

class FunctionReader {
  readonly #texts = new Map<Value, number | undefined>();
  readonly #exact: Shapes;
  readonly #loose: Shapes;
  readonly #instructions: Value[];

  constructor(
    private readonly program: Program,
    private readonly fn: IRFunction,
  ) {
    this.#exact = new Shapes(fn.valueCount, (leaf) => this.#hashLeaf(leaf), true);
    this.#loose = new Shapes(fn.valueCount, (leaf) => this.#hashLeaf(leaf), false);
    this.#instructions = fn.blocks.flatMap((block) => block.instructions());
  }

  features(): CodeFeatures {
    const tokens = new TokenBag();
    const references: Reference[] = [];
    for (const value of this.#instructions) {
      this.#addTokens(value, tokens);
      value.operands.forEach((operand, index) => {
        const target = this.#targetOf(operand);
        if (target !== undefined) references.push({ target, context: this.#contextOf(value, index) });
      });
    }
    for (let size = 1; size <= this.#instructions.length; size *= 2) tokens.add(mix(Trait.Size, size));
    const texts = [...new Set(this.#texts.values())].filter((text) => text !== undefined);
    return { digest: this.#digest(), tokens: tokens.toArray(), texts, references };
  }

  sites(): Site[] {
    return this.#instructions.flatMap((value) => {
      const { op, operands, address } = value;
      if (address === NO_ADDRESS || op === Op.Jump) return [];
      const pointer = isAccess(value) ? operands[0] : hasOffset(value) ? value : undefined;
      const shape = op === Op.Call ? this.#contextOf(value, 0) : this.#loose.of(value, DEEPEST);
      return {
        address,
        shape: mix(shape, op),
        offset:
          pointer && pointer.op !== Op.Frame && pointer.op !== Op.Global ? offsetOf(pointer) : undefined,
        frame: operands.find((operand) => operand.op === Op.Frame)?.imm,
      };
    });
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

  /** A callee goes by its arguments, and any other operand by its place in the instruction. */
  #contextOf(user: Value, index: number): number {
    if (user.op !== Op.Call) return mix(this.#loose.of(user, 2), user.op === Op.Phi ? 0 : index);
    let hash = mix(Op.Call, index);
    for (const argument of user.operands.slice(1)) hash = mix(hash, this.#loose.of(argument, 1));
    return hash;
  }

  #targetOf(value: Value): Reference["target"] | undefined {
    const { op, imm } = value;
    if (op === Op.Import) return value.name;
    if (op === Op.ThreadLocal) return value.name || imm;
    if (op !== Op.Global || this.#textOf(value) !== undefined) return undefined;
    const callee = this.program.calleeAt(imm);
    return callee === undefined ? imm : callee.kind === "import" ? callee.entity.name : callee.entry;
  }

  #textOf(global: Value): number | undefined {
    if (!this.#texts.has(global)) this.#texts.set(global, hashOfTextAt(this.program, global.imm));
    return this.#texts.get(global);
  }

  #hashLeaf(leaf: Value): number {
    if (leaf.op === Op.Const) return mix(Op.Const, hashConstant(leaf));
    if (leaf.op === Op.Global) return this.#textOf(leaf) ?? mix(Op.Global, 0);
    if (leaf.op !== Op.Param) return mix(kindOf(leaf), 0);
    const signature = this.program.functionAt(this.fn.address)?.signature ?? {};
    return mix(Op.Param, Positions.of(this.program).ofLabel(leaf.name, signature));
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

export function hashOfTextAt(program: Program, address: Address): number | undefined {
  const text = program.calleeAt(address) ? undefined : textAt(program.image, address);
  return text === undefined ? undefined : hashText(text);
}

function read<Result>(program: Program, entry: Address, use: (reader: FunctionReader) => Result) {
  const outcome = attempt(() => {
    const spare = program.shelf?.take(entry);
    const fn = spare ?? program.lift(entry);
    if (spare === undefined) program.optimise(fn);
    const result = use(new FunctionReader(program, fn));
    if (spare) program.shelf?.keep(entry, fn);
    return result;
  });
  return "result" in outcome ? outcome.result : undefined;
}

/** A job for any thread. It gives nothing for a function that cannot be lifted. */
export function featuresJob(program: Program, entry: Address): CodeFeatures | undefined {
  return read(program, entry, (reader) => reader.features());
}

/** A job for any thread. */
export function sitesJob(program: Program, entry: Address): Site[] {
  return read(program, entry, (reader) => reader.sites()) ?? [];
}
