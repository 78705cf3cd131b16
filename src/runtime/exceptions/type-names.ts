/** The names of the types that are thrown and caught, from the descriptions that the runtime matches them by. */
import { readTypeName } from "../../binary/demangle.ts";
import type { Image } from "../../binary/image.ts";
import { printType } from "../../binary/mangling/print.ts";
import type { CatchClause, FixupTarget } from "../../binary/tables.ts";
import { type Address, formatAddress } from "../../support/address.ts";

const TYPE_INFO_PREFIX = "_ZTI";
const MAX_NAME_BYTES = 4096;

function textAt(image: Image, address: Address | undefined): string | undefined {
  const bytes = address === undefined ? undefined : image.bytesAt(address, MAX_NAME_BYTES);
  const length = bytes?.indexOf(0) ?? 0;
  return bytes && length > 0 ? Buffer.from(bytes.subarray(0, length)).toString("latin1") : undefined;
}

function spelled(mangled: string | undefined): string | undefined {
  const type = mangled === undefined ? undefined : readTypeName(mangled);
  return type && printType(type);
}

function nameOfSymbol(symbol: string): string | undefined {
  return symbol.startsWith(TYPE_INFO_PREFIX) ? spelled(symbol.slice(TYPE_INFO_PREFIX.length)) : undefined;
}

/** Of Itanium's `type_info`: a vtable, and then the mangled name. One that is imported has only its symbol. */
function itaniumName(image: Image, typeInfo: FixupTarget): string | undefined {
  if (typeInfo.importName !== undefined) return nameOfSymbol(typeInfo.importName);
  const { address } = typeInfo;
  const fixup = image.fixupAt(address);
  const imported = fixup?.kind === "copy" ? fixup.symbol?.name : image.importAt(address)?.importName;
  if (imported !== undefined) return nameOfSymbol(imported);
  return spelled(textAt(image, image.pointerAt(address + image.pointerSize)));
}

/** Of Microsoft's `TypeDescriptor`: a vtable, a spare pointer, and then the decorated name. */
function microsoftName(image: Image, descriptor: Address, isConstant: boolean): string | undefined {
  const name = textAt(image, descriptor + 2 * image.pointerSize);
  return name?.startsWith(".") ? spelled(name)?.replace(/\*$/, isConstant ? " const*" : "*") : undefined;
}

/** From a `ThrowInfo` to its array of the types that can catch it, to the first of those, and to its descriptor. */
const THROW_INFO_PATH = [12, 4, 4];
const THROWS_CONSTANT = 1;

function firstCatchableName(image: Image, throwInfo: Address): string | undefined {
  const { imageBase } = image;
  if (imageBase === undefined) return undefined;
  let address = throwInfo;
  for (const offset of THROW_INFO_PATH) {
    if (image.bytesAt(address + offset, 4).length < 4) return undefined;
    address = imageBase + image.readerAt(address + offset).u32();
  }
  return microsoftName(image, address, (image.bytesAt(throwInfo, 1)[0] & THROWS_CONSTANT) !== 0);
}

/** `...` for a clause that takes anything. A description that cannot be read goes by its place. */
export function caughtTypeName(image: Image, { type, filter, funclet }: CatchClause): string {
  if (filter !== undefined) return `__except(${filter === 1 ? filter : formatAddress(filter)})`;
  if (type === undefined) return "...";
  if (funclet !== undefined)
    return microsoftName(image, type.address, funclet.isConstant) ?? `type_at_${formatAddress(type.address)}`;
  const address = type.isIndirect ? image.pointerAt(type.address) : type.address;
  const target = (type.isIndirect ? image.relocatedPointerAt(type.address) : undefined) ?? {
    importName: undefined,
    address: address ?? type.address,
  };
  const place =
    target.importName === undefined ? `type_at_${formatAddress(target.address)}` : target.importName;
  return itaniumName(image, target) ?? place;
}

/** The type that the second argument of the runtime's function for `throw` describes, if it describes one. */
export function thrownTypeName(image: Image, description: FixupTarget): string | undefined {
  const isLocal = description.importName === undefined;
  return (
    itaniumName(image, description) ?? (isLocal ? firstCatchableName(image, description.address) : undefined)
  );
}
