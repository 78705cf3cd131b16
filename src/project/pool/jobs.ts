import { decompileFunction } from "../../c/decompile/index.ts";
import { irJob } from "../artifacts/ir.ts";
import type { FunctionJob } from "../artifacts/producer.ts";

/** The jobs that other threads can run, by a name that can be sent to them. */
export const JOBS = new Map<string, FunctionJob<never, unknown>>([
  ["ir", irJob],
  ["decompile", decompileFunction],
]);
