// The places in a function that an indirect jump could go to.

import type { MachineInstruction } from "../../machine/architecture.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import { lastIndexAtMost } from "../../support/search.ts";
import type { CodeMap } from "./code-map.ts";
import type { Trace } from "./trace.ts";

const MAX_LOOK_AHEAD = 64;
/** How far past a jump its labels are looked for, where nothing says where the function ends. */
const MAX_BLIND_SURVEY = 1 << 16;

/** What decoding a function's bytes from first to last shows, before its control flow is known. */
interface Survey extends AddressRange {
  readonly instructionStarts: Set<Address>;
  /** Sorted. A table of unknown length ends where something else is referred to. */
  readonly references: Float64Array;
}

export class Labels {
  private readonly code: CodeMap;
  private readonly surveys: Survey[] = [];

  constructor(private readonly trace: Trace) {
    this.code = trace.code;
  }

  /** Most indirect jumps are tail calls, and this spares them the survey. */
  mayExist(jump: Address, depth: number): boolean {
    const { code, trace } = this;
    if (depth !== 0) return true;
    const extent = code.extentAt(jump);
    const [start, end] = [extent?.start ?? trace.routine.entry, code.limitAfter(jump)];
    const taken = trace.references.filter((address) => address > start && address < end);
    if (extent === undefined) return taken.some((label) => this.leadsBack(label));
    return taken.length > 0 || code.pointees[lastIndexAtMost(code.pointees, end - 1)] > start;
  }

  /** The instructions of the function whose address is taken, by data or by its own code. */
  around(jump: Address): Address[] {
    const { pointees } = this.code;
    const areas = [jump, ...this.trace.extents.filter((each) => each.isPart).map(({ start }) => start)];
    return areas.flatMap((area) => {
      const { start, end, instructionStarts, references } = this.survey(area);
      const within = (sorted: Float64Array) =>
        sorted.subarray(lastIndexAtMost(sorted, start - 1) + 1, lastIndexAtMost(sorted, end - 1) + 1);
      const isLabel = (label: Address) => instructionStarts.has(label) && !this.code.routines.has(label);
      if (this.code.extentAt(area) !== undefined)
        return [...within(references), ...within(pointees)].filter(isLabel);
      // Without an extent, the area may run on into functions that are not yet known.
      const pointedTo = within(pointees).filter((label) => this.leadsBack(label));
      return [...this.trace.references, ...pointedTo].filter(isLabel);
    });
  }

  isLabel(target: Address, jump: Address): boolean {
    const { trace, code } = this;
    if (trace.tailCallee(target) !== undefined) return false;
    const extent = code.extentAt(target);
    const isOtherPart = extent !== undefined && (extent.isPart || trace.extents.includes(extent));
    return this.survey(isOtherPart ? target : jump).instructionStarts.has(target);
  }

  /** Whether the code at an address soon joins the function, pops its frame or jumps on indirectly. */
  leadsBack(start: Address): boolean {
    const { architecture } = this.code;
    const isOwn = (address: Address) =>
      address !== this.trace.routine.entry && this.trace.traced.addresses.has(address);
    if (isOwn(start)) return true;
    for (let [address, count, depth] = [start, 0, 0]; count < MAX_LOOK_AHEAD; count++) {
      const instruction = this.code.decode(address);
      if (instruction === undefined || !this.code.budget.spend()) return false;
      const { flow, destination, next } = instruction;
      if (flow === "indirect-jump") return architecture.slotOf(instruction) === undefined;
      depth = architecture.meaningOf(instruction).depthAfter(instruction, depth);
      if (depth < 0 || (depth > 0 && count === 0)) return depth < 0;
      if (flow === "return" || flow === "trap" || flow === "invalid") return false;
      if (flow === "branch" && isOwn(destination)) return true;
      address = flow === "jump" ? destination : next;
      if (this.code.routineAt(address) !== undefined) return false;
      if (isOwn(address)) return true;
    }
    return false;
  }

  survey(address: Address): Survey {
    const known = this.surveys.find(({ start, end }) => start <= address && address < end);
    if (known !== undefined) return known;
    const { code } = this;
    const { entry } = this.trace.routine;
    const end = Math.min(code.limitAfter(address), code.extentAt(address)?.end ?? address + MAX_BLIND_SURVEY);
    const start =
      code.extentAt(address)?.start ?? (entry <= address && code.limitAfter(entry) >= end ? entry : address);
    const instructionStarts = new Set<Address>();
    const references: Address[] = [];
    const sink = { refer: (_: MachineInstruction, referred: Address) => void references.push(referred) };
    for (let next = start; next < end; ) {
      const instruction = code.decode(next);
      if (instruction === undefined || !code.budget.spend()) break;
      instructionStarts.add(next);
      code.architecture.references(instruction, sink);
      next = instruction.next;
    }
    const survey = { start, end, instructionStarts, references: Float64Array.from(references).sort() };
    this.surveys.push(survey);
    return survey;
  }
}
