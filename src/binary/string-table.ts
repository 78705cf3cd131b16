import { type ByteReader, MalformedError } from "./reader.ts";

/** Names may share their tails, but only damage makes them add up to this many times their table. */
const MAX_OVERLAP = 32;

/** A section of strings that others refer to by offset. Each is decoded once. */
export class StringTable {
  private readonly decoded = new Map<number, string>();
  private lengthLeft: number;

  constructor(private readonly reader: ByteReader) {
    this.lengthLeft = MAX_OVERLAP * reader.length;
  }

  at(offset: number): string {
    let text = this.decoded.get(offset);
    if (text === undefined) {
      if (offset > 0 && offset >= this.reader.length)
        throw new MalformedError("a name lies outside its string table");
      text = this.reader.stringAt(offset);
      this.lengthLeft -= text.length;
      if (this.lengthLeft < 0) throw new MalformedError("its names overlap beyond reason");
      this.decoded.set(offset, text);
    }
    return text;
  }
}
