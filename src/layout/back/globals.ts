// Types the global variables. Inferred ones that turn out to be parts of a struct or an array make way.
import type { Binary, GlobalVariable } from "../../../generated/typescript/model.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { LayoutAnalysis } from "../analysis.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { firstFrom, type Part } from "../graph/shape.ts";
import { imageStart } from "../summary/image.ts";
import { DATA_NODE } from "../summary/summary.ts";
import type { TypeMaker } from "./types.ts";

export function writeGlobals(model: Binary, { graph, program }: LayoutAnalysis, types: TypeMaker): void {
  const { parts } = graph.touch(DATA_NODE);
  const start = imageStart(program);
  const variables = model.globalVariables.filter(({ isThreadLocal }) => !isThreadLocal);
  const offsetOf = ({ address }: GlobalVariable): number => fromMetaAddress(address) - start;
  for (let index = 0; index < variables.length; index++) {
    const variable = variables[index];
    if (variable.type !== undefined) continue;
    const offset = offsetOf(variable);
    const hasSize = variable.origin !== "Inferred" && variable.size > 0n;
    const limit = offset + (hasSize ? Number(variable.size) : 1);
    const own = parts
      .slice(firstFrom(parts, offset), firstFrom(parts, limit))
      .filter(({ length }) => length > 0);
    if (own.length === 0) continue;
    const end = own.reduce((most, part) => Math.max(most, endOf(graph, part)), offset);
    if (hasSize) {
      const isWhole = end === limit && own.length === 1 && own[0].offset === offset;
      if (isWhole) variable.type = types.field(own[0], variable.address);
      else if (end <= limit) variable.type = types.struct(own, offset, limit - offset, variable.address);
      continue;
    }
    let next = index + 1;
    while (next < variables.length && offsetOf(variables[next]) < end) next++;
    const covered = variables.slice(index + 1, next);
    if (!covered.every(isUntouched)) continue;
    for (const { address } of covered) model.globalVariables.delete(address);
    variable.type = types.field(own[0], variable.address);
    variable.size = BigInt(end - offset);
    index = next - 1;
  }
}

function endOf(graph: LayoutGraph, part: Part): number {
  return part.offset + (part.size || graph.touch(part.value).size) * part.length;
}

function isUntouched({ origin, name, comment, type }: GlobalVariable): boolean {
  return origin === "Inferred" && name === "" && comment === "" && type === undefined;
}
