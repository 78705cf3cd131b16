/** From one function's IR to its C tree. */

import type { FunctionDefinition, Variable } from "../c/tree/nodes.ts";
import type { IRFunction } from "../ir/function.ts";
import { Op } from "../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../ir/value.ts";
import { rewriteGraph } from "./emit/accesses.ts";
import { GraphBuilder } from "./emit/graph.ts";
import { ONCE, typeHelpers } from "./emit/helpers.ts";
import type { Slot } from "./emit/locals.ts";
import { Variables } from "./emit/variables.ts";
import type { Callee, Environment } from "./environment.ts";
import { prepare } from "./prepare/prepare.ts";
import { structure } from "./structure/structure.ts";
import { insertComments } from "./tidy/comments.ts";
import { declareLocals } from "./tidy/declare.ts";
import { type Label, nameLabels, nameLocals } from "./tidy/names.ts";
import { tidy } from "./tidy/tidy.ts";

export interface FunctionTree {
  readonly definition: FunctionDefinition;
  /** The locals that the model can say something about. */
  readonly locals: readonly Slot[];
  readonly labels: readonly Label[];
  /** Whether the function was past its budget of work, and so has more variables than it needs. */
  readonly isCoarse: boolean;
}

const COARSE_NOTE = "This function is too large to merge all its variables.";
/** A signal handler may `longjmp` from where a compiler sees no call, so each variable needs a slot of its own. */
const UNOPTIMISED = '__attribute__((optimize("O0")))';

function returnsTwice(value: Value): boolean {
  return value.op === Op.Call && value.call.returnsTwice;
}

/** It uses up `fn`, which it changes. */
export function buildFunctionTree(fn: IRFunction, environment: Environment): FunctionTree {
  const cfg = prepare(fn);
  const variables = new Variables(fn, cfg, environment);
  const { variable, binding } = environment.self;
  for (const helper of typeHelpers(binding.type)) environment.require(helper);
  if (environment.isCautious) environment.require(ONCE);
  const definition: FunctionDefinition = {
    variable,
    parameters: variables.parameters,
    body: [],
    address: fn.address === NO_ADDRESS ? undefined : fn.address,
    comment: environment.comment,
    specifiers: environment.isCautious && variables.uses.instructions.some(returnsTwice) ? [UNOPTIMISED] : [],
  };
  const { graph } = new GraphBuilder(cfg, variables);
  rewriteGraph(graph, definition, environment);
  const body = structure(graph);
  definition.body = body;
  tidy(body);
  const used = declareLocals(body, environment.table);
  const callees = new Map<Variable, Callee>();
  for (const value of variables.uses.instructions) {
    const callee = value.op === Op.Call ? variables.calls.calleeOf(value) : undefined;
    if (callee !== undefined) callees.set(callee.variable, callee);
  }
  nameLocals(body, used, environment, callees);
  insertComments(body, environment.comments);
  const { isCoarse } = variables;
  if (isCoarse) body.unshift({ kind: "comment", text: COARSE_NOTE });
  return {
    definition,
    locals: [...used, ...variables.locals.slots],
    labels: nameLabels(body, environment),
    isCoarse,
  };
}
