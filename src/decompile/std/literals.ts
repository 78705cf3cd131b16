/**
 * Makes one call of the stores with which libstdc++'s string is built from a literal. No branch shows here, and other
 * stores may lie between them, so the code is run until the object holds a whole, known text.
 */
import { distanceBetween } from "../../ir/analysis/addresses.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import { I64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { removeDeadCode } from "../../opt/passes/remove-dead-code.ts";
import type { Environment } from "../environment.ts";
import { bytesOfNumber } from "../prepare/stored-text.ts";
import { HEAP } from "./heap.ts";
import { defineHelper, intrinsicFor, literalIntrinsic } from "./helpers.ts";
import { CONSTRUCT, INITIALISE, M_CREATE } from "./strings.ts";
import { type Content, instructionsBefore, readMemory, Trial } from "./trial.ts";

const MAX_INSTRUCTIONS = 80;
const MAX_LENGTH = 256n;
const SHORT = 15n;
const UNKNOWN = undefined;

export function foldLiterals(context: IRContext, environment: Environment): boolean {
  if (environment.standardLibrary !== "libstdc++") return false;
  let changed = false;
  for (const block of context.cfg.order)
    for (const store of block.instructions()) {
      const isStart = store.op === Op.Store && distanceBetween(store.operands[0], store.operands[1]) === 16;
      if (isStart && store.block !== null)
        changed = new Construction(context, environment, store).fold() || changed;
    }
  if (!changed) return false;
  context.keepOnly(Analyses.ControlFlow);
  removeDeadCode.run(context);
  return true;
}

class Construction {
  private readonly trial: Trial;
  private readonly string: bigint;
  /** What it has written. All else in the object and its buffer is unknown. */
  private readonly memory: Content[];
  private readonly effects: Value[] = [];
  /** The values that exist only in the course of it: the buffer, and what is read back. */
  private readonly inner = new Set<Value>();
  private create: Value | undefined;

  constructor(
    private readonly context: IRContext,
    private readonly environment: Environment,
    private readonly start: Value,
  ) {
    this.trial = new Trial(start);
    this.string = this.trial.valueOf(start.operands[0]) ?? 0n;
    this.memory = this.trial.memory;
    this.memory.push([this.string, 32, UNKNOWN], [HEAP, Number(MAX_LENGTH), UNKNOWN]);
  }

  fold(): boolean {
    // The first characters may be stored before the pointer is.
    const earlier: Value[] = [];
    for (const value of instructionsBefore(this.start, MAX_INSTRUCTIONS / 4)) {
      if (value.op === Op.Store && value.operands[1].op === Op.Const) earlier.unshift(value);
      else if (value.op === Op.Load || (value.hasEffect && value.op !== Op.Store) || this.isInside(value))
        break;
    }
    for (const store of earlier) this.store(store);
    let value: Value | null = this.start;
    for (let count = 0; value !== null && count < MAX_INSTRUCTIONS && this.step(value); count++) {
      const text = value.op === Op.Store ? this.text() : undefined;
      if (text !== undefined) return this.replace(text, value);
      value = value.next;
    }
    return false;
  }

  private isInside({ op, operands: [address] }: Value): boolean {
    const at = op === Op.Store || op === Op.Load ? this.trial.valueOf(address) : undefined;
    const temporary = this.create && this.trial.valueOf(this.create.operands[2]);
    if (at === undefined) return false;
    return (
      (at >= this.string && at < this.string + 32n) ||
      (at >= HEAP && at < HEAP + MAX_LENGTH) ||
      at === temporary
    );
  }

  /** Gives false at an instruction that may look at the string. */
  private step(value: Value): boolean {
    const { op, operands } = value;
    if (op === Op.Store && !value.isVolatile) this.store(value);
    else if (
      op === Op.Call &&
      !this.create &&
      M_CREATE.test(this.environment.symbolCalledBy?.(value) ?? "")
    ) {
      if (operands.length !== 4 || this.trial.valueOf(operands[1]) !== this.string) return false;
      this.create = value;
      this.trial.values.set(value, HEAP);
      this.inner.add(value);
      const request = [...instructionsBefore(value, MAX_INSTRUCTIONS)].find(
        (each) => each.op === Op.Store && each.operands[0] === operands[2],
      );
      if (request?.operands[1].op !== Op.Const) return false;
      this.store(request);
      this.effects.push(value);
    } else if (value.hasEffect) return false;
    else {
      this.trial.evaluate(value);
      if (this.isInside(value) || operands.some((operand) => this.inner.has(operand))) this.inner.add(value);
    }
    return true;
  }

  private store(store: Value): void {
    if (!this.isInside(store)) return;
    const [address, stored] = store.operands;
    const isKnown = stored.op === Op.Const || this.inner.has(stored) || store === this.start;
    this.memory.push([
      this.trial.valueOf(address) ?? 0n,
      stored.type.size,
      isKnown ? this.trial.valueOf(stored) : UNKNOWN,
    ]);
    this.effects.push(store);
  }

  /** The characters, once the string is whole. */
  private text(): string | undefined {
    const { memory, string, create } = this;
    const [data, length, capacity] = [0n, 8n, 16n].map((offset) => readMemory(memory, string + offset, 8));
    if (length === undefined || length >= MAX_LENGTH || length > SHORT !== (create !== undefined))
      return undefined;
    if (create ? data !== HEAP || capacity !== length : data !== string + 16n) return undefined;
    const bits = readMemory(memory, create ? HEAP : string + 16n, Number(length) + 1);
    const bytes = bits === undefined ? "" : bytesOfNumber(bits, Number(length) + 1);
    return bytes.indexOf("\0") === Number(length) ? bytes.slice(0, -1) : undefined;
  }

  private replace(text: string, last: Value): boolean {
    const { context, environment, create, effects, inner } = this;
    const isOwn = (user: Value) => user.block === null || inner.has(user) || effects.includes(user);
    if (![...inner].every((value) => context.defUse.users(value).every(isOwn))) return false;
    const helper = create ? CONSTRUCT : INITIALISE;
    environment.require(defineHelper(helper, create && environment.callee(create)));
    const builder = new Builder(context.fn).before(last);
    builder.address = this.start.address;
    const operands = [this.start.operands[0], builder.intrinsic(literalIntrinsic(text), [], [I64])];
    builder.intrinsic(
      intrinsicFor(helper),
      create ? [...operands, context.fn.constant(I64, text.length)] : operands,
      [],
    );
    for (const value of [...effects, ...inner]) value.block?.remove(value);
    return true;
  }
}
