// What the reader has selected: how edits spell it, what they would replace, and why it is as it is.
import {
  type Argument,
  Function,
  type LocalVariable,
  StringLiteral,
  type Type,
} from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { declaredType } from "../../c/header/symbols.ts";
import { unmarked } from "../../c/tree/markup.ts";
import { spellFunction, spellType } from "../../c/tree/spelling.ts";
import { type CType, pointeeOf } from "../../c/tree/types.ts";
import { nameReasonOf, ORIGINS } from "../../page/compose/page-writer.ts";
import { type Anchor, parsePlace } from "../../page/content/place.ts";
import type { Description, Subject } from "../../page/content/questions.ts";
import { formatAddress } from "../../support/address.ts";
import { findAt, pathOf } from "../../tree/index.ts";
import { type Editable, type EditPlace, isCallable, PlaceFinder } from "../editing/places.ts";
import { currentName, PrintedLocals } from "../editing/printed-locals.ts";
import type { Pages } from "./pages.ts";

const printedLocals = new WeakMap<Pages, PrintedLocals>();

function printedOf(pages: Pages): PrintedLocals {
  const printed = printedLocals.get(pages) ?? new PrintedLocals(pages.context.model, pages.context);
  printedLocals.set(pages, printed);
  return printed;
}

const findPlace = (pages: Pages, target: string): EditPlace =>
  new PlaceFinder(pages.context.model, printedOf(pages)).find(target);

/** The anchor of an entity or of a member, with today's names and its path. */
export function locate(pages: Pages, anchor: Anchor): Anchor {
  const { kind, inside } = parsePlace(anchor.place);
  if (kind === "address") return anchor;
  const owner = pages.find(anchor);
  const isKnown = anchor.path !== undefined && findAt(pages.context.model, anchor.path) !== undefined;
  const known = isKnown && pages.writer.links.to(anchor.path);
  if (known) return { place: known, path: anchor.path };
  const part = "kind" in owner && inside !== "" ? findPlace(pages, `${pathOf(owner)}.${inside}`) : undefined;
  const path = pathOf(part?.kind === "entity" ? part.entity : owner);
  return { place: pages.writer.links.to(path) ?? anchor.place, path };
}

/** What C calls bytes that no variable holds. */
const dataName = (pages: Pages, place: string): string =>
  `data_${pages.mapped(parsePlace(place).identifier).toString(16)}`;

/** As `osteon edit` takes it. */
export function targetOf(pages: Pages, subject: Subject): string {
  const { place, path = dataName(pages, place) } = locate(pages, subject);
  const owner = subject.local === undefined ? undefined : findAt(pages.context.model, path);
  return owner instanceof Function
    ? `${formatAddress(owner.address)}.${subject.local}`
    : (subject.statement ?? path);
}

const pointsToStruct = (type: CType | undefined): boolean =>
  (type && pointeeOf(type))?.resolved.kind === "record";

function reasonsFor(entity: unknown, typeSource: { origin: keyof typeof ORIGINS } | undefined): string[] {
  const [name, type] = [nameReasonOf(entity), typeSource && ORIGINS[typeSource.origin]];
  return [name && `Name: ${name}`, type && `Type: ${type}`].filter((text): text is string => Boolean(text));
}

type Facts = Omit<Description, "subject">;

function ofVariable(
  noun: string,
  name: string,
  type: CType | string,
  record: Argument | LocalVariable | undefined,
  reasons: string[],
): Facts {
  const isSpelled = typeof type === "string";
  const comment = record?.comment ?? "";
  return {
    noun,
    name,
    type: isSpelled ? type : spellType(type),
    comment,
    reasons,
    pointsToStruct: !isSpelled && pointsToStruct(type),
  };
}

function ofEntity(pages: Pages, entity: Editable, { place }: Anchor): Facts {
  const { table } = pages.writer;
  const { kind, identifier, inside } = parsePlace(place);
  const common = {
    name: entity.name || inside || identifier,
    comment: entity.comment,
    pointsToStruct: false,
  };
  if (isCallable(entity)) {
    const [prototype, declared] = [prototypeOf(entity), declaredType(table, entity)];
    const names = prototype ? table.names.parameters(prototype) : [];
    const spelled =
      declared.kind === "function" ? spellFunction(declared, "", names, { mark: unmarked }) : "";
    const name = entity instanceof Function ? common.name : undefined;
    return { ...common, noun: kind, name, type: spelled, reasons: reasonsFor(entity, prototype) };
  }
  if ("kind" in entity) {
    const type = entity.kind === "TypedefDefinition" ? spellType(table.of(entity.underlyingType)) : undefined;
    return {
      ...common,
      noun: kind,
      type,
      declaration: pages.of(entity).text,
      reasons: reasonsFor(entity, entity),
    };
  }
  if (!("type" in entity)) return { ...common, noun: "constant", reasons: [] };
  const type = "address" in entity ? declaredType(table, entity) : table.of(entity.type as Type | undefined);
  const holder = "origin" in entity ? entity : inside === "" ? undefined : pages.find({ place });
  return {
    ...common,
    noun: inside === "" ? kind : "field",
    type: spellType(type),
    reasons: reasonsFor(entity, holder && "origin" in holder ? holder : undefined),
    pointsToStruct: pointsToStruct(type),
  };
}

function factsOf(pages: Pages, subject: Subject): Facts {
  const { model } = pages.context;
  const { kind } = parsePlace(subject.place);
  if (kind === "address") return ofVariable("data", dataName(pages, subject.place), "", undefined, []);
  const owner = pages.find(subject);
  if (owner instanceof StringLiteral) return { noun: kind, reasons: [], pointsToStruct: false };
  if (
    owner instanceof Function &&
    subject.statement !== undefined &&
    pages.mapped(subject.statement) !== owner.address
  ) {
    const comment = owner.comments.get(model.codeAddress(pages.mapped(subject.statement)))?.body ?? "";
    return { noun: "statement", comment, reasons: [], pointsToStruct: false };
  }
  const place = findPlace(pages, targetOf(pages, subject));
  if (place.kind === "local") {
    const { local, owner: fn } = place;
    const record = fn.localVariables.get(local.key);
    const reasons = reasonsFor(record, record?.type ? record : { origin: "Inferred" });
    return ofVariable("local", currentName(fn, local), local.type ?? "", record, reasons);
  }
  if (place.kind === "parameter") {
    const prototype = prototypeOf(place.owner);
    const record = prototype?.arguments.get(place.index);
    const printed =
      owner instanceof Function && pages.canLift
        ? printedOf(pages).of(owner).parameters[place.index]
        : undefined;
    const type = record ? pages.writer.table.of(record.type) : (printed?.type ?? "");
    return ofVariable(
      "parameter",
      record?.name || (printed?.name ?? ""),
      type,
      record,
      reasonsFor(record, prototype),
    );
  }
  return place.kind === "entity"
    ? ofEntity(pages, place.entity, subject)
    : { noun: place.kind, reasons: [], pointsToStruct: false };
}

export function describe(pages: Pages, asked: Subject): Description {
  const subject = { ...asked, ...locate(pages, asked) };
  return { subject, ...factsOf(pages, subject) };
}
