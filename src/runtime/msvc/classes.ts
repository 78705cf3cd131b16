/**
 * The classes of a binary in Microsoft's C++ ABI, on 64-bit machines. The word before a vftable points to a *complete object
 * locator*, which gives the table's offset in the object, the class's *type descriptor* with its name, and its *hierarchy
 * descriptor*. That lists the class and all its bases, each before its own. These refer to each other by RVA.
 */
import { BaseClass, type Binary, CxxClass, Vtable } from "../../../generated/typescript/model.ts";
import type { Image } from "../../binary/image.ts";
import { forEachPointer } from "../../discover/data-pointers.ts";
import { decodeText } from "../../discover/strings.ts";
import type { Address } from "../../support/address.ts";
import { className, countFunctions, distinctName } from "../classes/tables.ts";

const LOCATOR_SIGNATURE = 1;
/** A type descriptor's name follows two pointers. */
const NAME_OFFSET = 16;
const MAX_NAME_BYTES = 4096;
const MAX_BASES = 1024;
/** The `pdisp` of a base that no virtual base holds. */
const NOT_VIRTUAL = -1;

/** A row of a hierarchy descriptor. */
interface Subobject {
  readonly descriptor: Address;
  /** How many of the following rows are its bases. */
  readonly contained: number;
  /** From the start of the virtual base that holds it, or else of the object. */
  readonly offset: number;
  /** Where the offset of that virtual base is in the object's vbtable, or `NOT_VIRTUAL`. */
  readonly holder: number;
}

/** `mentioned` has the addresses that code refers to. */
export function readMicrosoftClasses(
  model: Binary,
  image: Image,
  mentioned: ReadonlySet<Address>,
): CxxClass[] {
  return new ClassReader(model, image).read(mentioned);
}

class ClassReader {
  /** By type descriptor. */
  private readonly classes = new Map<Address, CxxClass>();
  private readonly hierarchies = new Map<CxxClass, readonly Subobject[]>();
  private readonly names = new Set<string>();

  constructor(
    private readonly model: Binary,
    private readonly image: Image,
  ) {}

  read(mentioned: ReadonlySet<Address>): CxxClass[] {
    const { image, model } = this;
    forEachPointer(image, (locator, place) => {
      const [signature, offset, , descriptor, hierarchy, self] = this.integersAt(locator, 6);
      if (signature !== LOCATOR_SIGNATURE || self === undefined || offset < 0) return;
      const rows = this.rowsOf(locator - self, hierarchy);
      const entity = rows[0]?.descriptor === locator - self + descriptor ? this.describe(rows) : undefined;
      const address = place + image.pointerSize;
      const length = countFunctions(image, address, (slot) => mentioned.has(slot));
      if (entity === undefined || length === 0 || entity.vtables.has(model.dataAddress(address))) return;
      entity.vtables.add(new Vtable({ address: model.dataAddress(address), offset, length }));
    });
    for (const [entity, rows] of this.hierarchies) entity.virtualBases = this.placeVirtualBases(entity, rows);
    return [...this.classes.values()];
  }

  private integersAt(address: Address, count: number): number[] {
    const reader = this.image.readerAt(address, 4 * count);
    return reader.length < 4 * count ? [] : Array.from({ length: count }, () => reader.u32() | 0);
  }

  /** None if any is damaged. */
  private rowsOf(imageBase: Address, hierarchy: number): Subobject[] {
    const [, , count = 0, list] = this.integersAt(imageBase + hierarchy, 4);
    const rows = this.integersAt(imageBase + list, count > 0 && count <= MAX_BASES ? count : 0).map((row) => {
      const [descriptor, contained, offset, pdisp, vdisp] = this.integersAt(imageBase + row, 5);
      return {
        descriptor: imageBase + descriptor,
        contained,
        offset,
        holder: pdisp < 0 ? NOT_VIRTUAL : vdisp,
      };
    });
    const isSound = ({ descriptor, contained, offset }: Subobject, index: number): boolean =>
      contained >= 0 && offset >= 0 && index + contained < count && this.nameAt(descriptor) !== undefined;
    return rows.every(isSound) ? rows : [];
  }

  private nameAt(descriptor: Address): string | undefined {
    // Type descriptors are writable, since the runtime keeps the readable name in them.
    const text = decodeText(this.image.bytesAt(descriptor + NAME_OFFSET, MAX_NAME_BYTES));
    return text !== undefined && /^\.\?A[UV]/.test(text) ? className(text) : undefined;
  }

  /** The class of the first row. A base's own descriptor is better, since only there does each virtual base show. */
  private describe(rows: readonly Subobject[], isOwn = true): CxxClass {
    const [self] = rows;
    let entity = this.classes.get(self.descriptor);
    if (entity !== undefined && (!isOwn || this.hierarchies.has(entity))) return entity;
    entity ??= new CxxClass({
      name: distinctName(this.nameAt(self.descriptor) ?? "", this.names),
      typeInfo: this.model.dataAddress(self.descriptor),
    });
    this.classes.set(self.descriptor, entity);
    if (isOwn) this.hierarchies.set(entity, rows);
    const bases: BaseClass[] = [];
    for (let index = 1; index < rows.length; index += rows[index].contained + 1) {
      const { contained, holder, offset } = rows[index];
      const { name } = this.describe(rows.slice(index, index + contained + 1), false);
      const isVirtual = holder !== self.holder;
      bases.push(
        new BaseClass({ name, isVirtual, offset: isVirtual ? 0 : Math.max(0, offset - self.offset) }),
      );
    }
    entity.bases = bases;
    return entity;
  }

  /**
   * Only constructors refer to the vbtables. But virtual bases lie in the order of those, behind all else, so the vftables
   * that no other base explains are theirs. That places them if each has a table.
   */
  private placeVirtualBases(entity: CxxClass, rows: readonly Subobject[]): BaseClass[] {
    const holders = [...new Set(rows.map(({ holder }) => holder))].filter((holder) => holder !== NOT_VIRTUAL);
    const tableOffsets = (holder: number): Set<number> =>
      new Set(
        rows
          .filter((row) => row.holder === holder && this.mayStartWithTable(row))
          .map(({ offset }) => offset),
      );
    const fixed = new Set(rows.filter(({ holder }) => holder === NOT_VIRTUAL).map(({ offset }) => offset));
    const free = entity.vtables.map(({ offset }) => offset).filter((offset) => !fixed.has(offset));
    free.sort((left, right) => left - right);
    const placed: BaseClass[] = [];
    for (const holder of holders.sort((left, right) => left - right)) {
      const base = this.classes.get(rows.find((row) => row.holder === holder)?.descriptor ?? 0);
      const own = tableOffsets(holder);
      if (own.size > free.length) return [];
      const [offset] = free.splice(0, own.size);
      if (base && own.has(0)) placed.push(new BaseClass({ name: base.name, offset, isVirtual: true }));
    }
    return free.length === 0 ? placed : [];
  }

  /** The linker drops the table of an interface, which is never a complete object. */
  private mayStartWithTable({ descriptor, offset }: Subobject): boolean {
    const vtables = this.classes.get(descriptor)?.vtables.slice() ?? [];
    return vtables.length === 0 ? offset === 0 : vtables.some((vtable) => vtable.offset === 0);
  }
}
