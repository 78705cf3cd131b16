import type { Address } from "../../support/address.ts";
import type { CodeMap } from "./code-map.ts";
import { Tracer } from "./tracer.ts";

/** Adds `main`, which the code at the entry point hands to the C library as its first argument. */
export function findMain(code: CodeMap): Address | undefined {
  const { elf, target } = code;
  const start = elf.entry === undefined ? undefined : code.routines.get(elf.entry);
  if (start === undefined) return undefined;
  const tracer = new Tracer(code, start);
  const last = tracer.run().calls.at(-1);
  const call = last && target.decode(last.address);
  const isOtherImport = last?.callee?.importName?.includes("libc_") === false;
  if (call === undefined || isOtherImport) return undefined;
  const main = target.constantBefore(call, target.convention.integerArguments[0], tracer.traced);
  return main === undefined ? undefined : code.add(main)?.entry;
}
