// A function's machine code in blocks, rebuilt from the model's facts and the bytes, for people to read.
import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import { type Callee, FunctionFacts } from "../../machine/facts.ts";
import type { Program } from "../../machine/program.ts";
import type { MachineInstruction, ReferenceSink, Target } from "../../machine/target.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { type Referent, referentAt, referentThrough } from "./referents.ts";

export interface ListedCall {
  /** Undefined for a computed destination. */
  readonly callee: Callee | undefined;
  readonly isTail: boolean;
  readonly neverReturns: boolean;
}

export interface ListedReference {
  readonly referent: Referent;
  readonly access: "Address" | "Read" | "Write";
}

export interface ListedEdge {
  readonly target: Address;
  readonly kind: "FallThrough" | "Jump" | "Branch" | "Case" | "Exception";
}

export class Line {
  readonly calls: ListedCall[] = [];
  readonly references: ListedReference[] = [];
  /** Where control can go within the function. */
  readonly edges: ListedEdge[] = [];

  constructor(
    readonly instruction: MachineInstruction,
    /** False for code that only follows a call which never returns. */
    readonly canRun: boolean,
  ) {}
}

export class CodeReader implements ReferenceSink {
  readonly target: Target;
  private line: Line | undefined = undefined;

  constructor(private readonly program: Program) {
    this.target = program.platform.architecture.newTarget(program.image);
  }

  /** The function's instructions, in address order. */
  lines(fn: ModelFunction): Line[] {
    const facts = new FunctionFacts(fn);
    const lines = new Map<Address, Line>();
    const walk = (start: Address, canRun: boolean) => {
      const pending = [start];
      for (let address = pending.pop(); address !== undefined; address = pending.pop()) {
        const isNew = !lines.has(address) && facts.rangeEnd(address) !== undefined;
        const instruction = isNew ? this.target.decode(address) : undefined;
        if (instruction === undefined) continue;
        const line = this.read(facts, instruction, canRun);
        lines.set(address, line);
        for (const { target } of line.edges.toReversed()) pending.push(target);
      }
    };
    walk(facts.entry, true);
    for (const { start, size } of fn.codeRanges) {
      for (let address = fromMetaAddress(start), end = address + size; address < end; ) {
        const instruction = lines.get(address)?.instruction ?? this.target.decode(address);
        if (instruction === undefined) break;
        if (!lines.has(address) && !this.target.isPadding(instruction)) walk(address, false);
        address = instruction.next;
      }
    }
    return [...lines.values()].sort((left, right) => left.instruction.address - right.instruction.address);
  }

  /** The instructions that can run, in blocks. */
  blocks(fn: ModelFunction): Line[][] {
    const lines = this.lines(fn).filter((line) => line.canRun);
    const leaders = leadersOf(lines).add(fromMetaAddress(fn.entry));
    const blocks: Line[][] = [];
    let previous: Line | undefined;
    for (const line of lines) {
      const { address } = line.instruction;
      const continues =
        previous?.edges.length === 1 && previous.edges[0].target === address && !leaders.has(address);
      if (continues && previous?.instruction.flow !== "branch") blocks[blocks.length - 1].push(line);
      else blocks.push([line]);
      previous = line;
    }
    return blocks;
  }

  refer(_instruction: MachineInstruction, address: Address, size: number, isWrite: boolean): void {
    const { program, line } = this;
    const pointee = size > 0 && !isWrite ? referentThrough(program, address) : undefined;
    const referent = pointee ?? referentAt(program, address);
    const access = pointee !== undefined || size === 0 ? "Address" : isWrite ? "Write" : "Read";
    if (referent !== undefined) line?.references.push({ referent, access });
  }

  private read(facts: FunctionFacts, instruction: MachineInstruction, canRun: boolean): Line {
    const { program, target } = this;
    const { flow, address, next, destination } = instruction;
    const line = new Line(instruction, canRun);
    const addCall = (callee: Callee | undefined, isTail: boolean) =>
      line.calls.push({ callee, isTail, neverReturns: facts.call(address, callee).noReturn });
    const goTo = (to: Address, kind: ListedEdge["kind"]) => {
      if (facts.rangeEnd(to) !== undefined) line.edges.push({ target: to, kind });
      else if (program.calleeAt(to) !== undefined || kind === "Jump" || kind === "Branch")
        addCall(program.calleeAt(to), true);
    };
    const slot =
      flow === "indirect-call" || flow === "indirect-jump" ? target.slotOf(instruction) : undefined;
    const callee =
      flow === "call"
        ? program.calleeAt(destination)
        : slot === undefined
          ? undefined
          : program.calleeThrough(slot);
    this.line = line;
    if (callee === undefined) target.references(instruction, this);

    if (flow === "call" || flow === "indirect-call") {
      addCall(callee, false);
      if (!line.calls[0].neverReturns) goTo(next, "FallThrough");
      const handler = facts.handlerOf(address);
      if (handler !== undefined) goTo(handler, "Exception");
    } else if (flow === "indirect-jump") {
      const targets = facts.jumps.get(address)?.targets;
      if (targets === undefined) addCall(callee, true);
      for (const each of new Set(targets)) goTo(each, "Case");
    } else if (flow === "jump") goTo(destination, "Jump");
    else if (flow === "next" || flow === "branch") {
      goTo(next, "FallThrough");
      if (flow === "branch") goTo(destination, "Branch");
    }
    return line;
  }
}

/** The addresses that are reached other than from the line just before. */
export function leadersOf(lines: readonly Line[]): Set<Address> {
  const leaders = new Set<Address>();
  for (const [index, { edges }] of lines.entries())
    for (const { target, kind } of edges)
      if (kind !== "FallThrough" || lines[index + 1]?.instruction.address !== target) leaders.add(target);
  return leaders;
}
