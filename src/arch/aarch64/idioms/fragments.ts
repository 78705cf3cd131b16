// Code that is called or jumped to, and yet is a part of its caller. To save space, LLVM moves runs of instructions that
// repeat into `OUTLINED_FUNCTION_n`, which follow no convention:
//
//   bl OUTLINED_FUNCTION_3          mov x0, x19; mov w1, #8; bl grow
//
// Both compilers also call helpers such as `__aarch64_ldadd4_relax`, which run one atomic instruction if there is such.
import { RegisterSet } from "../../../abi/register-set.ts";
import type { Address } from "../../../support/address.ts";
import { CONDITIONS, type Instruction } from "../decoding/instruction.ts";
import { AARCH64_SET } from "../meanings.ts";
import { LR, SP, V0, X16 } from "../registers.ts";

const MAX_LENGTH = 64;
const CALLEE_SAVED = RegisterSet.range(19, LR);
/** No convention passes a value in these. */
const NO_ARGUMENTS = RegisterSet.range(9, 18)
  .union(CALLEE_SAVED)
  .union(RegisterSet.range(V0 + 8, V0 + 32));
const NO_RESULTS = RegisterSet.range(2, 18);
/** Apple's linker also writes a fragment for each selector, which loads it and goes on to `objc_msgSend`. */
const OUTLINED_NAME = /^(_?OUTLINED_FUNCTION_\d+|objc_msgSend\$)/;
const ATOMIC_HELPER = /^(bti )?adrp ldrb cbz (cas|swp|ld(add|clr|eor|set))\w* ret$/;

export interface Fragment {
  /** All that it runs. The last is a return, or a jump that stands for a call. */
  readonly instructions: readonly Instruction[];
  /** Whether it may be called. One that ends its function's frame is only jumped to. */
  readonly isCallable: boolean;
}

type Decode = (address: Address) => Instruction | undefined;

/** `isLikely` says that LLVM built the binary, so that weaker signs count. */
export function readFragment(
  decode: Decode,
  start: Address,
  name: string | undefined,
  isLikely: boolean,
): Fragment | undefined {
  const instructions: Instruction[] = [];
  for (let at = decode(start); at && instructions.length < MAX_LENGTH; at = decode(at.next)) {
    const { flow } = at;
    if (flow === "next" && AARCH64_SET.meaningOf(at).growth(at) > 0) return undefined;
    instructions.push(at);
    if (flow === "next") continue;
    if (flow !== "return" && flow !== "jump" && flow !== "indirect-jump") return undefined;
    const isOutlined = OUTLINED_NAME.test(name ?? "") || breaksConvention(instructions, isLikely);
    return isOutlined ? { instructions, isCallable: instructions.every(leavesFrameAlone) } : undefined;
  }
  return undefined;
}

/** The atomic instruction that the helper at an address stands for. */
export function atomicOfHelper(decode: Decode, start: Address): Instruction | undefined {
  const first = decode(start);
  const test = first?.mnemonic === "bti" ? decode(first.next) : first;
  if (test?.mnemonic !== "adrp" || test.operands[0].register !== X16) return undefined;
  const run = [0, 4, 8, 12, 16].map((offset) => decode(test.address + offset));
  return ATOMIC_HELPER.test(run.map((each) => each?.mnemonic).join(" ")) ? run[3] : undefined;
}

function leavesFrameAlone(instruction: Instruction): boolean {
  const usesLink = instruction.operands.some(({ register }) => register === LR);
  return (
    !usesLink &&
    !AARCH64_SET.meaningOf(instruction).movesStack &&
    !instruction.mnemonic.match(/^(aut.*sp|reta)/)
  );
}

/** Whether a run takes or leaves a value where no function would. */
function breaksConvention(instructions: readonly Instruction[], isLikely: boolean): boolean {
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
    const sharesFrame = read.has(SP) && !mnemonic.startsWith("ld");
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
