/** Types as C spells them: declarators, inside out. */
import { type Mark, unmarked } from "./markup.ts";
import { ANY_ARGUMENTS } from "./prelude.ts";
import { ATOMIC, CONST, type CType, type FunctionType, type TypeName, VOLATILE } from "./types.ts";

export interface Spelling {
  readonly mark: Mark;
  /** Text to stand for the type at the heart of a declaration, such as its whole definition. */
  readonly inline?: (type: CType) => string | undefined;
}

const PLAIN: Spelling = { mark: unmarked };

/** As in a cast: `char *`, `int (*)(void)`. */
export function spellType(type: CType, spelling: Spelling = PLAIN): string {
  return spellDeclaration(type, "", spelling);
}

/** `char *name`, `int (*name)(void)`. */
export function spellDeclaration(type: CType, name: string, spelling: Spelling = PLAIN): string {
  let declarator = name;
  let qualifiers = "";
  let isPointer = false;
  for (let layer = type; ; ) {
    if (layer.kind === "qualified") {
      qualifiers = spellQualifiers(layer.qualifiers, spelling.mark);
      layer = layer.base;
    } else if (layer.kind === "pointer" && layer.size === layer.nativeSize) {
      declarator = `*${declarator === "" ? qualifiers.trimEnd() : qualifiers}${declarator}`;
      qualifiers = "";
      isPointer = true;
      layer = layer.pointee;
    } else if (layer.kind === "array" || layer.kind === "function") {
      const convention = layer.kind === "function" && declarator !== "" ? spellConvention(layer) : "";
      if (isPointer || convention !== "") declarator = `(${convention}${declarator})`;
      isPointer = false;
      if (layer.kind === "array") {
        declarator += `[${layer.count}]`;
        layer = layer.element;
      } else {
        declarator += spellParameters(layer, [], spelling);
        layer = layer.result;
      }
    } else {
      const specifier = qualifiers + (spelling.inline?.(layer) ?? spellSpecifier(layer, spelling));
      return declarator === "" ? specifier : `${specifier} ${declarator}`;
    }
  }
}

/** As `spellDeclaration`, but with `name[]` for a flexible array, where C allows that. */
export function spellOpenEnded(type: CType, name: string, spelling: Spelling = PLAIN): string {
  const isOpen = type.kind === "array" && type.count === 0;
  return isOpen
    ? spellDeclaration(type.element, `${name}[]`, spelling)
    : spellDeclaration(type, name, spelling);
}

/** `int name(char *text, ...)`. */
export function spellFunction(
  type: FunctionType,
  name: string,
  parameterNames: readonly string[],
  spelling: Spelling = PLAIN,
): string {
  const declarator = name + spellParameters(type, parameterNames, spelling);
  return spellConvention(type) + spellDeclaration(type.result, declarator, spelling);
}

function spellConvention({ convention }: FunctionType): string {
  if (convention === undefined) return "";
  if (convention !== "unknown" && convention.go !== undefined) return `/* ${convention.abi} */ `;
  return convention === "unknown" || convention.attribute === undefined
    ? "/* in another calling convention */ "
    : `__attribute__((${convention.attribute})) `;
}

function spellParameters(type: FunctionType, names: readonly string[], spelling: Spelling): string {
  if (type.parameters.length === 0)
    return type.isVariadic ? `(${ANY_ARGUMENTS})` : `(${spelling.mark("type", "void")})`;
  const parameters = type.parameters.map((parameter, position) =>
    spellDeclaration(parameter, names[position] ?? "", spelling),
  );
  return `(${parameters.join(", ")}${type.isVariadic ? ", ..." : ""})`;
}

const QUALIFIERS = [
  [CONST, "const"],
  [VOLATILE, "volatile"],
  [ATOMIC, "_Atomic"],
] as const;

function spellQualifiers(qualifiers: number, mark: Mark): string {
  return QUALIFIERS.map(([bit, word]) => (qualifiers & bit ? `${mark("keyword", word)} ` : "")).join("");
}

function spellSpecifier(
  type: Exclude<CType, { kind: "qualified" | "array" | "function" }>,
  spelling: Spelling,
): string {
  switch (type.kind) {
    case "void":
      return spelling.mark("type", "void");
    case "integer":
    case "float":
      return spelling.mark("type", type.name);
    case "pointer":
      return `${spelling.mark("type", `pointer${type.size * 8}_t`)}(${spellType(type.pointee, spelling)})`;
    default:
      return spellTypeName(type.name, spelling.mark);
  }
}

function spellTypeName({ keyword, identifier, identity }: TypeName, mark: Mark): string {
  const name = mark("type", identifier, identity);
  return keyword === "" ? name : `${mark("keyword", keyword)} ${name}`;
}
