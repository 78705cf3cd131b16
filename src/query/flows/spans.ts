/**
 * Which bytes hold the data, counted from some pointer. A `Path` is a span that holds the data, or that holds a
 * pointer from which the rest of the path leads to it.
 */
import { greatestCommonDivisor as gcd } from "../../layout/traits.ts";

/** Where a pointer lies in an object: at `offset`, plus any multiple of `stride` unless that is 0. */
export interface Position {
  readonly offset: number;
  readonly stride: number;
}

export interface Span {
  readonly start: number;
  /** Infinite while nothing says where the buffer ends. */
  readonly end: number;
  /** Where the variable around it starts. What runs on from lower down does not get here. */
  readonly floor: number;
  /** Unless it is 0, only the first `width` of every `stride` bytes count. */
  readonly stride: number;
  readonly width: number;
  /** `text` is a string, which says nothing of the wider fields that may follow it. */
  readonly form: "scalar" | "bytes" | "text";
}

export interface Path {
  readonly span: Span;
  readonly rest: Path | undefined;
  readonly depth: number;
  /** Equal for equal paths. */
  readonly key: string;
}

/** A load this wide copies whatever is there. */
const BLOCK_SIZE = 16;

export function pathOf(span: Span, rest?: Path): Path {
  const { start, end, floor, stride, width, form } = span;
  const key = `${start}${form[0]}${end},${floor},${stride},${width}/${rest?.key ?? ""}`;
  return { span, rest, depth: 1 + (rest?.depth ?? 0), key };
}

export function spanOf(start: number, size: number, form: Span["form"]): Span {
  return { start, end: start + size, floor: Number.NEGATIVE_INFINITY, stride: 0, width: 0, form };
}

const modulo = (value: number, divisor: number): number => ((value % divisor) + divisor) % divisor;
const widthOf = ({ start, end, stride, width }: Span): number => (stride === 0 ? end - start : width);

/** Whether what runs upwards from a position gets to the span. One step of slack allows for `p[n - 1]`. */
export function runsInto({ offset, stride }: Position, { floor, end }: Span): boolean {
  return offset < end && (offset >= floor || offset + stride >= floor);
}

/** Whether `size` bytes at a position may share one with the span. */
export function overlaps(at: Position, size: number, span: Span): boolean {
  if (at.stride === 0 ? at.offset >= span.end || at.offset + size <= span.start : !runsInto(at, span))
    return false;
  const period = gcd(at.stride, span.stride);
  if (period === 0) return true;
  const distance = modulo(at.offset - span.start, period);
  return distance < widthOf(span) || distance + size > period;
}

/** Which bytes of a load hold the data, from `low` up to `high`. */
export function bytesLoaded(at: Position, size: number, span: Span): [low: number, high: number] | undefined {
  if (!overlaps(at, size, span)) return undefined;
  const isField = at.stride === 0 && size > 1 && size < BLOCK_SIZE && at.offset > span.start;
  if (span.form === "text" && span.stride === 0 && isField) return undefined;
  const period = gcd(at.stride, span.stride);
  if (period !== 0 && period < size) return [0, size];
  const ahead = span.start - at.offset;
  const low = period === 0 ? ahead : modulo(ahead, period);
  return low < size ? [Math.max(low, 0), Math.min(size, low + widthOf(span))] : [0, size];
}

/** Whether the string at a position has some of the span. A number that follows an array of text is no part of it. */
export function isInText(at: Position, span: Span): boolean {
  const size = widthOf(span);
  if (span.form === "scalar" && size > 1 && size < BLOCK_SIZE) return overlaps(at, 1, span);
  return runsInto(at, span);
}

function movedBy(bytes: number, span: Span): Span {
  const { start, end, floor, stride, width, form } = span;
  return bytes === 0
    ? span
    : { start: start + bytes, end: end + bytes, floor: floor + bytes, stride, width, form };
}

/** The span as seen from a pointer at that position. Nothing if it lies wholly behind. */
export function seenFrom(at: Position, span: Span): Span | undefined {
  const { offset, stride } = at;
  if (offset >= span.end || (stride !== 0 && !runsInto(at, span))) return undefined;
  const moved = movedBy(-offset, span);
  if (stride === 0) return moved;
  const period = gcd(stride, span.stride);
  const width = widthOf(span);
  if (width >= period) return spanOf(0, moved.end, span.form === "scalar" ? "bytes" : span.form);
  return {
    ...moved,
    start: modulo(moved.start, period),
    floor: Number.NEGATIVE_INFINITY,
    stride: period,
    width,
  };
}

/** The reverse: a span that was counted from a pointer at that position, counted from the pointer's object. */
export function placedAt({ offset, stride }: Position, span: Span): Span {
  const moved = movedBy(offset, span);
  if (stride === 0) return moved;
  const period = gcd(stride, span.stride);
  const width = widthOf(span);
  if (width < period) return { ...moved, end: Number.POSITIVE_INFINITY, stride: period, width };
  // Bytes that a loop writes one by one are taken for a string.
  const form = span.form !== "scalar" ? span.form : width === 1 ? "text" : "bytes";
  return { ...spanOf(moved.start, Number.POSITIVE_INFINITY, form), floor: moved.floor };
}
