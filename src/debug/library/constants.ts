// A system's named constants, and the arguments, results and fields that hold them. See data/constants/families.yml.
import { existsSync, readFileSync } from "node:fs";
import type { Image } from "../../binary/image.ts";
import { packagePath } from "../../support/package-path.ts";
import { cLibraryOf } from "./choice.ts";

export interface StoredFamily {
  readonly style?: "pointer" | "octal";
  readonly uses: readonly string[];
  /** A number holds at most one of the `values`, and any of the `flags`. */
  readonly values: Readonly<Record<string, number>>;
  readonly flags: Readonly<Record<string, number>>;
}

export interface ConstantFamily extends StoredFamily {
  readonly name: string;
}

interface Use {
  readonly family: ConstantFamily;
  /** It holds only if the argument at this position has this value. */
  readonly condition?: readonly [position: number, value: number | undefined];
}

/** A call's argument at a position, if that is a constant. */
export type ConstantArguments = (position: number) => number | undefined;

/** The name that stands for all variants of a function or a struct: `open` for `__open64_2`. */
const plainName = (name: string): string =>
  name.replace(/^__(\w+)_2$/, "$1").replace(/(?<=[a-z])(64|[AW])$|(?<=_DATA)[AW]$/, "");

/** Whether a function gives the address of `errno`, which is the same whenever a thread calls it. */
export const isErrnoLocation = (name: string): boolean =>
  /^(__errno_location|__error|__errno|_errno)$/.test(name);

export class SystemConstants {
  private static readonly bySystem = new Map<string, SystemConstants | undefined>();
  private readonly families = new Map<string, ConstantFamily>();
  /** By function, then by position, or `result`. */
  private readonly calls = new Map<string, Map<string, Use[]>>();
  /** By field, then by struct. */
  private readonly fields = new Map<string, Map<string, ConstantFamily>>();
  /** `calls`, by each name that has been asked for. */
  private readonly callsByVariant = new Map<string, Map<string, Use[]> | undefined>();

  /** Undefined for a system whose constants are not known. */
  static of(image: Image): SystemConstants | undefined {
    const library = image.format === "PE" ? "windows" : cLibraryOf(image);
    if (library === undefined) return undefined;
    const system = image.format === "ELF" ? `linux-${image.architecture}` : library;
    if (!SystemConstants.bySystem.has(system)) {
      const path = packagePath("data", "constants", `${system}.json`);
      const stored = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
      SystemConstants.bySystem.set(system, stored && new SystemConstants(stored));
    }
    return SystemConstants.bySystem.get(system);
  }

  private constructor(stored: Readonly<Record<string, StoredFamily>>) {
    for (const [name, family] of Object.entries(stored)) this.families.set(name, { name, ...family });
    const valueOf = (name: string) =>
      Object.values(stored).find(({ values }) => name in values)?.values[name];
    for (const family of this.families.values())
      for (const use of family.uses) {
        const [callee, place, position, name] = use.split(/[.?=]/);
        if (place === undefined) {
          const [struct, field] = use.split("->");
          this.fields.set(field, (this.fields.get(field) ?? new Map()).set(struct, family));
          continue;
        }
        const places = this.calls.get(callee) ?? new Map<string, Use[]>();
        const condition = name === undefined ? {} : { condition: [Number(position), valueOf(name)] as const };
        this.calls.set(callee, places.set(place, [...(places.get(place) ?? []), { family, ...condition }]));
      }
  }

  get familyNames(): string[] {
    return [...this.families.keys()];
  }

  named(family: string): ConstantFamily | undefined {
    return this.families.get(family);
  }

  ofField(struct: string, field: string): ConstantFamily | undefined {
    return this.fields.get(field)?.get(plainName(struct));
  }

  /** `syscall(SYS_openat, …)` takes after its number what `openat` takes. */
  ofCall(
    callee: string,
    place: number | "result",
    constantAt: ConstantArguments,
  ): ConstantFamily | undefined {
    if (callee === "syscall" && place !== 0) {
      const numbers = Object.entries(this.named("system-call")?.values ?? {});
      const [name] = numbers.find(([, number]) => number === constantAt(0)) ?? [];
      if (name === undefined || place === "result") return undefined;
      const wrapper = this.calls.has(name) ? name : name.replace("SYS_", "");
      return this.ofCall(wrapper, place - 1, (position) => constantAt(position + 1));
    }
    if (!this.callsByVariant.has(callee))
      this.callsByVariant.set(callee, this.calls.get(callee) ?? this.calls.get(plainName(callee)));
    const uses = this.callsByVariant.get(callee)?.get(String(place));
    const holds = ({ condition }: Use): boolean =>
      condition === undefined || (condition[1] !== undefined && constantAt(condition[0]) === condition[1]);
    return uses?.find(holds)?.family;
  }
}

/** Constants that make up a number when they are joined by `|`, with the bits that have no name. */
export interface Decomposition {
  readonly parts: readonly (readonly [name: string, value: number])[];
  readonly rest: number;
}

const countBits = (bits: number): number => (bits >>> 0).toString(2).replaceAll("0", "").length;

/**
 * Takes 32 bits apart. Only a `whole` number has a name for its zero part: `O_RDONLY | O_CLOEXEC` is passed to `open`,
 * but `O_CLOEXEC` is added to some flags.
 */
export function decompose(family: ConstantFamily, bits: number, isWhole: boolean): Decomposition | undefined {
  const valueWith = (wanted: number) =>
    Object.entries(family.values).find(([, value]) => (value | 0) === wanted && (isWhole || value !== 0));
  const exact = valueWith(bits | 0);
  if (exact) return { parts: [exact], rest: 0 };
  let rest = bits | 0;
  const flags = Object.entries(family.flags)
    .sort(([, a], [, b]) => countBits(b) - countBits(a))
    .filter(([, flag]) => {
      const isSet = (rest & flag) === (flag | 0);
      if (isSet) rest &= ~flag;
      return isSet;
    })
    .sort(([, a], [, b]) => (a >>> 0) - (b >>> 0));
  // A number that is mostly unknown bits is something else.
  if (flags.length === 0) return undefined;
  // A lone name for zero, such as `PROT_NONE`, says that there are no flags.
  const value = rest !== 0 || Object.keys(family.values).length > 1 ? valueWith(rest) : undefined;
  if (value) return { parts: [value, ...flags], rest: 0 };
  return countBits(rest) > 1 ? undefined : { parts: flags, rest: rest >>> 0 };
}
