/**
 * Where indirect calls may lead. The pointer is traced back through parameters, results and loads to the addresses
 * that it can hold. A load gives what the data starts with, what is stored at that place, and what any function
 * stores in the same field of the same type. The answer may lack targets, and have some that never occur.
 */
import type { Function as ModelFunction } from "../../generated/typescript/model.ts";
import type { Callable } from "../../mixins/base/function.ts";
import type { CType } from "../c/tree/types.ts";
import { Symbols } from "../decompile/model/symbols.ts";
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import { greatestCommonDivisor as gcd } from "../layout/traits.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { DirectCalls } from "./call-graph.ts";
import { PointerMap, type Target } from "./flows/pointer-map.ts";
import { overlaps, spanOf } from "./flows/spans.ts";
import { type Mention, ReferenceIndex, takesAddress } from "./references.ts";
import { VirtualCalls } from "./virtual-calls.ts";

export interface CallSite {
  readonly map: PointerMap;
  readonly call: Value;
}

/** Where a pointer may point. `map` is the function that knows `base`. */
type Place = Target & { readonly map: PointerMap };
/** What may be in memory: a value of some function, or a pointer that data starts with. */
type Content = { readonly map: PointerMap; readonly value: Value } | Mention;

/** How many parameters, results and loads are traced for one call, not counting the addresses that they give. */
const MOST_VISITS = 16;

const MOST_PLACES = 1024;

const isCallable = (entity: object | undefined): entity is Callable =>
  entity !== undefined && "signature" in entity;

/** The path of the innermost field at an offset. */
function fieldAt(whole: CType | undefined, start: number): string | undefined {
  let [type, offset, identity] = [whole?.resolved, start, undefined as string | undefined];
  while (type !== undefined && (type.kind === "array" || type.kind === "record")) {
    const inner: CType | undefined = type.kind === "array" ? type.element : undefined;
    const field =
      type.kind === "record"
        ? type.fields.find((each) => each.offset <= offset && offset < each.offset + each.type.size)
        : undefined;
    if (inner === undefined && field === undefined) return undefined;
    offset = field ? offset - field.offset : offset % (inner?.size || 1);
    identity = field?.identity ?? identity;
    type = (field?.type ?? inner)?.resolved;
  }
  return identity;
}

export class CallTargets {
  private readonly references: ReferenceIndex;
  private readonly direct: DirectCalls;
  private readonly virtual: VirtualCalls;
  private readonly known = new Map<Value, readonly Callable[]>();
  private readonly sites = new Map<Callable, readonly CallSite[]>();
  private indirectSites: Map<Callable, CallSite[]> | undefined;
  private byField: Map<string, Content[]> | undefined;

  static readonly of = (program: Program): CallTargets => program.singleton(CallTargets.make);
  private static readonly make = (program: Program) => new CallTargets(program);

  private constructor(private readonly program: Program) {
    this.references = ReferenceIndex.of(program);
    this.direct = DirectCalls.of(program);
    this.virtual = new VirtualCalls(program);
  }

  /** The functions that a value may be the address of. */
  behind(map: PointerMap, pointer: Value): readonly Callable[] {
    const callee = this.program.callableOf(pointer);
    if (callee !== undefined) return [callee];
    let found = this.known.get(pointer) ?? this.virtual.behind(map, pointer);
    if (found === undefined) {
      const callables = new Set<Callable>();
      for (const { base, offset } of this.placesOf(map, pointer, new Map(), callables)) {
        const entity = base === "globals" ? this.program.calleeAt(offset)?.entity : undefined;
        const imported = typeof base === "string" ? undefined : this.program.callableOf(base);
        for (const each of [entity, imported]) if (each) callables.add(each);
      }
      found = [...callables];
    }
    this.known.set(pointer, found);
    return found;
  }

  /** What the call at an address of a function may reach. */
  at(fn: ModelFunction, address: Address): readonly Callable[] {
    const map = PointerMap.of(this.program, fn);
    const call = map?.calls.find((each) => each.address === address);
    return map && call ? this.behind(map, call.operands[0]) : [];
  }

  /** The calls through pointers that may reach a function. */
  indirectCallsTo(callee: Callable): readonly CallSite[] {
    if (!this.direct.isAddressTaken(callee)) return [];
    if (this.indirectSites === undefined) {
      this.indirectSites = new Map();
      for (const map of this.mapsOf(this.references.indirectCallers))
        for (const call of map.calls.filter(({ operands }) => !this.program.callableOf(operands[0])))
          for (const target of this.behind(map, call.operands[0]))
            if (!this.indirectSites.get(target)?.push({ map, call }))
              this.indirectSites.set(target, [{ map, call }]);
    }
    return this.indirectSites.get(callee) ?? [];
  }

  directCallsTo(callee: Callable): readonly CallSite[] {
    const found =
      this.sites.get(callee) ??
      this.mapsOf(this.direct.mentioners(callee)).flatMap((map) =>
        map.calls
          .filter(({ operands }) => this.program.callableOf(operands[0]) === callee)
          .map((call) => ({ map, call })),
      );
    this.sites.set(callee, found);
    return found;
  }

  private mapsOf(functions: Iterable<ModelFunction>): PointerMap[] {
    return [...functions].flatMap((fn) => PointerMap.of(this.program, fn) ?? []);
  }

  /** An import that data points to has no place, and goes to `imports`. */
  private placesOf(
    map: PointerMap,
    pointer: Value,
    seen: Map<Value, Place[]>,
    imports: Set<Callable>,
  ): Place[] {
    return map.targetsOf(pointer).flatMap((target) => {
      const { base, offset, stride } = target;
      if (typeof base === "string") return { ...target, map };
      if (!seen.has(base) && seen.size < MOST_VISITS) {
        seen.set(base, []);
        const places = this.originsOf(map, base, seen).flatMap((origin): Place[] => {
          if ("value" in origin) return this.placesOf(origin.map, origin.value, seen, imports);
          const { address, entity } = origin.referent;
          if (address === undefined && isCallable(entity)) imports.add(entity);
          return address === undefined ? [] : [{ map, base: "globals", offset: address, stride: 0 }];
        });
        const keyOf = (place: Place) =>
          place.base === "globals" ? `${place.offset} ${place.stride}` : place;
        seen.set(
          base,
          [...new Map(places.map((place) => [keyOf(place), place])).values()].slice(0, MOST_PLACES),
        );
      }
      const moved = (seen.get(base) ?? []).map((place) => ({
        ...place,
        offset: place.offset + offset,
        stride: gcd(place.stride, stride),
      }));
      return [{ ...target, map }, ...moved];
    });
  }

  private originsOf(map: PointerMap, base: Value, seen: Map<Value, Place[]>): Content[] {
    if (base.op === Op.Param)
      return this.directCallsTo(map.entity).flatMap((site) => {
        const value = map.operandFor(site.call, base);
        return value ? { map: site.map, value } : [];
      });
    if (base.op === Op.Load) {
      const places = this.placesOf(map, base.operands[0], seen, new Set());
      const fields = map.targetsOf(base.operands[0]).flatMap((target) => this.fieldOf(map, target) ?? []);
      const contents = [
        ...places.flatMap((place) => this.contentsAt(place)),
        ...fields.flatMap((each) => this.storedIn(each)),
      ];
      return [...new Set(contents)];
    }
    const call = base.op === Op.Result ? base.operands[0] : base;
    const callee = call.op === Op.Call ? this.program.callableOf(call.operands[0]) : undefined;
    const inner = callee && "entry" in callee ? PointerMap.of(this.program, callee) : undefined;
    return inner?.returnedAs(base).map(({ value }) => ({ map: inner, value })) ?? [];
  }

  private contentsAt(place: Place): Content[] {
    const { base, offset, stride } = place;
    const size = place.map.pointerSize;
    const storedBy = (map: PointerMap, span = spanOf(offset, size, "scalar")): Content[] =>
      map
        .usesOf(base)
        .flatMap((use) =>
          use.role === "store" && overlaps(use.at, 1, span) ? { map, value: use.write.value } : [],
        );
    if (base !== "globals")
      return storedBy(
        place.map,
        stride === 0 ? undefined : { ...spanOf(offset, 64 * stride, "scalar"), stride, width: size },
      );
    const end = stride === 0 ? offset + size : this.endOfTable(offset, stride);
    const span = { ...spanOf(offset, end - offset, "scalar"), floor: offset - stride, stride, width: size };
    const initial = this.references
      .pointersIn(span)
      .filter((each) => overlaps({ offset: each.place, stride: 0 }, 1, span));
    if (this.program.isReadOnly(offset, size)) return initial;
    const writers = this.references.into({ start: offset - Math.max(stride, size), end });
    const functions = new Set(writers.flatMap(({ fn, kind }) => (kind === "Read" ? [] : (fn ?? []))));
    return [...initial, ...this.mapsOf(functions).flatMap((map) => storedBy(map, span))];
  }

  /** With no size in the model, a table ends where code takes the address of something else. */
  private endOfTable(start: Address, stride: number): Address {
    const { image } = this.program;
    const variable = this.program.variableContaining(start);
    if (variable && variable.entity.origin !== "Inferred")
      return variable.address + Number(variable.entity.size);
    const section = image.sectionAt(start);
    const end = section ? section.address + section.size : start + 4096 * stride;
    return this.references.into({ start: start + stride, end }).find(takesAddress)?.referent.address ?? end;
  }

  private fieldOf(map: PointerMap, { base, offset }: Target): string | undefined {
    return base === "globals" ? this.fieldAtAddress(offset) : fieldAt(map.recordAt(base), offset);
  }

  private fieldAtAddress(address: Address): string | undefined {
    const variable = this.program.variableContaining(address);
    const type = variable?.entity.type;
    return type && fieldAt(Symbols.of(this.program).table.of(type), address - variable.address);
  }

  /** Only functions that take the address of a function or of a table of them are read, and those that they hand it to. */
  private storedIn(field: string): readonly Content[] {
    if (this.byField === undefined) {
      const byField = new Map<string, Content[]>();
      const add = (key: string | undefined, content: Content): void => {
        if (key && !byField.get(key)?.push(content)) byField.set(key, [content]);
      };
      const ofFunctions = this.references.all.filter(
        (each) => takesAddress(each) && isCallable(each.referent.entity),
      );
      const mentions = this.references.withTables(ofFunctions).filter(takesAddress);
      for (const mention of mentions) if (!mention.fn) add(this.fieldAtAddress(mention.place), mention);
      const addresses = new Set(mentions.map(({ referent }) => referent.address));
      const held = new Set<Value>();
      const isHeld = ({ base, offset }: Target): boolean =>
        base === "globals"
          ? addresses.has(offset)
          : typeof base !== "string" && (base.op === Op.Import || held.has(base));
      const pending = this.mapsOf(new Set(mentions.flatMap(({ fn }) => fn ?? [])));
      const done = new Set<Content | object>();
      for (const map of pending) {
        for (const write of map.writes)
          if (map.targetsOf(write.value).some(isHeld) && done.size < done.add(write).size)
            for (const target of write.targets) add(this.fieldOf(map, target), { map, value: write.value });
        for (const call of map.calls)
          call.operands.forEach((operand, index) => {
            const callee =
              index > 0 && map.targetsOf(operand).some(isHeld) && this.program.callableOf(call.operands[0]);
            const inner = callee && "entry" in callee ? PointerMap.of(this.program, callee) : undefined;
            const parameter = inner?.parameterFor(call, index);
            if (inner && parameter && held.size < held.add(parameter).size) pending.push(inner);
          });
      }
      this.byField = byField;
    }
    return this.byField.get(field) ?? [];
  }
}
