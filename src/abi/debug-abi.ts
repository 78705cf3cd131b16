// What an architecture's ABI adds to debug info, and reading that depends on.
import type { Architecture } from "../../generated/typescript/model.ts";
import { numbered } from "./x64.ts";

export interface DebugAbi {
  /** How far the canonical frame address lies from the stack pointer on entry. */
  readonly frameAddressOffset: number;
  /** The same for each register, by its DWARF number, that is at a fixed distance wherever it is a frame's base. */
  readonly baseRegisterOffsets: ReadonlyMap<number, number>;
  /** The registers, by their DWARF numbers. */
  readonly registers: readonly string[];
  /** Whether C++ passes no empty class, and a non-trivial one by a pointer that C could spell as a parameter. */
  readonly lowersClasses: boolean;
  /** Whether the pointer to such a result is not among those parameters. */
  readonly hasResultRegister?: boolean;
}

/** Without a row, frame variables are not read, and prototypes keep their classes as declared. */
export const DEBUG_ABIS: Readonly<Partial<Record<Architecture, DebugAbi>>> = {
  // Register 6 is rbp. clang's other base, rsp, is at a distance that the debug info does not give.
  x86_64: {
    frameAddressOffset: 8,
    baseRegisterOffsets: new Map([[6, -8]]),
    registers: [
      ..."rax rdx rcx rbx rsi rdi rbp rsp".split(" "),
      ...numbered("r", 8, 8),
      "rip",
      ...numbered("xmm", 0, 16),
    ],
    lowersClasses: true,
  },
  // clang's bases, x29 and sp, are both at distances that the debug info does not give.
  aarch64: {
    frameAddressOffset: 0,
    baseRegisterOffsets: new Map(),
    registers: [...numbered("x", 0, 31), "sp", ...Array<string>(32).fill(""), ...numbered("v", 0, 32)],
    lowersClasses: true,
    hasResultRegister: true,
  },
};
