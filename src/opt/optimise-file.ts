/** What `osteon opt` does: IR text in, IR text out. */
import { readFileSync } from "node:fs";
import { opName } from "../ir/opcodes.ts";
import { parseModule } from "../ir/text/parse.ts";
import { printIR } from "../ir/text/print.ts";
import { NO_ADDRESS } from "../ir/value.ts";
import { formatAddress } from "../support/address.ts";
import { onFile, readText } from "../support/files.ts";
import { PASSES } from "./passes/index.ts";
import type { Pipeline } from "./pipeline.ts";

export interface Listeners {
  /** Gets the function after each pass that changes it. */
  readonly trace?: (text: string) => void;
  /** Gets the reason for each bail-out. */
  readonly explain?: (line: string) => void;
}

/** The path `-` is standard input. */
export function optimiseFile(path: string, pipeline: Pipeline, { trace, explain }: Listeners = {}): string {
  const module =
    path === "-"
      ? parseModule(
          onFile("read", "standard input", () => readFileSync(0, "utf8")),
          "<stdin>",
        )
      : parseModule(readText(path), path);
  pipeline.run(module, {
    afterPass: (pass, fn, changed) => {
      if (changed) trace?.(`; after ${pass}\n${printIR(fn)}`);
    },
    onBailOut:
      explain &&
      ((fn, { op, address }, reason) => {
        const place = address === NO_ADDRESS ? "" : ` at ${formatAddress(address)}`;
        explain(`${JSON.stringify(fn.name)}: ${opName(op)}${place}: ${reason}`);
      }),
  });
  return module.functions.map((fn) => printIR(fn)).join("\n");
}

export function describePasses(): string {
  const width = Math.max(...PASSES.map(({ name }) => name.length));
  return PASSES.map(({ name, summary }) => `--${name.padEnd(width)}  ${summary}`).join("\n");
}
