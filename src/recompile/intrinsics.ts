// The few intrinsics that a recompiled file can run.

import type { Helper } from "../decompile/index.ts";
import { unsetRegister } from "../machine/registers/unset.ts";
import { parseSideTransfer } from "../machine/side-results.ts";
import { sideTransferMacro } from "./side-results.ts";

/** A statement expression that runs one instruction. `call` only gives the result its declared type. */
function instruction(mnemonic: string, outputs: string, inputs: string): (call: string) => string {
  const statement = `__asm__ volatile("${mnemonic}" : ${outputs} : ${inputs})`;
  return (call) => `({ __typeof__(${call}) osteon_r; ${statement}; osteon_r; })`;
}

const PAIR = '"=a"(osteon_r.r0), "=d"(osteon_r.r1)';

/** The parameters and the body of a macro, by the intrinsic's name in C. */
const MEANINGS: Readonly<Record<string, readonly [string, (call: string) => string] | undefined>> = {
  osteon_return_address: ["", () => "((uint64_t)__builtin_return_address(0))"],
  osteon_thread_pointer: ["", () => "((uint64_t)__builtin_thread_pointer())"],
  osteon_fma_32_32_32: ["a, b, c", () => "__builtin_fmaf(a, b, c)"],
  osteon_fma_64_64_64: ["a, b, c", () => "__builtin_fma(a, b, c)"],
  osteon_release_stack_64: [
    "top",
    () => '({ __asm__ volatile("mov %0, %%rsp" : : "r"((uint64_t)(top) & -16) : "memory"); })',
  ],
  // A quotient that does not fit traps as a division by zero does.
  osteon_check_quotient_1: [
    "fits",
    () => "({ volatile int osteon_d = (fits); osteon_d = osteon_d / osteon_d; })",
  ],
  osteon_rdtsc: ["", instruction("rdtsc", PAIR, "")],
  osteon_xgetbv_32: ["index", instruction("xgetbv", PAIR, '"c"(index)')],
  osteon_cpuid_32_32: [
    "leaf, index",
    instruction(
      "cpuid",
      '"=a"(osteon_r.r0), "=b"(osteon_r.r1), "=c"(osteon_r.r2), "=d"(osteon_r.r3)',
      '"a"(leaf), "c"(index)',
    ),
  ],
};

function meaningOf(name: string): (typeof MEANINGS)[string] {
  const transfer = parseSideTransfer(name.replace("osteon_", ""));
  return transfer ? sideTransferMacro(transfer.direction, transfer.places) : MEANINGS[name];
}

/** The helper with a definition, if it is an intrinsic that has one. */
export function defineIntrinsic(helper: Helper): Helper {
  const { name, kind, text } = helper;
  const meaning = kind === "intrinsic" ? meaningOf(name) : undefined;
  if (meaning === undefined) return helper;
  const [parameters, body] = meaning;
  const call = `${name}(${parameters})`;
  return { name, kind: "function", text: `${text}\n#define ${call} ${body(call)}` };
}

/** Whether it runs an instruction that changes or reads the floating-point environment. */
export function usesFloatEnvironment({ name }: Helper): boolean {
  return /^osteon_v?((ld|st)mxcsr|f(ld|nst)(cw|sw|env)|fnclex)_/.test(name);
}

/** Why a function that uses an intrinsic with no definition cannot be recompiled. */
export function describeIntrinsic({ name }: Helper): string {
  if (name === "osteon_unwinding" || name === "osteon_exception")
    return "it catches or cleans up after exceptions";
  const register = unsetRegister(name.replace("osteon_", ""));
  if (register !== undefined) return `it reads ${register}, which no signature gives a value`;
  return `it uses ${name.replace(/^osteon_|(_\d+)+$/g, "")}, which C cannot say`;
}
