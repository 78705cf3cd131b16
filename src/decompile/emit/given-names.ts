/**
 * Which names a local may be named after: those that came with the binary or a library, or were inferred. Were the user's to
 * count, naming a field would rename locals all over the program, and renumber the rest.
 */

import type { Origin } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import type { Linked } from "../../c/names/paths.ts";
import type { Variable } from "../../c/tree/nodes.ts";
import type { CType } from "../../c/tree/types.ts";
import type { DeclaredCallee, Environment } from "../environment.ts";
import { entityOf, type Identified } from "../model/entities.ts";

/** Names that say nothing. */
export const AUTOMATIC = /^(a\d+|r\d|(field|member|bits|data|sub|local|stack|struct|union|type)_[0-9a-f_]+)$/;

const isGiven = (origin: Origin | undefined): boolean => origin === "DebugInfo" || origin === "Library";

export class GivenNames {
  constructor(private readonly table: Environment["table"]) {}

  /** Whether the names of a record, or of a typedef, and of its fields are given. */
  hasType(type: CType): boolean {
    return isGiven(this.table.definitionOf(type)?.origin);
  }

  /** The name that was inferred for a type or a field, whatever the user has called it since. */
  inferredFor(part: Identified): string | undefined {
    return (
      (entityOf(this.table.model, part) as { inferredName?: string } | undefined)?.inferredName || undefined
    );
  }

  /** The last word of a struct's name, as `string` for `QString`. */
  wordFor(type: CType): string | undefined {
    let bare = type;
    while (bare.kind === "qualified") bare = bare.base;
    const isNamed = bare.resolved.kind === "record" && this.hasType(bare);
    const tag = "name" in bare && typeof bare.name === "object" ? bare.name : undefined;
    const name = (isNamed ? tag?.identifier : tag && this.inferredFor(tag)?.replace(/_\d$/, "")) ?? "";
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
    return variable.role === "local"
      ? undefined
      : (entityOf(this.table.model, variable) as Linked | undefined);
  }
}
