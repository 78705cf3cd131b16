/** Saves a `goto` by printing a few lines twice. This undoes the merging of tails that compilers do. */
import type { Statement } from "../../c/tree/nodes.ts";
import type { TryBlock } from "./flow-node.ts";
import type { Site } from "./nesting.ts";
import { isFree, type Surroundings } from "./placement.ts";

/** The most lines and calls in one copy. */
const MAX_LINES = 7;
const MAX_CALLS = 2;
/** The calls that all copies in a function may add: this many, and this share of its own. */
const SPARE_CALLS = 2;
const SPARE_CALL_SHARE = 0.15;

export class TailCopier {
  /** The `try` block that is being printed. A copy must not move a call into or out of one. */
  within: TryBlock | null = null;
  private spareCalls: number;
  private lines = 0;
  private calls = 0;

  /** `ownCalls` is the number of calls in the function. */
  constructor(ownCalls: number) {
    this.spareCalls = SPARE_CALLS + SPARE_CALL_SHARE * ownCalls;
  }

  /** Whether all but one of the edges to a join could be copies of what it dominates. */
  readonly isCheap = (join: Site): boolean => {
    this.lines = 0;
    this.calls = 0;
    const copies = join.predecessors.length - 1;
    return this.measure(join, (site) => !join.dominates(site)) && this.calls * copies <= this.spareCalls;
  };

  /** Gets to `target` without a `goto` or a copy, if that is possible. */
  jump(target: Site, around: Surroundings, out: Statement[]): boolean {
    if (target === around.next) return true;
    if (target === around.breakTo) out.push({ kind: "break" });
    else if (target === around.continueTo) out.push({ kind: "continue" });
    else return false;
    return true;
  }

  /** Prints the paths from `target` again, if they are short and all end without a `goto`. */
  copy(target: Site, around: Surroundings, out: Statement[]): boolean {
    this.lines = 0;
    this.calls = 0;
    if (!this.measure(target, (site) => isFree(site, around)) || this.calls > this.spareCalls) return false;
    this.spareCalls -= this.calls;
    this.print(target, around, out);
    return true;
  }

  private measure(site: Site, isEnd: (site: Site) => boolean): boolean {
    if (isEnd(site)) return true;
    const { node } = site;
    this.lines += Math.max(1, node.weight + (node.condition === undefined ? 0 : 1));
    if (this.lines > MAX_LINES || node.selection !== undefined || node.opens !== undefined) return false;
    if (node.within !== undefined && node.within !== this.within) return false;
    this.calls += node.calls;
    if (this.calls > MAX_CALLS) return false;
    return site.successors.every((successor) => this.measure(successor, isEnd));
  }

  private print(site: Site, around: Surroundings, out: Statement[]): Statement[] {
    if (this.jump(site, around, out)) return out;
    const { statements, condition, exitAddress: address } = site.node;
    for (const statement of statements) out.push({ ...statement });
    const [first, second] = site.successors;
    if (condition !== undefined) {
      const [body, otherwise] = [this.print(first, around, []), this.print(second, around, [])];
      out.push({ kind: "if", condition, body, otherwise, address });
    } else if (first !== undefined) this.print(first, around, out);
    return out;
  }
}
