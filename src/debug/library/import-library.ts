// Gives imports from the C library, and from the C++ runtime, their prototypes and attributes.

import type {
  Binary,
  DynamicFunction,
  GlobalVariable,
  Function as ModelFunction,
  TypeDefinition,
} from "../../../generated/typescript/model.ts";
import type { Image } from "../../binary/image.ts";
import { reimportAsFunction } from "../../binary/import-image.ts";
import type { SymbolIndex } from "../../binary/symbol-index.ts";
import { ModelTypes } from "../types/model-types.ts";
import { newTypeShape, type ShapeKind, type TypeShape } from "../types/shape.ts";
import { libraryAttributes, setLibraryAttributes } from "./attributes.ts";
import { noReturnNames, tableFor } from "./choice.ts";
import { isHook, isRuntimePart, runtimeDefinitions, runtimeImports } from "./providers.ts";
import { type LibraryTable, libraryName, libraryShape } from "./table.ts";
import { WindowsTables, X64_RECORD } from "./windows.ts";

const DEFINITION_KINDS: Readonly<Partial<Record<ShapeKind, TypeDefinition["kind"]>>> = {
  struct: "StructDefinition",
  union: "UnionDefinition",
  enum: "EnumDefinition",
  typedef: "TypedefDefinition",
};

export function importLibrary(model: Binary, index: SymbolIndex): void {
  const table = tableFor(index.image);
  const noReturn = new Set(noReturnNames(table));
  function setAttributes(entity: DynamicFunction | ModelFunction, name: string): void {
    if (noReturn.has(name) && !entity.attributes.has("NoReturn")) entity.attributes.add("NoReturn");
    setLibraryAttributes(entity, name);
  }
  model.hasLibraryAttributes = true;
  const isFromRuntime = runtimeImports(index.image);
  for (const { name, symbolVersion } of model.importedVariables.filter(isFromRuntime))
    if (Object.hasOwn(table?.functions ?? {}, libraryName(name, symbolVersion)) || libraryAttributes(name))
      reimportAsFunction(model, name);
  const functions = model.importedDynamicFunctions.filter(isFromRuntime);
  for (const imported of functions) setAttributes(imported, imported.name);
  for (const [entry, name] of runtimeDefinitions(index)) {
    const fn = model.functions.get(index.codeAddress(entry));
    if (fn) setAttributes(fn, name);
  }

  if (index.image.format === "PE") importWindowsApi(model, index.image);
  if (table === undefined) return;
  const shapeAt = (at: number) => libraryShape(table, at);
  const types = new ModelTypes(model, { origin: "Library", shapeAt, existing: namesakesIn(model) });
  for (const imported of model.importedDynamicFunctions.filter(
    (each) => isFromRuntime(each) || isHook(each.name),
  )) {
    const name = libraryName(imported.name, imported.symbolVersion);
    if (Object.hasOwn(table.functions, name))
      imported.prototype ??= types.prototype(table.functions[name], imported.name);
  }
  const variableType = (name: string) =>
    Object.hasOwn(table.variables, name) ? types.variableType(table.variables[name], name) : undefined;
  for (const imported of model.importedVariables.filter(isFromRuntime))
    imported.type ??= variableType(imported.name);
  for (const { kind, symbol, address } of index.image.fixups) {
    const copy = kind === "copy" && model.globalVariables.get(index.dataAddress(address));
    if (copy && symbol && isFromRuntime({ name: symbol.name, symbolVersion: symbol.version?.name ?? "" }))
      copy.type ??= variableType(symbol.name);
  }
  types.finish();
}

/** If `library` is a part of the C library, gives what was linked in from it the types that its symbols have there. */
export function describeAsRuntime(
  model: Binary,
  library: Image,
  symbols: ReadonlyMap<ModelFunction | GlobalVariable, readonly string[]>,
): void {
  const table = isRuntimePart(library) ? tableFor(library) : undefined;
  if (table === undefined) return;
  const shapeAt = (at: number) => libraryShape(table, at);
  const types = new ModelTypes(model, { origin: "Library", shapeAt, existing: namesakesIn(model) });
  for (const [entity, names] of symbols)
    for (const name of names.map((each) => libraryName(each))) {
      if ("entry" in entity) {
        setLibraryAttributes(entity, name);
        if (Object.hasOwn(table.functions, name))
          entity.prototype ??= types.prototype(table.functions[name], entity.entry);
      } else if (Object.hasOwn(table.variables, name))
        entity.type ??= types.variableType(table.variables[name], name);
    }
  types.finish();
}

/** Each DLL's table has its own copy of common types, and takes those that an earlier one gave. */
function importWindowsApi(model: Binary, image: Image): void {
  const tables = new WindowsTables();
  const byTable = new Map<LibraryTable, DynamicFunction[]>();
  for (const { name, library, isDefined } of image.dynamicSymbols) {
    const table = isDefined ? undefined : tables.describing(library, name);
    if (table) reimportAsFunction(model, name);
    const imported = model.importedDynamicFunctions.get(name);
    if (table && imported) byTable.get(table)?.push(imported) ?? byTable.set(table, [imported]);
  }
  for (const [table, imports] of byTable) {
    for (const { name, attributes } of imports)
      if (table.noReturn.includes(name) && !attributes.has("NoReturn")) attributes.add("NoReturn");
    if (image.pointerSize !== 8) continue;
    const shapeAt = (at: number) => windowsShape(image, table, at);
    const types = new ModelTypes(model, { origin: "Library", shapeAt, existing: namesakesIn(model) });
    for (const imported of imports)
      imported.prototype ??= types.prototype(table.functions[imported.name], imported.name);
    types.finish();
  }
}

export function windowsShape(image: Image, table: LibraryTable, index: number): TypeShape {
  const shape = libraryShape(table, index);
  const isForeign = image.architecture !== "x86_64" && X64_RECORD.test(shape.name);
  return isForeign ? newTypeShape(shape.kind, { name: shape.name, isIncomplete: true }) : shape;
}

/** Finds the type of the same name that debug info gave, unless its size shows it to be something else. */
export function namesakesIn(model: Binary) {
  const byName = new Map(
    model.typeDefinitions.map((definition) => [`${definition.kind} ${definition.name}`, definition]),
  );
  return (shape: TypeShape, isPointedTo: boolean): TypeDefinition | undefined => {
    const namesake =
      shape.name === "" ? undefined : byName.get(`${DEFINITION_KINDS[shape.kind]} ${shape.name}`);
    if (!namesake) return undefined;
    const size = Number(namesake.byteSize());
    return size === shape.size || (isPointedTo && (size === 0 || shape.size === 0)) ? namesake : undefined;
  };
}
