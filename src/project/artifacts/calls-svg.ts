import type { DynamicFunction, Function } from "../../../generated/typescript/model.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { CodeReader } from "../../discover/listing/function-code.ts";
import { type CallNode, drawCalls } from "../../draw/calls-picture.ts";
import { present } from "../../support/errors.ts";
import type { Producer } from "./producer.ts";

export const produceCallsSvg: Producer = ({ model, functions, program }) => {
  const reader = new CodeReader(program());
  const { names } = currentTable(model);
  const nodes = new Map<Function | DynamicFunction, CallNode>();
  for (const entity of [...model.functions, ...model.importedDynamicFunctions]) {
    const name = entity.name || names.of(entity);
    nodes.set(entity, { name, isImport: !("entry" in entity), callees: [], callers: [], indirectCalls: 0 });
  }
  const nodeOf = (entity: Function | DynamicFunction): CallNode => present(nodes.get(entity));
  for (const fn of model.functions) {
    const caller = nodeOf(fn);
    const callees = new Set<CallNode>();
    for (const { calls, canRun } of reader.lines(fn))
      for (const { callee } of canRun ? calls : [])
        if (callee === undefined) caller.indirectCalls++;
        else callees.add(nodeOf(callee.entity));
    for (const callee of callees) {
      caller.callees.push(callee);
      callee.callers.push(caller);
    }
  }
  return { text: drawCalls(functions.map(nodeOf)) };
};
