import { type Binary, DefinedType, type TypeDefinition } from "../../../generated/typescript/model.ts";
import { walk } from "../../tree/node.ts";

/** Every reference to a definition. */
export function usesOf(model: Binary, definition: TypeDefinition): DefinedType[] {
  const uses: DefinedType[] = [];
  walk(model, (node) => {
    if (node instanceof DefinedType && node.definition === definition) uses.push(node);
  });
  return uses;
}
