import type {
  Binary,
  Function,
  GlobalVariable,
  Segment,
  TypeDefinition,
} from "../../generated/typescript/model.ts";
import { metaAddressBits, toMetaAddress } from "../../src/support/address.ts";
import type { Entity, Report } from "../../src/tree/index.ts";
import { checkBinary } from "./rules/binary-rules.ts";

export function binaryMixin() {
  return {
    /** The type definition with this ID, of whatever kind. */
    definition(id: bigint): TypeDefinition | undefined {
      return this.typeDefinitions.get(id);
    },
    /** How this binary spells the address of code, as in `0x9000:Code_x86_64`. */
    codeAddress(address: bigint | number): string {
      return toMetaAddress(address, `Code_${this.architecture}`);
    },
    /** How this binary spells the address of data, as in `0x4010:Generic64`. */
    dataAddress(address: bigint | number): string {
      return toMetaAddress(address, `Generic${this.pointerSize * 8}`);
    },
    /** The function that starts at this address. */
    functionAt(address: bigint | number): Function | undefined {
      const found = this.functions.get(this.codeAddress(address));
      if (found || this.architecture !== "arm") return found;
      return this.functions.get(toMetaAddress(address, "Code_arm_thumb"));
    },
    /** The variable that starts at this address. */
    globalAt(address: bigint | number): GlobalVariable | undefined {
      return this.globalVariables.get(this.dataAddress(address));
    },
    /** The segment that holds this address. */
    segmentAt(address: bigint | number): Segment | undefined {
      const wanted = BigInt.asUintN(64, BigInt(address));
      return this.segments.find((segment) => {
        const offset = wanted - metaAddressBits(segment.startAddress);
        return offset >= 0n && offset < segment.virtualSize;
      });
    },
    /** The rules that `verify` adds to the schema's: sizes, overlaps, and what may refer to what. */
    checkRules(report: Report, entities?: readonly Entity[]): void {
      checkBinary(this, report, entities);
    },
  } satisfies ThisType<Binary>;
}
