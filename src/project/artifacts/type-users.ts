// Which functions can use a type at all, found without lifting any.
import type { Function, TypeDefinition } from "../../../generated/typescript/model.ts";
import { CodeReader } from "../../discover/listing/function-code.ts";
import { referentOf } from "../../discover/listing/referents.ts";
import type { Program } from "../../machine/program.ts";
import type { Entity } from "../../tree/index.ts";
import { definitionsUsedBy } from "../memo/layouts.ts";

/** The wanted definitions, and all that hold them, point to them or name them, however indirectly. */
function leadingTo(wanted: Iterable<TypeDefinition>, all: Iterable<TypeDefinition>): Set<TypeDefinition> {
  const users = new Map<TypeDefinition, Set<TypeDefinition>>();
  for (const user of all)
    for (const used of definitionsUsedBy(user)) users.set(used, (users.get(used) ?? new Set()).add(user));
  const reached = new Set(wanted);
  for (const definition of reached) for (const user of users.get(definition) ?? []) reached.add(user);
  return reached;
}

/**
 * A value gets its type from its function's prototype and locals, or from the declaration of something
 * that the code refers to. If none of those leads to a wanted definition, the function is left out.
 */
export function possibleUsersOf(wanted: Iterable<TypeDefinition>, program: Program): Function[] {
  const { model } = program;
  const leading = leadingTo(wanted, model.typeDefinitions);
  const leads = (entity: Entity | undefined): boolean =>
    entity !== undefined && definitionsUsedBy(entity).some((definition) => leading.has(definition));
  const sources = new Set<Entity | undefined>([
    ...[...model.functions, ...model.importedDynamicFunctions].filter(({ prototype }) => leads(prototype)),
    ...[...model.globalVariables, ...model.importedVariables].filter(({ type }) => leads(type)),
  ]);
  const reader = new CodeReader(program);
  const refersToSource = (fn: Function): boolean =>
    reader
      .lines(fn)
      .some(
        ({ calls, references }) =>
          calls.some(({ callee }) => callee && sources.has(referentOf(callee).entity)) ||
          references.some(({ referent }) => sources.has(referent.entity)),
      );
  return model.functions.filter((fn) => leads(fn) || (sources.size > 0 && refersToSource(fn)));
}
