import type { AnalysedFunction } from "../analysis.ts";
import {
  AccessColumn,
  ArgumentColumn,
  CallColumn,
  CopyColumn,
  FlowColumn,
  NO_NODE,
  NodeColumn,
} from "../summary/summary.ts";
import type { Table } from "../table.ts";
import { Trait } from "../traits.ts";

/**
 * Tells whether a loaded value or a call's result goes nowhere, as when it is only tested for null. Such nodes are
 * many, and would each be weighed for nothing. The user may have given one a type, if the function has locals.
 */
export function deadEndsOf({ tables, entity }: AnalysedFunction): (node: number) => boolean {
  if (entity.localVariables.length > 0) return () => false;
  const mentions = new Int32Array(tables.nodes.length);
  const count = (table: Table, ...columns: number[]): void => {
    for (const column of columns)
      for (let row = 0; row < table.length; row++) {
        const node = table.get(row, column);
        if (node !== NO_NODE) mentions[node]++;
      }
  };
  count(tables.accesses, AccessColumn.Base, AccessColumn.Value);
  count(tables.flows, FlowColumn.From, FlowColumn.To);
  count(tables.calls, CallColumn.Target, CallColumn.Result);
  count(tables.arguments, ArgumentColumn.Value);
  count(tables.copies, CopyColumn.From, CopyColumn.To);
  return (node) => mentions[node] === 1 && tables.nodes.get(node, NodeColumn.Traits) === Trait.None;
}
