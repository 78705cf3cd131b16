// The model's classes as a graph: which derives from which, and which functions override which.
import type { CxxClass } from "../../../generated/typescript/model.ts";
import type { Image } from "../../binary/image.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { components } from "../../support/graph.ts";
import { functionAt, type Target } from "./tables.ts";

/** A class has at most this many subobjects, as far as we look. */
const MAX_SUBOBJECTS = 256;

export interface Subobject {
  readonly owner: ClassNode;
  readonly offset: number;
}

/** A virtual function, with all its overrides. */
export class Slot {
  /** Each place that holds it. */
  readonly entries: { readonly table: Table; readonly target: Target | undefined }[] = [];

  constructor(
    /** The class that declares it. */
    readonly owner: ClassNode,
    readonly index: number,
  ) {}
}

export interface Table {
  readonly address: Address;
  /** The class of the complete object. */
  readonly owner: ClassNode;
  readonly offset: number;
  /** The outermost class that starts at that offset, if any is known. */
  readonly subobject: ClassNode | undefined;
  readonly targets: readonly (Target | undefined)[];
}

export class ClassNode {
  /** Those that take room and whose place is known: the direct ones that are not virtual, and all virtual ones. */
  readonly bases: (Subobject & { readonly isVirtual: boolean })[] = [];
  readonly derived: ClassNode[] = [];
  readonly tables: Table[] = [];
  /** The base that it starts with. */
  primary: ClassNode | undefined;
  /** Those of the table at its start. The first are its primary base's. */
  slots: readonly Slot[] = [];

  constructor(readonly entity: CxxClass) {}

  get name(): string {
    return this.entity.name;
  }

  /** Itself, and the classes that it starts with, the nearest first. */
  get chain(): ClassNode[] {
    const chain: ClassNode[] = [];
    for (let node: ClassNode | undefined = this; node; node = node.primary) chain.push(node);
    return chain;
  }

  /** Itself and all its bases, each before its own. */
  get subobjects(): Subobject[] {
    const found: Subobject[] = [{ owner: this, offset: 0 }];
    for (const [index, outer] of found.entries())
      for (const { owner, offset, isVirtual } of found.length < MAX_SUBOBJECTS ? outer.owner.bases : [])
        if (index === 0 || !isVirtual) found.push({ owner, offset: outer.offset + offset });
    return found;
  }

  startsWith(other: ClassNode): boolean {
    return this === other || this.chain.includes(other);
  }
}

/** The nearest class that both start with. */
export function commonBase(first: ClassNode, second: ClassNode): ClassNode | undefined {
  return first.chain.find((each) => second.startsWith(each));
}

export class Hierarchy {
  /** By name. Bases come before the classes that derive from them. */
  readonly classes = new Map<string, ClassNode>();
  readonly tables = new Map<Address, Table>();
  readonly slots: Slot[] = [];
  private readonly slotsByTarget = new Map<Target, Set<Slot>>();

  constructor(
    private readonly image: Image,
    entities: Iterable<CxxClass>,
  ) {
    const byName = new Map(Array.from(entities, (entity) => [entity.name, entity]));
    const basesOf = ({ bases, virtualBases }: CxxClass) =>
      [...bases, ...virtualBases].flatMap(({ name }) => byName.get(name) ?? []);
    // A damaged file may make a class its own base. Only bases that came earlier count.
    for (const entity of components(
      new Map([...byName.values()].map((each) => [each, basesOf(each)])),
    ).flat())
      this.add(entity);
    this.findSlots();
  }

  /** The class of a name, which is made if it is new. */
  add(entity: CxxClass): ClassNode {
    const node = new ClassNode(entity);
    const placed = [...entity.bases.filter(({ isVirtual }) => !isVirtual), ...entity.virtualBases];
    for (const { name, offset, isVirtual, isEmpty } of placed) {
      const owner = this.classes.get(name);
      if (owner === undefined || isEmpty) continue;
      node.bases.push({ owner, offset, isVirtual });
      owner.derived.push(node);
      if (offset === 0) node.primary ??= owner;
    }
    const { image } = this;
    const subobjects = entity.vtables.length > 0 ? node.subobjects : [];
    for (const { address: place, offset, length } of entity.vtables) {
      const address = fromMetaAddress(place);
      const count = Math.min(length, image.bytesAt(address).length / image.pointerSize);
      const targets = Array.from({ length: count }, (_, index) =>
        functionAt(image, address + index * image.pointerSize),
      );
      const subobject = subobjects.find((each) => each.offset === offset)?.owner;
      const table = { address, owner: node, offset, subobject, targets };
      node.tables.push(table);
      this.tables.set(address, table);
    }
    this.classes.set(entity.name, node);
    return node;
  }

  /** The slots that hold a function. A linker folds equal functions into one, which may then be in several. */
  slotsHolding(target: Target): Slot[] {
    return [...(this.slotsByTarget.get(target) ?? [])];
  }

  /** The functions of a slot that are in no other. */
  overridesOf(slot: Slot): Target[] {
    const targets = new Set(slot.entries.flatMap(({ target }) => target ?? []));
    return [...targets].filter((target) => this.slotsByTarget.get(target)?.size === 1);
  }

  private findSlots(): void {
    const tablesFrom = new Map<ClassNode, Table[]>();
    for (const table of this.tables.values())
      for (const node of table.subobject?.chain ?? [])
        if (!tablesFrom.get(node)?.push(table)) tablesFrom.set(node, [table]);
    for (const node of this.classes.values()) {
      const slots = [...(node.primary?.slots ?? [])];
      const length = slotCount(node, tablesFrom.get(node) ?? []);
      while (slots.length < length) slots.push(new Slot(node, slots.length));
      this.slots.push(...slots.filter(({ owner }) => owner === node));
      node.slots = slots;
    }
    for (const table of this.tables.values())
      for (const [index, target] of table.targets.entries()) {
        const slot = table.subobject?.slots[index];
        slot?.entries.push({ table, target });
        if (slot && target !== undefined)
          this.slotsByTarget.set(target, (this.slotsByTarget.get(target) ?? new Set<Slot>()).add(slot));
      }
  }
}

/**
 * `tables` are all that start with the class's. If it has none of its own, the shortest bounds it. Of a class in another
 * library, the slots are sure only up to the last that holds an import.
 */
function slotCount(node: ClassNode, tables: readonly Table[]): number {
  const exact = tables.find(({ subobject }) => subobject === node);
  if (exact !== undefined || tables.length === 0) return exact?.targets.length ?? 0;
  const shortest = tables.reduce((least, { targets }) => Math.min(least, targets.length), Infinity);
  if (!node.entity.isImported) return shortest;
  const isInherited = (target: Target | undefined) => typeof target === "string" && !isPure(target);
  const last = tables.reduce((most, { targets }) => Math.max(most, targets.findLastIndex(isInherited)), -1);
  return last < 0 ? shortest : Math.min(shortest, last + 1);
}

/** Whether a slot's function only reports that it should not have been called. */
export function isPure(name: string): boolean {
  return /^(__cxa_(pure|deleted)_virtual|_purecall)$/.test(name);
}
