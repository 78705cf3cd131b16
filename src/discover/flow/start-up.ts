// The functions that every C program starts and ends with.
import type { Address } from "../../support/address.ts";
import type { CodeMap } from "./code-map.ts";
import { Tracer } from "./tracer.ts";

/** Adds `main`, which the code at the entry point hands to the C library as its first argument. */
export function findMain(code: CodeMap): void {
  const { elf, target } = code;
  const start = elf.entry === undefined ? undefined : code.routines.get(elf.entry);
  if (start === undefined) return;
  const tracer = new Tracer(code, start);
  const last = tracer.run().calls.at(-1);
  const call = last && target.decode(last.address);
  const isOtherImport = last?.callee?.importName?.includes("libc_") === false;
  if (call === undefined || isOtherImport) return;
  const entry = target.constantBefore(call, target.convention.integerArguments[0], tracer.traced);
  const main = entry === undefined ? undefined : code.add(entry);
  if (main !== undefined) main.role = "main";
}

export function markLoaderFunctions(code: CodeMap): void {
  const { elf } = code;
  for (const entry of [
    elf.entry,
    elf.init,
    elf.fini,
    ...elf.preinitArray,
    ...elf.initArray,
    ...elf.finiArray,
  ]) {
    const routine = entry === undefined ? undefined : code.routines.get(entry);
    if (routine === undefined || routine.escapes) continue;
    routine.escapes = true;
    routine.role = "loader";
  }
}

/** The conventional names of those that are recognised, by entry. */
export function startUpNames(code: CodeMap): Map<Address | undefined, string> {
  const { elf, entries, routines } = code;
  const names = new Map([
    [elf.init, "_init"],
    [elf.fini, "_fini"],
    [elf.entry, "_start"],
  ]);
  for (const { entry, role } of routines.values()) if (role === "main") names.set(entry, "main");
  // gcc's crtbegin.o holds four functions in a row: two helpers, a destructor and a constructor.
  const calls = (caller: Address, callee: Address) =>
    routines.get(caller)?.body?.calls.some((call) => call.callee?.entry === callee);
  for (const last of elf.initArray.slice(0, MAX_EARLIER_CONSTRUCTORS)) {
    const index = entries.indexOf(last);
    if (index < 3 || routines.get(last)?.body?.starts.length !== 1) continue;
    const [deregister, register, destructor] = entries.subarray(index - 3, index);
    if (!calls(last, register) || !calls(destructor, deregister) || !elf.finiArray.includes(destructor))
      continue;
    names.set(deregister, "deregister_tm_clones").set(register, "register_tm_clones");
    names.set(destructor, "__do_global_dtors_aux").set(last, "frame_dummy");
  }
  return names;
}

/** Only constructors with a priority run before that of crtbegin.o. */
const MAX_EARLIER_CONSTRUCTORS = 64;
