// Which struct of the model stands for which class. The two share a name, unless the user has renamed the struct.
import type { Binary, StructDefinition, TypeDefinition } from "../../../generated/typescript/model.ts";

/** The name of the class that a definition stands for, if any. */
export function classNameOf(model: Binary, { inferredName, name }: TypeDefinition): string | undefined {
  return [inferredName, name].find((each) => each !== "" && model.classHierarchy.has(each));
}

/** By the name of the class. Debug info may declare a struct besides defining it. */
export function structsOfClasses(model: Binary): Map<string, StructDefinition> {
  const structs = new Map<string, StructDefinition>();
  for (const definition of model.typeDefinitions) {
    const name = classNameOf(model, definition);
    if (
      name !== undefined &&
      definition.kind === "StructDefinition" &&
      (structs.get(name)?.isIncomplete ?? true)
    )
      structs.set(name, definition);
  }
  return structs;
}

/** The struct of the vtable that a class starts with. That is the nearest base's, if the class adds no slot. */
export const vtableNameOf = (className: string): string => `${className}::vtable`;

/** None for a class that adds no slot. */
export function vtableStructOf(model: Binary, definition: TypeDefinition): TypeDefinition | undefined {
  const name = classNameOf(model, definition);
  return name === undefined ? undefined : model.typeDefinitions.named(vtableNameOf(name));
}
