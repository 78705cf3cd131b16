/** Which prototype spells a function: the model's, a part of it, or one made from its machine signature. */

import type {
  CABIFunctionDefinition,
  DynamicFunction,
  Function as ModelFunction,
} from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { placesOf } from "../../abi/conventions.ts";
import type { PassedPlaces } from "../../abi/passed-places.ts";
import type { PlaceAssignment } from "../../abi/place.ts";
import { parsePlace } from "../../abi/place.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { FunctionType, VOID } from "../../c/tree/types.ts";
import type { Binding, Trust } from "../emit/binding.ts";
import type { Bindings, CallShape } from "./signatures.ts";

export interface Fit {
  readonly binding: Binding;
  /** The prototype whose first `count` parameters are the binding's. */
  readonly named?: { readonly prototype: CABIFunctionDefinition; readonly count: number };
  readonly trust: Trust;
  /** Why the model's prototype is wrong, if it is. */
  readonly contradiction?: string | undefined;
}

interface Context {
  readonly table: TypeTable;
  readonly signatures: Bindings;
  /** Whether a user's prototype must have room for all that the code moves. */
  readonly isExact: boolean;
}

export function fitPrototype(
  entity: ModelFunction | DynamicFunction,
  passed: PassedPlaces,
  shape: CallShape,
  context: Context,
): Fit {
  const { table, signatures, isExact } = context;
  const plain = (contradiction?: string): Fit => ({
    binding: signatures.ofPlaces(shape),
    trust: "none",
    contradiction,
  });
  const prototype = prototypeOf(entity);
  if (prototype === undefined) return plain();
  const declared = table.defined(prototype).resolved;
  if (declared.kind !== "function") return plain();
  if (signatures.passings.conventionOf(declared) !== shape.convention)
    return plain(
      prototype.origin === "User"
        ? `its signature is for ${shape.convention.attribute ?? shape.convention.abi}`
        : undefined,
    );
  const hasOnlySideResults = passed.sideResults.length > 0 && passed.results.length === 0;
  const type = hasOnlySideResults
    ? new FunctionType(VOID, declared.parameters, declared.isVariadic, declared.convention)
    : declared;
  const isWidened = passed.isWidened || passed.results !== entity.signature.results;
  const named = { prototype, count: type.parameters.length };
  if (prototype.origin === "Inferred" || prototype.dictionaryPosition > 0) {
    const binding = signatures.complete(type, shape, "compiler");
    return typeof binding === "string" ? plain() : { binding, named, trust: "none" };
  }
  const lay = (trust: Trust): Binding | string => {
    const binding = isWidened ? signatures.complete(type, shape, trust) : signatures.bind(type, shape, trust);
    // A definition can name what it reads only as a parameter, never as a part of `...`.
    const unnamed =
      typeof binding === "object" ? binding.extras.find(({ index }) => index !== undefined) : undefined;
    return unnamed?.index !== undefined && "entry" in entity
      ? `it has no parameter for ${shape.arguments[unnamed.index]}`
      : binding;
  };
  const places = placesOf(prototype, signatures.passings.conventionOf(type), table.alignments);
  const isSure = places !== undefined && isSpelledTruly(places, declared, signatures);
  const trust = prototype.origin !== "User" && isSure ? "compiler" : isExact ? "none" : "user";
  const binding = lay(trust);
  if (typeof binding === "object" && (isSure || usesAllParameters(binding, signatures)))
    return { binding, named, trust };
  if (places === undefined ? type.convention !== undefined : !isSure)
    return fitStart(prototype, type, shape, signatures) ?? plain();
  // A variadic function may read its unnamed arguments straight from the stack.
  const readsUnnamed =
    type.isVariadic &&
    shape.arguments.some(
      (label) =>
        typeof binding === "string" && parsePlace(label)?.register === undefined && binding.endsWith(label),
    );
  if (isWidened || readsUnnamed) return plain();
  const lenient = trust === "none" ? lay("user") : binding;
  return plain(typeof lenient === "string" ? lenient : undefined);
}

/** Whether all compilers give it these places, and gcc gives the same to the types as the header spells them. */
function isSpelledTruly(places: PlaceAssignment, type: FunctionType, { passings }: Bindings): boolean {
  // The header spells padding as members.
  const textOf = (each: PlaceAssignment) =>
    JSON.stringify(each, (key, value) => (key === "isPadding" || key === "isDisputed" ? undefined : value));
  return !places.isDisputed && textOf(places) === textOf(passings.of(type));
}

/**
 * A prototype that leaves a parameter without a place may fit only by chance, with its names on other values.
 * Before `...`, so may one that takes a place more than the code does, as the unnamed arguments would start later.
 */
function usesAllParameters({ type, declared, parameters: all }: Binding, { passings }: Bindings): boolean {
  const parameters = declared ? all.slice(1) : all;
  return passings
    .of(declared ?? type)
    .arguments.every(
      ({ length }, position) =>
        parameters[position].length >= (type.isVariadic ? length : Math.min(length, 1)),
    );
}

/** The parameters before the first whose passing is in doubt keep their names and types. */
function fitStart(
  prototype: CABIFunctionDefinition,
  type: FunctionType,
  shape: CallShape,
  signatures: Bindings,
): Fit | undefined {
  if (type.convention === "unknown" || shape.fixed >= 0) return undefined;
  // A result that may go in memory may move every argument.
  if (type.result.resolved.kind === "record") return undefined;
  const count = type.parameters.findIndex(({ resolved, size }) => resolved.kind === "record" || size > 8);
  if (count <= 0) return undefined;
  const binding = signatures.complete(
    new FunctionType(type.result, type.parameters.slice(0, count), false, type.convention),
    shape,
    "none",
  );
  return typeof binding === "string" ? undefined : { binding, named: { prototype, count }, trust: "none" };
}
