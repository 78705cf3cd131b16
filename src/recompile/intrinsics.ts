// The few intrinsics that a recompiled file can run.

import { separateResultPointer } from "../abi/calling-convention.ts";
import type { Helper } from "../decompile/index.ts";
import type { Macro } from "../machine/inline-assembly.ts";
import type { Platform } from "../machine/platform.ts";
import { unsetRegister } from "../machine/registers/unset.ts";
import { parseSideTransfer } from "../machine/side-results.ts";
import { resultPointerMacro, sideTransferMacro } from "./side-results.ts";

/** Those that need no assembly, by their names in C. */
const MEANINGS: Readonly<Record<string, Macro | undefined>> = {
  osteon_return_address: ["", () => "((uint64_t)__builtin_return_address(0))"],
  osteon_thread_pointer: ["", () => "((uint64_t)__builtin_thread_pointer())"],
  osteon_fma_32_32_32: ["a, b, c", () => "__builtin_fmaf(a, b, c)"],
  osteon_fma_64_64_64: ["a, b, c", () => "__builtin_fma(a, b, c)"],
};

function meaningOf({ architecture, convention }: Platform, name: string): Macro | undefined {
  const transfer = parseSideTransfer(name.replace("osteon_", ""));
  const listed = MEANINGS[name] ?? architecture.inlineAssembly.macros[name];
  if (listed !== undefined || transfer === undefined) return listed;
  return transfer.places[0]?.register === separateResultPointer(convention)
    ? resultPointerMacro(transfer.direction)
    : sideTransferMacro(architecture, transfer.direction, transfer.places);
}

/** The helper with a definition, if it is an intrinsic that has one. */
export function defineIntrinsic(platform: Platform, helper: Helper): Helper {
  const { name, kind, text } = helper;
  const meaning = kind === "intrinsic" ? meaningOf(platform, name) : undefined;
  if (meaning === undefined) return helper;
  const [parameters, body] = meaning;
  const call = `${name}(${parameters})`;
  return { name, kind: "function", text: `${text}\n#define ${call} ${body(call)}` };
}

/** Why a function that uses an intrinsic with no definition cannot be recompiled. */
export function describeIntrinsic({ name }: Helper): string {
  if (name === "osteon_unwinding" || name === "osteon_exception")
    return "it catches or cleans up after exceptions";
  const register = unsetRegister(name.replace("osteon_", ""));
  if (register !== undefined) return `it reads ${register}, which no signature gives a value`;
  return `it uses ${name.replace(/^osteon_|(_\d+)+$/g, "")}, which C cannot say`;
}
