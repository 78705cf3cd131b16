// The front end's work on one function: from optimised IR to a summary.
import { hasOffset } from "../../ir/analysis/addresses.ts";
import type { IRContext } from "../../ir/context.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { F80, I64, type IRType, resultTypes } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import { isRustAlignment } from "../../runtime/rust/dangling.ts";
import { standardLibraryOf } from "../../runtime/std/library.ts";
import { findMarks, type Mark } from "../../runtime/std/marks.ts";
import type { Address } from "../../support/address.ts";
import { reasonFor } from "../../support/containment.ts";
import { FunctionError, InputError } from "../../support/errors.ts";
import { Trait } from "../traits.ts";
import { BitUses } from "./bit-uses.ts";
import { readFormat } from "./formats.ts";
import { MAX_OFFSET } from "./image.ts";
import { Nodes } from "./nodes.ts";
import { Pointers } from "./pointers.ts";
import { Positions } from "./positions.ts";
import { type LibraryObject, NO_NODE, NodeColumn, RESULT_NODE, type Summary, tablesOf } from "./summary.ts";
import { PointerUses } from "./uses.ts";

/**
 * A job for any thread. A function that cannot be lifted has no summary, and its C tells why. One that meets
 * a bug of ours gives the reason instead. `read` sees the optimised code too.
 */
export function summariseFunction(
  program: Program,
  entry: Address,
  read?: (fn: IRFunction) => void,
): Summary | string | undefined {
  try {
    const fn = program.lift(entry);
    const summary = new Summariser(program, program.optimise(fn)).run();
    read?.(fn);
    program.shelf?.keep(entry, fn);
    return summary;
  } catch (error) {
    if (error instanceof FunctionError) return undefined;
    if (error instanceof InputError) throw error;
    return reasonFor(error);
  }
}

class Summariser {
  private readonly tables = tablesOf();
  private readonly uses: PointerUses;
  private readonly pointers: Pointers;
  private readonly nodes: Nodes;
  private readonly positions: Positions;
  private readonly marks: readonly Mark[];
  private readonly stringTexts: ReadonlySet<Value | undefined>;
  private readonly signature: { readonly abi?: string };
  private readonly wordSize: number;
  /** The values that are printed as strings. */
  private readonly texts: readonly Value[];
  private readonly bitUses: BitUses;

  constructor(
    private readonly program: Program,
    private readonly context: IRContext,
  ) {
    const { fn, cfg } = context;
    this.wordSize = fn.addressType.size;
    this.uses = new PointerUses(cfg.order, fn.valueCount, this.wordSize);
    this.texts = this.uses.variadicCalls.flatMap((call) => readFormat(program, call, this.uses));
    this.pointers = new Pointers(cfg.order, fn.valueCount, this.uses);
    this.nodes = new Nodes(program, fn, this.tables, this.uses, this.pointers);
    this.bitUses = new BitUses(cfg.order, fn.valueCount);
    this.positions = Positions.of(program);
    const library = standardLibraryOf(program);
    this.marks = library ? findMarks(cfg.order, library) : [];
    this.stringTexts = new Set(this.marks.map(({ text }) => text));
    this.signature = program.functionAt(context.fn.address)?.signature ?? {};
  }

  run(): Summary {
    const { fn, cfg } = this.context;
    const { tables, positions } = this;
    for (const block of cfg.order)
      for (let value = block.first; value !== null; value = value.next) this.visit(value);
    for (const text of this.texts) this.nodes.markText(this.nodes.of(text, text));
    const libraryObjects = this.libraryObjects();
    this.nodes.noteDefinitions(cfg.order);
    return {
      nodes: tables.nodes.pack(),
      accesses: tables.accesses.pack(),
      flows: tables.flows.pack(),
      calls: tables.calls.pack(),
      arguments: tables.arguments.pack(),
      copies: tables.copies.pack(),
      bits: tables.bits.pack(),
      parameters: fn.parameters.map(({ name, type }) => ({
        position: positions.ofLabel(name, this.signature),
        size: type.size,
      })),
      resultSize: fn.results.length === 1 ? fn.results[0].type.size : 0,
      functions: this.nodes.functions,
      frameObjects: fn.frame.objects,
      libraryObjects,
    };
  }

  private libraryObjects(): LibraryObject[] {
    const { nodes, pointers } = this;
    return this.marks.flatMap(({ kind, address, offset }) => {
      const node = pointers.strideOf(address) === 0 ? nodes.baseOf(address) : NO_NODE;
      return node === NO_NODE ? [] : { kind, node, offset: nodes.offsetOf(address) + offset };
    });
  }

  private visit(value: Value): void {
    const { op, operands } = value;
    if (op === Op.Load) this.load(value);
    else if (op === Op.Store) this.store(value);
    else if (op === Op.Call) this.call(value);
    else if (op === Op.Phi || op === Op.Select) this.choice(value);
    else if (op === Op.Return && operands.length === 1) this.flow(operands[0], RESULT_NODE, value);
    else if (op === Op.MemCopy) this.copy(operands[1], operands[0], operands[2], value.imm);
    else if (op >= Op.AtomicExchange && op <= Op.CompareExchange)
      this.access(value, value.type.size, Trait.Read | Trait.Write | Trait.Firm, this.nodes.of(value, value));
  }

  private access(user: Value, size: number, traits: Trait, value: number, shift = 0): void {
    const { nodes, pointers } = this;
    const address = user.operands[0];
    let base = nodes.baseOf(address);
    if (base === NO_NODE) return;
    let offset = nodes.offsetOf(address);
    let stride = pointers.strideOf(address);
    // A count of bytes leads to something else than an element, unless the elements are bytes.
    const sum = stride > 0 ? nodes.unscaledSum(address) : address;
    if (
      stride === 1
        ? this.uses.widelyAccessed[sum.id] === 1
        : stride > 0 && stride < size && size <= this.wordSize
    ) {
      base = nodes.of(sum, user);
      offset = pointers.offsetOf(address) - pointers.offsetOf(sum);
      stride = 0;
      if (base === NO_NODE) return;
    }
    for (const { start, width, use } of this.bitUses.runsIn(user))
      this.tables.bits.add(base, offset, start, width, use);
    const isInteger = (traits & (Trait.Number | Trait.Float)) === Trait.Number && !isFloatPattern(user);
    this.tables.accesses.add(
      base,
      offset + shift,
      size,
      stride,
      traits |
        (isInteger ? Trait.Integer : Trait.None) |
        (this.bitUses.isWhole(user) ? Trait.Whole : Trait.None),
      value,
      nodes.addressOf(user),
    );
  }

  /** A `long double` takes more room than its loads and stores touch. */
  private storedSize(type: IRType): number {
    return type === F80 ? this.program.platform.dataModel.longDoubleSize : type.size;
  }

  private load(load: Value): void {
    const { uses } = this;
    const size = this.storedSize(load.type);
    let traits = Trait.Read | uses.kindOf(load);
    if (size < 4 && uses.isMasked(load)) traits |= Trait.Bits;
    else if (size === 1 || load.type.isFloat) traits |= Trait.Firm;
    else if (
      size <= this.wordSize &&
      !uses.isCopied(load) &&
      !(size === this.wordSize && uses.isMasked(load))
    )
      traits |= Trait.Firm;
    this.access(load, size, traits, this.nodes.of(load, load));
  }

  private store(store: Value): void {
    const { uses } = this;
    const [address, stored] = store.operands;
    const { op, operands, type } = stored;
    if (isTwoIntegers(stored)) {
      for (const half of [0, stored.type.size / 2])
        this.access(store, stored.type.size / 2, Trait.Write | Trait.Number, NO_NODE, half);
      return;
    }
    const value = this.nodes.of(stored, store);
    let traits = Trait.Write | (value === NO_NODE || type.isFloat ? uses.kindOf(stored) : Trait.None);
    const isUpdate = (op === Op.And || op === Op.Or || op === Op.Xor) && operands[0].op === Op.Load;
    if (type.size < 4 && isUpdate && uses.isMasked(operands[0])) traits |= Trait.Bits;
    else if (type.size === 1 || type.isFloat) traits |= Trait.Firm;
    else if (op === Op.Const) {
      if (value !== NO_NODE) traits |= Trait.Firm;
      else if (this.isSmallNumber(stored)) traits |= Trait.SmallNumber;
      else if (this.program.image.holdsRust && type.size === this.wordSize) traits &= ~Trait.Number;
    } else if (type.size <= this.wordSize && !isPair(stored, this.wordSize) && !uses.isCopied(stored))
      traits |= Trait.Firm;
    this.access(store, this.storedSize(type), traits, value);
    if (uses.isCopied(stored) && type.size >= this.wordSize && !type.isFloat)
      this.addCopy(operands[0], address, type.size);
  }

  /** Rust keeps alignments in pointers, and no other constant that is not an address. */
  private isSmallNumber(value: Value): boolean {
    const isNumber = value.op === Op.Const && this.uses.kindOf(value) === Trait.Number;
    return isNumber && this.program.image.holdsRust && !isRustAlignment(value.imm);
  }

  private copy(from: Value, to: Value, count: Value, elementSize: number): void {
    const size = count.imm * elementSize;
    if (count.isSmallConstant && size > 0 && size < MAX_OFFSET) this.addCopy(from, to, size);
  }

  private addCopy(from: Value, to: Value, size: number): void {
    const { nodes } = this;
    const [source, target] = [nodes.baseOf(from), nodes.baseOf(to)];
    if (source !== NO_NODE && target !== NO_NODE)
      this.tables.copies.add(source, nodes.offsetOf(from), target, nodes.offsetOf(to), size);
  }

  private choice(choice: Value): void {
    if (this.pointers.rootOf(choice) !== choice) return;
    const node = this.nodes.of(choice, choice);
    if (node === NO_NODE) return;
    const { op, operands } = choice;
    // A short string's text lies in the string, but is not of its type.
    const isText = this.stringTexts.has(choice);
    for (let index = op === Op.Select ? 1 : 0; index < operands.length; index++)
      if (!isText || operands[index].op === Op.Load) this.flow(operands[index], node, choice);
  }

  private flow(value: Value, to: number, user: Value): void {
    const { nodes, flows } = this.tables;
    const from = this.nodes.of(value, user);
    if (from === NO_NODE)
      nodes.set(to, NodeColumn.Traits, nodes.get(to, NodeColumn.Traits) | this.uses.kindOf(value));
    else if (from !== to) flows.add(from, to);
  }

  private call(call: Value): void {
    const { nodes, tables } = this;
    const { operands, call: info } = call;
    if (operands.length > 3 && this.program.isFunctionThat(operands[0], "CopiesMemory"))
      this.copy(operands[2], operands[1], operands[3], 1);
    const results = resultTypes(call.type);
    const result = results.length === 1 ? nodes.ofResult(call) : NO_NODE;
    const resultSize = results.length === 1 ? call.type.size : 0;
    tables.calls.add(
      nodes.of(operands[0], call),
      result,
      resultSize,
      tables.arguments.length,
      nodes.addressOf(call),
    );
    for (let index = 1; index < operands.length; index++)
      this.argument(operands[index], this.positions.ofLabel(info.argumentPlaces[index - 1], info), call);
  }

  private argument(value: Value, position: number, call: Value): void {
    let constant = 0;
    let scale = 1;
    let rest = withoutExtension(value);
    if (hasOffset(rest)) {
      constant = rest.operands[1].imm;
      rest = withoutExtension(rest.operands[0]);
    }
    if ((rest.op === Op.Mul || rest.op === Op.Shl) && rest.operands[1].isSmallConstant) {
      scale = rest.op === Op.Mul ? rest.operands[1].imm : 2 ** rest.operands[1].imm;
      rest = withoutExtension(rest.operands[0]);
      if (hasOffset(rest)) constant += scale * rest.operands[1].imm;
    }
    if (rest.isSmallConstant) [constant, scale] = [rest.imm, 0];
    if (Math.abs(constant) >= MAX_OFFSET || Math.abs(scale) >= MAX_OFFSET) [constant, scale] = [0, 1];
    const source = rest.op === Op.Param ? this.positions.ofLabel(rest.name, this.signature) : -1;
    const node = this.nodes.of(value, call);
    this.tables.arguments.add(
      position,
      value.type.size,
      this.uses.kindOf(value) |
        (node === NO_NODE && this.isSmallNumber(value) ? Trait.SmallNumber : Trait.None),
      node,
      constant,
      scale,
      source,
    );
  }
}

/** Whether a value is put together from two halves, which are two fields. */
function isPair({ op, operands, type }: Value, wordSize: number): boolean {
  const isUpperHalf = (half: Value): boolean => half.op === Op.Shl && half.operands[1].is(type.bits / 2);
  return op === Op.Concat || (op === Op.Or && type.size === wordSize && operands.some(isUpperHalf));
}

/** Whether a constant word makes more sense as two small numbers than as one huge one. */
function isTwoIntegers(value: Value): boolean {
  if (value.op !== Op.Const || value.type !== I64 || Math.abs(value.imm) < 2 ** 32) return false;
  const halves = [value.bits >> 32n, value.bits].map((half) => Number(BigInt.asIntN(32, half)));
  return halves.every((half) => half >= -1 && half < 2 ** 20);
}

function withoutExtension(value: Value): Value {
  return value.op === Op.ZExt || value.op === Op.SExt ? value.operands[0] : value;
}

/** Compilers store a float constant through an integer register, as a number too large to be meant as one. */
function isFloatPattern({ op, operands }: Value): boolean {
  return op === Op.Store && operands[1].op === Op.Const && !(Math.abs(operands[1].imm) < 2 ** 23);
}
