/**
 * Finds the functions whose class is beyond doubt. A virtual function belongs to the nearest class that all tables
 * with it have in common. A function that puts a vtable into its first parameter is a constructor or a destructor.
 */
import type { MethodRole } from "../../../generated/typescript/model.ts";
import { type ClassNode, commonBase, type Hierarchy, type Slot } from "../../runtime/classes/hierarchy.ts";
import type { Target } from "../../runtime/classes/tables.ts";
import type { AnalysedFunction, CallableHubs } from "../analysis.ts";
import { type CodeFacts, isDelete, symbolsOf } from "./code-facts.ts";
import { roleBySymbol } from "./symbols.ts";

export interface Membership {
  readonly owner: ClassNode;
  role: MethodRole;
  /** Where it takes `this`: behind the address of a result, if it returns one in memory. */
  readonly position: number;
  /** Where `this` points in the object. */
  readonly offset: number;
  readonly slot?: Slot | undefined;
}

export interface Surroundings {
  readonly hierarchy: Hierarchy;
  readonly isMicrosoft: boolean;
  /** Whether the address of a result comes before `this`, and so is the first argument. */
  readonly hasResultFirst: boolean;
  readonly facts: ReadonlyMap<CallableHubs, CodeFacts>;
  callableOf(target: Target): CallableHubs | undefined;
}

export class Methods {
  readonly members = new Map<AnalysedFunction, Membership>();
  readonly destructorSlots = new Map<Slot, MethodRole>();
  /** The slots whose functions take `this` second. */
  readonly resultSlots = new Set<Slot>();
  /** What a deleting destructor tells `operator delete`. */
  readonly sizes = new Map<ClassNode, number>();

  constructor(private readonly world: Surroundings) {
    for (const node of world.hierarchy.classes.values()) this.findDestructorSlots(node);
    for (const slot of world.hierarchy.slots) if (this.returnsInMemory(slot)) this.resultSlots.add(slot);
    this.addVirtuals();
    this.addInstallers();
    this.addForwarders();
  }

  /** The class of the object at a node, by the vtables that a function puts at its start. Bases' come and go. */
  installedIn({ installs }: CodeFacts, node: number, at = 0): ClassNode[] {
    return installs.flatMap(({ object, offset, address }) => {
      const table = object === node && offset === at ? this.world.hierarchy.tables.get(address) : undefined;
      return table?.offset === 0 ? table.owner : [];
    });
  }

  /** Thunks say less, and count only where there is nothing else. */
  private factsOf(slot: Slot): CodeFacts[] {
    const { hierarchy, callableOf, facts } = this.world;
    const direct = new Set(
      slot.entries.filter(({ table }) => table.offset === 0).map(({ target }) => target),
    );
    const all = hierarchy.overridesOf(slot);
    return (
      all.some((target) => direct.has(target)) ? all.filter((target) => direct.has(target)) : all
    ).flatMap((target) => {
      const callable = callableOf(target);
      return (callable && facts.get(callable)) ?? [];
    });
  }

  /** For a virtual function, which is no constructor. */
  private ends(facts: CodeFacts): boolean {
    const installs = (each: CodeFacts | undefined) => each && this.installedIn(each, each.first).length > 0;
    return (
      installs(facts) ||
      facts.delegations.some(
        ({ callee }) => isNamedDestructor(callee) || installs(this.world.facts.get(callee)),
      )
    );
  }

  /** Without a name, Microsoft's `operator delete` is what a function with a flag hands `this` and a size, and then returns `this`. */
  private deletion(facts: CodeFacts) {
    const mayBeUnnamed = this.world.isMicrosoft && facts.body.slots.has(1) && facts.returnsFirst;
    // On Apple's AArch64, a destructor returns `this`.
    const selves = [facts.first, ...facts.delegations.map(({ result }) => result)];
    return facts.handovers.findLast(
      ({ callee, argument, constant = 0 }) =>
        selves.includes(argument) &&
        (isDelete(callee) || (mayBeUnnamed && constant >= 8 && constant % 4 === 0)),
    );
  }

  /** Microsoft's ABI has one slot for the destructor. Itanium's has two: the second also frees the object. */
  private findDestructorSlots(node: ClassNode): void {
    const { destructorSlots, world } = this;
    if (node.slots.some((slot) => destructorSlots.has(slot))) return;
    const isUsual = (slot: Slot, test: (facts: CodeFacts) => unknown): boolean => {
      const all = this.factsOf(slot);
      return all.length > 0 && 2 * all.filter(test).length >= all.length;
    };
    const frees = (slot: Slot) => isUsual(slot, (facts) => this.deletion(facts));
    const ends = (slot: Slot) =>
      isUsual(slot, (facts) => this.ends(facts) && !this.mayBuildResult(facts)) ||
      slot.entries.some(({ target }) => target === undefined || isNamedDestructor(world.callableOf(target)));
    const own = node.slots.filter(({ owner }) => owner === node);
    const first = own.findIndex((slot, index) => {
      const next = own.at(index + 1);
      return world.isMicrosoft
        ? frees(slot) || ends(slot)
        : next && (frees(next) || (ends(slot) && ends(next)));
    });
    if (first < 0) return;
    destructorSlots.set(own[first], world.isMicrosoft ? "DeletingDestructor" : "Destructor");
    if (!world.isMicrosoft) destructorSlots.set(own[first + 1], "DeletingDestructor");
  }

  private mayBuildResult(facts: CodeFacts): boolean {
    return this.world.hasResultFirst && facts.returnsFirst;
  }

  /** Such a function returns its first parameter, and does not look at what was there before. `return *this` would. */
  private returnsInMemory(slot: Slot): boolean {
    const all = this.factsOf(slot);
    const builds = all.filter((facts) => {
      const { reads, writes } = facts.firstTouches();
      return this.mayBuildResult(facts) && reads <= writes / 2 && writes + facts.delegations.length > 0;
    });
    return !this.destructorSlots.has(slot) && 2 * builds.length > all.length;
  }

  private addVirtuals(): void {
    const { hierarchy, callableOf, facts: allFacts, isMicrosoft } = this.world;
    for (const target of new Set([...hierarchy.tables.values()].flatMap(({ targets }) => targets))) {
      const callable = target === undefined ? undefined : callableOf(target);
      const facts = callable && allFacts.get(callable);
      if (target === undefined || facts === undefined) continue;
      const slots = hierarchy.slotsHolding(target);
      // That is what stands for a pure virtual function in a static link.
      if (slots.length > 1 && facts.body.entity.attributes.has("NoReturn")) continue;
      const tables = slots
        .flatMap(({ entries }) => entries.filter((each) => each.target === target))
        .map(({ table }) => table);
      const atStart = tables.filter(({ offset }) => offset === 0);
      const owner = nearestCommon((atStart.length > 0 ? atStart : tables).map((table) => table.owner));
      // A base whose own table the linker has dropped shows only in those of the classes around it.
      const inner = owner ? undefined : nearestCommon(tables.flatMap(({ subobject }) => subobject ?? []));
      const found = owner ?? (slots.length === 1 ? inner : undefined);
      if (found === undefined) continue;
      const offset = atStart.length > 0 || inner ? 0 : Math.min(...tables.map((table) => table.offset));
      const slot = slots.find((each) => found.slots.includes(each)) ?? slots[0];
      const role = offset > 0 && !isMicrosoft ? "Thunk" : (this.destructorSlots.get(slot) ?? "Virtual");
      const position = slots.every((each) => this.resultSlots.has(each)) ? 1 : 0;
      this.members.set(facts.body, { owner: found, role, position, offset, slot });
      const size =
        role === "DeletingDestructor" && tables.length === 1 ? this.deletion(facts)?.constant : undefined;
      if (size !== undefined && size > 0 && offset === 0) this.sizes.set(found, size);
    }
  }

  private addInstallers(): void {
    const { members, world } = this;
    const guessed = new Set<Membership>();
    for (const facts of world.facts.values()) {
      const installed = this.installedIn(facts, facts.first);
      const owner = mostDerived(installed);
      if (owner === undefined || members.has(facts.body) || this.mayBuildResult(facts)) continue;
      const { reads, writes } = facts.firstTouches();
      const isAscending = installed[0] !== owner;
      const isEnd =
        isNamedDestructor(facts.body) || installed.at(-1) !== owner || (reads >= writes && !isAscending);
      const member: Membership = {
        owner,
        role: isEnd ? "Destructor" : "Constructor",
        position: 0,
        offset: 0,
      };
      members.set(facts.body, member);
      if (symbolsOf(facts.body).length === 0) guessed.add(member);
    }
    // A destructor calls those of its bases and members, and what is about to be freed has just ended.
    const ending = [...world.facts.values()].filter(({ body }) =>
      members.get(body)?.role.endsWith("Destructor"),
    );
    const calleesOf = (facts: CodeFacts, object: number) =>
      facts.handovers.flatMap((each) => (each.object === object && world.facts.get(each.callee)) || []);
    for (const facts of ending)
      for (const inner of calleesOf(facts, facts.first)) {
        const member = members.get(inner.body);
        if (member === undefined || !guessed.delete(member)) continue;
        member.role = "Destructor";
        ending.push(inner);
      }
  }

  /** Where a format has no aliases, the constructor of a complete object only jumps to that of a base. */
  private addForwarders(): void {
    const { members, world } = this;
    for (const { body, delegations } of world.facts.values()) {
      const isBare = body.callees.length === 1 && body.tables.accesses.length === 0;
      const inner = isBare && delegations.length === 1 ? world.facts.get(delegations[0].callee) : undefined;
      const member = inner && members.get(inner.body);
      if (member?.slot === undefined && member && !members.has(body)) members.set(body, { ...member });
    }
  }
}

function isNamedDestructor(callable: CallableHubs | undefined): boolean {
  return callable !== undefined && roleBySymbol(callable)?.endsWith("Destructor") === true;
}

/** The nearest class that all start with. */
export function nearestCommon(classes: readonly ClassNode[]): ClassNode | undefined {
  return classes.reduce<ClassNode | undefined>((all, each) => all && commonBase(all, each), classes[0]);
}

/** The one that starts with all the others, if any does. A frame's slot may hold unrelated objects in turn. */
export function mostDerived(classes: readonly ClassNode[]): ClassNode | undefined {
  return [...new Set(classes)].find((each, _, all) => all.every((other) => each.startsWith(other)));
}
