import type { AnalysedFunction, CallableHubs, GraphStep, LayoutAnalysis } from "../analysis.ts";
import { Part } from "../graph/shape.ts";
import { Positions, RESULT_POSITION } from "../summary/positions.ts";
import {
  ArgumentColumn,
  argumentsEnd,
  CallColumn,
  FlowColumn,
  NO_NODE,
  RESULT_NODE,
} from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** The positions of the arguments whose product is the size. */
type Factors = readonly number[];

/** Wrappers of wrappers are followed this far. */
const MAX_DEPTH = 4;
/** A larger block is a buffer, and no struct. */
const MAX_STRUCT_SIZE = 1 << 16;

export const findAllocators: GraphStep = {
  name: "find-allocators",
  doc: "Finds the wrappers of allocators, keeps their results apart, and sizes each by its request.",
  dependencies: ["collect-evidence"],
  run(analysis) {
    const { bodies, outsiders, graph } = analysis;
    const allocators = new Map<CallableHubs, Factors>();
    const positions = Positions.of(analysis.program);
    for (const callable of [...outsiders, ...bodies]) {
      const { entity } = callable;
      const factors = entity.sizeArguments.map((index) => positions.ofArgument(entity.prototype, index));
      if (factors.length > 0 || entity.attributes.has("ReturnsNewMemory")) allocators.set(callable, factors);
    }
    for (const [callable, position] of guessAllocators(analysis))
      if (!allocators.has(callable)) allocators.set(callable, [position]);
    for (let depth = 0, known = 0; depth < MAX_DEPTH && allocators.size > known; depth++) {
      known = allocators.size;
      for (const body of bodies) {
        const factors = allocators.has(body) ? undefined : wrappedFactors(body, allocators);
        if (factors !== undefined) allocators.set(body, factors);
      }
    }
    for (const { slots } of allocators.keys()) {
      const result = slots.get(RESULT_POSITION);
      if (result === undefined) continue;
      graph.isolate(result.node);
      graph.addTraits(result.node, Trait.Pointer);
    }
    for (const body of bodies)
      body.callees.forEach((callee, call) => {
        const factors = callee && allocators.get(callee);
        if (factors !== undefined) sizeResult(analysis, body, call, factors);
      });
    return allocators.size > 0;
  },
};

/** The constants that calls pass at one position, against how far their callers reach into the result. */
class Requests {
  /** The distinct ones that the caller goes on to fill, or nearly. */
  readonly filled = new Set<number>();
  count = 0;
  exceeded = 0;
}

/** A pool or a foreign library's allocator shows in its callers: each uses as many bytes as it asked for. */
function guessAllocators({ graph, bodies }: LayoutAnalysis): Map<CallableHubs, number> {
  const requests = new Map<CallableHubs, Map<number, Requests>>();
  for (const body of bodies)
    for (const [call, callee] of body.callees.entries()) {
      const { calls, arguments: table } = body.tables;
      const result = body.node(calls.get(call, CallColumn.Result));
      const shape = callee === undefined || result === NO_NODE ? undefined : graph.shapeOf(result);
      const reach = shape?.parts.findLast(({ size, traits }) => size > 0 && traits & Trait.Write)?.end ?? 0;
      if (callee === undefined || reach <= graph.wordSize) continue;
      const byPosition = requests.get(callee) ?? new Map<number, Requests>();
      requests.set(callee, byPosition);
      for (
        let row = calls.get(call, CallColumn.FirstArgument);
        row < argumentsEnd(body.tables, call);
        row++
      ) {
        if (table.get(row, ArgumentColumn.Scale) !== 0) continue;
        const [position, size] = [
          table.get(row, ArgumentColumn.Position),
          table.get(row, ArgumentColumn.Constant),
        ];
        const found = byPosition.get(position) ?? new Requests();
        byPosition.set(position, found);
        found.count++;
        if (reach > size) found.exceeded++;
        else if (size % 4 === 0 && reach * 4 >= size * 3) found.filled.add(size);
      }
    }
  const guesses = new Map<CallableHubs, number>();
  for (const [callable, byPosition] of requests)
    for (const [position, { filled, count, exceeded }] of byPosition)
      if (filled.size >= 2 && exceeded * 10 <= count) guesses.set(callable, position);
  return guesses;
}

function rowsOf({ tables }: AnalysedFunction, call: number, factors: Factors): number[] {
  const rows: number[] = [];
  for (let row = tables.calls.get(call, CallColumn.FirstArgument); row < argumentsEnd(tables, call); row++)
    if (factors.includes(tables.arguments.get(row, ArgumentColumn.Position))) rows.push(row);
  return rows.length === factors.length ? rows : [];
}

/** A wrapper returns a new block whose size is its own argument, or the product of two. */
function wrappedFactors(
  body: AnalysedFunction,
  allocators: ReadonlyMap<CallableHubs, Factors>,
): Factors | undefined {
  const { calls, arguments: table } = body.tables;
  for (const [call, callee] of body.callees.entries()) {
    const factors = callee && allocators.get(callee);
    if (factors === undefined) continue;
    const rows = rowsOf(body, call, factors).filter(
      (row) => table.get(row, ArgumentColumn.Scale) !== 0 || table.get(row, ArgumentColumn.Constant) !== 1,
    );
    const isPassedOn = (row: number): boolean =>
      table.get(row, ArgumentColumn.Source) >= 0 &&
      table.get(row, ArgumentColumn.Scale) === 1 &&
      table.get(row, ArgumentColumn.Constant) === 0;
    if (rows.length > 0 && rows.every(isPassedOn) && isReturned(body, calls.get(call, CallColumn.Result)))
      return rows.map((row) => table.get(row, ArgumentColumn.Source));
  }
  return undefined;
}

function isReturned({ tables: { flows } }: AnalysedFunction, node: number): boolean {
  const reached = new Set([node]);
  for (let sweep = 0; sweep < 2; sweep++)
    for (let row = 0; row < flows.length; row++)
      if (reached.has(flows.get(row, FlowColumn.From))) reached.add(flows.get(row, FlowColumn.To));
  return reached.has(RESULT_NODE);
}

function sizeResult({ graph }: LayoutAnalysis, body: AnalysedFunction, call: number, factors: Factors): void {
  const { calls, arguments: table } = body.tables;
  const result = body.node(calls.get(call, CallColumn.Result));
  const rows = rowsOf(body, call, factors);
  if (result === NO_NODE || rows.length === 0) return;
  graph.addTraits(result, Trait.Pointer);
  let [unit, isArray] = [1, false];
  for (const row of rows) {
    const [constant, scale] = [table.get(row, ArgumentColumn.Constant), table.get(row, ArgumentColumn.Scale)];
    if (scale !== 0 && constant % scale !== 0) return;
    if (scale !== 0 && constant > scale) return;
    isArray ||= scale !== 0;
    unit *= scale || constant;
  }
  if (unit <= 1 || unit > MAX_STRUCT_SIZE || graph.touch(result).known !== undefined) return;
  if (!isArray) {
    graph.touch(result).size = unit;
    graph.touch(result).addAllocation(unit);
  } else if (unit >= graph.wordSize && graph.touch(result).extent <= unit)
    graph.touch(result).add(new Part(0, 0, unit, Trait.None, 1));
}
