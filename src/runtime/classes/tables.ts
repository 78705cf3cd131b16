// What both ABIs' readers need of the binary's data: its pointers, and the runs of functions among them.
import { readTypeName } from "../../binary/demangle.ts";
import type { Image } from "../../binary/image.ts";
import { printType } from "../../binary/mangling/print.ts";
import type { Address } from "../../support/address.ts";

/** What a pointer leads to: an address, or an import's name. */
export type Target = Address | string;

/** No compiler makes a longer vtable. */
const MAX_SLOTS = 1 << 14;

export function targetAt(image: Image, place: Address): Target | undefined {
  return image.relocatedPointerAt(place)?.importName ?? image.pointerAt(place);
}

/** The signed word at a place, unless the loader writes there. */
export function numberAt(image: Image, place: Address): number | undefined {
  const bytes = image.bytesAt(place, image.pointerSize);
  if (bytes.length < image.pointerSize || image.fixupAt(place)) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isLittle = !image.encoding.isBigEndian;
  return bytes.length === 8 ? Number(view.getBigInt64(0, isLittle)) : view.getInt32(0, isLittle);
}

/** The function in a slot, if there is one. */
export function functionAt(image: Image, place: Address): Target | undefined {
  const target = targetAt(image, place);
  if (typeof target === "string") return /^_ZT[ISTV]/.test(target) ? undefined : target;
  if (target === undefined || target === 0) return undefined;
  const role = image.sectionAt(target)?.role;
  return role === undefined || role === "code" || role === "stubs" ? image.codeAt(target) : undefined;
}

/** How many functions follow each other from `start`, up to a place where `isBoundary` says that something else starts. */
export function countFunctions(
  image: Image,
  start: Address,
  isBoundary: (place: Address) => boolean,
): number {
  let count = 0;
  for (let place = start; count < MAX_SLOTS; place += image.pointerSize, count++)
    if (functionAt(image, place) === undefined || (count > 0 && isBoundary(place))) break;
  return count;
}

/** Whether the file's bytes hold some text anywhere. */
export function mentions({ bytes }: Image, text: string): boolean {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(text);
}

/** From the name in a class's RTTI. */
export function className(mangled: string): string {
  const type = readTypeName(mangled);
  return type ? printType(type) : mangled;
}

/** Classes in the anonymous namespaces of two files may have one name. The later ones get a number. */
export function distinctName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
  taken.add(name);
  return name;
}
