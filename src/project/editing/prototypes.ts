// Gives a function a prototype that is its alone, or a new one that keeps the words of the old.

import {
  Argument,
  type Binary,
  CABIFunctionDefinition,
  type Type,
} from "../../../generated/typescript/model.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { definedAs, prototypeOf, stableId } from "../../../mixins/base/types.ts";
import { InputError } from "../../support/errors.ts";
import { pathOf } from "../../tree/index.ts";
import { usesOf } from "../model-index.ts";
import type { PrintedScope } from "./printed-locals.ts";

export const isVoid = (type: Type): boolean => {
  const resolved = type.resolved();
  return resolved?.kind === "PrimitiveType" && resolved.primitiveKind === "Void";
};

/** Debug info shares one prototype among functions that look alike, but an edit is meant for one of them. */
export function ownPrototype(model: Binary, owner: Callable): CABIFunctionDefinition {
  const shared = prototypeOf(owner);
  const [use, other] = shared ? usesOf(model, shared) : [];
  if (shared?.name === "" && use === owner.prototype && !other) return shared;
  const own = shared?.clone() ?? new CABIFunctionDefinition({ origin: "Inferred", abi: model.defaultAbi });
  own.id = stableId(model, `own prototype ${pathOf(owner)}`);
  own.name = "";
  own.comment = "";
  owner.prototype = definedAs(model.typeDefinitions.add(own));
  return own;
}

/** A recovered prototype leaves out the parameters that the code only passes on, though C prints them. */
export function addPrintedParameters(
  prototype: CABIFunctionDefinition,
  printed: PrintedScope["parameters"],
  readType: (text: string) => Type,
): void {
  for (let index = prototype.arguments.length; index < printed.length; index++)
    prototype.arguments.add(new Argument({ index, type: readType(printed[index].type) }));
}

/** A parameter that `type` leaves unnamed, or calls `a1`, keeps its name; all keep their comments. */
export function replacePrototype(model: Binary, owner: Callable, type: Type): void {
  const [old, given] = [prototypeOf(owner), type.resolved()];
  if (!(given instanceof CABIFunctionDefinition))
    throw new InputError(`a function's type is a prototype, such as "int (char *name)"`);
  owner.prototype = type;
  if (old === undefined || old === given) return;
  const isNamed = (argument: Argument): boolean =>
    !["", ...argument.automaticNames()].includes(argument.name);
  const names = new Set(given.arguments.filter(isNamed).map(({ name }) => name));
  const words = given.arguments.map((argument) => {
    const atPosition = old.arguments.get(argument.index);
    const namesake = isNamed(argument) ? old.arguments.find(({ name }) => name === argument.name) : undefined;
    const before = namesake ?? (names.has(atPosition?.name ?? "") ? undefined : atPosition);
    const name = isNamed(argument) ? argument.name : (before?.name ?? "");
    return { name, comment: argument.comment || (before?.comment ?? "") };
  });
  const returnValueComment = given.returnValueComment || old.returnValueComment;
  const isComplete =
    returnValueComment === given.returnValueComment &&
    given.arguments.every(
      ({ name, comment }, at) => name === words[at].name && comment === words[at].comment,
    );
  if (isComplete) return;
  const own = ownPrototype(model, owner);
  own.returnValueComment = returnValueComment;
  own.arguments.forEach((argument, at) => {
    Object.assign(argument, words[at]);
  });
}
