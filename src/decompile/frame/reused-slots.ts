/**
 * Compilers give one slot to locals whose lives do not overlap. Where library calls fill it as different structs, each
 * struct but one gets fresh room below the frame, with the accesses that belong to it.
 */
import { CONST, type CType, pointeeOf, qualifiersOf } from "../../c/tree/types.ts";
import type { Block } from "../../ir/block.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { frameLocation } from "../../support/frame-location.ts";
import { alignUp } from "../../support/numbers.ts";
import type { Environment } from "../environment.ts";

interface FrameUse {
  readonly user: Value;
  readonly index: number;
  readonly offset: number;
  /** The library's struct that a call takes it for. */
  readonly type: CType | undefined;
}

export function partReusedSlots(fn: IRFunction, environment: Environment): boolean {
  if (fn.frame.objects.length === 0) return false;
  const uses: FrameUse[] = [];
  for (const block of fn.blocks)
    for (let user = block.first; user !== null; user = user.next)
      for (let index = 0; index < user.operands.length; index++) {
        const { op, imm: offset } = user.operands[index];
        if (op === Op.Frame) uses.push({ user, index, offset, type: structTaken(user, index, environment) });
      }
  let changed = false;
  const typed = uses.filter(({ type }) => type !== undefined);
  for (const start of new Set(typed.map(({ offset }) => offset))) {
    const calls = typed.filter(({ offset }) => offset === start);
    const types = [...new Set(calls.flatMap(({ type }) => type?.resolved ?? []))].sort(
      (a, b) => b.size - a.size,
    );
    const [largest] = types;
    const facts = environment.locals.get(frameLocation(start));
    const staying = facts?.isGuess === false && facts.type ? facts.type.resolved : largest;
    const others = types.filter((type) => type !== staying);
    if (types.length < 2 || others.length === types.length) continue;
    const inside = uses.filter(({ offset }) => offset >= start && offset < start + largest.size);
    const owners = inside.map((use) => ownerOf(use, calls));
    // A pointer from below could reach the slot too.
    const isReached = uses.some(
      ({ user, offset }) => offset < start && (user.op === Op.Add || user.op === Op.Phi),
    );
    if (isReached || !inside.every(({ offset }, position) => offset - start < (owners[position]?.size ?? 0)))
      continue;
    for (const type of others) {
      const [lowest, ...higher] = fn.frame.objects;
      const room = start - alignUp(start - lowest.offset + type.size, fn.frame.alignment);
      fn.frame.objects = [{ offset: room, size: lowest.offset + lowest.size - room }, ...higher];
      for (const [position, { user, index, offset }] of inside.entries())
        if (owners[position] === type) user.operands[index] = fn.frameAddress(room + offset - start);
    }
    changed = true;
  }
  return changed;
}

/** Sockets' addresses are one object under several types. */
function structTaken(user: Value, index: number, environment: Environment): CType | undefined {
  const binding =
    user.op === Op.Call && user.operands[0].op === Op.Import ? environment.callee(user)?.binding : undefined;
  const parameter =
    binding?.type.parameters[binding.parameters.findIndex((pieces) => pieces[0]?.index === index - 1)];
  const type = parameter && pointeeOf(parameter);
  const definition =
    type?.resolved.kind === "record" ? environment.table.definitionOf(type.resolved) : undefined;
  return definition !== undefined && definition.origin !== "Inferred" && !/sock/i.test(definition.name)
    ? type
    : undefined;
}

/** A load belongs to the calls that come last before it, if they agree and can write. Any other use has no sure owner. */
function ownerOf({ user, index, type }: FrameUse, calls: readonly FrameUse[]): CType | undefined {
  if (type !== undefined) return qualifiersOf(type) & CONST ? undefined : type.resolved;
  if (user.op !== Op.Load || index !== 0) return undefined;
  const found = new Set<CType | undefined>();
  const seen = new Set<Block>();
  const pending: Value[] = [user];
  for (const from of pending) {
    let value: Value | null = from;
    while (value !== null && !calls.some((call) => call.user === value)) value = value.previous;
    if (value !== null) found.add(calls.find((call) => call.user === value)?.type?.resolved);
    else
      for (const source of from.block?.predecessors ?? [])
        if (!seen.has(source)) {
          seen.add(source);
          pending.push(source.terminator);
        }
  }
  return found.size === 1 ? [...found][0] : undefined;
}
