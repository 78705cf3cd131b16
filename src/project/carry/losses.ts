// What could not be carried, in words.
import { Loss } from "../../../generated/typescript/carry.ts";
import type { Binary } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { type Entity, pathOf } from "../../tree/index.ts";
import { keyOf } from "../../tree/keys.ts";
import { describe, nameOf } from "../editing/name-clashes.ts";
import { callablesOf } from "../follow/claims.ts";
import type { Listed } from "../model-index.ts";

const NOUNS: Partial<Record<string, string>> = {
  Fields: "field",
  BitFields: "field",
  Arguments: "parameter",
  Entries: "entry",
  LocalVariables: "local",
  Comments: "comment",
  ShownLiterals: "way to show a number",
  CallSites: "call",
};

export class Losses {
  readonly #losses = new Map<string, Loss>();

  constructor(private readonly old: Binary) {}

  /** `attribute` is for a thing of which only that is lost. */
  add(entity: Entity, reason: string, attribute?: string): void {
    const whole = this.#subjectOf(entity);
    const path = attribute ? `${pathOf(entity).replace(/\/$/, "")}/${attribute}` : pathOf(entity);
    const subject = attribute
      ? `the ${attribute.replace(/\B[A-Z]/g, " $&").toLowerCase()} of ${whole}`
      : whole;
    if (!this.#losses.has(path)) this.#losses.set(path, new Loss({ path, subject, reason }));
  }

  get all(): Loss[] {
    return [...this.#losses.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  #subjectOf(entity: Entity): string {
    const [owner, list = ""] = [entity.$owner as Entity | undefined, entity.$field?.name];
    if (owner === undefined) return "the binary";
    if (owner.$owner === undefined) {
      if (!("tags" in entity)) return pathOf(entity);
      const user =
        "arguments" in entity && callablesOf(this.old).find((each) => prototypeOf(each) === entity);
      return user ? `the prototype of ${nameOf(user)}` : describe(entity as Listed);
    }
    const { name, body } = entity as { name?: string; body?: string };
    const label = name || (body ? JSON.stringify(body) : `at ${String(keyOf(entity)[0]).split(":")[0]}`);
    return `the ${NOUNS[list] ?? list} ${label} of ${this.#subjectOf(owner)}`;
  }
}
