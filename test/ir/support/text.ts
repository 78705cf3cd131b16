import type { IRFunction } from "../../../src/ir/function.ts";
import { parseModule } from "../../../src/ir/text/parse.ts";

export function parseFunction(text: string): IRFunction {
  return parseModule(text, "test.ir").functions[0];
}
