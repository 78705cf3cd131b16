// What the calling conventions of x86-64 share.

import type { CallingMachine } from "./calling-convention.ts";
import type { Place } from "./place.ts";
import { RegisterSet } from "./register-set.ts";

export const WORD = 8;

export const numbered = (prefix: string, first: number, count: number) =>
  Array.from({ length: count }, (_, index) => `${prefix}${first + index}`);

/** The name of each register, by number. */
export const REGISTER_NAMES: readonly string[] = [
  ...["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"],
  ...numbered("r", 8, 8),
  ...numbered("xmm", 0, 32),
  ...numbered("st", 0, 8),
  ...numbered("k", 0, 8),
  ...numbered("mm", 0, 8),
  ...["es", "cs", "ss", "ds", "fs", "gs", "system"],
];

export function register(name: string): number {
  return REGISTER_NAMES.indexOf(name);
}

/** The numbers of the registers in a list such as `rax rdx`. */
export function registers(names: string): number[] {
  return names.split(" ").map(register);
}

/** The first `count` vector registers. */
export function firstVectors(count: number): number[] {
  return numbered("xmm", 0, count).map(register);
}

export const X64: CallingMachine = {
  architecture: "x86_64",
  registerNames: REGISTER_NAMES,
  registerCount: register("xmm16"),
  wordSize: WORD,
  stackPointer: register("rsp"),
  framePointer: register("rbp"),
  linkRegister: undefined,
  stackAlignment: 16,
  vectors: RegisterSet.of(...firstVectors(16)),
  vectorSize: 64,
  floatStackSize: 10,
  systemCallArguments: registers("rdi rsi rdx r10 r8 r9"),
  systemCallNumber: register("rax"),
};

export function inRegister(number: number, size: number): Place {
  return { register: REGISTER_NAMES[number], offset: 0, size };
}
