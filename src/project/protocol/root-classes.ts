import { Binary } from "../../../generated/typescript/model.ts";
import { type Descriptor, type RootClass, rootClassOf } from "../../tree/index.ts";

/** How a request says which schema it means. */
export interface SchemaName {
  /** The Python package. */
  readonly module: string;
  readonly descriptor: Descriptor;
}

const classes = new Map<string, RootClass>();

export function classOf({ module, descriptor }: SchemaName): RootClass {
  // Only our own class has the rules that its mixins add to `verify`.
  if (module === "osteon.model") return Binary;
  const identity = JSON.stringify(descriptor);
  const found = classes.get(identity) ?? rootClassOf(descriptor);
  classes.set(identity, found);
  return found;
}
