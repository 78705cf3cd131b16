/**
 * The classes of a binary in the Itanium C++ ABI. Each vtable (section 2.5.2) starts with the distance back to the top of
 * the object and a pointer to the class's `type_info`. The offsets of virtual bases lie before that, and the slots behind.
 */
import { BaseClass, type Binary, CxxClass, Vtable } from "../../../generated/typescript/model.ts";
import type { Image } from "../../binary/image.ts";
import { forEachPointer } from "../../discover/data-pointers.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { groupBy } from "../../support/group-by.ts";
import {
  className,
  countFunctions,
  distinctName,
  functionAt,
  numberAt,
  type Target,
} from "../classes/tables.ts";
import { type BaseInfo, readTypeInfos, type TypeInfo } from "./type-infos.ts";

/** No object is larger. */
const MAX_OFFSET = 1 << 28;
/** The search for virtual bases gives up after this many subobjects. */
const MAX_SUBOBJECTS = 1024;
/** A virtual destructor has two slots. gcc leaves them empty where no complete object can use the vtable. */
const DESTRUCTOR_SLOTS = 2;
/** A pure virtual function's slot is empty too, if the linker found no `__cxa_pure_virtual` for gcc's weak reference. */
const MAX_EMPTY_SLOTS = 256;
/** With this much doubt, tables are not those of a complete object. */
const CERTAIN = 3;

interface Table {
  readonly address: Address;
  readonly offset: number;
  readonly info: Address;
}

/** `mentioned` has the addresses that code refers to. */
export function readItaniumClasses(model: Binary, image: Image, mentioned: ReadonlySet<Address>): CxxClass[] {
  return new ClassReader(model, image, mentioned).read();
}

class ClassReader {
  private readonly word: number;
  /** By place, without the linker's own. */
  private readonly pointers = new Map<Address, Address>();
  private readonly pointees = new Set<Address>();
  private readonly infos: ReadonlyMap<Address, TypeInfo>;
  /** By address. */
  private readonly tables = new Map<Address, Table>();
  private readonly classes = new Map<Target, CxxClass>();
  private readonly names = new Set<string>();
  /** Where the vtables of each class start, if a symbol says, with where they end. */
  private readonly symbols = new Map<Address, Address>();

  constructor(
    private readonly model: Binary,
    private readonly image: Image,
    private readonly mentioned: ReadonlySet<Address>,
  ) {
    this.word = image.pointerSize;
    forEachPointer(image, (pointer, place) => {
      if (!image.fixupAt(place)?.slotFor) this.pointers.set(place, pointer);
      this.pointees.add(pointer);
    });
    this.infos = readTypeInfos(image, this.pointers);
    for (const { name, address, size, isDefined } of [...image.symbols, ...image.dynamicSymbols])
      if (isDefined && size > 0 && name.startsWith("_ZTV")) this.symbols.set(address, address + size);
  }

  read(): CxxClass[] {
    this.findTables();
    const groups = this.completeGroups();
    const infos = [...this.infos].sort(([left], [right]) => left - right);
    for (const [address, { bases }] of infos)
      if (bases.length > 0 || groups.has(address)) this.classOf(address);
    for (const [address, info] of infos) {
      const entity = this.classes.get(address);
      if (entity === undefined) continue;
      const own = groups.get(address) ?? [];
      for (const { address, offset } of own)
        entity.vtables.add(new Vtable({ address: this.model.dataAddress(address), offset }));
      entity.bases = info.bases.map(
        (base) =>
          new BaseClass({
            name: this.classOf(base.info).name,
            offset: base.isVirtual ? 0 : base.offset,
            isVirtual: base.isVirtual,
            isEmpty: own.length > 0 && this.isEmpty(base, info, (other) => groups.has(other)),
          }),
      );
      entity.virtualBases = this.virtualBasesOf(address, own);
      for (const vtable of entity.vtables)
        vtable.length = this.lengthAt(entity, fromMetaAddress(vtable.address));
    }
    return [...this.classes.values()];
  }

  private classOf(info: Target): CxxClass {
    let entity = this.classes.get(info);
    if (entity === undefined) {
      const isImported = typeof info === "string";
      const wanted = isImported ? className(info.slice("_ZTI".length)) : this.infos.get(info)?.name;
      const typeInfo = isImported ? "" : this.model.dataAddress(info);
      entity = new CxxClass({ name: distinctName(wanted ?? "", this.names), typeInfo, isImported });
      this.classes.set(info, entity);
    }
    return entity;
  }

  private findTables(): void {
    const { image, word } = this;
    const inInfos = new Set<Address>();
    for (const [start, { end }] of this.infos)
      for (let place = start; place < end; place += word) inInfos.add(place);
    const found = [...this.pointers].filter(([place, info]) => this.infos.has(info) && !inInfos.has(place));
    for (const [place, info] of found.sort(([left], [right]) => left - right)) {
      const [toTop, address] = [numberAt(image, place - word), place + word];
      if (toTop === undefined || Math.abs(toTop) > MAX_OFFSET || toTop % word !== 0) continue;
      const hasSlots = functionAt(image, address + this.zerosAt(address, MAX_EMPTY_SLOTS) * word);
      if (hasSlots || this.hasVirtualBases(info))
        this.tables.set(address, { address, offset: 0 - toTop, info });
    }
  }

  /**
   * By class, the tables of a complete object. They follow each other, the primary one first. A class with virtual bases has
   * more such groups, one for each derived class, which serve while it is constructed as a part of that.
   */
  private completeGroups(): Map<Address, Table[]> {
    const groups: Table[][] = [];
    for (const table of this.tables.values())
      if (table.offset === 0) groups.push([table]);
      else if (groups.at(-1)?.[0].info === table.info) groups.at(-1)?.push(table);
    const holders = groupBy(
      [...this.pointers].filter(([, pointer]) => this.tables.has(pointer)),
      ([, pointer]) => pointer,
    );
    const doubtOf = (group: readonly Table[]): number => {
      const [first] = group;
      const places = this.hasVirtualBases(first.info) ? (holders.get(first.address) ?? []) : [];
      const isListed = places.some(
        ([place]) => !this.mentioned.has(place) && this.followsDerived(first, place),
      );
      const isHollow = group.some(({ address }) => this.zerosAt(address, 1) > 0);
      return group.some(({ offset }) => offset < 0) ? CERTAIN : 2 * Number(isListed) + Number(isHollow);
    };
    // In a derived class, the virtual bases lie behind that one's own fields too.
    const reachOf = (group: readonly Table[]): number => group.at(-1)?.offset ?? 0;
    const complete = new Map<Address, Table[]>();
    for (const [info, rivals] of groupBy(groups, ([first]) => first.info)) {
      const [best] = rivals.sort(
        (left, right) => doubtOf(left) - doubtOf(right) || reachOf(left) - reachOf(right),
      );
      if (doubtOf(best) < CERTAIN) complete.set(info, best);
    }
    return complete;
  }

  /** A class's VTT lists its own primary table, and then those with which its bases are constructed. */
  private followsDerived({ info }: Table, place: Address): boolean {
    for (let before = place - this.word; ; before -= this.word) {
      const table = this.tables.get(this.pointers.get(before) ?? 0);
      if (table === undefined) return false;
      if (table.info !== info && this.ancestorsOf(table.info).has(info)) return true;
    }
  }

  private ancestorsOf(info: Target): Set<Target> {
    const found = new Set([info]);
    for (const each of found) for (const base of this.basesOf(each)) found.add(base.info);
    return found;
  }

  private basesOf(info: Target): readonly BaseInfo[] {
    return (typeof info === "number" && this.infos.get(info)?.bases) || [];
  }

  /** A base in another library may have some too. */
  private hasVirtualBases(info: Target): boolean {
    return [...this.ancestorsOf(info)].some(
      (each) => typeof each === "string" || this.basesOf(each).some(({ isVirtual }) => isVirtual),
    );
  }

  /** The start of a class with a vtable holds the pointer to that. So a base there shares the pointer, or is empty. */
  private isEmpty(
    base: BaseInfo,
    { bases, hasList }: TypeInfo,
    hasTables: (info: Address) => boolean,
  ): boolean {
    const isAtStart = ({ offset, isVirtual }: BaseInfo) => offset === 0 && !isVirtual;
    if (!hasList || !isAtStart(base)) return false;
    const isDynamic = ({ info }: BaseInfo) =>
      [...this.ancestorsOf(info)].some((each) => typeof each === "number" && hasTables(each));
    const rivals = bases.filter(isAtStart);
    const primary =
      rivals.find(isDynamic) ??
      rivals.findLast(({ info, isPublic }) => bases.length > 1 && (isPublic || typeof info === "string"));
    return base !== primary;
  }

  private virtualBasesOf(whole: Address, tables: readonly Table[]): BaseClass[] {
    const placed = new Map<Target, number>();
    const subobjects: { info: Target; offset: number }[] = [{ info: whole, offset: 0 }];
    for (const { info, offset } of subobjects)
      for (const base of subobjects.length < MAX_SUBOBJECTS ? this.basesOf(info) : []) {
        if (!base.isVirtual) subobjects.push({ info: base.info, offset: offset + base.offset });
        const table = tables.find((each) => each.offset === offset);
        if (!base.isVirtual || table === undefined || placed.has(base.info)) continue;
        const start = offset + (numberAt(this.image, table.address + base.offset) ?? Number.NaN);
        if (!(start >= 0 && start < MAX_OFFSET)) continue;
        placed.set(base.info, start);
        subobjects.push({ info: base.info, offset: start });
      }
    return Array.from(
      placed,
      ([info, offset]) => new BaseClass({ name: this.classOf(info).name, offset, isVirtual: true }),
    );
  }

  private zerosAt(start: Address, most: number): number {
    let count = 0;
    while (count < most && numberAt(this.image, start + count * this.word) === 0) count++;
    return count;
  }

  private lengthAt(entity: CxxClass, address: Address): number {
    const { image, word } = this;
    const stated = this.symbols.get(address - 2 * word);
    const isBoundary = (place: Address): boolean =>
      stated === undefined
        ? this.pointees.has(place) || this.mentioned.has(place) || this.infos.has(place)
        : place >= stated;
    const isSlot = (place: Address): boolean =>
      (place === address || !isBoundary(place)) &&
      !this.infos.has(place) &&
      !this.tables.has(place + 2 * word);
    for (let length = 0; ; ) {
      const gap = address + length * word;
      let next = gap;
      while (next < gap + MAX_EMPTY_SLOTS * word && numberAt(image, next) === 0 && isSlot(next)) next += word;
      const [empty, filled] = [
        (next - gap) / word,
        isSlot(next) ? countFunctions(image, next, isBoundary) : 0,
      ];
      if (filled > 0) length += empty + filled;
      else if (stated === next) return length + empty;
      else if (empty < DESTRUCTOR_SLOTS) return length;
      else
        return this.mayEndEmpty(entity, gap + DESTRUCTOR_SLOTS * word) ? length + DESTRUCTOR_SLOTS : length;
    }
  }

  /** Zeros at the end may also be padding, or the offsets that the next table starts with. */
  private mayEndEmpty({ vtables }: CxxClass, next: Address): boolean {
    const { image, word } = this;
    const isAbstract = vtables.some(({ address, length: known }) => {
      const start = fromMetaAddress(address);
      const length = known || countFunctions(image, start, () => false);
      return Array.from({ length }, (_, index) => functionAt(image, start + index * word)).includes(
        "__cxa_pure_virtual",
      );
    });
    const following = this.tables.get(next + 2 * word);
    return isAbstract || (following !== undefined && !this.hasVirtualBases(following.info));
  }
}
