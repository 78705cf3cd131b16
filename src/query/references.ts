// Every reference that the machine code and the data make, found in one pass that lifts nothing.
import type { Function as ModelFunction } from "../../generated/typescript/model.ts";
import type { ReferenceKind } from "../../generated/typescript/query.ts";
import type { Linked } from "../c/names/paths.ts";
import { CodeReader } from "../discover/listing/function-code.ts";
import { pointersOf, type Referent, referentOf } from "../discover/listing/referents.ts";
import type { Program } from "../machine/program.ts";
import { type Address, type AddressRange, fromMetaAddress } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";

export interface Mention {
  /** The instruction, or the pointer in data. */
  readonly place: Address;
  readonly kind: ReferenceKind;
  /** Absent for a pointer in data. */
  readonly fn: ModelFunction | undefined;
  readonly referent: Referent;
  /** For a mention of a table: the pointer in it that leads to what was asked about. */
  readonly through?: Address;
}

/** How many tables may lie between code and what it refers to. */
const MOST_TABLES = 3;
/** A table's entries are taken to be no larger than this many pointers. */
const WIDEST_ENTRY = 16;

const targetOf = ({ referent }: Mention): Address => referent.address ?? 0;
const placeOf = ({ place }: Mention): Address => place;

export const takesAddress = ({ kind }: Mention): boolean => kind === "Address" || kind === "Pointer";

export function extentOf(variable: { readonly address: string; readonly size: bigint }): AddressRange {
  const start = fromMetaAddress(variable.address);
  return { start, end: start + Math.max(Number(variable.size), 1) };
}

export class ReferenceIndex {
  /** By place. */
  readonly all: readonly Mention[];
  /** The pointers in data, by place. */
  readonly pointers: readonly Mention[];
  /** The functions with a call whose destination is computed. */
  readonly indirectCallers = new Set<ModelFunction>();
  private readonly byTarget: readonly Mention[];
  private readonly byEntity = new Map<Linked, Mention[]>();

  static readonly of = (program: Program): ReferenceIndex => program.singleton(ReferenceIndex.make);
  private static readonly make = (program: Program) => new ReferenceIndex(program);

  private constructor(private readonly program: Program) {
    const reader = new CodeReader(program);
    const found: Mention[] = [];
    for (const fn of program.model.functions)
      for (const { instruction, calls, references } of reader.lines(fn)) {
        const place = instruction.address;
        for (const { callee, isTail } of calls)
          if (callee === undefined) this.indirectCallers.add(fn);
          else found.push({ place, fn, kind: isTail ? "TailCall" : "Call", referent: referentOf(callee) });
        for (const { referent, access } of references) found.push({ place, fn, kind: access, referent });
      }
    this.pointers = pointersOf(program).map((pointer) => ({ ...pointer, fn: undefined, kind: "Pointer" }));
    this.all = [...found, ...this.pointers].sort((a, b) => a.place - b.place);
    this.byTarget = this.all
      .filter(({ referent }) => referent.address !== undefined)
      .sort((a, b) => targetOf(a) - targetOf(b));
    for (const mention of this.all) {
      const { entity } = mention.referent;
      if (entity !== undefined && !this.byEntity.get(entity)?.push(mention))
        this.byEntity.set(entity, [mention]);
    }
  }

  to(entity: Linked): readonly Mention[] {
    return this.byEntity.get(entity) ?? [];
  }

  /** By target. */
  into({ start, end }: AddressRange): Mention[] {
    return between(this.byTarget, start, end, targetOf);
  }

  pointersIn({ start, end }: AddressRange): Mention[] {
    return between(this.pointers, start, end, placeOf);
  }

  /**
   * The table that holds the pointer at `place`. Code mentions a table's start, often without the model knowing
   * its size, so it runs back from `place` over other pointers to the nearest address that anything takes.
   */
  tableAround(place: Address): AddressRange {
    const variable = this.program.variableContaining(place)?.entity;
    if (variable !== undefined && variable.origin !== "Inferred") return extentOf(variable);
    const { pointerSize } = this.program.image;
    const end = place + pointerSize;
    const known = variable ? extentOf(variable).start : place;
    let index = lastAtMost(this.byTarget, place, targetOf);
    while (index >= 0 && !takesAddress(this.byTarget[index])) index--;
    const start = index < 0 ? place : targetOf(this.byTarget[index]);
    const places = [start, ...this.pointersIn({ start, end }).map(placeOf)];
    const isUnbroken = places.slice(1).every((each, at) => each - places[at] <= WIDEST_ENTRY * pointerSize);
    return { start: isUnbroken ? Math.min(start, known) : known, end };
  }

  /** The same, with the mentions of each table that leads to them. */
  withTables(direct: readonly Mention[]): Mention[] {
    const found = new Map(direct.map((mention) => [mention, mention]));
    let pointers = direct.filter(({ kind }) => kind === "Pointer");
    for (let depth = 0; depth < MOST_TABLES; depth++) {
      const next: Mention[] = [];
      for (const { place } of pointers)
        for (const mention of this.into(this.tableAround(place))) {
          // To read or write another entry at its own address is no use of this one.
          if (found.has(mention) || !(takesAddress(mention) || targetOf(mention) === place)) continue;
          found.set(mention, { ...mention, through: place });
          if (mention.kind === "Pointer") next.push(mention);
        }
      pointers = next;
    }
    return [...found.values()].sort((a, b) => a.place - b.place);
  }
}

function between<Item>(items: readonly Item[], start: Address, end: Address, key: (item: Item) => Address) {
  return items.slice(lastAtMost(items, start - 1, key) + 1, lastAtMost(items, end - 1, key) + 1);
}
