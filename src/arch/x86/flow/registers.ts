// Register numbers. The general registers, in encoding order, and xmm0 to xmm15 come first, as they
// are the ones that calls use. A number names the whole register: al, eax and rax are all RAX.

import { RegisterSet } from "../../../abi/register-set.ts";

export { REGISTER_NAMES } from "../../../abi/x64.ts";

import { X64 } from "../../../abi/x64.ts";
import { registerFile } from "../../../machine/register-file.ts";

export { NO_REGISTER } from "../../../machine/register-file.ts";

export const RAX = 0;
export const RCX = 1;
export const RDX = 2;
export const RBX = 3;
export const RSP = 4;
export const RBP = 5;
export const RSI = 6;
export const RDI = 7;
export const R8 = 8;
export const R9 = 9;
export const R10 = 10;
export const R11 = 11;
export const XMM0 = 16;
export const XMM16 = 32;
export const ST0 = 48;
export const K0 = 56;
export const MM0 = 64;
export const ES = 72;
export const FS = 76;
export const GS = 77;
/** Any control, debug, bound or tile register. */
export const SYSTEM_REGISTER = 78;

export const REGISTER_FILE = registerFile({
  ...X64,
  generalCount: XMM0,
  passingCount: K0,
  floatStack: { first: ST0, count: K0 - ST0 },
});

/** The vector registers that there are without AVX-512. */
export const VECTORS = RegisterSet.range(XMM0, XMM16);

/** Where the C library keeps the stack canary, from the thread pointer. */
export const CANARY_OFFSET = 0x28;
