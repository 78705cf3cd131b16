// The front end: joins the functions' summaries, the relocations and the declared types into one graph.

import type { Type } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { forEachPointer } from "../../discover/data-pointers.ts";
import type { Program } from "../../machine/program.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { frameOffsetOf } from "../../support/frame-location.ts";
import {
  AnalysedFunction,
  type CallableHubs,
  type Hint,
  type LayoutAnalysis,
  type SignatureHub,
} from "../analysis.ts";
import { LayoutGraph, Reason } from "../graph/graph.ts";
import { Hubs } from "../graph/hubs.ts";
import { Part, type Shape } from "../graph/shape.ts";
import { imageStart, MAX_OFFSET, threadShift } from "../summary/image.ts";
import { NO_POSITION, Positions, RESULT_POSITION } from "../summary/positions.ts";
import {
  AccessColumn,
  ArgumentColumn,
  argumentsEnd,
  CallColumn,
  DATA_NODE,
  FIRST_PARAMETER_NODE,
  FlowColumn,
  FRAME_NODE,
  NO_NODE,
  NodeColumn,
  RESULT_NODE,
  type Summary,
  tablesOf,
} from "../summary/summary.ts";
import { KINDS, Trait } from "../traits.ts";
import { deadEndsOf } from "./dead-ends.ts";
import { isDeclared, isRecovered, Seeds } from "./seeds.ts";
import { readTables, type StoredPointer } from "./tables.ts";

/** `summaries` follows the order of the model's functions. One without a summary counts as an import does. */
export function collect(program: Program, summaries: readonly (Summary | undefined)[]): LayoutAnalysis {
  return new Collector(program).run(summaries);
}

/** To update a `char` or a `short`, compilers may load four bytes and store back only its own. */
function dropWidenedLoads(shape: Shape): void {
  const isWidened = ({ offset, size, traits }: Part, index: number): boolean => {
    const narrow = index > 0 && size === 4 && !(traits & Trait.Write) ? shape.parts[index - 1] : undefined;
    return narrow?.offset === offset && narrow.isFirm && (narrow.traits & Trait.Write) !== 0;
  };
  if (!shape.isArea && shape.parts.some(isWidened))
    shape.parts = shape.parts.filter((part, index) => !isWidened(part, index));
}

class Collector {
  private readonly graph: LayoutGraph;
  private readonly positions: Positions;
  private readonly seeds: Seeds;
  private readonly callables = new Map<Address | string, CallableHubs | undefined>();
  private readonly outsiders: CallableHubs[] = [];
  /** The parts of the binary's data. */
  private readonly data: Part[] = [];
  private readonly methods: Hint[] = [];
  private readonly pointers: StoredPointer[] = [];

  constructor(private readonly program: Program) {
    this.graph = new LayoutGraph(program.platform.dataModel.pointerSize);
    this.positions = Positions.of(program);
    this.seeds = new Seeds(this.graph, this.positions);
    this.graph.touch(this.graph.addNode(Trait.Pointer)).isArea = true;
  }

  run(summaries: readonly (Summary | undefined)[]): LayoutAnalysis {
    const { graph, program, outsiders } = this;
    const bodies = program.model.functions.flatMap((entity, index) => {
      const summary = summaries[index];
      return summary ? this.addBody(entity, summary) : [];
    });
    const deadEnds = bodies.map(deadEndsOf);
    for (const [index, body] of bodies.entries()) this.addAccesses(body, deadEnds[index]);
    graph.forEachShape(dropWidenedLoads);
    for (const [index, body] of bodies.entries()) this.addFlows(body, deadEnds[index]);
    this.addStoredPointers();
    for (const body of bodies) this.addDeclarations(body);
    this.addGlobals();
    graph.touch(DATA_NODE).addAll(this.data);
    const hints = [...this.methods, ...readTables(graph, this.pointers)];
    const foreign = outsiders
      .filter((outsider) => prototypeOf(outsider.entity)?.origin === "Inferred")
      .flatMap(({ slots }) => [...slots.values()].map(({ node }) => node));
    return { program, graph, hubs: new Hubs(graph, foreign), bodies, outsiders, hints };
  }

  private addBody(entity: AnalysedFunction["entity"], summary: Summary): AnalysedFunction {
    const { graph } = this;
    const body = new AnalysedFunction(
      entity,
      fromMetaAddress(entity.entry),
      summary,
      tablesOf(summary),
      graph.nodeCount,
    );
    const { nodes } = body.tables;
    for (let node = 0; node < nodes.length; node++) graph.addNode(nodes.get(node, NodeColumn.Traits));
    if (summary.frameObjects.length > 0) {
      const frame = graph.touch(body.node(FRAME_NODE));
      frame.isArea = true;
      for (const { offset, size } of summary.frameObjects)
        frame.add(new Part(offset + size, 0, 0, Trait.Boundary, 0));
    }
    if (summary.resultSize > 0)
      body.slots.set(RESULT_POSITION, { node: body.node(RESULT_NODE), size: summary.resultSize });
    for (const [index, { position, size }] of summary.parameters.entries())
      if (position !== NO_POSITION)
        body.slots.set(position, { node: body.node(FIRST_PARAMETER_NODE + index), size });
    this.callables.set(body.entry, body);
    return body;
  }

  private callable(callee: Address | string): CallableHubs | undefined {
    if (this.callables.has(callee)) return this.callables.get(callee);
    const { program } = this;
    const entity =
      typeof callee === "string"
        ? program.model.importedDynamicFunctions.get(callee)
        : program.functionAt(callee);
    const prototype = prototypeOf(entity);
    const slots = new Map<number, SignatureHub>();
    for (const [position, type] of prototype ? this.positions.typesOf(prototype) : [])
      if (type !== undefined)
        slots.set(position, { node: this.graph.addNode(Trait.None), size: Number(type.byteSize()) });
    const outsider = entity && { entity, slots, addresses: [] };
    this.callables.set(callee, outsider);
    if (outsider !== undefined) {
      this.outsiders.push(outsider);
      this.declarePrototype(outsider);
    }
    return outsider;
  }

  private addAccesses(body: AnalysedFunction, isDeadEnd: (node: number) => boolean): void {
    const { accesses } = body.tables;
    for (let row = 0; row < accesses.length; row++) {
      const part = new Part(
        accesses.get(row, AccessColumn.Offset),
        accesses.get(row, AccessColumn.Size),
        accesses.get(row, AccessColumn.Stride),
        accesses.get(row, AccessColumn.Traits),
        1,
      );
      part.witness = body.firstNode;
      const value = accesses.get(row, AccessColumn.Value);
      if (!(part.traits & Trait.Read && isDeadEnd(value))) part.addValue(body.node(value));
      const base = body.node(accesses.get(row, AccessColumn.Base));
      if (part.size > 0) this.graph.addTraits(base, Trait.Pointer);
      if (base === DATA_NODE) this.data.push(part);
      else this.graph.touch(base).observe(part);
    }
  }

  private addFlows(body: AnalysedFunction, isDeadEnd: (node: number) => boolean): void {
    const { graph } = this;
    const { flows, calls, arguments: rows } = body.tables;
    for (let row = 0; row < flows.length; row++) {
      const [from, to] = [flows.get(row, FlowColumn.From), flows.get(row, FlowColumn.To)];
      graph.link(body.node(to), body.node(from), true, to === RESULT_NODE ? Reason.Result : Reason.Choice);
    }
    const functions = new Map(
      body.summary.functions.map(({ node, callee }) => [node, this.callable(callee)]),
    );
    const passed = new Set<number>();
    for (let call = 0; call < calls.length; call++) {
      const target = calls.get(call, CallColumn.Target);
      const callee = functions.get(target);
      body.callees.push(callee);
      const pointer = functions.has(target) ? NO_NODE : body.node(target);
      const pass = (position: number, size: number, traits: Trait, node: number): void => {
        const hub = callee?.slots.get(position)?.node;
        if (hub !== undefined) this.passTo(hub, position, size, traits, node);
        else if (pointer !== NO_NODE) this.addSlot(pointer, position, size, traits, node);
      };
      const result = body.node(calls.get(call, CallColumn.Result));
      if (result !== NO_NODE && !(callee && isDeadEnd(calls.get(call, CallColumn.Result))))
        pass(RESULT_POSITION, calls.get(call, CallColumn.ResultSize), graph.traitsOf(result), result);
      for (
        let row = calls.get(call, CallColumn.FirstArgument);
        row < argumentsEnd(body.tables, call);
        row++
      ) {
        const value = rows.get(row, ArgumentColumn.Value);
        passed.add(value);
        pass(
          rows.get(row, ArgumentColumn.Position),
          rows.get(row, ArgumentColumn.Size),
          rows.get(row, ArgumentColumn.Traits),
          body.node(value),
        );
      }
    }
    const { accesses } = body.tables;
    for (let row = 0; row < accesses.length; row++) {
      const [base, value] = [accesses.get(row, AccessColumn.Base), accesses.get(row, AccessColumn.Value)];
      passed.add(value);
      const self = base === DATA_NODE || base === FRAME_NODE ? undefined : functions.get(value)?.slots.get(0);
      if (self?.size === graph.wordSize)
        this.methods.push({ first: body.node(base), second: self.node, reason: Reason.Method });
    }
    for (let row = 0; row < flows.length; row++) passed.add(flows.get(row, FlowColumn.From));
    for (const [node, callee] of functions) if (passed.has(node)) this.pointTo(body.node(node), callee);
  }

  private passTo(hub: number, position: number, size: number, traits: Trait, node: number): void {
    const { graph } = this;
    if (node === NO_NODE || size !== this.graph.wordSize || traits & Trait.Float)
      graph.addTraits(hub, traits & (position === RESULT_POSITION ? KINDS : Trait.Number));
    else if (position === RESULT_POSITION) graph.link(hub, node, false, Reason.Result);
    else graph.link(hub, node, true, Reason.Argument);
  }

  private addSlot(pointer: number, position: number, size: number, traits: Trait, node: number): void {
    const slot = new Part(position, size, 0, traits & (KINDS | Trait.SmallNumber), 1);
    if (size === this.graph.wordSize) slot.addValue(node);
    if (position !== NO_POSITION) this.graph.touch(pointer).addSlot(slot);
  }

  /** Makes a node the address of a function. */
  private pointTo(pointer: number, callee: CallableHubs | undefined): void {
    if (callee === undefined) return;
    callee.addresses.push(pointer);
    this.graph.touch(pointer).slots ??= [];
    for (const [position, { node, size }] of callee.slots)
      this.addSlot(pointer, position, size, this.graph.traitsOf(node), node);
  }

  private addStoredPointers(): void {
    const { image } = this.program;
    for (const { address, slotFor } of image.fixups) {
      const name = slotFor ? undefined : image.relocatedPointerAt(address)?.importName;
      if (name !== undefined) this.addStoredPointer(address, name);
    }
    forEachPointer(image, (target, address) => {
      if (!image.fixupAt(address)?.slotFor) this.addStoredPointer(address, target);
    });
    this.pointers.sort((a, b) => a.offset - b.offset);
  }

  /** `target` is an address, or the name of an import. */
  private addStoredPointer(address: Address, target: Address | string): void {
    const { program, graph } = this;
    const start = imageStart(program);
    if (address - start >= MAX_OFFSET) return;
    const found = typeof target === "string" ? undefined : program.calleeAt(target);
    const name = found?.kind === "import" ? found.entity.name : (found?.entry ?? target);
    const isCode = found !== undefined || typeof target === "string";
    // A number may look like an address in the middle of a function.
    if (!isCode && program.image.sectionAt(target)?.role === "code") return;
    const node = graph.addNode(Trait.Pointer);
    const part = new Part(address - start, graph.wordSize, 0, Trait.Pointer | Trait.Firm, 0);
    part.addValue(node);
    this.data.push(part);
    const callee = isCode ? this.callable(name) : undefined;
    this.pointers.push({ offset: part.offset, node, callee });
    if (isCode) this.pointTo(node, callee);
    else if (program.stringContaining(target))
      graph.touch(node).add(new Part(0, 1, 1, Trait.Text | Trait.Firm, 1));
    else if (Math.abs(target - start) < MAX_OFFSET) {
      const member = new Part(target - start, 0, 0, Trait.None, 0);
      member.addValue(node);
      this.data.push(member);
    }
  }

  private declarePrototype(callable: CallableHubs): void {
    const prototype = prototypeOf(callable.entity);
    if (prototype === undefined) return;
    const { model } = this.program;
    const isSeed = (type: Type | undefined): boolean =>
      prototype.origin === "Inferred" ? isDeclared(model, type) : !isRecovered(model, type);
    if (!isSeed(prototype.returnType) && !prototype.arguments.some(({ type }) => isSeed(type))) return;
    for (const [position, type] of this.positions.typesOf(prototype)) {
      const slot = callable.slots.get(position);
      if (slot !== undefined && isSeed(type)) this.seeds.declare(slot.node, type);
    }
  }

  private addDeclarations(body: AnalysedFunction): void {
    this.declarePrototype(body);
    if (body.entity.localVariables.length === 0) return;
    const { nodes } = body.tables;
    const start = imageStart(this.program);
    const defined = new Map<number, number>();
    for (let node = nodes.length - 1; node >= 0; node--)
      defined.set(nodes.get(node, NodeColumn.Address) + start, node);
    const parts: Part[] = [];
    for (const { location, type } of body.entity.localVariables) {
      if (!isDeclared(this.program.model, type)) continue;
      const [node, offset] = [defined.get(Number(location)), frameOffsetOf(location)];
      if (node !== undefined) this.seeds.declare(body.node(node), type);
      else if (offset !== undefined && body.summary.frameObjects.length > 0)
        this.seeds.declareVariable(parts, offset, type);
    }
    for (const part of parts) this.graph.touch(body.node(FRAME_NODE)).add(part);
  }

  private addGlobals(): void {
    const { model } = this.program;
    const start = imageStart(this.program);
    const addBoundary = (address: Address): void => {
      if (Math.abs(address - start) < MAX_OFFSET)
        this.data.push(new Part(address - start, 0, 0, Trait.Boundary, 0));
    };
    for (const { address, size, type, isThreadLocal, origin } of model.globalVariables) {
      const first = fromMetaAddress(address) + (isThreadLocal ? threadShift(this.program) + start : 0);
      if (Math.abs(first - start) >= MAX_OFFSET) continue;
      if (isDeclared(model, type)) this.seeds.declareVariable(this.data, first - start, type);
      if (origin === "Inferred") continue;
      addBoundary(first);
      if (size > 0n) addBoundary(first + Number(size));
    }
    for (const { address, size } of this.program.image.sections) addBoundary(address + size);
    for (const { address, memorySize } of this.program.image.segments) addBoundary(address + memorySize);
    for (const { address } of model.strings) addBoundary(fromMetaAddress(address));
  }
}
