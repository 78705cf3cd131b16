// The form of the tables in data/libraries: how one is made from debug info, and read back.
import { existsSync, readFileSync } from "node:fs";
import { packagePath } from "../../support/package-path.ts";
import type { DebugInfo, DebugSymbol } from "../debug-info.ts";
import { memberOf, NO_DEFINITION, newTypeShape, type TypeChain, type TypeShape } from "../types/shape.ts";

/** What is left off the end has its default. */
type StoredMember = [
  spelling: TypeChain,
  definition?: number,
  name?: string,
  bitOffset?: number,
  bitSize?: number,
];

type StoredShape = Pick<TypeShape, "kind"> &
  Partial<Omit<TypeShape, "members">> & { members?: StoredMember[] };

export interface LibraryTable {
  /** By `libraryName`: an index into `shapes`. */
  readonly functions: Readonly<Record<string, number>>;
  readonly variables: Readonly<Record<string, number>>;
  readonly noReturn: readonly string[];
  readonly shapes: readonly StoredShape[];
}

/** Several steps of one analysis ask for the same table. */
let latest: { readonly name: string; readonly table: LibraryTable | undefined } | undefined;

export function readLibraryTable(name: string): LibraryTable | undefined {
  if (latest?.name !== name) {
    const path = packagePath("data", "libraries", `${name}.json`);
    latest = { name, table: existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined };
  }
  return latest.table;
}

/** On x86-64, Darwin's `stat` has the struct of 1999, and `stat$INODE64` that of today. */
export const OTHER_TYPES_VERSION = "INODE64";

/** glibc has a copy of `scanf` and `strtol` for each standard that changed them, with one prototype. */
export function libraryName(symbolName: string, symbolVersion = ""): string {
  if (symbolVersion.includes(OTHER_TYPES_VERSION)) return `${symbolName}$${OTHER_TYPES_VERSION}`;
  return symbolName.replace(/^__isoc\d+_/, "");
}

/** The declarations in `info`, with only the types that they use. */
export function makeLibraryTable(info: DebugInfo, namesParameters = false): LibraryTable {
  const indices = new Map<number, number>();
  const indexOf = (shape: number): number => {
    if (shape === NO_DEFINITION) return shape;
    const index = indices.get(shape) ?? indices.size;
    indices.set(shape, index);
    return index;
  };
  const declared = (symbols: readonly DebugSymbol[]) =>
    symbols
      .filter(({ address, shape }) => address === undefined && shape !== NO_DEFINITION)
      .map((symbol) => ({ ...symbol, name: libraryName(symbol.symbolName) }))
      .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  const byName = (symbols: readonly DebugSymbol[]) =>
    Object.fromEntries(symbols.map(({ name, shape }) => [name, indexOf(shape)]));

  const functions = declared(info.functions);
  const table = { functions: byName(functions), variables: byName(declared(info.variables)) };
  const shapes: StoredShape[] = [];
  for (const original of indices.keys()) shapes.push(store(info.shapes[original], indexOf, namesParameters));
  return {
    ...table,
    noReturn: functions.filter(({ isNoReturn }) => isNoReturn).map(({ name }) => name),
    shapes,
  };
}

function store(shape: TypeShape, indexOf: (shape: number) => number, namesParameters: boolean): StoredShape {
  const members = shape.members.map(({ spelling, definition, name, bitOffset, bitSize }): StoredMember => {
    if (bitSize > 0) return [spelling, indexOf(definition), name, bitOffset, bitSize];
    if (shape.kind === "struct" || shape.kind === "union")
      return [spelling, indexOf(definition), name, bitOffset];
    // In glibc, only inline wrappers name their parameters, and with reserved names that would clutter the output.
    if (namesParameters && name !== "") return [spelling, indexOf(definition), name];
    return definition === NO_DEFINITION ? [spelling] : [spelling, indexOf(definition)];
  });
  const isSet = ([key, value]: [string, unknown]) =>
    key !== "passing" && (Array.isArray(value) ? value.length : value);
  return { ...Object.fromEntries(Object.entries({ ...shape, members }).filter(isSet)), kind: shape.kind };
}

export function libraryShape(table: LibraryTable, index: number): TypeShape {
  const stored = table.shapes[index];
  const members = stored.members?.map(([spelling, definition = NO_DEFINITION, name, bitOffset, bitSize]) =>
    memberOf({ spelling, definition }, name, bitOffset, bitSize),
  );
  return newTypeShape(stored.kind, { ...stored, members });
}
