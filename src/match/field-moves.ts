/**
 * Where the fields of the old model's structs lie in the new binary.
 *
 * The old model says which field each instruction touches, and the instruction at the same place in the new function
 * says how far that has moved. The fields that no code touches follow their neighbours, where that leaves no doubt.
 */
import type { StructDefinition, Type, TypeDefinition } from "../../generated/typescript/model.ts";
import type { Member } from "../../mixins/base/struct.ts";
import { definitionUnder } from "../../mixins/base/types.ts";
import { Alignments } from "../abi/alignment.ts";
import { dataModelOf } from "../abi/data-model.ts";
import { fieldOf, findAccesses } from "../decompile/evidence/find-accesses.ts";
import { fromMetaAddress } from "../support/address.ts";
import { groupBy } from "../support/group-by.ts";
import { alignUp } from "../support/numbers.ts";
import type { Correspondence } from "./correspondence.ts";
import { haveSameShapes, outlineJob, type Site } from "./outline.ts";

type Field = Member["field"];

export interface Layout {
  readonly size: number;
  /** By how many bytes each member has moved. One that is missing is gone, or its place is in doubt. */
  readonly shifts: ReadonlyMap<Field, number>;
}

/** That the byte at `offset` of a struct has moved by `shift`. */
interface Sighting {
  readonly offset: number;
  readonly shift: number;
  readonly weight: number;
}

/** The weight of a sighting in a function whose accesses all line up, and what it takes to move a field. */
const SURE = 3;
const MAJORITY = 0.6;

/** With each old access, its shift and the weight of that. */
function* shiftsOf(
  old: readonly Site[],
  fresh: readonly Site[],
  isOneMachine: boolean,
): Generator<[Site, number, number]> {
  if (isOneMachine && haveSameShapes(old, fresh)) {
    for (const [index, site] of old.entries()) yield [site, fresh[index].number - site.number, SURE];
    return;
  }
  // The instructions may be in another order, but fields seldom are.
  const offsetsOf = (sites: readonly Site[] = []) =>
    [...new Set(sites.map(({ number }) => number))].sort((a, b) => a - b);
  const theirs = groupBy(fresh, ({ shape }) => shape);
  for (const [shape, sites] of groupBy(old, (site) => site.shape)) {
    const [before, after] = [offsetsOf(sites), offsetsOf(theirs.get(shape))];
    if (before.length !== after.length) continue;
    for (const [nth, offset] of before.entries())
      yield [sites.find(({ number }) => number === offset) as Site, after[nth] - offset, 1];
  }
}

const structUnder = (type: Type | undefined): StructDefinition | undefined => {
  const resolved = type?.resolved();
  if (resolved?.kind === "ArrayType") return structUnder(resolved.elementType);
  return resolved?.kind === "StructDefinition" && resolved.size > 0n ? resolved : undefined;
};

function holds(type: Type | undefined, inner: TypeDefinition): boolean {
  const held = definitionUnder(type)?.resolved();
  if (held?.kind === "ArrayType") return holds(held.elementType, inner);
  return (
    held === inner ||
    (held !== undefined && "fields" in held && held.fields.some((each) => holds(each.type, inner)))
  );
}

function sightingsOf(pairs: Correspondence): Map<TypeDefinition, Sighting[]> {
  const sightings = new Map<TypeDefinition, Sighting[]>();
  const add = (struct: TypeDefinition, sighting: Sighting) =>
    sightings.get(struct)?.push(sighting) ?? sightings.set(struct, [sighting]);
  const { model } = pairs.old.program;
  let hasMoves = false;
  for (const { variable, address, parts } of pairs.variables) {
    const [struct, start] = [structUnder(variable.type), fromMetaAddress(variable.address)];
    if (struct === undefined || parts.length < 2) continue;
    for (const { old, new: fresh } of parts) {
      const [offset, shift] = [old.key - start, fresh.key - address - (old.key - start)];
      if (offset >= struct.size) continue;
      // A recovered struct may be several variables, which move by themselves.
      const isSure = pairs.isOneMachine && struct.origin !== "Inferred" && parts[0].old.key === start;
      add(struct, { offset, shift, weight: isSure ? SURE : 1 });
      hasMoves ||= shift !== 0;
    }
  }
  const [same, changed] = [true, false].map((wanted) =>
    pairs.functions.filter((pair) => (pair.similarity === 1 || pairs.sameness.holds(pair)) === wanted),
  );
  const shifts = pairs
    .outlines(changed)
    .map(([old, fresh]) => [...shiftsOf(old.accesses, fresh.accesses, pairs.isOneMachine)]);
  if (!hasMoves && shifts.flat().every(([, shift]) => shift === 0)) return new Map();
  const entries = [...changed, ...same].map(({ old }) => old.key);
  for (const { accesses } of pairs.old.map(outlineJob, entries.slice(changed.length)))
    shifts.push([...shiftsOf(accesses, accesses, true)]);
  for (const [index, accesses] of pairs.old.map(findAccesses, entries).entries()) {
    const touched = groupBy(accesses, ({ address }) => address);
    for (const [{ address, number: offset }, shift, weight] of shifts[index]) {
      const fields = (touched.get(address) ?? []).map((access) => fieldOf(model, access));
      const outermost = fields.find((field) => {
        if (!("offset" in field) || offset < field.offset) return false;
        if (offset >= field.offset + (field.type?.byteSize() || 1n)) return false;
        return !fields.some(({ type }) => holds(type, field.$owner as TypeDefinition));
      });
      if (outermost) add(outermost.$owner as TypeDefinition, { offset, shift, weight });
    }
  }
  return sightings;
}

function fieldAt(struct: StructDefinition, offset: number): StructDefinition["fields"][number] | undefined {
  return struct.fields.slice().findLast((field) => field.offset <= offset);
}

/** The shift that most sightings agree on, with its weight. */
function verdictOf(sightings: readonly Sighting[] = []): { shift: number; weight: number } | undefined {
  const weigh = (some: readonly Sighting[]) => some.reduce((sum, { weight }) => sum + weight, 0);
  for (const [shift, some] of groupBy(sightings, (each) => each.shift))
    if (weigh(some) > MAJORITY * weigh(sightings)) return { shift, weight: weigh(some) };
  return undefined;
}

export class FieldMoves {
  readonly #sightings: Map<TypeDefinition, Sighting[]>;
  readonly #layouts = new Map<StructDefinition, Layout>();
  readonly #alignments: Alignments;

  /** `declaredSize` is for the types that the new build declares itself, as its C library does `jmp_buf`. */
  constructor(
    pairs: Correspondence,
    private readonly declaredSize: (old: TypeDefinition) => number | undefined = () => undefined,
  ) {
    this.#sightings = sightingsOf(pairs);
    this.#alignments = new Alignments(dataModelOf(pairs.old.program.model));
    this.#lookInside();
  }

  layoutOf(struct: StructDefinition): Layout {
    const layout = this.#layouts.get(struct) ?? this.#lay(struct);
    this.#layouts.set(struct, layout);
    return layout;
  }

  /** The size that a type of the old model now has. */
  sizeOf(type: Type | TypeDefinition | undefined): number {
    const resolved = type?.kind === "DefinedType" ? type.definition : type;
    const declared = resolved && "id" in resolved ? this.declaredSize(resolved) : undefined;
    if (declared !== undefined) return declared;
    if (resolved?.kind === "TypedefDefinition") return this.sizeOf(resolved.underlyingType);
    if (resolved?.kind === "StructDefinition") return this.layoutOf(resolved).size;
    if (resolved?.kind === "ArrayType")
      return Number(resolved.elementCount) * this.sizeOf(resolved.elementType);
    const size = Number(type?.byteSize() ?? 0);
    if (resolved?.kind !== "UnionDefinition" || resolved.fields.length === 0) return size;
    const largest = Math.max(...resolved.fields.map((field) => this.sizeOf(field.type)));
    return Math.max(Number(resolved.size), alignUp(largest, this.#alignments.of(resolved)));
  }

  /** A struct that code only reaches inside others is sighted there, relative to the first of its bytes that is. */
  #lookInside(): void {
    const direct = new Set(this.#sightings.keys());
    const pending = [...this.#sightings];
    for (const [outer, sightings] of pending) {
      if (outer.kind !== "StructDefinition") continue;
      for (const [field, some] of groupBy(sightings, ({ offset }) => fieldAt(outer, offset))) {
        const inner = structUnder(field?.type);
        if (field === undefined || inner === undefined || direct.has(inner)) continue;
        const within = some.map((each) => ({ ...each, offset: each.offset - Number(field.offset) }));
        const first = within.reduce((least, { offset }) => Math.min(least, offset), Number.POSITIVE_INFINITY);
        const base = verdictOf(within.filter(({ offset }) => offset === first))?.shift;
        if (base === undefined) continue;
        const own = within
          .filter(({ offset }) => offset < inner.size && (offset > first || first === 0))
          .map((each) => ({ ...each, shift: each.shift - base }));
        this.#sightings.set(inner, [...(this.#sightings.get(inner) ?? []), ...own]);
        pending.push([inner, own]);
      }
    }
  }

  /** How far a byte has moved within a type. Undefined if that is in doubt. */
  #shiftWithin(type: Type | undefined, offset: number): number | undefined {
    const struct = structUnder(type);
    if (struct === undefined) return 0;
    const [size, layout] = [Number(struct.size), this.layoutOf(struct)];
    const field = fieldAt(struct, offset % size);
    const own = field && layout.shifts.get(field);
    const inner = field && this.#shiftWithin(field.type, (offset % size) - Number(field.offset));
    if (own === undefined || inner === undefined) return undefined;
    return Math.floor(offset / size) * (layout.size - size) + own + inner;
  }

  #verdictsOn(struct: StructDefinition) {
    const byField = groupBy(this.#sightings.get(struct) ?? [], ({ offset }) => fieldAt(struct, offset));
    return struct.fields.flatMap((field) => {
      const verdict = verdictOf(
        byField.get(field)?.flatMap((each) => {
          const inner = this.#shiftWithin(field.type, each.offset - Number(field.offset));
          return inner === undefined ? [] : { ...each, shift: each.shift - inner };
        }),
      );
      return verdict ? { field, ...verdict } : [];
    });
  }

  #lay(struct: StructDefinition): Layout {
    const members = struct.members().map(({ field, bitOffset, bitSize }) => ({
      field,
      start: Number(bitOffset),
      end: Number(bitOffset + bitSize),
      bits: "offset" in field ? 8 * this.sizeOf(field.type) : Number(bitSize),
    }));
    const verdicts = this.#verdictsOn(struct);
    const shifts = new Map<Field, number>();
    const hasMoves = verdicts.some(({ shift, weight }) => shift !== 0 && weight >= SURE);
    if (!hasMoves && members.every(({ start, end, bits }) => bits === end - start))
      return { size: Number(struct.size), shifts: new Map(members.map(({ field }) => [field, 0])) };

    type Placed = (typeof members)[number];
    const startOf = (member: Placed, shift = shifts.get(member.field) ?? 0) => member.start + 8 * shift;
    const place = (member: Placed, shift: number): void => {
      const start = startOf(member, shift);
      const clashes = (other: Placed) =>
        shifts.has(other.field) &&
        start < startOf(other) + (other.bits || 1) &&
        startOf(other) < start + (member.bits || 1);
      if (start >= 0 && !members.some(clashes)) shifts.set(member.field, shift);
    };
    const byField = new Map(members.map((member) => [member.field, member]));
    for (const { field, shift } of verdicts.sort((a, b) => b.weight - a.weight))
      place(byField.get(field) as Placed, shift);

    /** Where a member would lie if nothing had come between it and the one before. */
    const following = (member: Placed, before: Placed | undefined, shift: number): number => {
      if (before === undefined) return 0;
      const alignment = 8 * this.#alignments.of(member.field.type);
      const end = startOf(before, shift) + before.bits;
      const isTight = "offset" in member.field && member.start === alignUp(before.end, alignment);
      return ((isTight ? alignUp(end, alignment) - member.start : end - before.end) / 8) | 0;
    };
    const seen = new Set(verdicts.map(({ field }) => field as Field));
    let run: [Placed, number][] = [];
    let [before, shift]: [Placed | undefined, number] = [undefined, 0];
    for (const member of members) {
      const expected: number = following(member, before, shift);
      const known = shifts.get(member.field);
      if (known === expected) for (const each of run) place(...each);
      if (known !== undefined) run = [];
      else if (!seen.has(member.field)) run.push([member, expected]);
      [before, shift] = [member, known ?? expected];
    }
    for (const each of run) place(...each);

    const placed = members.filter(({ field }) => shifts.has(field));
    const end = Math.ceil(placed.reduce((most, each) => Math.max(most, startOf(each) + each.bits), 0) / 8);
    const [alignment, oldEnd] = [this.#alignments.of(struct), Math.ceil((members.at(-1)?.end ?? 0) / 8)];
    const spare = Math.max(0, Number(struct.size) - alignUp(oldEnd, alignment));
    return { size: (struct.origin === "Inferred" ? end : alignUp(end, alignment)) + spare, shifts };
  }
}
