// A whole binary as one C file. Its functions are the decompiler's. Its data is one object that mirrors the
// address space, and each variable is a macro for a place in that.

import type { Binary } from "../../generated/typescript/model.ts";
import { dataModelOf } from "../abi/data-model.ts";
import { parsePlace } from "../abi/place.ts";
import type { Image } from "../binary/image.ts";
import type { Fixup, ImageSymbol } from "../binary/tables.ts";
import { allTypes, printHeader } from "../c/header/index.ts";
import { BODY_PRELUDE, typePrelude } from "../c/tree/prelude.ts";
import type { SymbolReference } from "../decompile/index.ts";
import { Symbols } from "../decompile/model/symbols.ts";
import { printHelpers, referencesOf } from "../decompile/preamble.ts";
import type { Platform } from "../machine/platform.ts";
import type { Program } from "../machine/program.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { present } from "../support/errors.ts";
import { type RecompiledBody, textWithNames } from "./bodies.ts";
import { buildCommand } from "./build-command.ts";
import { findMain } from "./find-main.ts";
import { dataRanges, defineImage } from "./image.ts";
import { isExecutable, Linkage, ownLabel } from "./linkage.ts";
import { defineProtector, PROTECTOR } from "./protection.ts";
import { refusal } from "./refusal.ts";
import { reserveResultPointer } from "./side-results.ts";
import { targetOf } from "./targets.ts";
import { WindowsLinkage, windowsObstacles } from "./windows.ts";

/** The image is stored whole in the new binary, its zeros too. */
const MAX_IMAGE_BYTES = 1 << 30;

const SETTINGS = `/* Types here only spell the code, and may be wrong: the compiler must draw no conclusions from them. */
#pragma GCC optimize("no-strict-aliasing", "wrapv", "wrapv-pointer", "no-delete-null-pointer-checks")
#pragma GCC optimize("no-aggressive-loop-optimizations", "fp-contract=off", "optimize-sibling-calls")
`;
const BYTE_AS_BOOL = "#undef bool\n#define bool unsigned char\n";
const addressMacros = (origin: Address): string =>
  `#define osteon_at(address) ((char *)&osteon_image + (${origin === 0 ? "address" : `(address) - ${formatAddress(origin)}`}))
#define text_at(address, text) ((__typeof__(&*(text)))osteon_at(address))
`;

/** Throws unless the binary is of a kind that can be recompiled. It is cheap, so call it before decompiling. */
export function requireRecompilable({ image, canLift }: Platform): void {
  const reasons: string[] = [];
  if (image.relinking === undefined) reasons.push(`${image.format} files cannot be linked again`);
  else if (!canLift) reasons.push(`${image.architecture} code cannot be lifted`);
  else if (image.go)
    reasons.push("it is a Go program, whose runtime moves stacks and scans them by its own tables");
  else if (!image.isPositionIndependent)
    reasons.push("it is not position-independent, so its addresses cannot be told from its numbers");
  else if (
    image.neededLibraries.length === 0 &&
    image.entry !== undefined &&
    image.dynamicSymbols.length <= 1
  )
    reasons.push("it is statically linked");
  else if (imageEnd(image) - originOf(image) > MAX_IMAGE_BYTES)
    reasons.push(`it maps more than ${MAX_IMAGE_BYTES >> 30} GiB of memory`);
  if (image.format === "PE") reasons.push(...windowsObstacles(image));
  const hasResolver =
    image.fixups.some(({ kind }) => kind === "chosen") ||
    image.dynamicSymbols.some(({ type, isDefined }) => type === "ifunc" && isDefined);
  if (hasResolver) reasons.push("it chooses functions as it loads (IFUNC)");
  if (reasons.length > 0) throw refusal(image, reasons);
}

const originOf = ({ format, segments }: Image): Address => (format === "PE" ? segments[0].address : 0);

function imageEnd({ segments }: Image): Address {
  const last = segments[segments.length - 1];
  return last.address + last.memorySize;
}

/** The C file, given a cautious program and the body of every function. Throws if it would not behave as the binary does. */
export function printRecompilable(program: Program, bodies: readonly RecompiledBody[]): string {
  return new Recompilation(program, bodies).print();
}

class Recompilation {
  private readonly image: Image;
  private readonly symbols: Symbols;
  private readonly linkage: Linkage;
  private readonly bodies: ReadonlyMap<Address, RecompiledBody>;
  /** The functions that something other than a function's text refers to. */
  private readonly roots = new Set<SymbolReference>();
  /** The labels that the assembler must see, even if the compiler finds no use. */
  private readonly exported = new Set<Address>();

  constructor(
    private readonly program: Program,
    bodies: readonly RecompiledBody[],
  ) {
    this.image = program.image;
    this.symbols = Symbols.of(program);
    this.linkage = new (program.image.format === "PE" ? WindowsLinkage : Linkage)(program.image);
    this.bodies = new Map(bodies.map((body) => [present(body.self.address), body]));
  }

  print(): string {
    const { image, linkage } = this;
    const { table } = this.symbols;
    for (const symbol of linkage.exports) linkage.define(symbol, this.labelOf(symbol));
    const needsMain = isExecutable(image) && !linkage.exports.some(({ name }) => name === "main");
    const main = needsMain ? findMain(this.program) : undefined;
    if (main) linkage.defineMain(main.name, this.functionLabel(main.entry));
    const data = [this.memory(), this.threadMemory(), this.startUp()];
    const bodies = this.neededBodies();
    const references = referencesOf([
      ...bodies,
      { references: [...this.roots, ...bodies.map(({ self }) => self)] },
    ]);
    const { helpers, operations } = printHelpers(bodies);
    const types = printHeader(table, { entities: allTypes(table), bare: true, isForCode: true }).text;
    const prelude = [
      SETTINGS,
      typePrelude(table.dataModel) + BYTE_AS_BOOL,
      types,
      BODY_PRELUDE + reserveResultPointer(this.program.platform.convention),
      helpers,
    ].join("\n");

    const variables = references.filter((reference) => !isFunction(reference));
    const renamed = namesForMacros(variables, prelude);
    const macros = variables.map((variable) => this.defineVariable(variable, renamed)).join("");
    const functions = references
      .filter(isFunction)
      .map((reference) => this.declareFunction(reference))
      .join("");
    const texts = bodies.map((body) => textWithNames(body, renamed));
    const usesMaths = [helpers, ...texts].some((text) =>
      /__builtin_(sqrt|floor|ceil|trunc|rint|fma)/.test(text),
    );
    const command = buildCommand(image, {
      hasExports: linkage.exports.length > 0,
      isWide: main?.name === "wmain",
      usesMaths,
      swapsPairs: helpers.includes("compare_and_swap((__int128 *)"),
      vectorSize: widestPlace(this.program.model),
    });
    const sections = [
      `/* Recompilable C, written by Osteon. Save it as out.c, and build it with:\n *   ${command}\n */\n`,
      prelude,
      functions,
      operations,
      linkage.dataDeclarations(),
      addressMacros(originOf(image)),
      ...data,
      linkage.assemblerStatements(),
      macros,
      ...texts,
    ];
    return sections.filter((section) => section !== "").join("\n");
  }

  /** The functions that can run, in address order. Throws if any of them has a problem. */
  private neededBodies(): RecompiledBody[] {
    const needed = new Set<RecompiledBody>();
    const reach = (references: Iterable<SymbolReference>) => {
      for (const { kind, address } of references)
        if (kind === "function") needed.add(present(this.bodies.get(present(address)), "a function's body"));
    };
    reach(this.roots);
    for (const body of needed) reach(body.references);
    const bodies = [...this.bodies.values()].filter((body) => needed.has(body));
    const problems = bodies.flatMap(({ self, problem }) => (problem ? `${self.identifier}: ${problem}` : []));
    if (problems.length > 0) throw refusal(this.image, problems);
    return bodies;
  }

  /** The function at an address that the loader or other binaries use. */
  private root(address: Address): SymbolReference {
    const callee = this.program.calleeAt(address);
    if (callee === undefined)
      throw refusal(this.image, [`the model has no function at ${formatAddress(address)}`]);
    const { reference } = this.symbols.function(callee.entity);
    this.roots.add(reference);
    return reference;
  }

  private functionLabel(address: Address): string {
    this.exported.add(address);
    const reference = this.root(address);
    return this.linkage.symbolReplacing(address) ?? labelOfFunction(reference);
  }

  private labelOf({ type, address }: ImageSymbol): string {
    if (type === "tls") return `${ownLabel("osteon_thread")} + ${address}`;
    const isCode = type === "function" || this.program.functionAt(address) !== undefined;
    return isCode ? this.functionLabel(address) : `${ownLabel("osteon_image")} + ${formatAddress(address)}`;
  }

  private declareFunction(reference: SymbolReference): string {
    const { declaration, importName, address } = reference;
    if (importName !== undefined) return `${declaration}${this.linkage.importSuffix(importName)};\n`;
    const symbol = this.linkage.symbolReplacing(present(address));
    if (symbol !== undefined) return `${declaration} __asm__("${symbol}");\n`;
    // Seeing into a callee, the compiler could drop a call whose only effect is a fault.
    const attribute = ` __attribute__((${this.exported.has(present(address)) ? "used, " : ""}noipa))`;
    return `static ${declaration} __asm__("${labelOfFunction(reference)}")${attribute};\n`;
  }

  /** The declaration only lends the macro its type. */
  private defineVariable(variable: SymbolReference, renamed: ReadonlyMap<string, string>): string {
    const { identifier, importName, address, isThreadLocal } = variable;
    let place: string;
    if (importName !== undefined) place = this.linkage.dataOf(importName, 0, isThreadLocal);
    else if (isThreadLocal)
      place = `((char *)&osteon_thread + ${present(address) - (this.image.threadData?.address ?? 0)})`;
    else place = this.dataAt(present(address));
    const macro = `#define ${renamed.get(identifier) ?? identifier} (*(__typeof__(&${identifier}))${place})`;
    return `extern ${variable.declaration};\n${macro}\n`;
  }

  private dataAt(address: Address): string {
    const spelled = address < 0 ? `-${formatAddress(-address)}` : formatAddress(address);
    return this.linkage.movableAt(address) ?? `osteon_at(${spelled})`;
  }

  private spellPointer(fixup: Fixup): string | undefined {
    const { program } = this;
    const { address, kind } = fixup;
    if (this.linkage.isFilledLater(fixup)) return undefined;
    const pointer = program.image.relocatedPointerAt(address);
    if (pointer === undefined) {
      if (kind !== "unknown") return undefined;
      throw refusal(this.image, [`the relocation at ${formatAddress(address)} is of an unusual type`]);
    }
    if (pointer.importName === undefined)
      return program.calleeAt(pointer.address)
        ? this.root(pointer.address).identifier
        : this.dataAt(pointer.address);
    const imported = program.model.importedDynamicFunctions.get(pointer.importName);
    if (imported === undefined) return this.linkage.dataOf(pointer.importName, pointer.offset, false);
    const { reference } = this.symbols.function(imported);
    this.roots.add(reference);
    return pointer.offset === 0
      ? reference.identifier
      : `(char *)${reference.identifier} + ${pointer.offset}`;
  }

  private memory(): string {
    const { image } = this;
    const alignment = image.sections.reduce(
      (most, section) => Math.max(most, section.alignment),
      targetOf(image).pageSize,
    );
    return defineImage(image, {
      name: "osteon_image",
      storage: "static",
      start: originOf(image),
      end: imageEnd(image),
      alignment,
      contents: dataRanges(this.program),
      spellPointer: (fixup) => this.spellPointer(fixup),
    });
  }

  private threadMemory(): string {
    const tls = this.image.threadData;
    // On Windows, code that uses this goes through the thread's own block, and is refused.
    if (tls === undefined || tls.memorySize === 0 || this.image.format === "PE") return "";
    return defineImage(this.image, {
      name: "osteon_thread",
      storage: "static __thread",
      start: tls.address,
      end: tls.address + tls.memorySize,
      alignment: Math.max(1, tls.alignment),
      contents: [{ start: tls.address, end: tls.address + tls.fileSize }],
      spellPointer: (fixup) => this.spellPointer(fixup),
    });
  }

  private startUp(): string {
    const copier = this.linkage.copier();
    const { startUpLists } = present(this.image.relinking);
    const lists = [...startUpLists].map(([section, entries]) => {
      const names = entries.map((entry) => this.root(entry).identifier);
      if (copier !== undefined && section === "preinit_array") names.unshift("osteon_copy");
      if (section === "init_array") names.unshift(PROTECTOR);
      if (section === "ctors") names.push(PROTECTOR, "osteon_copy");
      const attributes = `__attribute__((used, aligned(${dataModelOf(this.image).pointerSize}), section(".${section}")))`;
      return names.length === 0
        ? ""
        : `static void *osteon_${section}[] __asm__("${ownLabel(`osteon_${section}`)}") ${attributes} = { ${names.join(", ")} };\n`;
    });
    return (
      (copier === undefined ? "" : `${copier}\n`) + defineProtector(this.program.platform) + lists.join("")
    );
  }
}

function widestPlace({ functions, importedDynamicFunctions }: Binary): number {
  const callees = [
    ...functions,
    ...importedDynamicFunctions,
    ...functions.flatMap((fn) => [...fn.callSites]),
  ];
  const places = new Set(
    callees.flatMap(({ signature }) => [
      ...signature.arguments,
      ...signature.results,
      ...signature.cautiousArguments,
      ...signature.cautiousResults,
    ]),
  );
  return Math.max(0, ...Array.from(places, (place) => parsePlace(place)?.size ?? 0));
}

function isFunction({ kind }: SymbolReference): boolean {
  return kind === "function" || kind === "imported-function";
}

function labelOfFunction({ identifier }: SymbolReference): string {
  return ownLabel(identifier);
}

/** Those that a function's own structs and types may have. */
const ATTRIBUTE_WORDS = "aligned packed vector_size may_alias";

/** A macro would also replace a field or a tag of its name, so such variables go by another. */
function namesForMacros(variables: readonly SymbolReference[], prelude: string): Map<string, string> {
  const taken = new Set(`${prelude} ${ATTRIBUTE_WORDS}`.match(/\w+/g));
  const clashing = variables.filter(({ identifier }) => taken.has(identifier));
  return new Map(clashing.map(({ identifier }) => [identifier, `osteon_${identifier}_global`]));
}
