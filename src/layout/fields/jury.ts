/**
 * Not every access to a class shows a field of its type. Some come from a cast to a larger type, some from a node
 * that was joined in error, and some from a compiler that narrows or widens a load. Each is weighed by its support,
 * by its rivals for the same bytes, and by the room that the class has where it is allocated or embedded.
 */
import { baseSizeOf } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { clashWith, firstFrom, MAX_PART_SIZE, type Part, type Shape } from "../graph/shape.ts";
import { type Place, type Room, roomOf, sampleOf } from "../joining/places.ts";
import { DATA_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import { BARS, FIELD } from "../weights.ts";

/** So many of a class's places stand for all, and so many parts of each container are offered to the class. */
const MAX_PLACES = 24;
const MAX_OFFERED = 64;
/** A container is asked for this many bytes more than the class shows itself. */
const MAX_GUESSED = 64;
/** A room is believed if less than this share of the class's support lies beyond it. */
const CREDIBLE_EXCESS = 0.25;
/** What varies behind a base is no union if it has more parts than this, and is this many times as large. */
const MAX_UNION_PARTS = 64;
const MAX_UNION_RATIO = 16;

const { at, signs } = FIELD;

interface Setting extends Room {
  readonly container: Shape;
  readonly offset: number;
  readonly isCredible: boolean;
  readonly isGlobal: boolean;
}

export class Jury {
  private readonly settings: Setting[] = [];
  /** The class's own parts, and those that its containers have in its room. */
  private readonly shape: Shape;
  /** The first container that showed each part past the class's end. */
  private readonly proposers = new Map<string, Shape>();
  private readonly total: number;
  private readonly baseSize: number;
  private readonly sizeCount: number;
  /** No field ends past this. */
  private readonly limit: number;
  /** Of the parts so far: their support, how much of that was contested or refused, and where the last that stood ends. */
  private passed = 0;
  private contested = 0;
  private refused = 0;
  private end = 0;

  constructor(
    graph: LayoutGraph,
    private readonly root: number,
    private readonly own: Shape,
    places: readonly Place[],
  ) {
    this.total = own.supportFrom(0);
    for (const { container: node, part } of sampleOf(places, MAX_PLACES)) {
      const container = graph.shapeOf(node);
      if (container === undefined || container === own) continue;
      const room = roomOf(graph, container, part);
      const isCredible = own.supportFrom(room.likely) < CREDIBLE_EXCESS * this.total;
      this.settings.push({
        container,
        offset: part.offset,
        ...room,
        isCredible,
        isGlobal: node === DATA_NODE,
      });
    }
    this.baseSize = baseSizeOf(own);
    const varying =
      this.baseSize === 0 ? [] : own.parts.filter(({ offset, isFirm }) => isFirm && offset >= this.baseSize);
    const isFamily = varying.length > MAX_UNION_PARTS && own.extent > MAX_UNION_RATIO * this.baseSize;
    this.limit = own.limit || (isFamily ? this.baseSize : Number.POSITIVE_INFINITY);
    this.sizeCount = new Set(own.allocations).size;
    this.shape = this.settings.length > 0 ? own.copy() : own;
    for (const setting of this.settings) this.borrow(setting);
  }

  /** The parts that stand, and whether the class was found to end before its evidence does. */
  choose(): { parts: Part[]; isTrimmed: boolean } {
    const kept = this.shape.parts.filter(
      (part, index) => part.size === 0 || part.offset < 0 || this.stands(part, index),
    );
    const isTrimmed = this.refused > 0;
    return {
      parts: kept.filter(({ size, offset }) => !isTrimmed || size > 0 || offset < this.end),
      isTrimmed,
    };
  }

  /** What follows a member in one container may be anything. Past the class's own end, two must show a part. */
  private borrow({ container, offset, likely, most, isGlobal }: Setting): void {
    const { own, shape, proposers } = this;
    const { parts } = container;
    const known = own.period || Math.max(own.extent, own.size);
    const guess = isGlobal || own.period > 0 ? 0 : Math.min(likely, known + MAX_GUESSED);
    const end = offset + Math.min(most, Math.max(known, guess));
    const first = firstFrom(parts, offset);
    for (const part of parts.slice(first, first + MAX_OFFERED)) {
      if (part.offset >= end) break;
      if (part.size === 0 || part.end > end || shape.partAt(part.offset - offset, part.size)) continue;
      const key = `${part.offset - offset} ${part.size}`;
      if (part.end - offset <= known || (proposers.get(key) ?? container) !== container)
        shape.add(part.inherit(part.offset - offset, 0));
      else proposers.set(key, container);
    }
  }

  private stands(part: Part, index: number): boolean {
    const { own } = this;
    const { offset, size, support, traits } = part;
    const isMove = !part.isFirm && !(traits & Trait.Bits);
    signs.fill(0);
    signs[support > 0 ? at.accessed : at.borrowed] = 1;
    signs[at.borrowedBeyond] = Number(support === 0 && part.end > own.extent);
    signs[at.support] = Math.log(Math.max(1, support));
    signs[at.classSupport] = Math.log(Math.max(1, own.support));
    signs[at.classFields] = Math.log(own.parts.length);
    signs[at.rareInLarge] = Math.max(0, Math.log((own.support + 1) / (support + 1) / own.parts.length));
    signs[at.first] = Number(offset === 0);
    signs[at.written] = Number((traits & Trait.Write) !== 0 && (traits & Trait.Read) !== 0);
    signs[at.moved] = Number(isMove);
    signs[at.piece] = Number((traits & Trait.Piece) !== 0);
    signs[at.narrowPiece] = Number((traits & Trait.Piece) !== 0 && size < own.wordSize);
    signs[at.movedAmongNarrow] = isMove && size === own.wordSize ? this.narrowness(index) : 0;
    signs[at.masked] = Number(!part.isFirm && !isMove);
    signs[at.byte] = Number(size === 1);
    signs[at.indexed] = Number(part.stride > 0 && part.stride !== own.period);
    signs[at.misaligned] = Number(offset % Math.min(size, own.wordSize) !== 0);
    signs[at.pointer] = Number(part.asPointer > part.asNumber);
    signs[at.twoKinds] = Math.sqrt(part.ambivalence);
    signs[at.gap] = Math.log1p(Math.max(0, offset - this.end) / own.wordSize);
    signs[at.tail] = Math.log((this.total + 1) / (this.total - this.passed + 1));
    signs[at.afterContest] = Math.log1p(this.contested);
    signs[at.afterStrays] = Math.log1p(this.refused);
    if (this.baseSize > 0 && part.end > this.baseSize) {
      signs[at.pastBase] = 1;
      signs[at.pastVaryingBase] =
        Math.log(Math.max(1, this.sizeCount)) + Math.log(own.extent / this.baseSize) / 2;
    }
    const contest = this.noteRivals(part, index);
    this.noteRoom(part);
    if (part.end <= this.limit) FIELD.observer?.(signs, FIELD.blend, this.root, part);
    const stands = (traits & Trait.Stated) !== 0 || (FIELD.logOdds() > BARS.field && part.end <= this.limit);
    this.passed += support;
    this.contested += contest / Math.max(1, this.shape.parts.length / own.wordSize);
    if (stands) [this.end, this.refused] = [Math.max(this.end, part.end), 0];
    else if (offset >= this.end) this.refused += Math.log2(1 + support);
    return stands;
  }

  /** Of the nearest firm part on each side, the share that are narrower than a word. */
  private narrowness(index: number): number {
    const { parts, wordSize } = this.shape;
    const before = parts.slice(Math.max(0, index - wordSize), index).findLast(({ isFirm }) => isFirm);
    const after = parts.slice(index + 1, index + wordSize).find(({ isFirm }) => isFirm);
    const sizes = [before, after].flatMap((part) => part?.size ?? []);
    return sizes.length === 0 ? 1 / 2 : sizes.filter((size) => size < wordSize).length / sizes.length;
  }

  /** Gives how evenly and how often the part's bytes are contested. */
  private noteRivals(part: Part, index: number): number {
    const { parts } = this.shape;
    const own = part.support || 1 / 2;
    let [wider, narrower, moves, isTruncation] = [0, 0, 0, false];
    let first = index;
    while (first > 0 && parts[first - 1].offset + MAX_PART_SIZE > part.offset) first--;
    for (let next = first; next < parts.length && parts[next].offset < part.end; next++) {
      const other = parts[next];
      if (other === part || other.size === 0 || other.end <= part.offset) continue;
      const support = other.support || 1 / 2;
      if (other.size < part.size)
        narrower = Math.max(narrower, other.traits & Trait.Write ? support : support / 4);
      else if (!other.isFirm) moves = Math.max(moves, support);
      else {
        wider = Math.max(wider, support);
        isTruncation ||= other.offset === part.offset && !(part.traits & Trait.Write);
        if (other.asPointer > other.asNumber) signs[at.insidePointer] = 1;
        else if (part.size === 1) signs[at.byteOfNumber] = 1;
      }
    }
    signs[at.widerRival] = Math.log1p(wider / own);
    signs[at.narrowerRival] = Math.log1p(narrower / own);
    signs[at.widerMove] = Math.log1p(moves / own);
    signs[at.truncates] = Number(isTruncation);
    const rival = Math.max(wider, narrower);
    if (rival > 0 && part.isFirm && part.traits & Trait.Write && part.traits & Trait.Read)
      signs[at.ownWay] = Math.log(Math.min(own, rival) + 1);
    if (rival > 0 && part.asPointer > part.asNumber) signs[at.pointerOverNarrower] = 1;
    if (!part.isFirm || isTruncation) return 0;
    return (Math.min(wider, own) / Math.max(wider, own)) * Math.log2(1 + Math.min(wider, own));
  }

  private noteRoom(part: Part): void {
    const sizes = this.own.allocations ?? [];
    const tooSmall = sizes.filter((size) => size < part.end).length;
    signs[at.pastAllocations] = Math.log1p(tooSmall);
    signs[at.pastAllocationShare] = tooSmall / Math.max(1, sizes.length);
    signs[at.inAllocations] = Math.log1p(sizes.length - tooSmall);
    let [outside, past, shown, clashing] = [0, 0, 0, 0];
    for (const { container, offset, likely, most, isCredible } of this.settings) {
      if (part.end > most) outside++;
      else if (part.end > likely && isCredible) past++;
      if (container.partAt(offset + part.offset, part.size)) shown += Number(part.end <= likely);
      else if (clashWith(container, offset + part.offset, part)) clashing++;
    }
    signs[at.outsideContainers] = Math.log1p(outside);
    signs[at.pastRooms] = Math.log1p(past);
    signs[at.shownInContainers] = Math.log1p(shown);
    signs[at.clashesInContainers] = Math.log1p(clashing);
  }
}
