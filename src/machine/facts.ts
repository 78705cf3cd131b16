// What the model knows of one function's machine code, in the form in which a lifter asks for it.
import type {
  CallSite,
  DynamicFunction,
  JumpTable,
  MachineSignature,
  Function as ModelFunction,
} from "../../generated/typescript/model.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import type { DirectHandlers } from "./direct-handlers.ts";

/** A function that code can call by its address. */
export type Callee =
  | { readonly kind: "function"; readonly entry: Address; readonly entity: ModelFunction }
  | { readonly kind: "import"; readonly entity: DynamicFunction };

export interface CallFacts {
  readonly callee: Callee | undefined;
  readonly signature: MachineSignature | undefined;
  readonly noReturn: boolean;
  readonly returnsTwice: boolean;
}

export interface IndirectJump {
  readonly targets: readonly Address[];
  /** The same for all the jumps that choose among the same targets in the same way. */
  readonly group: string;
  /** Undefined where the jump's value must be compared with each target. */
  readonly table:
    | { readonly address: Address; readonly entrySize: number; readonly load: Address }
    | undefined;
}

interface Range {
  readonly start: Address;
  readonly end: Address;
}

const NOWHERE: readonly Address[] = [];

export class FunctionFacts {
  readonly entry: Address;
  readonly jumps = new Map<Address, IndirectJump>();
  private readonly ranges: Range[] = [];
  private readonly guarded: (Range & { readonly handler: Address })[] = [];
  private readonly callSites = new Map<Address, CallSite>();

  /** With `handlers`, the function's funclets count as its own code. */
  constructor(
    readonly entity: ModelFunction,
    readonly handlers?: DirectHandlers,
  ) {
    this.entry = fromMetaAddress(entity.entry);
    for (const part of [entity, ...(handlers?.parts ?? [])]) this.add(part);
    if (handlers) for (const list of [this.ranges, this.guarded]) list.sort((a, b) => a.start - b.start);
  }

  private add(entity: ModelFunction): void {
    for (const range of entity.codeRanges) this.ranges.push(rangeOf(range));
    for (const pad of entity.landingPads)
      this.guarded.push({ ...rangeOf(pad), handler: fromMetaAddress(pad.handler) });
    for (const site of entity.callSites) this.callSites.set(fromMetaAddress(site.address), site);
    const targetLists = new Map<JumpTable, Address[]>();
    for (const jump of entity.jumpTables) {
      const owner = (jump.sameAs && entity.jumpTables.get(jump.sameAs)) || jump;
      const targets = targetLists.get(owner) ?? owner.targets.map(fromMetaAddress);
      targetLists.set(owner, targets);
      const table =
        jump.table && jump.load && jump.entrySize > 0
          ? {
              address: fromMetaAddress(jump.table),
              entrySize: jump.entrySize,
              load: fromMetaAddress(jump.load),
            }
          : undefined;
      const group = `${owner.address} ${table?.address}`;
      this.jumps.set(fromMetaAddress(jump.address), { targets, group, table });
    }
  }

  /** The end of the code range that holds an address; undefined if it is not this function's. */
  rangeEnd(address: Address): Address | undefined {
    return containing(this.ranges, address)?.end;
  }

  /** Where an exception from the call at an address lands: one pad, or each handler in turn. */
  handlersOf(address: Address): readonly Address[] {
    if (this.handlers) return this.handlers.clausesAt(address).map(({ handler }) => handler);
    const pad = containing(this.guarded, address);
    return pad === undefined ? NOWHERE : [pad.handler];
  }

  /** What is known of the call or tail call at an address. */
  call(address: Address, callee: Callee | undefined): CallFacts {
    const site = this.callSites.get(address);
    const own = site?.attributes;
    const inherited = callee?.entity.attributes;
    return {
      callee,
      signature: site !== undefined && !isBlank(site.signature) ? site.signature : callee?.entity.signature,
      noReturn: own?.has("NoReturn") || inherited?.has("NoReturn") || false,
      returnsTwice: own?.has("ReturnsTwice") || inherited?.has("ReturnsTwice") || false,
    };
  }
}

function isBlank(signature: MachineSignature): boolean {
  const { arguments: args, results, cautiousArguments, cautiousResults, isVariadic } = signature;
  return (
    signature.abi === "Invalid" &&
    !isVariadic &&
    [args, results, cautiousArguments, cautiousResults].every(({ length }) => length === 0)
  );
}

function rangeOf({ start, size }: { start: string; size: number }): Range {
  const address = fromMetaAddress(start);
  return { start: address, end: address + size };
}

function containing<T extends Range>(sorted: readonly T[], address: Address): T | undefined {
  const range = sorted[lastAtMost(sorted, address, startOf)];
  return range !== undefined && address < range.end ? range : undefined;
}

function startOf(range: Range): Address {
  return range.start;
}
