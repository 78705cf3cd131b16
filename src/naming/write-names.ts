/** Puts inferred names into the model, where they take nothing from a symbol, a library or the user. */
import type {
  Argument,
  GlobalVariable,
  Function as ModelFunction,
  StructDefinition,
  StructField,
} from "../../generated/typescript/model.ts";
import { toIdentifier } from "../c/names/identifiers.ts";
import { libraryAttributes } from "../debug/library/attributes.ts";
import { tableFor } from "../debug/library/choice.ts";
import { readLibraryTable } from "../debug/library/table.ts";
import type { Program } from "../machine/program.ts";
import type { Proposal } from "./ballot.ts";

type Namable = ModelFunction | GlobalVariable | StructDefinition | StructField | Argument;

/** What Osteon calls things that have no name, which must go on meaning those. */
const AUTOMATIC =
  /^((sub|data|struct|union|enum|type|field|member|bits|local|label)_[\da-f_]+|[av]\d+|main|result|frame)$/;
const MOST_NAMESAKES = 9;

export class NameWriter {
  private readonly ordinary: Set<string>;
  private readonly tags: Set<string>;
  private readonly isLibraryName: (name: string) => boolean;

  constructor({ model, image }: Program) {
    const own = [...model.functions, ...model.globalVariables];
    const definitions = model.typeDefinitions.slice();
    this.tags = new Set(definitions.map(({ name }) => name));
    this.ordinary = new Set([
      ...[...own, ...model.importedDynamicFunctions, ...model.importedVariables].map(({ name }) => name),
      ...own.flatMap(({ exportedNames }) => [...exportedNames]),
      ...definitions.flatMap((each) =>
        each.kind === "EnumDefinition"
          ? each.entries.flatMap(({ name, aliases }) => [name, ...aliases])
          : each.kind === "StructDefinition"
            ? []
            : [each.name],
      ),
    ]);
    // A compiler takes a function of such a name for the library's, and so does a linker.
    const { functions = {}, variables = {} } = tableFor(image) ?? readLibraryTable("glibc-x86_64") ?? {};
    this.isLibraryName = (name) =>
      Object.hasOwn(functions, name) ||
      Object.hasOwn(variables, name) ||
      libraryAttributes(name) !== undefined;
  }

  symbol(entity: ModelFunction | GlobalVariable, proposal: Proposal): void {
    // Names in capitals are left to the system's constants.
    const plain = /[a-z]/.test(proposal.name) ? proposal.name : proposal.name.toLowerCase();
    this.write(
      entity,
      { ...proposal, name: this.isLibraryName(plain) ? `own_${plain}` : plain },
      this.ordinary,
    );
  }

  struct(struct: StructDefinition, proposal: Proposal): void {
    this.write(struct, proposal, this.tags);
  }

  /** A field or a parameter. */
  part(
    part: StructField | Argument,
    proposal: Proposal,
    siblings: Iterable<{ readonly name: string }>,
  ): void {
    const name = /[a-z]/.test(proposal.name) ? proposal.name : proposal.name.toLowerCase();
    if ("index" in part && this.ordinary.has(name)) return;
    this.write(part, { ...proposal, name }, new Set(Array.from(siblings, (sibling) => sibling.name)));
  }

  /** Where the user has named it, what was inferred is still on record. */
  private write(entity: Namable, { name: wanted, reason }: Proposal, taken: Set<string>): void {
    const stem = toIdentifier(wanted);
    if (AUTOMATIC.test(stem)) return;
    let name = stem;
    for (let number = 2; taken.has(name) && name !== entity.name; number++) {
      if (number > MOST_NAMESAKES) return;
      name = `${stem}_${number}`;
    }
    taken.add(name);
    // A struct that the user has edited is carried over with the names that were inferred last time.
    if (entity.name === "" || entity.name === entity.inferredName) entity.name = name;
    entity.inferredName = name;
    entity.nameReason = reason;
  }
}
