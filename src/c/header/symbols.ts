/** Writes the declarations of functions and variables. */
import { prototypeOf } from "../../../mixins/base/types.ts";
import { demangle } from "../../binary/demangle.ts";
import { importCopiedTo, symbolLabel } from "../names/index.ts";
import { type Linked, linkedPath } from "../names/paths.ts";
import { shortName } from "../names/qualified.ts";
import { unmarked } from "../tree/markup.ts";
import { type Spelling, spellFunction, spellOpenEnded } from "../tree/spelling.ts";
import type { TypeTable } from "../tree/type-table.ts";
import { arrayOf, type CType, FunctionType, I32, isChar, sameType, U8, VOID } from "../tree/types.ts";
import { WIDTH, wrapLine } from "../tree/wrapping.ts";

/** The type to declare it with. With none in the model, a function is `void f()` and a variable is bytes. */
export function declaredType(table: TypeTable, entity: Linked): CType {
  if ("prototype" in entity)
    return entity.prototype === undefined
      ? new FunctionType(VOID, [], true)
      : table.of(entity.prototype).resolved;
  return entity.type === undefined
    ? arrayOf(U8, "size" in entity ? Number(entity.size) : 0)
    : table.of(entity.type);
}

/** What its identifier leaves out of a C++ name, as in `geo::Shape::scale(double) const`. Empty for any other. */
export function fullName(entity: Linked): string {
  const symbol = "origin" in entity ? entity.linkageName : entity.name;
  const demangled = demangle(symbol);
  if (demangled !== symbol) return shortName(demangled);
  return entity.name.includes("::") ? shortName(entity.name) : "";
}

/** The entity's full name and comment, then its arguments' as `@param name text` and its result's as `@return text`. */
export function symbolComment(table: TypeTable, entity: Linked): string {
  const prototype = "prototype" in entity ? prototypeOf(entity) : undefined;
  const lines = [fullName(entity), entity.comment];
  if (prototype === undefined) return lines.filter((line) => line !== "").join("\n");
  prototype.arguments.forEach(({ comment }, position) => {
    if (comment !== "") lines.push(`@param ${table.names.parameters(prototype)[position]} ${comment}`);
  });
  if (prototype.returnValueComment !== "") lines.push(`@return ${prototype.returnValueComment}`);
  return lines.filter((line) => line !== "").join("\n");
}

/** clang refuses any other `main`. */
function isValidMain({ result, parameters }: FunctionType): boolean {
  return (
    sameType(result, I32) &&
    parameters.length <= 3 &&
    parameters.every((type, position) => (position === 0 ? sameType(type, I32) : pointsToText(type)))
  );
}

function pointsToText({ resolved }: CType): boolean {
  const inner = resolved.kind === "pointer" ? resolved.pointee.resolved : VOID;
  return inner.kind === "pointer" && isChar(inner.pointee);
}

/** The declaration, with its semicolon. */
export function declareSymbol(table: TypeTable, entity: Linked, spelling: Spelling): string {
  const { mark } = spelling;
  const type = declaredType(table, entity);
  const identifier = table.names.of(entity);
  const imported =
    "size" in entity ? importCopiedTo(table.model, entity) : "origin" in entity ? undefined : entity;
  const label = symbolLabel(identifier, imported?.name);
  if (!("prototype" in entity) || type.kind !== "function") {
    const local =
      "isThreadLocal" in entity && entity.isThreadLocal ? `${mark("keyword", "_Thread_local")} ` : "";
    return `${mark("keyword", "extern")} ${local}${spellOpenEnded(type, mark("global", identifier, linkedPath(entity)), spelling)}${label};`;
  }
  const prototype = "prototype" in entity ? prototypeOf(entity) : undefined;
  // Automatic names are those of the function's body, which an import lacks.
  const hasNames =
    "entry" in entity || prototype?.arguments.some(({ name, comment }) => name + comment !== "");
  const names = prototype !== undefined && hasNames ? table.names.parameters(prototype) : [];
  if (identifier === "main" && !isValidMain(type))
    return mark("comment", `// ${spellFunction(type, identifier, names, { ...spelling, mark: unmarked })};`);
  const name = mark("function", identifier, linkedPath(entity));
  const head =
    prototype === undefined
      ? `${mark("type", "void")} ${name}()`
      : spellFunction(type, name, names, spelling);
  const returnsTwice = entity.attributes.has("ReturnsTwice")
    ? ` ${mark("keyword", "__attribute__")}((returns_twice))`
    : "";
  // Compilers warn of a `main` that is declared never to return.
  const neverReturns = entity.attributes.has("NoReturn") && identifier !== "main";
  const text = `${neverReturns ? `${mark("keyword", "_Noreturn")} ` : ""}${head}${label}${returnsTwice};`;
  return text.length > WIDTH ? wrapLine(text).join("\n") : text;
}
