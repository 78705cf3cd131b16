/**
 * Gives C++ objects variables of their own. A compiler keeps many temporaries in one slot, one after another, and each
 * ends with a call to its destructor. The uses of a slot between two such calls are one object's:
 *
 *     QIcon(&slot); show(&slot); ~QIcon(&slot); QString(&slot); …      QIcon icon; QString string;
 */
import { type CType, pointeeOf } from "../../c/tree/types.ts";
import { type Block, instructionsIn } from "../../ir/block.ts";
import type { IRContext } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { present } from "../../support/errors.ts";
import { frameOffsetOf, TURN_DISTANCE } from "../../support/frame-location.ts";
import { components } from "../../support/graph.ts";
import { groupBy } from "../../support/group-by.ts";
import type { Environment } from "../environment.ts";
import { PointerFlow, Spread } from "./pointer-flow.ts";

/** A pointer that goes on in these ways may be to an array. */
const INDEXED = Spread.Up | Spread.Walk | Spread.Down | Spread.Signed;

interface SlotUse {
  readonly user: Value;
  readonly index: number;
  readonly offset: number;
  /** The struct that a call takes it for. */
  readonly type: CType | undefined;
  /** Where the bytes end that it is seen to touch, in callees too. */
  readonly end: number;
  /** Whether it may go further, or meets another pointer. */
  readonly isOpen: boolean;
  readonly destroys: boolean;
}

/** `destructors` are those that cleanups show. Each class of a slot gets room of its own, far below the frame. */
export function partLifetimes(
  context: IRContext,
  destructors: ReadonlySet<Value>,
  environment: Environment,
): boolean {
  const { fn } = context;
  const isDestruction = (call: Value): boolean =>
    call.op === Op.Call &&
    call.operands[1]?.op === Op.Frame &&
    (destructors.has(call.operands[0]) || environment.exceptions?.roleOf(call) === "destructor");
  if (fn.frame.objects.length === 0) return false;
  const instructions = instructionsIn(context.cfg.order);
  const starts = [...new Set(instructions.filter(isDestruction).map(({ operands }) => operands[1].imm))].sort(
    (a, b) => a - b,
  );
  if (starts.length === 0) return false;
  const uses = instructions.flatMap((user) =>
    user.operands.flatMap(({ op }, index) =>
      op === Op.Frame
        ? { ...useOf(user, index, environment), destroys: index === 1 && isDestruction(user) }
        : [],
    ),
  );
  const stated = [...environment.locals].flatMap(([key, { isGuess }]) =>
    isGuess ? [] : (frameOffsetOf(key.replace(/\.frame$/, "")) ?? []),
  );
  const ranges = [...fn.frame.objects];
  for (const [position, start] of starts.entries()) {
    const range = fn.frame.objects.find(({ offset, size }) => offset <= start && start < offset + size);
    const isMember = uses.some((use) => use.offset < start && use.end > start);
    if (range === undefined || start >= 0 || isMember) continue;
    const seen = uses.reduce(
      (most, use) => (use.offset === start ? Math.max(most, use.end) : most),
      start + 1,
    );
    const limit = uses.reduce(
      (least, { offset, user }) => (offset >= seen && user.op === Op.Call ? Math.min(least, offset) : least),
      Math.min(starts.at(position + 1) ?? 0, range.offset + range.size),
    );
    if (stated.some((offset) => offset >= range.offset && offset < limit)) continue;
    const objects = objectsIn(
      uses.filter(({ offset }) => offset >= start && offset < limit),
      start,
      limit,
    );
    for (const [turn, sharers] of [...groupBy(objects, ({ type }) => type).values()].entries()) {
      const distance = (turn + 1) * TURN_DISTANCE;
      ranges.push({ offset: start - distance, size: sharers[0].size });
      for (const { user, index, offset } of sharers.flatMap(({ life }) => life))
        user.operands[index] = fn.frameAddress(offset - distance);
    }
  }
  if (ranges.length === fn.frame.objects.length) return false;
  fn.frame.objects = ranges.sort((a, b) => a.offset - b.offset);
  return true;
}

/** The lives that end with a destructor, and stay inside the struct that most calls take them for. */
function objectsIn(
  uses: readonly SlotUse[],
  start: number,
  limit: number,
): { type: CType; size: number; life: SlotUse[] }[] {
  const room =
    uses.reduce((least, { offset }) => (offset > start ? Math.min(least, offset) : least), limit) - start;
  return livesOf(uses).flatMap((life) => {
    const type = commonestType(life.filter(({ offset }) => offset === start));
    const size = type?.size || room;
    const fits = start + size <= limit && life.every(({ end, isOpen }) => !isOpen && end <= start + size);
    return type && fits && life.some(({ destroys }) => destroys) ? { type, size, life } : [];
  });
}

function useOf(user: Value, index: number, environment: Environment): Omit<SlotUse, "destroys"> {
  const leaf = user.operands[index];
  const { reach, handovers } = new PointerFlow(leaf, [user], () => []);
  for (const handover of handovers) environment.followCall(reach, handover);
  const isOpen =
    user.op === Op.Phi || user.op === Op.Select || user.op === Op.Add || (reach.spread & INDEXED) !== 0;
  const binding = user.op === Op.Call ? environment.callee(user)?.binding : undefined;
  const parameter =
    binding?.type.parameters[binding.parameters.findIndex((pieces) => pieces[0]?.index === index - 1)];
  const pointee = parameter && pointeeOf(parameter)?.resolved;
  const type = pointee?.kind === "record" ? pointee : undefined;
  return {
    user,
    index,
    offset: leaf.imm,
    type,
    end: leaf.imm + Math.max(reach.end, type?.size ?? 0),
    isOpen,
  };
}

function commonestType(uses: readonly SlotUse[]): CType | undefined {
  const typed = groupBy(
    uses.filter(({ type }) => type !== undefined),
    ({ type }) => type,
  );
  return [...typed].sort(([, first], [, second]) => second.length - first.length).at(0)?.[0];
}

/** Two uses are of one object if some path leads from one to the other, and no destructor lies between. */
function livesOf(uses: readonly SlotUse[]): SlotUse[][] {
  /** For each block, the stretches that the destructors cut it into. */
  const stretches = new Map<Block, SlotUse[][]>();
  const neighbours = new Map<SlotUse[], SlotUse[][]>();
  const newStretch = (): SlotUse[] => {
    const stretch: SlotUse[] = [];
    neighbours.set(stretch, []);
    return stretch;
  };
  const stretchesOf = (block: Block): SlotUse[][] => {
    const cut = stretches.get(block) ?? [newStretch()];
    stretches.set(block, cut);
    return cut;
  };
  for (const use of uses) {
    const cut = stretchesOf(present(use.user.block));
    cut[cut.length - 1].push(use);
    if (use.destroys) cut.push(newStretch());
  }
  const leftAlive = new Set([...stretches].flatMap(([block, cut]) => (cut.at(-1)?.length ? block : [])));
  for (const block of leftAlive)
    for (const target of block.successors) {
      const [last, cut] = [present(stretchesOf(block).at(-1)), stretchesOf(target)];
      neighbours.get(last)?.push(cut[0]);
      neighbours.get(cut[0])?.push(last);
      if (cut.length === 1) leftAlive.add(target);
    }
  return components(neighbours).map((joined) => joined.flat());
}
