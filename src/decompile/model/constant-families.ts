/** The families of constants that the model gives to fields, variables and parameters. */
import type { Binary } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import type { Linked } from "../../c/names/paths.ts";
import type { Variable } from "../../c/tree/nodes.ts";
import type { RecordField } from "../../c/tree/types.ts";
import { entityOf } from "./entities.ts";

/** A field or a symbol lasts only until the model changes in more than names. A function has one for each parameter. */
const families = new WeakMap<Variable | RecordField, readonly string[]>();

export function statedFamily(
  model: Binary,
  holder: Variable | RecordField,
  position = 0,
): string | undefined {
  if (!families.has(holder)) {
    const entity = entityOf(model, holder) as Linked | undefined;
    const parts = entity && "prototype" in entity ? prototypeOf(entity)?.arguments.slice() : [entity];
    families.set(holder, parts?.map((part) => (part && "constants" in part ? part.constants : "")) ?? []);
  }
  return families.get(holder)?.[position];
}
