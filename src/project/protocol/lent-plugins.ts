/** Python's steps and other plug-ins, as TypeScript ones. python/osteon/_lending.py is the other end. */
import { hasEngine } from "../../../mixins/project/engine.ts";
import { pathOf, type Root } from "../../tree/index.ts";
import type { AnalysisStep } from "../analysis/options.ts";
import type { Product } from "../artifacts/producer.ts";
import type { Plugin, Producer } from "../plugins/plugin.ts";
import { type Handles, structNamesOf } from "./handles.ts";
import { blaming, type CallPython } from "./messages.ts";

/** A plug-in's attributes, with its kind and the number under which Python runs it. */
export interface Lent {
  readonly id: number;
  readonly kind: "step" | "artifact";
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

export function borrow({ id, kind, ...attributes }: Lent, handles: Handles, callPython: CallPython): Plugin {
  const call = <Result>(method: string, model: Root, more: object = {}): Result =>
    blaming(`${kind} "${attributes.name}" failed`, () =>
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
  return {
    ...attributes,
    produce: (model, entities) => call<Product>("produce", model, { paths: entities.map(pathOf) }),
  } satisfies Producer;
}
