/** Python's steps and other plug-ins, as TypeScript ones. python/osteon/_lending.py is the other end. */
import { hasEngine } from "../../../mixins/project/engine.ts";
import { InputError } from "../../support/errors.ts";
import { pathOf, type Root } from "../../tree/index.ts";
import type { AnalysisStep } from "../analysis/options.ts";
import type { Product } from "../artifacts/producer.ts";
import type { Plugin, Producer } from "../plugins/plugin.ts";
import type { Pass, Rewriter } from "../plugins/rewriter.ts";
import { passOn } from "../plugins/run-pass.ts";
import { type Handles, structNamesOf } from "./handles.ts";
import { blaming, type CallPython } from "./messages.ts";

/** A plug-in's attributes, with its kind and the number under which Python runs it. */
export interface Lent {
  readonly id: number;
  readonly kind: "step" | "pass" | "artifact";
  readonly name: string;
}

const identities = new WeakMap<Root, number>();
let modelsSeen = 0;

/** By this, Python knows a model again that an earlier plug-in was given. */
function identityOf(model: Root): number {
  const identity = identities.get(model) ?? ++modelsSeen;
  identities.set(model, identity);
  return identity;
}

/** Those whose pass is running in Python. */
const rewriters = new Map<number, Rewriter>();
let rewritersSeen = 0;

/** An argument of an edit. A value or a block goes by its index, an entity by its path, and an integer as text. */
type Operand =
  boolean | string | { value: number } | { block: number } | { entity: string } | { integer: string };

function rewriterOf(number: number): Rewriter {
  const rewriter = rewriters.get(number);
  if (rewriter) return rewriter;
  throw new InputError("a rewriter is good only until its pass returns");
}

function resolve({ code, model }: Rewriter, operand: Operand): unknown {
  if (typeof operand !== "object" || operand === null) return operand;
  if ("value" in operand) return code.values[operand.value];
  if ("block" in operand) return code.blocks[operand.block];
  return "entity" in operand ? model.get(operand.entity) : BigInt(operand.integer);
}

export const rewriterMethods = {
  rewriterCode: (request: { rewriter: number }) => rewriterOf(request.rewriter).code.toData(),
  rewriterEdit(request: {
    rewriter: number;
    edit: Exclude<keyof Rewriter, "model" | "function" | "code">;
    operands: Operand[];
  }) {
    const rewriter = rewriterOf(request.rewriter);
    Reflect.apply(
      rewriter[request.edit],
      rewriter,
      request.operands.map((each) => resolve(rewriter, each)),
    );
  },
};

export function borrow({ id, kind, ...attributes }: Lent, handles: Handles, callPython: CallPython): Plugin {
  const call = <Result>(
    method: string,
    model: Root,
    more: object = {},
    culprit = `${kind} "${attributes.name}"`,
  ): Result =>
    blaming(`${culprit} failed`, () =>
      callPython<Result>(method, {
        plugin: id,
        handed: {
          structs: structNamesOf(model),
          layer: model.$layer.below ? "project" : "base",
          identity: identityOf(model),
          hasEngine: hasEngine(model),
          opened: handles.open(model),
        },
        ...more,
      }),
    );
  if (kind === "step")
    return { ...attributes, run: (model: Root) => call<boolean>("run_step", model) } satisfies AnalysisStep;
  if (kind === "pass")
    return {
      ...attributes,
      rewrite(rewriter) {
        const number = ++rewritersSeen;
        rewriters.set(number, rewriter);
        try {
          const more = { rewriter: number, path: pathOf(rewriter.function) };
          call("rewrite", rewriter.model, more, passOn(attributes.name, rewriter.function));
        } finally {
          rewriters.delete(number);
        }
      },
    } satisfies Pass;
  return {
    ...attributes,
    produce: (model, entities) => call<Product>("produce", model, { paths: entities.map(pathOf) }),
  } satisfies Producer;
}
