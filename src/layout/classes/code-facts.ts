// What a function's summary shows of objects: the vtables that it puts in them, and the calls that it hands them to.
import type { Address } from "../../support/address.ts";
import type { AnalysedFunction, CallableHubs } from "../analysis.ts";
import {
  AccessColumn,
  ArgumentColumn,
  argumentsEnd,
  CallColumn,
  DATA_NODE,
  FlowColumn,
  NO_NODE,
  RESULT_NODE,
} from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** A store of an address in the binary's data. */
export interface Install {
  /** The node that it stores into. */
  readonly object: number;
  readonly offset: number;
  readonly address: Address;
  /** The node of that address. */
  readonly value: number;
}

/** A direct call, by its first argument. */
export interface Handover {
  readonly callee: CallableHubs;
  readonly argument: number;
  /** The argument is `offset` bytes into this node. */
  readonly object: number;
  readonly offset: number;
  /** The second argument, if that is a constant. */
  readonly constant: number | undefined;
  readonly result: number;
}

/** A call that does a `dynamic_cast`. */
export interface Cast {
  readonly callee: CallableHubs;
  readonly result: number;
  /** The RTTI of the class that it asks for. */
  readonly typeInfo: Address;
}

/** The position of that RTTI among each ABI's arguments. */
const CAST_TARGETS = new Map([
  ["__dynamic_cast", 2],
  ["__RTDynamicCast", 3],
]);

export class CodeFacts {
  /** In the order of the code. */
  readonly installs: Install[] = [];
  readonly handovers: Handover[] = [];
  readonly casts: Cast[] = [];
  /** The node of the first parameter. */
  readonly first: number;

  /** `start` is the address from which summaries count. */
  constructor(
    readonly body: AnalysedFunction,
    start: Address,
  ) {
    const { accesses, calls } = body.tables;
    this.first = body.slots.get(0)?.node ?? NO_NODE;
    const members = new Map<number, { object: number; offset: number }>();
    for (let row = 0; row < accesses.length; row++) {
      const value = body.node(accesses.get(row, AccessColumn.Value));
      if (value === NO_NODE || accesses.get(row, AccessColumn.Stride) !== 0) continue;
      const [object, offset] = [
        body.node(accesses.get(row, AccessColumn.Base)),
        accesses.get(row, AccessColumn.Offset),
      ];
      const member = members.get(value);
      if (accesses.get(row, AccessColumn.Size) === 0) members.set(value, { object, offset });
      else if (member?.object === DATA_NODE && accesses.get(row, AccessColumn.Traits) & Trait.Write)
        this.installs.push({ object, offset, address: start + member.offset, value });
    }
    for (const [call, callee] of body.callees.entries()) {
      const [first, second] = [0, 1].map((position) => this.rowOf(call, position));
      if (callee === undefined || first === undefined || calls.get(call, CallColumn.Target) === NO_NODE)
        continue;
      const rows = body.tables.arguments;
      const argument = body.node(rows.get(first, ArgumentColumn.Value));
      const result = body.node(calls.get(call, CallColumn.Result));
      const position = CAST_TARGETS.get(callee.entity.name);
      const wanted = position && this.rowOf(call, position);
      const info =
        wanted === undefined ? undefined : members.get(body.node(rows.get(wanted, ArgumentColumn.Value)));
      if (info?.object === DATA_NODE) this.casts.push({ callee, result, typeInfo: start + info.offset });
      const isConstant = second !== undefined && rows.get(second, ArgumentColumn.Scale) === 0;
      const constant = isConstant ? rows.get(second, ArgumentColumn.Constant) : undefined;
      if (argument !== NO_NODE)
        this.handovers.push({
          callee,
          argument,
          ...(members.get(argument) ?? { object: argument, offset: 0 }),
          constant,
          result,
        });
    }
  }

  /** The calls that get its first parameter as theirs. */
  get delegations(): Handover[] {
    return this.handovers.filter(({ argument }) => argument === this.first);
  }

  /** Whether a node is what a call returns, as a new object is. */
  isResult(node: number): boolean {
    const { body } = this;
    return body.callees.some((_, call) => body.node(body.tables.calls.get(call, CallColumn.Result)) === node);
  }

  get setsFirstWord(): boolean {
    const { body } = this;
    const { accesses } = body.tables;
    for (let row = 0; row < accesses.length; row++)
      if (
        body.node(accesses.get(row, AccessColumn.Base)) === this.first &&
        accesses.get(row, AccessColumn.Offset) === 0 &&
        accesses.get(row, AccessColumn.Traits) & Trait.Write
      )
        return true;
    return false;
  }

  get returnsFirst(): boolean {
    const { body } = this;
    const { flows } = body.tables;
    for (let row = 0; row < flows.length; row++)
      if (
        flows.get(row, FlowColumn.To) === RESULT_NODE &&
        body.node(flows.get(row, FlowColumn.From)) === this.first
      )
        return true;
    return false;
  }

  /** How many fields behind its first parameter it reads before it writes them, and how many the other way round. */
  firstTouches(): { reads: number; writes: number } {
    const { accesses } = this.body.tables;
    const seen = new Set<number>();
    const counts = { reads: 0, writes: 0 };
    for (let row = 0; row < accesses.length; row++) {
      const [offset, size] = [accesses.get(row, AccessColumn.Offset), accesses.get(row, AccessColumn.Size)];
      if (size === 0 || this.body.node(accesses.get(row, AccessColumn.Base)) !== this.first) continue;
      if (!seen.has(offset))
        counts[accesses.get(row, AccessColumn.Traits) & Trait.Read ? "reads" : "writes"]++;
      for (let byte = 0; byte < size; byte++) seen.add(offset + byte);
    }
    return counts;
  }

  private rowOf(call: number, position: number): number | undefined {
    const { tables } = this.body;
    for (let row = tables.calls.get(call, CallColumn.FirstArgument); row < argumentsEnd(tables, call); row++)
      if (tables.arguments.get(row, ArgumentColumn.Position) === position) return row;
    return undefined;
  }
}

/** The symbols under which a function is known, mangled. */
export function symbolsOf({ entity }: CallableHubs): string[] {
  return "entry" in entity ? [entity.linkageName, ...entity.exportedNames].filter(Boolean) : [entity.name];
}

const OPERATOR_DELETE = /^(_ZdlPv|\?\?3@YAX)/;

export function isDelete(callee: CallableHubs): boolean {
  return symbolsOf(callee).some((symbol) => OPERATOR_DELETE.test(symbol));
}
