// Runs functions named `piece0` and so on, both natively and, lifted, in the IR's interpreter. Each works on one page of memory.

import { join } from "node:path";
import { Binary, CodeRange, Function as ModelFunction } from "../../generated/typescript/model.ts";
import { interpret } from "../../src/ir/interpreter.ts";
import { Program } from "../../src/machine/program.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { toMetaAddress } from "../../src/support/address.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { run, scratch } from "../support/programs.ts";

export const PAGE = 0x10000000;
const STACK_SIZE = 64;

/** The assembly defines `enter` and the table `functions`. Gives the program's path. */
export function buildRunner(compiler, assembly, pageSize, flags = []) {
  const cwd = scratch({ "pieces.s": assembly });
  const sources = [packagePath("test/arch/fixtures/runner.c"), "pieces.s"];
  run(compiler, [`-DPAGE_ADDRESS=${PAGE}`, `-DPAGE_SIZE=${pageSize}`, ...flags, ...sources, "-o", "runner"], {
    cwd,
  });
  return join(cwd, "runner");
}

export class PieceRunner {
  /** `emulator` runs the program, if this processor cannot. */
  constructor(path, emulator = undefined) {
    this.command = emulator ? [emulator, [path]] : [path, []];
    const platform = openPlatform(path);
    const image = platform.image;
    const model = new Binary();
    this.entries = [];
    for (const { name, address, size } of image.symbols.filter(
      (symbol) => symbol.name.startsWith("piece") && symbol.size,
    )) {
      const entry = toMetaAddress(address, platform.architecture.codeAddressType);
      model.functions.add(
        new ModelFunction({ entry, name, codeRanges: [new CodeRange({ start: entry, size })] }),
      );
      this.entries[Number(name.slice("piece".length))] = address;
    }
    this.program = new Program(model, platform);
  }

  lift(index) {
    return this.program.lift(this.entries[index]);
  }

  /** For each case, an index and a page: the page afterwards, or undefined if a signal stopped it. */
  runNatively(cases) {
    const input = Buffer.concat(
      cases.flatMap(({ index, page }) => [new Uint8Array(Int32Array.of(index).buffer), page]),
    );
    const output = run(...this.command, { input, encoding: "buffer" });
    return cases.map(({ page }, index) => {
      const start = index * (4 + page.length);
      return output.readInt32LE(start) === 0
        ? output.subarray(start + 4, start + 4 + page.length)
        : undefined;
    });
  }
}

/** The page after a lifted function has run on it. */
export function runLifted(fn, before, call = undefined) {
  const page = Buffer.concat([before, Buffer.alloc(STACK_SIZE)]);
  const outcome = interpret(fn, [], {
    frameBase: BigInt(PAGE + page.length),
    call,
    garbage: 0x5555_5555_5555_5555n,
    load(address, size) {
      const start = Number(address) - PAGE;
      return page.subarray(start, start + size).reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
    },
    store(address, size, value) {
      for (let index = 0; index < size; index++)
        page[Number(address) - PAGE + index] = Number((value >> BigInt(8 * index)) & 255n);
    },
  });
  if (outcome.kind !== "return") throw new Error(`the lifted code ended in ${outcome.kind}`);
  return page.subarray(0, before.length);
}
