import type { ABI, Architecture, Binary } from "../../../generated/typescript/model.ts";
import { type Address, type AddressRange, formatAddress, metaAddressBits } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { Image } from "../image.ts";
import type { Segment } from "../memory.ts";
import { canonicalArchitecture, type Opening } from "../opening.ts";
import { biasFor, type Encoding } from "../reader.ts";
import { loadedSegments } from "../segments.ts";
import type { CodeRoot } from "../tables.ts";

/** Bytes with no header, such as firmware or a dump of memory. Only the user can say what they are. */
export class RawImage extends Image {
  readonly format = "Raw";
  override readonly debugFormats = [];
  readonly encoding: Encoding;
  readonly architecture: Architecture;
  readonly defaultAbi: ABI;
  readonly isPositionIndependent: boolean;
  readonly segments: readonly Segment[];
  readonly roots: readonly CodeRoot[];
  readonly sections = [];
  readonly sealed: readonly AddressRange[] = [];
  readonly threadData = undefined;
  readonly symbols = [];
  readonly dynamicSymbols = [];
  readonly neededLibraries = [];
  readonly libraryName = undefined;
  readonly interpreter = undefined;
  readonly fixups = [];
  readonly linkBase = undefined;
  readonly frames = [];
  readonly relinking = undefined;

  /** Without `listed`, all of the file is one segment, which may hold code and variables alike. */
  constructor(
    bytes: Uint8Array,
    path: string,
    private readonly opening: Opening,
    listed?: Binary["segments"],
  ) {
    super(bytes, path);
    if (bytes.length === 0) throw new InputError(`${path}: the file is empty`);
    const architecture = canonicalArchitecture(opening.arch ?? "");
    if (architecture !== "x86_64" && architecture !== "aarch64")
      throw new InputError(`${path}: a raw image needs --arch x86_64 or --arch aarch64`);
    const base = BigInt(opening.base ?? 0);
    this.architecture = architecture;
    this.defaultAbi = architecture === "x86_64" ? "SystemV_x86_64" : "AAPCS64";
    this.encoding = {
      isBigEndian: false,
      pointerSize: 8,
      addressBias: biasFor(Number(BigInt.asIntN(64, base))),
    };
    const whole = {
      offset: 0,
      fileSize: bytes.length,
      isReadable: true,
      isWritable: true,
      isExecutable: true,
    };
    this.segments = loadedSegments(
      this,
      listed?.map((segment) => ({
        address: this.addressFor(metaAddressBits(segment.startAddress)),
        memorySize: Number(segment.virtualSize),
        offset: Number(segment.startOffset),
        fileSize: Number(segment.fileSize),
        alignment: 1,
        isReadable: segment.isReadable,
        isWritable: segment.isWriteable,
        isExecutable: segment.isExecutable,
      })) ?? [{ ...whole, address: this.addressFor(base), memorySize: bytes.length, alignment: 1 }],
    );
    // At 0, where an image goes whose address is not known, numbers cannot be told from addresses.
    this.isPositionIndependent = (this.segments[0]?.address ?? 0) === 0;
    this.roots = (opening.entries ?? []).map((entry, index) => {
      const address = this.addressFor(BigInt(entry));
      if (listed === undefined && this.codeAt(address) === undefined)
        throw new InputError(
          `${path}: the entry ${formatAddress(BigInt(entry))} is outside the image, which runs from ${formatAddress(base)} to ${formatAddress(base + BigInt(bytes.length))}`,
        );
      return { address, kind: index === 0 ? "entry" : "constructor", name: undefined };
    });
  }

  override mappedBy({ segments }: Binary): Image {
    return new RawImage(this.bytes, this.path, this.opening, segments);
  }

  override get hasUnmarkedStubs(): boolean {
    return false;
  }

  callSites(): [] {
    return [];
  }

  isBuiltBy(): boolean {
    return false;
  }

  findDebugFile(): undefined {
    return undefined;
  }

  private addressFor(exact: bigint): Address {
    return Number(BigInt.asIntN(64, exact - (BigInt(this.encoding.addressBias) << 32n)));
  }
}
