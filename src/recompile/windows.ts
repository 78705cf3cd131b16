// Linking a Windows program again. mingw's start-up code is made afresh, and calls the original `main`.
import type { Image } from "../binary/image.ts";
import type { Fixup } from "../binary/tables.ts";
import { CodeMap } from "../discover/flow/code-map.ts";
import { FunctionFinder } from "../discover/flow/function-finder.ts";
import { findWindowsMain } from "../discover/flow/windows-main.ts";
import type { Program } from "../machine/program.ts";
import { ResolvingDecoder } from "../machine/resolving-decoder.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { present } from "../support/errors.ts";
import { Linkage, ownLabel } from "./linkage.ts";
import { plainName, refusal } from "./refusal.ts";

const RESOURCE_READER = /^(FindResource|EnumResource|LoadString)/;
/** mingw's own: two that set the modes of files and read the arguments, and two TLS callbacks. */
const RUNTIME_INITIALISERS = 4;
const ORDINAL_NAME = /_ordinal_(\d+)$/;

/** Why a PE file cannot be recompiled, as far as its tables tell. */
export function windowsObstacles(image: Image): string[] {
  const { roots, dynamicSymbols, fixups } = image;
  if (image.architecture !== "x86_64" || roots[0]?.name !== "_start")
    return ["of Windows' binaries, only x64 programs can be"];
  if (!image.isMinGw) return ["it has Microsoft's start-up code, which mingw's cannot replace"];
  const initialisers = fixups.filter(({ address }) => image.sectionAt(address)?.role === "roots").length;
  return [
    ...(dynamicSymbols.some(({ isDefined }) => isDefined) ? ["it is a program with exports"] : []),
    ...(dynamicSymbols.some(({ name }) => RESOURCE_READER.test(name))
      ? ["it may read its own resources"]
      : []),
    ...(initialisers > RUNTIME_INITIALISERS ? ["it has initialisers or TLS callbacks of its own"] : []),
  ];
}

/** The function that the start-up code calls, whatever the model has named it, and the name that it must have. */
export function windowsMain({ platform, image }: Program): { entry: Address; name: string } {
  const code = new CodeMap(new ResolvingDecoder(platform));
  code.add(present(image.entry));
  new FunctionFinder(code).settle();
  const { routine, name = "" } = findWindowsMain(code) ?? {};
  if (routine === undefined || !name.endsWith("main"))
    throw refusal(image, ["its start-up code calls no main function"]);
  return { entry: routine.entry, name };
}

/**
 * The new binary has an import table that is written out here, and points at the original slots in the image. So it
 * needs no import library, and none of mingw's own functions can take the place of a DLL's.
 */
export class WindowsLinkage extends Linkage {
  private readonly slots: readonly Fixup[];
  private readonly jumps = new Set<string>();

  constructor(image: Image) {
    super(image);
    this.slots = image.fixups.filter(({ slotFor }) => slotFor !== undefined);
  }

  override importSuffix(name: string): string {
    const label = `osteon_import_${formatAddress(this.slotOf(name))}`;
    this.jumps.add(
      `.set __imp_${label}, ${this.placeOf(this.slotOf(name))}; ${label}: jmp *__imp_${label}(%rip)`,
    );
    // What seems a function may be a variable, so its address must be the one in the slot.
    return ` __asm__("${label}") __attribute__((dllimport))`;
  }

  override dataOf(name: string, offset: number): string {
    const start = `*(char **)osteon_at(${formatAddress(this.slotOf(name))})`;
    return offset === 0 ? `(${start})` : `(${start} + ${offset})`;
  }

  /** The address of an imported variable is no constant. */
  override isFilledLater({ slotFor, symbol }: Fixup): boolean {
    return slotFor !== undefined || symbol?.type === "object";
  }

  override copier(): string {
    const stores = this.image.fixups.flatMap(({ address, slotFor, symbol, target }) =>
      slotFor === undefined && symbol?.type === "object" && target?.importName !== undefined
        ? `  *(char **)osteon_at(${formatAddress(address)}) = ${this.dataOf(target.importName, target.offset)};\n`
        : [],
    );
    return `/* Fills the pointers to imported variables. */\nstatic void osteon_copy(void) {\n${stores.join("")}}\n`;
  }

  override assemblerStatements(): string {
    const runs: Fixup[][] = [];
    for (const slot of this.slots) {
      const last = runs.at(-1)?.at(-1);
      const continues =
        last?.symbol?.library === slot.symbol?.library && last?.address === slot.address - slot.size;
      if (continues) runs.at(-1)?.push(slot);
      else runs.push([slot]);
    }
    const lines = [...runs.flatMap((run, number) => this.importList(run, number)), ".text", ...this.jumps];
    return `${super.assemblerStatements()}__asm__(\n${lines.map((line) => `  "${line}\\n"\n`).join("")});\n`;
  }

  private importList(slots: readonly Fixup[], number: number): string[] {
    const { image } = this;
    const label = `osteon_library_${number}`;
    const names = slots.map(({ symbol }) => present(symbol).name);
    const ordinals = names.map((name) => ORDINAL_NAME.exec(name)?.[1]);
    return [
      `.section .idata$2; .rva ${label}_list; .long 0, 0; .rva ${label}; .rva ${this.placeOf(slots[0].address)}`,
      `.section .idata$4; .balign 8; ${label}_list:`,
      ...ordinals.map((ordinal, at) =>
        ordinal ? `.long ${ordinal}, 0x80000000` : `.rva ${label}_${at}; .long 0`,
      ),
      ".quad 0; .section .idata$6",
      ...names.flatMap((name, at) =>
        ordinals[at]
          ? []
          : `.balign 2; ${label}_${at}: .short 0; .asciz \\"${plainName(image, name, "import")}\\"`,
      ),
      `${label}: .asciz \\"${plainName(image, present(slots[0].symbol?.library), "library")}\\"; .balign 2`,
    ];
  }

  private slotOf(name: string): Address {
    const slots = this.slots.filter(({ symbol }) => symbol?.name === name);
    if (new Set(slots.map(({ symbol }) => symbol?.library?.toLowerCase())).size !== 1)
      throw refusal(this.image, [`it does not import ${JSON.stringify(name)} from just one library`]);
    return slots[0].address;
  }

  private placeOf(address: Address): string {
    return `${ownLabel("osteon_image")}+${formatAddress(address - this.image.segments[0].address)}`;
  }
}
