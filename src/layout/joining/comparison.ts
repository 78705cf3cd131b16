// What two classes' evidence has in common, and where it differs. `weights.ts` says what each finding is worth.
import { baseSizeOf, isBytes, isCode, isRecord } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { periodOf } from "../graph/periods.ts";
import { clashWith, firstFrom, type Part, partIn, Shape } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** A comparison looks at this many parts, and at this many of each struct that they point to. */
const MAX_PARTS = 128;
const MAX_POINTEE_PARTS = 8;

/** A class's shape, or one element of it if it seems to be an array, with the sums that comparisons need again and again. */
export class Profile {
  readonly extent: number;
  /** The number of its parts that are accessed, and their support together. */
  readonly fieldCount: number = 0;
  readonly total: number = 0;
  /** The chance that the next access is to a new field, as Good and Turing estimate it. */
  readonly novelty: number;
  readonly isBlank: boolean;
  readonly isBytes: boolean;
  readonly isRecord: boolean;
  readonly isCode: boolean;
  /** Where the part ends that all its objects have in common, if they differ after that; otherwise 0. */
  readonly baseSize: number;

  constructor(readonly shape: Shape) {
    let singles = 0;
    for (const { size, support } of shape.parts) {
      if (size === 0) continue;
      this.fieldCount++;
      this.total += support;
      if (support <= 1) singles++;
    }
    this.extent = shape.extent;
    this.novelty = shape.known === undefined ? (singles + 1) / (this.total + 2) : 0;
    this.isBlank = shape.isBlank;
    this.isBytes = this.fieldCount > 0 && isBytes(shape);
    this.isRecord = isRecord(shape);
    this.isCode = isCode(shape);
    this.baseSize = this.isRecord && shape.known === undefined ? baseSizeOf(shape) : 0;
  }
}

/** How the parts of one shape fare in another. */
export class Overlay {
  /** The parts that both have, each by how rare such a part is. */
  agreement = 0;
  /** The parts whose boundaries contradict each other, each by the lesser support. */
  clashes = 0;
  /** The words that one uses as a pointer and the other as a number, or as a float and as an integer. */
  otherKinds = 0;
  /** Those of them that the accesses themselves show to be so. */
  sureKinds = 0;
  /** The pointers that lead to one struct in both, to two that are alike, and to two that are not. */
  samePointees = 0;
  alikePointees = 0;
  otherPointees = 0;
  /** The parts that the other shape lacks, before its end and beyond it. */
  newWithin = 0;
  newBeyond = 0;
  /** The support of the other shape's parts that were met. */
  met = 0;
  /** The sum, over the shared fields, of the geometric mean of their support. */
  overlap = 0;

  clear(): this {
    this.agreement = this.clashes = this.otherKinds = this.sureKinds = 0;
    this.samePointees = this.alikePointees = this.otherPointees = 0;
    this.newWithin = this.newBeyond = this.met = this.overlap = 0;
    return this;
  }

  /** Unions and casts make conflicts within one type, so agreement excuses some. */
  get isConflict(): boolean {
    return 4 * (this.clashes + this.otherKinds + this.otherPointees / 2) > this.agreement + this.samePointees;
  }
}

export class Comparer {
  private readonly profiles: (Profile | undefined)[];
  private readonly blank: Profile;
  /** Each result holds only until the next comparison. */
  private readonly deep = new Overlay();
  private readonly shallow = new Overlay();

  constructor(readonly graph: LayoutGraph) {
    this.profiles = new Array(graph.nodeCount).fill(undefined);
    this.blank = new Profile(new Shape(graph.wordSize));
  }

  profileOf(root: number): Profile {
    const shape = this.graph.ownShape(root);
    if (shape === undefined) return this.blank;
    let profile = this.profiles[root];
    if (profile === undefined) {
      const period = periodOf(this.graph, root, shape);
      profile = new Profile(period === shape.period ? shape : shape.folded(period));
      this.profiles[root] = profile;
    }
    return profile;
  }

  /** Must follow each change to a class's shape. */
  forget(root: number): void {
    this.profiles[root] = undefined;
  }

  /** Lays the lesser of two shapes over the other. */
  compare(first: Profile, second: Profile, deep = true): Overlay {
    const outer = goesOutside(first, second) ? first : second;
    const inner = outer === first ? second : first;
    const result = this.overlay(inner.shape, outer.shape, 0, outer.extent, deep);
    const slots = inner.shape.slots;
    const otherSlots = outer.shape.slots;
    if (slots !== undefined && otherSlots !== undefined && deep)
      for (const slot of slots) {
        const match = partIn(otherSlots, slot.offset, slot.size);
        if (match !== undefined && slot.size === this.graph.wordSize)
          this.compareValues(result, slot, match, deep);
      }
    return result;
  }

  /** Lays `inner` over `outer` at an offset. `extent` is the outer shape's. */
  overlay(inner: Shape, outer: Shape, shift: number, extent: number, deep: boolean): Overlay {
    const result = (deep ? this.deep : this.shallow).clear();
    const { period, parts, wordSize } = outer;
    const count = Math.min(inner.parts.length, deep ? MAX_PARTS : MAX_POINTEE_PARTS);
    for (let index = 0, position = 0; index < count; index++) {
      const part = inner.parts[index];
      if (part.offset < 0 && period === 0) continue;
      const offset = outer.fold(part.offset + shift);
      // Offsets ascend, unless they are folded.
      position = firstFrom(parts, offset, part.size, period > 0 ? 0 : position);
      const match = partIn(parts, offset, part.size, position);
      if (period > 0 && part.isFirm && offset + part.size > period) result.clashes++;
      else if (match !== undefined) {
        if (part.size > 0) {
          result.met += match.support;
          result.overlap += Math.sqrt(part.support * match.support);
        }
        const isSound = part.size !== wordSize || this.compareValues(result, part, match, deep);
        if (isSound && offset === part.offset + shift)
          result.agreement +=
            rarity(part, wordSize) * (part.size > 0 && (part.isFirm || match.isFirm) ? 1 : 0.5);
      } else if (part.size > 0) {
        const clash = clashWith(outer, offset, part, position);
        if (clash === undefined) {
          if (offset + part.size > extent) result.newBeyond++;
          else if (part.isFirm) result.newWithin++;
        } else if (!inner.partAt(part.offset + clash.offset - offset, clash.size))
          result.clashes += clashWeight(part, clash, offset);
      }
    }
    return result;
  }

  /** Notes what two words hold, and returns whether that can be the same. */
  private compareValues(result: Overlay, first: Part, second: Part, deep: boolean): boolean {
    const { graph } = this;
    const target = graph.targetOf(first);
    const otherTarget = graph.targetOf(second);
    const kind = kindOf(graph, first, target);
    const otherKind = kindOf(graph, second, otherTarget);
    if (kind === Trait.None || otherKind === Trait.None) return true;
    const isMixed = isFloatAndInteger(first, second);
    if (kind !== otherKind || isMixed) {
      result.otherKinds++;
      if (isMixed || (isSure(first, kind) && isSure(second, otherKind))) result.sureKinds++;
      return false;
    }
    if (kind !== Trait.Pointer || !deep || target === NO_NODE || otherTarget === NO_NODE) return true;
    const one = this.profileOf(target);
    const other = this.profileOf(otherTarget);
    if (one.isBlank || other.isBlank) return true;
    if (target === otherTarget) {
      result.samePointees += one.isRecord || one.isCode ? 1 : 0.2;
      return true;
    }
    const pointees = this.compare(one, other, false);
    if (pointees.isConflict || !canBeOne(one, other) || one.isCode !== other.isCode) result.otherPointees++;
    else if (pointees.agreement >= 1) result.alikePointees += Math.min(1, pointees.agreement / 4);
    else result.otherPointees += 1 - Math.max(one.novelty, other.novelty);
    return true;
  }
}

/** The outer shape is the one that is searched: that with the shorter period, or else the larger. */
export function goesOutside(first: Profile, second: Profile): boolean {
  const one = first.shape;
  const other = second.shape;
  if (one.period !== other.period && one.parts.length > 0 && other.parts.length > 0)
    return one.period > 0 && (other.period === 0 || one.period < other.period);
  if ((one.known === undefined) !== (other.known === undefined)) return one.known !== undefined;
  return (first.extent - second.extent || one.parts.length - other.parts.length) > 0;
}

/** False where no evidence could make one type of two. */
export function canBeOne(first: Profile, second: Profile): boolean {
  const one = first.shape;
  const other = second.shape;
  if ((one.known ?? one.identity) !== undefined && (other.known ?? other.identity) !== undefined)
    return false;
  return holds(first, second) && holds(second, first);
}

/** A declared type gains no fields, so an incomplete one would swallow every struct that it met. */
function holds(declared: Profile, { extent, isRecord, shape }: Profile): boolean {
  const { known, size, room } = declared.shape;
  if (room < Number.POSITIVE_INFINITY && Math.max(shape.reach, shape.size) > room) return false;
  if (known === undefined || extent <= size) return true;
  if (size === 0 || declared.isRecord) return false;
  // One function's `argv[1]` and `argv[2]` look like fields, but no code writes half an element.
  const writesPart = (part: Part): boolean => part.size < size && (part.traits & Trait.Write) !== 0;
  return !isRecord || (shape.support <= 1 && !shape.parts.some(writesPart));
}

/** Most structs have a word at offset 0. A narrow field far from the start is rarely a coincidence. */
function rarity({ offset, size }: Part, wordSize: number): number {
  if (size === 0 || size > wordSize) return offset === 0 ? 0 : 1;
  if (offset === 0) return 0.5;
  return (size === wordSize ? 0.75 : 1) + (offset >= 64 ? 0.5 : 0);
}

/** Reading the low bytes of a number is how compilers truncate it. */
function clashWeight(part: Part, clash: Part, offset: number): number {
  const [narrow, wide] = part.size < clash.size ? [part, clash] : [clash, part];
  const isTruncation = offset === clash.offset && (narrow.traits & Trait.Write) === 0;
  const weight = isTruncation && (wide.traits & (Trait.Pointer | Trait.Text)) === 0 ? 0.25 : 1;
  return weight * (1 + Math.log2(Math.max(1, Math.min(part.support, clash.support))));
}

function isFloatAndInteger(first: Part, second: Part): boolean {
  const both = Trait.Float | Trait.Integer;
  const [one, other] = [first.traits & both, second.traits & both];
  return one !== 0 && other !== 0 && (one & other) === 0;
}

function isSure({ traits, ambivalence }: Part, kind: Trait): boolean {
  return ambivalence === 0 && (traits & (kind === Trait.Pointer ? kind : Trait.Integer | Trait.Float)) !== 0;
}

/** `Pointer`, `Number`, or `None` if it is unknown or in doubt. */
function kindOf(graph: LayoutGraph, part: Part, target: number): Trait {
  if (part.ambivalence > 1 / 4) return Trait.None;
  if (part.asNumber > part.asPointer) return Trait.Number;
  return part.asPointer > 0 || target === NO_NODE
    ? Trait.Pointer * Math.sign(part.asPointer)
    : graph.traitsOf(target) & Trait.Pointer;
}
