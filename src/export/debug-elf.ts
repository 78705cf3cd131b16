// The binary with the model as its symbols and its DWARF, and with a line table into the decompiled C.
import type { GlobalVariable, Function as ModelFunction } from "../../generated/typescript/model.ts";
import { displayName } from "../binary/demangle.ts";
import type { Image } from "../binary/image.ts";
import { type ImageSymbol, symbolOf } from "../binary/tables.ts";
import { currentTable } from "../c/tree/current-table.ts";
import type { TypeTable } from "../c/tree/type-table.ts";
import { Operation, Tag } from "../debug/dwarf/constants.ts";
import type { Program } from "../machine/program.ts";
import { type Address, type AddressRange, fromMetaAddress } from "../support/address.ts";
import { InputError, present } from "../support/errors.ts";
import { groupBy } from "../support/group-by.ts";
import { DebugEntry, encodeUnit } from "./dwarf/entries.ts";
import { encodeLines, type LineSequence } from "./dwarf/line-table.ts";
import { fromEntry, Locations } from "./dwarf/locations.ts";
import type { Scope } from "./dwarf/scope.ts";
import { TypeEntries } from "./dwarf/type-entries.ts";
import { exportSignature, exportVariableType, mangledName } from "./symbols.ts";

/** The decompiled C. */
interface Source {
  readonly path: string;
  readonly functions: ReadonlyMap<ModelFunction, SourceFunction>;
}

export interface SourceFunction {
  /** Where its text starts, from 1. */
  readonly firstLine: number;
  readonly scope: Scope;
}

const C99 = 0x0c;
/** A function's ranges leave out the padding before a loop, which is never longer than this. */
const LONGEST_PADDING = 64;
const PLAIN_SYMBOL = /^[\w.$]+$/;

export function requireDebugElf(image: Image): void {
  if (image.withDebugTables === undefined)
    throw new InputError(
      `${image.path}: debug-elf is for ELF programs and shared libraries; ghidra-script is for any file`,
    );
}

export function writeDebugElf(program: Program, source: Source): Uint8Array {
  const { image } = program;
  const writer = new DwarfWriter(program, source);
  return present(
    image.withDebugTables?.({ sections: writer.sections(), symbols: symbolsOf(program, writer.extents) }),
  );
}

/** The code of each function, its entry first. DWARF gives a byte to one function only, though several may run it. */
function extentsOf({ model, image }: Program): Map<ModelFunction, AddressRange[]> {
  const entryOf = (fn: ModelFunction): Address =>
    image.codeAt(fromMetaAddress(fn.entry)) ?? fromMetaAddress(fn.entry);
  const claims = model.functions.flatMap((fn) => {
    const entry = entryOf(fn);
    const ranges = fn.codeRanges.map(({ start, size }) => ({
      start: fromMetaAddress(start),
      end: fromMetaAddress(start) + size,
    }));
    const end = ranges.find(({ start, end }) => start <= entry && entry < end)?.end ?? entry + 1;
    const others = ranges
      .filter(({ start }) => start !== entry)
      .map((range) => ({ ...range, fn, isEntry: false }));
    return [{ start: entry, end, fn, isEntry: true }, ...others];
  });
  claims.sort((a, b) => a.start - b.start || Number(b.isEntry) - Number(a.isEntry));
  const settled: typeof claims = [];
  for (const claim of claims) {
    const last = settled.at(-1);
    if (last && claim.isEntry) last.end = Math.min(last.end, claim.start);
    else if (last?.fn === claim.fn && claim.start <= last.end + LONGEST_PADDING)
      last.end = Math.max(last.end, claim.end);
    claim.start = Math.max(claim.start, last?.end ?? claim.start);
    if (claim.start < claim.end) settled.push(claim);
  }
  const byFunction = groupBy(
    settled.filter(({ start, end }) => start < end),
    ({ fn }) => fn,
  );
  return new Map([...byFunction].map(([fn, ranges]) => [fn, fromEntry(ranges, entryOf(fn))]));
}

class DwarfWriter {
  readonly extents: ReadonlyMap<ModelFunction, readonly AddressRange[]>;
  private readonly table: TypeTable;
  private readonly types: TypeEntries;
  private readonly locations: Locations;
  private readonly sequences: LineSequence[] = [];

  constructor(
    private readonly program: Program,
    private readonly source: Source,
  ) {
    this.extents = extentsOf(program);
    this.table = currentTable(program.model);
    this.types = new TypeEntries(this.table);
    this.locations = new Locations(program.platform);
  }

  sections(): Map<string, Uint8Array> {
    const { model, image } = this.program;
    const { locations, source } = this;
    const symbols = [
      ...model.globalVariables.map((variable) => this.global(variable)),
      ...[...this.extents].flatMap(([fn, ranges]) => this.function(fn, ranges)),
      ...this.imports(),
    ];
    const attributes = {
      producer: "Osteon",
      language: C99,
      name: source.path,
      lowPc: { address: -image.encoding.addressBias * 2 ** 32 },
      ranges: locations.ofRanges([...this.extents.values()].flat().sort((a, b) => a.start - b.start)),
      statementList: { sectionOffset: 0 },
    };
    const unit = new DebugEntry(Tag.compileUnit, attributes, [...this.types.all, ...symbols]);
    const { info, abbreviations } = encodeUnit(unit, image.encoding);
    return new Map([
      [".debug_info", info],
      [".debug_abbrev", abbreviations],
      [".debug_line", encodeLines(source.path, this.sequences, image.encoding)],
      [".debug_loc", locations.lists.bytes],
      [".debug_ranges", locations.ranges.bytes],
      // The strings are in the entries, but Ghidra asks for the section.
      [".debug_str", Uint8Array.of(0)],
    ]);
  }

  private global(variable: GlobalVariable): DebugEntry {
    const { table, locations } = this;
    const address = addressOf(variable, this.program.image);
    return new DebugEntry(Tag.variable, {
      name: table.names.of(variable),
      type: this.types.of(exportVariableType(table, variable)),
      external: true,
      location: variable.isThreadLocal ? locations.ofThreadLocal(address) : locations.ofGlobal(address),
    });
  }

  /** Without a prototype it has no entry, which would say that it takes and gives nothing. */
  private function(fn: ModelFunction, ranges: readonly AddressRange[]): DebugEntry[] {
    const { program, locations, types } = this;
    const { scope, firstLine = 0 } = this.source.functions.get(fn) ?? {};
    const signature = scope?.signature ?? exportSignature(program, fn, undefined);
    if (signature === undefined) return [];
    const entry = types.ofPrototype(Tag.subprogram, signature, (index) => ({
      location: scope && locations.ofPieces(scope.pieces[index], ranges[0].start),
    }));
    const head = scope?.lines.find(([address]) => address === ranges[0].start)?.[1];
    entry.attributes = {
      name: this.table.names.of(fn),
      external: true,
      ...(head !== undefined && { declarationFile: 1, declarationLine: firstLine + head }),
      ...entry.attributes,
      noReturn: fn.attributes.has("NoReturn"),
      ...locations.ofCode(ranges),
      frameBase: Uint8Array.of(Operation.callFrameCfa),
    };
    if (scope === undefined || head === undefined) return [entry];
    const locals = scope.locals.map(({ name, type, frameOffset: offset, pieces }) => {
      const location = pieces
        ? locations.ofPieces(pieces, ranges[0].start)
        : offset !== undefined && locations.ofHome({ offset });
      return new DebugEntry(Tag.variable, { name, type: types.of(type), location });
    });
    entry.children = [...entry.children, ...locals];
    for (const { start, end } of ranges) {
      const rows = scope.lines.filter(([address]) => address >= start && address < end);
      if (rows[0]?.[0] !== start) rows.unshift([start, rows[0]?.[1] ?? head]);
      this.sequences.push({
        start,
        end,
        rows: rows.map(([address, line]) => ({
          address,
          line: firstLine + line,
          isEntry: address === ranges[0].start,
        })),
      });
    }
    return [entry];
  }

  /** Those that have a type. */
  private imports(): DebugEntry[] {
    const { program, table, types } = this;
    const { importedDynamicFunctions, importedVariables } = program.model;
    const declared = { external: true, declaration: true };
    const functions = importedDynamicFunctions.flatMap((imported) => {
      const signature = exportSignature(program, imported, undefined);
      if (signature === undefined) return [];
      const entry = types.ofPrototype(Tag.subprogram, signature);
      entry.attributes = { name: imported.name, ...entry.attributes, ...declared };
      return entry;
    });
    const variables = importedVariables
      .filter(({ type, relocations }) => type !== undefined && relocations.length > 0)
      .map(
        (each) =>
          new DebugEntry(Tag.variable, {
            name: each.name,
            type: types.of(exportVariableType(table, each)),
            ...declared,
          }),
      );
    return [...functions, ...variables];
  }
}

/** What a symbol says: for a thread-local variable, its offset. */
function addressOf({ address, isThreadLocal }: GlobalVariable, image: Image): Address {
  return fromMetaAddress(address) - (isThreadLocal ? (image.threadData?.address ?? 0) : 0);
}

/** The binary's own symbols stay, with their aliases, wherever the model has no other name. */
function symbolsOf({ model, image }: Program, extents: DwarfWriter["extents"]): ImageSymbol[] {
  const { names } = currentTable(model);
  const placeOf = ({ type, address }: ImageSymbol): string => `${type === "tls"} ${address}`;
  const own = image.symbols.filter(
    ({ isDefined, name, type }) => isDefined && name !== "" && type !== "file",
  );
  const byPlace = groupBy(own, placeOf);
  const add = (entity: ModelFunction | GlobalVariable, fields: Partial<ImageSymbol>): void => {
    const name = mangledName(entity) ?? (PLAIN_SYMBOL.test(entity.name) ? entity.name : names.of(entity));
    const symbol = symbolOf(name, {
      binding: entity.exportedNames.has(name) ? "global" : "local",
      ...fields,
    });
    const known = byPlace.get(placeOf(symbol)) ?? [];
    const isOwnName = (each: ImageSymbol) =>
      [displayName(each.name), `${each.name}.resolver`].includes(entity.name) || each.name === name;
    if (!known.some(isOwnName)) byPlace.set(placeOf(symbol), [symbol]);
  };
  for (const [fn, [{ start, end }]] of extents)
    add(fn, { type: "function", address: start + (fn.entry.endsWith("thumb") ? 1 : 0), size: end - start });
  for (const variable of model.globalVariables) {
    const type = variable.isThreadLocal ? "tls" : "object";
    add(variable, { type, address: addressOf(variable, image), size: Number(variable.size) });
  }
  return [...byPlace.values()].flat();
}
