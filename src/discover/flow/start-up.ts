// The functions that every C program starts and ends with.
import type { CodeRoot } from "../../binary/tables.ts";
import type { Address } from "../../support/address.ts";
import type { CodeMap } from "./code-map.ts";
import { Tracer } from "./tracer.ts";
import { findWindowsMain } from "./windows-main.ts";

/** Adds `main`, which the code at the entry point hands to the C library as its first argument, or is. */
export function findMain(code: CodeMap): void {
  const { image } = code;
  const start = image.entry === undefined ? undefined : code.routines.get(image.entry);
  if (start === undefined || image.format === "PE" || image.format === "Raw") return;
  if (image.roots[0].name === "main") {
    start.role = "main";
    return;
  }
  const tracer = new Tracer(code, start);
  const last = tracer.run().calls.at(-1);
  const call = last && code.decode(last.address);
  const isOtherImport = last?.callee?.importName?.includes("libc_") === false;
  if (call === undefined || isOtherImport) return;
  const entry = tracer.slice().soleConstant(code.convention.integerArguments[0], call);
  const main = entry === undefined ? undefined : code.add(pastWrapper(code, entry, start.entry));
  if (main !== undefined) main.role = "main";
}

/** The start-up code may pass the address of a few instructions of its own, which only jump to `main`. */
function pastWrapper(code: CodeMap, address: Address, start: Address): Address {
  const extent = code.extentAt(address);
  if (extent === undefined || extent !== code.extentAt(start)) return address;
  let at = code.decode(address);
  while (at?.flow === "next" && at.next < extent.end) at = code.decode(at.next);
  return at?.flow === "jump" ? at.destination : address;
}

export function markLoaderFunctions(code: CodeMap): void {
  for (const { address, kind } of code.image.roots) {
    const routine = code.routines.get(address);
    if (routine === undefined || routine.escapes) continue;
    routine.escapes = true;
    // The entries of a raw image may be any functions. Windows and UEFI call an entry point, and use its result.
    const { format } = code.image;
    if (format !== "Raw" && !(format === "PE" && kind === "entry")) routine.role = "loader";
  }
}

/** The conventional names of those that are recognised, by entry. On Windows, this is also what finds `main`. */
export function startUpNames(code: CodeMap): Map<Address, string> {
  const { image, entries, routines } = code;
  const names = new Map<Address, string>();
  for (const { address, name } of image.roots)
    if (name !== undefined && !names.has(address)) names.set(address, name);
  const listed = (kind: CodeRoot["kind"]) =>
    image.roots.flatMap((root) => (root.kind === kind && root.name === undefined ? root.address : []));
  for (const { entry, role } of routines.values()) if (role === "main") names.set(entry, "main");
  const windowsMain = image.format === "PE" ? findWindowsMain(code) : undefined;
  if (windowsMain) names.set(windowsMain.routine.entry, windowsMain.name);
  if (windowsMain?.name === "main") windowsMain.routine.role = "main";
  for (const { importName, stubs } of code.imports.values())
    for (const stub of stubs) if (routines.has(stub)) names.set(stub, `j_${importName}`);
  // gcc's crtbegin.o holds four functions in a row: two helpers, a destructor and a constructor.
  const calls = (caller: Address, callee: Address) =>
    routines.get(caller)?.body?.calls.some((call) => call.callee?.entry === callee);
  for (const last of listed("constructor").slice(0, MAX_EARLIER_CONSTRUCTORS)) {
    const index = entries.indexOf(last);
    if (index < 3 || routines.get(last)?.body?.starts.length !== 1) continue;
    const [deregister, register, destructor] = entries.subarray(index - 3, index);
    if (
      !calls(last, register) ||
      !calls(destructor, deregister) ||
      !listed("destructor").includes(destructor)
    )
      continue;
    names.set(deregister, "deregister_tm_clones").set(register, "register_tm_clones");
    names.set(destructor, "__do_global_dtors_aux").set(last, "frame_dummy");
  }
  return names;
}

/** Only constructors with a priority run before that of crtbegin.o. */
const MAX_EARLIER_CONSTRUCTORS = 64;
