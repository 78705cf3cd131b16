// On Windows the runtime picks the handler, and enters it with no landing pad between. A C++ handler there is a
// funclet, which works on its parent's frame and returns where the parent goes on. It is lifted as part of the parent.
import type { Function as ModelFunction } from "../../generated/typescript/model.ts";
import { startOf } from "../binary/memory.ts";
import type { CatchClause, Funclet, UnwindCallSite, UnwindFrame } from "../binary/tables.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import type { AddressIndex } from "./address-index.ts";

/** A clause that says where its handler starts. */
export type DirectClause = CatchClause & { readonly handler: Address };

export const isDirect = (clause: CatchClause): clause is DirectClause => clause.handler !== undefined;

export class DirectHandlers {
  /** The funclets. */
  readonly parts: ModelFunction[] = [];
  /** Those of the function and of its funclets, by address. */
  readonly sites: UnwindCallSite[] = [];
  private readonly clauses = new Map<Address, DirectClause>();
  private readonly funclets = new Map<UnwindFrame, DirectClause>();

  private constructor(private readonly index: AddressIndex) {}

  /** Undefined if it has none, or if the model lacks some of their code. So it is for a funclet by itself. */
  static of(index: AddressIndex, entity: ModelFunction): DirectHandlers | undefined {
    const frame = index.image.frameAt(fromMetaAddress(entity.entry));
    if (frame?.lsda === undefined || index.image.format === "ELF" || index.image.format === "Mach-O")
      return undefined;
    const handlers = new DirectHandlers(index);
    if (!handlers.add(frame, []) || handlers.clauses.size === 0) return undefined;
    handlers.sites.sort((a, b) => a.start - b.start);
    const ranges = [entity, ...handlers.parts].flatMap(({ codeRanges }) => [...codeRanges]);
    const isKnown = (address: Address) =>
      ranges.some(
        ({ start, size }) => address >= fromMetaAddress(start) && address < fromMetaAddress(start) + size,
      );
    return handlers.targets.every(isKnown) ? handlers : undefined;
  }

  /** All that the runtime may enter: the handlers, and where code goes on after them. */
  get targets(): Address[] {
    return [...this.clauses.values()].flatMap(({ handler, funclet }) => [
      handler,
      ...(funclet?.continuations ?? []),
    ]);
  }

  /** In the order in which they are tried. */
  clausesAt(call: Address): DirectClause[] {
    const site = this.sites[lastAtMost(this.sites, call, startOf)];
    return site !== undefined && call < site.end ? site.clauses.filter(isDirect) : [];
  }

  startingAt(address: Address): DirectClause | undefined {
    return this.clauses.get(address);
  }

  funcletHolding(address: Address): (DirectClause & { readonly funclet: Funclet }) | undefined {
    const frame = this.index.image.frameAt(address);
    const clause = frame && this.funclets.get(frame);
    return clause?.funclet && { ...clause, funclet: clause.funclet };
  }

  /** Returns whether the model has all the funclets that a frame leads to. */
  private add(frame: UnwindFrame, outer: readonly CatchClause[]): boolean {
    const { image } = this.index;
    const own = image.callSites(frame);
    const whole: UnwindCallSite = { start: frame.start, end: frame.end, landingPad: undefined, clauses: [] };
    for (const site of own.length > 0 ? own : [whole]) {
      this.sites.push({ ...site, clauses: [...site.clauses, ...outer] });
      for (const clause of site.clauses.filter(isDirect)) {
        if (this.clauses.has(clause.handler)) continue;
        this.clauses.set(clause.handler, clause);
        if (clause.funclet === undefined) continue;
        const [part, partFrame] = [this.index.functionAt(clause.handler), image.frameAt(clause.handler)];
        if (part === undefined || part.failure || partFrame === undefined || partFrame === frame)
          return false;
        this.parts.push(part);
        this.funclets.set(partFrame, clause);
        if (!this.add(partFrame, [...clause.funclet.outer, ...outer])) return false;
      }
    }
    return true;
  }
}
