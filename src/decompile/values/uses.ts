import type { Cfg } from "../../ir/analysis/cfg.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";

/** Bits for the ways in which a value is used. */
export enum UseRole {
  /** As the address of a load or store, or as a term of one. */
  Address = 1,
  PhiInput = 2,
  /** As a term of a sum that is as wide as an address. */
  Term = 4,
  Other = 8,
}

/** How the instructions that matter use each value, by ID. Dead code counts for nothing. */
export class ValueUses {
  readonly counts: Int32Array;
  readonly roles: Uint8Array;
  /** The instructions that matter, in reverse post-order. */
  readonly instructions: Value[] = [];

  private readonly wordSize: number;

  constructor(fn: IRFunction, cfg: Cfg) {
    const counts = new Int32Array(fn.valueCount);
    this.counts = counts;
    this.wordSize = fn.addressType.size;
    this.roles = new Uint8Array(fn.valueCount);
    const pending: Value[] = [];
    for (const block of cfg.order)
      for (let value = block.first; value !== null; value = value.next)
        if (value.hasEffect) pending.push(value);
    for (let user = pending.pop(); user !== undefined; user = pending.pop())
      for (const operand of user.operands)
        if (counts[operand.id]++ === 0 && !operand.hasEffect) pending.push(operand);
    for (const block of cfg.order)
      for (let value = block.first; value !== null; value = value.next)
        if (this.matters(value)) this.instructions.push(value);
    for (let index = this.instructions.length - 1; index >= 0; index--)
      this.noteRoles(this.instructions[index]);
  }

  matters(value: Value): boolean {
    return this.counts[value.id] > 0 || value.hasEffect;
  }

  private noteRoles(user: Value): void {
    const { op, operands } = user;
    const { roles } = this;
    let role = op === Op.Phi ? UseRole.PhiInput : UseRole.Other;
    if (op === Op.Add && user.type.size === this.wordSize)
      role = UseRole.Term | (roles[user.id] & UseRole.Address);
    for (let index = 0; index < operands.length; index++)
      roles[operands[index].id] |=
        index === 0 && (op === Op.Load || op === Op.Store) ? UseRole.Address : role;
  }
}
