// The symbols that a recompiled binary shares with others, under their original names and versions.

import type { Image } from "../binary/image.ts";
import { addressOf } from "../binary/memory.ts";
import type { Fixup, FixupKind, ImageSymbol } from "../binary/tables.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import { plainName, refusal } from "./refusal.ts";

/** Symbols that the linker and the C library's start-up files define afresh. */
const LINKER_SYMBOLS = /^(_start|_init|_fini|_end|_edata|__bss_start|_{0,2}data_start|_IO_stdin_used)$/;
const SYMBOL_TYPES: Readonly<Record<string, string | undefined>> = {
  function: "function",
  tls: "tls_object",
};

export function isExecutable(image: Image): boolean {
  return image.format === "PE" || (image.interpreter !== undefined && image.libraryName === undefined);
}

/** The assembler's name for something static. No symbol has this form, so it never captures an import or an export. */
export function ownLabel(identifier: string): string {
  return `${identifier}.own`;
}

export class Linkage {
  /** What the binary defines for others. */
  readonly exports: readonly ImageSymbol[];
  private readonly imports = new Map<string, ImageSymbol[]>();
  /** The imported variables that live in an executable's own memory, where libraries also use them. */
  private readonly copied: readonly ImageSymbol[];
  /** The variables that a library reaches through the GOT, since an executable may have copied them. */
  private readonly movable: readonly ImageSymbol[];
  /** The functions that a library calls through the PLT or the GOT, so that another binary's may take their place. */
  private readonly replaceable = new Map<Address, ImageSymbol>();
  private readonly declared = new Map<string, string>();
  private readonly directives = new Set<string>();
  private readonly declarations: string[] = [];

  constructor(protected readonly image: Image) {
    const symbolsOf = (wanted: FixupKind) => [
      ...new Set(
        image.fixups.flatMap(({ kind, symbol }) => (symbol?.isDefined && kind === wanted ? symbol : [])),
      ),
    ];
    this.copied = symbolsOf("copy");
    const bound = isExecutable(image) ? [] : symbolsOf("pointer").filter((symbol) => !symbol.isHiddenVersion);
    this.movable = bound
      .filter(({ type }) => type === "object")
      .sort((left, right) => left.address - right.address);
    for (const symbol of bound) if (symbol.type === "function") this.replaceable.set(symbol.address, symbol);
    for (const symbol of image.dynamicSymbols)
      if (!symbol.isDefined)
        this.imports.set(symbol.name, [...(this.imports.get(symbol.name) ?? []), symbol]);
    this.exports = image.dynamicSymbols.filter(
      ({ isDefined, isAbsolute, binding, name }) =>
        isDefined && !isAbsolute && binding !== "local" && !LINKER_SYMBOLS.test(name),
    );
  }

  /**
   * The function `osteon_copy`, which does what the loader does for a copy relocation; or nothing. The linker's
   * own copies would lie elsewhere, and the end of an array may be the very address of such a variable.
   */
  copier(): string | undefined {
    const { image } = this;
    if (this.copied.length === 0) return undefined;
    const copies = this.copied.map(({ name, version, address, size }) => {
      const symbol = `(void *)-1, "${plainName(image, name, "symbol")}"`;
      const source = version
        ? `osteon_dlvsym(${symbol}, "${plainName(image, version.name, "version")}")`
        : `osteon_dlsym(${symbol})`;
      return `  __builtin_memcpy(osteon_at(${formatAddress(address)}), ${source}, ${size});\n`;
    });
    return `void *osteon_dlsym(void *, const char *) __asm__("dlsym");
void *osteon_dlvsym(void *, const char *, const char *) __asm__("dlvsym");
static void osteon_copy(void) __asm__("${ownLabel("osteon_copy")}");

/* Gives imported variables their initial values, before any library starts. */
static void osteon_copy(void) {
${copies.join("")}}
`;
  }

  /** What follows the declaration of an import, to give it its symbol. */
  importSuffix(name: string): string {
    const { image } = this;
    const symbols = this.imports.get(plainName(image, name, "symbol")) ?? [];
    if (symbols.length > 1) throw refusal(image, [`it imports several versions of ${name}`]);
    const symbol = symbols.at(0);
    if (symbol?.version)
      this.directives.add(`.symver ${name}, ${name}@${plainName(image, symbol.version.name, "version")}`);
    const isWeak = symbol?.binding === "weak";
    return ` __asm__("${name}")${isWeak ? " __attribute__((weak))" : ""}`;
  }

  /** A `char *` to some bytes into the data that a symbol names, wherever the loader finds that. */
  dataOf(name: string, offset: number, isThreadLocal: boolean): string {
    let identifier = this.declared.get(name);
    if (identifier === undefined) {
      identifier = `osteon_symbol_${this.declared.size}`;
      this.declared.set(name, identifier);
      this.declarations.push(
        `extern ${isThreadLocal ? "__thread " : ""}char ${identifier}[]${this.importSuffix(name)};\n`,
      );
    }
    return offset === 0 ? identifier : `(${identifier} + ${offset})`;
  }

  /** As `dataOf`, if the address is in a variable that may live in another binary. */
  movableAt(address: Address): string | undefined {
    const symbol = this.movable[lastAtMost(this.movable, address, addressOf)] as ImageSymbol | undefined;
    if (symbol === undefined || address >= symbol.address + Math.max(1, symbol.size)) return undefined;
    return this.dataOf(symbol.name, address - symbol.address, false);
  }

  /** The symbol by which the library itself reaches the function at an address, if it uses one. */
  symbolReplacing(address: Address): string | undefined {
    const symbol = this.replaceable.get(address);
    return symbol && plainName(this.image, symbol.name, "symbol");
  }

  /** Defines a global symbol as `target`, an expression of the assembler's. */
  define(
    { name, type, size, binding, version, isHiddenVersion, address }: ImageSymbol,
    target: string,
  ): void {
    const { image } = this;
    plainName(image, name, "symbol");
    const label = isHiddenVersion ? `${name}.${formatAddress(address)}.${this.directives.size}` : name;
    const lines = [
      `${binding === "weak" ? ".weak" : ".globl"} ${label}`,
      `.type ${label}, @${SYMBOL_TYPES[type] ?? "object"}`,
    ];
    if (label !== target) lines.push(`.set ${label}, ${target}`);
    if (type !== "function") lines.push(`.size ${label}, ${size}`);
    if (version !== undefined && version.library === undefined) {
      const versioned = `${name}${isHiddenVersion ? "@" : "@@@"}${plainName(image, version.name, "version")}`;
      lines.push(`.symver ${label}, ${versioned}${isHiddenVersion ? ", remove" : ""}`);
    }
    this.directives.add(lines.join("; "));
  }

  /** Whether a pointer gets its value only as the program starts, so that the image keeps the file's bytes there. */
  isFilledLater(_: Fixup): boolean {
    return false;
  }

  defineMain(name: string, target: string): void {
    this.directives.add(`.globl ${name}; .set ${name}, ${target}`);
  }

  /** The declarations that `dataOf` has promised. */
  dataDeclarations(): string {
    return this.declarations.join("");
  }

  /** Every definition and version asked for so far, as statements for the assembler. */
  assemblerStatements(): string {
    return [...this.directives].map((line) => `__asm__("${line}");\n`).join("");
  }
}
