// What Windows's runtime does to the registers and the stack, on the way into a handler and out of a funclet.

import type { Funclet } from "../../binary/tables.ts";
import { instructionsIn } from "../../ir/block.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Address } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import type { DirectClause } from "../direct-handlers.ts";
import { CAUGHT, COPY_CAUGHT } from "../exceptions.ts";
import type { Processor } from "./processor.ts";
import type { State } from "./state.ts";

export class HandlerFrames {
  /** The depth of the function's own stack, from which x64 counts its slots. */
  private base: number | undefined;
  /** By a handler's start: the depth at the calls that it guards. One inside a handler is deeper, but comes later. */
  private readonly depths = new Map<Address, number>();
  private readonly entries = new Map<Address, State>();

  constructor(private readonly machine: Processor) {}

  /** On the edge from a call. */
  leadTo({ handler }: DirectClause): void {
    const { state } = this.machine;
    this.base ??= state.stackOffset;
    state.stackOffset = this.depths.get(handler) ?? state.stackOffset;
    this.depths.set(handler, state.stackOffset);
  }

  /** Before a handler's first instruction. */
  enter({ handler, funclet }: DirectClause): void {
    const { machine } = this;
    const { builder, fn, convention, stack, word } = machine;
    builder.address = handler;
    const caught = builder.intrinsic(CAUGHT, [], [word]);
    if (funclet === undefined) return;
    this.entries.set(handler, machine.state.copy());
    const frame = this.frameOffset;
    if (funclet.objectOffset !== undefined) {
      const object = fn.frameAddress(frame + funclet.objectOffset);
      if (funclet.takesReference) builder.store(object, caught);
      else builder.intrinsic(COPY_CAUGHT, [object], []);
    }
    machine.set(convention.integerArguments[1], fn.frameAddress(frame));
    stack.move(-convention.shadowSpace - stack.frame.top);
  }

  /**
   * A funclet has no locals, so what it stores below its parent's frame and never loads is a saved register. Nor is
   * the address of that frame an argument, though a call through a pointer may seem to be handed it.
   */
  dropPrologues(): boolean {
    const { base, machine } = this;
    if (base === undefined || this.entries.size === 0) return false;
    const { fn } = machine;
    const instructions = instructionsIn(fn.blocks);
    const loaded = new Set(
      instructions.filter(({ op }) => op === Op.Load).map(({ operands }) => operands[0]),
    );
    const frame = fn.frameAddress(this.frameOffset);
    for (const value of instructions) {
      if (machine.code.facts.handlers?.funcletHolding(value.address) === undefined) continue;
      const [place] = value.operands;
      if (value.op === Op.Store && place.op === Op.Frame && place.imm < base && !loaded.has(place))
        value.block?.remove(value);
      else if (value.op === Op.Call)
        value.operands = value.operands.map((each) => (each === frame ? fn.undef(each.type) : each));
    }
    return true;
  }

  /** Of the address that a funclet is given. */
  private get frameOffset(): number {
    const { registerFile, stack } = this.machine;
    return registerFile.linkRegister === undefined ? present(this.base) : stack.frame.top;
  }

  /** At a funclet's return: for each place that its parent may go on at, but the last, whether it does. */
  leave(handler: Address, { continuations, returnsIndex }: Funclet): Value[] {
    const { machine } = this;
    const { builder, fn, word } = machine;
    const result =
      continuations.length > 1 ? machine.get(machine.convention.integerResults[0], word) : undefined;
    machine.state = present(this.entries.get(handler)).copy();
    if (result === undefined) return [];
    return continuations
      .slice(0, -1)
      .map((address, index) =>
        builder.binary(Op.Eq, result, returnsIndex ? fn.constant(word, index) : fn.global(address)),
      );
  }
}
