/**
 * Follows an exception from a call to its handler. A landing pad first runs destructors, and then compares a
 * selector with each `catch`'s. The handler starts where the exception is handed to the runtime, which in a
 * stripped static binary has no name:
 *
 *     (e, selector) = exception;  ~string(&s);  if (selector == 1) { object = __cxa_begin_catch(e); … }
 */
import type { Block } from "../../ir/block.ts";
import type { Builder } from "../../ir/builder.ts";
import { isBinary, isConversion, isPure, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { CAUGHT, EXCEPTION, isIntrinsic, UNWINDING } from "../../machine/exceptions.ts";
import { present } from "../../support/errors.ts";

/** A call that has a landing pad. It ends its block, but for a jump to `rest`. */
export interface GuardedCall {
  readonly call: Value;
  readonly rest: Block;
  /** The test of whether an exception left it. One that never returns has none. */
  readonly test: Value | undefined;
  readonly exception: Value;
}

/** Whether control cannot go on from a call, except by an exception. */
function neverReturns(call: Value): boolean {
  let { next } = call;
  while (next?.op === Op.Result) next = next.next;
  if (next?.op === Op.Jump) next = call.block?.successors[0].first ?? null;
  return next !== null && (next.op === Op.Unreachable || isIntrinsic(next, EXCEPTION));
}

/** The code that runs between one call and the handler for one selector. */
export class Landing {
  /**
   * What takes the exception, with the handler's first instruction. There are several if the compiler has copied
   * those, and none if the program ends first.
   */
  readonly starts = new Map<Value, Value>();
  /** Those, and the calls that pass the exception on or end the program for it. */
  readonly handovers = new Set<Value>();
  /** The instructions on the way, and for each block the ones that lead to it. */
  readonly passed = new Set<Value>();
  private readonly sources = new Map<Block, Block[]>();
  /** Each value that is a known constant, or `pointer`. */
  private readonly known = new Map<Value, Value>();
  /** The same for slots of the frame, where unoptimised code keeps the two. */
  private readonly slots = new Map<Value, Value>();

  constructor(
    private readonly builder: Builder,
    readonly site: GuardedCall,
    private readonly selector: number,
  ) {
    const pending = [site.rest];
    this.sources.set(site.rest, []);
    for (const block of pending)
      for (const target of this.visit(block)) {
        const sources = this.sources.get(target);
        if (sources) sources.push(block);
        else {
          this.sources.set(target, [block]);
          pending.push(target);
        }
      }
  }

  /** The constant that a value on the way is, or the `exception` if it is that one's address. */
  knownValue(value: Value): Value | undefined {
    return value.op === Op.Const ? value : this.known.get(value);
  }

  /** What a phi on the way may be given. */
  inputsOf({ block, operands }: Value): Value[] {
    const sources = (block && this.sources.get(block)) ?? [];
    return sources.map((source) => operands[block?.predecessors.indexOf(source) ?? 0]);
  }

  /** Returns the blocks that come next. */
  private visit(block: Block): readonly Block[] {
    const { exception } = this.site;
    for (let value = block.first; value !== null; value = value.next) {
      if (value !== exception && isIntrinsic(value, EXCEPTION)) return [];
      this.passed.add(value);
      const takesException = value.op === Op.Call && this.known.get(value.operands[1]) === exception;
      if (takesException || isIntrinsic(value, CAUGHT)) {
        this.handovers.add(value);
        if (!takesException || !neverReturns(value)) this.starts.set(value, this.pastSelection(value));
        return [];
      }
      this.note(value);
    }
    const chosen = this.choiceOf(block);
    return chosen ? [chosen] : block.successors;
  }

  private choiceOf({ terminator: { op, operands }, terminator, successors }: Block): Block | undefined {
    const choice = op === Op.Branch || op === Op.Switch ? this.knownValue(operands[0]) : undefined;
    if (choice?.op !== Op.Const) return undefined;
    if (op === Op.Branch) return successors[choice.is(0) ? 1 : 0];
    return successors[terminator.cases.find(({ value }) => choice.is(value))?.successor ?? 0];
  }

  /** clang takes the exception once for several handlers, and only then tells them apart. */
  private pastSelection(start: Value): Value {
    let first = present(start.next);
    for (let block = present(start.block); ; ) {
      const skipped: Value[] = [];
      for (let value = first; value !== block.terminator; value = present(value.next)) {
        if (value.hasEffect) return first;
        skipped.push(value);
        this.note(value);
      }
      const chosen = this.choiceOf(block);
      if (chosen === undefined || this.sources.has(chosen)) return first;
      this.sources.set(chosen, [block]);
      first = present(chosen.firstAfterPhis);
      for (let phi = present(chosen.first); phi !== first; phi = present(phi.next)) {
        skipped.push(phi);
        this.note(phi);
      }
      for (const value of skipped) this.passed.add(value);
      block = chosen;
    }
  }

  private note(value: Value): void {
    const known = this.evaluate(value);
    if (known !== undefined) this.known.set(value, known);
  }

  private evaluate(value: Value): Value | undefined {
    const { builder, site } = this;
    const { op, operands, type } = value;
    if (isIntrinsic(value, UNWINDING)) return builder.fn.bool(value === site.test);
    if (op === Op.Result && operands[0] === site.exception)
      return value.imm === 0 ? site.exception : builder.fn.constant(type, this.selector);
    if (op === Op.Phi) return this.known.get(this.inputsOf(value)[0]);
    if (op === Op.Load) return this.slots.get(operands[0]);
    if (op === Op.Store && operands[0].op === Op.Frame) {
      const stored = this.known.get(operands[1]);
      if (stored) this.slots.set(operands[0], stored);
      else this.slots.delete(operands[0]);
    }
    if (!isPure(op)) return undefined;
    const [first, second, third] = operands.map((operand) => this.knownValue(operand));
    if (first?.op !== Op.Const) return undefined;
    if (op === Op.Select) return first.is(0) ? third : second;
    if (isBinary(op)) return second?.op === Op.Const ? builder.binary(op, first, second) : undefined;
    return isConversion(op) ? builder.convert(op, first, type) : builder.unary(op, first);
  }
}
