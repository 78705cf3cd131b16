// Finds instructions of every form that the lifter has a handler for, by decoding all opcodes under all
// prefixes. So a new handler is tested without being listed anywhere.
import { Decoder } from "../../../src/arch/x86/flow/decoder.ts";
import { iced } from "../../../src/arch/x86/flow/iced.ts";
import { NO_REGISTER, RSP } from "../../../src/arch/x86/flow/registers.ts";
import { handlerOf } from "../../../src/arch/x86/semantics/index.ts";
import { liftIntrinsic } from "../../../src/arch/x86/semantics/intrinsic.ts";

const SLOT = 16;
/** These use the stack, the control word or the system, and are tested in whole programs. */
const ELSEWHERE =
  /^(push|pop(?!cnt)|leave|fldcw|fnstcw|emms|vzeroupper|reservednop|cpuid|xgetbv|rdtsc|syscall)/;

/** What comes before the opcode byte. */
function* openings(random) {
  for (const prefixes of [[], [0x66], [0xf2], [0xf3], [0xf0], [0x66, 0xf0], [0x66, 0xf2], [0x66, 0xf3]])
    for (const rex of [undefined, 0x40, 0x48])
      for (const map of [[], [0x0f], [0x0f, 0x38], [0x0f, 0x3a]])
        yield () => [...prefixes, ...(rex ? [rex | random.below(8)] : []), ...map];
  for (const map of [1, 2, 3])
    for (let fields = 0; fields < 16; fields++)
      for (const hasThird of [false, true]) {
        const [wide, lengthAndPrefix] = [fields >> 3, fields & 7];
        const third = () => (hasThird ? random.below(16) : 15);
        yield () => [0xc4, (random.below(8) << 5) | map, (wide << 7) | (third() << 3) | lengthAndPrefix];
      }
  for (let fields = 0; fields < 8; fields++)
    for (const length of [0, 1])
      yield () => [0x62, 0xf1, 0x7c | ((fields >> 2) << 7) | (fields & 3), (length << 5) | 8];
}

export function* encodings(random) {
  const immediate = () => Array.from({ length: 8 }, () => random.byte());
  for (const opening of openings(random))
    for (let opcode = 0; opcode < 256; opcode++) {
      const isFloat = opcode >= 0xd8 && opcode <= 0xdf && opening().length === 0;
      for (let field = 0; field < 8; field++) {
        for (const other of isFloat ? [0, 1, 2, 3, 4, 5, 6, 7] : [random.below(8)])
          yield [...opening(), opcode, 0xc0 | (field << 3) | other, ...immediate()];
        const sib = random.below(2) ? [random.below(256)] : [];
        const modrm = 0x40 | (field << 3) | (sib.length ? 4 : [0, 1, 2, 3, 5, 6, 7][random.below(7)]);
        yield [...opening(), opcode, modrm, ...sib, [0, 32, -32 & 0xff][random.below(3)], ...immediate()];
      }
    }
}

function isUsable(instruction) {
  const { flow, form, operands } = instruction;
  if (flow !== "next" || ELSEWHERE.test(form.mnemonic) || handlerOf(instruction) === liftIntrinsic)
    return false;
  return operands.every(({ kind, register, index, segment, isNarrowAddress, value }) => {
    if (register === RSP || segment !== NO_REGISTER || isNarrowAddress) return false;
    if (form.mnemonic.startsWith("f") && kind === "register")
      return register % 8 < (form.mnemonic === "ffreep" ? 1 : 3);
    if (kind !== "memory" || form.mnemonic === "lea") return true;
    if (
      form.mnemonic.startsWith("bt") &&
      operands[1].kind === "register" &&
      [register, index].includes(operands[1].register)
    )
      return false;
    return register !== NO_REGISTER && register !== index && Math.abs(value) <= 32 && value % 32 === 0;
  });
}

/** Up to `count` instructions for each form and prefix, with their bytes and iced's view of them. */
export function modelledInstructions(random, count) {
  const candidates = [...encodings(random)];
  const bytes = new Uint8Array(SLOT * candidates.length);
  for (const [index, candidate] of candidates.entries()) bytes.set(candidate.slice(0, SLOT), SLOT * index);
  const decoder = new Decoder([{ address: 0, bytes }]);
  const groups = new Map();
  for (let address = 0; address < bytes.length; address += SLOT) {
    const instruction = decoder.decode(address);
    if (!isUsable(instruction)) continue;
    const key = 32 * instruction.form.id + instruction.prefixes;
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      .push(instruction);
  }
  return [...groups.values()].flatMap((group) =>
    Array.from({ length: Math.min(count, group.length) }, () => {
      const [instruction] = group.splice(random.below(group.length), 1);
      const own = bytes.subarray(instruction.address, instruction.next);
      const decoded = new (iced().Decoder)(64, own, 0).decode();
      return { instruction, bytes: own, text: decoded.toString(), undefinedFlags: decoded.rflagsUndefined };
    }),
  );
}
