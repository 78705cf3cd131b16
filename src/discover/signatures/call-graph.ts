// The whole program as signature inference sees it: contracts, the calls between them, and their values.

import type { CallingConvention } from "../../abi/calling-convention.ts";
import { alternativesTo } from "../../abi/conventions.ts";
import { RegisterSet } from "../../abi/register-set.ts";
import type { Architecture } from "../../machine/architecture.ts";
import type { ResolvingDecoder } from "../../machine/resolving-decoder.ts";
import type { CodeMap } from "../flow/code-map.ts";
import type { Routine, TracedCall } from "../flow/routine.ts";
import type { SymbolReadings } from "../symbol-readings.ts";
import { Contract, type Passing, type PeerGroup, type SignatureSite } from "./contract.ts";
import { Slots } from "./slots.ts";
import { ValueGraph, type ValueId } from "./value-graph.ts";

/** What a prototype says of a function, if it is read in one convention. */
export interface Declaration {
  /** Absent if the code alone must tell. */
  readonly passing: Passing | undefined;
  readonly isVariadic: boolean;
  readonly isFromCompiler: boolean;
  readonly isDisputed: boolean;
}

/** What is known before the code is read. */
export interface Declarations {
  /** That of a function, an import, or a call to an unknown destination, if it is settled. */
  conventionOf(subject: Routine | TracedCall, caller?: Routine): CallingConvention | undefined;
  /** Whether some prototype, if only that of a pointer, is stated to have a convention. */
  mentions(convention: CallingConvention): boolean;
  of(routine: Routine, slots: Slots): Declaration | undefined;
  /** What the C++ symbol of a function with no prototype says. */
  symbolOf(routine: Routine, slots: Slots): SymbolReadings | undefined;
  /** What passes to the function that an argument slot is declared to point to. */
  callbackOf(routine: Routine, slots: Slots, slot: number): Passing | undefined;
}

export class CallGraph {
  readonly architecture: Architecture;
  readonly decoder: ResolvingDecoder;
  /** The conventions that the code may use. The first, which is the `usual` one, is the platform's. */
  readonly conventions: readonly Slots[];
  readonly usual: Slots;
  readonly wordSize: number;
  /** The registers whose values are followed exactly, as they may pass to or from a call. */
  readonly passable: RegisterSet;
  /** The registers that some conventions keep, and the usual one does not. */
  readonly keptByOthers: RegisterSet;
  /** What turns out to be in another convention than the one that it was scanned in. */
  readonly foundConventions = new Map<Routine | TracedCall, CallingConvention>();
  readonly graph = new ValueGraph();
  /** The binary's own functions come first, callees before their callers as far as recursion allows. */
  readonly contracts: Contract[] = [];
  readonly functions: readonly Contract[];
  readonly sites: SignatureSite[] = [];
  readonly peers: PeerGroup[] = [];
  /** Values that may be needed, with no firm evidence that they are. */
  readonly doubtful: ValueId[] = [];
  private readonly byRoutine = new Map<Routine, Contract>();
  private scratch = new Int32Array(0);

  constructor(
    readonly code: CodeMap,
    readonly declarations: Declarations,
  ) {
    this.architecture = code.architecture;
    this.decoder = code.decoder;
    const { convention } = code;
    this.conventions = [convention, ...alternativesTo(convention)].map((each) => new Slots(each));
    this.usual = this.conventions[0];
    this.wordSize = convention.wordSize;
    this.passable = RegisterSet.of(
      ...this.conventions.flatMap((each) => [...each.arguments, ...each.results]),
    );
    // Compilers for AArch64 compute in the higher vector registers, and copy all 16 bytes whatever the size.
    if (convention.hasHomogeneousResults) this.passable = this.passable.union(convention.vectors);
    this.keptByOthers = convention.callerSaved.difference(
      this.conventions.reduce((all, each) => all.intersection(each.convention.callerSaved), RegisterSet.ALL),
    );
    this.functions = calleesFirst(code).map((routine) => this.contractOf(routine));
    for (const routine of code.imports.values()) this.contractOf(routine);
    this.findClobbers();
  }

  contractOf(routine: Routine): Contract {
    let contract = this.byRoutine.get(routine);
    if (contract === undefined) {
      contract = this.addContractIn(this.declarations.conventionOf(routine), routine);
      this.byRoutine.set(routine, contract);
    }
    return contract;
  }

  addContract(slots: Slots, routine?: Routine): Contract {
    const contract = new Contract(slots, routine);
    contract.clobbered = slots.convention.callerSaved;
    this.contracts.push(contract);
    return contract;
  }

  /** Each call to an unknown destination, or through a dispatcher, has a contract of its own. */
  calleeOf(call: TracedCall, caller: Contract): Contract {
    if (call.callee?.isDispatcher === false) return this.contractOf(call.callee);
    return this.addContractIn(this.declarations.conventionOf(call, caller.routine));
  }

  /** Returns the site's index. */
  addSite(site: SignatureSite): number {
    site.callee.sites.push(site);
    return this.sites.push(site) - 1;
  }

  /** Gives a call through a register to the function that the register always holds, if there is one. */
  resolve(site: SignatureSite): void {
    const { graph, code } = this;
    const callees = graph.sources(site.destination)?.map((source) => {
      const [address, place] = [graph.numberIn(source), graph.placeOf(source)];
      if (address !== undefined) return code.routineAt(address);
      return place === undefined ? undefined : code.calleeThrough(place, false);
    });
    const callee = callees?.[0];
    if (callee === undefined || callee.isDispatcher || callees?.some((other) => other !== callee)) return;
    const contract = this.contractOf(callee);
    if (contract.slots !== site.callee.slots) {
      this.foundConventions.set(site.call, contract.slots.convention);
      return;
    }
    contract.floatStackResults = Math.max(contract.floatStackResults, site.callee.floatStackResults);
    site.callee.sites.length = 0;
    site.callee = contract;
    contract.sites.push(site);
  }

  argumentAt(site: SignatureSite, slot: number): ValueId {
    return this.graph.operands[site.firstOperand + slot];
  }

  vectorCountAt(site: SignatureSite): ValueId {
    return this.argumentAt(site, site.callee.slots.arguments.length);
  }

  /** Working memory, of unspecified content, that lasts until the next request. */
  scratchRegisters(length: number): Int32Array {
    if (this.scratch.length < length) this.scratch = new Int32Array(2 * length);
    return this.scratch;
  }

  private addContractIn(convention: CallingConvention | undefined, routine?: Routine): Contract {
    const slots = this.conventions.find((each) => each.convention === convention);
    const contract = this.addContract(slots ?? this.usual, routine);
    contract.isConventionStated = convention !== undefined;
    return contract;
  }

  /** gcc keeps values across a call in any register that neither the callee nor its own callees write. */
  private findClobbers(): void {
    const callers = new Map<Contract, Contract[]>();
    for (const contract of this.functions) {
      const body = contract.routine?.body;
      const { callerSaved } = contract.slots.convention;
      // Go's compiler keeps nothing in a register across a call, and a result may be an argument left in place.
      const isCompiledGo =
        this.code.image.go?.functionContaining(contract.routine?.entry ?? 0)?.isAssembly === false;
      contract.clobbered =
        body === undefined || body.failure || isCompiledGo
          ? callerSaved
          : body.writes.intersection(callerSaved);
      for (const call of body?.calls ?? []) {
        const { callee, isDirect, continues } = call;
        if (!continues || callee?.neverReturns) continue;
        if (callee === undefined || !isDirect) {
          const called =
            this.declarations.conventionOf(callee ?? call, contract.routine) ?? this.usual.convention;
          contract.clobbered = contract.clobbered.union(called.callerSaved.intersection(callerSaved));
        } else if (!callerSaved.isSubsetOf(contract.clobbered)) {
          const called = this.contractOf(callee);
          if (callers.get(called)?.push(contract) === undefined) callers.set(called, [contract]);
        }
      }
    }
    const kept = ({ routine }: Contract) =>
      routine?.keepsRegisters ? RegisterSet.ALL : (routine?.body?.saves ?? RegisterSet.NONE);
    for (const contract of this.contracts) contract.clobbered = contract.clobbered.difference(kept(contract));
    const work = [...callers.keys()];
    for (let callee = work.pop(); callee !== undefined; callee = work.pop()) {
      for (const caller of callers.get(callee) ?? []) {
        const inherited = callee.clobbered
          .intersection(caller.slots.convention.callerSaved)
          .difference(kept(caller));
        if (inherited.isSubsetOf(caller.clobbered)) continue;
        caller.clobbered = caller.clobbered.union(inherited);
        work.push(caller);
      }
    }
  }
}

function calleesFirst(code: CodeMap): Routine[] {
  const order: Routine[] = [];
  const seen = new Set<Routine>();
  const path: { routine: Routine; nextCall: number }[] = [];
  const visit = (routine: Routine | undefined) => {
    if (routine?.body === undefined || seen.has(routine)) return;
    seen.add(routine);
    path.push({ routine, nextCall: 0 });
  };
  for (const entry of code.entries) {
    visit(code.routines.get(entry));
    for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
      const call = top.routine.body?.calls[top.nextCall++];
      if (call !== undefined) visit(call.callee);
      else {
        order.push(top.routine);
        path.pop();
      }
    }
  }
  return order;
}
