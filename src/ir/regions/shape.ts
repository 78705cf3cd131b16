/** The kinds of region, with their parts. A region is read with each of its children as a single step. */
import { type Induction, inductionOf } from "../analysis/induction.ts";
import type { Block } from "../block.ts";
import { isComparison, Op } from "../opcodes.ts";
import { entryOf, Region, type RegionElement, targetsOf } from "./region.ts";

/** Elements that run one after the other. Sequences are a view: they are never regions themselves. */
export type Sequence = readonly RegionElement[];

class IfShape {
  readonly kind = "if";

  constructor(
    /** The blocks that decide, in order: several for `&&` and `||`. */
    readonly condition: readonly Block[],
    /** What runs if the last of them takes its first successor, and if it takes its second. */
    readonly then: Sequence,
    readonly otherwise: Sequence,
  ) {}
}

export interface SwitchShape {
  readonly kind: "switch";
  readonly selector: Block;
  /** One for each successor, so the default is first. Each ends at the exit, or falls into another. */
  readonly arms: readonly Sequence[];
}

export interface LoopShape {
  readonly kind: "loop";
  readonly form: "while" | "do-while" | "for";
  /** The block that decides to go round again. Null if the loop is left only from its middle. */
  readonly test: Block | null;
  /** The other elements, as sequences in reverse post-order: one, unless the loop has breaks. */
  readonly body: readonly Sequence[];
  /** The counter of a `for`. */
  readonly counter: Induction | undefined;
}

/** The root, or a region of none of the other kinds. */
export interface PlainShape {
  readonly kind: "function" | "unstructured";
  /** Its elements, as sequences in reverse post-order. */
  readonly body: readonly Sequence[];
}

export type RegionShape = IfShape | SwitchShape | LoopShape | PlainShape;

export function regionShapeOf(region: Region): RegionShape {
  const graph = new ElementGraph(region);
  if (region.exit === null) return { kind: "function", body: graph.sequences() };
  if (graph.sourcesOf(region.entry).length > 0) return loopShape(graph);
  const head = graph.at(region.entry);
  const op = head instanceof Region ? undefined : head.terminator.op;
  const shape = op === Op.Branch ? ifShape(graph) : op === Op.Switch ? switchShape(graph) : undefined;
  return shape ?? { kind: "unstructured", body: graph.sequences() };
}

class ElementGraph {
  readonly #byEntry = new Map<Block, RegionElement>();
  readonly #sources = new Map<Block, RegionElement[]>();

  constructor(readonly region: Region) {
    for (const element of [...region.ownBlocks, ...region.children]) {
      this.#byEntry.set(entryOf(element), element);
      for (const target of targetsOf(element)) {
        const sources = this.#sources.get(target) ?? [];
        this.#sources.set(target, sources);
        sources.push(element);
      }
    }
  }

  get size(): number {
    return this.#byEntry.size;
  }

  at(entry: Block): RegionElement {
    return this.#byEntry.get(entry) as RegionElement;
  }

  sourcesOf(block: Block): readonly RegionElement[] {
    return this.#sources.get(block) ?? [];
  }

  /** The element that always, and only, follows this one. */
  after(element: RegionElement): RegionElement | undefined {
    const targets = targetsOf(element);
    const isLink =
      targets.length === 1 && targets[0] !== this.region.entry && this.sourcesOf(targets[0]).length === 1;
    return isLink ? this.#byEntry.get(targets[0]) : undefined;
  }

  /** Empty from the exit. */
  sequenceFrom(start: Block): RegionElement[] {
    const sequence: RegionElement[] = [];
    for (let element = this.#byEntry.get(start); element !== undefined; element = this.after(element))
      sequence.push(element);
    return sequence;
  }

  /** All elements but one, as maximal sequences. */
  sequences(omitted: Block | null = null): Sequence[] {
    const sequences: RegionElement[][] = [];
    for (const element of this.#order()) {
      if (element === omitted) continue;
      const last = sequences.at(-1);
      if (last && this.after(last[last.length - 1]) === element) last.push(element);
      else sequences.push([element]);
    }
    return sequences;
  }

  /** A reverse post-order, with the first of two free successors first. */
  #order(): RegionElement[] {
    const order: RegionElement[] = [];
    const seen = new Set<Block>();
    const pending = [{ block: this.region.entry, isDone: false }];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      const element = this.#byEntry.get(next.block);
      if (element === undefined) continue;
      if (next.isDone) order.push(element);
      if (seen.has(next.block)) continue;
      seen.add(next.block);
      pending.push({ block: next.block, isDone: true });
      for (const block of targetsOf(element)) pending.push({ block, isDone: false });
    }
    return order.reverse();
  }
}

/** Whether the sequence is empty, or goes on only to a block that is allowed. */
function endsAt(sequence: Sequence, isAllowed: (target: Block) => boolean): boolean {
  const last = sequence.at(-1);
  return last === undefined || (targetsOf(last).length === 1 && isAllowed(targetsOf(last)[0]));
}

function ifShape(graph: ElementGraph): IfShape | undefined {
  const { entry, exit } = graph.region;
  const condition = new Set<RegionElement>([entry]);
  const open = new Set(entry.successors);
  // A block is part of the condition if it only branches on, and is reached from nothing else.
  for (const block of open) {
    const isTest = graph.at(block) === block && block.terminator.op === Op.Branch;
    if (!isTest || !graph.sourcesOf(block).every((source) => condition.has(source))) continue;
    condition.add(block);
    open.delete(block);
    for (const target of block.successors) {
      open.delete(target);
      open.add(target);
    }
  }
  const blocks = [...condition].map(entryOf);
  const [then, otherwise] = blocks[blocks.length - 1].successors.map((target) => graph.sequenceFrom(target));
  const isWhole = open.size === 2 && blocks.length + then.length + otherwise.length === graph.size;
  const isExit = (target: Block) => target === exit;
  return isWhole && endsAt(then, isExit) && endsAt(otherwise, isExit)
    ? new IfShape(blocks, then, otherwise)
    : undefined;
}

function switchShape(graph: ElementGraph): SwitchShape | undefined {
  const { entry, exit } = graph.region;
  const arms = entry.successors.map((target) => graph.sequenceFrom(target));
  const starts = new Set(entry.successors);
  const isWhole = arms.reduce((count, arm) => count + arm.length, 1) === graph.size;
  const joins = arms.every((arm) => endsAt(arm, (target) => target === exit || starts.has(target)));
  return isWhole && joins ? { kind: "switch", selector: entry, arms } : undefined;
}

function loopShape(graph: ElementGraph): LoopShape {
  const { entry, exit } = graph.region;
  const isTest = (element: RegionElement): element is Block =>
    !(element instanceof Region) &&
    element.terminator.op === Op.Branch &&
    element.successors.includes(exit as Block);
  const head = graph.at(entry);
  const latches = graph.sourcesOf(entry);
  const bottom = latches.length === 1 ? latches.find(isTest) : undefined;
  const test = bottom ?? (isTest(head) ? head : null);
  const counter = test === null || bottom ? undefined : counterOf(test);
  const body = graph.sequences(test);
  return { kind: "loop", form: bottom ? "do-while" : counter ? "for" : "while", test, body, counter };
}

function counterOf(header: Block): Induction | undefined {
  const [condition] = header.terminator.operands;
  if (!isComparison(condition.op)) return undefined;
  for (const operand of condition.operands) {
    const compared = operand.op === Op.ZExt || operand.op === Op.SExt ? operand.operands[0] : operand;
    const counter = compared.op === Op.Phi && compared.block === header ? inductionOf(compared) : undefined;
    if (counter) return counter;
  }
  return undefined;
}
