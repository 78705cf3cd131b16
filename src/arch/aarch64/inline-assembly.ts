import type { InlineAssembly } from "../../machine/inline-assembly.ts";

export const INLINE_ASSEMBLY: InlineAssembly = {
  macros: {
    osteon_release_stack_64: [
      "top",
      () => '({ __asm__ volatile("mov sp, %0" : : "r"((uint64_t)(top) & -16) : "memory"); })',
    ],
  },
  environmentUsers: /^osteon_m(rs|sr)_fp[cs]r/,
  vectorConstraint: "w",
  protect: (start, size, protection) =>
    '__asm__ volatile("mov x0, %0; mov x1, %1; mov x2, %2; mov x8, #226; svc #0" : : ' +
    `${[start, size, protection].map((each) => `"r"((uint64_t)(${each}))`).join(", ")} : "x0", "x1", "x2", "x8", "memory");`,
};
