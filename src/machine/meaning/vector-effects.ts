// What the new content of a vector register comes to. A vector may hold one `float` or sixteen bytes, and only its uses
// tell which. So where lanes stay in their places, the effect says so, and the sources are needed only as far as the result.
import { Op } from "../../ir/opcodes.ts";
import { I128 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { NO_REGISTER } from "../register-file.ts";
import { Bitwise, ByteSlice, type Content, isLayer, Merge, Piece, ZERO } from "../registers/content.ts";
import type { InstructionOutcome } from "./outcome.ts";
import { type Effect, isConstant, laneSize, layersOf, type Reads } from "./reads.ts";

/** The `size` of a read that does not say how far it goes. */
const SOME = 1;

/** Where a byte comes from: a register as it was, a new value, or neither. */
interface Origin {
  readonly from: Content;
  readonly offset: number;
}

/** `size` is that of the operand. */
export function vectorEffect(
  outcome: InstructionOutcome,
  reads: Reads,
  register: number,
  whole: Content,
  size: number,
): Effect {
  // What becomes of the bytes past the operand is of no interest.
  const isWrapped = whole instanceof ByteSlice && whole.size === size && whole.sourceOffset === 0;
  const content = isWrapped ? whole.source : whole;
  const { sample, architecture } = outcome;
  const { falseDependency } = outcome.hints;
  const { generalCount, registerCount } = architecture.registerFile;
  const define =
    (bytes: number): Effect =>
    (sink, at) =>
      sink.define(sample.register(at, register), Math.min(bytes, reads.vectorSize));
  if (isConstant(content)) return define(0);
  const { layers, base } = layersOf(content);
  const end = laneSize(Math.max(0, ...layers.map((layer) => layer.offset + layer.size)));

  if (falseDependency !== undefined) {
    const [{ register: unread }, ...sources] = sample.instruction.operands.slice(falseDependency);
    if (!sources.some((source) => source.register === unread)) reads.excuseRegister(unread);
    if (unread >= registerCount) return define(end);
    const defineResult = define(end);
    return (sink, at) => {
      sink.overwrite(sample.register(at, unread));
      defineResult(sink, at);
    };
  }

  const bytes = Array.from({ length: size }, (_, byte) => originOf(content, byte));
  const isFollowed = (source: number) => source >= generalCount && source < registerCount;
  const kept = keptRegister(content, sample.instruction.operands.length);
  const pattern =
    kept === undefined
      ? (copiedBytes(content, bytes) ?? computedLanes(outcome, reads, content, size))
      : undefined;
  if (
    pattern !== undefined &&
    pattern.sources.length <= 2 &&
    [register, ...pattern.sources].every(isFollowed)
  ) {
    const [first, second = NO_REGISTER] = pattern.sources;
    for (const source of pattern.sources) reads.add(source, SOME);
    for (const input of pattern.inputs) reads.excuse(input);
    return (sink, at) => {
      const [result, left, right] = [
        sample.register(at, register),
        sample.register(at, first),
        sample.register(at, second),
      ];
      if (pattern.kind === "interleave") sink.interleave(result, left, right);
      else sink[pattern.kind](result, size, left, right);
    };
  }

  const upper = kept ?? shuffledLow(bytes);
  const changed =
    kept !== undefined ? layers[0].offset + layers[0].size : upper !== undefined ? size / 2 : size;
  const moved = bytes.slice(0, changed);
  for (const { from, offset } of moved)
    for (const source of registersIn([from])) reads.addUpTo(source, offset + 1);
  const isPartial = upper !== undefined && laneSize(changed) < size && isFollowed(upper);
  // Lanes that are narrower than any scalar belong to a true vector, whose upper half may matter after all.
  const passesUpper = kept !== undefined || layers[0]?.size < laneSize(1);
  if (isPartial && passesUpper)
    return (sink, at) =>
      sink.merge(sample.register(at, register), laneSize(changed), sample.register(at, upper));
  const isScalar = base === ZERO && layers.length === 1 && bytes[0].offset === 0;
  return define(isScalar ? end : kept === undefined ? size : laneSize(changed));
}

/**
 * The register in which some lanes are set, if those may be all that matters of it. Not so where lanes are moved into
 * one that has an operand to itself: the compiler chose that for its other lanes.
 */
function keptRegister(content: Content, operandCount: number): number | undefined {
  const { layers, base } = layersOf(content);
  if (!(base instanceof Merge) || layers.length === 0 || layers[0].size >= I128.size) return undefined;
  const isChosen = layers[0] instanceof ByteSlice && layers[0].source !== base && operandCount > 2;
  return isChosen ? undefined : base.register;
}

function originOf(whole: Content, byte: number): Origin {
  let [from, offset] = [whole, byte];
  while (isLayer(from)) {
    if (offset < from.offset || offset >= from.offset + from.size) from = from.rest;
    else if (from instanceof Piece) break;
    else [from, offset] = [from.source, offset - from.offset + from.sourceOffset];
  }
  return { from, offset };
}

function registersIn(contents: readonly Content[]): number[] {
  return contents.flatMap((from) =>
    from instanceof Bitwise
      ? registersIn([from.left, from.right])
      : from instanceof Merge
        ? from.register
        : [],
  );
}

interface Pattern {
  readonly kind: "combine" | "computeLanes" | "interleave";
  readonly sources: readonly number[];
  /** The inputs that stand for the sources' lanes. */
  readonly inputs: readonly Value[];
}

/** Moves and masks, which leave each byte in its place, and interleavings of narrow lanes. */
function copiedBytes(content: Content, bytes: readonly Origin[]): Pattern | undefined {
  const sources = registersIn([...new Set(bytes.map(({ from }) => from))]);
  if (sources.length === 0 || bytes.some(({ from }) => from === ZERO)) return undefined;
  if (!isLayer(content)) return { kind: "combine", sources, inputs: [] };
  const isInterleaved = (lane: number) =>
    bytes.every(({ offset }, byte) => offset === Math.floor(byte / lane / 2) * lane + (byte % lane));
  return bytes.length === I128.size && [1, 2, 4].some(isInterleaved)
    ? { kind: "interleave", sources, inputs: [] }
    : undefined;
}

/** Arithmetic in which each lane needs only the same lane of its sources, or a choice between them by a mask. */
function computedLanes(
  outcome: InstructionOutcome,
  reads: Reads,
  content: Content,
  size: number,
): Pattern | undefined {
  const { layers } = layersOf(content);
  if (layers.length < 2 || layers.length * layers[0].size !== size || outcome.isOpaque) return undefined;
  const inputs: Value[] = [];
  let isChoice = false;
  for (const layer of layers) {
    if (!(layer instanceof Piece)) return undefined;
    const { op, operands } = layer.value;
    isChoice = op === Op.Select && operands.slice(1).every((arm) => reads.leavesOf(arm)[0] === arm);
    isChoice &&= reads.leavesOf(operands[0]).length === 1;
    const leaves = isChoice ? [operands[2], operands[1]] : reads.leavesOf(layer.value);
    for (const leaf of leaves.filter(({ op }) => op !== Op.Load)) {
      if (outcome.inputs.get(leaf)?.offset !== layer.offset || leaf.type.size !== layer.size)
        return undefined;
      inputs.push(leaf);
    }
  }
  const sources = new Set(
    [...outcome.inputs].filter(([value]) => inputs.includes(value)).map(([, { register }]) => register),
  );
  return sources.size === 0
    ? undefined
    : { kind: isChoice ? "combine" : "computeLanes", sources: [...sources], inputs };
}

/** The one register that a shuffle draws on, if its upper half stays. Compilers leave that when it does not matter. */
function shuffledLow(bytes: readonly Origin[]): number | undefined {
  const [{ from }] = bytes;
  const isLow = bytes.every(
    (each, byte) => each.from === from && (2 * byte < bytes.length || each.offset === byte),
  );
  return isLow && from instanceof Merge && bytes.length === I128.size ? from.register : undefined;
}
