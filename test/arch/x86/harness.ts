// Runs pieces of machine code both on this processor and, lifted, in the IR's interpreter. Each piece is
// wrapped in a function that loads its registers from a page of memory, and stores them and the flags back.

import { join } from "node:path";
import { Binary, CodeRange, Function as ModelFunction } from "../../../generated/typescript/model.ts";
import { REGISTER_NAMES, RSP, ST0, XMM0 } from "../../../src/arch/x86/flow/registers.ts";
import { interpret } from "../../../src/ir/interpreter.ts";
import { Program } from "../../../src/machine/program.ts";
import { openPlatform } from "../../../src/platforms/registry.ts";
import { toMetaAddress } from "../../../src/support/address.ts";
import { packagePath } from "../../../src/support/package-path.ts";
import { run, scratch } from "../../support/programs.ts";

export const PAGE = 0x10000000;
/** Offsets in the page. Operands in memory lie around `data`. */
export const AT = {
  general: 0,
  vectors: 128,
  floats: 640,
  flagSeeds: 704,
  conditions: 720,
  data: 1024,
  end: 1344,
};
// biome-ignore format: in the order of their encodings
export const CONDITIONS = ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];
const FLOAT_INPUTS = 3;
const STACK_SIZE = 64;

export const offsetOf = (register) =>
  register < XMM0 ? AT.general + 8 * register : AT.vectors + 32 * (register - XMM0);

/** The registers that some instructions use. */
export function registersOf(instructions) {
  const used = instructions.flatMap(({ operands, form }) =>
    [...operands, ...form.implicitUses.map(({ operand }) => operand)].flatMap((each) => [
      each.register,
      each.index,
    ]),
  );
  return [...new Set(used)].filter((register) => register >= 0 && register < ST0 && register !== RSP);
}

/** `floatResults` is the depth that the body leaves the x87 stack at, if it uses that. */
function wrap({ body, registers, floatResults, isNarrow }) {
  const cell = (offset) => `[${PAGE + offset}]`;
  const name = (register) => REGISTER_NAMES[register].replace("xmm", isNarrow ? "xmm" : "ymm");
  const move = (register) => (register < XMM0 ? "mov" : isNarrow ? "movups" : "vmovups");
  const floats = (count, mnemonic) =>
    Array.from({ length: count }, (_, index) => `${mnemonic} tbyte ptr ${cell(AT.floats + 16 * index)}`);
  return [
    `mov al, ${cell(AT.flagSeeds)}`,
    `add al, ${cell(AT.flagSeeds + 8)}`,
    ...floats(floatResults === undefined ? 0 : FLOAT_INPUTS, "fld"),
    ...registers.map((register) => `${move(register)} ${name(register)}, ${cell(offsetOf(register))}`),
    body,
    ...CONDITIONS.map((condition, index) => `set${condition} ${cell(AT.conditions + index)}`),
    ...registers.map((register) => `${move(register)} ${cell(offsetOf(register))}, ${name(register)}`),
    ...floats(floatResults === undefined ? 0 : FLOAT_INPUTS + floatResults, "fstp"),
    "ret",
  ].join("\n");
}

function assemble(pieces) {
  const saved = ["rbx", "rbp", "r12", "r13", "r14", "r15"];
  const source = [
    ".intel_syntax noprefix",
    ".globl enter, functions",
    `enter: ${saved.map((name) => `push ${name};`).join("")} fninit; call rdi`,
    `${saved
      .toReversed()
      .map((name) => `pop ${name};`)
      .join("")} ret`,
    ...pieces.map((piece, index) => `piece${index}:\n${wrap(piece)}\n.size piece${index}, .-piece${index}`),
    ".data\nfunctions:",
    ...pieces.map((_, index) => `.quad piece${index}`),
    '.section .note.GNU-stack, ""\n',
  ];
  const cwd = scratch({ "pieces.s": source.join("\n") });
  const runner = packagePath("test/arch/x86/fixtures/runner.c");
  run("gcc", [`-DPAGE_ADDRESS=${PAGE}`, `-DPAGE_SIZE=${AT.end}`, runner, "pieces.s", "-o", "runner"], {
    cwd,
  });
  return join(cwd, "runner");
}

export class Harness {
  constructor(pieces) {
    this.path = assemble(pieces);
    const platform = openPlatform(this.path);
    const image = platform.image;
    const model = new Binary();
    this.entries = [];
    for (const { name, address, size } of image.symbols.filter(
      (symbol) => symbol.name.startsWith("piece") && symbol.size,
    )) {
      const entry = toMetaAddress(address, "Code_x86_64");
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
    const output = run(this.path, [], { input, encoding: "buffer" });
    return cases.map((_, index) => {
      const start = index * (4 + AT.end);
      return output.readInt32LE(start) === 0 ? output.subarray(start + 4, start + 4 + AT.end) : undefined;
    });
  }
}

/** The page after a lifted function has run on it. */
export function runLifted(fn, before) {
  const page = Buffer.concat([before, Buffer.alloc(STACK_SIZE)]);
  const outcome = interpret(fn, [], {
    frameBase: BigInt(PAGE + page.length),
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

/** Where two pages first differ, with the input there; undefined if they agree. */
export function difference(before, native, lifted) {
  const offset = native.findIndex((byte, index) => byte !== lifted[index]);
  if (offset < 0) return undefined;
  const word = (page) => page.readBigUInt64LE(offset & ~7).toString(16);
  const area = Object.keys(AT).findLast((name) => AT[name] <= offset);
  return `${area}+${offset - AT[area]}: was ${word(before)}, is ${word(native)}, lifted ${word(lifted)}`;
}
