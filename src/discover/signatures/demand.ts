// Spreads the need for values backwards: from uses to definitions, from a function's entry to its callers'
// arguments, and from the result of a call to the callee's returns.
import { RegisterSet } from "../../abi/register-set.ts";
import type { CallGraph } from "./call-graph.ts";
import { type Contract, PRESENT, type SignatureSite } from "./contract.ts";
import { Kind, type ValueId } from "./value-graph.ts";

/**
 * How good the evidence for a need is. The code's own reads are `proven`. What is `likely` yields to a
 * prototype; what is `possible` yields also to a caller that has no value to pass. What is `conceivable`
 * needs no sign at all that it is meant.
 */
export type Confidence = "proven" | "likely" | "possible" | "conceivable";

/** What the demands of all passes share. */
export class DemandLog {
  /** Counts the values whose demand has grown. */
  changes = 0;
  /** Results that callers seem to read, and that callees have yet to bear out. */
  readonly putOff: ValueId[] = [];
  /** Needs that the best guess leaves out, since a user's prototype or better evidence speaks against them. */
  readonly overruled: ((cautious: RegisterDemand) => void)[] = [];
}

/** The needs that one pass finds, which all rest on evidence of one kind. */
export class RegisterDemand {
  private readonly work: ValueId[] = [];
  /** Contracts whose stack arguments have grown. */
  private readonly grown = new Set<Contract>();

  constructor(
    private readonly program: CallGraph,
    private readonly log: DemandLog,
    private readonly confidence: Confidence,
  ) {}

  private get isWeak(): boolean {
    return this.confidence === "possible" || this.confidence === "conceivable";
  }

  /** Starts from the uses that scanning has noted. */
  seed(): void {
    const { demands, count } = this.program.graph;
    const read: ValueId[] = [];
    for (let value = 0; value < count; value++) if (demands[value] > 0) read.push(value);
    for (const value of read) this.follow(value, true);
  }

  /** Takes up the results that were put off, now that more is known of what callees can return. */
  reconsiderResults(): void {
    for (const value of this.log.putOff.splice(0)) this.follow(value, false);
  }

  /** Keeps a need out of the best guess, but not out of the cautious signatures. */
  onlyIfCautious(need: (cautious: RegisterDemand) => void): void {
    this.log.overruled.push(need);
  }

  reconsiderOverruled(): void {
    for (const need of this.log.overruled.splice(0)) need(this);
  }

  value(value: ValueId, size: number): void {
    const { demands } = this.program.graph;
    if (demands[value] >= size) return;
    demands[value] = size;
    this.log.changes++;
    this.work.push(value);
  }

  argument(contract: Contract, slot: number, wanted: number): void {
    const size = Math.min(wanted, contract.goFrame?.limits[slot] ?? wanted);
    if (contract.arguments[slot] >= size) return;
    contract.arguments[slot] = size;
    for (const site of contract.sites) this.value(this.program.argumentAt(site, slot), size);
  }

  stackWord(contract: Contract, word: number, size: number): void {
    const { stack, goFrame } = contract;
    if (goFrame !== undefined) return;
    while (stack.length <= word) stack.push(0);
    if (stack[word] >= size) return;
    stack[word] = size;
    this.grown.add(contract);
  }

  result(contract: Contract, slot: number, size: number): void {
    const { code, declared, results, goFrame } = contract;
    if (goFrame?.isOnStack) return;
    // Callers copy narrow results with wide moves, and a library has no code to overrule its prototype.
    const isSettled =
      declared !== undefined && (code === undefined || (declared.results[slot] > 0 && contract.trustsSizes));
    const said = declared?.results[slot] ?? 0;
    // That a caller returns it to unseen code does not show how much of it is read.
    const isGuess = this.confidence === "likely" || this.confidence === "possible";
    const isOverruled = !isSettled && isGuess && said > 0 && size > said;
    if (isOverruled) this.onlyIfCautious((cautious) => cautious.result(contract, slot, size));
    const needed = isSettled || isOverruled ? said : size;
    if (results[slot] >= needed) return;
    results[slot] = needed;
    if (code !== undefined) this.value(code.exits[slot], needed);
  }

  /** Follows all that has been asked for so far. */
  settle(): void {
    while (this.work.length + this.grown.size > 0) {
      for (const contract of this.grown) {
        this.grown.delete(contract);
        this.followStack(contract);
      }
      for (let value = this.work.pop(); value !== undefined; value = this.work.pop())
        this.follow(value, false);
    }
  }

  private followStack({ sites, stack, slots }: Contract): void {
    const { wordSize } = this.program;
    for (const site of sites) {
      const shift = site.caller.slots.wordsFrom(slots);
      for (const [word, size] of stack.entries()) {
        // A tail call passes its stack arguments in the caller's own.
        if (site.call.isTail && site.caller.named === undefined && word + shift >= 0)
          this.stackWord(site.caller, word + shift, size);
        const entry = site.stackWord(word, wordSize);
        if (entry?.how === "pushed") this.value(entry.value, Math.min(size, wordSize));
      }
    }
  }

  /** `isRead` says that an instruction reads this very value, on every path that leads to it. */
  private follow(value: ValueId, isRead: boolean): void {
    const { graph, sites, doubtful } = this.program;
    const size = graph.demands[value];
    const first = graph.firsts[value];
    const second = graph.seconds[value];
    switch (graph.kinds[value]) {
      case Kind.entry: {
        const contract = this.program.contracts[second];
        if (first !== contract.slots.chain || isRead || this.getsChain(contract))
          this.followEntry(value, contract, first, size);
        break;
      }
      case Kind.join:
        this.value(first, size);
        this.value(second, size);
        break;
      case Kind.lanes:
      case Kind.packed:
        this.value(first, Math.min(size, graph.sizes[value]));
        this.value(second, Math.min(size, graph.sizes[value]));
        break;
      case Kind.interleaved:
        this.value(first, size / 2);
        this.value(second, size / 2);
        break;
      case Kind.constant:
        if (size > graph.sizes[value]) this.value(second, size);
        break;
      case Kind.merged:
        // Compilers often compute with upper bytes that they never set, and then ignore them.
        if (size <= graph.sizes[value]) break;
        if (this.isWeak) this.value(first, size);
        else doubtful.push(value);
        break;
      case Kind.popped:
        this.value(first, size);
        break;
      case Kind.result:
        if (size > PRESENT) this.followResult(value, sites[second], first, isRead);
        break;
      case Kind.kept: {
        const { callee, caller } = sites[Math.floor(second / RegisterSet.CAPACITY)];
        if (this.isLeftUndefined(caller, first)) break;
        callee.preserved = callee.preserved.with(second % RegisterSet.CAPACITY);
        this.value(first, size);
        break;
      }
    }
  }

  /**
   * A variable that is not initialised on some path seems to hold whatever an earlier call left. Taken for
   * a result, that would spread through the whole program, so the callee's code must bear it out.
   */
  private followResult(
    value: ValueId,
    { callee, caller }: SignatureSite,
    slot: number,
    isRead: boolean,
  ): void {
    const isProven = this.confidence === "proven";
    const plausible = isProven || this.confidence === "conceivable" ? callee.capable : callee.offered;
    const { declared, code, results } = callee;
    if (isRead) callee.readResults |= 1 << slot;
    // A caller that is declared to return it vouches for a callee that is out of sight.
    const isVouchedFor =
      code === undefined &&
      Boolean(caller.declared?.results[caller.slots.results.indexOf(callee.slots.results[slot])]);
    const isBorneOut = declared
      ? declared.results[slot] > 0
      : (isProven && (slot === 0 || code === undefined)) || isVouchedFor || plausible & (1 << slot);
    if (
      isRead ||
      (callee.goFrame && code && !declared ? plausible & (1 << slot) : isBorneOut) ||
      results[slot] > 0
    )
      this.result(callee, slot, this.program.graph.demands[value]);
    else if (isProven) this.log.putOff.push(value);
  }

  /**
   * clang sets no register for an argument that the callee turns out to ignore. What a function got in that one, and
   * an earlier call happens to leave alone, is no argument if its prototype lacks it.
   */
  private isLeftUndefined({ declared, trustsSizes }: Contract, kept: ValueId): boolean {
    const { graph, code } = this.program;
    if (!trustsSizes || graph.kinds[kept] !== Kind.entry) return false;
    return declared?.arguments[graph.firsts[kept]] === 0 && code.image.isBuiltBy("llvm");
  }

  /** Whether some caller passes it the address of a frame, as a nested function needs. */
  private getsChain({ sites, slots }: Contract): boolean {
    const { program } = this;
    return sites.some((site) => {
      const value = program.argumentAt(site, slots.chain);
      return program.graph.kinds[value] === Kind.frame && program.graph.demands[value] === 0;
    });
  }

  /**
   * Where a pair of floats goes in an integer register, gcc masks each half into whatever that held: `and r9, rcx` reads
   * no argument. A compiler's prototype tells that from a real read.
   */
  private isOnlyMasked({ code, declared, trustsSizes, slots }: Contract, slot: number): boolean {
    if (!code || !trustsSizes || declared?.arguments[slot] !== 0 || !(code.frame.reworkedSlots & (1 << slot)))
      return false;
    const takesIt = ({ callee: { slots: own } }: SignatureSite) =>
      own.convention.sharesPositions && own.arguments.includes(slots.arguments[slot]);
    return code.calls.some(takesIt);
  }

  private followEntry(value: ValueId, contract: Contract, slot: number, size: number): void {
    const { graph } = this.program;
    const { named, declared, slots } = contract;
    const isVector = slot >= slots.firstVector && slot !== slots.resultPointer;
    const limit = named && (isVector ? slots.firstVector + named.vectors : named.integers);
    const isUnnamed = limit !== undefined && slot >= limit && slot < slots.chain;
    const isRefuted =
      contract.arguments[slot] === 0 &&
      ((this.confidence !== "proven" && (declared?.arguments[slot] === 0 || slot === slots.chain)) ||
        ((this.isWeak || size === PRESENT) && !(contract.provided & (1 << slot))));
    if (isUnnamed || isRefuted || contract.goFrame?.limits[slot] === 0 || this.isOnlyMasked(contract, slot)) {
      graph.demands[value] = 0;
      return;
    }
    // A prototype knows best how wide its arguments are, but compilers widen narrow integers.
    const declaredSize = declared?.arguments[slot] ?? 0;
    const isSloppy = size > (isVector ? slots.convention.wordSize : 4);
    const isSettled = this.confidence !== "proven" || (contract.trustsSizes && isSloppy);
    const trustsSize = declaredSize > 0 && isSettled;
    this.argument(contract, slot, trustsSize ? Math.max(declaredSize, Math.min(size, 4)) : size);
  }
}
