// Which pages may name something, found without decompiling any. Their C then says where and how.
import { Function, StringLiteral } from "../../../generated/typescript/model.ts";
import type { Linked } from "../../c/names/paths.ts";
import { printable } from "../../draw/text.ts";
import {
  type Occurrence,
  readSlice,
  type Slice,
  type Tally,
  talliesIn,
  textIn,
  usesIn,
} from "../../page/content/occurrences.ts";
import { type Anchor, makePlace, parsePlace, within } from "../../page/content/place.ts";
import type { Link, Related } from "../../page/content/questions.ts";
import { type Mention, ReferenceIndex, takesAddress } from "../../query/references.ts";
import { formatAddress, fromMetaAddress, toAddress } from "../../support/address.ts";
import { pathOf, revisionOf } from "../../tree/index.ts";
import { possibleUsersOf } from "../artifacts/type-users.ts";
import { usersOf } from "../model-index.ts";
import { locate } from "./describe.ts";
import type { Paged, Pages } from "./pages.ts";

export class Mentions {
  #references: { readonly key: string; readonly index: ReferenceIndex } | undefined;
  #users: { readonly key: string; readonly users: readonly Paged[] } | undefined;

  constructor(private readonly pages: Pages) {}

  related(anchor: Anchor): Related {
    const { pages } = this;
    const entity = pages.find(anchor);
    const mentions = "prototype" in entity ? this.#mentionsOf(entity) : [];
    const { identifier } = parsePlace(pages.placeOf(entity) ?? "");
    const linksOf = (chosen: readonly Mention[]): Link[] =>
      this.#holdersOf(chosen).map((holder) => ({
        place: within(pages.writer.links.ofSymbol(holder), identifier),
        name: printable(holder.name) || pages.writer.table.names.of(holder),
      }));
    return {
      callers: linksOf(mentions.filter((mention) => !takesAddress(mention))),
      referrers: linksOf(mentions.filter(takesAddress)),
    };
  }

  /** A reference that the C does not spell, such as a pointer in data of no known type, is listed by its address. */
  uses(anchor: Anchor, from: number): Slice<Occurrence> {
    const { pages } = this;
    const { kind, identifier } = parsePlace(anchor.place);
    const entity = kind === "address" ? undefined : pages.find(anchor);
    const { place } = entity ? locate(pages, anchor) : anchor;
    const link = entity instanceof StringLiteral ? pages.writer.linkOfLiteral(pages.of(entity).text) : place;
    const named = (user: Paged): Occurrence[] => usesIn(pages.of(user), link ?? place);
    if (entity && "kind" in entity) return readSlice(this.#usersOf(entity), from, named);
    const byHolder = new Map<Linked | Mention, Mention[]>();
    for (const mention of this.#mentionsOf(entity ?? pages.mapped(identifier))) {
      const holder = this.#holdersOf([mention]).at(0) ?? mention;
      byHolder.set(holder, [...(byHolder.get(holder) ?? []), mention]);
    }
    return readSlice([...byHolder], from, ([holder, mentions]) => {
      const found = "referent" in holder ? [] : named(holder);
      return found.length > 0 ? found : mentions.map((mention) => this.#byAddress(mention));
    });
  }

  evidence(anchor: Anchor, from: number): Slice<Tally> {
    const { pages } = this;
    const entity = pages.find(anchor);
    const { layout, links } = pages.of(entity);
    const members = new Set(layout?.members.map(({ link }) => link) ?? links);
    return readSlice(this.#usersOf(entity), from, (user) => talliesIn(pages.of(user), members));
  }

  lines(query: string, from: number): Slice<Occurrence> {
    const { functions, globalVariables } = this.pages.context.model;
    return readSlice([...functions, ...globalVariables], from, (each) => textIn(this.pages.of(each), query));
  }

  /** Code may reach the members of a record that this one holds through a pointer to either. */
  #usersOf(type: Paged): readonly Paged[] {
    const { pages } = this;
    const { model, program } = pages.context;
    if (!("kind" in type)) return [];
    const key = `${pathOf(type)} ${revisionOf(model)}`;
    if (this.#users?.key !== key) {
      const declarers = usersOf(model, type).flatMap((user) =>
        "arguments" in user && user.name === "" ? usersOf(model, user) : user,
      );
      const variables = model.globalVariables.filter((each) => each.type?.kind !== "PrimitiveType");
      const functions = pages.canLift ? possibleUsersOf([type], program()) : [];
      const users = [...new Set([...functions, ...declarers, ...variables])].filter((each) =>
        pages.placeOf(each),
      );
      this.#users = { key, users };
    }
    return this.#users.users;
  }

  #mentionsOf(target: Linked | StringLiteral | bigint): readonly Mention[] {
    const { model, program } = this.pages.context;
    if (!this.pages.canLift) return [];
    // No edit of a type moves a reference, and finding them all again would hold up the next question.
    const key = `${model.history.analysis} ${model.functions.length} ${model.globalVariables.map(({ address, size }) => address + size)}`;
    if (this.#references?.key !== key) this.#references = { key, index: ReferenceIndex.of(program()) };
    const { index } = this.#references;
    if (typeof target !== "bigint" && !(target instanceof StringLiteral)) return index.to(target);
    const start = typeof target === "bigint" ? toAddress(target) : fromMetaAddress(target.address);
    return index.into({ start, end: start + (typeof target === "bigint" ? 1 : target.size) });
  }

  #holdersOf(mentions: readonly Mention[]): Linked[] {
    const program = mentions.length > 0 ? this.pages.context.program() : undefined;
    return [
      ...new Set(mentions.flatMap(({ fn, place }) => fn ?? program?.variableContaining(place)?.entity ?? [])),
    ];
  }

  #byAddress(mention: Mention): Occurrence {
    const [holder] = this.#holdersOf([mention]);
    const address = formatAddress(mention.place);
    const what = holder instanceof Function ? "the instruction" : "the pointer";
    const roles = { Read: "read", Write: "write", Call: "call", TailCall: "call" } as const;
    return {
      place: makePlace("address", address),
      owner: holder ? this.pages.writer.table.names.of(holder) : address,
      role: roles[mention.kind as keyof typeof roles] ?? "address",
      excerpt: [[[`${what} at ${address}`, "comment"]], [], []],
    };
  }
}
