import type { InlineAssembly } from "../../machine/inline-assembly.ts";

/** A statement expression that runs one instruction. `call` only gives the result its declared type. */
function instruction(mnemonic: string, outputs: string, inputs: string): (call: string) => string {
  const statement = `__asm__ volatile("${mnemonic}" : ${outputs} : ${inputs})`;
  return (call) => `({ __typeof__(${call}) osteon_r; ${statement}; osteon_r; })`;
}

const FLOAT_STACK = Array.from({ length: 8 }, (_, index) => (index === 0 ? '"st"' : `"st(${index})"`)).join(
  ", ",
);
const PAIR = '"=a"(osteon_r.r0), "=d"(osteon_r.r1)';

export const INLINE_ASSEMBLY: InlineAssembly = {
  macros: {
    osteon_release_stack_64: [
      "top",
      () => '({ __asm__ volatile("mov %0, %%rsp" : : "r"((uint64_t)(top) & -16) : "memory"); })',
    ],
    // A quotient that does not fit traps as a division by zero does.
    osteon_check_quotient_1: [
      "fits",
      () => "({ volatile int osteon_d = (fits); osteon_d = osteon_d / osteon_d; })",
    ],
    // clang's `ms_abi` functions return a `long double` on the x87 stack. gcc would pop one that it knew to be there.
    osteon_give_st0_10_80: [
      "value",
      () => '({ long double osteon_r = (value); __asm__ volatile("fldt %0" : : "m"(osteon_r) : "memory"); })',
    ],
    osteon_take_st0_10: ["", instruction("fstpt %0", '"=m"(osteon_r)', "")],
    osteon_fninit: ["", () => `({ __asm__ volatile("fninit" : : : "memory", ${FLOAT_STACK}); })`],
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
  },
  environmentUsers: /^osteon_v?((ld|st)mxcsr|f(ld|nst)(cw|sw|env)|fnclex)_/,
  vectorConstraint: "x",
  protect: (start, size, protection) =>
    `__asm__ volatile("mov $10, %%eax; syscall" : : "D"(${start}), "S"(${size}), "d"(${protection}) : "rax", "rcx", "r11", "memory");`,
};
