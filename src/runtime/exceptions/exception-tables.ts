/** What a function's exception tables say of each call, with types by their names. */
import type { Image } from "../../binary/image.ts";
import { startOf } from "../../binary/memory.ts";
import type { CatchClause, UnwindCallSite, UnwindFrame } from "../../binary/tables.ts";
import { type DirectHandlers, isDirect } from "../../machine/direct-handlers.ts";
import type { Address } from "../../support/address.ts";
import { lastAtMost } from "../../support/search.ts";
import { caughtTypeName } from "./type-names.ts";

/** A `catch` that an exception from some call may reach. */
export interface Catch {
  /** What the landing pad is told, if this one is chosen. */
  readonly selector: number;
  /** As C++ spells it; `...` for anything. */
  readonly type: string;
}

export class ExceptionTables {
  private readonly sites = new Map<UnwindFrame, readonly UnwindCallSite[]>();

  constructor(
    private readonly image: Image,
    private readonly direct: DirectHandlers | undefined,
  ) {}

  /** In the order in which they are tried. Undefined for a landing pad that the tables do not explain. */
  catchesAt(call: Address): Catch[] | undefined {
    const named = (clause: CatchClause) => ({
      selector: clause.selector,
      type: caughtTypeName(this.image, clause),
    });
    const clauses = this.direct?.clausesAt(call) ?? this.siteAt(call)?.clauses;
    return this.direct || !clauses?.some(isDirect) ? clauses?.map(named) : undefined;
  }

  /** The functions that an exception from a call runs, where those are not in a landing pad. */
  cleanupsAt(call: Address): readonly Address[] {
    return this.siteAt(call)?.cleanups ?? [];
  }

  /** Compilers list no call that they know not to throw, unless it lies between two that may. */
  mayThrowAt(call: Address): boolean {
    return this.siteAt(call) !== undefined || this.image.frameAt(call)?.lsda === undefined;
  }

  private siteAt(call: Address): UnwindCallSite | undefined {
    const frame = this.image.frameAt(call);
    if (frame?.lsda === undefined) return undefined;
    const sites = this.sites.get(frame) ?? this.image.callSites(frame);
    this.sites.set(frame, sites);
    const site = sites[lastAtMost(sites, call, startOf)];
    return site !== undefined && call < site.end ? site : undefined;
  }
}
