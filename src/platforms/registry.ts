// The one list of formats and architectures. No other file imports their folders.

import { AAPCS64 } from "../abi/aapcs64.ts";
import type { CallingConvention } from "../abi/calling-convention.ts";
import { conventionNamed } from "../abi/conventions.ts";
import { dataModelOf } from "../abi/data-model.ts";
import { SYSTEM_V } from "../abi/system-v-x64.ts";
import { AArch64Architecture } from "../arch/aarch64/architecture.ts";
import { X86Architecture } from "../arch/x86/architecture.ts";
import { ElfImage } from "../binary/elf/elf-image.ts";
import { type Format, formatOf, unknownFormat } from "../binary/identify.ts";
import type { Image } from "../binary/image.ts";
import { MachOImage } from "../binary/macho/macho-image.ts";
import { absentArchitecture, canonicalArchitecture, type Opening } from "../binary/opening.ts";
import { PeImage } from "../binary/pe/pe-image.ts";
import type { Architecture } from "../machine/architecture.ts";
import type { Platform } from "../machine/platform.ts";
import { InputError } from "../support/errors.ts";
import { readRegularBytes } from "../support/files.ts";

/** Each may open a part of the file, such as a slice. The image's `bytes` are then that part. */
const IMAGES: Record<Format, (bytes: Uint8Array, path: string, opening: Opening) => Image> = {
  ELF: (bytes, path) => new ElfImage(bytes, path),
  "Mach-O": (bytes, path, opening) => new MachOImage(bytes, path, opening),
  PE: (bytes, path) => new PeImage(bytes, path),
};

/** The architectures whose code is read, by their names in the model. */
const LIFTED = new Map<
  string,
  { Architecture: new (image: Image) => Architecture; convention: CallingConvention }
>([
  ["x86_64", { Architecture: X86Architecture, convention: SYSTEM_V }],
  ["aarch64", { Architecture: AArch64Architecture, convention: AAPCS64 }],
]);

export const canLift = ({
  architecture,
  isBigEndian,
}: {
  architecture: string;
  isBigEndian: boolean;
}): boolean => LIFTED.has(architecture) && !isBigEndian;

/** Throws `InputError` if the file is of no format that Osteon reads, or does not hold what `opening` asks for. */
export function openPlatform(
  path: string,
  bytes: Uint8Array = readRegularBytes(path),
  opening: Opening = {},
): Platform {
  const format = formatOf(bytes);
  if (format === undefined) throw unknownFormat(bytes, path);
  const image = IMAGES[format](bytes, path, opening);
  const { arch } = opening;
  if (arch !== undefined && ![image.architecture, image.variant].includes(canonicalArchitecture(arch)))
    throw absentArchitecture(path, arch, [image.variant]);
  return platformOf(image, opening);
}

export function platformOf(image: Image, opening: Opening = {}): Platform {
  const { isBigEndian } = image.encoding;
  const row = isBigEndian ? undefined : LIFTED.get(image.architecture);
  let architecture: Architecture | undefined;
  const lifted = () => {
    if (row) return row;
    const known = [...LIFTED.keys()].join(" and ");
    throw new InputError(
      `${image.path}: ${isBigEndian ? "big-endian " : ""}${image.architecture} code cannot be lifted; Osteon lifts only ${known}`,
    );
  };
  return {
    image,
    opening,
    dataModel: dataModelOf(image),
    canLift: row !== undefined,
    get architecture() {
      architecture ??= new (lifted().Architecture)(image);
      return architecture;
    },
    get convention() {
      return conventionNamed(image.defaultAbi) ?? lifted().convention;
    },
  };
}
