// Runs pieces of machine code both on this processor and, lifted, in the IR's interpreter. Each piece is
// wrapped in a function that loads its registers from a page of memory, and stores them and the flags back.

import { REGISTER_NAMES, RSP, ST0, XMM0 } from "../../../src/arch/x86/flow/registers.ts";
import { buildRunner, PAGE, PieceRunner } from "../piece-runner.ts";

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
  return buildRunner("gcc", source.join("\n"), AT.end);
}

export class Harness extends PieceRunner {
  constructor(pieces) {
    super(assemble(pieces));
  }
}

/** Where two pages first differ, with the input there; undefined if they agree. */
export function difference(before, native, lifted) {
  const offset = native.findIndex((byte, index) => byte !== lifted[index]);
  if (offset < 0) return undefined;
  const word = (page) => page.readBigUInt64LE(offset & ~7).toString(16);
  const area = Object.keys(AT).findLast((name) => AT[name] <= offset);
  return `${area}+${offset - AT[area]}: was ${word(before)}, is ${word(native)}, lifted ${word(lifted)}`;
}
