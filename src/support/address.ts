/**
 * An address as the analyses hold it: the 64 bits read as a signed number. That is exact for every
 * address within 2^53 of either end of the address space, kernel addresses included, and far quicker
 * than a bigint. The model spells addresses as text and is exact for all of them.
 */
export type Address = number;

export function toAddress(value: bigint): Address {
  return Number(BigInt.asIntN(64, value));
}

/** The unsigned 64-bit value of an address. */
export function addressBits(address: Address): bigint {
  return BigInt.asUintN(64, BigInt(address));
}

/** `0x9000`. */
export function formatAddress(address: Address | bigint): string {
  return `0x${(typeof address === "number" && address < 0 ? addressBits(address) : address).toString(16)}`;
}

/** The model's spelling, as in `0x9000:Code_x86_64` or `0x9000:Generic64`. */
export function toMetaAddress(address: Address | bigint, type: string): string {
  return `${formatAddress(address)}:${type}`;
}

/** The exact value in a set address of the model. */
export function metaAddressBits(metaAddress: string): bigint {
  return BigInt(metaAddress.slice(0, metaAddress.indexOf(":")));
}

export function fromMetaAddress(metaAddress: string): Address {
  const value = Number.parseInt(metaAddress, 16);
  return value <= Number.MAX_SAFE_INTEGER ? value : toAddress(metaAddressBits(metaAddress));
}

export interface AddressRange {
  readonly start: Address;
  /** Just past the last byte. */
  readonly end: Address;
}
