import {
  Block,
  Call,
  ControlFlow,
  Edge,
  FunctionGraph,
  Reference,
  StringReference,
} from "../../../generated/typescript/cfg.ts";
import type { Binary } from "../../../generated/typescript/model.ts";
import { CodeReader, type Line } from "../../discover/listing/function-code.ts";
import { ListingNames } from "./listing.ts";
import type { Producer } from "./producer.ts";

export const produceCfg: Producer = ({ model, functions, program }) => {
  const reader = new CodeReader(program());
  const labels = new ListingNames(model);
  return new ControlFlow({
    functions: functions.map((fn) => {
      const blocks = reader.blocks(fn).map((lines) => blockOf(model, labels, lines));
      return new FunctionGraph({ entry: fn.entry, name: labels.names.of(fn), blocks });
    }),
  });
};

function blockOf(model: Binary, labels: ListingNames, lines: readonly Line[]): Block {
  const [first, last] = [lines[0], lines[lines.length - 1]];
  const calls: Call[] = [];
  const strings: StringReference[] = [];
  const references: Reference[] = [];
  for (const line of lines) {
    if (line.calls.length + line.references.length === 0) continue;
    const address = model.codeAddress(line.instruction.address);
    for (const { callee, isTail, neverReturns } of line.calls) {
      const name = callee && labels.names.of(callee.entity);
      const entry = callee?.kind === "function" ? callee.entity.entry : "";
      calls.push(
        new Call({ address, callee: entry, name, isImport: callee?.kind === "import", isTail, neverReturns }),
      );
    }
    for (const { referent, access } of line.references) {
      const { entity, text } = referent;
      const place = referent.address === undefined ? "" : model.dataAddress(referent.address);
      const target = entity !== undefined && "entry" in entity ? entity.entry : place;
      if (text !== undefined) strings.push(new StringReference({ address, target, text }));
      else references.push(new Reference({ address, target, name: labels.nameOf(referent), access }));
    }
  }
  return new Block({
    start: model.codeAddress(first.instruction.address),
    size: last.instruction.next - first.instruction.address,
    instructionCount: lines.length,
    returns: last.instruction.flow === "return",
    successors: last.edges.map(({ target, kind }) => new Edge({ target: model.codeAddress(target), kind })),
    calls,
    strings,
    references,
  });
}
