/**
 * Follows data forwards from its sources, by tabulation over access paths (Reps, Horwitz and Sagiv's IFDS).
 *
 * A fact says that a value is the data, or that some bytes behind a pointer hold it from one instruction on. A
 * callee is searched once for each fact that it is entered with, and its exits go back only to the calls that
 * brought that fact, so two calls of one helper do not mix. When memory is written, the other pointers to it are
 * looked for then and there: up through the loads that gave the pointer, and down through the stores that saved it.
 * Where that leads out of sight, the data is taken to be in that field of every struct of the type.
 */
import type { LimitKind, StepKind } from "../../../generated/typescript/query.ts";
import { pointeeOf } from "../../c/tree/types.ts";
import { libraryAttributes } from "../../debug/library/attributes.ts";
import { isTest, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import { DirectCalls } from "../call-graph.ts";
import { ReferenceIndex } from "../references.ts";
import { CallTargets } from "../targets.ts";
import { LARGEST_STRUCT, mayLeadTo, withinVariable } from "./extents.ts";
import {
  type Caller,
  type Claim,
  Context,
  type Exit,
  type Fact,
  type Holder,
  type InMemory,
  type InValue,
  keyOf,
  placeKeyOf,
  type Step,
  wholly,
  widened,
} from "./facts.ts";
import { helperOf, type Lifetime, lifetimeFrom, overwritersOf, precedes } from "./lifetimes.ts";
import { type Base, PointerMap, type PointerUse, type Target } from "./pointer-map.ts";
import { Sharing } from "./sharing.ts";
import {
  bytesLoaded,
  isInText,
  overlaps,
  type Path,
  pathOf,
  placedAt,
  runsInto,
  seenFrom,
  spanOf,
} from "./spans.ts";
import { type Inputs, inputsOf, transferOf } from "./transfers.ts";
import { isIndexIn, lookUpsBy, throughOperation } from "./values.ts";

/** A source or a sink: a value, or the same as an argument of one `call`. */
export interface End {
  readonly map: PointerMap;
  readonly value: Value;
  readonly call: Value | undefined;
}

export interface Cut {
  readonly kind: LimitKind;
  readonly map: PointerMap;
}

/** How many pointers a path may hold. */
const DEEPEST = 4;
/** A `va_list` is up to three pointers, which lead to somewhere among the arguments. No variable ends those. */
const LIST_POINTERS = 3;
const ALL_ARGUMENTS = spanOf(-256, LARGEST_STRUCT, "bytes");
/** To look at this many uses of an object costs about as much as to follow a fact. */
const USES_PER_STEP = 32;
const PASSES_ON = new Set([Op.Call, Op.MemCopy, Op.MemFill]);

/** What an operand has of the data: some of its bytes, or a path from it. */
type Carried = Exit["claim"];
type Origin = Pick<Fact, "context" | "cause" | "step" | "inner">;

interface Heir {
  readonly context: Context;
  readonly since: Value | undefined;
  readonly ends: readonly Value[];
  readonly isLive: Lifetime;
}

const after = (cause: Fact, kind?: StepKind, instruction?: Value): Origin => ({
  context: cause.context,
  cause,
  step: kind && instruction && { kind, instruction },
});

export class Search {
  /** By the instruction. */
  readonly cuts = new Map<Value, Cut>();
  /** By how many pointers lie before the data. Each is taken in order. */
  private readonly queues = Array.from({ length: DEEPEST + 1 }, () => ({ facts: [] as Fact[], taken: 0 }));
  private readonly contexts = new Map<string, Context>();
  /** By function and place. */
  private readonly heirs = new Map<string, Heir[]>();
  /** The positions of the sinks, by their values. */
  private readonly sinks = new Map<Value, { position: number; call: Value | undefined }[]>();
  private readonly sharing: Sharing;
  private readonly direct: DirectCalls;
  private readonly targets: CallTargets;

  constructor(
    private readonly program: Program,
    sinks: readonly (readonly End[])[],
  ) {
    this.sharing = new Sharing(program);
    this.direct = DirectCalls.of(program);
    this.targets = CallTargets.of(program);
    for (const [position, ends] of sinks.entries())
      for (const { value, call } of ends)
        this.sinks.set(value, [...(this.sinks.get(value) ?? []), { position, call }]);
  }

  /** An argument that is a pointer stands for what the call leaves behind it. */
  addSource({ map, value, call }: End): Context {
    const context = new Context(map, "open");
    const origin = { context, cause: undefined, step: undefined };
    const transfer = call && transferOf(map, call);
    if (call && transfer?.to.includes(value))
      this.write(origin, value, transfer.path, call, transfer.path.depth - 1);
    else if (call && map.isPointer(value))
      this.write(origin, value, pathOf(spanOf(0, Number.POSITIVE_INFINITY, "bytes")), call, 0);
    else this.add(origin, wholly(value));
    return context;
  }

  /** Takes the plainest facts first, so that a budget costs the least likely flows. */
  run(budget: number): void {
    for (let done = 0; ; ) {
      const queue = this.queues.find(({ facts, taken }) => taken < facts.length);
      if (queue === undefined) return;
      const fact = queue.facts[queue.taken++];
      const { claim, context } = fact;
      if (done >= budget) {
        const place = "value" in claim ? claim.value : claim.since;
        this.cuts.set(place?.block ? place : context.map.fn.entry.terminator, {
          kind: "Budget",
          map: context.map,
        });
        return;
      }
      done += this.follow(fact);
    }
  }

  /** Gives its cost, in steps. */
  private follow(fact: Fact): number {
    const { claim, context } = fact;
    if ("value" in claim) {
      this.followValue(fact, claim);
      return 1;
    }
    if (context.kind === "open" && fact.inner) this.handOver(fact, claim);
    // What was followed while it waited may cover it.
    else if (!context.covers(claim)) {
      this.followMemory(fact, claim);
      return 1 + context.map.usesOf(claim.base).length / USES_PER_STEP;
    }
    return 1 / USES_PER_STEP;
  }

  /**
   * Many searches that come up from below meet in a program's main loop. What a call leaves in memory there gets
   * a context of its own, so that they follow it once. Two calls that can each outlast the other share that.
   */
  private handOver(fact: Fact, claim: InMemory): void {
    const { map, links } = fact.context;
    const key = `${map.fn.address} ${placeKeyOf(claim)}`;
    const heirs = this.heirs.get(key) ?? [];
    const { since } = claim;
    const ends = heirs[0]?.ends ?? overwritersOf(map, claim.base, claim.path.span);
    const isLive = lifetimeFrom(map, since, ends);
    const passes = (lifetime: Lifetime, call: Value | undefined) =>
      call !== undefined && lifetime(call) && !ends.includes(call);
    let heir = heirs.find(
      (each) => each.since === since || (passes(each.isLive, since) && passes(isLive, each.since)),
    );
    if (heir === undefined) {
      heir = { since, ends, isLive, context: new Context(map, "open", fact) };
      this.heirs.set(key, [...heirs, heir]);
      this.add({ context: heir.context, cause: undefined, step: undefined }, claim);
    }
    links.push({ fact, step: undefined, to: heir.context });
  }

  private add({ context, cause, step, inner }: Origin, claim: Claim): void {
    const { seen } = context;
    if (seen.size === seen.add(keyOf(claim)).size || ("base" in claim && context.covers(claim))) return;
    this.queues[Math.min(claim.path?.depth ?? 0, DEEPEST)].facts.push({ claim, context, cause, step, inner });
  }

  /** The data lies along `path` from wherever `pointer` points. */
  private write(
    origin: Origin,
    pointer: Value,
    path: Path,
    since: Value | undefined,
    written?: number,
    holder?: Holder,
  ) {
    for (const target of origin.context.map.targetsOf(pointer))
      this.writeAt(origin, target, path, since, written, holder);
  }

  private writeAt(
    origin: Origin,
    at: Target,
    from: Path,
    since: Value | undefined,
    written?: number,
    inner?: Holder,
  ) {
    const { map } = origin.context;
    const { base, stride } = at;
    // A pointer is not kept at just any byte of a buffer.
    if (from.rest && stride > 0 && stride < map.pointerSize) return;
    const path = pathOf(withinVariable(map, base, placedAt(at, from.span)), from.rest);
    if (base === "globals" && written === 0 && this.program.isReadOnly(path.span.start, 1)) return;
    const record = written !== undefined && inner === undefined ? map.recordAt(base) : undefined;
    const holder = inner ?? (record && path.depth <= DEEPEST ? { record, path } : undefined);
    if (path.depth <= DEEPEST)
      this.add(origin, widened({ base, path, since, written, holder }, origin.cause));
    else if (holder && origin.cause) this.shareField(origin.cause, holder);
    else if (since) this.cuts.set(since, { kind: "Depth", map });
  }

  /** `value` has just come to hold what is `carried`. */
  private define(origin: Origin, value: Value, { low, high, path }: Carried): void {
    const { size } = value.type;
    const { pointerSize } = origin.context.map;
    if (low >= Math.max(size, 1) || (path && size < pointerSize)) return;
    if (path && size === pointerSize) this.write(origin, value, path, value.block ? value : undefined);
    else this.add(origin, { value, low, high: Math.min(high, Math.max(size, 1)), path });
  }

  // Data in a value.

  private followValue(fact: Fact, claim: InValue): void {
    const { map } = fact.context;
    const { value, low, high, path } = claim;
    if (path === undefined) this.reachSinks(fact, value, undefined);
    for (const user of new Set(map.uses.users(value))) {
      const { op, operands } = user;
      if (op === Op.Load) this.add(after(fact, "Load", user), wholly(user));
      else if (op === Op.Store) {
        const stored = pathOf(spanOf(low, high - low, "scalar"), path);
        if (operands[1] === value) this.write(after(fact, "Store", user), operands[0], stored, user, 0);
      } else if (op === Op.Return || PASSES_ON.has(op))
        operands.forEach((operand, index) => {
          if (operand === value && (index > 0 || op !== Op.Call)) this.pass(fact, user, index, claim);
        });
      else if (op === Op.Result) this.add(after(fact), wholly(user));
      else if (isIndexIn(map, user, value))
        for (const load of lookUpsBy(map, user)) this.add(after(fact, "Load", load), wholly(load));
      else {
        const result = throughOperation(user, claim);
        if (result) this.define(after(fact), user, result);
      }
    }
  }

  private reachSinks(fact: Fact, value: Value, user: Value | undefined): void {
    const { sinks } = fact.context;
    for (const { position, call } of this.sinks.get(value) ?? [])
      if ((call === undefined || user === undefined || call === user) && !sinks.has(position))
        sinks.set(position, fact);
  }

  // Data in memory.

  private followMemory(fact: Fact, claim: InMemory): void {
    const { context } = fact;
    const { map } = context;
    const { base, path, since, written } = claim;
    const ends = overwritersOf(map, base, path.span);
    const isLive = lifetimeFrom(map, since, ends);
    context.noteLifetime(claim, (later) => isLive(later) && !ends.includes(later));
    for (const use of map.usesOf(base)) {
      if (use.role === "load" || use.role === "store") {
        const size = use.role === "load" ? use.user.type.size : use.write.value.type.size;
        const bytes = bytesLoaded(use.at, size, path.span);
        if (bytes === undefined) continue;
        if (use.role === "load" && isLive(use.user))
          this.define(after(fact, "Load", use.user), use.user, {
            low: bytes[0],
            high: bytes[1],
            path: path.rest,
          });
        // The pointer that these bytes held before now leads to the data, wherever else it is kept.
        if (written && path.rest && since && precedes(map, use.user, since, ends)) {
          const pointer = use.role === "load" ? use.user : use.write.value;
          this.write(after(fact), pointer, path.rest, since, written - 1, claim.holder);
        }
      } else this.followPointer(fact, claim, use, isLive);
    }
    if (base === "globals" || base === "thread") this.followGlobal(fact, claim, base, isLive);
    else if (base !== "frame" && written !== undefined) this.traceBase(fact, claim, base, written, isLive);
  }

  /** A pointer into the object is stored, passed or returned. */
  private followPointer(fact: Fact, claim: InMemory, use: PointerUse, isLive: Lifetime): void {
    const { map } = fact.context;
    const { since, written, holder } = claim;
    const { user, at } = use;
    const span = seenFrom(at, claim.path.span);
    if (span === undefined || !mayLeadTo(map, use, span)) return;
    const path = pathOf(span, claim.path.rest);
    const isAfter = isLive(user) || (user === since && user.op === Op.Return);
    const isBefore =
      written !== undefined && since !== undefined && user !== since && precedes(map, user, since);
    if (use.role === "stored") {
      const slot = pathOf(spanOf(0, map.pointerSize, "scalar"), path);
      const origin = after(fact, "Store", user);
      for (const target of use.write.targets) {
        if (isAfter) this.writeAt(origin, target, slot, user, 0);
        const ends = isBefore && overwritersOf(map, target.base, placedAt(target, slot.span));
        if (ends && precedes(map, user, since, ends))
          this.writeAt(origin, target, slot, since, written + 1, holder);
      }
    } else if (use.role === "passed") {
      const carried = { low: 0, high: map.pointerSize, path };
      if (isAfter)
        this.pass(fact, user, use.index, fact.context.kind === "alias" ? { ...carried, written } : carried);
      const helper = isBefore ? helperOf(map, user) : undefined;
      const parameter = helper?.parameterFor(user, use.index);
      if (helper && parameter)
        for (const exit of helper.returns)
          this.askAliases({ fact, call: user }, helper, parameter, path, exit);
    }
  }

  /** Memory behind `base` has been written: where else is that pointer? */
  private traceBase(fact: Fact, claim: InMemory, base: Value, written: number, isLive: Lifetime): void {
    const { map } = fact.context;
    const { path, since, holder } = claim;
    if (base.op === Op.Load) {
      const slot = pathOf(spanOf(0, map.pointerSize, "scalar"), path);
      this.write(after(fact), base.operands[0], slot, since, written + 1, holder);
    } else if (base.op === Op.Param) this.leaveBehind(fact, claim, isLive);
    else {
      const call = base.op === Op.Result ? base.operands[0] : base;
      const helper = call === since ? undefined : helperOf(map, call);
      for (const { exit, value } of helper?.returnedAs(base) ?? [])
        if (helper) this.askAliases({ fact, call }, helper, value, path, exit);
    }
  }

  private askAliases(caller: Caller, helper: PointerMap, pointer: Value, path: Path, exit: Value): void {
    const { written } = caller.fact.claim as InMemory;
    const key = `${pointer.id} ${exit.id} ${written} ${path.key}`;
    const start = (origin: Origin) => this.write(origin, pointer, path, exit, written);
    this.call(caller, this.contextFor(helper, "alias", key, start));
  }

  // Globals and fields.

  private followGlobal(fact: Fact, claim: InMemory, base: "globals" | "thread", isLive: Lifetime): void {
    const { context } = fact;
    const { map } = context;
    const { path, written, holder } = claim;
    if (written !== undefined) this.leaveBehind(fact, claim, isLive);
    if (context.kind === "alias") return;
    const { readers, above } = this.sharing.usersOfGlobal(base, path.span);
    const start = (origin: Origin) => this.add(origin, { base, path, since: undefined });
    const key = `${base} ${path.key}`;
    for (const call of map.calls) {
      const callee = this.program.callableOf(call.operands[0]);
      if (
        callee &&
        "entry" in callee &&
        above.has(callee) &&
        !this.direct.runsAtAnyTime(callee) &&
        isLive(call)
      ) {
        const inner = this.mapOf(callee, call, map);
        if (inner) this.call({ fact, call }, this.contextFor(inner, "call", key, start));
      }
    }
    if (written === undefined) return;
    // Between functions that run in no known order, every reader sees every write.
    const isUnordered = this.direct.runsAtAnyTime(map.entity);
    this.share(fact, "Global", `${key} ${isUnordered}`, () =>
      readers.flatMap((reader) => {
        const inner =
          isUnordered || this.direct.runsAtAnyTime(reader) ? PointerMap.of(this.program, reader) : undefined;
        return inner ? this.contextFor(inner, "open", key, start) : [];
      }),
    );
    if (holder && written > 1) this.shareField(fact, holder);
    if (base === "globals") this.followInitialPointers(fact, claim, written);
  }

  /** The pointers that data starts with are as good as stores that came before everything. */
  private followInitialPointers(fact: Fact, { path, since, holder }: InMemory, written: number): void {
    const references = ReferenceIndex.of(this.program);
    const { span, rest } = path;
    const at = (offset: number): Target => ({ base: "globals", offset, stride: 0 });
    const { pointerSize } = fact.context.map;
    for (const { place, fn, referent } of references.into({
      start: Math.max(span.floor, span.start - LARGEST_STRUCT),
      end: span.end,
    })) {
      const seen = fn === undefined && seenFrom(at(referent.address ?? 0), span);
      if (seen)
        this.writeAt(
          after(fact),
          at(place),
          pathOf(spanOf(0, pointerSize, "scalar"), pathOf(seen, rest)),
          since,
          written + 1,
          holder,
        );
    }
    if (written > 0 && rest)
      for (const { place, referent } of references.pointersIn(span))
        if (referent.address !== undefined && overlaps(at(place), pointerSize, span))
          this.writeAt(after(fact), at(referent.address), rest, since, written - 1, holder);
  }

  private shareField(fact: Fact, { record, path }: Holder): void {
    this.share(fact, "Field", `${record.name.identity} ${path.key}`, () =>
      this.sharing.usersOfRecord(record).map(({ map, base, offset }) => {
        const inside = pathOf(placedAt({ offset, stride: 0 }, path.span), path.rest);
        const claim = { base, path: inside, since: base.block ? base : undefined };
        return this.contextFor(map, "open", keyOf(claim), (origin) => this.add(origin, claim));
      }),
    );
  }

  /** All who write one place share a context with no facts, which links to its readers. */
  private share(fact: Fact, kind: StepKind, key: string, readers: () => Context[]): void {
    let hub = this.contexts.get(key);
    if (hub === undefined) {
      hub = new Context(fact.context.map, "open");
      this.contexts.set(key, hub);
      for (const to of readers()) hub.links.push({ fact: undefined, step: undefined, to });
    }
    const instruction = "since" in fact.claim ? fact.claim.since : undefined;
    fact.context.links.push({ fact, step: instruction && { kind, instruction }, to: hub });
  }

  // Calls.

  /** An operand of a call, a block instruction or a return has the data. */
  private pass(fact: Fact, user: Value, index: number, carried: Carried): void {
    const { map } = fact.context;
    const operand = user.operands[index];
    if (user.op === Op.Return) {
      this.exit({ fact, through: { place: map.fn.results[index].place, exit: user }, claim: carried });
      return;
    }
    if (user.op === Op.VaStart) return;
    if (carried.path && this.sinks.has(operand) && this.isRead(map, user, operand, carried.path))
      this.reachSinks(fact, operand, user);
    const library = map.libraryOf(user);
    if (user.op !== Op.Call || library?.Writes || library?.Returns || library?.Calls) {
      this.passToLibrary(fact, user, operand, carried);
      return;
    }
    const callees = this.targets.behind(map, user.operands[0]);
    if (callees.length === 0) this.cuts.set(user, { kind: "UnknownCallee", map });
    for (const callee of callees) {
      const inner = "entry" in callee ? this.mapOf(callee, user, map) : undefined;
      if (inner) this.enter({ fact, call: user }, inner, inner.parameterFor(user, index), carried);
      else if (!("entry" in callee) && this.mayPassOn(map, user, operand, carried, callee.name))
        this.cuts.set(user, { kind: "UnknownImport", map });
    }
  }

  /** Whether an import that has no rule gets the data, and has a result or a pointer to give it back through. */
  private mayPassOn(map: PointerMap, call: Value, operand: Value, { path }: Carried, name: string): boolean {
    const isSink = this.sinks.get(operand)?.some((sink) => sink.call === call);
    if (isSink || libraryAttributes(name)?.Absorbs) return false;
    if (path && !this.isRead(map, call, operand, path)) return false;
    const mayBeWritten = (value: Value): boolean =>
      value !== operand &&
      map.isPointer(value) &&
      !(value.op === Op.Global && this.program.isReadOnly(value.imm, 1));
    return map.uses.users(call).some(({ op }) => !isTest(op)) || call.operands.slice(1).some(mayBeWritten);
  }

  /** Whether a sink that is a pointer gets to the data. A `char *` leads only to its own text. */
  private isRead(map: PointerMap, user: Value, pointer: Value, path: Path): boolean {
    const start = { offset: 0, stride: 0 };
    const transfer = transferOf(map, user);
    if (transfer?.form === "Copy" && Number.isFinite(transfer.size))
      return overlaps(start, transfer.size, path.span);
    const type = map.typePassedBy(user, pointer);
    const pointee = type && pointeeOf(type);
    if (pointee?.resolved.kind === "record") return overlaps(start, pointee.size, path.span);
    if (type && (pointee?.size ?? 0) !== 1) return runsInto(start, path.span);
    return path.rest === undefined && isInText(start, path.span);
  }

  private passToLibrary(fact: Fact, user: Value, operand: Value, carried: Carried): void {
    const { map } = fact.context;
    const { path } = carried;
    const origin = after(fact, "Library", user);
    const isInput = ({ from, list }: Inputs): boolean =>
      list === operand
        ? path === undefined || runsInto({ offset: 0, stride: 0 }, path.span)
        : from.includes(operand) && (!path || (!path.rest && isInText({ offset: 0, stride: 0 }, path.span)));
    const transfer = transferOf(map, user);
    if (transfer?.form === "Copy" && path) {
      const { span, rest } = path;
      const { size } = transfer;
      const isInside = Number.isFinite(size) ? span.start < size : span.floor <= 0;
      const copied = {
        ...span,
        start: Math.max(span.start, span.stride ? span.start : 0),
        end: Math.min(span.end, size),
      };
      // The end of the source buffer says nothing of the destination's.
      const fitted = Number.isFinite(size) || span.form === "scalar" ? copied : { ...copied, end: size };
      if (transfer.from.includes(operand) && isInside)
        for (const to of transfer.to)
          this.write(
            origin,
            to,
            pathOf({ ...fitted, floor: span.floor > 0 ? span.floor : Number.NEGATIVE_INFINITY }, rest),
            user,
            0,
          );
    } else if (transfer && isInput(transfer))
      for (const to of transfer.to) this.write(origin, to, transfer.path, user, transfer.path.depth - 1);
    const { Returns, Calls, Attributes } = map.libraryOf(user) ?? {};
    if (Returns && isInput(inputsOf(map, user, Returns))) {
      const isLater = lifetimeFrom(map, user);
      const resumes = (call: Value) =>
        map.libraryOf(call)?.Returns === Returns && call.operands[1]?.is(0) && isLater(call);
      for (const call of [user, ...(Returns.Resumes ? map.calls.filter(resumes) : [])])
        this.add(after(fact, "Library", call), wholly(call));
    }
    const argumentAt = (position: number | undefined) =>
      position === undefined ? undefined : map.argumentsOf(user)[position]?.value;
    if (!path && argumentAt(Attributes?.includes("ReturnsFirstArgument") ? 0 : Returns?.Same) === operand)
      this.add(origin, wholly(user));
    const callback = argumentAt(Calls?.Argument) === operand ? argumentAt(Calls?.Function) : undefined;
    for (const callee of callback ? this.targets.behind(map, callback) : []) {
      const inner = "entry" in callee ? this.mapOf(callee, user, map) : undefined;
      const parameter = inner?.fn.parameters[0];
      if (inner && parameter)
        fact.context.links.push({
          fact,
          step: { kind: "Call", instruction: user },
          to: this.entered(inner, parameter, carried),
        });
    }
  }

  private mapOf(callee: PointerMap["entity"], call: Value, map: PointerMap): PointerMap | undefined {
    const inner = PointerMap.of(this.program, callee);
    if (inner === undefined) this.cuts.set(call, { kind: "NotLifted", map });
    return inner;
  }

  private enter(caller: Caller, callee: PointerMap, parameter: Value | undefined, carried: Carried): void {
    if (parameter !== undefined || callee.listStarts.length > 0)
      this.call(caller, this.entered(callee, parameter, carried));
  }

  /** With no `parameter`, it is one of the variable arguments. */
  private entered(callee: PointerMap, parameter: Value | undefined, carried: Carried): Context {
    const { low, high, path } = carried;
    return this.contextFor(callee, "call", `${parameter?.id} ${low} ${high} ${path?.key}`, (origin) => {
      if (parameter) this.define(origin, parameter, carried);
      else
        for (const start of callee.listStarts) {
          const pointers = spanOf(0, LIST_POINTERS * callee.pointerSize, "bytes");
          this.write(origin, start.operands[0], pathOf(pointers, pathOf(ALL_ARGUMENTS, path)), start);
        }
    });
  }

  private contextFor(
    map: PointerMap,
    kind: Context["kind"],
    key: string,
    start: (origin: Origin) => void,
  ): Context {
    const whole = `${map.fn.address} ${kind} ${key}`;
    let context = this.contexts.get(whole);
    if (context === undefined) {
      context = new Context(map, kind);
      this.contexts.set(whole, context);
      start({ context, cause: undefined, step: undefined });
    }
    return context;
  }

  private call(caller: Caller, to: Context): void {
    const { fact, call } = caller;
    to.callers.push(caller);
    if (to.kind === "call") fact.context.links.push({ fact, step: { kind: "Call", instruction: call }, to });
    for (const exit of to.exits) this.returnTo(caller, exit);
  }

  /** What was written behind a parameter or into a global outlasts the function. */
  private leaveBehind(fact: Fact, { base, path, since, written, holder }: InMemory, isLive: Lifetime): void {
    if (since?.op === Op.Return || fact.context.map.returns.some(isLive))
      this.exit({ fact, through: base, claim: { low: 0, high: 0, path, written, holder } });
    const { kind, map } = fact.context;
    if (holder && kind === "open" && typeof base !== "string" && this.direct.isOpen(map.entity))
      this.shareField(fact, holder);
  }

  private exit(exit: Exit): void {
    const { fact, through, claim } = exit;
    const { context } = fact;
    const place = typeof through === "string" ? through : "place" in through ? through.place : through.id;
    const key = `exit ${place} ${claim.low} ${claim.high} ${claim.written} ${claim.path?.key}`;
    if (context.seen.size === context.seen.add(key).size) return;
    context.exits.push(exit);
    for (const caller of context.callers) this.returnTo(caller, exit);
    const { entity } = context.map;
    // Such a global has gone to all its readers already.
    if (context.kind !== "open" || (typeof through === "string" && this.direct.runsAtAnyTime(entity))) return;
    for (const { map, call } of [
      ...this.targets.directCallsTo(entity),
      ...this.targets.indirectCallsTo(entity),
    ]) {
      const step: Step = { kind: "Return", instruction: call };
      const start = (origin: Origin) => this.receive({ ...origin, step }, call, exit, call, claim.holder);
      const to = this.contextFor(map, "open", `${call.id} ${context.map.fn.address} ${key}`, start);
      context.links.push({ fact, step: undefined, to });
    }
  }

  private returnTo({ fact, call }: Caller, exit: Exit): void {
    const asked = exit.fact.context.kind === "alias" ? (fact.claim as InMemory) : undefined;
    if (asked) this.receive(after(fact), call, exit, asked.since, asked.holder ?? exit.claim.holder);
    else this.receive({ ...after(fact, "Return", call), inner: exit }, call, exit, call, exit.claim.holder);
  }

  private receive(
    origin: Origin,
    call: Value,
    exit: Exit,
    since: Value | undefined,
    holder: Holder | undefined,
  ): void {
    const { map } = origin.context;
    const callee = exit.fact.context.map;
    const { through, claim } = exit;
    const { path, written } = claim;
    if (typeof through !== "string" && "place" in through) {
      const result = map.resultIn(call, through.place);
      if (result && path && written !== undefined) this.write(origin, result, path, since, written, holder);
      else if (result) this.define(origin, result, claim);
    } else if (path) {
      const operand = typeof through === "string" ? undefined : callee.operandFor(call, through);
      const own: Target[] =
        typeof through === "string" ? [{ base: through as Base, offset: 0, stride: 0 }] : [];
      for (const at of operand ? map.targetsOf(operand) : own) {
        // A function that calls itself with `p + 1` would move the data on for ever.
        const stride =
          callee === map && at.base === through && at.stride === 0 ? Math.abs(at.offset) : at.stride;
        this.writeAt(
          origin,
          stride === at.stride ? at : { ...at, offset: 0, stride },
          path,
          since,
          written,
          holder,
        );
      }
    }
  }
}
