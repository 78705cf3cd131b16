// Brings merged types within what C and the model allow: no cycles but through pointers to records, no
// overlaps, no values without a size. Other languages and damaged files need it; sound C passes unchanged.
import { isComplete, type Measure, Measures, measureOf } from "./measure.ts";
import {
  DEFINED,
  type DebugMember,
  hasPointer,
  isRecord,
  memberOf,
  NO_DEFINITION,
  plain,
  spellBytes,
  spellPointer,
  spellPrimitive,
  spellQualified,
  type TypeShape,
  VOID,
} from "./shape.ts";

/** The typedefs, pointers, arrays and prototypes between a type and a record. C output allows 500. */
const MAX_CHAIN = 200;
/** A prototype has no name, so C spells it out at each use, and those in it too. */
const MAX_SPELLED_PARTS = 10_000;

/** gcc leaves out the type of some atomic vectors. */
const UNTOLD_ATOMIC = spellQualified("atomic", VOID);

export interface SettleOptions {
  readonly pointerSize: number;
  /** Whether to spell out what the Itanium C++ ABI does with classes, so that prototypes match the code. */
  readonly lowersClasses: boolean;
  readonly hasResultRegister?: boolean | undefined;
}

/** Returns, by shape, whether it is a prototype or a variable's type that describes its code or data truly. */
export function settleTypes(shapes: readonly TypeShape[], platform: SettleOptions): boolean[] {
  const measures = new Measures();
  const isSpelledOut = (shape: TypeShape, member: DebugMember) =>
    !isRecord(shape) && !isRecord(shapes[member.definition]);
  const isContained = (shape: TypeShape, member: DebugMember) =>
    shape.kind !== "prototype" && !hasPointer(member.spelling);
  shortenChains(shapes, breakCycles(shapes, isSpelledOut), measures);
  for (const index of breakCycles(shapes, isContained))
    measures.ofShape[index] = settle(shapes[index], measures);

  return shapes.map((shape) => {
    for (const member of shape.members) dropImpossibleArrays(member, measures);
    if (shape.kind === "prototype") return settlePrototype(shape, measures, platform);
    return shape.kind === "variable" && isComplete(measures.of(shape.members[0]));
  });
}

/** Turns each followed use that closes a cycle into `void`. Gives the shapes, each after those that it follows. */
function breakCycles(
  shapes: readonly TypeShape[],
  follows: (shape: TypeShape, member: DebugMember) => boolean,
): number[] {
  const order: number[] = [];
  const [UNSEEN, OPEN, DONE] = [0, 1, 2];
  const states = new Uint8Array(shapes.length);
  const nextMembers = new Int32Array(shapes.length);
  for (let root = 0; root < shapes.length; root++) {
    const path = states[root] === UNSEEN ? [root] : [];
    for (let index = path.at(-1); index !== undefined; index = path.at(-1)) {
      const member = shapes[index].members.at(nextMembers[index]++);
      states[index] = member ? OPEN : DONE;
      if (!member) {
        order.push(index);
        path.pop();
      } else if (member.definition !== NO_DEFINITION && follows(shapes[index], member)) {
        if (states[member.definition] === UNSEEN) path.push(member.definition);
        else if (states[member.definition] === OPEN) makeVoid(member);
      }
    }
  }
  return order;
}

function makeVoid(member: DebugMember): void {
  Object.assign(member, plain(member.spelling.replace(DEFINED, VOID)));
}

/** A chain that is too long skips typedefs, or else ends in `void`. `order` has each shape after those it uses. */
function shortenChains(shapes: readonly TypeShape[], order: readonly number[], { layers }: Measures): void {
  const depths = new Int32Array(shapes.length);
  const parts = new Int32Array(shapes.length);
  const below = (counts: Int32Array, { definition }: DebugMember) =>
    definition === NO_DEFINITION ? 0 : counts[definition];
  for (const index of order) {
    const shape = shapes[index];
    if (isRecord(shape)) continue;
    for (const member of shape.members) {
      while (below(depths, member) > MAX_CHAIN) {
        const { kind, members } = shapes[member.definition];
        if (kind === "typedef" && members[0].spelling === DEFINED) member.definition = members[0].definition;
        else makeVoid(member);
      }
      if (below(parts, member) > Math.max(0, MAX_SPELLED_PARTS - parts[index])) makeVoid(member);
      depths[index] = Math.max(depths[index], layers.of(member.spelling).length + below(depths, member));
      if (shape.kind === "prototype") parts[index] += 1 + below(parts, member);
    }
  }
}

function settle(shape: TypeShape, measures: Measures): Measure {
  if (shape.kind === "prototype") return measureOf("function");
  if (!isRecord(shape)) {
    const [underlying] = shape.members;
    const measure = measures.of(underlying);
    const isImpossibleArray = underlying.spelling.startsWith("[") && !isComplete(measure);
    if (isImpossibleArray) Object.assign(underlying, plain(VOID));
    shape.size = measure.size;
    return isImpossibleArray ? measureOf("void") : measure;
  }
  if (shape.isIncomplete) return measureOf("incomplete");

  const members = shape.members.map((member) => ({
    member,
    measure: member.spelling === UNTOLD_ATOMIC ? measureOf("incomplete") : measures.of(member),
  }));
  // An empty class takes one byte, or as many as its alignment asks for.
  const isEmpty =
    members.every(({ measure }) => measure.isEmpty) &&
    (shape.size <= Math.max(1, shape.alignment) || members.length > 0);
  const passing =
    shape.passing === "members" || shape.passing === "open"
      ? passingByMembers(shape, members)
      : shape.passing;
  const placed = members.filter(isPlaceable);
  shape.members =
    shape.kind === "union" ? unionMembers(placed, shape.size) : structMembers(placed, shape.size);
  return { category: "record", size: shape.size, isEmpty, passing };
}

/** Compilers leave a member's class undefined where it has a vtable, and so is never copied bit by bit. */
function passingByMembers({ passing }: TypeShape, members: readonly Measured[]): TypeShape["passing"] {
  const needsPointer = ({ member, measure }: Measured) =>
    measure.passing === "reference" ||
    (measure.category === "incomplete" && member.definition !== NO_DEFINITION);
  if (members.some(needsPointer)) return "reference";
  return passing === "open" || members.some(({ measure }) => measure.passing === "open") ? "open" : "value";
}

interface Measured {
  readonly member: DebugMember;
  readonly measure: Measure;
}

/** Also trims a C++ bit-field that is wider than its type to the bits that hold its value. */
function isPlaceable({ member, measure }: Measured): boolean {
  if (member.bitSize > 0) {
    member.bitSize = Math.min(member.bitSize, 8 * measure.size);
    return measure.category === "integer";
  }
  if (member.bitOffset % 8 !== 0 || (member.isBase && measure.isEmpty)) return false;
  if (measure.category !== "record") member.isBase = false;
  return measure.category !== "void" && measure.category !== "function";
}

function unionMembers(members: readonly Measured[], size: number): DebugMember[] {
  return members
    .filter(
      ({ member, measure }) => member.bitOffset === 0 && (member.bitSize || 8 * measure.size) <= 8 * size,
    )
    .map(({ member, measure }) => (isComplete(measure) ? member : asBytes(member, size)));
}

/**
 * A struct has one field at an offset, so an empty member gives way to one with data. A member whose type
 * is unknown, or runs into the next, becomes the bytes up to there; only a base class may be overlapped.
 */
function structMembers(members: Measured[], size: number): DebugMember[] {
  const rank = ({ measure }: Measured) => (measure.isEmpty ? 2 : isComplete(measure) ? 0 : 1);
  members.sort((a, b) => a.member.bitOffset - b.member.bitOffset || rank(a) - rank(b));
  const limits: number[] = [];
  let limit = 8 * size;
  for (let index = members.length - 1; index >= 0; index--) {
    const next = members.at(index + 1);
    if (next && !next.measure.isEmpty && next.member.bitOffset > members[index].member.bitOffset)
      limit = Math.min(limit, next.member.bitOffset);
    limits[index] = limit;
  }

  const kept: DebugMember[] = [];
  let end = 0;
  for (const [index, { member, measure }] of members.entries()) {
    const room = limits[index] - member.bitOffset;
    if (member.bitOffset < end || member.bitOffset === kept.at(-1)?.bitOffset || room < 0) continue;
    const bits = member.bitSize || 8 * measure.size;
    if (isComplete(measure) && (bits <= room || (member.isBase && room > 0))) {
      kept.push(member);
      end = member.bitOffset + Math.min(bits, room);
    } else if (member.bitSize === 0 && room >= 8 && !measure.isEmpty) {
      kept.push(asBytes(member, Math.floor(room / 8)));
      end = limits[index];
    }
  }
  return kept;
}

function asBytes({ name, bitOffset }: DebugMember, count: number): DebugMember {
  return memberOf(plain(spellBytes(count)), name, bitOffset);
}

/** Behind a pointer, an array of what has no size becomes a pointer to that element. */
function dropImpossibleArrays(member: DebugMember, measures: Measures): void {
  if (!member.spelling.includes("[")) return;
  const layers = measures.layers.of(member.spelling);
  if (layers.some(({ kind }, at) => kind === "array" && !isComplete(measures.of(member, at))))
    member.spelling = member.spelling.replace(/(?<=\*.*)\[\d+\] /g, "");
}

function settlePrototype(
  prototype: TypeShape,
  measures: Measures,
  { pointerSize, lowersClasses, hasResultRegister }: SettleOptions,
): boolean {
  let isTrue = true;
  const pointerTo = (member: DebugMember, name: string) =>
    memberOf({ spelling: spellPointer(pointerSize, member.spelling), definition: member.definition }, name);

  prototype.members = prototype.members.flatMap((member, position): DebugMember[] => {
    const { category, size, isEmpty, passing } = measures.of(member);
    const isResult = position === 0;
    if (category === "void" && isResult) return [member];
    if (category === "incomplete" || passing === "unspecified" || passing === "open") isTrue = false;
    // C passes no arrays, so this stands for a type that the model lacks.
    if (
      category === "void" ||
      category === "function" ||
      category === "array" ||
      member.spelling.startsWith("[")
    ) {
      isTrue = false;
      return [memberOf(plain(spellPrimitive("Generic", size === 16 ? size : pointerSize)), member.name)];
    }
    if (category !== "record" || passing === "c" || !lowersClasses) return [member];
    if (passing !== "reference") return isEmpty ? (isResult ? [memberOf(plain(VOID))] : []) : [member];
    if (!isResult) return [pointerTo(member, member.name)];
    // C returns a larger struct through a hidden pointer too.
    if (size > 2 * pointerSize) return [member];
    if (hasResultRegister) isTrue = false;
    return [pointerTo(member, ""), pointerTo(member, "result")];
  });
  return isTrue;
}
