// How far an instruction reads each register. Every input of its IR counts, unless an effect accounts for it.
import { Op } from "../../ir/opcodes.ts";
import { F32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { EffectSink, MachineInstruction } from "../architecture.ts";
import { NO_REGISTER } from "../register-file.ts";
import { type ByteSlice, type Content, isLayer, Piece, ZERO } from "../registers/content.ts";
import { MachineExpression } from "./expression.ts";
import type { InstructionOutcome } from "./outcome.ts";

/** One call of a sink, for any instruction of a shape. */
export type Effect = (sink: EffectSink, at: MachineInstruction) => void;

export class Reads {
  private readonly sizes = new Map<number, number>();
  private readonly excused = new Set<Value>();
  /** No vector is used beyond so many bytes. */
  readonly vectorSize: number;

  constructor(private readonly outcome: InstructionOutcome) {
    this.vectorSize = (outcome.isOpaque && outcome.hints.vectorSize) || Number.POSITIVE_INFINITY;
  }

  add(register: number, size: number): void {
    this.sizes.set(register, Math.max(size, this.sizes.get(register) ?? 0));
  }

  /** Reads at least so many low bytes: as many as a value can have. */
  addUpTo(register: number, end: number): void {
    const isGeneral = register < this.outcome.architecture.registerFile.generalCount;
    this.add(register, isGeneral ? roundedSize(end) : laneSize(end));
  }

  excuse(input: Value): void {
    this.excused.add(input);
  }

  excuseRegister(register: number): void {
    for (const [value, input] of this.outcome.inputs) if (input.register === register) this.excuse(value);
  }

  /** The register whose low bytes a value is, which then no longer counts as read; otherwise `NO_REGISTER`. */
  takeRegister(value: Value | undefined): number {
    const { inputs, architecture } = this.outcome;
    const register = value === undefined ? NO_REGISTER : new MachineExpression(this.outcome, value).register;
    if (
      value === undefined ||
      register >= architecture.registerFile.registerCount ||
      inputs.get(value)?.offset
    )
      return NO_REGISTER;
    this.excuse(value);
    return register;
  }

  /** The inputs and the loads that a value is computed from. */
  leavesOf(value: Value): Value[] {
    if (value.op === Op.Load || value.op === Op.Phi || this.outcome.inputs.has(value)) return [value];
    return [...new Set(value.operands.flatMap((operand) => this.leavesOf(operand)))];
  }

  effects(): Effect[] {
    const { inputs, sample, architecture, readsFlags } = this.outcome;
    const { generalCount, registerCount } = architecture.registerFile;
    for (const [value, { register, offset }] of inputs)
      if (!this.excused.has(value)) this.addUpTo(register, offset + value.type.size);
    const effects: Effect[] = readsFlags ? [(sink) => sink.readFlags()] : [];
    for (const [register, bytes] of this.sizes) {
      const size = register < generalCount ? bytes : Math.min(bytes, this.vectorSize);
      if (register < registerCount)
        effects.push((sink, at) => sink.read(sample.register(at, register), size));
    }
    return effects;
  }
}

/** The least power of two that is no smaller. */
function roundedSize(bytes: number): number {
  return 2 ** Math.ceil(Math.log2(bytes));
}

/** No scalar in a vector register is narrower than a `float`. */
export function laneSize(bytes: number): number {
  return Math.max(F32.size, roundedSize(bytes));
}

/** The layers of some content, topmost first, and what lies beneath them all. */
export function layersOf(content: Content): { layers: (Piece | ByteSlice)[]; base: Content } {
  const layers: (Piece | ByteSlice)[] = [];
  let base = content;
  for (; isLayer(base); base = base.rest) layers.push(base);
  return { layers, base };
}

/** Whether all that is new in some content is constant. */
export function isConstant(content: Content): boolean {
  const { layers } = layersOf(content);
  const isFixed = (layer: Piece | ByteSlice) =>
    layer instanceof Piece ? layer.value.op === Op.Const : isConstant(layer.source);
  return content === ZERO || (layers.length > 0 && layers.every(isFixed));
}
