/**
 * What one function's code says that may lead to a name. Clues are read before there are any types, from the IR that
 * layouts are made of, and are plain data.
 */
import { baseOf, offsetOf } from "../ir/analysis/addresses.ts";
import type { Block } from "../ir/block.ts";
import type { IRFunction } from "../ir/function.ts";
import { isComparison, Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import { Positions } from "../layout/summary/positions.ts";
import { summariseFunction } from "../layout/summary/summarise.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";

/** A function's entry, or an import's name. */
export type CalleeKey = Address | string;

/** `size` bytes at `offset` from what `base` points to. With no size, it is that address itself. */
export interface Access {
  readonly kind: "access";
  readonly base: Term;
  readonly offset: number;
  readonly size: number;
}

/** Where a value comes from, whatever conversions lie between. */
export type Term =
  | { readonly kind: "parameter"; readonly position: number }
  | { readonly kind: "frame"; readonly offset: number }
  | { readonly kind: "constant"; readonly value: number }
  | { readonly kind: "address"; readonly address: Address }
  | { readonly kind: "result"; readonly callee: CalleeKey; readonly first: Term | undefined }
  | Access;

export interface CallClue {
  /** Undefined for an indirect call, which has a `target`. */
  readonly callee: CalleeKey | undefined;
  readonly target: Term | undefined;
  readonly noReturn: boolean;
  /** The integer arguments, by position. */
  readonly arguments: readonly (Term | undefined)[];
  /** What the branches that lead straight to it test, if it is passed an address. */
  readonly tested: readonly Term[];
}

export interface StoreClue {
  readonly place: Access;
  readonly value: Term | undefined;
  /** For `place += amount`, or `place |= amount`. */
  readonly update?: { readonly isOr: boolean; readonly amount: number } | undefined;
}

export interface Clues {
  readonly calls: readonly CallClue[];
  readonly stores: readonly StoreClue[];
  /** Its results, constants aside. */
  readonly results: readonly (Term | undefined)[];
  /** Each `p->link` of a loop's `p = p->link`. */
  readonly links: readonly Access[];
  /** Each `place & mask`. */
  readonly masks: readonly (readonly [place: Access, mask: number])[];
  /** The imports whose address it takes. */
  readonly imports: readonly string[];
}

const DEEPEST = 6;
const MOST_ARGUMENTS = 16;

const isResize = ({ op }: Value): boolean => op === Op.ZExt || op === Op.SExt || op === Op.Trunc;
const bare = (value: Value): Value => (isResize(value) ? bare(value.operands[0]) : value);

class ClueReader {
  readonly clues = {
    calls: [] as CallClue[],
    stores: [] as StoreClue[],
    results: [] as (Term | undefined)[],
    links: [] as Access[],
    masks: [] as [Access, number][],
    imports: [] as string[],
  };
  private readonly terms = new Map<Value, Term | undefined>();
  private readonly positions: Positions;

  constructor(
    private readonly program: Program,
    private readonly fn: IRFunction,
  ) {
    this.positions = Positions.of(program);
    for (const block of fn.blocks)
      for (let value = block.first; value !== null; value = value.next) this.read(value, block);
  }

  private read(value: Value, block: Block): void {
    const { op, operands } = value;
    const { clues } = this;
    if (op === Op.Call) clues.calls.push(this.callOf(value, block));
    else if (op === Op.Store) this.readStore(operands[0], bare(operands[1]), operands[1].type.size);
    else if (op === Op.Return && operands.length > 0) this.readResult(operands[0], 0);
    else if (op === Op.Phi)
      for (const next of operands) {
        const link = next.op === Op.Load && baseOf(next.operands[0]) === value && this.termOf(next);
        if (link && link.kind === "access") clues.links.push(link);
      }
    else if (op === Op.And && operands[1].isSmallConstant && bare(operands[0]).op === Op.Load) {
      const place = this.termOf(operands[0]);
      if (place?.kind === "access") clues.masks.push([place, operands[1].imm]);
    } else if (isComparison(op) && operands[0].op === Op.Import) clues.imports.push(operands[0].name);
  }

  private readStore(address: Value, stored: Value, size: number): void {
    const place = this.accessOf(address, size, 0);
    if (place === undefined || (place.base.kind === "frame" && stored.op !== Op.Const && size > 4)) return;
    const [old, amount] = stored.op === Op.Add || stored.op === Op.Or ? stored.operands : [];
    const isUpdate = amount?.isSmallConstant && bare(old).op === Op.Load && bare(old).operands[0] === address;
    const update = isUpdate ? { isOr: stored.op === Op.Or, amount: amount.imm } : undefined;
    this.clues.stores.push({ place, value: this.termOf(stored), update });
  }

  private readResult(whole: Value, depth: number): void {
    const value = bare(whole);
    if (value.op === Op.Phi && depth < 2) for (const each of value.operands) this.readResult(each, depth + 1);
    else if (value.op !== Op.Const) this.clues.results.push(this.termOf(value));
  }

  private callOf({ operands, call }: Value, block: Block): CallClue {
    const passed: (Term | undefined)[] = [];
    for (const [index, label] of call.argumentPlaces.entries()) {
      const position = this.positions.ofLabel(label, call);
      if (position < MOST_ARGUMENTS && index + 1 < operands.length)
        passed[position] = this.termOf(operands[index + 1]);
    }
    const callee = this.calleeOf(operands[0]);
    const mayReport = passed.some((term) => term?.kind === "address") && block.predecessors.length <= 2;
    return {
      callee,
      target: callee === undefined ? this.termOf(operands[0]) : undefined,
      noReturn: call.noReturn,
      arguments: passed,
      tested: mayReport ? block.predecessors.flatMap((before) => this.testedAtEnd(before)) : [],
    };
  }

  private testedAtEnd({ last }: Block): Term[] {
    const test = last?.op === Op.Branch ? last.operands[0] : undefined;
    return (test && isComparison(test.op) ? test.operands : []).flatMap((side) => {
      const value = bare(side);
      const term = this.termOf(
        value.op === Op.And && value.operands[1].op === Op.Const ? value.operands[0] : value,
      );
      return term === undefined || term.kind === "constant" || term.kind === "address" ? [] : [term];
    });
  }

  private calleeOf(target: Value): CalleeKey | undefined {
    if (target.op === Op.Import) return target.name;
    const callee = target.op === Op.Global ? this.program.calleeAt(target.imm) : undefined;
    return callee && (callee.kind === "import" ? callee.entity.name : callee.entry);
  }

  private termOf(whole: Value, depth = 0): Term | undefined {
    const value = bare(whole);
    if (depth > DEEPEST || this.terms.has(value)) return this.terms.get(value);
    this.terms.set(value, undefined);
    const term = this.describe(value, depth + 1);
    this.terms.set(value, term);
    return term;
  }

  private describe(value: Value, depth: number): Term | undefined {
    const { op, operands, imm } = value;
    if (op === Op.Const) return value.isSmallConstant ? { kind: "constant", value: imm } : undefined;
    if (op === Op.Global) return { kind: "address", address: imm };
    if (op === Op.Frame) return { kind: "frame", offset: imm };
    if (op === Op.Load) return this.accessOf(operands[0], value.type.size, depth);
    if (op === Op.Add) return baseOf(value) === value ? undefined : this.accessOf(value, 0, depth);
    if (op === Op.Param) {
      const signature = this.program.functionAt(this.fn.address)?.signature ?? {};
      return { kind: "parameter", position: this.positions.ofLabel(value.name, signature) };
    }
    const callee = op === Op.Call ? this.calleeOf(operands[0]) : undefined;
    if (callee === undefined) return undefined;
    return { kind: "result", callee, first: operands[1] && this.termOf(operands[1], depth) };
  }

  /** A base matters only for its type, which any input of a phi has. */
  private accessOf(address: Value, size: number, depth: number): Access | undefined {
    const pointer = baseOf(address);
    let base: Term | undefined;
    for (const input of pointer.op === Op.Phi && size > 0 ? pointer.operands : [pointer]) {
      const isOwn = baseOf(input.op === Op.Load ? input.operands[0] : input) === pointer && input !== pointer;
      const isStepped = pointer.op === Op.Phi && input.op === Op.Add;
      if (isStepped) return undefined;
      if (!isOwn && input.op !== Op.Const) base ??= this.termOf(input, depth);
    }
    return base && { kind: "access", base, offset: offsetOf(address), size };
  }
}

/** A job for any thread, which spares lifting each function a second time. */
export function summariseWithClues(program: Program, entry: Address) {
  let clues: Clues | undefined;
  const summary = summariseFunction(program, entry, (fn) => {
    clues = new ClueReader(program, fn).clues;
  });
  return { summary, clues };
}
