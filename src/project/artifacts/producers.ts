import { produceDecompile } from "./decompile.ts";
import { produceHeader } from "./header.ts";
import { produceIr } from "./ir.ts";
import type { Producer } from "./producer.ts";

/** What makes each artifact of schema/artifacts.yml. */
export const PRODUCERS = new Map<string, Producer>([
  ["header", produceHeader],
  ["ir", produceIr],
  ["decompile", produceDecompile],
]);
