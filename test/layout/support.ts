// Reads the types of an analysed model.

/** A type as short text, in which structs are spelled out and those behind a pointer are just `struct`. */
export function spell(type) {
  const resolved = type?.resolved();
  switch (resolved?.kind) {
    case undefined:
      return "none";
    case "PrimitiveType":
      return resolved.size === 0 ? "void" : `${resolved.primitiveKind}${resolved.size}`;
    case "PointerType":
      return `${resolved.pointeeType.resolved().kind === "StructDefinition" ? "struct" : spell(resolved.pointeeType)}*`;
    case "ArrayType":
      return `${spell(resolved.elementType)}[${resolved.elementCount}]`;
    case "UnionDefinition":
      return `union{${resolved.fields.map((field) => spell(field.type)).join(" ")}}`;
    case "CABIFunctionDefinition":
      return `fn(${resolved.arguments.map((argument) => spell(argument.type)).join(" ")})`;
    default:
      return `{${resolved.fields.map((field) => `${field.offset}:${spell(field.type)}`).join(" ")}}`;
  }
}

/** The offset and size of each field, as in `0:8 8:4`. */
export function spans(struct) {
  return struct.fields.map(({ offset, type }) => `${offset}:${type.byteSize()}`).join(" ");
}

export const prototypeOf = (model, name) => model.functions.named(name).prototype.resolved();
export const pointeeOf = (type) => type?.resolved().pointeeType?.resolved();
export const parameterOf = (model, name, index = 0) =>
  pointeeOf(prototypeOf(model, name).arguments.at(index).type);
export const fieldOf = (struct, offset) => struct.fields.get(BigInt(offset)).type.resolved();
