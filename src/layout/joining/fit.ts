// The signs that two classes' own evidence gives for or against one type, whatever brought them together.
import type { Type } from "../../../generated/typescript/model.ts";
import type { Part } from "../graph/shape.ts";
import { Trait } from "../traits.ts";
import { FLOW } from "../weights.ts";
import { type Comparer, goesOutside, type Profile } from "./comparison.ts";
import { type Place, roomOf, sampleOf } from "./places.ts";

/** So many of a class's places are tried for the other. */
const MAX_PLACES = 3;

/** The columns of the weights: how much is known of the class of which less is known. */
export enum Maturity {
  Blank,
  Young,
  Mature,
}

/** A class that this many functions access is mature. */
const MATURE_SUPPORT = 12;
/** Only a similarity near 1 survives this power. */
const TWIN_POWER = 8;

const { at, signs, blend } = FLOW;

/**
 * Sets the blend of `FLOW`, and adds to its signs of shapes, which must be 0. `direction` is 1 if values go from the
 * first class to the second, and -1 if they go back.
 */
export function noteFit(
  comparer: Comparer,
  places: ReadonlyMap<number, readonly Place[]>,
  first: number,
  second: number,
  direction: number,
): void {
  const isFirstOuter = goesOutside(comparer.profileOf(first), comparer.profileOf(second));
  const innerRoot = isFirstOuter ? second : first;
  const outerRoot = isFirstOuter ? first : second;
  const inner = comparer.profileOf(innerRoot);
  const outer = comparer.profileOf(outerRoot);
  const { graph } = comparer;
  const isBlank = inner.isBlank || outer.isBlank;
  const innerSupport = logSupportOf(inner);
  const outerSupport = logSupportOf(outer);
  blend[Maturity.Blank] = Number(isBlank);
  blend[Maturity.Mature] = isBlank
    ? 0
    : Math.min(1, Math.min(innerSupport, outerSupport) / Math.log(MATURE_SUPPORT));
  blend[Maturity.Young] = isBlank ? 0 : 1 - blend[Maturity.Mature];
  signs[at.population] = Math.log(Math.min(graph.populationOf(first), graph.populationOf(second)));
  if (inner.isBlank && outer.isBlank) {
    signs[at.bothBlank] = 1;
    return;
  }
  if (!outer.isBlank) notePlaces(comparer, places.get(innerRoot), inner, outerRoot);
  if (!inner.isBlank) notePlaces(comparer, places.get(outerRoot), outer, innerRoot);
  if (outer.isRecord && isFromLibrary(outer.shape.known)) {
    signs[at.named] = 1;
    signs[at.namedOverEvidence] = inner.isBlank ? signs[at.population] : innerSupport;
  }
  noteForms(inner, outer);
  if (isBlank) return;
  const overlay = comparer.compare(inner, outer);
  const conflict = overlay.clashes + overlay.otherKinds;
  signs[at.agreement] = Math.log1p(overlay.agreement);
  signs[at.clashes] = Math.log1p(overlay.clashes);
  signs[at.otherKinds] = Math.log1p(overlay.otherKinds);
  signs[at.sureKinds] = Math.log1p(overlay.sureKinds);
  signs[at.conflictShare] = conflict / (conflict + overlay.agreement + 0.5);
  signs[at.samePointees] = Math.log1p(overlay.samePointees);
  signs[at.alikePointees] = Math.log1p(overlay.alikePointees);
  signs[at.otherPointees] = Math.log1p(overlay.otherPointees);
  signs[at.newFields] = Math.log1p(overlay.newWithin + overlay.newBeyond) * (1 - outer.novelty);
  signs[at.bothSupported] = Math.min(innerSupport, outerSupport);
  noteSizes(inner, outer);
  if (inner.total === 0 || outer.total === 0 || inner.isBytes || outer.isBytes) return;
  signs[at.similarity] = overlay.overlap / Math.sqrt(inner.total * outer.total);
  signs[at.twins] = signs[at.similarity] ** TWIN_POWER * signs[at.agreement];
  const [lesser, greater] = inner.total < outer.total ? [inner, outer] : [outer, inner];
  const ratio = logLikelihoodRatio(lesser, greater);
  signs[at.likelihood] = Math.sign(ratio) * Math.log1p(Math.abs(ratio));
  if (greater.baseSize > 0 && lesser.extent > greater.baseSize)
    signs[lesser.shape.support > 2 ? at.castPastBase : at.castOfBase] = 1;
  if (outer.shape.period > 0) return;
  const beyond = outer.shape.supportFrom(inner.extent) / outer.total;
  signs[at.unusedFields] = Math.max(0, 1 - beyond - overlay.met / outer.total) * innerSupport;
  signs[at.unusedTail] = beyond * innerSupport;
  if (beyond > 0 && inner === greater && inner.baseSize === 0)
    signs[at.growsPast] = -Math.log(inner.novelty || 0.01);
  const isUpcast = isFirstOuter ? direction : -direction;
  signs[at.upcast] = Math.max(0, isUpcast) * beyond;
  signs[at.downcast] = Math.max(0, -isUpcast) * beyond;
}

/** A library's type reaches far on little evidence, whereas the program's own are declared wherever they are used. */
function isFromLibrary(type: Type | undefined): boolean {
  const resolved = type?.resolved();
  return resolved !== undefined && "origin" in resolved && resolved.origin === "Library";
}

/** A declared type is as well known as any. */
function logSupportOf({ shape }: Profile): number {
  return Math.log(Math.max(shape.known === undefined ? 1 : MATURE_SUPPORT, shape.support));
}

function noteForms(inner: Profile, outer: Profile): void {
  const one = inner.isBlank ? outer : inner;
  const other = outer.isBlank ? inner : outer;
  if (one.isCode || other.isCode) signs[one.isCode && other.isCode ? at.functions : at.codeAndData] = 1;
  else if (one.isBytes && other.isBytes) signs[at.bothBytes] = 1;
  else if ((inner.isBytes && outer.isRecord) || (outer.isBytes && inner.isRecord))
    signs[isText(inner.isBytes ? inner : outer) ? at.textAndRecord : at.bytesAndRecord] = 1;
  else if (inner.isRecord !== outer.isRecord && inner.fieldCount > 0 && outer.fieldCount > 0)
    signs[at.scalarAndRecord] = 1;
}

function isText({ shape }: Profile): boolean {
  return ((shape.partAt(0, 1)?.traits ?? 0) & Trait.Text) !== 0 || shape.period === 1;
}

function noteSizes(inner: Profile, outer: Profile): void {
  const one = inner.shape;
  const other = outer.shape;
  const { period } = other;
  if (period > 0) {
    if (period === 1) return;
    if (one.period % period !== 0 || one.size % period !== 0) signs[at.otherSize] = 1;
    else if ((one.period || one.size) === period) signs[at.sameSize] = Number(period > one.wordSize);
    else if (inner.extent > period) signs[at.overrun] = Math.log(inner.extent / period);
    return;
  }
  if (one.size > 0 && other.size > 0) signs[one.size === other.size ? at.sameSize : at.otherSize] = 1;
  const bound = one.size || one.limit;
  if (bound > 0 && outer.extent > Math.max(bound, inner.extent))
    signs[at.overrun] = Math.log1p(other.supportFrom(Math.max(bound, inner.extent)));
  else if (other.size > 0 && inner.extent > other.size) signs[at.overrun] = 1;
}

/** Tries the other class in the places where this one is a member. */
function notePlaces(
  comparer: Comparer,
  places: readonly Place[] | undefined,
  own: Profile,
  otherRoot: number,
): void {
  if (places === undefined) return;
  const { graph } = comparer;
  const other = comparer.profileOf(otherRoot);
  const size = other.shape.period || Math.max(other.extent, other.shape.size);
  const count = Math.min(places.length, MAX_PLACES);
  for (let index = 0; index < count; index++) {
    const { container, part } = places[Math.floor((index * places.length) / count)];
    const { shape } = comparer.profileOf(graph.find(container));
    if (graph.find(container) === otherRoot) {
      signs[part.offset < other.extent && shape.period === 0 ? at.containsItself : at.steps] = 1;
      continue;
    }
    if (other.isBytes) continue;
    const { likely, most } = roomOf(graph, shape, part);
    if (size > most && own.extent <= most) signs[at.noRoom] += 1 / count;
    else if (size > likely && own.extent <= likely) signs[at.littleRoom] += 1 / count;
    const overlay = comparer.overlay(other.shape, shape, part.offset, Number.POSITIVE_INFINITY, false);
    signs[at.fitsPlace] += Math.log1p(overlay.agreement) / count;
    signs[at.clashesInPlace] += Math.log1p(overlay.clashes + overlay.otherKinds) / count;
  }
}

const MAX_WEIGHED = 32;
/** Half of all structs are larger than this. */
const MEDIAN_SIZE = 40;

/** The chance that a field in some word of a struct has this part's size and place in that word. */
function commonness({ size }: Part, wordSize: number): number {
  return size === wordSize ? 0.55 : size === 4 ? 0.17 : size === 0 || size > wordSize ? 0.2 : 0.012;
}

/** How much likelier a class's fields are if it has the candidate's type than if it has some other. */
function logLikelihoodRatio({ shape, extent }: Profile, candidate: Profile): number {
  const { wordSize } = shape;
  const reach = (size: number): number => 1 / (1 + size / MEDIAN_SIZE);
  const novelty = Math.max(0.1, candidate.novelty);
  const candidateExtent = Math.max(candidate.shape.size, candidate.extent);
  const words = extent / wordSize + 1;
  const unseen = (novelty * words) / (Math.max(extent, candidateExtent) / wordSize + 1);
  let sum = -Math.log(reach(Math.min(extent, candidateExtent)));
  for (const part of sampleOf(shape.parts, MAX_WEIGHED)) {
    if (!part.isFirm && (part.size === 0 || part.size >= wordSize)) continue;
    const twin = candidate.shape.partAt(part.offset, part.size);
    const share = twin ? (1 / candidate.fieldCount + twin.support / Math.max(1, candidate.total)) / 2 : 0;
    sum += Math.log(unseen + ((1 - novelty) * share * words) / commonness(part, wordSize));
  }
  return sum;
}
