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

/** By its class's name, whatever the user calls either. None for a class that adds no slot. */
export function vtableStructNamed(model: Binary, className: string): StructDefinition | undefined {
  const name = vtableNameOf(className);
  const struct = model.typeDefinitions.named(name) ?? model.typeDefinitions.find(isInferredAs(name));
  return struct?.kind === "StructDefinition" ? struct : undefined;
}

const isInferredAs = (name: string) => (definition: TypeDefinition) => definition.inferredName === name;
