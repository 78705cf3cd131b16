// Reads of registers that hold no value of the function's. Compiled code is full of harmless ones, which become
// `undef`. One that decides what the function does means that a signature lacks a place: it becomes an intrinsic,
// so that no pass picks a value for it. Until the whole function is lifted, each is a phi of the entry block.

import { parsePlace } from "../../abi/place.ts";
import { demandedBytes } from "../../ir/analysis/demanded-bytes.ts";
import type { Builder } from "../../ir/builder.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import type { IRType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Address } from "../../support/address.ts";
import type { Architecture } from "../architecture.ts";
import { isGeneral, NO_REGISTER } from "../register-file.ts";
import { parseSideTransfer } from "../side-results.ts";

const PREFIX = "unset_";
const UPPER_LANES = "upper";

export interface UnsetRead {
  readonly register: string;
  readonly address: Address;
}

/** The name for what a vector register holds above its lowest 16 bytes. */
export function upperLanesOf(register: string): string {
  return UPPER_LANES + register;
}

/** A stand-in for what a register holds, until `settleUnsetReads`. */
export function readUnset(builder: Builder, register: string, type: IRType): Value {
  const { fn } = builder;
  const read = fn.create(Op.Phi, type, [], 0, register, builder.address);
  fn.entry.insert(read, fn.entry.first);
  return read;
}

/** Loads from the caller's stack, from the frame offset `end` on, find nothing that the signature has put there. */
export function unsetStackFrom(builder: Builder, end: number): void {
  const { fn } = builder;
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next) {
      if (value.op !== Op.Load || value.operands[0].op !== Op.Frame || value.operands[0].imm < end) continue;
      builder.address = value.address;
      fn.replace(value, readUnset(builder, "stack", value.type));
    }
  fn.applyReplacements();
}

/**
 * Settles the reads that dead code has not taken with it. Where no compiler meant a function to start, no read can
 * be put down to an uninitialised variable, and `isAnyPathEnough`. `namedArguments` counts those
 * that a callee surely reads.
 */
export function settleUnsetReads(
  builder: Builder,
  architecture: Architecture,
  isAnyPathEnough: boolean,
  namedArguments: (call: Value) => number,
): void {
  const { fn } = builder;
  if (fn.entry.first?.op !== Op.Phi) return;
  const needed = neededBytes(fn, architecture, isAnyPathEnough, namedArguments);
  const { registerNames, linkRegister, wordSize } = architecture.registerFile;
  const intrinsics = new Map<string, Value>();
  for (let read = fn.entry.first; read?.op === Op.Phi; read = fn.entry.first as Value) {
    let value = fn.undef(read.type);
    // Code often computes with upper bytes that it never set, but not with the lowest.
    const isLink = read.name === registerNames[linkRegister ?? NO_REGISTER] && read.type.size === wordSize;
    if (isLink || (needed !== undefined && needed[read.id] & 1)) {
      const name = isLink
        ? "return_address"
        : `${PREFIX}${read.name}${read.type.isFloat ? "_f" : "_"}${read.type.bits}`;
      value = intrinsics.get(name) ?? builder.before(read).intrinsic(name, [], [read.type]);
      value.address = Math.min(value.address, read.address);
      intrinsics.set(name, value);
    }
    fn.replace(read, value);
  }
  fn.applyReplacements();
}

/** In words, what an intrinsic of this name stands for. Undefined if it is another kind. */
export function unsetRegister(name: string): string | undefined {
  return name.startsWith(PREFIX) ? name.split("_")[1].replace(UPPER_LANES, "the upper lanes of ") : undefined;
}

/** The registers that a lifted function needs and does not have, each with its first read. */
export function unsetReads(fn: IRFunction): UnsetRead[] {
  const first = new Map<string, Address>();
  for (let value = fn.entry.first; value !== null; value = value.next) {
    if (value.op !== Op.Intrinsic) continue;
    const register = unsetRegister(value.name);
    if (register === undefined) continue;
    first.set(register, Math.min(value.address, first.get(register) ?? value.address));
  }
  return Array.from(first, ([register, address]) => ({ register, address }));
}

/** By value ID, the bytes that effects need on paths where nothing else can supply them. Undefined if there are none. */
function neededBytes(
  fn: IRFunction,
  architecture: Architecture,
  isAnyPathEnough: boolean,
  namedArguments: (call: Value) => number,
): Uint16Array | undefined {
  if (isAnyPathEnough) return demandedBytes(fn);
  const isSet = findSetValues(fn);
  if (isSet === undefined) return undefined;
  return demandedBytes(
    fn,
    (user, index) =>
      !(isChoice(user, index) && isSet[user.id]) &&
      (isEvidence(fn, architecture, user, index) || (user.op === Op.Call && index <= namedArguments(user))),
  );
}

function isChoice({ op }: Value, index: number): boolean {
  return op === Op.Phi || (op === Op.Select && index > 0);
}

/**
 * Signatures and the inputs of intrinsics include what cannot be ruled out, so a register that is left as it was
 * for one of them proves nothing, while one that is copied there does. Nor does a spill: gcc spills variables
 * before they are initialised.
 */
function isEvidence(
  fn: IRFunction,
  { semantics, registerFile }: Architecture,
  user: Value,
  index: number,
): boolean {
  const { op, operands } = user;
  if (op < Op.Store) return true;
  let source = operands[index];
  while (source.op >= Op.ZExt && source.op <= Op.BitCast) source = source.operands[0];
  if (source.op !== Op.Phi) return true;
  const register = source.block === fn.entry ? source.name : undefined;
  const isCopiedTo = (place: string) =>
    register !== undefined && !register.startsWith(UPPER_LANES) && parsePlace(place)?.register !== register;
  switch (op) {
    case Op.Return:
      return isCopiedTo(fn.results[index].place);
    case Op.Call:
      return index === 0 || isCopiedTo(user.call.argumentPlaces[index - 1]);
    case Op.Store:
      return operands[0].op !== Op.Frame;
    case Op.Intrinsic:
      if (parseSideTransfer(user.name) !== undefined) return false;
      return semantics.openEndedIntrinsics.has(user.name)
        ? index === 0
        : isGeneral(registerFile, register ?? "");
    default:
      return true;
  }
}

/** By value ID, whether some path computes it without an unset register. Undefined if that holds for all their users. */
function findSetValues(fn: IRFunction): Uint8Array | undefined {
  const isSet = new Uint8Array(fn.valueCount);
  const holds = (value: Value) => value.block === null || isSet[value.id] === 1;
  let open: Value[] = [];
  const visit = (value: Value) => {
    const { op, operands } = value;
    const isDone =
      op === Op.Phi
        ? operands.some(holds)
        : op === Op.Select
          ? holds(operands[0]) && (holds(operands[1]) || holds(operands[2]))
          : operands.every(holds);
    if (isDone || op >= Op.Load) isSet[value.id] = 1;
    if (!isDone) open.push(value);
  };
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next) visit(value);
  for (let count = Number.POSITIVE_INFINITY; open.length < count; ) {
    const values = open;
    count = values.length;
    open = [];
    values.forEach(visit);
  }
  return open.some(({ op }) => op >= Op.Load) ? isSet : undefined;
}
