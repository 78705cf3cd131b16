/**
 * Classes without RTTI. A vtable is a row of functions in read-only data whose address code stores in an object. The bases
 * show in constructors and destructors, which put one table after another in the same place, or call a function that does.
 */
import { BaseClass, CxxClass, Vtable } from "../../../generated/typescript/model.ts";
import { demangle } from "../../binary/demangle.ts";
import type { Program } from "../../machine/program.ts";
import {
  countFunctions,
  distinctName,
  functionAt,
  mentions,
  numberAt,
  type Target,
} from "../../runtime/classes/tables.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { groupBy } from "../../support/group-by.ts";
import type { CallableHubs } from "../analysis.ts";
import type { CodeFacts } from "./code-facts.ts";

/** C keeps tables of functions too, and they are no classes. */
export function usesCxx({ model, image }: Program): boolean {
  const isMangled = (name: string): boolean =>
    /^(_Z[A-Za-z\d]|\?|__cxa_pure|__gxx_|__CxxFrame|_purecall)/.test(name);
  return (
    model.classHierarchy.length > 0 ||
    ([...image.dynamicSymbols, ...image.symbols].some(({ name }) => isMangled(name)) &&
      !mentions(image, "/rustc/"))
  );
}

class Row {
  /** Where it lies in its object, and the row at the start of that. */
  offset = 0;
  primary: Row = this;
  /** The rows that are put in the same place as this one, with whether code that only has that one is called for it. */
  readonly relatives = new Map<Row, boolean>();
  /** How many functions store it. */
  uses = 0;
  entity: CxxClass | undefined;

  constructor(
    readonly address: Address,
    readonly targets: readonly (Target | undefined)[],
  ) {}
}

export function findBareClasses(
  program: Program,
  facts: ReadonlyMap<CallableHubs, CodeFacts>,
  isMicrosoft: boolean,
): CxxClass[] {
  return new Finder(program, facts, isMicrosoft).run();
}

interface Placed {
  readonly row: Row;
  readonly offset: number;
  /** Whether a callee puts it there. */
  readonly isCalled: boolean;
}

class Finder {
  /** By address. Those that RTTI describes have their class from the start. */
  private readonly rows = new Map<Address, Row>();
  private readonly bare: Row[] = [];

  constructor(
    private readonly program: Program,
    private readonly facts: ReadonlyMap<CallableHubs, CodeFacts>,
    private readonly isMicrosoft: boolean,
  ) {}

  run(): CxxClass[] {
    this.findRows();
    if (this.bare.length === 0) return [];
    const objects = [...this.facts.values()].flatMap((facts) => this.objectsIn(facts));
    for (const placed of objects) this.relate(placed);
    for (const placed of objects) this.findSecondaries(placed);
    return this.makeClasses();
  }

  private findRows(): void {
    const { image, model } = this.program;
    const word = image.pointerSize;
    const read = (address: Address, length: number) =>
      new Row(
        address,
        Array.from({ length }, (_, index) => functionAt(image, address + index * word)),
      );
    for (const entity of model.classHierarchy)
      for (const { address, length, offset } of entity.vtables)
        this.rows.set(
          fromMetaAddress(address),
          Object.assign(read(fromMetaAddress(address), length), { entity, offset }),
        );
    const stored = new Set(
      [...this.facts.values()].flatMap(({ installs }) => installs.map(({ address }) => address)),
    );
    const isBoundary = (place: Address) =>
      stored.has(place) || model.globalVariables.has(model.dataAddress(place));
    for (const address of [...stored].sort((left, right) => left - right)) {
      if (this.rows.has(address) || !image.isReadOnly(address, word)) continue;
      const toTop = this.isMicrosoft ? 0 : numberAt(image, address - 2 * word);
      const hasHeader = this.isMicrosoft || numberAt(image, address - word) === 0;
      if (!hasHeader || toTop === undefined || toTop > 0 || toTop < -(2 ** 28) || toTop % word !== 0)
        continue;
      const length = this.isMicrosoft
        ? countFunctions(image, address, isBoundary)
        : this.lengthAt(address, isBoundary);
      if (length === 0) continue;
      const row = Object.assign(read(address, length), { offset: 0 - toTop });
      if (toTop < 0) row.primary = this.bare.at(-1)?.primary ?? row;
      this.rows.set(address, row);
      this.bare.push(row);
    }
  }

  /** gcc leaves the two slots of an abstract class's destructor empty. */
  private lengthAt(address: Address, isBoundary: (place: Address) => boolean): number {
    const { image } = this.program;
    const word = image.pointerSize;
    const before = countFunctions(image, address, isBoundary);
    const [gap, next] = [address + before * word, address + (before + 2) * word];
    const isEmpty = numberAt(image, gap) === 0 && numberAt(image, gap + word) === 0;
    const after = isEmpty && !isBoundary(next) ? countFunctions(image, next, isBoundary) : 0;
    const isAbstract = (start: Address, count: number) =>
      Array.from({ length: count }, (_, index) => functionAt(image, start + index * word)).includes(
        "__cxa_pure_virtual",
      );
    if (after > 0)
      return before === 0 || isAbstract(address, before) || isAbstract(next, after)
        ? before + 2 + after
        : before;
    return isEmpty && !isBoundary(next) && isAbstract(address, before) ? before + 2 : before;
  }

  /** For each object of a function, the rows that get into it, in the order of the code. */
  private objectsIn(facts: CodeFacts): Placed[][] {
    const placed: (Placed & { object: number })[] = [];
    for (const { object, offset, address } of facts.installs) {
      const row = this.rows.get(address);
      if (row) placed.push({ object, offset, row, isCalled: false });
    }
    for (const row of new Set(placed.map((each) => each.row))) row.uses++;
    if (placed.length === 0) return [];
    for (const { callee, object, offset } of facts.handovers) {
      const inner = this.facts.get(callee);
      for (const install of inner?.installs ?? []) {
        const row = install.object === inner?.first ? this.rows.get(install.address) : undefined;
        if (row) placed.push({ object, offset: offset + install.offset, row, isCalled: true });
      }
    }
    // Frames and data hold unrelated objects in one place, or side by side.
    const isObject = (object: number) => object === facts.first || facts.isResult(object);
    return [
      ...groupBy(
        placed.filter(({ object }) => isObject(object)),
        ({ object }) => object,
      ).values(),
    ];
  }

  private relate(placed: readonly Placed[]): void {
    for (const together of groupBy(placed, ({ offset }) => offset).values())
      for (const { row, isCalled } of together)
        for (const other of isCalled ? [] : together)
          if (other.row !== row) {
            row.relatives.set(other.row, other.isCalled || row.relatives.get(other.row) === true);
            if (!other.row.relatives.has(row)) other.row.relatives.set(row, false);
          }
  }

  /** Whether one row can be that of a base of another's class. A base's is stored wherever the derived class's is, and more. */
  private isBelow(base: Row, row: Row): boolean {
    if (base === row || base.targets.length > row.targets.length) return false;
    const isImplemented = (from: Row, to: Row) =>
      from.targets.filter(
        (target, index) => this.isPlaceholder(target) && !this.isPlaceholder(to.targets[index]),
      ).length;
    const signs = [
      row.targets.length - base.targets.length,
      isImplemented(base, row) - isImplemented(row, base),
      Number(row.relatives.get(base) ?? 0) - Number(base.relatives.get(row) ?? 0),
      base.uses - row.uses,
    ];
    return (signs.find((sign) => sign !== 0) ?? 0) > 0;
  }

  private isPlaceholder(target: Target | undefined): boolean {
    const entity = typeof target === "number" ? this.program.calleeAt(target)?.entity : undefined;
    const name = typeof target === "string" ? target : (entity?.name ?? "");
    return (
      target === undefined ||
      /pure_virtual|_purecall/.test(name) ||
      entity?.attributes.has("NoReturn") === true
    );
  }

  /**
   * Microsoft's rows do not say where they lie. One that replaces another at some offset is a later base's, and so is one
   * that only ever comes with the same first row, and lies right behind it.
   */
  private findSecondaries(placed: readonly Placed[]): void {
    const own = placed.filter(({ isCalled }) => !isCalled);
    const starts = own.filter(({ offset }) => offset === 0).map(({ row }) => row);
    const first = starts.find((row) => !starts.some((other) => this.isBelow(row, other)));
    if (!this.isMicrosoft || first === undefined || first.entity) return;
    let end = first.address + first.targets.length * this.program.image.pointerSize;
    for (const { row, offset } of own.toSorted((left, right) => left.row.address - right.row.address)) {
      if (offset <= 0 || row.address !== end || row.entity || row.uses > first.uses) continue;
      Object.assign(row, { offset, primary: first });
      end += row.targets.length * this.program.image.pointerSize;
    }
  }

  /** Its nearest relative below it, or else the row with most of its functions in the same slots. */
  private baseOf(row: Row, holders: ReadonlyMap<string, readonly Row[]>): Row | undefined {
    const isCandidate = (other: Row) =>
      other.offset === 0 && other !== row.primary && this.isBelow(other, row);
    const related = [...row.relatives.keys()].filter(isCandidate);
    const sharing = row.targets
      .flatMap((target, index) => holders.get(`${index} ${target}`) ?? [])
      .filter(isCandidate);
    const counts = groupBy(sharing, (other) => other);
    // A linker folds small functions, so one in common may be chance.
    const alike = [...counts].filter(
      ([other, { length }]) => length > Number(this.isMicrosoft) && other.targets.length < row.targets.length,
    );
    const all = [...related, ...alike.map(([other]) => other)];
    const count = (other: Row) => counts.get(other)?.length ?? 0;
    return all
      .sort((a, b) => count(b) - count(a) || Number(this.isBelow(a, b)) - Number(this.isBelow(b, a)))
      .at(0);
  }

  private makeClasses(): CxxClass[] {
    const { model, image } = this.program;
    const taken = new Set(model.classHierarchy.map(({ name }) => name));
    const symbols = new Map(
      [...image.symbols, ...image.dynamicSymbols].map(({ address, name }) => [address, name]),
    );
    const primaries = this.bare.filter((row) => row.primary === row && row.offset === 0);
    for (const [index, row] of primaries.entries()) {
      const symbol = symbols.get(row.address - (this.isMicrosoft ? 0 : 2 * image.pointerSize)) ?? "";
      const [, itanium, microsoft] =
        /^vtable for (.*)|^(?:const )?(.*)::`vftable'/.exec(demangle(symbol)) ?? [];
      row.entity = new CxxClass({ name: distinctName(itanium ?? microsoft ?? `class_${index + 1}`, taken) });
    }
    const holders = new Map<string, Row[]>();
    for (const row of this.rows.values())
      for (const [index, target] of row.targets.entries())
        if (!this.isPlaceholder(target) && !holders.get(`${index} ${target}`)?.push(row))
          holders.set(`${index} ${target}`, [row]);
    for (const row of this.bare) {
      const { address, offset, targets, primary } = row;
      const base = this.baseOf(row, holders)?.entity;
      primary.entity?.vtables.add(
        new Vtable({ address: model.dataAddress(address), offset, length: targets.length }),
      );
      if (base && primary.entity)
        primary.entity.bases = [...primary.entity.bases, new BaseClass({ name: base.name, offset })].map(
          (each) => each.clone(),
        );
    }
    return primaries.flatMap(({ entity }) => entity ?? []);
  }
}
