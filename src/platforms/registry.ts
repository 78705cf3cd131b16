// The one list of formats and architectures. No other file imports their folders.

import { dataModelOf } from "../abi/data-model.ts";
import { SYSTEM_V } from "../abi/system-v-x64.ts";
import { X86Target } from "../arch/x86/flow/x86-target.ts";
import { CodeLinks } from "../binary/code-links.ts";
import { ElfImage } from "../binary/elf/elf-image.ts";
import { type Format, formatOf, unknownFormat } from "../binary/identify.ts";
import type { Image } from "../binary/image.ts";
import type { Architecture, Platform } from "../machine/platform.ts";
import { InputError } from "../support/errors.ts";
import { readRegularBytes } from "../support/files.ts";

const X86_64: Architecture = {
  newTarget(image) {
    const regions = image.segments
      .filter((segment) => segment.isExecutable)
      .map(({ address }) => ({ address, bytes: image.bytesAt(address) }));
    return new X86Target(regions, image.isPositionIndependent, new CodeLinks(image));
  },
};

const IMAGES: Record<Format, new (bytes: Uint8Array, path: string) => Image> = { ELF: ElfImage };

/** The architectures whose code is read, by their names in the model. */
const LIFTED = new Map([["x86_64", { architecture: X86_64, convention: SYSTEM_V }]]);

export const canLift = (architecture: string): boolean => LIFTED.has(architecture);

/** Throws `InputError` if the file is of no format that Osteon reads. */
export function openPlatform(path: string, bytes: Uint8Array = readRegularBytes(path)): Platform {
  const format = formatOf(bytes);
  if (format === undefined) throw unknownFormat(bytes, path);
  return platformOf(new IMAGES[format](bytes, path));
}

export function platformOf(image: Image): Platform {
  const row = LIFTED.get(image.architecture);
  const lifted = () => {
    if (row) return row;
    const known = [...LIFTED.keys()].join(" and ");
    throw new InputError(
      `${image.path}: ${image.architecture} code cannot be lifted; Osteon lifts only ${known}`,
    );
  };
  return {
    image,
    dataModel: dataModelOf(image),
    canLift: row !== undefined,
    get architecture() {
      return lifted().architecture;
    },
    get convention() {
      return lifted().convention;
    },
  };
}
