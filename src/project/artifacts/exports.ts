// Files for other tools.
import { basename } from "node:path";
import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import { SOURCE_ENDING } from "../../../mixins/project/artifact.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { printPreamble } from "../../decompile/preamble.ts";
import { requireDebugElf, type SourceFunction, writeDebugElf } from "../../export/debug-elf.ts";
import { describeScope } from "../../export/dwarf/scope.ts";
import { printGhidraScript } from "../../export/ghidra/script.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { Producer } from "./producer.ts";

const lineCount = (text: string): number => text.split("\n").length;

/** Its text is the C that its line table counts in, which is that of `decompile`. */
export const produceDebugElf: Producer = ({ model, functions, options, program, map, warn }) => {
  const { image, canLift } = program().platform;
  requireDebugElf(image);
  const entries = canLift ? functions.map(({ entry }) => fromMetaAddress(entry)) : [];
  const results = map(describeScope, entries, {
    optimisation: options.optimisation,
    addresses: options.addresses,
  });
  const codes = results.map(({ code }) => code);
  const preamble = printPreamble(currentTable(model), codes);
  const described = new Map<ModelFunction, SourceFunction>();
  let firstLine = 1 + lineCount(preamble);
  for (const [index, { code, scope }] of results.entries()) {
    if (scope) described.set(functions[index], { firstLine, scope });
    else warn(code.warnings[0] ?? `${code.self.identifier} gets no lines and no variables`);
    firstLine += lineCount(code.text);
  }
  const path = (options.path ?? basename(image.path)) + SOURCE_ENDING;
  return {
    text: [preamble, ...codes.map(({ text }) => text)].join("\n"),
    bytes: writeDebugElf(program(), { path, functions: described }),
  };
};

export const produceGhidraScript: Producer = ({ program, options: { path } }) => ({
  text: printGhidraScript(program(), path && basename(path)),
});
