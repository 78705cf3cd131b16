// Gives each routine the attributes that the model has for it, with arguments as slots of the convention.

import type { Binary, DynamicFunction, Function as ModelFunction } from "../../generated/typescript/model.ts";
import { prototypeOf } from "../../mixins/base/types.ts";
import { Alignments } from "../abi/alignment.ts";
import type { CallingConvention } from "../abi/calling-convention.ts";
import { conventionOf, placesOf } from "../abi/conventions.ts";
import { dataModelOf } from "../abi/data-model.ts";
import { isHook } from "../debug/library/providers.ts";
import type { CodeMap } from "./flow/code-map.ts";
import type { Routine } from "./flow/routine.ts";

type Callable = ModelFunction | DynamicFunction;

/** The attributes that bear on how calls are traced. */
const FLOW_ATTRIBUTES = [
  ["neverReturns", "NoReturn"],
  ["exitsOnStatus", "ExitsOnStatus"],
  ["countsCalls", "CountsCalls"],
  ["isDispatcher", "Dispatches"],
] as const;

export function readFlowAttributes(routine: Routine, { attributes, name }: Callable): void {
  routine.suppliesSelector = name.startsWith("objc_msgSend$");
  routine.keepsRegisters = isHook(name);
  for (const [field, attribute] of FLOW_ATTRIBUTES) routine[field] = attributes.has(attribute);
}

export function hasFlowAttributes(routine: Routine, entity: Callable | undefined): boolean {
  return FLOW_ATTRIBUTES.every(([field, attribute]) => routine[field] === entity?.attributes.has(attribute));
}

export function readFormatAttributes(model: Binary, code: CodeMap): void {
  const alignments = new Alignments(dataModelOf(model));
  const read = (routine: Routine, entity: Callable | undefined) => {
    if (entity === undefined) return;
    const slotOf = (index: number | undefined) =>
      index === undefined ? undefined : integerSlot(entity, index, code.convention, alignments);
    const { style, argument } = entity.format;
    const slot = slotOf(style === "Invalid" ? undefined : argument);
    routine.format = slot === undefined ? undefined : { style, slot };
    // Of a singular and a plural, the last has all the conversions.
    routine.translatedSlot = slotOf(entity.translatedArguments.at(-1));
    routine.endsWithNull = entity.attributes.has("EndsWithNull");
  };
  for (const [entry, routine] of code.routines) read(routine, model.functionAt(entry));
  for (const [name, routine] of code.imports) read(routine, model.importedDynamicFunctions.get(name));
}

/** Which integer register holds an argument, if one does. With no prototype, all arguments are integers. */
function integerSlot(
  entity: Callable,
  index: number,
  usual: CallingConvention,
  alignments: Alignments,
): number | undefined {
  const prototype = prototypeOf(entity);
  if (prototype === undefined) return index < usual.integerArguments.length ? index : undefined;
  const convention = conventionOf(prototype, usual);
  const { integerArguments, registerNames } = convention;
  const register = placesOf(prototype, convention, alignments)?.arguments[index]?.[0]?.place.register;
  const slot = integerArguments.indexOf(registerNames.indexOf(register ?? ""));
  return slot < 0 ? undefined : slot;
}
