import { Binary } from "../../../generated/typescript/model.ts";
import { describedRootClass } from "../../store/described-classes.ts";
import type { Descriptor, RootClass } from "../../tree/index.ts";

/** How a request says which schema it means. */
export interface SchemaName {
  /** The Python package. */
  readonly module: string;
  /** Where that package is, if it has a file. */
  readonly file: string | null;
  readonly descriptor: Descriptor;
}

const classes = new Map<string, RootClass>();

export function classOf({ module, file, descriptor }: SchemaName): RootClass {
  if (module === "osteon.model") return Binary;
  const identity = JSON.stringify([file, descriptor]);
  const found = classes.get(identity) ?? describedRootClass(descriptor, file ?? undefined);
  classes.set(identity, found);
  return found;
}
