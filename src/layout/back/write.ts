// The back end: puts the recovered types into prototypes, globals, frames, locals and call sites.

import {
  Argument,
  type Binary,
  type CABIFunctionDefinition,
  LocalVariable,
  type Type,
} from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { formatAddress } from "../../support/address.ts";
import { frameLocation } from "../../support/frame-location.ts";
import { isPowerOfTwo } from "../../support/numbers.ts";
import type { AnalysedFunction, CallableHubs, LayoutAnalysis } from "../analysis.ts";
import { isRecovered } from "../front/seeds.ts";
import { isRecord } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { firstFrom, partIn } from "../graph/shape.ts";
import { imageStart } from "../summary/image.ts";
import { Positions, RESULT_POINTER_POSITION, RESULT_POSITION } from "../summary/positions.ts";
import { AccessColumn, CallColumn, FRAME_NODE, NO_NODE, NodeColumn } from "../summary/summary.ts";
import { Trait } from "../traits.ts";
import { ClassWriter } from "./classes.ts";
import { writeGlobals } from "./globals.ts";
import { isFloat, TypeMaker } from "./types.ts";
import { unreadSlots } from "./unread.ts";

export function writeTypes(model: Binary, analysis: LayoutAnalysis): void {
  const types = new TypeMaker(model, analysis.graph, Positions.of(analysis.program));
  const writer = new Writer(model, analysis, types);
  const classes = analysis.classes && new ClassWriter(model, analysis, analysis.classes);
  for (const callable of [...analysis.bodies, ...analysis.outsiders]) writer.writePrototype(callable);
  const called = new Set(analysis.bodies.flatMap(({ callees }) => callees));
  // An override has its peers' parameters already. More would be the leftovers that one hands on to the next.
  const isOverride = (body: AnalysedFunction) =>
    analysis.classes?.methods.members.get(body)?.slot !== undefined;
  for (const body of analysis.bodies)
    if (!called.has(body) && !isOverride(body)) writer.writeUnreadParameters(body);
  writeGlobals(model, analysis, types);
  for (const body of analysis.bodies) {
    writer.writeFrame(body);
    writer.writeLocals(body);
    writer.writeCallSites(body);
  }
  classes?.write(types);
  types.finish();
  writer.finishResults();
}

class Writer {
  private readonly graph: LayoutGraph;
  private readonly positions: Positions;
  private readonly start: number;
  private readonly resultsInMemory = new Map<CABIFunctionDefinition, Type>();

  constructor(
    private readonly model: Binary,
    { graph, program }: LayoutAnalysis,
    private readonly types: TypeMaker,
  ) {
    this.graph = graph;
    this.positions = Positions.of(program);
    this.start = imageStart(program);
  }

  writePrototype(callable: CallableHubs): void {
    const prototype = prototypeOf(callable.entity);
    if (prototype === undefined) return;
    const { entity, slots } = callable;
    const name = "entry" in entity ? entity.entry : entity.name;
    const pointer = slots.get(RESULT_POINTER_POSITION);
    if (pointer !== undefined)
      this.writeResultInMemory(prototype, pointer.node, `${name}(${RESULT_POSITION})`);
    if (!this.isOpen(prototype)) return;
    const refined = (position: number, old: Type | undefined): Type | undefined => {
      const slot = slots.get(position);
      const size = this.openSize(prototype, old);
      if (slot === undefined || size === undefined) return undefined;
      const type = this.types.value(slot.node, size, Trait.None, `${name}(${position})`);
      // A float would travel in another register.
      return isFloat(type) ? undefined : type;
    };
    for (const [index, position] of this.positions.ofArguments(prototype).entries()) {
      const argument = prototype.arguments.at(index);
      const type = refined(position, argument?.type);
      if (argument && type) argument.type = type;
    }
    const result = refined(RESULT_POSITION, prototype.returnType);
    if (result) prototype.returnType = result;
  }

  /** The struct behind the address of a result is the result's type, if enough of it shows for C to return it so. */
  private writeResultInMemory(prototype: CABIFunctionDefinition, node: number, anchor: string): void {
    if (prototype.origin !== "Inferred" || prototype.returnType !== undefined) return;
    const pointer = this.types.value(node, this.graph.wordSize, Trait.None, anchor);
    if (pointer.kind !== "PointerType" || pointer.pointeeType?.kind !== "DefinedType") return;
    this.resultsInMemory.set(prototype, pointer.pointeeType.clone());
  }

  /** Once the structs have their fields. */
  finishResults(): void {
    for (const [prototype, type] of this.resultsInMemory) {
      prototype.returnType = type;
      if (!this.positions.returnsInMemory(prototype)) prototype.returnType = undefined;
    }
  }

  /** A function that is also called directly keeps its parameters, since those calls show no value for more. */
  writeUnreadParameters(body: AnalysedFunction): void {
    const prototype = prototypeOf(body.entity);
    if (body.addresses.length === 0 || prototype?.origin !== "Inferred" || prototype.isVariadic) return;
    const { usual } = this.positions;
    const first = prototype.arguments.length;
    const isPlain = this.positions.ofArguments(prototype).every((position, index) => position === index);
    if (!isPlain || prototype.abi !== usual.abi) return;
    for (const slot of unreadSlots(this.graph, body, first, usual.integerArguments.length)) {
      const index = slot.offset;
      const type = this.types.value(
        this.graph.targetOf(slot),
        slot.size,
        slot.traits & ~Trait.Float,
        `${body.entity.entry}(${index})`,
      );
      if (isFloat(type) || slot.size > this.graph.wordSize || !isPowerOfTwo(slot.size)) return;
      prototype.arguments.add(new Argument({ index, type }));
    }
  }

  private isOpen(prototype: CABIFunctionDefinition): boolean {
    const types = [prototype.returnType, ...prototype.arguments.map(({ type }) => type)];
    return types.some((type) => this.openSize(prototype, type) !== undefined);
  }

  /**
   * The size of a parameter or result that the analysis is to type. Where the user points one at a recovered
   * struct, their edit is laid over what is written here, which tells them which struct that is now.
   */
  private openSize({ origin }: CABIFunctionDefinition, type: Type | undefined): number | undefined {
    if (type?.kind === "PointerType") return isRecovered(this.model, type) ? this.graph.wordSize : undefined;
    const isUnknown = type?.kind === "PrimitiveType" && type.primitiveKind === "Generic";
    return isUnknown && origin === "Inferred" ? type.size : undefined;
  }

  /** Structs, arrays and pointers to structs. The C of a frame has all it needs of the rest. */
  writeFrame(body: AnalysedFunction): void {
    const { graph } = this;
    for (const part of graph.shapeOf(body.node(FRAME_NODE))?.parts ?? []) {
      const { offset } = part;
      const target = graph.targetOf(part);
      const isInFrame = body.summary.frameObjects.some(
        (object) => object.offset <= offset && offset < object.offset + object.size,
      );
      if (!isInFrame || part.length === 0 || target === NO_NODE || graph.isBlank(target)) continue;
      this.writeLocal(body, frameLocation(offset), (anchor) => this.types.field(part, anchor));
    }
  }

  /** The pointers to structs whose type does not follow from where they come from. */
  writeLocals(body: AnalysedFunction): void {
    const { graph } = this;
    const { nodes, accesses, calls } = body.tables;
    const origins = new Int32Array(nodes.length).fill(NO_NODE);
    for (let row = 0; row < accesses.length; row++) {
      const value = accesses.get(row, AccessColumn.Value);
      if (value !== NO_NODE && (accesses.get(row, AccessColumn.Traits) & Trait.Write) === 0)
        origins[value] = this.classAt(
          body.node(accesses.get(row, AccessColumn.Base)),
          accesses.get(row, AccessColumn.Offset),
          accesses.get(row, AccessColumn.Size),
        );
    }
    for (const [call, callee] of body.callees.entries()) {
      const [result, target] = [
        calls.get(call, CallColumn.Result),
        body.node(calls.get(call, CallColumn.Target)),
      ];
      const slot =
        target === NO_NODE
          ? undefined
          : partIn(graph.shapeOf(target)?.slots ?? [], RESULT_POSITION, this.graph.wordSize);
      if (result !== NO_NODE)
        origins[result] = callee?.slots.get(RESULT_POSITION)?.node ?? (slot ? graph.targetOf(slot) : NO_NODE);
    }
    for (let local = 0; local < nodes.length; local++) {
      const address = nodes.get(local, NodeColumn.Address);
      const node = graph.find(body.node(local));
      const shape = graph.ownShape(node);
      if (
        address < 0 ||
        (origins[local] !== NO_NODE && graph.find(origins[local]) === node) ||
        !isRecord(shape)
      )
        continue;
      const origin = origins[local] === NO_NODE ? undefined : graph.shapeOf(origins[local]);
      if (origin?.known !== undefined && isRecord(origin) && shape?.known === undefined) continue;
      this.writeLocal(body, formatAddress(address + this.start), (anchor) =>
        this.types.value(node, this.graph.wordSize, Trait.None, anchor),
      );
    }
  }

  writeCallSites(body: AnalysedFunction): void {
    const { calls } = body.tables;
    for (const [call, callee] of body.callees.entries()) {
      const target = body.node(calls.get(call, CallColumn.Target));
      if (callee !== undefined || target === NO_NODE) continue;
      const site = body.entity.callSites.get(
        this.model.codeAddress(calls.get(call, CallColumn.Address) + this.start),
      );
      if (site !== undefined && site.prototype === undefined)
        site.prototype = this.types.callee(target, site.address);
    }
  }

  /** The class of the field or member at an offset, looking into members and arrays. */
  private classAt(base: number, offset: number, size: number): number {
    const { graph } = this;
    let shape = graph.shapeOf(base);
    let rest = shape?.fold(offset) ?? 0;
    if (size === 0 && rest === 0 && shape?.period) return base;
    while (shape !== undefined) {
      const exact = shape.partAt(rest, size);
      if (exact !== undefined) return graph.targetOf(exact);
      const part = shape.parts[firstFrom(shape.parts, rest + 1) - 1];
      if (part === undefined || shape.known !== undefined) break;
      rest -= part.offset;
      if (part.length !== 1) rest %= part.stride;
      if (rest === 0 && part.size === size) return graph.targetOf(part);
      shape = part.size === 0 ? graph.shapeOf(part.value) : undefined;
    }
    return NO_NODE;
  }

  private writeLocal({ entity }: AnalysedFunction, location: string, make: (anchor: string) => Type): void {
    const earlier = entity.localVariables.get(location);
    if (earlier?.type !== undefined) return;
    const type = make(`${entity.entry} ${location}`);
    if (earlier) earlier.type = type;
    else entity.localVariables.add(new LocalVariable({ location, type, origin: "Inferred" }));
  }
}
