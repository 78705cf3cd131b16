// Static libraries: `ar` archives as GNU, BSD and Microsoft's tools write them.
import { InputError } from "../support/errors.ts";

export interface ArchiveMember {
  /** A name that an earlier member has too is followed by its count, as in `util.o#2`. */
  readonly name: string;
  readonly bytes: Uint8Array;
}

const MAGIC = "!<arch>\n";
const HEADER_BYTES = 60;
/** Indexes of symbols. */
const INDEX = /^(\/|\/SYM64\/|\/<\w+>\/|__\.SYMDEF.*)$/;
const MAX_NAME_BYTES = 4096;

/** A Debian package is one too, but of no objects. */
export const isArchive = (bytes: Uint8Array): boolean =>
  /^!<arch>\n(?!debian)/.test(String.fromCharCode(...bytes.subarray(0, 16)));

/** The members are views of `bytes`. */
export function readArchive(bytes: Uint8Array, path: string): ArchiveMember[] {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const members: ArchiveMember[] = [];
  const counts = new Map<string, number>();
  let longNames = file.subarray(0, 0);
  for (let at = MAGIC.length; at < file.length; at += at % 2) {
    const header = /^(.{16}).{32}(?=.{10}`\n$)(\d+) *`\n$/s.exec(
      file.toString("latin1", at, at + HEADER_BYTES),
    );
    const end = at + HEADER_BYTES + Number(header?.[2]);
    if (!header || end > file.length) throw new InputError(`${path}: the archive is damaged, at byte ${at}`);
    let spelled = file.toString("utf8", at, at + 16).trimEnd();
    let content = file.subarray(at + HEADER_BYTES, end);
    at = end;
    if (/^#1\/\d+$/.test(spelled)) {
      const length = Number(spelled.slice(3));
      [spelled, content] = [nameAt(content.subarray(0, length), 0), content.subarray(length)];
    }
    if (spelled === "//") longNames = content;
    if (spelled === "//" || INDEX.test(spelled)) continue;
    const name = (/^\/\d+$/.test(spelled) ? nameAt(longNames, Number(spelled.slice(1))) : spelled).replace(
      /\/$/,
      "",
    );
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    members.push({ name: count > 1 ? `${name}#${count}` : name, bytes: content });
  }
  return members;
}

function nameAt(table: Buffer, offset: number): string {
  const text = table.subarray(offset, offset + MAX_NAME_BYTES);
  const end = text.findIndex((byte) => byte === 0 || byte === 0x0a);
  return text.toString("utf8", 0, end < 0 ? text.length : end);
}
