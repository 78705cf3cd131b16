// Compares a model's types with those that importing its `debug-elf` gives.
import type { Binary, Type, TypeDefinition } from "../../generated/typescript/model.ts";
import { Names } from "../../src/c/names/index.ts";

/** A line for each definition, function and variable that has a type. Names are those of the C. */
export function describeTypes(model: Binary): string[] {
  const names = new Names(model);
  const nameOf = (definition: TypeDefinition): string =>
    names.isBuiltIn(definition) ? definition.name : names.tag(definition);
  const use = (definition: TypeDefinition): string =>
    definition.kind === "CABIFunctionDefinition" && definition.name === ""
      ? body(definition)
      : nameOf(definition);

  function spell(type: Type | undefined): string {
    if (type === undefined) return "Void0";
    const qualifiers = (type.isConst ? "const " : "") + (type.isVolatile ? "volatile " : "");
    if (type.kind === "PrimitiveType") return `${qualifiers}${type.primitiveKind}${type.size}`;
    if (type.kind === "PointerType") return `${qualifiers}*${spell(type.pointeeType)}`;
    if (type.kind === "ArrayType") return `[${type.elementCount}]${spell(type.elementType)}`;
    return qualifiers + (type.definition ? use(type.definition) : "");
  }

  function body(definition: TypeDefinition): string {
    switch (definition.kind) {
      case "CABIFunctionDefinition": {
        const parameters = definition.arguments.map(({ type }) => spell(type));
        return `(${parameters}${definition.isVariadic ? "..." : ""}) ${spell(definition.returnType)}`;
      }
      case "TypedefDefinition":
        return spell(definition.underlyingType);
      case "EnumDefinition":
        return `enum ${definition.byteSize()} {${definition.entries.map((entry) => `${names.constants(definition, entry)}=${entry.value}`)}}`;
      default: {
        const members = names
          .members(definition)
          .map(
            ({ identifier, bitOffset, bitSize, field }) =>
              `${identifier}@${bitOffset}:${bitSize} ${spell(field.type)}`,
          );
        return `${definition.kind} ${definition.byteSize()} {${members.join("; ")}}`;
      }
    }
  }

  return [
    ...model.typeDefinitions
      .filter((definition) => definition.kind !== "CABIFunctionDefinition" || definition.name !== "")
      .map((definition) => `type ${nameOf(definition)}: ${body(definition)}`),
    ...[...model.functions, ...model.importedDynamicFunctions].flatMap((fn) =>
      fn.prototype ? `function ${names.of(fn)}: ${spell(fn.prototype)}` : [],
    ),
    ...model.globalVariables.flatMap((each) =>
      each.type ? `variable ${names.of(each)}: ${spell(each.type)}` : [],
    ),
  ];
}

/** The lines of `model` that `imported` lacks. */
export function lostTypes(model: Binary, imported: Binary): string[] {
  const kept = new Set(describeTypes(imported));
  return describeTypes(model).filter((line) => !kept.has(line));
}
