// Where nothing marks functions and callees are unknown, only the stack shows that a call does not return:
//
//   sub rsp, 24; …; call X;   push rbx; …; pop rbx; ret
//
// The second half returns with the stack as it found it. Run after the first, it would leave 24 bytes behind.
import type { Address } from "../../support/address.ts";
import type { CodeMap } from "./code-map.ts";

const MAX_INSTRUCTIONS = 4000;
/** Stands for the depth at the start, so that an instruction that resets the stack gives a lower one. */
const START_DEPTH = 1 << 24;

/** Whether the code at an address is a function, rather than the rest of one that has stack in use. With `needsFrame`, a leaf does not count. */
export function startsAfresh(code: CodeMap, start: Address, needsFrame = false): boolean {
  const seen = new Set<Address>();
  let hasFrame = false;
  const pending = [{ address: start, depth: START_DEPTH }];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    for (let { address, depth } = next; !seen.has(address); ) {
      const instruction = code.decode(address);
      if (seen.add(address).size > MAX_INSTRUCTIONS) return false;
      if (instruction === undefined) break;
      const { flow, destination } = instruction;
      depth = code.architecture.meaningOf(instruction).depthAfter(instruction, depth);
      const isLevel = depth === START_DEPTH;
      // A function makes a frame before it calls.
      if (depth < START_DEPTH || (isLevel && (flow === "call" || flow === "indirect-call"))) return false;
      if (isLevel && (flow === "return" || (flow === "jump" && !code.isCode(destination)))) {
        if (hasFrame || !needsFrame) return true;
        break;
      }
      hasFrame ||= depth > START_DEPTH;
      if (isLevel && hasFrame && flow === "indirect-jump") return true;
      if (flow === "jump" || flow === "branch") pending.push({ address: destination, depth });
      if (Number.isNaN(depth) || !(flow === "next" || flow === "branch" || flow.endsWith("call"))) break;
      address = instruction.next;
    }
  }
  return false;
}
