/**
 * Where the variables in an object start and end. Stripped code does not say, so a variable is taken to start
 * wherever code takes an address, and to end where the next one starts.
 */
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { lastIndexAtMost } from "../../support/search.ts";
import { extentOf, ReferenceIndex, takesAddress } from "../references.ts";
import type { Base, PointerMap } from "./pointer-map.ts";
import type { Span } from "./spans.ts";

/** An address that is taken this near to the start of a buffer lies in it, as `line + 4` does after a prefix. */
const SHORTEST_BUFFER = 16;
/** How far around an address the program's other references are looked at. */
const NEIGHBOURHOOD = 1 << 16;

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

function edgesAround(map: PointerMap, base: Base, offset: number): Edges {
  const known = edges.get(map) ?? new Map<Base, Edges>();
  const own = known.get(base) ?? findEdges(map, base);
  edges.set(map, known.set(base, own));
  if (base !== "globals") return own;
  const taken = ReferenceIndex.of(map.program)
    .into({ start: offset - NEIGHBOURHOOD, end: offset + NEIGHBOURHOOD })
    .flatMap((mention) => (takesAddress(mention) ? (mention.referent.address ?? []) : []))
    .filter((address) => !own.joints.has(address));
  return { ...own, starts: ascending([...own.starts, ...taken]) };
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
  const least = span.start + Math.max(SHORTEST_BUFFER, span.stride);
  const next = (sorted: readonly number[]): number =>
    sorted[lastIndexAtMost(sorted, least - 1) + 1] ?? span.end;
  const segment = base === "globals" ? map.program.image.segmentAt(span.start) : undefined;
  const limit = declared?.end ?? (segment ? segment.address + segment.memorySize : span.end);
  return { ...span, floor, end: Math.min(next(starts), next(others), limit) };
}
