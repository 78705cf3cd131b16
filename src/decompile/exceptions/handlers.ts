/**
 * Leaves out what an exception runs on its way to a handler, or out of the function. A call that a `try` guards
 * is then followed by one test for each `catch`, which leads straight to its handler:
 *
 *     call work;  branch catches(0), jam, more;  more: branch catches(1), other, rest;  jam: object = caught …
 */
import type { DominatorTree } from "../../ir/analysis/dominators.ts";
import { type Block, instructionsIn } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { jumpOnlyTo, removeUnreachableBlocks, splitBefore } from "../../ir/edges.ts";
import type { IRFunction } from "../../ir/function.ts";
import { isPure, Op } from "../../ir/opcodes.ts";
import { BOOL, I32, TypeKind } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { CATCHES, CAUGHT, EXCEPTION, isIntrinsic, UNWINDING } from "../../machine/exceptions.ts";
import { SsaVariables } from "../../opt/ssa-variables.ts";
import { present } from "../../support/errors.ts";
import { type GuardedCall, Landing } from "./landing.ts";
import type { Exceptions } from "./model.ts";

/** Stands for a value that only the code which is left out computes. */
const FROM_CLEANUP = "set_by_cleanup";

export interface Handlers {
  /** The type that each `catch` takes, by its number. */
  readonly types: readonly string[];
  readonly hidesCleanups: boolean;
  /** What the cleanups call. C++ lets none of that throw. */
  readonly destructors: ReadonlySet<Value>;
}

interface Handler {
  readonly type: string;
  /** The instruction that takes the exception from the runtime. */
  readonly start: Value;
  /** Its own code, which no test of the selector follows. */
  readonly body: Block;
  /** The new way in. Its predecessors are in the order of the `landings`. */
  readonly entry: Block;
  readonly landings: Landing[];
}

export const NO_HANDLERS: Handlers = { types: [], hidesCleanups: false, destructors: new Set() };

export function findHandlers(context: IRContext, exceptions: Exceptions): Handlers {
  return new HandlerFinder(context, exceptions).run();
}

class HandlerFinder {
  private readonly builder: Builder;
  private readonly handlers: Handler[] = [];

  constructor(
    private readonly context: IRContext,
    private readonly exceptions: Exceptions,
  ) {
    this.builder = new Builder(context.fn);
  }

  run(): Handlers {
    const { context, exceptions } = this;
    const { fn } = context;
    const instructions = instructionsIn(fn.blocks);
    const hasCleanupFunclets = instructions.some(
      ({ op, address }) => op === Op.Call && exceptions.tables.cleanupsAt(address).length > 0,
    );
    const sites = instructions.flatMap(
      (value) => (isIntrinsic(value, EXCEPTION) && this.siteOf(value)) || [],
    );
    if (sites.length === 0) return { ...NO_HANDLERS, hidesCleanups: hasCleanupFunclets };
    const routes = sites.map((site) => ({ site, landings: this.landingsOf(site) }));
    const longest = routes.flatMap(({ site, landings }) =>
      landings ? (landings.at(-1)?.landing ?? new Landing(this.builder, site, 0)) : [],
    );
    const cleanups = longest.flatMap((landing) => this.cleanupsOf(landing));
    const passed = longest.flatMap((landing) => [...landing.passed]);
    const reloaded = new Set(passed.filter(isReload).map(({ operands }) => operands[0]));
    const bodies = new Map<Value, Block>();
    for (const { landing } of routes.flatMap(({ landings }) => landings ?? []))
      for (const first of landing.starts.values())
        if (!bodies.has(first)) bodies.set(first, splitBefore(fn, first));
    context.keepOnly(Analyses.None);
    const { dominators } = context;
    for (const { site, landings } of routes) {
      if (landings === undefined) continue;
      const handlers = landings.map(({ type, landing }) => this.handlerFor(type, landing, bodies));
      this.redirect(site, handlers);
    }
    context.keepOnly(Analyses.None);
    if (this.handlers.length > 0) this.carryValues(dominators);
    else removeUnreachableBlocks(fn, context.cfg);
    this.simplifyRuntimeCalls();
    dropSpills(fn, reloaded);
    fn.applyReplacements();
    exceptions.optimise(fn);
    context.keepOnly(Analyses.None);
    return {
      types: this.handlers.map(({ type }) => type),
      hidesCleanups: hasCleanupFunclets || cleanups.length > 0,
      destructors: new Set(cleanups.filter(({ op }) => op === Op.Call).map(({ operands }) => operands[0])),
    };
  }

  /** Also parts the call's block, so that all that only an exception runs is in others. */
  private siteOf(exception: Value): GuardedCall | undefined {
    let test: Value | undefined;
    for (let value = before(exception); value !== undefined; value = before(value)) {
      if (isIntrinsic(value, UNWINDING)) test ??= value;
      if (value.op !== Op.Call) continue;
      if (value.address !== exception.address) return undefined;
      return { call: value, test, exception, rest: splitBefore(this.context.fn, test ?? exception) };
    }
    return undefined;
  }

  /** One for each real handler. Undefined if one cannot be found, and so the landing pad must stay. */
  private landingsOf(site: GuardedCall): { type: string; landing: Landing }[] | undefined {
    const catches = this.exceptions.tables.catchesAt(site.call.address);
    if (catches === undefined) return undefined;
    const landings = catches
      .map(({ type, selector }) => ({ type, landing: new Landing(this.builder, site, selector) }))
      .filter(({ type, landing }) => type !== "..." || !this.terminates(landing));
    return landings.every(({ landing }) => landing.starts.size === 1) ? landings : undefined;
  }

  /** clang implements `noexcept` as a handler that ends the program. */
  private terminates({ starts }: Landing): boolean {
    return [...starts.values()].every((first) => this.exceptions.roleOf(first) === "terminate");
  }

  /** What it does, other than to end the handler that it leaves. */
  private cleanupsOf({ passed, handovers }: Landing): Value[] {
    return [...passed].filter((value) =>
      value.op === Op.Call
        ? !handovers.has(value) && this.exceptions.roleOf(value) !== "end-catch"
        : value.op === Op.Store && value.operands[0].op !== Op.Frame,
    );
  }

  private handlerFor(type: string, landing: Landing, bodies: ReadonlyMap<Value, Block>): Handler {
    const [[start, first]] = landing.starts;
    const body = present(bodies.get(first));
    let handler = this.handlers.find(
      (each) => each.body === body && each.start === start && each.type === type,
    );
    if (handler === undefined) {
      handler = { type, start, body, entry: this.context.fn.addBlock(start.address), landings: [] };
      this.builder.address = start.address;
      this.builder.atEnd(handler.entry).jump(body);
      this.handlers.push(handler);
    }
    if (handler.landings.at(-1)?.site !== landing.site) handler.landings.push(landing);
    return handler;
  }

  /** Cuts the landing pad off, and leads to the handlers instead. */
  private redirect({ call, rest, test }: GuardedCall, handlers: readonly Handler[]): void {
    const { builder } = this;
    const { fn } = builder;
    let [block] = rest.predecessors;
    block.remove(block.terminator);
    block.successors = [];
    rest.predecessors = [];
    builder.address = call.address;
    for (const handler of new Set(handlers)) {
      const number = fn.constant(I32, this.handlers.indexOf(handler));
      const next = fn.addBlock(call.address);
      builder.atEnd(block).branch(builder.intrinsic(CATCHES, [number], [BOOL]), handler.entry, next);
      block = next;
    }
    if (test === undefined) {
      builder.atEnd(block).unreachable();
      if (handlers.length === 0) call.payload = { ...call.call, noReturn: true };
      return;
    }
    builder.atEnd(block).jump(rest);
    const { terminator, successors } = present(test.block);
    if (terminator.op === Op.Branch && terminator.operands[0] === test)
      jumpOnlyTo(present(test.block), successors[1]);
    fn.replace(test, fn.bool(false));
  }

  /** Gives the handlers those values that they took from the code that is left out. `old` is from before that. */
  private carryValues(old: DominatorTree): void {
    const { context, builder, handlers } = this;
    const { fn, cfg } = context;
    const live = handlers.filter(({ entry }) => cfg.isReachable(entry));
    const used = new Set(
      cfg.order.flatMap((block) => block.instructions().flatMap(({ operands }) => operands)),
    );
    /** For each such value, what it is at the entries of the handlers. */
    const variables = new Map<Value, Map<Block, Value>>();
    const carriers = live.map((handler) => new Carrier(builder, handler));
    // A handler inside a handler may ask for more of the outer one's values.
    for (let count = -1; count < used.size; ) {
      count = used.size;
      for (const carrier of carriers) {
        const { entry, body, landings } = carrier.handler;
        for (const value of landings[0].passed) {
          const isBefore = value.block !== null && old.dominates(value.block, body);
          if (!used.has(value) || !isBefore || !carrier.isPassed(value)) continue;
          const writes = variables.get(value) ?? new Map<Block, Value>();
          variables.set(value, writes.set(entry, carrier.atEntry(value)));
        }
        for (const value of carrier.taken) used.add(value);
      }
    }
    removeUnreachableBlocks(fn, cfg);
    const numbers = new Map(Array.from(variables.keys(), (value, index) => [value, index]));
    const writers = Array.from(variables, ([{ type, block }, writes]) => ({
      type,
      writers: [...writes.keys(), ...(block !== null && cfg.isReachable(block) ? [block] : [])],
    }));
    const phisOf = new Map(cfg.order.map((block) => [block, block.instructions().filter(isPhi)]));
    const ssa = new SsaVariables(context, builder, writers);
    const renew = ({ operands }: Value, index: number): void => {
      const number = numbers.get(operands[index]);
      if (number !== undefined) operands[index] = ssa.read(number);
    };
    ssa.rewrite((block) => {
      for (const value of block.instructions()) {
        if (!isPhi(value)) for (const index of value.operands.keys()) renew(value, index);
        if (numbers.has(value)) ssa.write(present(numbers.get(value)), value);
      }
      for (const [value, writes] of variables)
        if (writes.has(block)) ssa.write(present(numbers.get(value)), present(writes.get(block)));
      for (const target of block.successors)
        for (const phi of phisOf.get(target) ?? []) renew(phi, target.predecessors.indexOf(block));
    });
  }

  /** The braces of a `catch` say where it begins and ends. */
  private simplifyRuntimeCalls(): void {
    const { builder, exceptions, handlers } = this;
    const { fn } = builder;
    if (handlers.length === 0) return;
    for (const call of instructionsIn(fn.blocks)) {
      const role = exceptions.roleOf(call);
      const isGuarded = call.next !== null && isIntrinsic(call.next, UNWINDING);
      if (role === "end-catch" && !isGuarded) dropWithTests(call);
      else if (role === "begin-catch" && call.type.kind !== TypeKind.Tuple)
        fn.replace(call, builder.before(call).intrinsic(CAUGHT, [], [fn.addressType]));
    }

    function dropWithTests(call: Value): void {
      let block = present(call.block);
      let test = call.next;
      block.remove(call);
      while (test !== null && isIntrinsic(test, CATCHES)) {
        const next = block.successors[1];
        jumpOnlyTo(block, next);
        block.remove(test);
        [block, test] = [next, next.first];
      }
    }
  }
}

/** Ends a block after each call that may throw and that no `try` guards, if a guarded one follows there. */
export function partUnguardedCalls({ fn }: IRContext, exceptions: Exceptions): void {
  for (const block of [...fn.blocks]) {
    const test = block.terminator.previous;
    if (test === null || !isIntrinsic(test, CATCHES)) continue;
    const calls = block.instructions().filter(({ op }) => op === Op.Call);
    const last = calls.slice(0, -1).findLast((call) => exceptions.isListed(call));
    if (last !== undefined) splitBefore(fn, present(last.next));
  }
}

/** Drops the stores to these slots, if they lie below all that a pointer leads to and nothing loads them any more. */
function dropSpills(fn: IRFunction, slots: Set<Value>): void {
  const stores: Value[] = [];
  let lowestEscape = 0;
  for (const user of slots.size > 0 ? instructionsIn(fn.blocks) : [])
    for (const [index, leaf] of user.operands.entries()) {
      if (leaf.op !== Op.Frame) continue;
      if (index === 0 && user.op === Op.Store) stores.push(user);
      else if (user.op !== Op.Load) lowestEscape = Math.min(lowestEscape, leaf.imm);
      else
        for (const slot of slots)
          if (slot.imm < leaf.imm + user.type.size && leaf.imm < slot.imm + fn.addressType.size)
            slots.delete(slot);
    }
  for (const store of stores) {
    const [slot, value] = store.operands;
    if (slots.has(slot) && slot.imm < lowestEscape && value.type.size <= fn.addressType.size)
      store.block?.remove(store);
  }
}

const isPhi = ({ op }: Value): boolean => op === Op.Phi;

/** The instruction that surely runs just before. */
function before({ previous, block }: Value): Value | undefined {
  return previous ?? (block?.predecessors.length === 1 ? block.predecessors[0].terminator : undefined);
}

/** Computes again, at a handler's entry, the values that were computed on the ways to it. */
class Carrier {
  /** The values from outside those ways that it has used. */
  readonly taken = new Set<Value>();
  private readonly made = new Map<Value, Value>();

  constructor(
    private readonly builder: Builder,
    readonly handler: Handler,
  ) {
    const { entry, start } = handler;
    const caught = builder.before(entry.terminator).intrinsic(CAUGHT, [], [builder.fn.addressType]);
    if (start.type === caught.type) this.made.set(start, caught);
  }

  isPassed(value: Value): boolean {
    return this.handler.landings.every(({ passed }) => passed.has(value));
  }

  atEntry(value: Value): Value {
    if (!this.isPassed(value)) return this.take(value);
    const made = this.made.get(value) ?? this.make(value);
    this.made.set(value, made);
    return made;
  }

  private take(value: Value): Value {
    if (value.block !== null) this.taken.add(value);
    return value;
  }

  private make(value: Value): Value {
    const { builder } = this;
    const { entry, landings } = this.handler;
    const known = landings[0].knownValue(value);
    if (known !== undefined && known.op !== Op.Const)
      return builder.result(builder.before(entry.terminator).intrinsic(EXCEPTION, [], known.type.parts), 0);
    if (known !== undefined || isPhi(value)) {
      const inputs = landings.map((landing) => this.beforeCall(value, landing, new Set()));
      if (inputs.every((input) => input !== undefined)) return builder.phi(entry, value.type, inputs);
    } else if (isPure(value.op) || value.op === Op.Load) {
      const operands = value.operands.map((operand) => this.atEntry(operand));
      return builder.before(entry.terminator).emit(value.op, value.type, operands, value.imm, value.payload);
    }
    return builder.before(entry.terminator).intrinsic(FROM_CLEANUP, [], [value.type]);
  }

  /** The same value, as it can be had before the call that a landing starts from. */
  private beforeCall(value: Value, landing: Landing, seen: Set<Value>): Value | undefined {
    if (!landing.passed.has(value)) return this.take(value);
    const known = landing.knownValue(value);
    if (known !== undefined) return known.op === Op.Const ? known : undefined;
    if (isPhi(value)) {
      const inputs = new Set<Value>();
      const pending = [value];
      for (const phi of pending)
        for (const input of landing.inputsOf(phi)) {
          if (!isPhi(input) || !landing.passed.has(input)) inputs.add(input);
          else if (!pending.includes(input)) pending.push(input);
        }
      // A register that was spilled around a destructor comes back as it was.
      const kept = [...inputs].filter((input) => !(landing.passed.has(input) && isReload(input)));
      const [input, ...others] = kept.length > 0 ? kept : inputs;
      if (input === undefined || others.length > 0 || seen.has(value)) return undefined;
      return this.beforeCall(input, landing, new Set(seen).add(value));
    }
    if (!isPure(value.op) && !isReload(value)) return undefined;
    const operands = value.operands.map((operand) => this.beforeCall(operand, landing, seen));
    if (!operands.every((operand) => operand !== undefined)) return undefined;
    return this.builder
      .before(landing.site.call)
      .emit(value.op, value.type, operands, value.imm, value.payload);
  }
}

function isReload({ op, operands }: Value): boolean {
  return op === Op.Load && operands[0].op === Op.Frame;
}
