import type { Block } from "../../../src/ir/block.ts";
import type { IRFunction } from "../../../src/ir/function.ts";
import { attempt } from "../../support/programs.ts";

function terminator({ successors }: Block): string {
  const [first, ...rest] = successors.map(({ id }) => `label %b${id}`);
  if (first === undefined) return "ret void";
  if (rest.length <= 1) return rest.length === 0 ? `br ${first}` : `br i1 %c, ${first}, ${rest[0]}`;
  return `switch i32 %n, ${first} [${rest.map((label, index) => `i32 ${index}, ${label}`).join(" ")}]`;
}

/** LLVM's region tree of each function's control flow, in the form of `describeTree`. */
export function llvmRegions(functions: readonly IRFunction[]): string[][] {
  const input = functions
    .map((fn, index) => {
      const body = fn.blocks.map((block) => `b${block.id}:\n  ${terminator(block)}\n`).join("");
      return `define void @f${index}(i1 %c, i32 %n) {\n${body}}\n`;
    })
    .join("");
  const { status, stderr } = attempt("opt", ["-passes=print<regions>", "-disable-output"], { input });
  if (status !== 0) throw new Error(stderr);
  return stderr
    .split("Region tree:")
    .slice(1)
    .map((tree) => {
      const path: string[] = [];
      return [...tree.matchAll(/\[(\d+)\] (.*)/g)]
        .map(([, depth, name]) => {
          path[depth] = name.trim().replace("<Function Return>", "end");
          return `${path[depth]} in ${path[depth - 1] ?? "none"}`;
        })
        .sort();
    });
}
