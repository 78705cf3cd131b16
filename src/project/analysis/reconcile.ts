// Mends the places where the user's edits and a new analysis do not fit together. The user wins.
import { type Binary, DefinedType, StructDefinition } from "../../../generated/typescript/model.ts";
import type { Member } from "../../../mixins/base/struct.ts";
import { type Entity, findAt, type Problem, pathOf } from "../../tree/index.ts";
import { walk } from "../../tree/node.ts";
import { referenceText } from "../../tree/references.ts";
import { endOf, overlap, removeMember } from "../editing/structs.ts";
import type { UserEdits } from "../history/user-edits.ts";

const ID_IN_REFERENCE = /^\/TypeDefinitions\/(\d+)-/;
const MEMBER_PATH = /^\/TypeDefinitions\/[^/]+\/(Bit)?Fields\/[^/]+/;

/** Brings back the definitions that are referred to but gone: deleted by the user, or no longer inferred. */
function restoreDefinitions(model: Binary, earlier: readonly Binary[]): void {
  const earlierDefinition = (id: string) =>
    earlier.flatMap((each) => each.definition(BigInt(id)) ?? []).at(0);
  const pending: Entity[] = [model];
  for (let top = pending.pop(); top; top = pending.pop())
    walk(top, (node) => {
      if (!(node instanceof DefinedType) || node.definition?.$tree === model.$tree) return;
      const id = ID_IN_REFERENCE.exec(referenceText(node, node.$struct.references[0]))?.[1];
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

function mendStructs(model: Binary, problems: readonly Problem[], edits: UserEdits): void {
  const edited = new Set(edits.all.flatMap(({ path }) => MEMBER_PATH.exec(path)?.[0] ?? []));
  for (const path of new Set(problems.map(({ path }) => path.split("/", 3).join("/")))) {
    const struct = findAt(model, path);
    if (struct instanceof StructDefinition && struct.origin === "Inferred")
      makeRoom(struct, ({ field }) => edited.has(pathOf(field)));
  }
}

/** Gives the problems that the model had before its structs were mended; with none, it verifies. */
export function reconcile(model: Binary, earlier: readonly Binary[], edits: UserEdits): Problem[] {
  let problems = model.verify();
  if (problems.length > 0 && earlier.length > 0) {
    restoreDefinitions(model, earlier);
    problems = model.verify();
  }
  if (problems.length > 0) mendStructs(model, problems, edits);
  return problems;
}
