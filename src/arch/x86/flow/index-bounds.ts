// How far a table's index can go, from the comparisons and masks on the paths that lead to its use.
import type { TableShape } from "../../../machine/architecture.ts";
import { WRITE } from "./form.ts";
import type { Instruction } from "./instruction.ts";
import type { Operand } from "./operand.ts";
import { RAX } from "./registers.ts";
import { isCall, isSameMemory, type Slice, writesRegister } from "./slice.ts";

/** Instructions that are visited, over all paths. Compilers put the check close to the jump. */
const BUDGET = 200;
const UNBOUNDED = Number.POSITIVE_INFINITY;
const CARRY_FLAG = 16;

/** A register by number, or memory. */
type Location = number | Operand;

/** A path, as it is followed backwards. */
interface Path {
  /** The last instruction looked at. */
  readonly at: Instruction;
  /** Where the index is, before that instruction. */
  readonly location: Location;
  /** The count that its width allows. */
  readonly maximum: number;
  /** After a branch, and until its comparison: what to add to the compared number to get a count. */
  readonly slack: number | undefined;
  /** After a comparison of something else, which may yet turn out to be a copy of the index. */
  readonly compared: { readonly location: Location; readonly count: number } | undefined;
}

type Outcome = Path | { readonly count: number; readonly isChecked: boolean };

export function boundOf(
  slice: Slice,
  register: number,
  at: Instruction,
): Pick<TableShape, "checkedCount" | "maximumCount"> {
  const paths: Path[] = [
    { at, location: register, maximum: UNBOUNDED, slack: undefined, compared: undefined },
  ];
  let [checked, unchecked] = [0, 0];
  for (const [visited, path] of paths.entries()) {
    const predecessors = visited < BUDGET ? slice.predecessors(path.at) : [];
    if (predecessors.length === 0) unchecked = Math.max(unchecked, path.maximum);
    for (const earlier of predecessors) {
      const outcome = stepBack(path, earlier);
      if ("at" in outcome) paths.push(outcome);
      else if (outcome.isChecked) checked = Math.max(checked, outcome.count);
      else unchecked = Math.max(unchecked, outcome.count);
    }
  }
  return {
    checkedCount: checked > 0 && unchecked <= checked ? checked : undefined,
    maximumCount: Math.max(checked, unchecked),
  };
}

function locationOf(operand: Operand): Location {
  return operand.kind === "register" ? operand.register : operand;
}

function isSame(left: Location, right: Location): boolean {
  return typeof left === "number" || typeof right === "number" ? left === right : isSameMemory(left, right);
}

function writes(instruction: Instruction, location: Location): boolean {
  if (typeof location === "number")
    return isCall(instruction) ? location === RAX : writesRegister(instruction, location);
  return (instruction.form.accesses[0] & WRITE) !== 0 && isSameMemory(instruction.operands[0], location);
}

/** Where a move or an extension takes its value from. */
function sourceOf({ form: { mnemonic }, operands }: Instruction): Location | undefined {
  if (mnemonic === "cdqe") return RAX;
  const isMove = mnemonic === "mov" || mnemonic === "movzx" || mnemonic === "movsx" || mnemonic === "movsxd";
  return isMove && operands[1].kind !== "immediate" ? locationOf(operands[1]) : undefined;
}

/** For a branch that lets only small numbers through to `next`: 1 if the compared number itself passes. */
function slackOf(branch: Instruction, next: Instruction): number | undefined {
  const isTaken = next.address !== branch.next;
  const { condition } = branch.form;
  if (condition === (isTaken ? "be" : "a")) return 1;
  return condition === (isTaken ? "b" : "ae") ? 0 : undefined;
}

function stepBack(path: Path, at: Instruction): Outcome {
  let { location, maximum, slack, compared } = path;
  const { form, operands } = at;
  if (at.flow === "branch") slack ??= slackOf(at, path.at);
  else if (slack !== undefined && form.flagsWritten & CARRY_FLAG) {
    if ((form.mnemonic === "cmp" || form.mnemonic === "sub") && operands[1].kind === "immediate") {
      const count = unsignedValue(operands[1]) + slack;
      const isIndex = isSame(locationOf(operands[0]), location);
      if (isIndex && form.mnemonic === "cmp") return { count, isChecked: true };
      if (!isIndex)
        return {
          at,
          location,
          maximum,
          slack: undefined,
          compared: { location: locationOf(operands[0]), count },
        };
    }
    slack = undefined;
  }
  const source = sourceOf(at);
  if (compared !== undefined && writes(at, compared.location))
    compared = source === undefined ? undefined : { location: source, count: compared.count };
  if (writes(at, location)) {
    if (source === undefined) return { count: Math.min(maximum, countAfter(at)), isChecked: false };
    if (form.mnemonic === "movzx") maximum = Math.min(maximum, 2 ** (8 * operands[1].size));
    location = source;
  }
  if (compared !== undefined && isSame(compared.location, location))
    return { count: compared.count, isChecked: true };
  return { at, location, maximum, slack, compared };
}

function unsignedValue({ value, size }: Operand): number {
  return value < 0 ? value + 2 ** (8 * size) : value;
}

/** The number of values, from 0, that an instruction's result stays within. */
function countAfter({ form: { mnemonic }, operands }: Instruction): number {
  if (operands.length !== 2) return UNBOUNDED;
  const [destination, source] = operands;
  if (mnemonic === "xor" && destination === source) return 1;
  if (source.kind !== "immediate") return UNBOUNDED;
  if (mnemonic === "and" || mnemonic === "mov") return unsignedValue(source) + 1;
  return mnemonic === "shr" ? 2 ** (8 * destination.size - source.value) : UNBOUNDED;
}
