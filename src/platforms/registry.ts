// The one list of formats and architectures. No other file imports their folders.

import { AAPCS64 } from "../abi/aapcs64.ts";
import type { CallingConvention } from "../abi/calling-convention.ts";
import { conventionNamed, goConventionFor } from "../abi/conventions.ts";
import { dataModelOf } from "../abi/data-model.ts";
import { SYSTEM_V } from "../abi/system-v-x64.ts";
import { AArch64Architecture } from "../arch/aarch64/architecture.ts";
import { X86Architecture } from "../arch/x86/architecture.ts";
import { type ArchiveMember, isArchive, readArchive } from "../binary/archive.ts";
import { expandFile } from "../binary/compression.ts";
import { ElfImage } from "../binary/elf/elf-image.ts";
import { isElfObject, readElfObject } from "../binary/elf/elf-object.ts";
import { type Format, formatOf, unknownFormat } from "../binary/identify.ts";
import type { Image } from "../binary/image.ts";
import { LinkedImage, readingObject } from "../binary/linking/linked-image.ts";
import type { ObjectFile } from "../binary/linking/object-file.ts";
import { MachOImage } from "../binary/macho/macho-image.ts";
import { absentArchitecture, canonicalArchitecture, type Opening } from "../binary/opening.ts";
import { isCoffObject, readCoffObject } from "../binary/pe/coff-object.ts";
import { PeImage } from "../binary/pe/pe-image.ts";
import { RawImage } from "../binary/raw/raw-image.ts";
import type { Architecture } from "../machine/architecture.ts";
import type { Platform } from "../machine/platform.ts";
import { InputError } from "../support/errors.ts";
import { readRegularBytes } from "../support/files.ts";
import { didYouMean } from "../support/suggest.ts";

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
  // The image's bytes are the member's alone.
  const { member, ...rest } = opening;
  const image = member === undefined ? openImage(bytes, path, rest) : openMember(bytes, path, member, rest);
  const { arch } = opening;
  if (arch !== undefined && ![image.architecture, image.variant].includes(canonicalArchitecture(arch)))
    throw absentArchitecture(path, arch, [image.variant]);
  return platformOf(image, rest);
}

/** Each object of a static archive by itself. One is read only when it is opened, which may throw `InputError`. */
export function membersOf(
  path: string,
  bytes: Uint8Array = readRegularBytes(path),
): { name: string; open(): Platform }[] {
  return membersIn(bytes, path)
    .filter((member) => objectReaderFor(member.bytes))
    .map((member) => ({ name: member.name, open: () => openPlatform(pathOf(member, path), member.bytes) }));
}

const pathOf = ({ name }: ArchiveMember, archive: string): string => `${archive}(${name})`;

function membersIn(bytes: Uint8Array, path: string): ArchiveMember[] {
  if (isArchive(bytes)) return readArchive(bytes, path);
  throw new InputError(`${path}: it is no static archive, so it has no members`);
}

function openMember(bytes: Uint8Array, path: string, wanted: string, opening: Opening): Image {
  const members = membersIn(bytes, path);
  const member = members.find(({ name }) => name === wanted);
  if (member) return openImage(member.bytes, pathOf(member, path), opening);
  const names = members.map(({ name }) => name);
  throw new InputError(`${path}: it has no member ${wanted}${didYouMean(wanted, names)}`);
}

function objectReaderFor(bytes: Uint8Array): ((bytes: Uint8Array, path: string) => ObjectFile) | undefined {
  if (formatOf(bytes) === "ELF") return isElfObject(bytes) ? readElfObject : undefined;
  return isCoffObject(bytes) ? readCoffObject : undefined;
}

function objectsIn(bytes: Uint8Array, path: string): ObjectFile[] {
  const read = objectReaderFor(bytes);
  return read ? [readingObject(path, () => read(bytes, path))] : [];
}

function openImage(stored: Uint8Array, path: string, opening: Opening): Image {
  if (opening.raw) return new RawImage(stored, path, opening);
  if (opening.base !== undefined || opening.entries !== undefined)
    throw new InputError(`${path}: --base and --entry are for raw images; add --raw`);
  const bytes = expandFile(path, stored) ?? stored;
  const objects = isArchive(bytes)
    ? readArchive(bytes, path).flatMap((member) => objectsIn(member.bytes, pathOf(member, path)))
    : objectsIn(bytes, path);
  if (objects.length > 0) return new LinkedImage(bytes, path, objects);
  if (isArchive(bytes)) throw new InputError(`${path}: the archive holds no ELF or COFF object`);
  const format = formatOf(bytes);
  if (format === undefined) throw unknownFormat(stored, path);
  return IMAGES[format](bytes, path, opening);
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
    mappedBy(model) {
      const mapped = image.mappedBy(model);
      return mapped === image ? this : platformOf(mapped, opening);
    },
    get architecture() {
      architecture ??= new (lifted().Architecture)(image);
      return architecture;
    },
    get convention() {
      const { go, architecture, defaultAbi } = image;
      return (
        (go && goConventionFor(architecture, go.usesRegisters)) ??
        conventionNamed(defaultAbi) ??
        lifted().convention
      );
    },
  };
}
