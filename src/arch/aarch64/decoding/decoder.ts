// Bytes to instructions, each by itself.
import type { CodeRegion } from "../../../machine/architecture.ts";
import type { Address } from "../../../support/address.ts";
import { operationOf } from "./forms.ts";
import { INSTRUCTION_SIZE, Instruction, type Operation } from "./instruction.ts";

const MAX_KNOWN_WORDS = 1 << 18;

/** Most words come up again and again. */
const operations = new Map<number, Operation>();

export class Decoder {
  private readonly regions: { readonly start: Address; readonly view: DataView }[];

  constructor(regions: readonly CodeRegion[]) {
    this.regions = regions.map(({ address, bytes }) => ({
      start: address,
      view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
    }));
  }

  /** Signed. Undefined outside the regions, and where no instruction can start. */
  wordAt(address: Address): number | undefined {
    if (address % INSTRUCTION_SIZE !== 0) return undefined;
    for (const { start, view } of this.regions)
      if (address >= start && address - start + INSTRUCTION_SIZE <= view.byteLength)
        return view.getInt32(address - start, true);
    return undefined;
  }

  /** A word that is no instruction has the flow `invalid`. */
  decode(address: Address): Instruction | undefined {
    const word = this.wordAt(address);
    if (word === undefined) return undefined;
    let operation = operations.get(word);
    if (operation === undefined) {
      operation = operationOf(word, address);
      const last = operation.operands.at(-1);
      if (operations.size >= MAX_KNOWN_WORDS) operations.clear();
      if (last?.kind !== "branch" && !last?.isFixed) operations.set(word, operation);
    }
    return new Instruction(address, operation);
  }
}
