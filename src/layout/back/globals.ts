// Types the global variables. Inferred ones that turn out to be parts of a struct or an array make way.
import { type Binary, GlobalVariable } from "../../../generated/typescript/model.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { LayoutAnalysis } from "../analysis.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { firstFrom, type Part } from "../graph/shape.ts";
import { imageStart, threadShift } from "../summary/image.ts";
import { DATA_NODE } from "../summary/summary.ts";
import type { TypeMaker } from "./types.ts";

export function writeGlobals(model: Binary, analysis: LayoutAnalysis, types: TypeMaker): void {
  const { graph, program } = analysis;
  const added = addThreadLocals(model, analysis);
  const [shared, own] = [false, true].map((wanted) =>
    model.globalVariables.filter(({ isThreadLocal }) => isThreadLocal === wanted),
  );
  typeVariables(model, graph, types, shared, -imageStart(program));
  typeVariables(model, graph, types, own, threadShift(program));
  for (const { address, type } of added) if (type === undefined) model.globalVariables.delete(address);
}

/** Discovery finds no thread-local variables, as only the lifted code shows their addresses. */
function addThreadLocals(model: Binary, { graph, program }: LayoutAnalysis): GlobalVariable[] {
  const { threadData } = program.image;
  if (threadData === undefined) return [];
  const { parts } = graph.touch(DATA_NODE);
  const shift = threadShift(program);
  const start = threadData.address + shift;
  const added: GlobalVariable[] = [];
  for (const { offset, length } of parts.slice(
    firstFrom(parts, start),
    firstFrom(parts, start + threadData.memorySize),
  )) {
    const address = model.dataAddress(offset - shift);
    // An address is the key of one variable only, and ordinary data may have the same.
    if (length === 0 || program.threadLocalContaining(offset - shift) || model.globalVariables.has(address))
      continue;
    added.push(
      model.globalVariables.add(new GlobalVariable({ address, origin: "Inferred", isThreadLocal: true })),
    );
  }
  return added;
}

/** `shift` takes the address of each variable to its offset in the graph. */
function typeVariables(
  model: Binary,
  graph: LayoutGraph,
  types: TypeMaker,
  variables: readonly GlobalVariable[],
  shift: number,
): void {
  const { parts } = graph.touch(DATA_NODE);
  const offsetOf = ({ address }: GlobalVariable): number => fromMetaAddress(address) + shift;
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
