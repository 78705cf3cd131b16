// Puts the classes into the model, and names their methods, vtables and slots.
import { type Binary, GlobalVariable, Method } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { displayName } from "../../binary/demangle.ts";
import { type ClassNode, isPure, type Slot } from "../../runtime/classes/hierarchy.ts";
import { distinctName } from "../../runtime/classes/tables.ts";
import { formatAddress } from "../../support/address.ts";
import type { AnalysedFunction, LayoutAnalysis } from "../analysis.ts";
import type { ClassGraph } from "../classes/class-graph.ts";
import { symbolsOf } from "../classes/code-facts.ts";
import type { Membership } from "../classes/methods.ts";
import { Positions } from "../summary/positions.ts";
import { NO_NODE } from "../summary/summary.ts";
import type { TypeMaker } from "./types.ts";

/** `b::c<d::e>` of `a::b::c<d::e>` is `c`. */
export function lastName(name: string): string {
  let plain = name.replace(/\[abi:\w+\]/g, "");
  const operator = /::(operator\W.*)$/.exec(plain)?.[1];
  for (let shorter = plain; operator === undefined; plain = shorter) {
    shorter = plain.replace(/<[^<>]*>/g, "");
    if (shorter === plain) break;
  }
  return operator ?? plain.split("::").at(-1) ?? name;
}

export class ClassWriter {
  private readonly slotNames = new Map<Slot, string>();

  /** Names the fields, and gives each vtable a variable. That must come before the types are made. */
  constructor(
    private readonly model: Binary,
    private readonly analysis: LayoutAnalysis,
    private readonly classes: ClassGraph,
  ) {
    const { graph, hierarchy } = classes;
    for (const slot of hierarchy.slots) this.slotNames.set(slot, this.nameOf(slot));
    for (const [owner, node] of classes.vtableTypes) {
      const taken = new Set<string>();
      for (const slot of owner.slots)
        graph
          .touch(node)
          .identity?.fieldNames.set(
            slot.index * graph.wordSize,
            distinctName(this.slotNames.get(slot) ?? "", taken),
          );
    }
    const taken = new Set(model.globalVariables.map(({ name }) => name));
    for (const { name: owner, entity } of hierarchy.classes.values()) {
      const variable = entity.typeInfo ? model.globalVariables.get(entity.typeInfo) : undefined;
      if (variable?.name === "")
        name(variable, distinctName(`${owner}::typeinfo`, taken), `it is the RTTI of ${owner}`);
    }
    for (const { address, owner, offset, subobject, targets } of hierarchy.tables.values()) {
      const holder = analysis.program.variableContaining(address - Number(targets.length === 0));
      if (targets.length === 0 || (holder && holder.entity.origin !== "Inferred")) continue;
      const place = model.dataAddress(address);
      const variable =
        model.globalVariables.get(place) ??
        model.globalVariables.add(new GlobalVariable({ address: place, origin: "Inferred" }));
      const suffix = offset === 0 ? "" : `_for_${subobject ? lastName(subobject.name) : offset.toString(16)}`;
      name(
        variable,
        distinctName(`${owner.name}::vtable${suffix}`, taken),
        `it is a vtable of ${owner.name}`,
      );
    }
  }

  /** Each class gets its struct, even if no code shows a pointer to it. */
  write(types: TypeMaker): void {
    const { model, classes } = this;
    const members = this.allMembers();
    const taken = new Set(model.functions.map((fn) => fn.name));
    const positions = Positions.of(this.analysis.program);
    for (const [body, member] of members) {
      const { entity } = body;
      const { owner, role, position, offset } = member;
      if (!owner.entity.methods.has(entity.entry))
        owner.entity.methods.add(new Method({ entry: entity.entry, role }));
      const prototype = prototypeOf(entity);
      const self = prototype?.arguments.at(positions.ofArguments(prototype).indexOf(position));
      if (self?.name === "" && offset === 0 && body.slots.has(position)) self.name = "this";
      const [wanted, reason] = this.methodName(body, member);
      if (wanted !== undefined && entity.name === "")
        name(entity, distinctName(`${owner.name}::${wanted}`, taken), reason);
    }
    for (const owner of classes.hierarchy.classes.values()) {
      const { entity } = owner;
      const node = classes.nodes.get(owner);
      if (node !== undefined && (classes.isDynamic(owner) || entity.bases.length > 0))
        types.pointee(node, `class ${owner.name}`);
      const earlier = model.classHierarchy.get(entity.name);
      if (earlier) earlier.methods = entity.methods.map((method) => method.clone());
      else if (entity.methods.length + entity.vtables.length > 0) model.classHierarchy.add(entity.clone());
    }
  }

  /** A function whose first parameter is a class is its method if it lies next to another such function. */
  private allMembers(): Map<AnalysedFunction, Membership> {
    const { classes } = this;
    const { bodies } = this.analysis;
    const members = new Map(classes.methods.members);
    const ownerAt = (index: number): ClassNode | undefined => {
      const body = index < 0 ? undefined : bodies.at(index);
      return (
        body &&
        (classes.methods.members.get(body)?.owner ?? classes.classOf(body.slots.get(0)?.node ?? NO_NODE))
      );
    };
    for (const [index, body] of bodies.entries()) {
      const owner = members.has(body) || body.entity.name !== "" ? undefined : ownerAt(index);
      if (owner === undefined || !classes.isDynamic(owner) || owner.entity.isImported) continue;
      const facts = classes.world.facts.get(body);
      // A base with virtual bases gets its vtables from its caller.
      if (facts?.setsFirstWord && owner.entity.virtualBases.length > 0) {
        const { reads, writes } = facts.firstTouches();
        members.set(body, {
          owner,
          role: writes > reads + 1 ? "Constructor" : "Destructor",
          position: 0,
          offset: 0,
        });
      } else if ([index - 1, index + 1].map(ownerAt).includes(owner))
        members.set(body, { owner, role: "Plain", position: 0, offset: 0 });
    }
    return members;
  }

  private methodName(
    { entry }: AnalysedFunction,
    { owner, role, slot }: Membership,
  ): [string | undefined, string] {
    const [own, inSlot] = [lastName(owner.name), slot && this.slotNames.get(slot)];
    const place = slot
      ? `it is in slot ${slot.index} of its class's vtable`
      : "it puts its class's vtable into its first parameter";
    if (role === "Constructor") return [own, place];
    if (role === "Destructor") return [`~${own}`, place];
    if (role !== "Plain") return [role === "Thunk" ? `${inSlot}_thunk` : inSlot, place];
    const hasName = owner.entity.typeInfo !== "";
    return [
      hasName ? `method_${formatAddress(entry).slice(2)}` : undefined,
      "it takes the class first, and lies among its methods",
    ];
  }

  /** Any override that has a symbol names them all. */
  private nameOf(slot: Slot): string {
    const { hierarchy, methods, world } = this.classes;
    const role = methods.destructorSlots.get(slot);
    if (role !== undefined) return role === "Destructor" ? "destructor" : "deleting_destructor";
    for (const target of hierarchy.overridesOf(slot)) {
      const callable = world.callableOf(target);
      const symbols = callable ? symbolsOf(callable) : [];
      // Equal functions may have been folded into one with several symbols.
      const names = new Set(
        symbols.filter((each) => !isPure(each)).map((each) => lastName(displayName(each))),
      );
      if (names.size === 1) return [...names][0];
    }
    return `vfunc_${slot.index}`;
  }
}

function name(
  entity: { name: string; inferredName: string; nameReason: string },
  text: string,
  reason: string,
): void {
  entity.name ||= text;
  entity.inferredName = text;
  entity.nameReason = reason;
}
