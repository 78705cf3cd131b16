/**
 * Where the variables in an object start and end. Stripped code does not say, so a variable is taken to start
 * wherever code takes an address, and to end where the next one starts.
 */
import { pointeeOf } from "../../c/tree/types.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import { lastIndexAtMost } from "../../support/search.ts";
import { extentOf, ReferenceIndex, takesAddress } from "../references.ts";
import type { Base, PointerMap, PointerUse } from "./pointer-map.ts";
import type { Span } from "./spans.ts";

/** An address that is taken this near to the start of a buffer lies in it, as `line + 4` does after a prefix. */
const SHORTEST_BUFFER = 16;
/** How many of the addresses that the program takes are looked at, on either side of a global. */
const NEIGHBOURS = 20;
/** A pointer to a variable is taken to reach no further than this into those that seem to follow it. */
export const LARGEST_STRUCT = 4096;
/** The same for one whose type is no struct. */
const LARGEST_HEADER = 64;
/** A global struct of unknown type is taken to have no more fields than this whose own addresses are taken. */
const MOST_PARTS = 8;

interface Edges {
  readonly starts: readonly number[];
  /** Where something else lies, though no address of it is taken. */
  readonly others: readonly number[];
  /** Where a constant string ends, and the text goes on: `strcpy(cmd, "ls "); strcat(cmd, s)` takes `cmd + 3`. */
  readonly joints: ReadonlySet<number>;
}

const edges = new WeakMap<PointerMap, Map<Base, Edges>>();
const ascending = (numbers: Iterable<number>): number[] => [...new Set(numbers)].sort((a, b) => a - b);

/** How many printable characters a constant starts with. */
export function printableLength(value: Value): number {
  if (value.op !== Op.Const) return 0;
  let length = 0;
  for (let { bits } = value; (bits & 0xffn) >= 0x20n && (bits & 0xffn) < 0x7fn; bits >>= 8n) length++;
  return length;
}

function findEdges(map: PointerMap, base: Base): Edges {
  const [starts, others, joints] = [[] as number[], [] as number[], new Set<number>()];
  for (const use of map.usesOf(base)) {
    const { offset, stride } = use.at;
    if (use.role === "passed" || use.role === "stored" || stride !== 0) starts.push(offset);
    if (use.role === "store") {
      const { value } = use.write;
      const length = printableLength(value);
      if (length > 0) joints.add(offset + length);
      else if (base === "frame" && value.op !== Op.Const && value.type.size >= 4 && value.type.size <= 8)
        others.push(offset);
    } else if (use.role === "passed" && use.index === 1 && map.libraryOf(use.user)?.Writes?.As === "Copy") {
      const [, , from, size] = use.user.operands;
      if (from?.op === Op.Global && size?.isSmallConstant)
        joints.add(offset + size.imm).add(offset + size.imm - 1);
    }
  }
  return {
    starts: ascending(starts.filter((start) => !joints.has(start))),
    others: ascending(others),
    joints,
  };
}

const takenAddresses = (program: Program): number[] =>
  ascending(
    ReferenceIndex.of(program).all.flatMap((each) =>
      takesAddress(each) ? (each.referent.address ?? []) : [],
    ),
  );

function edgesAround(map: PointerMap, base: Base, offset: number): Edges {
  const known = edges.get(map) ?? new Map<Base, Edges>();
  const own = known.get(base) ?? findEdges(map, base);
  edges.set(map, known.set(base, own));
  if (base !== "globals") return own;
  const near = (sorted: readonly number[]): number[] => {
    const index = lastIndexAtMost(sorted, offset);
    return sorted.slice(Math.max(index - NEIGHBOURS, 0), index + NEIGHBOURS);
  };
  const taken = near(map.program.singleton(takenAddresses)).filter((address) => !own.joints.has(address));
  return { ...own, starts: ascending([...near(own.starts), ...taken]) };
}

/**
 * Whether a pointer that is stored or passed may be used to get to a span, which is counted from it. With another
 * variable's start in between, it must point to a struct around both.
 */
export function mayLeadTo(map: PointerMap, use: PointerUse, span: Span): boolean {
  const { at, user } = use;
  const { program } = map;
  if (at.base === "globals") {
    const variable = program.variableContaining(at.offset)?.entity;
    if (variable && variable.origin !== "Inferred") return at.offset + span.start < extentOf(variable).end;
    if (program.isReadOnly(at.offset, 1) !== program.isReadOnly(at.offset + Math.max(span.start, 0), 1))
      return false;
  }
  if (span.floor <= 0 || (typeof at.base !== "string" && at.offset === 0)) return true;
  if (span.floor > LARGEST_STRUCT) return false;
  const pointer =
    use.role === "passed" ? user.operands[use.index] : use.role === "stored" ? use.write.value : user;
  const passedAs = map.typePassedBy(user, pointer);
  const pointee = passedAs && pointeeOf(passedAs)?.resolved;
  if (pointee === undefined || pointee.size === 0) {
    if (typeof at.base !== "string") return span.start < LARGEST_HEADER;
    const taken = at.base === "globals" ? program.singleton(takenAddresses) : [];
    const passed = lastIndexAtMost(taken, at.offset + span.floor) - lastIndexAtMost(taken, at.offset);
    return span.start < LARGEST_STRUCT && passed <= MOST_PARTS;
  }
  if (pointee.kind !== "record") return span.start < LARGEST_HEADER;
  // A last array of unknown length adds nothing to the size.
  return span.start < pointee.size || pointee.fields.at(-1)?.type.resolved.kind === "array";
}

/** The span with what this function knows of the variable around it. */
export function withinVariable(map: PointerMap, base: Base, span: Span): Span {
  const { starts, others } = edgesAround(map, base, span.start);
  const variable = base === "globals" ? map.program.variableContaining(span.start)?.entity : undefined;
  const declared =
    variable && variable.origin !== "Inferred" && variable.size > 0n ? extentOf(variable) : undefined;
  const isBuffer = span.form === "text" || span.end === Number.POSITIVE_INFINITY;
  let index = lastIndexAtMost(starts, span.start);
  while (isBuffer && index > 0 && span.start - starts[index - 1] < SHORTEST_BUFFER) index--;
  const floor = Math.max(span.floor, starts[index] ?? span.floor, declared?.start ?? span.floor);
  if (span.end !== Number.POSITIVE_INFINITY) return floor === span.floor ? span : { ...span, floor };
  const next = (sorted: readonly number[], least: number): number =>
    sorted[lastIndexAtMost(sorted, span.start + Math.max(least, span.stride) - 1) + 1] ?? span.end;
  const segment = base === "globals" ? map.program.image.segmentAt(span.start) : undefined;
  const limit = declared?.end ?? (segment ? segment.address + segment.memorySize : span.end);
  return {
    ...span,
    floor,
    end: Math.min(
      next(starts, SHORTEST_BUFFER),
      next(others, span.form === "text" ? SHORTEST_BUFFER : 1),
      limit,
    ),
  };
}
