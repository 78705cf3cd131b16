// Symbols, names and types as C++ text, in the style of GNU's `c++filt`.
import { flattened } from "./instantiate.ts";
import type { CxxSymbol, CxxType, FunctionType, NamePart, QualifiedName } from "./tree.ts";

/** As in `std::vector<int>::size() const`. A result is left out. */
export function printSymbol(symbol: CxxSymbol, withParameters = true): string {
  switch (symbol.kind) {
    case "entity":
      return (
        printName(symbol.name) + (symbol.signature && withParameters ? parameters(symbol.signature) : "")
      );
    case "derived":
      return `${symbol.role} ${printSymbol(symbol.target, withParameters)}`;
    case "table":
      return `${symbol.role} for ${symbol.base ? `${printType(symbol.base)}-in-` : ""}${printType(symbol.type)}`;
  }
}

export function printName(name: QualifiedName): string {
  return name.map(printPart).join("::");
}

function printPart({ kind, identifier, templateArguments, detail, signature }: NamePart): string {
  let text = identifier;
  if (detail && kind === "conversion") text += ` ${printType(detail)}`;
  else if (detail && kind === "identifier") text = printType(detail);
  else if (detail) text = text.replace("#", () => `${printType(detail)}#`);
  if (templateArguments) {
    const inner = list(templateArguments);
    text += `${text.endsWith("<") ? " " : ""}<${inner}${inner.endsWith(">") ? " " : ""}>`;
  }
  return signature ? text + parameters(signature) : text;
}

function list(types: readonly CxxType[]): string {
  return types
    .flatMap(flattened)
    .map((type) => printType(type))
    .join(", ");
}

function parameters({ parameters, isVariadic, qualifiers }: FunctionType): string {
  const rest = isVariadic ? `${parameters.length > 0 ? ", " : ""}...` : "";
  return `(${list(parameters)}${rest})${qualifiers}`;
}

/** `declarator` is what the types around this one have made so far, such as `*` or `(*)(int)`. */
export function printType(type: CxxType, declarator = ""): string {
  const spaced = /^[\w([{]/.test(declarator) ? ` ${declarator}` : declarator;
  const grouped = declarator === "" || declarator.startsWith("[") ? declarator : `(${declarator})`;
  switch (type.kind) {
    case "builtin":
      return type.name + spaced;
    case "named":
      return printName(type.name) + spaced;
    case "pointer":
      return printType(type.target, type.sign + declarator);
    case "qualified":
      return printType(type.target, type.qualifiers + spaced);
    case "member-pointer":
      return printType(type.target, `${printType(type.owner)}::*${declarator}`);
    case "array":
      return printType(
        type.target,
        `${grouped}${grouped.endsWith(")") ? " " : ""}[${printType(type.length)}]`,
      );
    case "function":
      return type.result ? printType(type.result, grouped + parameters(type)) : grouped + parameters(type);
    case "pack":
      return list(type.items) + spaced;
    case "text":
      return (
        type.pieces.map((piece) => (typeof piece === "string" ? piece : printType(piece))).join("") + spaced
      );
    case "parameter":
    case "expansion":
      throw new Error(`a ${type.kind} was not instantiated`);
  }
}
