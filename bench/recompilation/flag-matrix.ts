// The ways in which distributions and their users build programs, beyond a plain level of optimisation.
import type { Types } from "./round-trip.ts";

const HARDENING = "-fstack-protector-all -D_FORTIFY_SOURCE=2 -fstack-clash-protection -fcf-protection";
const CLANG_ZEROES =
  "-ftrivial-auto-var-init=zero -enable-trivial-auto-var-init-zero-knowing-it-will-be-removed-from-clang";

/** Each row has one or more builds. One that names no level is tried at several. */
const ROWS: Readonly<Record<string, readonly string[]>> = {
  hardening: [`gcc ${HARDENING}`, `clang ${HARDENING} -fno-plt -Wl,-z,now`],
  "zeroed registers": ["gcc -fzero-call-used-regs=all", "gcc -fzero-call-used-regs=used-gpr"],
  "initialised locals": [
    "gcc -ftrivial-auto-var-init=zero",
    "clang -ftrivial-auto-var-init=pattern",
    "gcc -ftrivial-auto-var-init=pattern",
    `clang ${CLANG_ZEROES}`,
  ],
  retpolines: [
    "gcc -mindirect-branch=thunk -mfunction-return=thunk -fno-plt",
    "clang -mretpoline -fuse-ld=lld -Wl,-z,retpolineplt",
    "gcc -mindirect-branch=thunk-inline -mfunction-return=thunk-inline -fno-plt",
    "clang -mretpoline -fno-plt",
  ],
  profiling: ["gcc -pg", "clang -pg", "gcc -pg -mfentry", "clang -pg -mfentry"],
  "-O3 -mavx2": ["gcc -O3 -mavx2", "clang -O3 -mavx2"],
  "-Oz": ["gcc -Oz", "clang -Oz"],
  // These imports alone make every access volatile, and every float operation strict.
  observed: ["gcc -Wl,-u,sigaction", "clang -Wl,-u,fetestexcept,-u,mmap,--no-as-needed -lm"],
  "code models": [
    "gcc -mcmodel=large",
    "clang -mcmodel=large",
    "gcc -mcmodel=medium -mlarge-data-threshold=8",
    "clang -mcmodel=medium",
  ],
  LTO: ["gcc -flto", "clang -flto -fuse-ld=lld"],
  bfd: ["gcc -fuse-ld=bfd", "clang -fuse-ld=bfd"],
  gold: ["gcc -fuse-ld=gold", "clang -fuse-ld=gold"],
  lld: ["gcc -fuse-ld=lld", "clang -fuse-ld=lld"],
  mold: ["gcc -fuse-ld=mold", "clang -fuse-ld=mold"],
};

export const ROW_NAMES = Object.keys(ROWS);

/** The lengths of these two lists share no factor with each other or with a row's, so every combination comes up. */
const LEVELS = ["-O2", "-O1", "-Os", "-O0", "-O3"];
const TYPES: readonly Types[] = ["recovered", "recovered", "debug info"];

export interface MatrixCell {
  readonly row: string;
  readonly build: string;
  readonly types: Types;
}

/** How the program of this seed is built. Consecutive seeds go round the rows. */
export function cellOf(seed: number): MatrixCell {
  const row = ROW_NAMES[seed % ROW_NAMES.length];
  const round = Math.floor(seed / ROW_NAMES.length);
  const pick = <T>(choices: readonly T[]): T => choices[round % choices.length];
  const build = pick(ROWS[row]);
  return { row, build: build.includes(" -O") ? build : `${build} ${pick(LEVELS)}`, types: pick(TYPES) };
}
