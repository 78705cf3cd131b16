// Tells a result from what a function that returns nothing leaves behind. `jmp printf` ends both kinds of function,
// and only what the rest of the program does with the result of `printf` says which is likelier.
import type { CallGraph } from "./call-graph.ts";
import { Contract, type ScannedCode } from "./contract.ts";
import { FRESH, type ValueOrigins } from "./origins.ts";
import { resultVotes } from "./peers.ts";
import { isOpaque } from "./unseen.ts";
import { Kind, type ValueId } from "./value-graph.ts";

/** A result is taken for a mere status, which no wrapper hands on, if this many calls drop it for each that uses it. */
const DROPS_PER_USE = 3;

/** How many calls, other than tail calls, use the integer result, and how many do not. */
interface Reception {
  used: number;
  dropped: number;
}

/** Says of each function whether the value in its integer result register looks meant for its callers. */
export class ResultWorth {
  private readonly receptions = new Map<Contract, Reception>();
  /** Above zero where its peers return something, and below where they do not. */
  private readonly votes = new Map<Contract, number>();
  private readonly meant = new Set<Contract>();

  constructor(
    private readonly program: CallGraph,
    private readonly origins: ValueOrigins,
  ) {
    const { graph, sites } = program;
    for (let value = 0; value < graph.count; value++) {
      if (graph.kinds[value] !== Kind.result || graph.firsts[value] !== 0) continue;
      const { callee, call } = sites[graph.seconds[value]];
      if (!call.isTail) this.receptionOf(callee)[graph.demands[value] > 0 ? "used" : "dropped"]++;
    }
    for (const { members, models } of program.peers) {
      const { giving, silent } = resultVotes(origins, members);
      // A call through the pointer may drop a result, but a declared type has the last word.
      const stated = models.filter((model) => !(model instanceof Contract));
      const isRead = models.some(({ results }) => results[0] > 0);
      const vote = isRead ? members.length : stated.length > 0 ? -members.length : giving - silent;
      for (const member of members) this.votes.set(member, (this.votes.get(member) ?? 0) + vote);
    }
    for (const contract of program.functions)
      if (contract.code !== undefined && this.judge(contract, contract.code)) this.meant.add(contract);
  }

  isMeant(contract: Contract): boolean {
    return this.meant.has(contract);
  }

  /** Whether its callers in sight take no result from it, or its peers give none. */
  isDropped(contract: Contract): boolean {
    return this.receptionOf(contract).dropped > 0 || (this.votes.get(contract) ?? 0) < 0;
  }

  private receptionOf(contract: Contract): Reception {
    const reception = this.receptions.get(contract) ?? { used: 0, dropped: 0 };
    this.receptions.set(contract, reception);
    return reception;
  }

  private judge(contract: Contract, code: ScannedCode): boolean {
    const { exits } = code;
    const { graph } = this.program;
    const { used, dropped } = this.receptionOf(contract);
    if (contract.declared !== undefined) return contract.declared.results[0] > 0;
    if (used > 0 || this.origins.flags[exits[0]] & FRESH) return true;
    if (!(contract.offered & 1)) return false;
    const vote = this.votes.get(contract) ?? 0;
    if (vote !== 0 || dropped > 0) return vote > 0;
    if (updatesInRegister(contract, code)) return true;
    const sources = graph.sources(exits[0]) ?? [];
    const isSpare = (source: ValueId) => this.matters(source) && graph.demands[source] === 0;
    const isResult = (source: ValueId) => this.matters(source) || this.isForwarded(source);
    return sources.some(isSpare) || (sources.length > 0 && sources.every(isResult));
  }

  /** Whether a value is a result that its callee means to give, and that is more than a status. */
  private matters(value: ValueId): boolean {
    const { graph, sites } = this.program;
    if (graph.kinds[value] !== Kind.result) return false;
    const { callee } = sites[graph.seconds[value]];
    const { used, dropped } = this.receptionOf(callee);
    const isStatus = dropped > DROPS_PER_USE * Math.max(used, 1);
    if (callee.code === undefined) return !isStatus && (used > 0 || (callee.intended & 1) !== 0);
    return this.meant.has(callee) && !(isStatus && callee.named !== undefined);
  }

  /** Whether it comes from a tail call to code of which nothing is known. */
  private isForwarded(value: ValueId): boolean {
    const { graph, sites } = this.program;
    if (graph.kinds[value] !== Kind.result) return false;
    const { callee, call } = sites[graph.seconds[value]];
    return call.isTail && isOpaque(callee) && this.receptionOf(callee).dropped === 0;
  }
}

/**
 * Whether all that it does is to take a variable through a register, as `return ++count` does. A machine that can
 * compute in memory would do so if the value were of no further use.
 */
function updatesInRegister({ routine, slots }: Contract, { calls, frame }: ScannedCode): boolean {
  const body = routine?.body;
  if (body?.starts.length !== 1 || calls.length > 0 || slots.convention.linkRegister !== undefined)
    return false;
  return frame.writesBack || new Set(body.references).size < body.references.length;
}
