// Turns the paths of schema/disassembly.yml into objects.
import type { Instruction } from "../../generated/typescript/disassembly.ts";
import type {
  DynamicFunction,
  Function,
  GlobalVariable,
  ImportedVariable,
} from "../../generated/typescript/project-model.ts";
import { entityAt } from "./answers.ts";

type Linked = Function | DynamicFunction | GlobalVariable | ImportedVariable;

export function instructionMixin() {
  return {
    /** The functions, imports and variables that it calls or refers to. */
    get entities(): Linked[] {
      return this.entityPaths.flatMap((path) => entityAt<Linked>(this, path) ?? []);
    },
  } satisfies ThisType<Instruction>;
}
