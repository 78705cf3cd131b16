// How far a table's index can go, from the comparisons and masks on the paths that lead to its use.
import { negatedComparison, Op } from "../../ir/opcodes.ts";
import { isExtension, significantBits } from "../../ir/rules/facts.ts";
import type { MachineInstruction } from "../architecture.ts";
import { isSameSum, type MachineExpression } from "./expression.ts";
import { type Location, locationOf, type ReachingDefinition, type Slice } from "./slice.ts";

/** Instructions that are visited, over all paths. Compilers put the check close to the jump. */
const BUDGET = 200;
const UNBOUNDED = Number.POSITIVE_INFINITY;

export interface IndexBounds {
  /** The number of entries that a comparison allows, if every path has one. */
  readonly checkedCount: number | undefined;
  /** No more entries than this can be reached, going by masks and widths. */
  readonly maximumCount: number;
}

/** A location that holds fewer than `count`. */
interface Check {
  readonly location: Location;
  readonly count: number;
}

/** A branch on the flags, and which way a path takes it. */
interface Turn {
  readonly condition: string;
  readonly isTaken: boolean;
}

/** A path, as it is followed backwards. */
interface Path {
  /** The last instruction looked at. */
  readonly at: MachineInstruction;
  /** Where the index is, before that instruction. */
  readonly location: Location;
  /** The count that its width allows. */
  readonly maximum: number;
  /** The branches whose comparison is still to come. */
  readonly turns: readonly Turn[];
  /** After a comparison of something else, which may yet turn out to be a copy of the index. */
  readonly compared: Check | undefined;
}

type Step = Path | { readonly count: number; readonly isChecked: boolean };

export function boundsOf(slice: Slice, index: MachineExpression): IndexBounds {
  const { location, maximum } = copyIn(index);
  if (location === undefined) return { checkedCount: undefined, maximumCount: maximum };
  const paths: Path[] = [{ at: index.at, location, maximum, turns: [], compared: undefined }];
  let [checked, unchecked] = [0, 0];
  for (const [visited, path] of paths.entries()) {
    const predecessors = visited < BUDGET ? slice.predecessors(path.at) : [];
    if (predecessors.length === 0) unchecked = Math.max(unchecked, path.maximum);
    for (const earlier of predecessors) {
      const step = stepBack(slice, path, earlier);
      if ("at" in step) paths.push(step);
      else if (step.isChecked) checked = Math.max(checked, step.count);
      else unchecked = Math.max(unchecked, step.count);
    }
  }
  return {
    checkedCount: checked > 0 && unchecked <= checked ? checked : undefined,
    maximumCount: Math.max(checked, unchecked),
  };
}

function stepBack(slice: Slice, path: Path, at: MachineInstruction): Step {
  let { location, maximum, turns, compared } = path;
  const meaning = slice.architecture.meaningOf(at);
  const { condition } = meaning;
  if (compared !== undefined && slice.writes(at, compared.location)) {
    const source = copyIn(slice.definitionBy(at, compared.location)).location;
    compared = source === undefined ? undefined : { location: source, count: compared.count };
  }
  if (condition !== undefined) turns = [...turns, { condition, isTaken: path.at.address !== at.next }];
  else if (meaning.setsFlags) {
    const checks = turns.map((turn) => checkIn(meaning.test(at, turn.condition), turn.isTaken));
    compared = checks.find((check) => check !== undefined) ?? compared;
    turns = [];
  }
  if (slice.writes(at, location)) {
    const copy = copyIn(slice.definitionBy(at, location));
    maximum = Math.min(maximum, copy.maximum);
    if (copy.location === undefined) return { count: maximum, isChecked: false };
    location = copy.location;
  }
  if (compared !== undefined && isSame(compared.location, location))
    return { count: compared.count, isChecked: true };
  return { at, location, maximum, turns, compared };
}

function isSame(left: Location, right: Location): boolean {
  return typeof left === "number" || typeof right === "number" ? left === right : isSameSum(left, right);
}

/** For a comparison that lets only small numbers through when it comes out as `holds`. */
function checkIn(test: MachineExpression | undefined, holds: boolean): Check | undefined {
  if (test === undefined || test.op < Op.ULt || test.op > Op.UGe) return undefined;
  const op = holds ? test.op : negatedComparison(test.op);
  const [location, limit] = [locationOf(test.operand(0)), test.operand(1).unsigned];
  if (location === undefined || limit === undefined || op > Op.ULe) return undefined;
  return { location, count: op === Op.ULe ? limit + 1 : limit };
}

/** Where a move or an extension takes its value from, and the number of values, from 0, that any result stays within. */
function copyIn(value: ReachingDefinition): { location: Location | undefined; maximum: number } {
  if (value === undefined) return { location: undefined, maximum: UNBOUNDED };
  if (isExtension(value.value) || value.op === Op.Trunc) {
    const { location, maximum } = copyIn(value.operand(0));
    const width = value.op === Op.ZExt ? 2 ** value.operand(0).value.type.bits : UNBOUNDED;
    return { location, maximum: Math.min(maximum, width) };
  }
  const location = locationOf(value);
  if (location !== undefined || !value.value.type.isInteger) return { location, maximum: UNBOUNDED };
  const greatest = (value.op === Op.And ? value.operand(1) : value).unsigned;
  return { location, maximum: greatest === undefined ? 2 ** significantBits(value.value) : greatest + 1 };
}
