// A signature is a best guess where one end of a call is out of sight: `jmp rdi` does not show that a double is on
// its way through xmm0. This last stage adds every value that could pass there, for C that must run as the binary does.

import { PART_SIZE } from "../../abi/place.ts";
import { findProvided } from "./arguments.ts";
import type { CallGraph } from "./call-graph.ts";
import type { Contract, Passing, ScannedCode, SignatureSite } from "./contract.ts";
import type { RegisterDemand } from "./demand.ts";
import { EMPTY, FRESH, INHERITED, SET, type ValueOrigins, VOID, WIPED } from "./origins.ts";
import { maskOf, type Slots } from "./slots.ts";
import { wordsBelowLocals } from "./stack-arguments.ts";
import { hasUnseenCallers, isOpaque, passedByPointer, takenByPointer } from "./unseen.ts";
import { Kind, type ValueId } from "./value-graph.ts";

/** How much is kept of stack arguments whose end no code shows. */
const UNSEEN_STACK_BYTES = 512;
const MAX_VECTOR_SOURCES = 64;

/** Widens the contracts, which must have been recorded as they were. */
export function addConceivableValues(
  program: CallGraph,
  origins: ValueOrigins,
  demand: RegisterDemand,
): void {
  new Caution(program, origins, demand).run();
}

class Caution {
  private readonly taken: (slots: Slots) => Passing;
  private readonly passed: (slots: Slots) => Passing;
  /** Whether other binaries may call the functions whose address it takes, or hand it pointers to theirs. */
  private readonly isOpen: boolean;
  /** Whether a call through a pointer may reach a variadic function. */
  private readonly takesVariadic: boolean;

  constructor(
    private readonly program: CallGraph,
    private readonly origins: ValueOrigins,
    private readonly demand: RegisterDemand,
  ) {
    this.taken = takenByPointer(program);
    this.passed = passedByPointer(program);
    this.takesVariadic = program.contracts.some(
      ({ routine, named }) => routine?.isTaken && named !== undefined,
    );
    // Every program has weak imports for profilers and the like, which its start-up code calls.
    const weak = new Set(
      program.code.image.dynamicSymbols.flatMap(({ name, binding }) => (binding === "weak" ? name : [])),
    );
    const isStranger = (contract: Contract) => {
      const name = contract.routine?.importName;
      return name !== undefined && !weak.has(name) && contract.declared === undefined;
    };
    this.isOpen = program.contracts.some((contract) => contract.routine?.isExported || isStranger(contract));
  }

  run(): void {
    const { program, origins, demand } = this;
    demand.reconsiderOverruled();
    const inSight = (slots: Slots) =>
      maskOf(this.taken(slots).arguments) | maskOf(this.passed(slots).arguments);
    findProvided(
      program,
      origins,
      ({ slots }) => (this.isOpen ? -1 : inSight(slots)),
      (site, slot) => this.isEmptyAt(site, slot),
    );
    for (const contract of program.contracts)
      if (isOpaque(contract) && !contract.isExact) this.addArguments(contract);
    for (const contract of program.functions) {
      const { code, declared, routine } = contract;
      if (code !== undefined && declared === undefined) this.addRestOfStruct(contract, code);
      if (
        code === undefined ||
        declared !== undefined ||
        routine?.role !== undefined ||
        !hasUnseenCallers(contract)
      )
        continue;
      const isInMemory = contract.firmArguments & contract.slots.resultPointerMask;
      if (contract.floatStackResults === 0 && !isInMemory) this.addResults(contract, code);
    }
    demand.settle();
  }

  /** What an earlier call may have left needs carrying only if the function has other uses for such registers. */
  private isEmptyAt(site: SignatureSite, slot: number): boolean {
    const { program, origins } = this;
    const flags = origins.flags[program.argumentAt(site, slot)];
    if (!(flags & EMPTY) || flags & FRESH) return false;
    return (
      (flags & VOID) !== 0 || (slot >= site.callee.slots.firstVector && !this.writesVectors(site.caller))
    );
  }

  private writesVectors({ routine, slots }: Contract): boolean {
    return routine?.body?.writes.intersects(slots.convention.vectors) ?? false;
  }

  private addArguments(contract: Contract): void {
    const { program, demand } = this;
    const { slots, doubted } = contract;
    const { firstVector, chain, convention } = slots;
    for (const site of contract.sites) {
      for (const slot of slots.passed) {
        const isVector = slot >= firstVector && slot < chain;
        const isCounted = !(contract.open & (1 << slot));
        const mayBeVariadic = site.own === contract || (contract.routine === undefined && this.takesVariadic);
        const isUnnamed = isVector && mayBeVariadic && convention.variadic.vectorCount === undefined;
        const isTaken = this.isOpen || isUnnamed || this.taken(slots).arguments[slot] > 0;
        if (slot >= firstVector && !isCounted && !isTaken) continue;
        if (isCounted ? contract.arguments[slot] === 0 : !(contract.provided & (1 << slot))) continue;
        // A callee in sight, or one with a prototype, shows by itself whether it takes the address of a result.
        if (
          slot === slots.resultPointer &&
          site.own === contract &&
          (site.callee.code || site.callee.declared)
        )
          continue;
        demand.argument(contract, slot, isVector ? this.vectorSize(site, slot) : convention.wordSize);
      }
      const { call, caller } = site;
      const given = call.isTail
        ? this.wordsForwardedBy(caller) + slots.wordsFrom(caller.slots)
        : wordsBelowLocals(program, site);
      // In the other convention, the callee may write to its shadow space.
      const words = Math.max(given, doubted ? slots.wordsFrom(doubted) : 0);
      for (let word = 0; word < words; word++) demand.stackWord(contract, word, convention.wordSize);
    }
  }

  private vectorSize(site: SignatureSite, slot: number): number {
    const size = this.bytesInVector(this.program.argumentAt(site, slot));
    const most = Math.max(
      this.taken(site.callee.slots).arguments[slot],
      size || (site.caller.code?.vectorSize ?? 0),
    );
    // `...` takes a wider vector on the stack, and a position of its own takes it by reference.
    return site.own === undefined && !site.callee.slots.convention.sharesPositions
      ? most
      : Math.min(most, PART_SIZE);
  }

  /**
   * A tail call in the C leaves all the stack arguments in place, however many they are. The compiler makes none if the
   * function has locals in memory, or if the call is spelled in another convention than its own.
   */
  private wordsForwardedBy(caller: Contract): number {
    if (caller.routine?.role !== undefined) return 0;
    // A `long double` at the end runs into a further word.
    const lastWords = Math.ceil((caller.stack.at(-1) ?? 0) / this.program.wordSize);
    if (caller.declared !== undefined)
      return caller.named ? 0 : caller.stack.length + Math.max(0, lastWords - 1);
    const given = this.wordsGivenTo(caller);
    if (given !== undefined) return given;
    const inSight = Math.min(
      this.taken(caller.slots).stack.length,
      this.isOpen ? Number.POSITIVE_INFINITY : this.passed(caller.slots).stack.length,
    );
    const mayNotJump = Boolean(caller.code?.frame.taken.size) || caller.slots !== this.program.usual;
    return mayNotJump ? this.unseenWords(caller) : inSight;
  }

  /** The fewest words that a call puts on the stack for it, or for a function that jumps to it. Undefined with no such call. */
  private wordsGivenTo(contract: Contract): number | undefined {
    const receivers = new Set([contract]);
    let least: number | undefined;
    for (const { sites } of receivers)
      for (const site of sites)
        if (site.call.isTail) receivers.add(site.caller);
        else least = Math.min(least ?? Number.POSITIVE_INFINITY, wordsBelowLocals(this.program, site));
    return least;
  }

  private unseenWords({ slots }: Contract): number {
    const { wordSize } = this.program;
    return Math.max(this.passed(slots).stack.length, this.isOpen ? UNSEEN_STACK_BYTES / wordSize : 0);
  }

  /** A function that takes the address of a struct in its arguments does not show where that ends. */
  private addRestOfStruct(contract: Contract, { frame }: ScannedCode): void {
    const { firstStackArgument, convention } = contract.slots;
    if (contract.named !== undefined || contract.routine?.role !== undefined) return;
    // An address in the shadow space may be that of a row of variable arguments.
    if (![...frame.taken].some((offset) => offset >= firstStackArgument - convention.shadowSpace)) return;
    const words = this.wordsGivenTo(contract) ?? this.unseenWords(contract);
    for (let word = 0; word < words; word++) this.demand.stackWord(contract, word, convention.wordSize);
  }

  /** Any register that holds a value may be a result, if one type could come back in it and in those that surely are. */
  private addResults(contract: Contract, code: ScannedCode): void {
    const { origins, demand } = this;
    const { slots } = contract;
    const passed = this.passed(slots);
    const { wordSize } = slots.convention;
    const held = maskOf(code.exits.map((_, slot) => Number(this.mayHoldResult(contract, code, slot))));
    const sure =
      contract.readResults |
      (contract.intended & maskOf(code.exits.map((value) => origins.flags[value] & FRESH)));
    const types = [1, 1 << slots.firstVectorResult, ...slots.resultGroups].filter(
      (type) => (type & ~(held | sure)) === 0,
    );
    const fitting = types.filter((type) => (sure & ~type) === 0);
    const possible = (fitting.length > 0 ? fitting : types).reduce((mask, type) => mask | type, 0);
    for (const [slot, value] of code.exits.entries()) {
      if (!(possible & (1 << slot)) || (!this.isOpen && passed.results[slot] === 0)) continue;
      const whole =
        slot < slots.firstVectorResult
          ? wordSize
          : slot === slots.firstVectorResult
            ? code.vectorSize
            : PART_SIZE;
      demand.result(
        contract,
        slot,
        this.isOpen
          ? Math.min(this.bytesIn(value, slot >= slots.firstVectorResult) || whole, whole)
          : passed.results[slot],
      );
    }
  }

  /** How many bytes of a result register may matter, or 0 for all. A 32-bit computation also makes a 64-bit result. */
  private bytesIn(value: ValueId, isVector: boolean): number {
    const { graph } = this.program;
    if (isVector) return this.bytesInVector(value);
    const sizes = (graph.sources(value) ?? [value]).map((source) => {
      const kind = graph.kinds[source];
      if (kind === Kind.result) return this.declaredSize(source);
      const size = kind === Kind.entry ? 0 : this.origins.sizes[source];
      return size === 4 && kind !== Kind.constant ? 0 : size;
    });
    return graph.kinds[value] === Kind.copy || sizes.includes(0) ? 0 : Math.max(...sizes);
  }

  /** The most that went into a vector, or 0 if part of it comes from where no size shows. */
  private bytesInVector(value: ValueId): number {
    const { graph } = this.program;
    const seen = new Set([value]);
    let most = 0;
    for (const each of seen) {
      const kind = graph.kinds[each];
      if (kind === Kind.entry || seen.size > MAX_VECTOR_SOURCES) return 0;
      if (kind === Kind.kept) seen.add(graph.firsts[each]);
      else if (kind === Kind.join || kind === Kind.lanes)
        seen.add(graph.firsts[each]).add(graph.seconds[each]);
      else if (kind !== Kind.result) most = Math.max(most, this.origins.sizes[each]);
      else if (this.declaredSize(each) === 0) return 0;
      else most = Math.max(most, this.declaredSize(each));
    }
    return most;
  }

  private declaredSize(result: ValueId): number {
    const { graph, sites } = this.program;
    return sites[graph.seconds[result]].callee.declared?.results[graph.firsts[result]] ?? 0;
  }

  /** An argument that is left alone counts only where the C might use its register for something else. */
  private mayHoldResult(contract: Contract, { exits }: ScannedCode, slot: number): boolean {
    const { slots } = contract;
    const flags = this.origins.flags[exits[slot]];
    if (flags & VOID && !(flags & FRESH)) return false;
    if (!(flags & INHERITED)) return (flags & (SET | EMPTY | WIPED)) !== 0;
    const argument = slots.arguments.indexOf(slots.results[slot]);
    if (!(contract.provided & (1 << argument))) return false;
    if (flags !== INHERITED) return true;
    return slot >= slots.firstVectorResult
      ? this.writesVectors(contract)
      : contract.arguments
          .slice(0, slots.firstVector)
          .some((size, index) => size > 0 && index >= argument - 1);
  }
}
