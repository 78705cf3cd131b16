// Tells the code that changes or reads the floating-point environment from the idioms with which compilers truncate
// a `long double`, and read the answer of an x87 test.
import type { Instruction } from "./flow/instruction.ts";

/** The bits of the x87's control word that make it round towards zero. */
const TRUNCATING = 0xc00;
/** The instructions that leave their answer in the status word. */
const STATUS_GIVERS = new Set(["fxam", "ftst", "fprem", "fprem1"]);
const ENVIRONMENT_USERS = new Set(
  "ldmxcsr stmxcsr vldmxcsr vstmxcsr fldcw fnstcw fnstsw fnclex fnstenv fldenv fninit".split(" "),
);

const usersByForm: boolean[] = [];

/** The nearest instruction on one side that does more to the x87 than to arrange its stack. */
function nearestFloatWork(block: readonly Instruction[], index: number, step: 1 | -1): number {
  let at = index + step;
  while (at in block && !/^f(?!xch$|ld$|ld1$|ldz$|stp$|nstcw$)/.test(block[at].form.mnemonic)) at += step;
  return at;
}

function is(instruction: Instruction | undefined, mnemonic: string): boolean {
  return instruction?.form.mnemonic === mnemonic;
}

/** Whether it is an integer store between two loads of the control word, as in a C cast. */
export function isBracketedStore(block: readonly Instruction[], index: number): boolean {
  return (
    (is(block[index], "fist") || is(block[index], "fistp")) &&
    is(block[nearestFloatWork(block, index, -1)], "fldcw") &&
    is(block[nearestFloatWork(block, index, 1)], "fldcw")
  );
}

function setsTruncation({ form, operands: [target, source] }: Instruction): boolean {
  if (source?.kind !== "immediate") return false;
  const bits = target.isHighByte ? source.value << 8 : source.value;
  return form.mnemonic === "or" ? bits === TRUNCATING : form.mnemonic === "mov" && bits === 0xc7f;
}

/** Whether the next use of the x87 after this instruction reads the status word that it sets. */
export function givesStatus(block: readonly Instruction[], index: number): boolean {
  return (
    STATUS_GIVERS.has(block[index]?.form.mnemonic) && is(block[nearestFloatWork(block, index, 1)], "fnstsw")
  );
}

function readsGivenStatus(block: readonly Instruction[], index: number): boolean {
  return givesStatus(block, nearestFloatWork(block, index, -1));
}

/** Whether an instruction bears on the environment, be it only as part of an idiom. */
export function touchesEnvironment({ form }: Instruction): boolean {
  usersByForm[form.id] ??= ENVIRONMENT_USERS.has(form.mnemonic);
  return usersByForm[form.id];
}

/** Whether a function's own code uses the environment, other than in the idioms. */
export function usesEnvironment(
  blocks: readonly { readonly instructions: readonly Instruction[] }[],
): boolean {
  const casts =
    blocks.some(({ instructions }) => instructions.some(setsTruncation)) &&
    blocks.some(({ instructions }) => instructions.some((_, index) => isBracketedStore(instructions, index)));
  const isIdiom = (block: readonly Instruction[], index: number): boolean => {
    if (is(block[index], "fnstsw")) return readsGivenStatus(block, index);
    if (!is(block[index], "fldcw")) return casts && is(block[index], "fnstcw");
    return (
      casts &&
      ([1, -1] as const).some((step) => isBracketedStore(block, nearestFloatWork(block, index, step)))
    );
  };
  return blocks.some(({ instructions }) =>
    instructions.some((each, index) => touchesEnvironment(each) && !isIdiom(instructions, index)),
  );
}
