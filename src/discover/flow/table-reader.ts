// Reads the entries of a jump table, and decides where it ends.

import type { MachineInstruction } from "../../machine/architecture.ts";
import type { TableShape } from "../../machine/meaning/tables.ts";
import type { Address } from "../../support/address.ts";
import { lastIndexAtMost } from "../../support/search.ts";
import type { CodeMap } from "./code-map.ts";
import type { Labels } from "./labels.ts";
import type { Trace } from "./trace.ts";

const MAX_ENTRIES = 1 << 16;

export class TableReader {
  private readonly code: CodeMap;
  /** Interpreters jump through one table from hundreds of places. */
  private readonly known = new Map<string, readonly Address[]>();

  constructor(
    private readonly trace: Trace,
    private readonly labels: Labels,
  ) {
    this.code = trace.code;
  }

  /** Empty if the shape is no table of this function's. */
  entriesOf(shape: TableShape, jump: MachineInstruction, depth: number): readonly Address[] {
    const key = `${shape.table} ${shape.entrySize} ${shape.base} ${shape.checkedCount} ${shape.maximumCount}`;
    let targets = this.known.get(key);
    if (targets === undefined) {
      targets = this.checkedEntries(shape, jump.address) ?? this.plausibleEntries(shape, jump.address);
      // A table of pointers to other functions makes tail calls.
      const mayBeCalls = shape.base === undefined && depth === 0;
      if (mayBeCalls && !this.holdsLabels(targets, jump.address, shape.maximumCount === targets.length))
        targets = [];
      this.known.set(key, targets);
    }
    return targets;
  }

  private holdsLabels(targets: readonly Address[], jump: Address, isChecked: boolean): boolean {
    const labels = targets.filter((target) => this.labels.isLabel(target, jump));
    if (this.code.extentAt(jump) !== undefined) return labels.length > 0;
    const isSwitch = isChecked && !this.code.image.isPositionIndependent && labels.length === targets.length;
    return isSwitch || labels.some((label) => this.labels.leadsBack(label));
  }

  /** All the entries that a comparison allows, unless one of them cannot be right. */
  private checkedEntries(shape: TableShape, jump: Address): Address[] | undefined {
    const { checkedCount } = shape;
    if (checkedCount === undefined || checkedCount > MAX_ENTRIES) return undefined;
    const end = this.code.extentAt(jump)?.end;
    const targets: Address[] = [];
    for (let index = 0; index < checkedCount; index++) {
      const target = this.entry(shape, index);
      if (target === undefined || !(target === end || this.code.isCode(target))) return undefined;
      if (end !== undefined && target !== end && !this.isOwn(target, jump)) return undefined;
      targets.push(target);
    }
    return targets;
  }

  private isOwn(target: Address, jump: Address): boolean {
    const extent = this.code.extentAt(target);
    if (extent === undefined || extent.isPart || extent.start === target) return true;
    // The part that is split off from a function without a frame looks like a function at first.
    return extent.start < jump || this.trace.extents.includes(extent);
  }

  /** The entries up to the first that cannot be one. */
  private plausibleEntries(shape: TableShape, jump: Address): Address[] {
    const { references, end } = this.labels.survey(jump);
    const tableEnd = references[lastIndexAtMost(references, shape.table) + 1] ?? Number.POSITIVE_INFINITY;
    const count = Math.min(
      MAX_ENTRIES,
      shape.maximumCount,
      Math.floor((tableEnd - shape.table) / shape.entrySize),
    );
    const targets: Address[] = [];
    let kept = 0;
    for (let index = 0; index < count; index++) {
      const target = this.entry(shape, index);
      if (target === undefined) break;
      if (this.labels.isLabel(target, jump)) kept = index + 1;
      else if (target !== end && !this.mayBeColdCase(target, jump)) break;
      targets.push(target);
    }
    while (kept < targets.length && shape.base !== undefined && targets[kept] !== end) {
      if (this.code.extentAt(targets[kept])?.start !== targets[kept]) break;
      kept++;
    }
    return targets.slice(0, kept);
  }

  /** Cold parts lie before all other code. Without extents, nothing else tells them from other functions. */
  private mayBeColdCase(target: Address, jump: Address): boolean {
    if (target >= this.trace.routine.entry || !this.code.isCode(target)) return false;
    if (this.code.extentAt(jump) !== undefined) return this.code.extentAt(target)?.start === target;
    return !this.code.routines.has(target);
  }

  private entry({ table, entrySize, isSigned, scale, base }: TableShape, index: number): Address | undefined {
    const { image } = this.code;
    const address = table + index * entrySize;
    if (!this.code.budget.spend()) return undefined;
    if (base === undefined) return entrySize === image.pointerSize ? image.pointerAt(address) : undefined;
    const reader = image.readerAt(address, entrySize);
    if (reader.length < entrySize) return undefined;
    return (
      base + scale * (isSigned || entrySize === 8 ? reader.signed(entrySize) : reader.unsigned(entrySize))
    );
  }
}
