/** The function that runs an instruction which C cannot say. */
import { createHash } from "node:crypto";
import { spellDeclaration, spellType } from "../../c/tree/spelling.ts";
import type { FunctionType } from "../../c/tree/types.ts";
import { type Assembly, SLOT_SIZE } from "../../ir/assembly.ts";
import type { Helper } from "./helpers.ts";

export function assemblyHelper(assembly: Assembly, { parameters, result }: FunctionType): Helper {
  const { mnemonic, text, pointer, clobbers } = assembly;
  const name = `osteon_${mnemonic}_${createHash("sha256").update(text).digest("hex").slice(0, 8)}`;
  const { resolved } = result;
  const outputs =
    resolved.kind === "record" ? resolved.fields.map(({ type }) => type) : result.size ? [result] : [];
  const inputs = parameters.map((type, index) => spellDeclaration(type, `a${index}`));
  const slots = [...inputs, ...outputs.map((type, index) => spellDeclaration(type, `r${index}`))];
  const members = slots.map((slot) => `_Alignas(${SLOT_SIZE}) ${slot};`).join(" ");
  const given = outputs.map((_, index) => `slots.r${index}`).join(", ");
  const changed = ["memory", "cc", ...clobbers].map((each) => `"${each}"`).join(", ");
  const lines = [
    `struct { ${members} } slots = { ${parameters.map((_, index) => `a${index}`).join(", ")} };`,
    `__asm__ volatile(${JSON.stringify(text)} : : "${pointer}"(&slots) : ${changed});`,
    ...(outputs.length > 0 ? [`return (${spellType(result)}){ ${given} };`] : []),
  ];
  const head = spellDeclaration(result, `${name}(${inputs.join(", ") || "void"})`);
  return { name, kind: "function", text: `static inline ${head} {\n  ${lines.join("\n  ")}\n}` };
}
