// A function's machine code, with what each instruction calls and refers to, for people to read.
import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import {
  type Architecture,
  isCall,
  type MachineInstruction,
  type ReferenceSink,
} from "../../machine/architecture.ts";
import { type MachineCode, type MachineEdge, readCode } from "../../machine/blocks.ts";
import { DirectHandlers } from "../../machine/direct-handlers.ts";
import { type Callee, FunctionFacts } from "../../machine/facts.ts";
import type { Program } from "../../machine/program.ts";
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

export class Line {
  readonly calls: ListedCall[] = [];
  readonly references: ListedReference[] = [];
  /** Where control can go within the function. */
  readonly edges: MachineEdge[] = [];

  constructor(
    readonly instruction: MachineInstruction,
    /** False for code that only follows a call which never returns. */
    readonly canRun: boolean,
  ) {}
}

export class CodeReader implements ReferenceSink {
  readonly architecture: Architecture;
  private line: Line | undefined = undefined;

  constructor(private readonly program: Program) {
    this.architecture = program.platform.architecture;
  }

  /** The function's instructions, in address order. */
  lines(fn: ModelFunction): Line[] {
    const { architecture } = this;
    const code = readCode(this.program, new FunctionFacts(fn));
    for (const target of DirectHandlers.of(this.program, fn)?.targets ?? [])
      if (code.facts.rangeEnd(target) !== undefined) code.explore(target);
    const runningCount = code.instructions.size;
    for (const { start, size } of fn.codeRanges) {
      for (let address = fromMetaAddress(start), end = address + size; address < end; ) {
        const known = code.instructions.get(address);
        const instruction = known ?? architecture.decode(address);
        if (instruction === undefined) break;
        if (known === undefined && !architecture.isPadding(instruction)) code.explore(address);
        address = instruction.next;
      }
    }
    return Array.from(code.instructions.values(), (each, index) =>
      this.read(code, each, index < runningCount),
    ).sort((left, right) => left.instruction.address - right.instruction.address);
  }

  /** The instructions that can run, in blocks, in address order. */
  blocks(fn: ModelFunction): Line[][] {
    const code = readCode(this.program, new FunctionFacts(fn));
    return code.blocks
      .filter(({ kind }) => kind === "code")
      .sort((left, right) => left.address - right.address)
      .map(({ instructions }) => instructions.map((each) => this.read(code, each, true)));
  }

  refer(_instruction: MachineInstruction, address: Address, size: number, isWrite: boolean): void {
    const { program, line } = this;
    const pointee = size > 0 && !isWrite ? referentThrough(program, address) : undefined;
    const referent = pointee ?? referentAt(program, address);
    const access = pointee !== undefined || size === 0 ? "Address" : isWrite ? "Write" : "Read";
    if (referent !== undefined) line?.references.push({ referent, access });
  }

  private read(code: MachineCode, instruction: MachineInstruction, canRun: boolean): Line {
    const { facts } = code;
    const { flow, address } = instruction;
    const line = new Line(instruction, canRun);
    const addCall = (callee: Callee | undefined, isTail: boolean) =>
      line.calls.push({ callee, isTail, neverReturns: facts.call(address, callee).noReturn });
    if (isCall(instruction) || (flow === "indirect-jump" && !facts.jumps.has(address)))
      addCall(code.callFacts(instruction).callee, flow === "indirect-jump");
    this.line = line;
    if (line.calls[0]?.callee === undefined) this.architecture.references(instruction, this);

    const edges = code.edgesFrom(instruction);
    for (const edge of flow === "branch" ? edges.reverse() : edges) {
      if (facts.rangeEnd(edge.target) !== undefined) line.edges.push(edge);
      else {
        const callee = this.program.calleeAt(edge.target);
        if (callee !== undefined || edge.kind === "Jump" || edge.kind === "Branch") addCall(callee, true);
      }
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
