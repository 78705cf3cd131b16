// The uses of whatever a user names: a function, an import, a variable, a field, a string or a bare address.
import {
  BitField,
  ImportedVariable,
  type Function as ModelFunction,
  StructField,
  UnionField,
} from "../../../generated/typescript/model.ts";
import type { ReferenceKind } from "../../../generated/typescript/query.ts";
import type { RecordDefinition } from "../../c/names/members.ts";
import type { Linked } from "../../c/names/paths.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { findAccesses } from "../../decompile/evidence/find-accesses.ts";
import { type Referent, referentAt } from "../../discover/listing/referents.ts";
import type { Program } from "../../machine/program.ts";
import { readText } from "../../query/bytes.ts";
import { type Mention, ReferenceIndex } from "../../query/references.ts";
import { syntaxJob } from "../../query/syntax.ts";
import { CallTargets } from "../../query/targets.ts";
import { type Address, formatAddress, fromMetaAddress, toAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { findAt, pathOf } from "../../tree/index.ts";
import type { ArtifactRequest } from "../artifacts/producer.ts";
import { possibleUsersOf } from "../artifacts/type-users.ts";
import { isCallable, PlaceFinder } from "../editing/places.ts";
import { PrintedLocals } from "../editing/printed-locals.ts";
import { lookUpEntities, parseAddress } from "../entities.ts";

export interface Use extends Omit<Mention, "referent"> {
  readonly referent?: Referent;
  /** In place of a referent: the field, as in `node.next`, and how many bytes the instruction moves. */
  readonly field?: string;
  readonly size?: number;
}

type Context = Pick<ArtifactRequest, "model" | "program" | "map">;
type Field = StructField | UnionField | BitField;

const LINKED = ["Function", "GlobalVariable", "DynamicFunction"] as const;

const isField = (entity: unknown): entity is Field =>
  entity instanceof StructField || entity instanceof UnionField || entity instanceof BitField;

function usesOfEntity(program: Program, entity: Linked): Use[] {
  const references = ReferenceIndex.of(program);
  const mentions: Use[] = references.withTables(references.to(entity));
  if (!isCallable(entity)) return mentions;
  const address = "entry" in entity ? fromMetaAddress(entity.entry) : undefined;
  const referent = { address, entity, offset: 0, text: undefined };
  const indirect = CallTargets.of(program)
    .indirectCallsTo(entity)
    .map(({ map, call }): Use => ({ place: call.address, fn: map.entity, kind: "IndirectCall", referent }));
  return [...mentions, ...indirect];
}

export function usesOfString(program: Program, text: string): Use[] {
  const references = ReferenceIndex.of(program);
  const first = Buffer.from(text).at(0) ?? 0;
  const direct = references.all.flatMap((mention) => {
    const { address } = mention.referent;
    const mayBe = address !== undefined && program.image.bytesAt(address, 1)[0] === first;
    const isText = mayBe && !program.functionAt(address) && readText(program.image, address) === text;
    return isText ? { ...mention, referent: { ...mention.referent, text } } : [];
  });
  return references.withTables(direct);
}

function usesOfAddress(program: Program, address: Address): Use[] {
  if (referentAt(program, address) === undefined)
    throw new InputError(`nothing is mapped at ${formatAddress(address)}`);
  const references = ReferenceIndex.of(program);
  return references.withTables(references.into({ start: address, end: address + 1 }));
}

/** Only the C tells which bits of a word an instruction is after. */
function bitFieldUses({ map }: Context, field: BitField, users: readonly ModelFunction[]): Use[] {
  const path = pathOf(field);
  const entries = users.map(({ entry }) => fromMetaAddress(entry));
  return map(syntaxJob, entries, undefined).flatMap((outcome, index) => {
    const nodes = "result" in outcome ? outcome.result : [];
    const uses = nodes
      .filter(({ entityPath }) => entityPath === path)
      .flatMap(({ index: own, parentIndex = 0, address = 0n }) => {
        const { kind, operator } = nodes[parentIndex];
        const isTarget = kind === "Assignment" && own === parentIndex + 1;
        const kinds: ReferenceKind[] =
          operator === "++" || operator === "--" ? ["Read", "Write"] : [isTarget ? "Write" : "Read"];
        return kinds.map((each): Use => ({ place: toAddress(address), fn: users[index], kind: each }));
      });
    return [...new Map(uses.map((use) => [`${use.place} ${use.kind}`, use])).values()];
  });
}

function usesOfFields(context: Context, record: RecordDefinition, fields: readonly Field[]): Use[] {
  const users = possibleUsersOf([record], context.program());
  const { names } = currentTable(context.model);
  const entries = fields.every((field) => field instanceof BitField)
    ? []
    : users.map(({ entry }) => fromMetaAddress(entry));
  const accesses = context.map(findAccesses, entries, undefined);
  const positions: readonly Field[] = record.fields.slice();
  return fields.flatMap((field) => {
    const member = names.members(record).find((each) => each.field === field);
    const name = `${names.type(record).identifier}.${member?.identifier ?? field.name}`;
    if (field instanceof BitField)
      return bitFieldUses(context, field, users).map((use) => ({ ...use, field: name }));
    const position = positions.indexOf(field);
    return accesses.flatMap((found, user) =>
      found
        .filter(({ definition, index }) => definition === record.id && index === position)
        .map(
          ({ address, kind, size }): Use => ({ place: address, fn: users[user], kind, size, field: name }),
        ),
    );
  });
}

/** A subject is a path, an address, a name, a field as edits spell it, or text, which quotes tell from a name. */
export function findUses(context: Context, subject: string): Use[] {
  const { model } = context;
  const program = context.program();
  const quoted = /^"(.*)"$/s.exec(subject)?.[1];
  if (quoted !== undefined) return usesOfString(program, quoted);
  const word = subject.trim();
  const linked = lookUpEntities(model, word, LINKED) as Linked[];
  if (linked.length > 0) return linked.flatMap((entity) => usesOfEntity(program, entity));
  const address = parseAddress(word);
  if (address !== undefined) return usesOfAddress(program, toAddress(address));
  let entity = word.startsWith("/") ? findAt(model, word) : undefined;
  try {
    const place = entity
      ? undefined
      : new PlaceFinder(model, new PrintedLocals(model, { hasBinary: true, program: () => program })).find(
          word,
        );
    if (place?.kind === "data") return usesOfAddress(program, toAddress(place.address));
    if (place?.kind === "entity") entity = place.entity;
  } catch (error) {
    const asText = error instanceof InputError ? usesOfString(program, subject) : [];
    if (asText.length > 0) return asText;
    throw error;
  }
  if (entity instanceof ImportedVariable) return usesOfEntity(program, entity);
  if (isField(entity)) return usesOfFields(context, entity.$owner as RecordDefinition, [entity]);
  const [definition] = lookUpEntities(model, word, ["TypeDefinition"]);
  const record = definition && "kind" in definition ? definition.resolved() : undefined;
  if (record && "fields" in record) return usesOfFields(context, record, record.fields.slice());
  throw new InputError(
    `"${subject}" is not a function, a variable, a struct, a field, a string or an address`,
  );
}
