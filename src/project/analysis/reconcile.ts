// Mends the places where the user's edits and a new analysis do not fit together. The user wins.
import { type Binary, DefinedType, StructDefinition } from "../../../generated/typescript/model.ts";
import type { Member } from "../../../mixins/base/struct.ts";
import { type Entity, findAt, type Problem, pathOf } from "../../tree/index.ts";
import { walk } from "../../tree/node.ts";
import { referenceText } from "../../tree/references.ts";
import { endOf, overlap, removeMember } from "../editing/structs.ts";
import type { Edit } from "./user-edits.ts";

const DEFINITION_PATH = /^\/TypeDefinitions\/(\d+)-/;
const MEMBER_PATH = /^\/TypeDefinitions\/[^/]+\/(Bit)?Fields\/[^/]+/;

/** Brings back the definitions that are referred to but gone: deleted by the user, or no longer inferred. */
function restoreDefinitions(model: Binary, readPrevious: () => Binary): void {
  let previous: Binary | undefined;
  const earlierDefinition = (id: string) => {
    previous ??= readPrevious();
    return previous.definition(BigInt(id));
  };
  const pending: Entity[] = [model];
  for (let top = pending.pop(); top; top = pending.pop())
    walk(top, (node) => {
      if (!(node instanceof DefinedType) || node.definition?.$tree === model.$tree) return;
      const id = DEFINITION_PATH.exec(referenceText(node, node.$struct.references[0]))?.[1];
      const lost = node.definition ?? (id === undefined ? undefined : earlierDefinition(id));
      if (lost && !model.definition(lost.id)) pending.push(model.typeDefinitions.add(lost));
    });
}

/**
 * Makes room for the user's members. Of two that overlap, the one that the user edited stays, or else the
 * first, which is the case when they enlarge a struct that this one holds.
 */
function makeRoom(struct: StructDefinition, isEdited: (member: Member) => boolean): void {
  const members = struct.members();
  const kept = members.filter(isEdited);
  for (const member of kept) if (endOf(member) > struct.size * 8n) struct.size = (endOf(member) + 7n) / 8n;
  let covered = 0n;
  for (const member of members) {
    const isFree = member.bitOffset >= covered && !kept.some((other) => overlap(other, member));
    if (kept.includes(member) || (isFree && endOf(member) <= struct.size * 8n)) covered = endOf(member);
    else removeMember(struct, member);
  }
}

/** Mends the recovered structs that do not verify, and gives the problems that there were. */
function mendStructs(model: Binary, edits: readonly Edit[]): Problem[] {
  const edited = new Set(edits.flatMap(({ at }) => MEMBER_PATH.exec(at)?.[0] ?? []));
  const problems = model.verify();
  for (const path of new Set(problems.map(({ path }) => path.split("/", 3).join("/")))) {
    const struct = findAt(model, path);
    if (struct instanceof StructDefinition && struct.origin === "Inferred")
      makeRoom(struct, ({ field }) => edited.has(pathOf(field)));
  }
  return problems;
}

/** Gives the problems that the model had before it was mended; with none, it verifies. */
export function reconcile(
  model: Binary,
  previous: (() => Binary) | undefined,
  edits: readonly Edit[],
): Problem[] {
  if (previous && edits.length > 0) restoreDefinitions(model, previous);
  return mendStructs(model, edits);
}
