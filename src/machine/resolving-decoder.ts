// Once a function's values have been followed, each instruction that completes an address is read as one that spells
// it out. So whatever looks at a single instruction, as `references` and `slotOf` do, sees the whole address.
import { CodeLinks } from "../binary/code-links.ts";
import type { Address } from "../support/address.ts";
import { present } from "../support/errors.ts";
import { AddressFlow } from "./address-flow.ts";
import type { Architecture, MachineInstruction } from "./architecture.ts";
import { followValues, type Known, KnownValues, type MachineFlowGraph } from "./known-values.ts";
import type { Platform } from "./platform.ts";

/** Each round may show that a call never returns, or where a table lies. */
export const MAX_RESOLUTIONS = 16;

/** What resolving the addresses of one function came to. */
export interface Resolution {
  /** Whether some instruction now decodes differently, so that the control flow must be followed again. */
  readonly isChanged: boolean;
  /** Whether one of those is a call or a jump. */
  readonly changesFlow: boolean;
  /** The instructions that may reach code by a sum which is not known. A jump through a table is one. */
  readonly unresolved: readonly Address[];
}

export class ResolvingDecoder {
  readonly architecture: Architecture;
  private readonly replacements = new Map<Address, MachineInstruction>();

  constructor(readonly platform: Platform) {
    this.architecture = platform.architecture;
  }

  /** Undefined outside executable memory. */
  decode(address: Address): MachineInstruction | undefined {
    return (
      (this.replacements.size > 0 && this.replacements.get(address)) || this.architecture.decode(address)
    );
  }

  /** `isNeverTaken` tells of a function, or of its slot, that no variable of the program can point to it. */
  resolve(graph: MachineFlowGraph, isNeverTaken: (value: Known) => boolean = () => false): Resolution {
    const { architecture, platform, replacements } = this;
    const flow = new AddressFlow(
      architecture,
      platform.convention,
      new CodeLinks(platform.image),
      isNeverTaken,
    );
    const atEntry = new KnownValues();
    atEntry.set(architecture.registerFile.stackPointer, { kind: "stack", value: 0 });
    followValues(graph, atEntry, ({ address }, values) =>
      flow.step(present(architecture.decode(address)), values),
    );
    let [isChanged, changesFlow] = [false, false];
    for (const [address, plain] of flow.finish()) {
      const former = replacements.get(address);
      const changed = plain ?? former;
      if (changed === undefined) continue;
      if (this.addressesIn(plain) !== this.addressesIn(former)) {
        isChanged = true;
        changesFlow ||= changed.flow !== "next";
      }
      if (plain === undefined) replacements.delete(address);
      else replacements.set(address, plain);
    }
    return { isChanged, changesFlow, unresolved: [...flow.unresolved] };
  }

  private addressesIn(plain: MachineInstruction | undefined): string {
    if (plain === undefined) return "";
    const addresses = [plain.destination];
    this.architecture.references(plain, { refer: (_, address) => addresses.push(address) });
    return addresses.join();
  }
}
