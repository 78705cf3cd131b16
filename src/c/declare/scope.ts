/** What each identifier of a header refers to: first what the model's own header calls so, then what is declared. */
import type { TypeDefinition } from "../../../generated/typescript/model.ts";
import { keywordOf } from "../names/index.ts";
import type { Linked } from "../names/paths.ts";
import type { TypeTable } from "../tree/type-table.ts";

export class FileScope {
  readonly tags = new Map<string, TypeDefinition>();
  readonly typeNames = new Map<string, TypeDefinition>();
  readonly constants = new Map<string, { value: bigint; owner: TypeDefinition | undefined }>();
  readonly symbols = new Map<string, Linked>();

  /** Reads every name now, before any edit can shift the automatic ones. */
  constructor({ model, names }: TypeTable) {
    for (const definition of model.typeDefinitions) {
      if (
        (definition.kind === "CABIFunctionDefinition" && definition.name === "") ||
        names.isBuiltIn(definition)
      )
        continue;
      const { keyword, identifier } = names.type(definition);
      if (keyword === "" && names.owner(definition) === undefined) this.typeNames.set(identifier, definition);
      if (keywordOf(definition) !== "") this.tags.set(names.tag(definition), definition);
      if (definition.kind !== "EnumDefinition") continue;
      for (const entry of definition.entries)
        for (const name of names.constants(definition, entry))
          this.constants.set(name, { value: entry.value, owner: definition });
    }
    this.addAutomaticNames(model.typeDefinitions);
    const linked = [
      ...model.functions,
      ...model.globalVariables,
      ...model.importedDynamicFunctions,
      ...model.importedVariables,
    ];
    for (const entity of linked) this.symbols.set(names.of(entity), entity);
    for (const entity of linked)
      for (const alias of "exportedNames" in entity
        ? [entity.linkageName, ...entity.exportedNames, ...entity.automaticNames()]
        : [entity.name])
        if (alias !== "" && !this.symbols.has(alias)) this.symbols.set(alias, entity);
  }

  /** `struct_849a` goes on meaning a struct that has since got a name. */
  private addAutomaticNames(definitions: Iterable<TypeDefinition>): void {
    for (const definition of definitions)
      for (const name of definition.name === "" ? [] : definition.automaticNames()) {
        if (!this.typeNames.has(name)) this.typeNames.set(name, definition);
        if (!this.tags.has(name) && keywordOf(definition) !== "") this.tags.set(name, definition);
      }
  }
}
