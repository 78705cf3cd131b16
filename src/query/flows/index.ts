// Flows from sources to sinks, as schema/query.yml describes them.
import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import { Answer, Flow, FlowStep, Limit } from "../../../generated/typescript/query.ts";
import { linkedPath } from "../../c/names/paths.ts";
import { Symbols } from "../../decompile/model/symbols.ts";
import { Op, opName } from "../../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import { type Address, addressBits } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { knownAddress, numberValues } from "../code.ts";
import { entityOf } from "../operands.ts";
import type { Context, Fact, Link, Step } from "./facts.ts";
import { PointerMap } from "./pointer-map.ts";
import { type End, Search } from "./search.ts";

/** A value by its index in the function's code, or by a call's address and its position there; -1 is the result. */
export type EndPlace = { readonly fn: ModelFunction } & (
  | { readonly index: number; readonly opcode: string; readonly at: bigint | undefined }
  | { readonly address: Address; readonly position: number }
);

type PlacedStep = Step & { readonly map: PointerMap };

/** How many steps a search may take. */
const DEFAULT_BUDGET = 200_000;

/** A pass may have copied a call. An argument that the code does not set, or a result that it drops, has no end. */
function endsAt(program: Program, place: EndPlace): End[] {
  const map = PointerMap.of(program, place.fn);
  if (map === undefined) return [];
  if ("index" in place) {
    const value = [...numberValues(map.fn).keys()].at(place.index);
    if (value && opName(value.op) === place.opcode && knownAddress(value.address) === place.at)
      return [{ map, value, call: undefined }];
    throw new InputError(`the code of ${linkedPath(place.fn)} has changed since a value was taken from it`);
  }
  return map.calls
    .filter(({ address }) => address === place.address)
    .flatMap((call): End[] => {
      if (place.position < 0) return [{ map, value: call, call: undefined }];
      const value = map.argumentsOf(call)[place.position]?.value;
      return value ? [{ map, value, call }] : [];
    });
}

/** From the start of the fact's context, and through the callees on the way. */
function stepsTo(last: Fact): PlacedStep[] {
  const steps: PlacedStep[] = [];
  const pending: (Fact | PlacedStep)[] = [last];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if ("kind" in next) {
      steps.push(next);
      continue;
    }
    const { context, step, inner, cause } = next;
    if (step) pending.push({ ...step, map: context.map });
    if (step && inner)
      pending.push(inner.fact, { kind: "Call", instruction: step.instruction, map: context.map });
    if (cause) pending.push(cause);
  }
  return steps;
}

/** The steps to each sink that a source's contexts lead to, by the fewest contexts. */
function sinksFrom(starts: readonly Context[]): Map<number, PlacedStep[]> {
  const arrivals = new Map<Context, { from: Context; link: Link } | undefined>(
    starts.map((each) => [each, undefined]),
  );
  const found = new Map<number, PlacedStep[]>();
  for (const context of arrivals.keys()) {
    for (const [position, fact] of context.sinks) {
      if (found.has(position)) continue;
      const legs = [stepsTo(fact)];
      for (let arrival = arrivals.get(context); arrival; arrival = arrivals.get(arrival.from)) {
        const { fact: left, step } = arrival.link;
        if (left) legs.push([...stepsTo(left), ...(step ? [{ ...step, map: left.context.map }] : [])]);
      }
      found.set(position, legs.reverse().flat());
    }
    for (const link of context.links)
      if (!arrivals.has(link.to)) arrivals.set(link.to, { from: context, link });
  }
  return found;
}

/** A parameter or a constant has no instruction, and is placed at its function's entry. */
function locate({ entity, fn }: PointerMap, { address }: Value) {
  return {
    address: addressBits(address === NO_ADDRESS ? fn.address : address),
    functionPath: linkedPath(entity),
  };
}

export function findFlows(
  program: Program,
  sourcePlaces: readonly EndPlace[],
  sinkPlaces: readonly EndPlace[],
  budget = DEFAULT_BUDGET,
): Answer {
  const [sources, sinks] = [sourcePlaces, sinkPlaces].map((places) =>
    places.map((place) => endsAt(program, place)),
  );
  if (sinks.flat().length === 0) return new Answer();
  const search = new Search(program, sinks);
  const starts = sources.map((ends) => ends.map((end) => search.addSource(end)));
  search.run(budget);

  const { names } = Symbols.of(program).table;
  const nameAt = ({ op, operands }: Value): string | undefined => {
    const entity =
      op === Op.Call || op === Op.Load || op === Op.Store ? entityOf(program, operands[0]) : undefined;
    return entity && names.of(entity);
  };
  const describe = ({ kind, instruction, map }: PlacedStep): FlowStep =>
    new FlowStep({ kind, ...locate(map, instruction), name: nameAt(instruction) });
  const atEnd = (kind: Step["kind"], [{ map, value, call }]: End[]): PlacedStep => ({
    kind,
    map,
    instruction: call ?? value,
  });
  const flows = starts.flatMap((contexts, sourceIndex) =>
    [...sinksFrom(contexts)]
      .sort(([a], [b]) => a - b)
      .map(([sinkIndex, between]) => {
        const steps = [atEnd("Source", sources[sourceIndex]), ...between, atEnd("Sink", sinks[sinkIndex])];
        return new Flow({ sourceIndex, sinkIndex, steps: steps.map(describe) });
      }),
  );
  const limits = Array.from(
    search.cuts,
    ([instruction, { kind, map }]) =>
      new Limit({ kind, ...locate(map, instruction), name: nameAt(instruction) }),
  );
  return new Answer({ flows, limits });
}
