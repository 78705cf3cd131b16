// The few intrinsics that a recompiled file can run.

import type { Helper } from "../decompile/index.ts";
import type { Architecture } from "../machine/architecture.ts";
import type { Macro } from "../machine/inline-assembly.ts";
import { unsetRegister } from "../machine/registers/unset.ts";
import { parseSideTransfer } from "../machine/side-results.ts";
import { sideTransferMacro } from "./side-results.ts";

/** Those that need no assembly, by their names in C. */
const MEANINGS: Readonly<Record<string, Macro | undefined>> = {
  osteon_return_address: ["", () => "((uint64_t)__builtin_return_address(0))"],
  osteon_thread_pointer: ["", () => "((uint64_t)__builtin_thread_pointer())"],
  osteon_fma_32_32_32: ["a, b, c", () => "__builtin_fmaf(a, b, c)"],
  osteon_fma_64_64_64: ["a, b, c", () => "__builtin_fma(a, b, c)"],
};

function meaningOf(architecture: Architecture, name: string): Macro | undefined {
  const transfer = parseSideTransfer(name.replace("osteon_", ""));
  const listed = MEANINGS[name] ?? architecture.inlineAssembly.macros[name];
  return listed ?? (transfer && sideTransferMacro(architecture, transfer.direction, transfer.places));
}

/** The helper with a definition, if it is an intrinsic that has one. */
export function defineIntrinsic(architecture: Architecture, helper: Helper): Helper {
  const { name, kind, text } = helper;
  const meaning = kind === "intrinsic" ? meaningOf(architecture, name) : undefined;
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
