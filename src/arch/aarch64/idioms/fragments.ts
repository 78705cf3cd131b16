// Code that is called or jumped to, and yet is a part of its caller. To save space, LLVM moves runs of instructions that
// repeat into `OUTLINED_FUNCTION_n`, which follow no convention:
//
//   bl OUTLINED_FUNCTION_3          mov x0, x19; mov w1, #8; bl grow
//
// Both compilers also call helpers such as `__aarch64_ldadd4_relax`, which run one atomic instruction if there is such.
import { RegisterSet } from "../../../abi/register-set.ts";
import type { CodeLinks } from "../../../binary/code-links.ts";
import { isCall } from "../../../machine/architecture.ts";
import type { Address } from "../../../support/address.ts";
import { CONDITIONS, INSTRUCTION_SIZE, type Instruction } from "../decoding/instruction.ts";
import { textOf } from "../decoding/text.ts";
import { AARCH64_SET } from "../meanings.ts";
import { FP, LR, SP, V0, X8, X16, X17 } from "../registers.ts";

const MAX_LENGTH = 64;
const MAX_NEIGHBOURS = 48;
const CALLEE_SAVED = RegisterSet.range(19, LR);
/** No convention passes a value in these. */
const NO_ARGUMENTS = RegisterSet.range(9, 18)
  .union(CALLEE_SAVED)
  .union(RegisterSet.range(V0 + 8, V0 + 32));
const NO_RESULTS = RegisterSet.range(2, 18);
/** Apple's linker also writes a fragment for each selector, which loads it and goes on to `objc_msgSend`. */
const OUTLINED_NAME = /^(_?OUTLINED_FUNCTION_\d+|objc_msgSend\$)/;
/** The code of each helper, and which of its instructions has all the effect that callers see. */
const HELPERS: readonly (readonly [RegExp, number])[] = [
  [/^adrp x16, \w+; ldrb w16, [^;]+; cbz w16, \w+; (cas|swp|ld(add|clr|eor|set))[^;]+; ret/, 3],
  // Microsoft's `__security_push_cookie` and `__security_pop_cookie`.
  [/^sub sp, sp, #0x10; adrp x17, \w+; ldr x17, \w+; sub x17, sp, x17, uxtx; str x17, \[sp, #8]; ret/, 0],
  [
    /^adrp x17, \w+; ldr x16, \[sp, #8]; ldr x17, \w+; sub x16, sp, x16, uxtx; cmp x16, x17; b\.ne \w+; add sp, sp, #0x10/,
    6,
  ],
];
const HELPER_LENGTH = 7;

/** Instructions that run one after another. The last is a return, or a jump that stands for a call. */
export type Run = readonly Instruction[];
export type Decode = (address: Address) => Instruction | undefined;

export class Fragments {
  private readonly runs = new Map<Address, Run | undefined>();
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

  /** The run at an address, whether or not it is a fragment. */
  runFrom(start: Address): Run | undefined {
    if (!this.runs.has(start)) this.runs.set(start, this.readRun(start));
    return this.runs.get(start);
  }

  private readRun(start: Address): Run | undefined {
    const { links } = this;
    const run: Instruction[] = [];
    let [depth, hasFrame] = [0, false];
    for (let at = this.decode(start); at && run.length < MAX_LENGTH; at = this.decode(at.next)) {
      if (run.length > 0 && links.startsFunction(at.address)) break;
      run.push(at);
      if (endsRun(at)) {
        const isPrologue = depth > 0 && at.flow === "return";
        return (!hasFrame || isPrologue) && !links.isInsideFunction(at.next) ? run : undefined;
      }
      if (isCall(at) ? hasFrame : at.flow !== "next") break;
      if (!movesLink(at)) depth += AARCH64_SET.meaningOf(at).growth(at);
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

/** A fragment that makes calls pushes and pops the link register, by itself. */
function movesLink({ mnemonic, operands: [first, second] }: Instruction): boolean {
  return (mnemonic === "str" || mnemonic === "ldr") && first.register === LR && second.update !== "";
}

/** One that restores a link register which it has not saved ends its function, and is only jumped to. */
export function isCallable(run: Run): boolean {
  const saves = run.filter(movesLink);
  if (saves.length > 0) return saves.length === 2 && saves[0].mnemonic === "str";
  return !run.some(
    (each) =>
      isCall(each) ||
      /^(aut.*sp|reta)/.test(each.mnemonic) ||
      each.operands.some(({ register }) => register === LR),
  );
}

/** The one instruction that the helper at an address stands for. */
export function gistOfHelper(decode: Decode, start: Address): Instruction | undefined {
  const first = decode(start);
  const begin = first?.mnemonic === "bti" ? decode(first.next) : first;
  const usesScratch = (address: Address) => [X16, X17].includes(decode(address)?.operands[0]?.register ?? 0);
  if (begin === undefined || !usesScratch(begin.next)) return undefined;
  const text = textFrom(decode, begin.address, HELPER_LENGTH);
  const helper = HELPERS.find(([pattern]) => pattern.test(text));
  return helper && decode(begin.address + helper[1] * INSTRUCTION_SIZE);
}

/** So many instructions as one line, for a pattern to match. */
export function textFrom(decode: Decode, start: Address, length: number): string {
  const run = Array.from({ length }, (_, index) => decode(start + index * INSTRUCTION_SIZE));
  return run.map((each) => each && textOf(each)).join("; ");
}

/** Whether a run takes or leaves a value where no function would. */
function breaksConvention(instructions: Run, isLikely: boolean): boolean {
  let [written, unread] = [RegisterSet.NONE, RegisterSet.NONE];
  let [hasFlags, hasUnreadFlags, breaks, takesX8] = [false, false, false, false];
  let ownBytes = 0;
  const returns = instructions.at(-1)?.flow === "return";
  for (const instruction of instructions) {
    const { mnemonic, operands, memory } = instruction;
    if (movesLink(instruction) && isCallable(instructions)) {
      ownBytes -= operands[1].value;
      continue;
    }
    if (isCall(instruction)) [written, unread] = [written.with(X8), RegisterSet.NONE];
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
      read.has(LR) ||
      (results.has(LR) && memory?.register !== SP) ||
      (meaning.newStack(instruction) && !read.has(FP));
    if (switchesContext || mnemonic === "svc") return false;
    const isAbove = ((memory ?? operands[2])?.value ?? 0) >= ownBytes;
    // A function may read its stack arguments, and replace them with those of its tail call.
    const mayBeArgument = mnemonic.startsWith("ld") || (mnemonic.startsWith("st") && !returns);
    const sharesFrame = meaning.movesStack || (read.has(SP) && isAbove && !mayBeArgument);
    breaks ||= sharesFrame || (readsFlags && !hasFlags) || results.intersects(CALLEE_SAVED);
    breaks ||= read.difference(written).intersects(NO_ARGUMENTS);
    unread = unread
      .difference(read)
      .union(operands.length <= 3 && !memory?.update && mnemonic !== "ldp" ? results : RegisterSet.NONE);
    takesX8 ||= read.has(X8) && !written.has(X8);
    written = written.union(results);
    hasFlags ||= meaning.setsFlags;
    hasUnreadFlags = (hasUnreadFlags && !readsFlags) || /^(f?cmp|cmn|tst)/.test(mnemonic);
  }
  const leavesValues = returns && (hasUnreadFlags || unread.intersects(NO_RESULTS));
  // A function that takes the address of its result in x8 stores through it, or hands it on.
  const ignoresResult = returns && takesX8 && !instructions.some(({ mnemonic }) => /^(st|bl)/.test(mnemonic));
  return breaks || ignoresResult || (isLikely && leavesValues);
}
