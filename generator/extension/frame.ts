/**
 * A schema that says `extends: osteon` has no root of its own. A struct of it that has the name of one of Osteon's
 * is a holder: it has the fields that are added to that one. A root is made up that has one of each holder.
 */
import { type Located, type Mistakes, parseLocated } from "../document.ts";
import { readName, typeNames } from "../names.ts";
import type { ResolvedExtension, ResolvedField, ResolvedSchema, ResolvedStruct } from "../resolved.ts";
import type { Definitions } from "../schema/definitions.ts";

const ROOT = "Extension";

const hasMetadata = ({ fields }: ResolvedStruct): boolean =>
  fields.some(({ names }) => names.wire === "Metadata");

export class Frame {
  readonly rootName: Located;
  readonly definition: Located;
  readonly #name: string;
  /** Those of Osteon's structs that have a holder. */
  readonly #extended = new Map<ResolvedStruct, Located>();

  constructor(
    entries: { extends?: Located; name?: Located },
    sources: readonly Located[],
    private readonly osteon: ResolvedSchema,
    mistakes: Mistakes,
  ) {
    entries.extends?.choice(["osteon"]);
    this.#name = readName(entries.name) ?? "";
    const open = new Map(osteon.structs.filter(hasMetadata).map((struct) => [struct.names.wire, struct]));
    for (const source of sources) {
      const name = source.peek("name")?.text() ?? "";
      const struct = open.get(name);
      if (name === ROOT) source.report(`an extension's root is called ${ROOT}: choose another name`);
      if (struct && source.peek("type")?.text() === "struct") this.#extended.set(struct, source);
    }
    if (this.#extended.size === 0)
      entries.extends?.report(
        `it extends nothing: name a struct after one of ${[...open.keys()].join(", ")}`,
      );
    mistakes.throwIfAny();
    const fields = [...this.#extended.keys()].map(({ names }) => ({ name: names.wire, type: names.wire }));
    const locate = (value: unknown) => parseLocated(JSON.stringify(value), "the extension's root", mistakes);
    this.rootName = locate(ROOT);
    this.definition = locate({
      name: ROOT,
      type: "struct",
      doc: "Holds an added field while it is in use.",
      fields,
    });
  }

  /** Checks the holders, and names their classes as in `FunctionFields`. */
  finish({ types }: Definitions, places: ReadonlyMap<ResolvedField, Located>): ResolvedExtension {
    const holders = new Map<ResolvedStruct, ResolvedStruct>();
    for (const [struct, source] of this.#extended) {
      const { wire } = struct.names;
      const holder = types.get(wire);
      if (holder?.kind !== "struct") continue;
      holders.set(struct, holder);
      for (const key of ["abstract", "inherits", "key"])
        source.peek(key)?.report(`a struct that extends ${wire} takes only fields`);
      if (types.has(`${wire}Fields`))
        source.report(`its class is called ${wire}Fields: rename the type of that name`);
      Object.assign(holder, { names: { ...typeNames(`${wire}Fields`), wire } });
      const taken = new Set(struct.concrete.flatMap(({ fields }) => fields.map(({ names }) => names.ts)));
      for (const field of holder.fields) {
        const at = places.get(field);
        if (taken.has(field.names.ts)) at?.report(`${wire} has a field ${field.names.wire} already`);
        if (field.isRequired || field.isConst)
          at?.report(
            `every ${wire} starts without this field: make it optional or give it a default, and not const`,
          );
      }
    }
    const root = types.get(ROOT);
    for (const [field, at] of places) {
      const isOfRoot = root?.kind === "struct" && root.fields.includes(field);
      const holder = [...holders.values()].find((each) => each === field.type);
      if (holder && !isOfRoot)
        at.report(`an extension cannot hold Osteon's ${holder.names.wire}: store its address or its path`);
    }
    return { name: this.#name, osteon: this.osteon, holders };
  }
}
