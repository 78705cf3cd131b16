// Encodes `.debug_line` for one source file.
import type { Encoding } from "../../binary/reader.ts";
import { ByteWriter } from "../../binary/writer.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import { DWARF_VERSION } from "./entries.ts";

export interface LineRow {
  readonly address: Address;
  readonly line: number;
  /** Whether a breakpoint on the function belongs here. */
  readonly isEntry: boolean;
}

/** Consecutive code. Its rows are by address, and the first is at its start. */
export interface LineSequence extends AddressRange {
  readonly rows: readonly LineRow[];
}

const Opcode = { extended: 0, copy: 1, advancePc: 2, advanceLine: 3, setPrologueEnd: 10 } as const;
const Extended = { endSequence: 1, setAddress: 2 } as const;
/** For each standard opcode, from 1. */
const OPERAND_COUNTS = Uint8Array.of(0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1);

export function encodeLines(
  file: string,
  sequences: readonly LineSequence[],
  encoding: Encoding,
): Uint8Array {
  const output = new ByteWriter(encoding);
  const extended = (opcode: number, size: number) =>
    output
      .u8(Opcode.extended)
      .uleb(1 + size)
      .u8(opcode);
  output.counted(() => {
    output.u16(DWARF_VERSION).counted(() => {
      // Addresses step by bytes, and each row is a statement. The base and range of lines serve only special opcodes.
      output.u8(1).u8(1).u8(1).u8(0).u8(1);
      output.u8(OPERAND_COUNTS.length + 1).append(OPERAND_COUNTS);
      // No folders, and one file without a folder, a time or a size.
      output.u8(0).string(file).uleb(0).uleb(0).uleb(0).u8(0);
    });
    for (const { start, end, rows } of sequences) {
      extended(Extended.setAddress, encoding.pointerSize).address(start);
      let last = { address: start, line: 1 };
      for (const row of rows) {
        output.u8(Opcode.advancePc).uleb(row.address - last.address);
        output.u8(Opcode.advanceLine).sleb(row.line - last.line);
        if (row.isEntry) output.u8(Opcode.setPrologueEnd);
        output.u8(Opcode.copy);
        last = row;
      }
      output.u8(Opcode.advancePc).uleb(end - last.address);
      extended(Extended.endSequence, 0);
    }
  });
  return output.bytes;
}
