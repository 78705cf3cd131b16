// What the loader reads, into the model: the platform, segments, imports and relocations.

import { createHash } from "node:crypto";
import { basename } from "node:path";
import {
  type Binary,
  BinaryIdentifier,
  DynamicFunction,
  ForwardedExport,
  ImportedVariable,
  Relocation,
  Segment,
} from "../../generated/typescript/model.ts";
import type { Image } from "./image.ts";
import type { Segment as MappedSegment } from "./memory.ts";
import type { SymbolIndex } from "./symbol-index.ts";
import type { Fixup, ImageSymbol } from "./tables.ts";

export function importImage(model: Binary, index: SymbolIndex): void {
  const { image } = index;
  model.architecture = image.architecture;
  model.isBigEndian = image.encoding.isBigEndian;
  model.pointerSize = image.pointerSize;
  model.defaultAbi = image.defaultAbi;
  model.isMinGw = image.isMinGw;
  const entry = image.entry === undefined ? undefined : image.codeAt(image.entry);
  if (entry !== undefined) model.entryPoint = index.codeAddress(entry, entry !== image.entry);
  const hash = createHash("sha256").update(image.bytes).digest("hex");
  model.binaries.add(
    new BinaryIdentifier({ index: 0, hash, size: BigInt(image.bytes.length), name: basename(image.path) }),
  );
  for (const library of image.neededLibraries) model.importedLibraries.add(library);
  for (const [name, target] of image.forwarders)
    model.forwardedExports.add(new ForwardedExport({ name, target }));

  const segments = new Map<MappedSegment | undefined, Segment>();
  for (const mapped of image.segments) {
    const segment = new Segment({
      startAddress: index.dataAddress(mapped.address),
      virtualSize: BigInt(mapped.memorySize),
      startOffset: BigInt(mapped.offset),
      fileSize: BigInt(mapped.fileSize),
      isReadable: mapped.isReadable,
      isWriteable: mapped.isWritable,
      isExecutable: mapped.isExecutable,
    });
    model.segments.add(segment);
    segments.set(mapped, segment);
  }

  const imports = importSymbols(model, image);
  const type = image.pointerSize === 8 ? "WriteAbsoluteAddress64" : "WriteAbsoluteAddress32";
  for (const { address, kind, symbol, target } of image.fixups) {
    if (kind !== "pointer" || target === undefined) continue;
    const isOwn = target.importName === undefined;
    const addend = BigInt.asIntN(64, isOwn ? image.exactAddress(target.address) : BigInt(target.offset));
    const owner = isOwn ? segments.get(image.segmentAt(address)) : symbol && imports.get(symbol);
    owner?.relocations.add(new Relocation({ address: index.dataAddress(address), type, addend }));
  }
}

/** Gives what each undefined symbol became. Two versions of one name become one import. */
function importSymbols(model: Binary, image: Image): Map<ImageSymbol, DynamicFunction | ImportedVariable> {
  const symbolsOf = (test: (fixup: Fixup) => boolean) =>
    new Set(image.fixups.filter(test).map(({ symbol }) => symbol));
  const called = symbolsOf(({ slotFor }) => slotFor === "call");
  const copied = symbolsOf(({ kind }) => kind === "copy");
  const imports = new Map<ImageSymbol, DynamicFunction | ImportedVariable>();
  for (const symbol of image.dynamicSymbols) {
    const { name, type } = symbol;
    if (name === "" || (symbol.isDefined && !copied.has(symbol))) continue;
    // A symbol has no type if the linker never saw its library. Weak ones are nearly always optional hooks.
    const isFunction =
      type === "function" ||
      type === "ifunc" ||
      (type === "none" && (called.has(symbol) || symbol.binding === "weak"));
    const fields = { name, symbolVersion: symbol.version?.name ?? "" };
    const imported = isFunction
      ? (model.importedDynamicFunctions.get(name) ??
        model.importedDynamicFunctions.add(new DynamicFunction(fields)))
      : (model.importedVariables.get(name) ?? model.importedVariables.add(new ImportedVariable(fields)));
    if (!symbol.isDefined) imports.set(symbol, imported);
  }
  return imports;
}

/** A symbol with no type and no stub passes for a variable, until it is known to be called. */
export function reimportAsFunction(model: Binary, name: string): void {
  const variable = model.importedVariables.get(name);
  if (variable === undefined || variable.type !== undefined) return;
  const relocations = variable.relocations.map(
    ({ address, type, addend }) => new Relocation({ address, type, addend }),
  );
  model.importedVariables.delete(name);
  if (!model.importedDynamicFunctions.has(name))
    model.importedDynamicFunctions.add(
      new DynamicFunction({ name, symbolVersion: variable.symbolVersion, relocations }),
    );
}
