// The `classes` artifact, as entries that link to pages.
import type { Classes, ClassSummary } from "../../../generated/typescript/classes.ts";
import { counted, hex, printable } from "../../draw/text.ts";
import { makePlace } from "../../page/content/place.ts";
import type { ClassEntry, ClassMember, Link } from "../../page/content/questions.ts";
import type { Pages } from "./pages.ts";

function entryOf(pages: Pages, summary: ClassSummary): ClassEntry {
  const { name, size, typePath, isImported, bases, derived, vtables, methods } = summary;
  const relative = (other: string): Link => ({
    name: printable(other),
    place: makePlace("classes", printable(other)),
  });
  const method = (label: string, identifier: string, entry: bigint, note = ""): ClassMember => ({
    label,
    name: printable(identifier),
    place: entry === 0n ? undefined : makePlace("function", identifier),
    note,
  });
  const tables = vtables.map(({ address, offset, base, slots }) => ({
    title: `Vtable at ${hex(address)}${offset > 0 ? `, for ${printable(base) || "the base"} at ${offset}` : ""}`,
    members: slots.map((slot) =>
      slot.isPure || slot.function === ""
        ? { label: `${slot.index}`, name: slot.isPure ? "(pure)" : "(empty)", note: printable(slot.name) }
        : method(`${slot.index}`, slot.function, slot.target, printable(slot.name)),
    ),
  }));
  const placed = ({ isVirtual, offset }: (typeof bases)[number]): string =>
    [isVirtual && "virtual", offset >= 0n && `at ${offset}`].filter(Boolean).join(" ");
  const groups = [
    { title: "Bases", members: bases.map((base) => ({ ...relative(base.name), note: placed(base) })) },
    { title: "Derived classes", members: derived.map(relative) },
    ...tables,
    {
      title: "Methods",
      members: methods.map(({ entry, name, role }) =>
        method(
          hex(entry),
          name,
          entry,
          role === "Plain" ? "" : role.replace(/\B(?=[A-Z])/g, " ").toLowerCase(),
        ),
      ),
    },
  ];
  return {
    ...relative(name),
    base: bases.length > 0 ? printable(bases[0].name) : undefined,
    detail: isImported ? "imported" : size > 0n ? counted(Number(size), "byte") : "",
    struct: typePath === "" ? undefined : pages.writer.links.to(typePath),
    groups: groups.filter(({ members }) => members.length > 0),
  };
}

export function classEntries(pages: Pages, produce: () => Classes): ClassEntry[] {
  if (!pages.canLift || pages.context.model.classHierarchy.length === 0) return [];
  return produce().classes.map((summary) => entryOf(pages, summary));
}
