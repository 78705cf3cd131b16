// Carries the model's types to the nodes of one function's summary.

import type { Function as ModelFunction, Type } from "../../../generated/typescript/model.ts";
import type { ResolvedType } from "../../../mixins/base/sizes.ts";
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import { frameOffsetOf } from "../../support/frame-location.ts";
import { lastAtMost } from "../../support/search.ts";
import { imageStart } from "../summary/image.ts";
import { Positions, RESULT_POSITION } from "../summary/positions.ts";
import { summariseFunction } from "../summary/summarise.ts";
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
  type Tables,
  tablesOf,
} from "../summary/summary.ts";
import type { Table } from "../table.ts";
import { Trait } from "../traits.ts";
import { type Place, walkType } from "./places.ts";

/** Types go forwards first, and then also backwards, each until nothing changes or this many times. */
const MAX_SWEEPS = 8;

export class TypedNodes {
  /** Where each node points. */
  private readonly places: (Place | undefined)[];
  /** The typed variables of the frame, by offset. */
  private readonly frame: Place[] = [];
  private readonly positions: Positions;
  private readonly start: number;
  private changed = false;

  /** Nothing for a function that cannot be lifted. */
  static of(program: Program, entry: Address): TypedNodes | undefined {
    const [summary, entity] = [summariseFunction(program, entry), program.functionAt(entry)];
    if (typeof summary !== "object" || entity === undefined) return undefined;
    return new TypedNodes(program, entity, summary, tablesOf(summary));
  }

  private constructor(
    private readonly program: Program,
    entity: ModelFunction,
    summary: Summary,
    readonly tables: Tables<Table>,
  ) {
    this.places = new Array(tables.nodes.length);
    this.positions = Positions.of(program);
    this.start = imageStart(program);
    this.declare(entity, summary);
    for (const isBackwards of [false, true]) {
      this.changed = true;
      for (let sweep = 0; sweep < MAX_SWEEPS && this.changed; sweep++) {
        this.changed = false;
        this.followCalls(isBackwards);
        this.followAccesses(isBackwards);
        this.followFlows(isBackwards);
      }
    }
  }

  /** Where the value that an instruction defines points. */
  placeAt(address: Address): Place | undefined {
    const { nodes } = this.tables;
    return this.places.find(
      (place, node) => place !== undefined && nodes.get(node, NodeColumn.Address) + this.start === address,
    );
  }

  /** Where a row of the accesses leads. */
  placeOf(row: number): Place | undefined {
    const base = this.tables.accesses.get(row, AccessColumn.Base);
    const offset = this.tables.accesses.get(row, AccessColumn.Offset);
    if (base === DATA_NODE) {
      const variable = this.program.variableContaining(offset + this.start);
      const type = variable?.entity.type?.resolved();
      return variable && type && { type, offset: offset + this.start - variable.address };
    }
    if (base === FRAME_NODE) {
      const variable = this.frame[lastAtMost(this.frame, offset, (place) => place.offset)];
      const isInside = variable !== undefined && offset < variable.offset + Number(variable.type.byteSize());
      return isInside ? { type: variable.type, offset: offset - variable.offset } : undefined;
    }
    const place = this.places[base];
    return place && { type: place.type, offset: place.offset + offset };
  }

  private declare(entity: ModelFunction, summary: Summary): void {
    const { program } = this;
    const { nodes } = this.tables;
    const types = this.slotsOf(entity.prototype?.resolved());
    this.point(RESULT_NODE, types?.get(RESULT_POSITION)?.resolved());
    for (const [index, { position }] of summary.parameters.entries())
      this.point(FIRST_PARAMETER_NODE + index, types?.get(position)?.resolved());
    for (const { node, callee } of summary.functions) {
      const called =
        typeof callee === "string"
          ? program.model.importedDynamicFunctions.get(callee)
          : program.functionAt(callee);
      const type = called?.prototype?.resolved();
      this.places[node] = type && { type, offset: 0 };
    }
    const locals = new Map<number, ResolvedType>();
    for (const local of entity.localVariables) {
      const [offset, type] = [frameOffsetOf(local.location), local.type?.resolved()];
      if (type === undefined) continue;
      if (offset === undefined) locals.set(Number(local.location) - this.start, type);
      else this.frame.push({ type, offset });
    }
    this.frame.sort((a, b) => a.offset - b.offset);
    for (let node = 0; node < nodes.length; node++)
      this.point(node, locals.get(nodes.get(node, NodeColumn.Address)));
  }

  private slotsOf(type: ResolvedType | undefined): Map<number, Type | undefined> | undefined {
    return type?.kind === "CABIFunctionDefinition" ? this.positions.typesOf(type) : undefined;
  }

  /** Gives a node a pointer type, unless it has one. Pointers to bytes say nothing of fields. */
  private point(node: number, pointer: ResolvedType | undefined): void {
    const type = pointer?.kind === "PointerType" ? pointer.pointeeType?.resolved() : undefined;
    if (type !== undefined && type.kind !== "PrimitiveType") this.place(node, { type, offset: 0 });
  }

  private place(node: number, place: Place | undefined): void {
    if (node === NO_NODE || place === undefined || this.places[node] !== undefined) return;
    this.places[node] = place;
    this.changed = true;
  }

  private followCalls(isBackwards: boolean): void {
    const { calls, arguments: rows } = this.tables;
    for (let call = 0; call < calls.length; call++) {
      const types = this.slotsOf(this.places[calls.get(call, CallColumn.Target)]?.type);
      if (types === undefined) continue;
      this.point(calls.get(call, CallColumn.Result), types.get(RESULT_POSITION)?.resolved());
      if (!isBackwards) continue;
      for (let row = calls.get(call, CallColumn.FirstArgument); row < argumentsEnd(this.tables, call); row++)
        this.point(
          rows.get(row, ArgumentColumn.Value),
          types.get(rows.get(row, ArgumentColumn.Position))?.resolved(),
        );
    }
  }

  private followAccesses(isBackwards: boolean): void {
    const { accesses } = this.tables;
    for (let row = 0; row < accesses.length; row++) {
      const value = accesses.get(row, AccessColumn.Value);
      if (value === NO_NODE || this.places[value] !== undefined) continue;
      const place = this.placeOf(row);
      if (place === undefined || place.type.kind === "CABIFunctionDefinition") continue;
      if (accesses.get(row, AccessColumn.Size) === 0) this.place(value, place);
      else if (isBackwards || accesses.get(row, AccessColumn.Traits) & Trait.Read)
        this.point(value, walkType(place, this.program.platform.dataModel.pointerSize));
    }
  }

  private followFlows(isBackwards: boolean): void {
    const { flows } = this.tables;
    for (let row = 0; row < flows.length; row++) {
      const [from, to] = [flows.get(row, FlowColumn.From), flows.get(row, FlowColumn.To)];
      this.place(to, this.places[from]);
      if (isBackwards) this.place(from, this.places[to]);
    }
  }
}
