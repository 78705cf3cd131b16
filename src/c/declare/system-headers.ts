/** The types and constants of system headers, which enter the model only if the user's declarations need them. */

import type { Binary } from "../../../generated/typescript/model.ts";
import { dataModelOf } from "../../abi/data-model.ts";
import { standardTypedef } from "./built-in-types.ts";
import { ON_WINDOWS } from "./preprocess.ts";
import type { HeaderSource } from "./source.ts";
import { childOf, DeclarationError, declaratorsOf, type TopLevel } from "./syntax.ts";
import { nameIn } from "./type-reader.ts";

export class SystemHeaders {
  /** By typedef name, constant, or `tag name`. */
  private readonly providers = new Map<string, TopLevel>();
  private readonly taken = new Set<TopLevel>();

  constructor(
    private readonly source: HeaderSource,
    private readonly model: Binary,
  ) {
    for (const declaration of source.declarations) {
      const { node } = declaration;
      if (!source.isSystem(node)) continue;
      const provide = (key: string): void =>
        void (this.providers.has(key) || this.providers.set(key, declaration));
      if (node.type === "type_definition")
        for (const declarator of declaratorsOf(node))
          provide(source.textOf(nameIn(declarator) ?? declarator));
      const pending = [node];
      for (const inner of pending) {
        const name = childOf(inner, "name");
        if (name && inner.type === "enumerator") provide(source.textOf(name));
        else if (name && childOf(inner, "body")) provide(`tag ${source.textOf(name)}`);
        for (const child of inner.children) pending.push(child);
      }
    }
  }

  /** The declaration that provides it, the first time that anything from it is asked for. */
  take(key: string): TopLevel | undefined {
    const declaration = this.providers.get(key);
    if (declaration === undefined || this.taken.has(declaration)) return undefined;
    const { source, model } = this;
    const target = model.architecture + (model.defaultAbi.startsWith("Microsoft") ? ON_WINDOWS : "");
    if (source.target !== undefined && source.target !== target) {
      if (standardTypedef(key, dataModelOf(model)) !== undefined || key === "va_list") return undefined;
      throw new DeclarationError(
        declaration.node,
        `"${key.replace("tag ", "")}" would come from the system headers of ${source.target}, but the binary is for ${target}; name a compiler for that in CC`,
      );
    }
    this.taken.add(declaration);
    return declaration;
  }
}
