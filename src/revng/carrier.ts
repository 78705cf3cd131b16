import { isWritten } from "../tree/data-writer.ts";
import type { Entity } from "../tree/index.ts";
import type { ExactData } from "../tree/yaml-data.ts";
import { Losses } from "./losses.ts";

export type Written = Record<string, ExactData>;
type Converted = Record<string, ExactData | undefined>;

/** Writes our objects as rev.ng's, and notes every field that it leaves behind. */
export class Carrier {
  readonly losses = new Losses();
  private readonly globalNames = new Set<string>();

  /**
   * `shared` fields are copied as they are. `converted` gives the others that rev.ng has; a field of ours
   * that is accounted for in another way is named there too, as `undefined`.
   */
  carry(entity: Entity, shared: readonly string[], converted: Converted = {}): Written {
    const written: Converted = {};
    for (const field of entity.$struct.fields) {
      const isConverted = Object.hasOwn(converted, field.name);
      if (isConverted) written[field.name] = undefined;
      if (isConverted || !isWritten(entity, field)) continue;
      if (shared.includes(field.name)) written[field.name] = entity.$values[field.index] as ExactData;
      else {
        const place = field.name === "Origin" ? field.name : `${entity.$struct.name}.${field.name}`;
        this.losses.note(`${place} is dropped: rev.ng has no such field`);
      }
    }
    const entries = Object.entries({ ...written, ...converted });
    return Object.fromEntries(entries.filter(([, value]) => !isEmpty(value))) as Written;
  }

  /** In rev.ng, functions, segments, types and enum entries all share one namespace. */
  globalName(name: string): string {
    return this.unique(name, this.globalNames);
  }

  /** Makes the names of one struct or prototype differ from one another, and from the global ones. */
  localNames(members: readonly Written[]): void {
    const taken = new Set<string>();
    for (const member of members)
      if (typeof member.Name === "string") member.Name = this.unique(member.Name, taken);
  }

  private unique(wanted: string, scope: Set<string>): string {
    if (wanted === "") return wanted;
    let name = wanted;
    // A scope's size is a suffix that few other clashes will have used.
    for (let tries = 0; scope.has(name) || this.globalNames.has(name); tries++)
      name = tries === 0 ? `${wanted}_` : `${wanted}_${scope.size + tries}`;
    if (name !== wanted) this.losses.note("a name got a suffix, since rev.ng allows each only once");
    scope.add(name);
    return name;
  }
}

function isEmpty(value: ExactData | undefined): boolean {
  return value === undefined || value === "" || (Array.isArray(value) && value.length === 0);
}
