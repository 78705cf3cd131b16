// Finds the functions, imports and calls that are in another convention than the platform's, such as `ms_abi` ones in
// an ELF file. They have been read in the platform's, whose argument registers include the other's. What tells the two
// apart is that the other skips some of those, keeps more registers, and has shadow space.
import type { RegisterSet } from "../../abi/register-set.ts";
import type { CallGraph } from "./call-graph.ts";
import type { Contract, ScannedCode, SignatureSite } from "./contract.ts";
import { EMPTY, FRESH, type ValueOrigins } from "./origins.ts";
import { maskOf, type Slots } from "./slots.ts";
import { Kind } from "./value-graph.ts";

/** Leaves what it finds in `program.foundConventions`, for the next scan. */
export function findConventions(program: CallGraph, origins: ValueOrigins): void {
  const { integerArguments: usual, go } = program.usual.convention;
  if (go !== undefined) return;
  for (const other of program.conventions.slice(1))
    if (other.convention.integerArguments.every((register) => usual.includes(register)))
      new ConventionFinder(program, origins, other).run();
}

class ConventionFinder {
  private readonly usual: Slots;
  /** The registers that only the other convention keeps. */
  private readonly kept: RegisterSet;
  /** The usual argument slots whose registers the other convention has too. */
  private readonly shared: number;
  private readonly candidates: ReadonlySet<Contract>;
  private readonly found = new Set<Contract>();
  private readonly updated = new Set<ScannedCode>();

  constructor(
    private readonly program: CallGraph,
    private readonly origins: ValueOrigins,
    private readonly other: Slots,
  ) {
    this.usual = program.usual;
    this.kept = this.usual.convention.callerSaved.difference(other.convention.callerSaved);
    this.shared = this.usual.sameRegisters(-1, other);
    this.candidates = new Set(program.contracts.filter((contract) => this.fits(contract)));
  }

  /** Weak signs count only in a binary where something surely has the other convention. */
  run(): void {
    const { program, candidates } = this;
    this.addAll((contract) => this.isSure(contract));
    const isInUse = program.contracts.some((contract) => this.isOther(contract));
    if (!isInUse && !program.declarations.mentions(this.other.convention)) return;
    this.addAll((contract) => this.isSure(contract) || this.isLikely(contract));
    for (const contract of candidates) {
      if (!this.found.has(contract)) {
        if (this.hasOpenEnd(contract) && this.callersFit(contract)) contract.doubted = this.other;
      } else program.foundConventions.set(contract.routine ?? contract.sites[0].call, this.other.convention);
    }
  }

  /** Each finding bears on its callers and callees, so those are looked at again. */
  private addAll(holds: (contract: Contract) => boolean): void {
    const work = new Set(this.candidates);
    for (const contract of work) {
      work.delete(contract);
      if (!this.candidates.has(contract) || this.found.has(contract) || !holds(contract)) continue;
      this.found.add(contract);
      for (const { caller } of contract.sites) work.add(caller);
      for (const { callee } of contract.code?.calls ?? []) work.add(callee);
    }
  }

  private isOther(contract: Contract): boolean {
    return contract.slots === this.other || this.found.has(contract);
  }

  /** Whether nothing that it does itself speaks against the other convention. */
  private fits(contract: Contract): boolean {
    const { code, routine, sites } = contract;
    if (contract.slots !== this.usual || contract.isConventionStated || routine?.role !== undefined)
      return false;
    if (code === undefined)
      return routine?.body === undefined && sites.length > 0 && this.callersFit(contract);
    const { saved, incomingWords, readsVectorCount } = code.frame;
    const read = this.readBy(contract, code);
    if ((read & ~this.shared) !== 0 || readsVectorCount) return false;
    const { shadowSpace, wordSize } = this.other.convention;
    // A whole vector, which only clang passes so, takes no position.
    const whole = maskOf(contract.arguments.map((size) => Number(size > wordSize)));
    const positions = this.other.sameRegisters(read & ~whole, this.usual);
    const declared = routine && this.program.declarations.of(routine, this.other);
    return (
      (routine?.body?.writes.intersection(this.kept).isSubsetOf(saved) ?? false) &&
      (incomingWords & ((1 << (shadowSpace / wordSize)) - 1)) === 0 &&
      (positions & this.other.rivalsOf(positions)) === 0 &&
      (!declared?.passing || declared.isVariadic || (positions & ~maskOf(declared.passing.arguments)) === 0)
    );
  }

  /** Storing a register to keep it looks like a read, also to the callers of a function that does so. */
  private readBy({ arguments: sizes }: Contract, { frame, calls }: ScannedCode): number {
    const { arguments: registers, firstVector, chain } = this.usual;
    const isOnlyKept = (slot: number) =>
      frame.saved.has(registers[slot])
        ? slot >= firstVector
        : slot >= firstVector && calls.length > 0 && this.kept.has(registers[slot]);
    return sizes.reduce(
      (mask, size, slot) => (size > 0 && slot < chain && !isOnlyKept(slot) ? mask | (1 << slot) : mask),
      0,
    );
  }

  private isSure(contract: Contract): boolean {
    const { code, sites } = contract;
    const isShownByCallers = () =>
      sites.some((site) => this.needsKeeping(site)) ||
      (this.callersFit(contract) && sites.some((site) => this.passesAsOther(site)));
    if (code === undefined) return isShownByCallers();
    if (!this.savesAll(code) && code.calls.some((site) => this.mayDestroyKept(site))) return false;
    return this.isShownByCode(contract, code) || isShownByCallers();
  }

  private isShownByCode(contract: Contract, code: ScannedCode): boolean {
    const { other, usual } = this;
    const { frame, calls } = code;
    const read = this.readBy(contract, code);
    const { shadowSpace, wordSize } = other.convention;
    const shadow = other.firstStackArgument - shadowSpace;
    const storesInShadow = [...frame.spills].some(([offset, slot]) => {
      const own = other.arguments.indexOf(usual.arguments[slot]);
      return own >= 0 && own < other.chain && offset === shadow + (own % other.firstVector) * wordSize;
    });
    const readsFirst = (other.sameRegisters(read, usual) & 1) !== 0;
    const isCalled = contract.sites.some(({ call }) => !call.isTail) && this.callersFit(contract);
    const declared = contract.routine && this.program.declarations.of(contract.routine, usual)?.passing;
    const readsBeyondShadow =
      frame.incomingWords !== 0 && contract.stack.length > (declared?.stack.length ?? 0);
    return (
      !frame.saved.isEmpty ||
      storesInShadow ||
      // The usual convention would have to ignore its first registers, and the start of its stack arguments too.
      (readsFirst && readsBeyondShadow && !this.mayPassUnseen(contract, code)) ||
      (readsFirst && isCalled) ||
      (declared !== undefined && (read & ~maskOf(declared.arguments)) !== 0) ||
      calls.some(({ call, callee }) => call.isTail && this.isOther(callee) && this.takesIntegers(callee))
    );
  }

  /**
   * Such a function passes the same values in either convention. Where its callers are out of sight the other is the
   * safer, as it keeps more. One that hands its registers on to unknown code may take any of them, so it stays.
   */
  private isLikely(contract: Contract): boolean {
    const { code, routine, sites } = contract;
    if (!this.callersFit(contract)) return false;
    const explainsRoom = sites.some((site) => this.aloneExplainsRoom(site));
    if (code === undefined) return explainsRoom;
    if (code.calls.some((site) => this.mayDestroyKept(site)) || this.hasOpenEnd(contract)) return false;
    const read = this.readBy(contract, code);
    return explainsRoom || routine?.escapes === true || (read & ~this.usual.beforeGaps(~read)) !== 0;
  }

  /** Whether it may hand on the registers that it seems to ignore, or sets a result that the other convention lacks. */
  private mayPassUnseen(contract: Contract, code: ScannedCode): boolean {
    if (this.hasOpenEnd(contract)) return true;
    this.origins.update(code);
    return code.exits.some(
      (value, slot) =>
        this.origins.flags[value] & FRESH && !this.other.results.includes(this.usual.results[slot]),
    );
  }

  private takesIntegers({ arguments: sizes, slots }: Contract): boolean {
    return (maskOf(sizes) & slots.integers) !== 0;
  }

  /** Whether it is unknown code, or calls some, whose convention is not known either. */
  private hasOpenEnd(contract: Contract, depth = MAX_FORWARDING): boolean {
    if (this.isOther(contract)) return false;
    return (
      contract.code?.calls.some(({ callee }) => depth === 0 || this.hasOpenEnd(callee, depth - 1)) ?? true
    );
  }

  private savesAll({ frame }: ScannedCode): boolean {
    return this.kept.intersection(this.usual.convention.vectors).isSubsetOf(frame.saved);
  }

  /** Whether a call is surely to code that changes a register which only the other convention keeps. */
  private mayDestroyKept(site: SignatureSite, depth = MAX_FORWARDING): boolean {
    const { call, callee } = site;
    if (!call.continues || call.callee?.neverReturns || this.isOther(callee)) return false;
    if (call.isDirect && !callee.clobbered.intersects(this.kept)) return false;
    if (!this.hasRoom(site) || !this.candidates.has(callee)) return true;
    const { code } = callee;
    return (
      code !== undefined &&
      !this.savesAll(code) &&
      (depth === 0 || code.calls.some((each) => this.mayDestroyKept(each, depth - 1)))
    );
  }

  /** Whether the caller counts on the callee's keeping registers, for its own use or for its own caller's. */
  private needsKeeping({ caller, call, callee, isKeepingReliedOn }: SignatureSite): boolean {
    if (call.isDirect && !callee.clobbered.intersects(this.kept)) return false;
    const handsOn = this.isOther(caller) && caller.code !== undefined && !this.savesAll(caller.code);
    return isKeepingReliedOn || (handsOn && call.continues && !call.callee?.neverReturns);
  }

  /** Whether every call leaves shadow space, and none sets a register that only the usual convention has. */
  private callersFit({ sites }: Contract): boolean {
    return (
      sites.every((site) => this.hasRoom(site)) &&
      sites.every((site) => {
        const meant = this.slotsWith(site, FRESH) & this.usual.beforeGaps(this.emptyAt(site));
        return site.isKeepingReliedOn || (meant & ~this.shared) === 0;
      })
    );
  }

  /** Whether the caller has no use for the bytes that would be shadow space. A tail call hands on the caller's own. */
  private hasRoom({ call, caller, callee, stackStart, outgoing }: SignatureSite): boolean {
    const frame = caller.code?.frame;
    if (call.isTail || frame === undefined || callee.slots === this.other) return true;
    const end = stackStart + this.other.convention.shadowSpace;
    if (end > frame.savesStart || frame.nextUsedAbove(stackStart - 1) < end) return false;
    for (let entry = outgoing; entry !== undefined; entry = entry.earlier)
      if (entry.offset < end && entry.offset >= stackStart) return false;
    return true;
  }

  /** Whether a call sets its registers, or pushes its words, in a way that makes no sense in the usual convention. */
  private passesAsOther(site: SignatureSite): boolean {
    if (site.call.isTail) return false;
    const { graph } = this.program;
    const { usual, other } = this;
    const { declared } = site.callee;
    const empty = this.emptyAt(site);
    const fresh = this.slotsWith(site, FRESH) & usual.integers & this.shared;
    const possible = declared && !site.callee.named ? maskOf(declared.arguments) : usual.beforeGaps(empty);
    const first = usual.arguments.indexOf(other.arguments[0]);
    const value = this.program.argumentAt(site, first);
    // `mov ecx, edi` would pass one value twice.
    const isMoved =
      graph.kinds[value] === Kind.copy && graph.firsts[value] === this.program.argumentAt(site, 0);
    const word = site.stackWord(usual.wordsFrom(other), usual.convention.wordSize);
    const isPushed = word?.how === "pushed" && graph.kinds[word.value] !== Kind.entry && fresh !== 0;
    return (fresh & (1 << first) & (isMoved ? -1 : ~possible)) !== 0 || isPushed;
  }

  /** Whether no other call of its function can be what the shadow space is for. */
  private aloneExplainsRoom(site: SignatureSite): boolean {
    const mayNeedIt = (each: SignatureSite) =>
      each.callee !== site.callee &&
      !each.call.isTail &&
      this.hasRoom(each) &&
      (this.isOther(each.callee) || this.candidates.has(each.callee));
    return !site.call.isTail && site.caller.code?.calls.some(mayNeedIt) === false;
  }

  private emptyAt(site: SignatureSite): number {
    return this.slotsWith(site, EMPTY) & ~this.slotsWith(site, FRESH);
  }

  /** The usual argument slots whose values at a call have an origin. */
  private slotsWith(site: SignatureSite, flag: number): number {
    const { code } = site.caller;
    if (code !== undefined && !this.updated.has(code)) {
      this.updated.add(code);
      this.origins.update(code);
    }
    let mask = 0;
    for (let slot = 0; slot < this.usual.chain; slot++)
      if (this.origins.flags[this.program.argumentAt(site, slot)] & flag) mask |= 1 << slot;
    return mask;
  }
}

/** How many functions deep a call is followed, to see whether it ends in unknown code. */
const MAX_FORWARDING = 2;
