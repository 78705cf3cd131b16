// Code that is called or jumped to, and yet is a part of its caller. To save space, LLVM moves runs of instructions that
// repeat into `OUTLINED_FUNCTION_n`, which follow no convention:
//
//   bl OUTLINED_FUNCTION_3          mov x0, x19; mov w1, #8; bl grow
//
// Both compilers also call helpers such as `__aarch64_ldadd4_relax`, which run one atomic instruction if there is such.
import { RegisterSet } from "../../../abi/register-set.ts";
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { Address } from "../../../support/address.ts";
import { CONDITIONS, INSTRUCTION_SIZE, type Instruction } from "../decoding/instruction.ts";
import { AARCH64_SET } from "../meanings.ts";
import { LR, SP, V0, X16 } from "../registers.ts";

const MAX_LENGTH = 64;
const MAX_NEIGHBOURS = 16;
const CALLEE_SAVED = RegisterSet.range(19, LR);
/** No convention passes a value in these. */
const NO_ARGUMENTS = RegisterSet.range(9, 18)
  .union(CALLEE_SAVED)
  .union(RegisterSet.range(V0 + 8, V0 + 32));
const NO_RESULTS = RegisterSet.range(2, 18);
/** Apple's linker also writes a fragment for each selector, which loads it and goes on to `objc_msgSend`. */
const OUTLINED_NAME = /^(_?OUTLINED_FUNCTION_\d+|objc_msgSend\$)/;
const ATOMIC_HELPER = /^(bti )?adrp ldrb cbz (cas|swp|ld(add|clr|eor|set))\w* ret$/;

/** Instructions that run one after another. The last is a return, or a jump that stands for a call. */
export type Run = readonly Instruction[];
type Decode = (address: Address) => Instruction | undefined;

export class Fragments {
  /** By the start of each run that has been looked at, whether it shows by itself that it is a fragment. */
  private readonly sure = new Map<Address, boolean>();

  /** `isLikely` says that LLVM built the binary, so that weaker signs count. */
  constructor(
    private readonly decode: Decode,
    private readonly links: CodeLinks,
    private readonly isLikely: boolean,
  ) {}

  at(start: Address): Run | undefined {
    const run = this.runFrom(start);
    return run && (this.isSure(run) || this.liesAmongFragments(run)) ? run : undefined;
  }

  private runFrom(start: Address): Run | undefined {
    const run: Instruction[] = [];
    let [depth, hasFrame] = [0, false];
    for (let at = this.decode(start); at && run.length < MAX_LENGTH; at = this.decode(at.next)) {
      run.push(at);
      if (endsRun(at)) return !hasFrame || (depth > 0 && at.flow === "return") ? run : undefined;
      if (at.flow !== "next") break;
      depth += AARCH64_SET.meaningOf(at).growth(at);
      hasFrame ||= depth > 0;
    }
    return undefined;
  }

  private isSure(run: Run): boolean {
    const [{ address }] = run;
    let isSure = this.sure.get(address);
    isSure ??= OUTLINED_NAME.test(this.links.nameAt(address) ?? "") || breaksConvention(run, this.isLikely);
    this.sure.set(address, isSure);
    return isSure;
  }

  /** Many a fragment would pass for a function. But those of one source file lie together, and have no other names. */
  private liesAmongFragments(run: Run): boolean {
    const after = (known: Run) => this.runFrom(known[known.length - 1].next);
    const before = ([{ address }]: Run) => {
      let start = address - INSTRUCTION_SIZE;
      for (
        let count = 0;
        count < MAX_LENGTH && this.decode(start - INSTRUCTION_SIZE)?.flow === "next";
        count++
      )
        start -= INSTRUCTION_SIZE;
      return this.links.startsFunction(start) ? this.runFrom(start) : undefined;
    };
    const reaches = (step: (known: Run) => Run | undefined) => {
      let next: Run | undefined = run;
      for (let count = 0; next !== undefined && count < MAX_NEIGHBOURS; count++, next = step(next)) {
        if (this.isSure(next)) return true;
        if (next.length < 2 || this.links.nameAt(next[0].address) !== undefined) return false;
      }
      return false;
    };
    return this.isLikely && this.links.startsFunction(run[0].address) && (reaches(after) || reaches(before));
  }
}

const endsRun = ({ flow }: Instruction) => flow === "return" || flow === "jump" || flow === "indirect-jump";

/** One that restores the link register ends its function, and is only jumped to. */
export function isCallable(run: Run): boolean {
  return !run.some(
    ({ mnemonic, operands }) =>
      /^(aut.*sp|reta)/.test(mnemonic) || operands.some(({ register }) => register === LR),
  );
}

/** The atomic instruction that the helper at an address stands for. */
export function atomicOfHelper(decode: Decode, start: Address): Instruction | undefined {
  const first = decode(start);
  const test = first?.mnemonic === "bti" ? decode(first.next) : first;
  if (test?.mnemonic !== "adrp" || test.operands[0].register !== X16) return undefined;
  const run = [0, 4, 8, 12, 16].map((offset) => decode(test.address + offset));
  return ATOMIC_HELPER.test(run.map((each) => each?.mnemonic).join(" ")) ? run[3] : undefined;
}

/** Whether a run takes or leaves a value where no function would. */
function breaksConvention(instructions: Run, isLikely: boolean): boolean {
  let [written, unread] = [RegisterSet.NONE, RegisterSet.NONE];
  let [hasFlags, hasUnreadFlags, breaks] = [false, false, false];
  for (const instruction of instructions) {
    const { mnemonic, operands, memory } = instruction;
    const meaning = AARCH64_SET.meaningOf(instruction);
    const results = meaning.addWrites(instruction, RegisterSet.NONE);
    const sources = operands.filter(
      ({ register }, position) => position > Number(mnemonic === "ldp") || !results.has(register),
    );
    const read = RegisterSet.of(
      ...sources.flatMap(({ register, index }) => [register, index]).filter((each) => each >= 0),
    );
    const readsFlags = operands.some(({ name }) => CONDITIONS.some((condition) => condition === name));
    // `setjmp`, `longjmp` and their like break every rule, and are functions all the same.
    const switchesContext =
      read.has(LR) || (results.has(LR) && memory?.register !== SP) || meaning.newStack(instruction);
    if (switchesContext || mnemonic === "svc") return false;
    const sharesFrame = meaning.movesStack || (read.has(SP) && !mnemonic.startsWith("ld"));
    breaks ||= sharesFrame || (readsFlags && !hasFlags) || results.intersects(CALLEE_SAVED);
    breaks ||= read.difference(written).intersects(NO_ARGUMENTS);
    unread = unread
      .difference(read)
      .union(operands.length <= 3 && !memory?.update && mnemonic !== "ldp" ? results : RegisterSet.NONE);
    written = written.union(results);
    hasFlags ||= meaning.setsFlags;
    hasUnreadFlags = (hasUnreadFlags && !readsFlags) || /^(f?cmp|cmn|tst)/.test(mnemonic);
  }
  const leavesValues =
    instructions.at(-1)?.flow === "return" && (hasUnreadFlags || unread.intersects(NO_RESULTS));
  return breaks || (isLikely && leavesValues);
}
