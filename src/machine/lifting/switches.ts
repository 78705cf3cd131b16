// Indirect jumps within a function. A jump through a table becomes a switch on the index, and any other a
// switch on the destination's distance from one of the targets.

import type { Block } from "../../ir/block.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { I32 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { type Address, formatAddress } from "../../support/address.ts";
import type { MachineInstruction } from "../architecture.ts";
import type { IndirectJump } from "../facts.ts";
import { LiftError } from "../lift-error.ts";
import type { Processor } from "./processor.ts";

export class Switches {
  /** The jumps through tables, by the instruction that reads the entry. */
  private readonly byLoad = new Map<Address, IndirectJump>();
  private readonly indices = new Map<Address, Value>();
  /** What each block that goes to a dispatcher selects. */
  private readonly selectors = new Map<Block, Value>();
  private readonly shared: Value[] = [];

  constructor(private readonly machine: Processor) {
    for (const jump of machine.code.facts.jumps.values())
      if (jump.table) this.byLoad.set(jump.table.load, jump);
  }

  get hasTables(): boolean {
    return this.byLoad.size > 0;
  }

  /** Call before lifting an instruction. If it reads a jump table, this notes the index. */
  observe(instruction: MachineInstruction): void {
    const table = this.byLoad.get(instruction.address)?.table;
    if (table === undefined) return;
    const { machine } = this;
    const { builder, fn } = machine;
    const address = machine.architecture.semantics.addressReadBy(machine, instruction);
    if (address === undefined) return;
    const start = fn.global(table.address);
    // The table was found from a register's constant, so its distance from that is zero.
    const distance =
      address.op === Op.Add &&
      address.operands.find((each) => each.op === Op.Sub && each.operands[1].op === Op.Global);
    const element = (distance && without(address.operands, distance)) || address;
    const bytes = element.op === Op.Add ? without(element.operands, start) : undefined;
    const index = unscale(builder, bytes ?? builder.binary(Op.Sub, address, start), table.entrySize);
    this.indices.set(instruction.address, index);
  }

  /** Notes what the jump that ends the builder's block selects. */
  select(instruction: MachineInstruction, jump: IndirectJump): void {
    const { table } = jump;
    const { machine } = this;
    const { builder, fn } = machine;
    const selector = table
      ? this.indices.get(table.load)
      : builder.binary(
          Op.Sub,
          machine.architecture.semantics.destinationOf(machine, instruction),
          fn.global(originOf(jump, fn.address)),
        );
    if (selector === undefined)
      throw new LiftError(
        `the jump at ${formatAddress(instruction.address)} does not follow its table's load`,
      );
    this.selectors.set(builder.block, selector);
  }

  /** Ends the builder's block with the switch. `targets` are the blocks of `jump`'s targets. */
  dispatch(jump: IndirectJump, targets: readonly Block[], isShared: boolean): void {
    const { builder, fn } = this.machine;
    let selector = isShared ? builder.phi(builder.block, I32) : (this.selectors.get(builder.block) as Value);
    if (isShared) this.shared.push(selector);
    const cases = new Map<number, Block>();
    const origin = originOf(jump, fn.address);
    let bias = 0;
    let count = Number.POSITIVE_INFINITY;
    while (jump.table && selector.op === Op.ZExt && selector.operands[0].type.isInteger) {
      [selector] = selector.operands;
      count = 2 ** selector.type.bits;
    }
    if (jump.table && selector.op === Op.Add && Math.abs(selector.operands[1].imm) < 2 ** 32) {
      const [original, addend] = selector.operands;
      if (addend.op === Op.Const) [selector, bias] = [original, addend.imm];
    }
    targets.forEach((target, index) => {
      if (index < count) cases.set(jump.table ? index - bias : jump.targets[index] - origin, target);
    });
    const { block } = builder;
    const otherwise = fn.addBlock(builder.address);
    builder.atEnd(otherwise).unreachable();
    builder.atEnd(block).switch(selector, otherwise, [...cases.keys()], [...cases.values()]);
  }

  /** Gives the dispatchers that several jumps share what each of them selects. */
  finish(): void {
    const { builder } = this.machine;
    for (const phi of this.shared)
      for (const source of (phi.block as Block).predecessors)
        phi.operands.push(builder.atEnd(source).resize(this.selectors.get(source) as Value, I32));
  }
}

/** A label rather than the entry, since only the distances between labels survive recompilation. */
function originOf({ targets }: IndirectJump, entry: Address): Address {
  return targets.find((target) => target !== entry) ?? entry;
}

function without([left, right]: readonly Value[], known: Value): Value | undefined {
  return left === known ? right : right === known ? left : undefined;
}

function unscale(builder: Builder, bytes: Value, size: number): Value {
  if (bytes.op === Op.Mul && bytes.operands[1].is(size)) return bytes.operands[0];
  if (bytes.op === Op.Shl && bytes.operands[1].is(Math.log2(size))) return bytes.operands[0];
  return builder.binaryWith(Op.UDiv, bytes, size);
}
