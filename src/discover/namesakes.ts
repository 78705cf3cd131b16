// Where symbols leave it open whether an import is the C library's, its calls decide. One that they contradict
// only shares a name with the library's function, and loses all that the table gave it.

import { type Binary, type DynamicFunction, Format } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { doubtfulImports } from "../debug/library/providers.ts";
import { present } from "../support/errors.ts";
import type { CodeMap } from "./flow/code-map.ts";
import type { Routine, TracedBody, TracedCall } from "./flow/routine.ts";
import { Tracer } from "./flow/tracer.ts";
import type { CallGraph } from "./signatures/call-graph.ts";
import type { Passing, SignatureSite } from "./signatures/contract.ts";
import { FRESH, SET, ValueOrigins, VOID } from "./signatures/origins.ts";

/** Finds those that were taken never to return, but are called as if they did. Returns whether there are any. */
export function disownReturning(model: Binary, code: CodeMap): boolean {
  const contradicted = suspects(model, code).filter(([entity, routine]) => {
    if (!entity.attributes.has("NoReturn")) return false;
    const isVariadic = libraryPrototype(entity)?.isVariadic === true;
    const verdicts = [...code.routines.values()].flatMap(
      (caller) =>
        caller.body?.calls
          .filter(({ callee }) => callee === routine)
          .map((call) =>
            isVariadic && !setsVectorCount(code, caller, call)
              ? "returns"
              : verdictOn(code, caller.body as TracedBody, call),
          ) ?? [],
    );
    return verdicts.includes("returns") && !verdicts.includes("ends");
  });
  for (const [entity, routine] of contradicted) disown(entity, routine);
  return contradicted.length > 0;
}

/** Finds those whose every call passes other registers than the prototype has. Returns whether there are any. */
export function disownMisdeclared(model: Binary, program: CallGraph): boolean {
  const declared = suspects(model, program.code).filter(([entity]) => libraryPrototype(entity));
  if (declared.length === 0) return false;
  const origins = new ValueOrigins(program);
  for (const { code } of program.functions) if (code !== undefined) origins.update(code);
  const contradicted = declared.filter(([, routine]) => {
    const { sites, declared: passing, named } = program.contractOf(routine);
    const differs = (site: SignatureSite) =>
      passing !== undefined && passesOthers(program, origins, site, passing);
    return named === undefined && sites.length > 0 && sites.every(differs);
  });
  for (const [entity, routine] of contradicted) disown(entity, routine);
  return contradicted.length > 0;
}

function suspects(model: Binary, code: CodeMap): [DynamicFunction, Routine][] {
  const doubtful = model.importedDynamicFunctions.filter(doubtfulImports(code.image));
  return doubtful.map((entity) => [entity, code.importNamed(entity.name)]);
}

function libraryPrototype({ prototype }: DynamicFunction) {
  const definition = prototypeOf({ prototype });
  return definition?.origin === "Library" ? definition : undefined;
}

function disown(entity: DynamicFunction, routine: Routine): void {
  if (libraryPrototype(entity)) entity.prototype = undefined;
  Object.assign(entity, { attributes: [], format: new Format(), sizeArguments: [], translatedArguments: [] });
  routine.format = routine.translatedSlot = undefined;
}

/** A compiler that knows a function never to return does not jump to it, and puts no code after it for it alone. */
function verdictOn(
  code: CodeMap,
  body: TracedBody,
  { address, isTail }: TracedCall,
): "returns" | "ends" | "unknown" {
  if (isTail) return "returns";
  const limit = code.limitAfter(address);
  const following = code.skipPadding(code.decode(address)?.next ?? limit, limit);
  if (following >= limit) return "ends";
  return body.covers(following) || code.decode(following)?.flow === "trap" ? "unknown" : "returns";
}

function setsVectorCount(code: CodeMap, caller: Routine, { address }: TracedCall): boolean {
  const { variadic, vectorArguments } = code.convention;
  if (variadic.vectorCount === undefined) return true;
  const tracer = new Tracer(code, caller);
  tracer.run();
  const count = tracer.slice().soleConstant(variadic.vectorCount, present(code.decode(address)));
  return count !== undefined && count <= vectorArguments.length;
}

/** Whether a declared argument has no value, or the register after the last of its kind is set for nothing else. */
function passesOthers(
  program: CallGraph,
  origins: ValueOrigins,
  site: SignatureSite,
  declared: Passing,
): boolean {
  const { slots } = declared;
  const flagsAt = (slot: number) => origins.flags[program.argumentAt(site, slot)];
  const { integers, vectors } = slots.countsIn(declared.arguments);
  return (
    declared.arguments.some((size, slot) => size > 0 && (flagsAt(slot) & (VOID | SET)) === VOID) ||
    (integers < slots.firstVector && (flagsAt(integers) & FRESH) !== 0) ||
    (slots.firstVector + vectors < slots.chain && (flagsAt(slots.firstVector + vectors) & FRESH) !== 0)
  );
}
