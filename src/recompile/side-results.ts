// The macros through which C sets and reads result registers that its own types cannot reach.

import { type CallingConvention, separateResultPointer } from "../abi/calling-convention.ts";
import { PART_SIZE, type Place } from "../abi/place.ts";
import type { Architecture } from "../machine/architecture.ts";
import type { Macro } from "../machine/inline-assembly.ts";
import { isGeneral } from "../machine/register-file.ts";
import type { SideTransfer } from "../machine/side-results.ts";

/** One register, as a C variable that lives in it. */
class Holder {
  readonly name: string;
  readonly type: string;
  readonly constraint: string;
  /** How many values of the IR it holds. */
  readonly partCount: number;

  constructor(
    { registerFile, inlineAssembly }: Architecture,
    private readonly place: Place,
  ) {
    const { register = "", size } = place;
    const isVector = !isGeneral(registerFile, register);
    const float =
      size === 4 ? "float" : size === 8 ? "double" : `double __attribute__((vector_size(${size})))`;
    this.name = `osteon_${register}`;
    this.type = isVector ? float : `uint${size * 8}_t`;
    this.constraint = isVector ? inlineAssembly.vectorConstraint : "r";
    this.partCount = Math.ceil(size / PART_SIZE);
  }

  get declaration(): string {
    return `register ${this.type} ${this.name} __asm__("${this.place.register}")`;
  }

  fromParts(parts: readonly string[]): string {
    return this.isWhole ? parts[0] : `((${this.union}){ .parts = { ${parts.join(", ")} } }).whole`;
  }

  parts(whole: string): string[] {
    if (this.isWhole) return [whole];
    return Array.from(
      { length: this.partCount },
      (_, part) => `((${this.union}){ ${whole} }).parts[${part}]`,
    );
  }

  private get isWhole(): boolean {
    return this.place.size < PART_SIZE;
  }

  private get union(): string {
    return `union { ${this.type} whole; uint128_t parts[${this.partCount}]; }`;
  }
}

/**
 * C cannot pass the address of a result without copying the result, and an object may hold its own address. So a register
 * that serves only for that is a global variable, which the compiler leaves alone between its setting and the call.
 */
export function reserveResultPointer(convention: CallingConvention): string {
  const register = separateResultPointer(convention);
  return register === undefined ? "" : `register uint64_t osteon_result_pointer __asm__("${register}");\n`;
}

/** The statements that set and read that variable stay in their order among calls, even those that the compiler adds. */
export function resultPointerMacro(direction: SideTransfer): Macro {
  const barrier = '__asm__ volatile("" : : : "memory");';
  return direction === "give"
    ? ["address", () => `({ osteon_result_pointer = (uint64_t)(address); ${barrier} })`]
    : [
        "",
        (call) =>
          `({ __typeof__(${call}) osteon_r = osteon_result_pointer; __asm__ volatile("" : "+r"(osteon_r) : : "memory"); osteon_r; })`,
      ];
}

/** Values are copied, as other code may run only once no register is held. */
export function sideTransferMacro(
  architecture: Architecture,
  direction: SideTransfer,
  places: readonly Place[],
): Macro {
  const holders = places.map((place) => new Holder(architecture, place));
  const each = (spell: (holder: Holder) => string, separator = " ") => holders.map(spell).join(separator);
  const parametersOf = ({ name, partCount }: Holder) =>
    Array.from({ length: partCount }, (_, part) => `${name}_${part}`);
  if (direction === "give") {
    const copies = each(
      (holder) => `${holder.type} ${holder.name}_copy = ${holder.fromParts(parametersOf(holder))};`,
    );
    const held = each(({ declaration, name }) => `${declaration} = ${name}_copy;`);
    const inputs = each(({ constraint, name }) => `"${constraint}"(${name})`, ", ");
    return [
      holders.flatMap(parametersOf).join(", "),
      () => `({ ${copies} ${held} __asm__ volatile("" : : ${inputs} : "memory"); })`,
    ];
  }
  const held = each(({ declaration }) => `${declaration};`);
  const outputs = each(({ constraint, name }) => `"=${constraint}"(${name})`, ", ");
  const copies = each(({ type, name }) => `${type} ${name}_copy = ${name};`);
  const parts = holders.flatMap((holder) => holder.parts(`${holder.name}_copy`)).join(", ");
  return [
    "",
    (call) =>
      `({ ${held} __asm__ volatile("" : ${outputs} : : "memory"); ${copies} (__typeof__(${call})){ ${parts} }; })`,
  ];
}
