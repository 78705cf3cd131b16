/**
 * Which names a local may be named after: those that came with the binary or a library, or were inferred. Were the user's to
 * count, naming a field would rename locals all over the program, and renumber the rest.
 */

import type { Origin } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import type { Linked } from "../../c/names/paths.ts";
import type { Variable } from "../../c/tree/nodes.ts";
import type { CType } from "../../c/tree/types.ts";
import { findAt } from "../../tree/index.ts";
import type { DeclaredCallee, Environment } from "../environment.ts";

/** Names that say nothing. */
export const AUTOMATIC = /^(a\d+|r\d|(field|member|bits|data|sub|local|stack|struct|union|type)_[0-9a-f_]+)$/;

const isGiven = (origin: Origin | undefined): boolean => origin === "DebugInfo" || origin === "Library";

/** A symbol's `Variable` lasts only until the model changes. */
const entities = new WeakMap<Variable, Linked>();

export class GivenNames {
  constructor(private readonly table: Environment["table"]) {}

  /** Whether the names of a record, or of a typedef, and of its fields are given. */
  hasType(type: CType): boolean {
    return isGiven(this.table.definitionOf(type)?.origin);
  }

  /** The name that was inferred for the type or the field at a path, whatever the user has called it since. */
  inferredAt(path: string): string | undefined {
    const { inferredName } =
      (path === "" ? undefined : (findAt(this.table.model, path) as { inferredName?: string })) ?? {};
    return inferredName || undefined;
  }

  /** The last word of a struct's name, as `string` for `QString`. */
  wordFor(type: CType): string | undefined {
    let bare = type;
    while (bare.kind === "qualified") bare = bare.base;
    const isNamed = bare.resolved.kind === "record" && this.hasType(bare);
    const tag = "name" in bare && typeof bare.name === "object" ? bare.name : undefined;
    const name =
      (isNamed ? tag?.identifier : this.inferredAt(tag?.identity ?? "")?.replace(/_\d$/, "")) ?? "";
    const word = name.replace(/_t$/, "").match(/[A-Z]?[a-z]{2,}$|[A-Z]{2,}$/)?.[0];
    return AUTOMATIC.test(name) ? undefined : word?.toLowerCase();
  }

  ofSymbol(variable: Variable): string | undefined {
    const entity = this.entityOf(variable);
    return entity && "origin" in entity && !isGiven(entity.origin)
      ? entity.inferredName || undefined
      : variable.name;
  }

  ofParameters({ variable, parameterNames }: DeclaredCallee): readonly string[] {
    const entity = this.entityOf(variable);
    const prototype = entity && "prototype" in entity ? prototypeOf(entity) : undefined;
    if (prototype === undefined) return [];
    return isGiven(prototype.origin)
      ? parameterNames
      : prototype.arguments.map(({ inferredName }) => inferredName);
  }

  private entityOf(variable: Variable): Linked | undefined {
    const { role, identity } = variable;
    if (role === "local" || identity === "") return undefined;
    if (!entities.has(variable)) entities.set(variable, findAt(this.table.model, identity) as Linked);
    return entities.get(variable);
  }
}
