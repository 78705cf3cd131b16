// Which symbols and unwind entries start functions, and which of several names is the best.
import type { Address } from "../../support/address.ts";
import type { ElfFile, ElfSymbol, UnwindFrame } from "./elf-file.ts";

const COLD_SUFFIX = /\.cold(\.\d+)?$/;

export function isFunctionSymbol({ type, isDefined, isAbsolute }: ElfSymbol): boolean {
  return isDefined && !isAbsolute && (type === "function" || type === "ifunc");
}

/** mold names each entry of the PLT and the GOT, as in `printf$plt`. These are neither functions nor variables. */
export function isLinkerEntry({ name, size, binding }: ElfSymbol): boolean {
  return size === 0 && binding === "local" && /\$(plt|pltgot|got|gottp|tlsgd|tlsdesc)$/.test(name);
}

export function isColdPart({ name }: ElfSymbol): boolean {
  return COLD_SUFFIX.test(name);
}

/** The start of each `.cold` part in a symbol table, with the entry of the function that it belongs to. */
export function coldPartsOf(symbols: readonly ElfSymbol[]): Map<Address, Address> {
  // A source file's local symbols follow its `file` symbol, and only there do static names differ.
  let inFile = new Map<string, Address>();
  const anywhere = new Map<string, Address>();
  const cold: [part: ElfSymbol, inFile: Map<string, Address>][] = [];
  for (const symbol of symbols) {
    if (symbol.type === "file") inFile = new Map();
    if (!isFunctionSymbol(symbol)) continue;
    if (isColdPart(symbol)) cold.push([symbol, inFile]);
    else (symbol.binding === "local" ? inFile : anywhere).set(symbol.name, symbol.address);
    if (!anywhere.has(symbol.name)) anywhere.set(symbol.name, symbol.address);
  }
  const parts = new Map<Address, Address>();
  for (const [symbol, neighbours] of cold) {
    const name = symbol.name.replace(COLD_SUFFIX, "");
    const owner = neighbours.get(name) ?? anywhere.get(name);
    if (owner !== undefined) parts.set(symbol.address, owner);
  }
  return parts;
}

const BINDING_RANKS = { global: 0, unique: 0, weak: 1, local: 2 };

/** Orders the symbols of one address so that the name that callers would write comes first. */
export function byPreference(a: ElfSymbol, b: ElfSymbol): number {
  const underscores = ({ name }: ElfSymbol) => name.search(/[^_]|$/);
  return (
    Number(a.type === "ifunc") - Number(b.type === "ifunc") ||
    Number(a.binding === "local") - Number(b.binding === "local") ||
    underscores(a) - underscores(b) ||
    Number(a.isHiddenVersion) - Number(b.isHiddenVersion) ||
    BINDING_RANKS[a.binding] - BINDING_RANKS[b.binding] ||
    a.name.length - b.name.length ||
    Number(a.name > b.name) - Number(a.name < b.name)
  );
}

/** Where the code lies that a symbol or a pointer of this value stands for, if in executable memory. */
export function codeAt(elf: ElfFile, value: Address): Address | undefined {
  const isCode = (address: Address) =>
    elf.segmentAt(address)?.isExecutable === true && elf.bytesAt(address, 1).length > 0;
  if (elf.architecture === "arm" && value % 2 !== 0) return isCode(value - 1) ? value - 1 : undefined;
  if (isCode(value)) return value;
  // In the first ELF ABI of 64-bit PowerPC, a function's symbol is that of its descriptor.
  const entry = elf.architecture === "ppc64" ? elf.pointerAt(value) : undefined;
  return entry !== undefined && isCode(entry) ? entry : undefined;
}

/** In hex: an optional `endbr`, a jump through memory, then a lazy stub's `push` or the linker's padding. */
const X86_STUB = /^(f30f1ef[ab])?(f2)?ff(25|a3).{8}(68|90|6690|(66)?0f1f)/;

/** Whether an unwind entry covers PLT stubs. */
export function coversStubs(elf: ElfFile, { start, end }: UnwindFrame): boolean {
  if (elf.sections.length > 0) return /^\.i?plt\b|^\.glink$/.test(elf.sectionAt(start)?.name ?? "");
  const isX86 = elf.architecture === "x86" || elf.architecture === "x86_64";
  return (
    isX86 && (end - start) % 8 === 0 && X86_STUB.test(Buffer.from(elf.bytesAt(start, 16)).toString("hex"))
  );
}
