import { RegisterSet } from "../../../abi/register-set.ts";
import type { Convention } from "../../../machine/target.ts";
import {
  R8,
  R9,
  R10,
  R11,
  RAX,
  RBP,
  RCX,
  RDI,
  RDX,
  REGISTER_NAMES,
  RSI,
  RSP,
  VECTORS,
  XMM0,
  XMM16,
} from "./registers.ts";

/** The System V convention for x86-64. */
export const SYSTEM_V: Convention = {
  registerNames: REGISTER_NAMES,
  registerCount: XMM16,
  wordSize: 8,
  stackPointer: RSP,
  framePointer: RBP,
  firstStackArgument: 8,
  stackAlignment: 16,
  integerArguments: [RDI, RSI, RDX, RCX, R8, R9],
  vectorArguments: Array.from({ length: 8 }, (_, index) => XMM0 + index),
  integerResults: [RAX, RDX],
  vectorResults: [XMM0, XMM0 + 1],
  floatStackResults: ["st0", "st1"],
  floatStackSize: 10,
  systemCallArguments: [RDI, RSI, RDX, R10, R8, R9],
  systemCallNumber: RAX,
  staticChain: R10,
  vectorCount: RAX,
  callerSaved: RegisterSet.of(RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11).union(VECTORS),
  vectors: VECTORS,
  vectorSize: 64,
};
