import { createHash } from "node:crypto";
import { chmodSync, statSync } from "node:fs";
import { isatty } from "node:tty";
import type { Binary } from "../../generated/typescript/model.ts";
import { type Artifact, SOURCE_ENDING } from "../../mixins/project/artifact.ts";
import { InputError } from "../support/errors.ts";
import { onFile, readRegularBytes, writeAtomically } from "../support/files.ts";
import { note, printBytes } from "./output.ts";

/** Writes a `debug-elf` as a program that can be run, with its C beside it. */
export function saveElf({ name, bytes, text }: Artifact, model: Binary, output: string | undefined): void {
  const binary = model.binaries.at(0);
  if (output === undefined) {
    if (isatty(1)) throw new InputError(`${name} is a program, not text; give it a file with -o`);
    printBytes(bytes);
    note(`To step through its C, save the output of \`osteon decompile\` as ${binary?.name}${SOURCE_ENDING}`);
    return;
  }
  const existing = onFile("write", output, () => statSync(output, { throwIfNoEntry: false }));
  const hashOf = () => createHash("sha256").update(readRegularBytes(output)).digest("hex");
  if (existing?.isFile() && BigInt(existing.size) === binary?.size && hashOf() === binary.hash)
    throw new InputError(
      `${output} is the analysed binary, which the project needs as it is; give another name`,
    );
  if (existing?.isFile() === false) {
    writeAtomically(output, bytes);
    return;
  }
  // First, since gdb warns of a source file that is newer than its program.
  writeAtomically(output + SOURCE_ENDING, text);
  writeAtomically(output, bytes);
  onFile("write", output, () => {
    const { mode } = statSync(output);
    chmodSync(output, mode | ((mode & 0o444) >> 2));
  });
}
