// Instructions in the assembler's syntax.
import { NO_REGISTER } from "../../../machine/register-file.ts";
import { formatAddress } from "../../../support/address.ts";
import { SP, V0 } from "../registers.ts";
import { SIZE_LETTERS, UNKNOWN } from "./forms.ts";
import type { Operand, Operation } from "./instruction.ts";

export function textOf({ mnemonic, operands }: Pick<Operation, "mnemonic" | "operands">): string {
  if (mnemonic === UNKNOWN) return `${mnemonic} ${formatAddress(operands[0].value)}`;
  const parts: string[] = [];
  for (let index = 0; index < operands.length; index += operands[index].listLength || 1) {
    const operand = operands[index];
    const list = operands.slice(index, index + operand.listLength).map(registerText);
    const text = list.length > 0 ? `{${list.join(", ")}}` : operandText(operand);
    parts.push(operand.lane < 0 ? text : `${text}[${operand.lane}]`);
  }
  return `${mnemonic} ${parts.join(", ")}`.trimEnd();
}

export function registerText({ register, size, laneSize, lane }: Operand): string {
  if (register < V0) return generalText(register, size);
  const letter = SIZE_LETTERS[Math.log2(laneSize || size)];
  if (laneSize === 0) return `${letter}${register - V0}`;
  return `v${register - V0}.${lane < 0 ? size / laneSize : ""}${letter}`;
}

function generalText(register: number, size = 8): string {
  if (register === SP) return size === 8 ? "sp" : "wsp";
  return (size === 8 ? "x" : "w") + (register === NO_REGISTER ? "zr" : register);
}

function operandText(operand: Operand): string {
  const { kind, name, value, wideValue } = operand;
  if (kind === "register") return registerText(operand) + modifierText(operand);
  if (kind === "immediate") return name || numberText(wideValue ?? value) + modifierText(operand);
  return kind === "branch" || operand.isFixed ? formatAddress(value) : memoryText(operand);
}

function memoryText(operand: Operand): string {
  const { register, index, value, modifier, update } = operand;
  const base = generalText(register);
  if (update === "after")
    return `[${base}], ${index === NO_REGISTER ? numberText(value) : generalText(index)}`;
  if (modifier !== "")
    return `[${base}, ${generalText(index, modifier.endsWith("w") ? 4 : 8)}${modifierText(operand)}]`;
  if (update === "before") return `[${base}, ${numberText(value)}]!`;
  return value === 0 ? `[${base}]` : `[${base}, ${numberText(value)}]`;
}

function modifierText({ modifier, amount }: Operand): string {
  if (modifier === "" || (modifier === "lsl" && amount === 0)) return "";
  return amount === 0 && modifier.includes("xt") ? `, ${modifier}` : `, ${modifier} #${amount}`;
}

function numberText(value: number | bigint): string {
  const magnitude = value < 0 ? -value : value;
  return `#${value < 0 ? "-" : ""}${magnitude < 10 ? magnitude : `0x${magnitude.toString(16)}`}`;
}
