import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import type { Binary } from "../../generated/typescript/model.ts";
import { ElfFile } from "../elf/elf-file.ts";
import { InputError } from "../support/errors.ts";
import { onFile, readBytes } from "../support/files.ts";

/** The binary of a project, read when it is first needed. */
export class BinaryFile {
  #elf: ElfFile | undefined;
  #hash: string | undefined;

  constructor(readonly path: string) {}

  get elf(): ElfFile {
    this.#elf ??= new ElfFile(readRegularFile(this.path), this.path);
    return this.#elf;
  }

  isDescribedBy(model: Binary): boolean {
    this.#hash ??= createHash("sha256").update(this.elf.bytes).digest("hex");
    return model.binaries.some(({ hash }) => hash === this.#hash);
  }
}

/** A device or a pipe may never end, and cannot be read again later. */
function readRegularFile(path: string): Buffer {
  const stats = onFile("read", path, () => statSync(path));
  if (!stats.isFile() && !stats.isDirectory())
    throw new InputError(`cannot read ${path}: it is not a regular file`);
  return readBytes(path);
}
