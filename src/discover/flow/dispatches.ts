// Finds where indirect jumps go: through the tables that the target recognises or, failing that, to the
// labels whose address is taken.
import type { AddressRange } from "../../elf/elf-file.ts";
import type { MachineInstruction, TableShape } from "../../lift/target.ts";
import type { Address } from "../../support/address.ts";
import type { CodeMap } from "./code-map.ts";
import { type Dispatch, lastIndexAtMost } from "./routine.ts";
import type { Position, Tracer } from "./tracer.ts";

const MAX_ENTRIES = 1 << 16;
const MAX_LOOK_AHEAD = 64;
/** How far past a jump its labels are looked for, where nothing says where the function ends. */
const MAX_BLIND_SURVEY = 1 << 16;

/** What decoding a function's bytes from first to last shows, before its control flow is known. */
interface Survey extends AddressRange {
  readonly instructionStarts: Set<Address>;
  /** Sorted. A table of unknown length ends where something else is referred to. */
  readonly references: Float64Array;
}

export class DispatchResolver {
  private readonly code: CodeMap;
  private readonly surveys: Survey[] = [];
  /** Interpreters jump through one table from hundreds of places. */
  private readonly tables = new Map<string, readonly Address[]>();

  private readonly byTablesAlone = new Set<Address>();
  /** Jumps through tables of pointers whose end is a guess. */
  private readonly throughOpenTables = new Set<Address>();
  private jumpsToLabels = false;

  constructor(private readonly tracer: Tracer) {
    this.code = tracer.code;
  }

  byTables({ instruction, depth }: Position): Dispatch | undefined {
    const { address } = instruction;
    const ways = this.code.target.tablesOf(instruction, this.tracer.traced).map((shapes) => {
      for (const shape of shapes) {
        const targets = this.entriesOf(shape, instruction, depth);
        if (targets.length > 0) return { shape, targets };
      }
      return undefined;
    });
    const found = ways.filter((way) => way !== undefined);
    if (found.length === 0) return undefined;
    const [{ shape, targets }] = found;
    if (shape.base === undefined && shape.checkedCount === undefined) this.throughOpenTables.add(address);
    if (ways.length === 1 && this.code.isReadOnly(shape.table))
      return {
        address,
        targets,
        table: { start: shape.table, entrySize: shape.entrySize, load: shape.load },
      };
    const isComplete = found.length === ways.length || shape.base !== undefined;
    if (isComplete) this.byTablesAlone.add(address);
    return setOf(address, [
      ...found.flatMap((way) => way.targets),
      ...(isComplete ? [] : this.labels(address)),
    ]);
  }

  /**
   * With stack in use the jump cannot be a tail call. With none it probably is, unless some label has no
   * other way in, or the code itself takes the address of one.
   */
  byLabels({ instruction: { address }, depth }: Position): Dispatch | undefined {
    if (this.byTablesAlone.has(address)) return undefined;
    if (!this.mayHaveLabels(address, depth)) return undefined;
    const labels = this.labels(address);
    const { references } = this.survey(address);
    const needsJump = (label: Address) =>
      !this.tracer.traced.addresses.has(label) || references.includes(label);
    const isLocal = depth === 0 && !this.jumpsToLabels ? labels.some(needsJump) : labels.length > 0;
    this.jumpsToLabels ||= isLocal;
    return isLocal ? setOf(address, labels) : undefined;
  }

  /** A label that nothing reaches shows that such a table goes on, as when its entries are structs. */
  byStrayLabels({ instruction: { address } }: Position): Dispatch | undefined {
    if (!this.throughOpenTables.has(address) || this.code.extentAt(address) === undefined) return undefined;
    const labels = this.labels(address);
    return labels.some((label) => !this.tracer.traced.addresses.has(label))
      ? setOf(address, labels)
      : undefined;
  }

  /**
   * The last resort, for a jump that is surely local: it must be the way into any code of the function that
   * has no other. That serves tables of structs, and destinations that are computed outright.
   */
  byElimination(
    { instruction: { address }, depth }: Position,
    known: Dispatch | undefined,
  ): Dispatch | undefined {
    const { code, tracer } = this;
    const extent = code.extentAt(address);
    if (extent === undefined || this.byTablesAlone.has(address) || (known === undefined && !(depth > 0)))
      return undefined;
    const orphans: Address[] = [];
    const destinations = new Set<Address>();
    let followsJump = false;
    for (
      let at = code.target.decode(extent.start);
      at && at.address < extent.end;
      at = code.target.decode(at.next)
    ) {
      if (!code.budget.spend()) return undefined;
      if (code.target.isPadding(at)) continue;
      if (followsJump && !tracer.traced.addresses.has(at.address)) orphans.push(at.address);
      followsJump = at.flow === "jump" || at.flow === "indirect-jump" || at.flow === "return";
      if (at.flow === "jump" || at.flow === "branch") destinations.add(at.destination);
    }
    const found = orphans.filter((orphan) => !destinations.has(orphan) && !code.routines.has(orphan));
    return found.length > 0 ? setOf(address, [...(known?.targets ?? []), ...found]) : undefined;
  }

  /** Most indirect jumps are tail calls, and this spares them the survey. */
  private mayHaveLabels(jump: Address, depth: number): boolean {
    const { code, tracer } = this;
    if (depth !== 0) return true;
    const extent = code.extentAt(jump);
    const [start, end] = [extent?.start ?? tracer.routine.entry, code.limitAfter(jump)];
    const taken = tracer.references.filter((address) => address > start && address < end);
    if (extent === undefined) return taken.some((label) => this.leadsBack(label));
    return taken.length > 0 || code.pointees[lastIndexAtMost(code.pointees, end - 1)] > start;
  }

  /** The instructions of the function whose address is taken, by data or by its own code. */
  private labels(jump: Address): Address[] {
    const { pointees } = this.code;
    const areas = [jump, ...this.tracer.extents.filter((each) => each.isPart).map(({ start }) => start)];
    return areas.flatMap((area) => {
      const { start, end, instructionStarts, references } = this.survey(area);
      const within = (sorted: Float64Array) =>
        sorted.subarray(lastIndexAtMost(sorted, start - 1) + 1, lastIndexAtMost(sorted, end - 1) + 1);
      const isLabel = (label: Address) => instructionStarts.has(label) && !this.code.routines.has(label);
      if (this.code.extentAt(area) !== undefined)
        return [...within(references), ...within(pointees)].filter(isLabel);
      // Without an extent, the area may run on into functions that are not yet known.
      const pointedTo = within(pointees).filter((label) => this.leadsBack(label));
      return [...this.tracer.references, ...pointedTo].filter(isLabel);
    });
  }

  private entriesOf(shape: TableShape, jump: MachineInstruction, depth: number): readonly Address[] {
    const key = `${shape.table} ${shape.entrySize} ${shape.base} ${shape.checkedCount} ${shape.maximumCount}`;
    let targets = this.tables.get(key);
    if (targets === undefined) {
      targets = this.checkedEntries(shape, jump.address) ?? this.plausibleEntries(shape, jump.address);
      // A table of pointers to other functions makes tail calls.
      const mayBeCalls = shape.base === undefined && depth === 0;
      if (mayBeCalls && !this.holdsLabels(targets, jump.address, shape.maximumCount === targets.length))
        targets = [];
      this.tables.set(key, targets);
    }
    return targets;
  }

  private holdsLabels(targets: readonly Address[], jump: Address, isChecked: boolean): boolean {
    const labels = targets.filter((target) => this.isLabel(target, jump));
    if (this.code.extentAt(jump) !== undefined) return labels.length > 0;
    const isSwitch = isChecked && !this.code.elf.isPositionIndependent && labels.length === targets.length;
    return isSwitch || labels.some((label) => this.leadsBack(label));
  }

  /** Whether the code at an address soon joins the function, pops its frame or jumps on indirectly, as a label's code does. */
  private leadsBack(start: Address): boolean {
    const { target } = this.code;
    const isOwn = (address: Address) =>
      address !== this.tracer.routine.entry && this.tracer.traced.addresses.has(address);
    if (isOwn(start)) return true;
    for (let [address, count, depth] = [start, 0, 0]; count < MAX_LOOK_AHEAD; count++) {
      const instruction = target.decode(address);
      if (instruction === undefined || !this.code.budget.spend()) return false;
      const { flow, destination, next } = instruction;
      if (flow === "indirect-jump") return target.slotOf(instruction) === undefined;
      depth = target.depthAfter(instruction, depth);
      if (depth < 0 || (depth > 0 && count === 0)) return depth < 0;
      if (flow === "return" || flow === "trap" || flow === "invalid") return false;
      if (flow === "branch" && isOwn(destination)) return true;
      address = flow === "jump" ? destination : next;
      if (this.code.routineAt(address) !== undefined) return false;
      if (isOwn(address)) return true;
    }
    return false;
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
    return extent.start < jump || this.tracer.extents.includes(extent);
  }

  /** The entries up to the first that cannot be one. */
  private plausibleEntries(shape: TableShape, jump: Address): Address[] {
    const { references, end } = this.survey(jump);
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
      if (this.isLabel(target, jump)) kept = index + 1;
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
    if (target >= this.tracer.routine.entry || !this.code.isCode(target)) return false;
    if (this.code.extentAt(jump) !== undefined) return this.code.extentAt(target)?.start === target;
    return !this.code.routines.has(target);
  }

  private isLabel(target: Address, jump: Address): boolean {
    const { tracer, code } = this;
    if (tracer.tailCallee(target) !== undefined) return false;
    const extent = code.extentAt(target);
    const isOtherPart = extent !== undefined && (extent.isPart || tracer.extents.includes(extent));
    return this.survey(isOtherPart ? target : jump).instructionStarts.has(target);
  }

  private entry({ table, entrySize, isSigned, base }: TableShape, index: number): Address | undefined {
    const { elf } = this.code;
    const address = table + index * entrySize;
    if (!this.code.budget.spend()) return undefined;
    if (base === undefined) return entrySize === elf.pointerSize ? elf.pointerAt(address) : undefined;
    const reader = elf.readerAt(address, entrySize);
    if (reader.length < entrySize) return undefined;
    return base + (isSigned || entrySize === 8 ? reader.signed(entrySize) : reader.unsigned(entrySize));
  }

  private survey(address: Address): Survey {
    const known = this.surveys.find(({ start, end }) => start <= address && address < end);
    if (known !== undefined) return known;
    const { code } = this;
    const { entry } = this.tracer.routine;
    const end = Math.min(code.limitAfter(address), code.extentAt(address)?.end ?? address + MAX_BLIND_SURVEY);
    const start =
      code.extentAt(address)?.start ?? (entry <= address && code.limitAfter(entry) >= end ? entry : address);
    const instructionStarts = new Set<Address>();
    const references: Address[] = [];
    const sink = { refer: (_: MachineInstruction, referred: Address) => void references.push(referred) };
    for (let next = start; next < end; ) {
      const instruction = code.target.decode(next);
      if (instruction === undefined || !code.budget.spend()) break;
      instructionStarts.add(next);
      code.target.references(instruction, sink);
      next = instruction.next;
    }
    const survey = { start, end, instructionStarts, references: Float64Array.from(references).sort() };
    this.surveys.push(survey);
    return survey;
  }
}

function setOf(address: Address, targets: readonly Address[]): Dispatch {
  return { address, targets: [...new Set(targets)].sort((left, right) => left - right), table: undefined };
}
