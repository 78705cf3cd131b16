import { findAccesses } from "../../decompile/evidence/find-accesses.ts";
import { decompileFunction } from "../../decompile/index.ts";
import { inspectFunction } from "../../decompile/inspect/job.ts";
import { describeScope } from "../../export/dwarf/scope.ts";
import { summariseFunction } from "../../layout/summary/summarise.ts";
import { featuresJob } from "../../match/function-features.ts";
import { outlineJob } from "../../match/outline.ts";
import { summariseWithClues } from "../../naming/clues.ts";
import { callsJob } from "../../query/calls.ts";
import { codeJob } from "../../query/code.ts";
import { syntaxJob } from "../../query/syntax.ts";
import { recompilableBody } from "../../recompile/bodies.ts";
import { irJob } from "../artifacts/ir.ts";
import type { FunctionJob } from "../artifacts/producer.ts";
import { regionsJob } from "../artifacts/regions.ts";
import { trackedDecompile } from "../memo/tracked-decompile.ts";

/** The jobs that other threads can run, by a name that can be sent to them. */
export const JOBS = new Map<string, FunctionJob<never, unknown>>([
  ["ir", irJob],
  ["calls", callsJob],
  ["code", codeJob],
  ["syntax", syntaxJob],
  ["decompile", decompileFunction],
  ["tracked", trackedDecompile],
  ["inspect", inspectFunction],
  ["evidence", findAccesses],
  ["regions", regionsJob],
  ["recompilable", recompilableBody],
  ["features", featuresJob],
  ["scope", describeScope],
  ["outline", outlineJob],
  ["clues", summariseWithClues],
  ["summarise", summariseFunction],
]);
