// The container of a PDB: numbered streams, each scattered over blocks of one size.
import { ByteReader, type Encoding, MalformedError } from "../reader.ts";

const MAGIC = "Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";
const ABSENT = 0xffff_ffff;
const NO_BYTES = new Uint8Array(0);
const LITTLE_ENDIAN: Encoding = { isBigEndian: false, pointerSize: 4, addressBias: 0 };

export class StreamFile {
  private readonly blockBytes: number;
  private readonly directory: ByteReader;
  /** By stream: its size, and where the directory lists its blocks. */
  private readonly streams: readonly { readonly size: number; readonly listOffset: number }[];

  /** Throws `MalformedError` unless the directory is sound. */
  constructor(private readonly bytes: Uint8Array) {
    const file = new ByteReader(bytes, LITTLE_ENDIAN);
    if (Buffer.from(bytes.subarray(0, MAGIC.length)).toString("latin1") !== MAGIC)
      throw new MalformedError("it is not a PDB of native code");
    this.blockBytes = file.seek(MAGIC.length).u32();
    if (this.blockBytes < 512 || this.blockBytes % 512 !== 0)
      throw new MalformedError("its block size is impossible");
    const directoryBytes = file.seek(MAGIC.length + 12).u32();
    const blockList = this.gather(file.seek(MAGIC.length + 20), 4 * this.blocksFor(directoryBytes));
    this.directory = this.gather(blockList, directoryBytes);
    const sizes = new ByteReader(this.directory.take(4 * this.directory.u32()), LITTLE_ENDIAN);
    let blocksLeft = this.blocksFor(bytes.length);
    this.streams = Array.from({ length: sizes.length / 4 }, () => {
      const stated = sizes.u32();
      const size = stated === ABSENT ? 0 : stated;
      blocksLeft -= this.blocksFor(size);
      return { size, listOffset: this.directory.skip(4 * this.blocksFor(size)) };
    });
    if (blocksLeft < 0) throw new MalformedError("its streams are larger than the file");
  }

  /** Empty if there is no such stream. */
  stream(number: number): ByteReader {
    const stream = this.streams.at(number);
    if (stream === undefined) return new ByteReader(NO_BYTES, LITTLE_ENDIAN);
    return this.gather(this.directory.seek(stream.listOffset), stream.size);
  }

  private blocksFor(size: number): number {
    return Math.ceil(size / this.blockBytes);
  }

  /** Joins the blocks whose numbers come next in `list`. */
  private gather(list: ByteReader, size: number): ByteReader {
    const { blockBytes, bytes } = this;
    if (size > bytes.length) throw new MalformedError("its streams are larger than the file");
    const file = new ByteReader(bytes, LITTLE_ENDIAN);
    const blocks = Array.from({ length: this.blocksFor(size) }, (_, index) =>
      file.seek(list.u32() * blockBytes).take(Math.min(blockBytes, size - index * blockBytes)),
    );
    return new ByteReader(Buffer.concat(blocks), LITTLE_ENDIAN);
  }
}
