import { createHash } from "node:crypto";
import type { Binary } from "../../generated/typescript/model.ts";
import { ElfFile } from "../binary/elf/elf-file.ts";
import { readRegularBytes } from "../support/files.ts";

/** The binary of a project, read when it is first needed. */
export class BinaryFile {
  #elf: ElfFile | undefined;
  #hash: string | undefined;

  constructor(readonly path: string) {}

  get elf(): ElfFile {
    this.#elf ??= new ElfFile(readRegularBytes(this.path), this.path);
    return this.#elf;
  }

  isDescribedBy(model: Binary): boolean {
    this.#hash ??= createHash("sha256").update(this.elf.bytes).digest("hex");
    return model.binaries.some(({ hash }) => hash === this.#hash);
  }
}
