// Register numbers: x0 to x30, the stack pointer, and v0 to v31. A number names the whole register.
import { AARCH64 } from "../../abi/aarch64.ts";
import { registerFile } from "../../machine/register-file.ts";

export const X0 = 0;
export const X1 = 1;
export const X8 = 8;
/** The two that linkers may use between a call and its callee. */
export const X16 = 16;
export const X17 = 17;
/** The platform's: on Windows it points to the record of the thread, and on Android to the shadow call stack. */
export const X18 = 18;
export const FP = AARCH64.framePointer;
export const LR = 30;
export const SP = AARCH64.stackPointer;
export const V0 = SP + 1;
/** No real register: it holds what the last exclusive load found. */
export const MONITOR = AARCH64.registerCount;

/** `adrp` gives addresses in these steps. */
export const PAGE_SIZE = 4096;

export const REGISTER_FILE = registerFile({
  ...AARCH64,
  registerNames: [...AARCH64.registerNames, "monitor"],
  generalCount: V0,
  passingCount: MONITOR,
});
