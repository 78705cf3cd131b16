// Indirect functions, such as `strlen`: a resolver picks one of several versions, such as `__strlen_avx2`, as a program loads.
import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import type { Program } from "../../machine/program.ts";
import type { Features } from "../../match/features.ts";
import type { Pair } from "../../match/matcher.ts";
import { groupBy } from "../../support/group-by.ts";
import type { Library } from "./library.ts";

const targetsOf = ({ references }: Features): number[] =>
  references.flatMap(({ target }) => (typeof target === "number" ? target : []));

const stemOf = (name: string): string => name.replace(/^_+/, "");

export class IndirectFunctions {
  /** `code` is the library's. */
  constructor(
    private readonly library: Library,
    private readonly code: Program,
  ) {}

  /** For each version among the library's `items`, the names under which it is called. */
  aliases(items: readonly Features[]): Map<number, readonly string[]> {
    const names = new Map<number, readonly string[]>();
    for (const item of items) {
      const exported = [...(this.resolverAt(item.key)?.exportedNames ?? [])];
      if (exported.length === 0) continue;
      for (const target of targetsOf(item)) {
        const name = this.code.functionAt(target)?.name ?? "";
        if (exported.some((each) => name.includes(stemOf(each)))) names.set(target, exported);
      }
    }
    return names;
  }

  /** Discovery gives all calls to the version with the lowest address. These are those in the program, with their names. */
  called(items: readonly Features[], pairs: readonly Pair[]): Map<number, string> {
    const linked = new Map(pairs.map(({ old, new: own }) => [old.key, own.key]));
    const choices = items.flatMap((item) => {
      const names = this.resolverAt(item.key)?.exportedNames.filter((each) => each === stemOf(each)) ?? [];
      if (names.length === 0) return [];
      const versions = targetsOf(item).filter((target) => this.code.functionAt(target));
      // Of `strchr` and `index`, the one that its versions are named after.
      const name = names.find((each) =>
        versions.some((version) => this.code.functionAt(version)?.name.includes(`_${each}_`)),
      );
      const entries = versions.flatMap((version) => linked.get(version) ?? []);
      return entries.length > 0 ? { name: name ?? names[0], entry: Math.min(...entries) } : [];
    });
    return new Map(
      [...groupBy(choices, ({ entry }) => entry)].flatMap(([entry, sharers]) => {
        // `memmove` does all that `memcpy` does, so a library may have one body for both.
        const only = sharers.length === 1 ? sharers[0] : sharers.find(({ name }) => name === "memmove");
        return only ? [[entry, only.name] as const] : [];
      }),
    );
  }

  private resolverAt(entry: number): ModelFunction | undefined {
    const fn = this.code.functionAt(entry);
    return fn && this.library.isResolver(fn) ? fn : undefined;
  }
}
