/** Static assertions that a compiler gives types the model's sizes and offsets. */
import { spellType } from "../tree/spelling.ts";
import type { RecordType } from "../tree/types.ts";
import type { DefinitionWriter } from "./definitions.ts";
import type { DeclarationOrder } from "./order.ts";

function assertion(measure: string, expected: number): string {
  return `_Static_assert(${measure} == ${expected}, "the model's layout");`;
}

export function layoutAssertions({ sequence }: DeclarationOrder, writer: DefinitionWriter): string[] {
  const lines: string[] = [];
  const assertOffsets = (name: string, record: RecordType, base: number): void => {
    const { slots } = writer.plans.of(record);
    const written = new Set(slots.map(({ identity }) => identity));
    for (const field of record.fields) {
      if (field.bitSize > 0 || !written.has(field.identity)) continue;
      const { resolved } = field.type;
      if (field.name === "" && resolved.kind === "record") assertOffsets(name, resolved, base + field.offset);
      else lines.push(assertion(`__builtin_offsetof(${name}, ${field.name})`, base + field.offset));
    }
  };
  for (const type of sequence) {
    if (type.size === 0 || writer.isBare(type)) continue;
    lines.push(assertion(`sizeof(${spellType(type)})`, type.size));
    if (type.kind === "record") assertOffsets(spellType(type), type, 0);
  }
  return lines;
}
