// What Go's compiler adds to a function for the runtime's sake. A decoder reads each as the plain code:
//
//   cmp rsp, [r14+16]; jbe grow ... grow: call morestack; jmp start       nothing: the stack is large enough
//   cmp [writeBarrier], 0; je store; call gcWriteBarrier2; ... store:     jmp store: the collector is idle
//   test [rcx], al                                                        nothing: the pointer is not nil
//   call duffzero+0x123                                                   the moves that it runs from there
import type { GoFunction, GoTable } from "../binary/go-table.ts";
import type { Address } from "../support/address.ts";
import { isCall, type MachineInstruction } from "./architecture.ts";

/** What it takes of an architecture. */
export interface PlumbingDialect<Instruction extends MachineInstruction> {
  readonly framePointer: number;
  /** With no plumbing hidden. */
  decode(address: Address): Instruction | undefined;
  /** The fixed address of the 32 bits that an instruction reads, if it does. */
  flagReadBy(instruction: Instruction): Address | undefined;
  isNilCheck(instruction: Instruction): boolean;
  /** Whether a branch that tests a number is taken when that is zero. */
  isTakenOnZero(branch: Instruction): boolean;
  /** These give what takes the place of an instruction. */
  nothing(original: Instruction): Instruction;
  jump(branch: Instruction): Instruction;
  inlined(call: Instruction, parts: readonly Instruction[]): Instruction;
}

const GROWS_STACK = /^runtime\.morestack(_noctxt|c)?$/;
const IS_BARRIER = /^runtime\.(gcWriteBarrier|writebarrierptr$)/;
const IS_DUFFS_DEVICE = /^runtime\.duff(zero|copy)$/;
/** A check takes at most this many instructions, and so does the saving of all arguments before the stack grows. */
const MAX_CHECK = 12;
const MAX_SAVES = 40;
/** The compiler may schedule moves and spills between the test of the flag and its branch. */
const MAX_MOVES = 32;
const MAX_DUFFS_MOVES = 512;
/** Where a goroutine's record holds its panic. */
const PANIC_OFFSET = 32;

export class GoPlumbing<Instruction extends MachineInstruction> {
  /** By function, what takes the place of the instructions at some addresses. */
  private readonly replacements = new Map<GoFunction, Map<Address, Instruction>>();
  private current: { fn: GoFunction; replacements: Map<Address, Instruction> } | undefined;
  private barrierFlag: Address | undefined;

  constructor(
    private readonly table: GoTable,
    private readonly dialect: PlumbingDialect<Instruction>,
  ) {}

  /** What takes the place of the instruction at an address, if anything does. */
  read(address: Address): Instruction | undefined {
    if (!this.current || address < this.current.fn.start || address >= this.current.fn.end) {
      const fn = this.table.functionContaining(address);
      if (fn === undefined) return undefined;
      const replacements = this.replacements.get(fn) ?? this.sweep(fn);
      this.replacements.set(fn, replacements);
      this.current = { fn, replacements };
    }
    return this.current.replacements.get(address);
  }

  /**
   * The code that runs before the stack of the function at `entry` grows, if it has a check. That code saves every
   * argument register, whether or not the function uses it.
   */
  savesBeforeGrowth(entry: Address): Instruction[] | undefined {
    const last = this.checkAt(entry).at(-1);
    return last && this.runFrom(last.destination, MAX_SAVES).slice(0, -1);
  }

  private sweep(fn: GoFunction): Map<Address, Instruction> {
    const { dialect } = this;
    const found = new Map<Address, Instruction>();
    const replace = (plain: Instruction, standsFor: string) =>
      found.set(plain.address, Object.assign(plain, { standsFor }));
    // Assembly may go on to use what its check has loaded.
    const check = this.checkAt(fn.start);
    for (const each of check)
      if (!fn.isAssembly || each.flow === "branch")
        replace(dialect.nothing(each), "nothing: a check of the stack's size");
    for (const each of this.panicTestAt(check.at(-1)?.next ?? fn.start))
      replace(dialect.nothing(each), "nothing: a wrapper's test for a panic");
    this.barrierFlag ??= this.findBarrierFlag();
    const instructions = this.instructionsOf(fn);
    for (const [index, instruction] of instructions.entries()) {
      if (instruction.flow === "call") {
        const moves = this.movesOf(instruction);
        if (moves === undefined) continue;
        replace(dialect.inlined(instruction, moves), "the moves that it runs");
        for (const near of instructions.slice(Math.max(0, index - 2), index + 2))
          if (near.operands.some(({ register }) => register === dialect.framePointer))
            replace(dialect.nothing(near), "nothing: a frame for tracebacks");
      } else if (!fn.isAssembly && dialect.isNilCheck(instruction))
        replace(dialect.nothing(instruction), "nothing: a read that faults if the pointer is nil");
      else if (dialect.flagReadBy(instruction) === this.barrierFlag) {
        const branch = this.runFrom(instruction.next, MAX_MOVES).at(-1);
        if (branch?.flow !== "branch") continue;
        replace(dialect.nothing(instruction), "nothing: the test for a write barrier");
        if (dialect.isTakenOnZero(branch)) replace(dialect.jump(branch), "a jump past the write barrier");
        else replace(dialect.nothing(branch), "nothing: the way to a write barrier");
      }
    }
    return found;
  }

  /** The instructions from an entry up to the last branch that leads to the growth of the stack. */
  private checkAt(entry: Address): Instruction[] {
    const check: Instruction[] = [];
    for (;;) {
      const run = this.runFrom(check.at(-1)?.next ?? entry, MAX_CHECK - check.length);
      const branch = run.at(-1);
      if (branch?.flow !== "branch") return check;
      if (!GROWS_STACK.test(this.calleeOf(this.runFrom(branch.destination, MAX_SAVES).at(-1)))) return check;
      check.push(...run);
    }
  }

  /**
   * Until Go 1.26, a wrapper first makes a panic that is under way look past its frame. This gives the load of that panic,
   * and the branch to the code that compares it with the frame, changes it, and comes back either way.
   */
  private panicTestAt(start: Address): Instruction[] {
    const run = this.runFrom(start, MAX_CHECK);
    const branch = run.at(-1);
    const load = run
      .slice(-3)
      .find(({ operands }) => operands[1]?.kind === "memory" && operands[1].value === PANIC_OFFSET);
    if (branch?.flow !== "branch" || load === undefined) return [];
    const compared = this.runFrom(branch.destination, 4).at(-1);
    const changed = compared?.flow === "branch" ? this.runFrom(compared.next, 3).at(-1) : undefined;
    const comesBack =
      changed?.flow === "jump" && [compared, changed].every((each) => each?.destination === branch.next);
    return comesBack ? run.slice(run.indexOf(load)) : [];
  }

  /** No symbol names it in a stripped program. It is the flag that is last read before a barrier. NaN if there is none. */
  private findBarrierFlag(): Address {
    for (const fn of this.table.functions) {
      let flag: Address | undefined;
      for (const instruction of fn.isAssembly ? [] : this.instructionsOf(fn)) {
        if (flag !== undefined && IS_BARRIER.test(this.calleeOf(instruction))) return flag;
        flag = isCall(instruction) ? undefined : (this.dialect.flagReadBy(instruction) ?? flag);
      }
    }
    return Number.NaN;
  }

  /** A long row of moves clears or copies memory, and a call enters it as far from its end as it needs. */
  private movesOf(call: Instruction): Instruction[] | undefined {
    if (!IS_DUFFS_DEVICE.test(this.calleeOf(call))) return undefined;
    const run = this.runFrom(call.destination, MAX_DUFFS_MOVES);
    return run.pop()?.flow === "return" ? run : undefined;
  }

  private calleeOf(instruction: Instruction | undefined): string {
    return (
      (instruction?.flow === "call" && this.table.functionContaining(instruction.destination)?.name) || ""
    );
  }

  /** Up to the first instruction that may lead elsewhere, and with it. */
  private runFrom(start: Address, most: number): Instruction[] {
    const run: Instruction[] = [];
    for (let address = start; run.length < most; ) {
      const instruction = this.dialect.decode(address);
      if (instruction === undefined) break;
      run.push(instruction);
      if (instruction.flow !== "next") break;
      address = instruction.next;
    }
    return run;
  }

  private instructionsOf({ start, end }: GoFunction): Instruction[] {
    const { dialect } = this;
    const all: Instruction[] = [];
    for (let at = dialect.decode(start); at && at.address < end; at = dialect.decode(at.next)) all.push(at);
    return all;
  }
}
