// The pages of a model as it is now, each made when it is asked for.
import {
  Function,
  ImportedVariable,
  StringLiteral,
  type TypeDefinition,
} from "../../../generated/typescript/model.ts";
import { importCopiedTo } from "../../c/names/index.ts";
import type { Linked } from "../../c/names/paths.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { type FieldAccess, findAccesses } from "../../decompile/evidence/find-accesses.ts";
import type { DecompiledFunction } from "../../decompile/index.ts";
import { subjectOf } from "../../page/compose/links.ts";
import { PageWriter } from "../../page/compose/page-writer.ts";
import { hasWideStore } from "../../page/compose/wide-stores.ts";
import type { Page } from "../../page/content/page.ts";
import { type Anchor, isTypeKind, type Place, parsePlace, within } from "../../page/content/place.ts";
import type { Shown } from "../../page/content/questions.ts";
import { formatAddress, fromMetaAddress, toAddress } from "../../support/address.ts";
import { InputError, present } from "../../support/errors.ts";
import { findAt, pathOf, revisionOf } from "../../tree/index.ts";
import type { ArtifactRequest } from "../artifacts/producer.ts";
import type { Subject } from "../artifacts/table.ts";
import { lookUpEntities, missingEntity } from "../entities.ts";
import { mappedAddress } from "../mapped.ts";

export type PageContext = Pick<ArtifactRequest, "model" | "hasBinary" | "program" | "map" | "decompile">;

/** What has a page. */
export type Paged = Linked | TypeDefinition | StringLiteral;

const SUBJECTS: Partial<Record<string, Subject>> = {
  function: "Function",
  import: "DynamicFunction",
  variable: "GlobalVariable",
};

export class Pages {
  #writer: { readonly revision: number; readonly writer: PageWriter } | undefined;
  readonly #accesses = new WeakMap<DecompiledFunction, readonly FieldAccess[]>();

  constructor(readonly context: PageContext) {}

  get writer(): PageWriter {
    const { model, hasBinary, program } = this.context;
    const revision = revisionOf(model);
    if (this.#writer?.revision !== revision)
      this.#writer = {
        revision,
        writer: new PageWriter(currentTable(model), hasBinary ? program() : undefined),
      };
    return this.#writer.writer;
  }

  get canLift(): boolean {
    return this.context.hasBinary && this.context.program().platform.canLift;
  }

  /** Undefined for a definition that C does not declare by itself, such as a prototype with no name. */
  placeOf(entity: Paged): Place | undefined {
    if (!(entity instanceof StringLiteral)) return this.writer.links.to(pathOf(entity));
    return this.writer.ofString(entity).place;
  }

  of(entity: Paged): Page {
    if (entity instanceof Function) return this.ofFunctions([entity])[0];
    const { writer } = this;
    if (entity instanceof StringLiteral) return writer.ofString(entity);
    return "kind" in entity
      ? writer.ofType(present(subjectOf(writer.table, entity)))
      : writer.ofSymbol(entity);
  }

  ofFunctions(functions: readonly Function[]): Page[] {
    const { writer, context } = this;
    if (!this.canLift) return functions.map((fn) => writer.ofSymbol(fn));
    const entries = functions.map(({ entry }) => fromMetaAddress(entry));
    const bodies = context.decompile(entries, { spans: true });
    const wide = [...bodies.keys()].filter(
      (at) => !this.#accesses.has(bodies[at]) && hasWideStore(bodies[at]),
    );
    const wideEntries = wide.map((at) => entries[at]);
    for (const [index, found] of context.map(findAccesses, wideEntries, undefined).entries())
      this.#accesses.set(bodies[wide[index]], found);
    return functions.map((fn, at) => writer.ofSymbol(fn, bodies[at], this.#accesses.get(bodies[at])));
  }

  /** An address leads to whatever holds it. */
  show(anchor: Anchor): Shown {
    const { kind, identifier, inside } = parsePlace(anchor.place);
    if (kind !== "address") {
      const page = this.of(this.find(anchor));
      return { page, place: within(page.place, inside) };
    }
    const bits = this.mapped(identifier);
    const holder = this.holderOf(bits);
    const page = holder ? this.of(holder) : this.writer.ofAddress(bits);
    const address = formatAddress(bits);
    return { page, place: within(page.place, page.address === address ? "" : address) };
  }

  mapped(text: string): bigint {
    return mappedAddress(this.context.model, text);
  }

  holderOf(bits: bigint): Paged | undefined {
    const { model, hasBinary, program } = this.context;
    const [symbol] = lookUpEntities(model, `${bits}`, ["Function", "GlobalVariable", "DynamicFunction"]);
    return symbol ?? (hasBinary ? program().stringContaining(toAddress(bits))?.entity : undefined);
  }

  /** The entity whose page an anchor is on. */
  find({ place, path }: Anchor): Paged {
    const { model } = this.context;
    const owner = path?.split("/", 3).join("/");
    if (owner && this.writer.links.to(owner)) return findAt(model, owner) as Paged;
    const { kind, identifier } = parsePlace(place);
    if (kind === "string") {
      const literal = this.holderOf(this.mapped(identifier));
      if (literal instanceof StringLiteral) return literal;
    }
    const subject = isTypeKind(kind) ? "TypeDefinition" : Object.hasOwn(SUBJECTS, kind) && SUBJECTS[kind];
    if (!subject) throw new InputError(`there is nothing at #${place}`);
    const imported =
      kind === "variable" ? model.importedVariables.slice().filter((each) => this.isListed(each)) : [];
    const namesakes = lookUpEntities(model, identifier, [subject]).filter((each) => this.placeOf(each));
    const found =
      [...namesakes, ...imported].find((each) => this.placeOf(each) === within(place)) ?? namesakes.at(0);
    if (found === undefined) throw missingEntity(model, identifier, [subject]);
    return found;
  }

  /** All code reaches a copied import through its copy, which stands for both. */
  isListed(entity: unknown): boolean {
    const { model } = this.context;
    if (!(entity instanceof ImportedVariable)) return true;
    return !model.globalVariables.some((variable) => importCopiedTo(model, variable) === entity);
  }
}
