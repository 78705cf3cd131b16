// gnu-efi links an ELF library and copies its sections into a PE file. Its code keeps ELF's convention except to call
// the firmware, its constants share a section with its variables, and it relocates itself by ELF's table.
import { ByteReader } from "../reader.ts";
import type { Fixup } from "../tables.ts";
import type { PeFile } from "./pe-file.ts";

const RELOCATION_BYTES = 24;
const RELATIVE: Partial<Record<string, number>> = { x86_64: 8, aarch64: 1027 };

export function readOwnRelocations(file: PeFile): Fixup[] {
  const table = new ByteReader(file.contentOf(".rela"), file.encoding);
  const fixups: Fixup[] = [];
  while (table.position + RELOCATION_BYTES <= table.length) {
    const [address, type, target] = [file.base + table.u64(), table.u64(), file.base + table.u64()];
    if (type !== RELATIVE[file.header.architecture] || !file.segmentAt(address) || !file.segmentAt(target))
      continue;
    fixups.push({
      address,
      size: 8,
      kind: "pointer",
      target: { importName: undefined, address: target },
      symbol: undefined,
      slotFor: undefined,
    });
  }
  return fixups;
}
