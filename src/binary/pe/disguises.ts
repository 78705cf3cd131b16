// Files whose real code is not machine code in their sections: .NET assemblies and packed programs.
import { InputError } from "../../support/errors.ts";
import type { PeFile } from "./pe-file.ts";

const ONLY_MANAGED_CODE = 1;
const MANAGED_FLAGS_OFFSET = 16;

const PACKERS: readonly (readonly [sectionName: RegExp, packer: string])[] = [
  [/^\.?UPX\d/, "UPX"],
  [/^\.(aspack|adata)$/, "ASPack"],
  [/^\.MPRESS\d/, "MPRESS"],
  [/^\.(themida|winlice)/i, "Themida"],
  [/^\.vmp\d/, "VMProtect"],
  [/^\.enigma\d/, "Enigma"],
  [/^\.?petite$/, "Petite"],
  [/^\.?nsp\d/, "NsPack"],
  [/^(PEC2|pec\d)/, "PECompact"],
];

/** In bits for each byte. Machine code stays under 7, and what is compressed or encrypted comes close to 8. */
const PACKED_ENTROPY = 7.5;
const SAMPLE_BYTES = 1 << 16;

function entropyOf(bytes: Uint8Array): number {
  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  return counts.reduce(
    (sum, count) => sum - (count && (count / bytes.length) * Math.log2(count / bytes.length)),
    0,
  );
}

/** Throws `InputError` for a file that has no machine code, and warns of one whose machine code is only a part. */
export function nameDisguise(file: PeFile): void {
  const { path, warnings } = file;
  const managed = file.directory("managedCode");
  if (managed !== undefined) {
    if (file.bytesAt(file.base + managed.rva + MANAGED_FLAGS_OFFSET, 1)[0] & ONLY_MANAGED_CODE)
      throw new InputError(`${path}: a .NET assembly, which holds no machine code; use a .NET decompiler`);
    warnings.push(`${path}: a .NET assembly; only its native code is analysed`);
    return;
  }
  const packer = PACKERS.find(([pattern]) => file.sections.some(({ name }) => pattern.test(name)))?.[1];
  const looksPacked = file.segments.some(
    ({ isExecutable, address }) =>
      isExecutable && entropyOf(file.bytesAt(address, SAMPLE_BYTES)) > PACKED_ENTROPY,
  );
  if (packer !== undefined || looksPacked)
    warnings.push(
      `${path}: it seems to be packed${packer ? ` with ${packer}` : ""}, so only the unpacker can be analysed; unpack it first`,
    );
}
