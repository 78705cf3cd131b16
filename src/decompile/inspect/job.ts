import type { PassRow } from "../../../mixins/project/rows.ts";
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import { type DecompiledFunction, type DecompileOptions, decompileFunction } from "../index.ts";

/** What one pass did to one function. */
/** A job for any thread: the same as `decompileFunction`, with a report of each pass that ran. */
export function inspectFunction(
  program: Program,
  entry: Address,
  options: DecompileOptions & { readonly dumps?: boolean | undefined },
): DecompiledFunction & { readonly passes: readonly PassRow[] } {
  const passes: Omit<PassRow, "function">[] = [];
  let latest: string | undefined;
  const result = decompileFunction(program, entry, {
    ...options,
    afterPass({ name: pass, milliseconds }, dump) {
      const text = options.dumps ? dump() : undefined;
      passes.push(text === latest ? { pass, milliseconds } : { pass, milliseconds, text });
      latest = text;
    },
  });
  return { ...result, passes: passes.map((report) => ({ function: result.self.identifier, ...report })) };
}
