// Position-independent code of the large and medium models reaches things by their distance from the GOT. Once a
// function's values have been followed, the small model's instruction takes the place of each use:
//
//   L: lea r15, [L]; movabs r11, GOT-L; add r15, r11        lea r15, [GOT]
//   movabs rax, x-GOT; mov edi, [r15+rax]                   mov edi, [x]
//   movabs rax, f-GOT; add rax, r15; call rax               lea rax, [f]; call f
import { WORD } from "../../../abi/x64.ts";
import type { AddressFlow, AddressIdioms } from "../../../machine/address-flow.ts";
import { isCall } from "../../../machine/architecture.ts";
import type { Known } from "../../../machine/known-values.ts";
import { present } from "../../../support/errors.ts";
import type { Instruction } from "./instruction.ts";
import type { Operand } from "./operand.ts";
import { NO_REGISTER } from "./registers.ts";
import { formOf, memoryAt, replace, transferTo } from "./stand-ins.ts";

export const CODE_MODELS: AddressIdioms = {
  plainFormOf,
  retake: (lea: Instruction, address) => replace(lea, lea.form, [lea.operands[0], memoryAt(address, 0)]),
};

function plainFormOf(instruction: Instruction, flow: AddressFlow): Instruction | undefined {
  const { form, operands } = instruction;
  const [first, second] = operands;
  if ((form.flow === "indirect-call" || form.flow === "indirect-jump") && first.kind === "register")
    return directFormOf(instruction, flow);
  if (form.mnemonic === "add" && first.size === WORD && !isSum(first)) {
    const sum = flow.sum(read(first, flow), read(second, flow));
    if (sum !== undefined && first.kind === "register")
      return replace(instruction, formOf("lea"), [first, memoryAt(sum, 0)]);
    if (flow.findsBase) {
      flow.store(placeOf(first, flow), WORD, { kind: "base", value: present(sum) });
      return replace(instruction, formOf("nothing"), []);
    }
    if (sum !== undefined) flow.cannotSpell(sum);
  }
  const memory = operands.find(isSum);
  const sum = memory && flow.sum(flow.get(memory.register), flow.get(memory.index), memory.value);
  if (sum === undefined) return undefined;
  const fixed = operands.map((operand) => (operand === memory ? memoryAt(sum, memory.size) : operand));
  return replace(instruction, form, fixed);
}

function directFormOf(transfer: Instruction, flow: AddressFlow): Instruction | undefined {
  const destination = flow.destinationIn(transfer.operands[0].register);
  if (destination === undefined) return undefined;
  const { address, isSlot } = destination;
  const verb = isCall(transfer) ? "call" : "jump";
  if (isSlot) return replace(transfer, formOf(`${verb}Through`), [memoryAt(address, WORD)]);
  return transferTo(transfer, formOf(verb), address);
}

function read(operand: Operand, flow: AddressFlow): Known | undefined {
  if (operand.size < WORD) return undefined;
  if (operand.kind === "register") return flow.get(operand.register);
  return flow.load(
    operand.isRipRelative ? { kind: "address", value: operand.value } : placeOf(operand, flow),
  );
}

function placeOf({ kind, register, index, value }: Operand, flow: AddressFlow): Known | undefined {
  return kind === "memory" && index === NO_REGISTER ? flow.placeAt(register, value) : undefined;
}

function isSum({ kind, register, index, scale, segment, isNarrowAddress }: Operand): boolean {
  const hasBoth = kind === "memory" && register !== NO_REGISTER && index !== NO_REGISTER;
  return hasBoth && scale === 1 && segment === NO_REGISTER && !isNarrowAddress;
}
