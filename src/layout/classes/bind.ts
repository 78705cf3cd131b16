/**
 * Gives `this` its class. Each class is a node that no other class can be joined with, so siblings stay apart however
 * much their methods share. The joins here are certain, and `merge-flows` weighs all others against them.
 */
import { separateResultPointer } from "../../abi/calling-convention.ts";
import { type ClassNode, Hierarchy, type Slot } from "../../runtime/classes/hierarchy.ts";
import type { Target } from "../../runtime/classes/tables.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { groupBy } from "../../support/group-by.ts";
import type { CallableHubs, GraphStep, LayoutAnalysis } from "../analysis.ts";
import { Reason } from "../graph/graph.ts";
import { Part } from "../graph/shape.ts";
import { imageStart } from "../summary/image.ts";
import { Positions } from "../summary/positions.ts";
import { NO_NODE } from "../summary/summary.ts";
import { KINDS, Trait } from "../traits.ts";
import { findBareClasses, usesCxx } from "./bare-classes.ts";
import { ClassGraph } from "./class-graph.ts";
import { CodeFacts } from "./code-facts.ts";
import { bindHandles } from "./handles.ts";
import { Methods, mostDerived, type Surroundings } from "./methods.ts";
import { settleRooms } from "./rooms.ts";
import { spreadClasses } from "./spread.ts";
import { namedParametersOf, roleBySymbol } from "./symbols.ts";

export const bindClasses: GraphStep = {
  name: "bind-classes",
  doc: "Finds the constructors, destructors and virtual functions of C++ classes, and gives each `this` its class.",
  dependencies: ["spread-kinds"],
  run(analysis) {
    const { graph, program } = analysis;
    if (!usesCxx(program)) return false;
    const world = surroundingsOf(analysis);
    const declared = program.model.typeDefinitions.filter(
      (each) => each.kind === "StructDefinition" && each.origin !== "Inferred" && !each.isIncomplete,
    );
    const classes = new ClassGraph(
      graph,
      world,
      new Methods(world),
      new Set(declared.map(({ name }) => name)),
    );
    analysis.classes = classes;
    for (const callable of [...analysis.bodies, ...analysis.outsiders])
      bindSymbol(analysis, classes, callable);
    for (const [body, { owner, position, offset }] of classes.methods.members)
      if (offset === 0) classes.bind(body.slots.get(position)?.node ?? NO_NODE, owner);
    for (const facts of world.facts.values()) bindObjects(classes, facts);
    bindCasts(classes);
    for (const [owner, node] of classes.nodes)
      graph.touch(node).size = classes.methods.sizes.get(owner) ?? graph.touch(node).size;
    bindHandles(analysis, classes);
    for (const slot of world.hierarchy.slots) joinOverrides(classes, slot);
    spreadClasses(analysis, classes);
    classes.tie();
    settleRooms(analysis, classes);
    return classes.nodes.size > 0;
  },
};

function surroundingsOf({ program, bodies, outsiders }: LayoutAnalysis): Surroundings {
  const { image, platform } = program;
  const callables = new Map([...bodies, ...outsiders].map((each) => [each.entity, each]));
  const facts = new Map<CallableHubs, CodeFacts>(
    bodies.map((body) => [body, new CodeFacts(body, imageStart(program))]),
  );
  const isMicrosoft = image.format === "PE" && !image.isMinGw;
  const callableOf = (target: Target) => {
    const entity =
      typeof target === "string" ? program.importedFunction(target) : program.calleeAt(target)?.entity;
    return entity && callables.get(entity);
  };
  const known = program.model.classHierarchy.map((each) => each.clone());
  return {
    hierarchy: new Hierarchy(image, [...known, ...findBareClasses(program, facts, isMicrosoft)]),
    isMicrosoft,
    hasResultFirst: !isMicrosoft && separateResultPointer(platform.convention) === undefined,
    facts,
    callableOf,
  };
}

/** A symbol outweighs what the code suggests. But a linker may have folded methods of several classes into one. */
function bindSymbol({ program }: LayoutAnalysis, classes: ClassGraph, callable: CallableHubs): void {
  const { graph, methods, world } = classes;
  const body = world.facts.get(callable)?.body;
  const member = body && methods.members.get(body);
  const role = roleBySymbol(callable);
  for (const { node, position, className, isThis } of namedParametersOf(callable, Positions.of(program))) {
    // A thunk's symbol names the whole object, and it gets a part.
    if (isThis && (role === undefined || (member?.offset ?? 0) > 0)) continue;
    const owner = classes.named(className);
    const own = classes.nodes.get(owner);
    if (own !== undefined && classes.isFree(node)) graph.join(own, node, Reason.Class);
    if (!isThis || body === undefined || role === undefined) continue;
    const slot = member?.slot;
    methods.members.set(body, {
      owner,
      role: slot && role === "Plain" ? "Virtual" : role,
      position,
      offset: 0,
      slot,
    });
  }
}

/** An object has the class of the last vtable that is put in it, or of the last constructor that it is handed to. */
function bindObjects(classes: ClassGraph, facts: CodeFacts): void {
  const { graph, hierarchy, methods, world } = classes;
  const made: { object: number; offset: number; owner: ClassNode }[] = [];
  for (const { object, offset, address, value } of facts.installs) {
    const table = hierarchy.tables.get(address);
    if (table === undefined) continue;
    graph.isolate(value);
    made.push({ object, offset: offset - table.offset, owner: table.owner });
  }
  for (const { callee, object, offset } of facts.handovers) {
    const body = world.facts.get(callee)?.body;
    const member = body && methods.members.get(body);
    // What only starts with a member is handed to that one's constructor too.
    if (member?.role === "Constructor" && classes.isDynamic(member.owner))
      made.push({ object, offset, owner: member.owner });
  }
  const places = [...groupBy(made, ({ object, offset }) => `${object} ${offset}`).values()];
  for (const place of places.sort(([left], [right]) => left.offset - right.offset)) {
    const [{ object, offset }] = place;
    const owner = mostDerived(place.map((each) => each.owner));
    const node = owner && classes.nodes.get(owner);
    if (owner === undefined || node === undefined) continue;
    const container = graph.touch(object);
    if (offset === 0 && !container.isArea) classes.bind(object, owner);
    else if (container.known === undefined && (offset > 0 || container.isArea)) {
      if (classes.classOf(object)?.subobjects.some((base) => base.offset === offset)) continue;
      const values = container.partAt(offset, 0)?.values ?? [];
      // Other functions' nodes are in a struct's member too, and it may only start with this class.
      if (container.isArea) for (const value of values) classes.bind(value, owner);
      const member = new Part(offset, 0, 0, Trait.None, 1);
      member.addValue(node);
      container.add(member);
    }
  }
}

/** The runtime's function takes and gives any class, but each call names the one that it wants. */
function bindCasts(classes: ClassGraph): void {
  const { graph, hierarchy, world } = classes;
  const owners = new Map(
    [...hierarchy.classes.values()].flatMap((owner) =>
      owner.entity.typeInfo ? [[fromMetaAddress(owner.entity.typeInfo), owner] as const] : [],
    ),
  );
  for (const { casts } of world.facts.values())
    for (const { callee, result, typeInfo } of casts) {
      for (const { node } of callee.slots.values()) graph.isolate(node);
      const owner = owners.get(typeInfo);
      if (owner) classes.bind(result, owner);
    }
}

/** Overrides have one prototype, but for the class of `this`. */
function joinOverrides(classes: ClassGraph, slot: Slot): void {
  const { graph, hierarchy, methods, world } = classes;
  const pointer = classes.functionOf(slot);
  const self = methods.resultSlots.has(slot) ? 1 : 0;
  const add = (position: number, size: number, node: number): void => {
    const part = new Part(
      position,
      size,
      0,
      node === NO_NODE ? Trait.Pointer : graph.traitsOf(node) & KINDS,
      1,
    );
    if (size === graph.wordSize) part.addValue(node);
    graph.touch(pointer).addSlot(part);
  };
  add(self, graph.wordSize, classes.nodes.get(slot.owner) ?? NO_NODE);
  const firsts = new Map<number, number>();
  for (const target of hierarchy.overridesOf(slot))
    for (const [position, { node, size }] of world.callableOf(target)?.slots ?? []) {
      if (position === self) continue;
      add(position, size, node);
      if (size !== graph.wordSize || graph.isIsolated(node) || graph.isNumber(node)) continue;
      const first = firsts.get(position) ?? node;
      firsts.set(position, first);
      if (classes.isFree(first) || classes.isFree(node)) graph.join(first, node, Reason.Slot);
    }
}
