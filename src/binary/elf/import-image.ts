// What the loader reads, into the model: the platform, segments, imports and relocations.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import {
  type ABI,
  type Binary,
  BinaryIdentifier,
  DynamicFunction,
  ImportedVariable,
  Relocation,
  Segment,
} from "../../../generated/typescript/model.ts";
import type { ElfFile, ElfRelocation, ElfSegment, ElfSymbol } from "./elf-file.ts";
import { codeAt } from "./function-symbols.ts";
import type { ElfArchitecture } from "./machines.ts";
import type { SymbolIndex } from "./symbol-index.ts";

const ABIS: Readonly<Partial<Record<ElfArchitecture, ABI>>> = {
  x86_64: "SystemV_x86_64",
  x86: "SystemV_x86",
  aarch64: "AAPCS64",
  arm: "AAPCS",
  mips: "SystemV_MIPS_o32",
  mipsel: "SystemV_MIPSEL_o32",
  systemz: "SystemZ_s390x",
};

export function importImage(model: Binary, index: SymbolIndex): void {
  const { elf } = index;
  model.architecture = elf.architecture;
  model.isBigEndian = elf.encoding.isBigEndian;
  model.pointerSize = elf.pointerSize;
  model.defaultAbi = ABIS[elf.architecture] ?? "Other";
  const entry = elf.entry === undefined ? undefined : codeAt(elf, elf.entry);
  if (entry !== undefined) model.entryPoint = index.codeAddress(entry, entry !== elf.entry);
  const hash = createHash("sha256").update(elf.bytes).digest("hex");
  model.binaries.add(
    new BinaryIdentifier({ index: 0, hash, size: BigInt(elf.bytes.length), name: basename(elf.path) }),
  );
  for (const library of elf.neededLibraries) model.importedLibraries.add(library);

  const segments = new Map<ElfSegment | undefined, Segment>();
  for (const mapped of elf.segments) {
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

  const imports = importSymbols(model, elf);
  const type = elf.pointerSize === 8 ? "WriteAbsoluteAddress64" : "WriteAbsoluteAddress32";
  for (const relocation of elf.relocations) {
    if (!ADDRESS_KINDS.includes(relocation.kind)) continue;
    const imported = relocation.symbol && imports.get(relocation.symbol);
    const own = imported ? undefined : elf.pointerAt(relocation.address);
    if (!imported && own === undefined) continue;
    const addend = BigInt.asIntN(64, own === undefined ? BigInt(relocation.addend) : elf.exactAddress(own));
    const owner = imported ?? segments.get(elf.segmentAt(relocation.address));
    owner?.relocations.add(new Relocation({ address: index.dataAddress(relocation.address), type, addend }));
  }
}

const ADDRESS_KINDS: readonly ElfRelocation["kind"][] = ["relative", "absolute", "got", "plt"];

/** Gives what each undefined symbol became. Two versions of one name become one import. */
function importSymbols(model: Binary, elf: ElfFile): Map<ElfSymbol, DynamicFunction | ImportedVariable> {
  const symbolsOf = (kind: ElfRelocation["kind"]) =>
    new Set(elf.relocations.filter((relocation) => relocation.kind === kind).map(({ symbol }) => symbol));
  const [called, copied] = [symbolsOf("plt"), symbolsOf("copy")];
  const imports = new Map<ElfSymbol, DynamicFunction | ImportedVariable>();
  for (const symbol of elf.dynamicSymbols) {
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
