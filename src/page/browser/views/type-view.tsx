/** A type: its declaration with the evidence for each member, beside the map of its bytes. */
import { useMemo } from "preact/hooks";
import { counted, hex } from "../../../draw/text.ts";
import { type MarkRole, ROLES } from "../../content/listing.ts";
import type { Tally } from "../../content/occurrences.ts";
import { anchorOf, memberAt } from "../../content/page.ts";
import { parsePlace, within } from "../../content/place.ts";
import { editDeclaration, mergeStruct } from "../dialogs/edits.tsx";
import { Ties } from "../dialogs/ties.tsx";
import { Progress } from "../parts/messages.tsx";
import { useAnswer, useSlices } from "../state/answers.ts";
import { type Sheet, textOf } from "../state/cursor.ts";
import type { View } from "../state/router.ts";
import { useWorkspace } from "../state/workspace.ts";
import { ByteMap } from "./byte-map.tsx";
import { CodeView, type Margins } from "./code-view.tsx";
import { PageHeader } from "./page-header.tsx";

export const countedRole = (count: number, role: MarkRole | "use"): string =>
  counted(count, role, role === "address" ? "addresses" : undefined);

function marginsOf(sheet: Sheet, tallies: readonly Tally[], isWhole: boolean): Margins[] {
  const { page, lines } = sheet;
  const counts = new Map<string, number>();
  for (const [link, role, count] of tallies)
    counts.set(`${role} ${link}`, (counts.get(`${role} ${link}`) ?? 0) + count);
  return lines.map(({ marks }) => {
    const mark = marks.findLast(
      ({ role, style }) => role === "declaration" && (style === "field" || style === "literal"),
    );
    if (mark?.link === undefined) return {};
    const member = page.layout && memberAt(page.layout, textOf(sheet, mark));
    const isOwn = member && page.layout?.shapes[0].members.includes(member);
    const uses = ROLES.flatMap((role) => {
      const count = counts.get(`${role} ${mark.link}`);
      return count === undefined ? [] : countedRole(count, role === "mention" ? "use" : role);
    });
    const reason = member && page.layout?.members[member.id].reason;
    const note = [
      uses.join(", ") || (isWhole && member && "no use found"),
      reason && `named since ${reason}`,
    ];
    return {
      label: isOwn ? hex(Math.floor(member.bitOffset / 8)) : undefined,
      note: note.filter(Boolean).join(" · ") || undefined,
    };
  });
}

function TypeTools({ sheet: { page } }: { sheet: Sheet }) {
  const workspace = useWorkspace();
  const showTies = (): void => {
    workspace.dialog.value = <Ties page={page} />;
  };
  return (
    <>
      {page.kind === "struct" && (
        <>
          <button
            type="button"
            class="button"
            onClick={showTies}
            title="Which parameters point to it, and why"
          >
            Why
          </button>
          <button type="button" class="button" onClick={() => mergeStruct(workspace, anchorOf(page))}>
            Merge…
          </button>
        </>
      )}
      <button
        type="button"
        class="button"
        onClick={() => editDeclaration(workspace, async () => anchorOf(page))}
      >
        Edit as C
      </button>
    </>
  );
}

export function TypeView({ sheet, view: { memory, place } }: { sheet: Sheet; view: View }) {
  const { source, subject } = useWorkspace();
  const { page } = sheet;
  const hasMembers = page.layout !== undefined || page.kind === "enum";
  const evidence = useSlices("evidence", hasMembers ? anchorOf(page) : undefined).value;
  const overview = useAnswer("overview", {}).value;
  const isWhole =
    evidence !== undefined && evidence.done >= evidence.total && overview !== undefined && !overview.notice;
  const margins = useMemo(() => marginsOf(sheet, evidence?.items ?? [], isWhole), [sheet, evidence, isWhole]);
  const used = useMemo(
    () => (isWhole ? new Set(evidence.items.map(([link]) => link)) : undefined),
    [isWhole && evidence],
  );
  // A nested cell has no line of its own, so the cursor is on the member that holds it.
  const [chosen, { inside }] = [parsePlace(subject.value?.place ?? "").inside, parsePlace(place)];
  const selected =
    chosen === "" ? undefined : within(place, inside.startsWith(`${chosen}.`) ? inside : chosen);
  return (
    <>
      <PageHeader page={page} tools={source.isLive && <TypeTools sheet={sheet} />}>
        {evidence && <Progress {...evidence} />}
      </PageHeader>
      <div class="panes layout">
        <CodeView sheet={sheet} memory={memory} margins={margins} />
        {page.layout && (
          <ByteMap key={page.path} page={page} layout={page.layout} used={used} selected={selected} />
        )}
      </div>
    </>
  );
}
