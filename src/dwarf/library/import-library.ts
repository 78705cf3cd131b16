// Gives imports from the C library, and from the C++ runtime, their prototypes and attributes.
import { readFileSync } from "node:fs";
import type { Binary, DynamicFunction, TypeDefinition } from "../../../generated/typescript/model.ts";
import type { SymbolIndex } from "../../elf/symbol-index.ts";
import { packagePath } from "../../support/package-path.ts";
import { ModelTypes } from "../types/model-types.ts";
import type { Shape, ShapeKind } from "../types/shape.ts";
import { type LibraryTable, libraryName, libraryShape } from "./table.ts";

/** DWARF has no way to say this, and compilers too go by the name. */
const RETURNS_TWICE = /^_{0,2}(setjmp|sigsetjmp|savectx|vfork|getcontext)$/;
/** A symbol with any other version comes from another library, whatever its name. */
const RUNTIME_VERSION = /^(GLIBC|GLIBCXX|CXXABI|GCC|FBSD|LIBC)(_|$)|^$/;
/** The C libraries of FreeBSD and Android. */
const OTHER_SYSTEM_VERSION = /^(FBSD|LIBC)/;
/** The functions of the table that never return, and whose names the C standard leaves to programs. */
const UNRESERVED = /^v?errx?$/;

const DEFINITION_KINDS: Readonly<Partial<Record<ShapeKind, TypeDefinition["kind"]>>> = {
  struct: "StructDefinition",
  union: "UnionDefinition",
  enum: "EnumDefinition",
  typedef: "TypedefDefinition",
};

export function importLibrary(model: Binary, index: SymbolIndex): void {
  const table: LibraryTable = JSON.parse(readFileSync(packagePath("data", "c-library.json"), "utf8"));
  const noReturn = new Set(table.noReturn);
  function setAttributes({ attributes }: Pick<DynamicFunction, "attributes">, name: string): void {
    if (noReturn.has(name)) attributes.add("NoReturn");
    if (RETURNS_TWICE.test(name)) attributes.add("ReturnsTwice");
  }
  const isFromRuntime = ({ symbolVersion }: { symbolVersion: string }) => RUNTIME_VERSION.test(symbolVersion);
  const functions = model.importedDynamicFunctions.filter(isFromRuntime);
  for (const imported of functions) setAttributes(imported, imported.name);

  // A binary that imports none of them carries its own C library.
  if (!functions.some(({ name }) => noReturn.has(name) || name === "__cxa_finalize"))
    for (const [entry, symbols] of index.functions)
      for (const { name, binding } of symbols) {
        const isKnown = binding !== "local" && (noReturn.has(name) || RETURNS_TWICE.test(name));
        const fn = isKnown && !UNRESERVED.test(name) && model.functions.get(index.codeAddress(entry));
        if (fn) setAttributes(fn, name);
      }

  // The table's types have the sizes and layouts of Linux on x86-64.
  if (
    model.architecture !== "x86_64" ||
    functions.some(({ symbolVersion }) => OTHER_SYSTEM_VERSION.test(symbolVersion))
  )
    return;
  const shapeAt = (at: number) => libraryShape(table, at);
  const types = new ModelTypes(model, { origin: "Library", shapeAt, existing: namesakesIn(model) });
  for (const imported of functions) {
    const name = libraryName(imported.name);
    if (Object.hasOwn(table.functions, name))
      imported.prototype ??= types.prototype(table.functions[name], imported.name);
  }
  const variableType = (name: string) =>
    Object.hasOwn(table.variables, name) ? types.variableType(table.variables[name], name) : undefined;
  for (const imported of model.importedVariables.filter(isFromRuntime))
    imported.type ??= variableType(imported.name);
  for (const { kind, symbol, address } of index.elf.relocations) {
    const copy = kind === "copy" && model.globalVariables.get(index.dataAddress(address));
    if (copy && symbol && RUNTIME_VERSION.test(symbol.version?.name ?? ""))
      copy.type ??= variableType(symbol.name);
  }
  types.finish();
}

/** Finds the type of the same name that debug info gave, unless its size shows it to be something else. */
function namesakesIn(model: Binary) {
  const byName = new Map(
    model.typeDefinitions.map((definition) => [`${definition.kind} ${definition.name}`, definition]),
  );
  return (shape: Shape, isPointedTo: boolean): TypeDefinition | undefined => {
    const namesake =
      shape.name === "" ? undefined : byName.get(`${DEFINITION_KINDS[shape.kind]} ${shape.name}`);
    if (!namesake) return undefined;
    const size = Number(namesake.byteSize());
    return size === shape.size || (isPointedTo && (size === 0 || shape.size === 0)) ? namesake : undefined;
  };
}
