// The parameters, locals and labels that a function's C shows, by which the user refers to them.
import type { Binary, Function, TypeDefinition } from "../../../generated/typescript/model.ts";
import { toIdentifier } from "../../c/names/identifiers.ts";
import { spellType } from "../../c/tree/spelling.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { type CType, elementOf, pointeeOf } from "../../c/tree/types.ts";
import { decompileTree } from "../../decompile/index.ts";
import { Symbols } from "../../decompile/model/symbols.ts";
import type { Program } from "../../machine/program.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { messageOf } from "../../support/errors.ts";
import { revisionOf } from "../../tree/index.ts";

/** The binary's code, as a model describes it. */
export interface ProgramSource {
  readonly hasBinary: boolean;
  program(model: Binary): Program;
}

export interface ShownLocal {
  /** Its `Location` in the model. */
  readonly key: string;
  readonly name: string;
  /** What it would be printed as with no name. */
  readonly automaticName: string;
  /** The name that the model had for it then. */
  readonly givenName: string;
  /** A label has none. */
  readonly type: CType | undefined;
  /** The ID of the definition that its type leads to. */
  readonly leadsTo: bigint | undefined;
}

export interface PrintedScope {
  readonly locals: readonly ShownLocal[];
  /** There may be more than the prototype has. */
  readonly parameters: readonly { readonly name: string; readonly type: string }[];
  readonly result: string;
  /** Why there is no C, if there is none. */
  readonly failure?: string;
}

/** What a local is printed as by now, if only names have changed. */
export function currentName(fn: Function, { key, name, automaticName, givenName }: ShownLocal): string {
  const given = fn.localVariables.get(key)?.name ?? "";
  return given === givenName ? name : toIdentifier(given) || automaticName;
}

function definitionBehind(table: TypeTable, outermost: CType): TypeDefinition | undefined {
  const inner = pointeeOf(outermost) ?? elementOf(outermost);
  return inner ? definitionBehind(table, inner) : table.definitionOf(outermost.resolved);
}

function print(programOf: () => Program, entry: string): PrintedScope {
  try {
    const program = programOf();
    const { table } = Symbols.of(program);
    const { locals, labels, definition } = decompileTree(program, fromMetaAddress(entry));
    const known = program.model.functions.get(entry)?.localVariables;
    const prototype = definition.variable.type.resolved;
    return {
      locals: [...locals, ...labels].map((local) => {
        const { key, name, automaticName } = local;
        const type = "type" in local ? (local.type as CType) : undefined;
        const leadsTo = type && definitionBehind(table, type)?.id;
        return { key, name, automaticName, givenName: known?.get(key)?.name ?? "", type, leadsTo };
      }),
      parameters: definition.parameters.map(({ name, type }) => ({ name, type: spellType(type) })),
      result: prototype.kind === "function" ? spellType(prototype.result) : "void",
    };
  } catch (error) {
    return { locals: [], parameters: [], result: "void", failure: messageOf(error) };
  }
}

export class PrintedLocals {
  readonly #seen = new Map<string, PrintedScope>();
  #program: Program | undefined;
  #revision = -1;
  #frozen: Binary | undefined;

  constructor(
    private readonly model: Binary,
    private readonly code: ProgramSource,
  ) {}

  /** As the user last can have seen it: in a batch, that is before its first operation. */
  of({ entry }: Function): PrintedScope {
    this.#forgetIfChanged();
    const program = (): Program => {
      this.#program ??= this.code.program(this.#frozen ?? this.model);
      return this.#program;
    };
    const printed = this.#seen.get(entry) ?? print(program, entry);
    this.#seen.set(entry, printed);
    return printed;
  }

  now({ entry }: Function): PrintedScope {
    return print(() => this.code.program(this.model), entry);
  }

  /** Makes an edit of names or comments, which moves no local. */
  keepThrough(edit: () => void): void {
    this.#forgetIfChanged();
    edit();
    this.#revision = revisionOf(this.model);
  }

  /** While `edit` runs, `of` goes by `before`, a copy of the model. */
  frozenAt<Result>(before: Binary, edit: () => Result): Result {
    this.#forget();
    this.#frozen = before;
    try {
      return edit();
    } finally {
      this.#frozen = undefined;
      this.#forget();
    }
  }

  #forgetIfChanged(): void {
    if (!this.#frozen && this.#revision !== revisionOf(this.model)) this.#forget();
  }

  #forget(): void {
    this.#seen.clear();
    this.#program = undefined;
    this.#revision = revisionOf(this.model);
  }
}
