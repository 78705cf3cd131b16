/**
 * The three-way merge of a project's model, for git and for two writers. If a side has analysed the binary again,
 * its recovered types differ in ways that nobody chose. So only edits can conflict: the result is one side's
 * analysis, with the edits of both carried onto it.
 */
import type { Binary } from "../../../generated/typescript/project-model.ts";
import { definitionPath } from "../../c/names/paths.ts";
import { type Conflict, type Data, dataAt, findAt, merge, problemsBeyond } from "../../tree/index.ts";
import { findPlace, isWithin, pathsAbove } from "../../tree/paths.ts";
import { summarise } from "../../tree/problems.ts";
import { separateGuids } from "../../tree/renumber.ts";
import { reconcile } from "../analysis/reconcile.ts";
import { Follower } from "../follow/follower.ts";
import { type Edit, isLabel, UserEdits } from "./user-edits.ts";
import { bodyOf, leastOf, mostOf, Version } from "./version.ts";

export interface MergedVersions {
  /** With ours wherever the sides conflict. */
  readonly model: Binary;
  readonly version: Version;
  readonly conflicts: readonly Conflict[];
  /** The new path of each definition of theirs that got a new ID, by its old one. */
  readonly renumbered: ReadonlyMap<string, string>;
}

interface Side {
  readonly model: Binary;
  readonly edits: UserEdits;
}

interface MergedEdits {
  readonly edits: UserEdits;
  readonly conflicts: Conflict[];
}

/** A side with all its edits. Those that another tool made are found by comparing it with the base. */
function sideOf(version: Version, base?: Binary): Side {
  const [model, edits] = [version.parse(), version.edits()];
  if (base && version.coverage !== "all")
    edits.record(base, model, [], version.coverage === "structure" ? isLabel : undefined);
  return { model, edits };
}

function movedTo({ edits }: Side, model: Binary, renumbered: ReadonlyMap<string, string>): Side {
  const move = (edit: Edit): Edit => {
    const old = [...pathsAbove(edit.path), edit.path].find((path) => renumbered.has(path));
    return old === undefined ? edit : { ...edit, path: renumbered.get(old) + edit.path.slice(old.length) };
  };
  return { model, edits: new UserEdits(edits.all.map(move)) };
}

const outcomeOf = (edit: Edit | undefined): string =>
  edit === undefined ? "" : edit.action === "Set" ? JSON.stringify(edit.value) : edit.action;

function describe(edit: Edit | undefined): string {
  if (edit === undefined) return "took its edit back";
  return edit.action === "Set"
    ? `made it ${summarise(edit.value ?? null)}`
    : edit.action === "Add"
      ? "added it"
      : "removed it";
}

function mergeEdits(base: Side, ours: Side, theirs: Side): MergedEdits {
  const all = [base, ours, theirs].map(({ model, edits }) => edits.readValues(model));
  const paths = [...new Set(all.flatMap((edits) => edits.all.map(({ path }) => path)))].sort();
  const changedIn = (side: UserEdits): string[] =>
    paths.filter((path) => side.at(path) && outcomeOf(side.at(path)) !== outcomeOf(base.edits.at(path)));
  const [ourChanges, theirChanges] = [ours.edits, theirs.edits].map(changedIn);
  const removes = ({ edits, model }: Side, path: string): boolean =>
    (edits.at(path) ?? base.edits.at(path))?.action !== "Set" &&
    findAt(model, path) === undefined &&
    findAt(base.model, path) !== undefined;

  const merged: Edit[] = [];
  const conflicts: Conflict[] = [];
  let disputed: string | undefined;
  for (const path of paths) {
    const [was, mine, other] = all.map((edits) => edits.at(path));
    const isEditedWithin = (changes: string[]): boolean => changes.some((each) => isWithin(each, path));
    if (disputed === undefined || !isWithin(path, disputed)) {
      const [weRemove, theyRemove] = [removes(ours, path), removes(theirs, path)];
      const isDisputed = weRemove !== theyRemove && isEditedWithin(weRemove ? theirChanges : ourChanges);
      disputed = isDisputed ? path : undefined;
      const [removed, edited] = weRemove ? ["ours", "theirs"] : ["theirs", "ours"];
      if (isDisputed) conflicts.push({ path, message: `${removed} removed it, and ${edited} edited it` });
    }
    const [before, our, their] = [was, mine, other].map(outcomeOf);
    const isTheirs = disputed === undefined && their !== before && our === before;
    if (disputed === undefined && new Set([before, our, their]).size === 3)
      conflicts.push({ path, message: `ours ${describe(mine)}, and theirs ${describe(other)}` });
    const chosen = isTheirs ? other : mine;
    if (chosen) merged.push(chosen);
  }
  return { edits: new UserEdits(merged), conflicts };
}

/** What puts back, in `side`'s model, the places that `other` has handed back to the analysis. */
function takenBack(side: Side, other: Side, merged: UserEdits): UserEdits {
  const undone = side.edits.all.flatMap((edit): Edit[] => {
    if (merged.at(edit.path) || findPlace(other.model, edit.path) === undefined) return [];
    if (edit.action === "Add")
      return findAt(other.model, edit.path) ? [] : [{ ...edit, action: "Remove", value: undefined }];
    const value: Data | undefined = edit.action === "Set" ? dataAt(other.model, edit.path) : undefined;
    return value === undefined ? [] : [{ ...edit, value }];
  });
  return new UserEdits(undone);
}

/** `analysed`'s model, with both sides' edits on the uses that they were made for. */
function carryBoth(analysed: Side, other: Side, edits: UserEdits): Binary {
  const model = analysed.model.clone();
  takenBack(analysed, other, edits).layOver(model);
  for (const side of [other, analysed]) {
    const standing = new UserEdits(side.edits.all.filter(({ path }) => edits.at(path)));
    edits.setWaiting(new Follower(side.model, standing).follow(model, edits));
    reconcile(model, [side.model, other.model, analysed.model], edits);
  }
  return model;
}

export function mergeVersions(base: Version, ours: Version, theirs: Version): MergedVersions {
  const [was, mine, other] = [base, ours, theirs].map(({ history }) => history.analysis);
  const common = sideOf(base);
  const coverage = leastOf(...[ours, theirs].map((side) => mostOf(side.coverage, base.coverage)));
  const isNew = common.model.functions.length === 0;
  const [ourSide, theirsAsStored] = [ours, theirs].map((side) =>
    sideOf(side, isNew ? undefined : common.model),
  );
  const finish = (model: Binary, edits: UserEdits, analysis: string | undefined): Version =>
    analysis === ""
      ? new Version(bodyOf(model), ours.file)
      : Version.of(ours.file, bodyOf(model), edits, coverage, analysis);

  if ((mine === was && other === was) || (isNew && coverage !== "all")) {
    // Half of one C type and half of another is a type that nobody chose.
    const { merged, conflicts, renumbered } = merge(common.model, ourSide.model, theirsAsStored.model, {
      atomicPolymorphic: true,
    });
    const theirSide = movedTo(
      theirsAsStored,
      separateGuids(common.model, ourSide.model, theirsAsStored.model).model,
      renumbered,
    );
    const { edits } = mergeEdits(common, ourSide, theirSide);
    return { model: merged, version: finish(merged, edits.readValues(merged), mine), conflicts, renumbered };
  }

  // Only what a person added can clash by its ID. The rest is matched by its uses.
  const known = common.model.clone();
  for (const definition of ourSide.model.typeDefinitions) {
    const isAdded = [ourSide, theirsAsStored].some(
      ({ edits }) => edits.at(definitionPath(definition))?.action === "Add",
    );
    if (!isAdded && !known.definition(definition.id)) known.typeDefinitions.add(definition);
  }
  const { model: separated, renumbered } = separateGuids(known, ourSide.model, theirsAsStored.model);
  const theirSide = movedTo(theirsAsStored, separated, renumbered);
  const { edits, conflicts } = mergeEdits(common, ourSide, theirSide);
  const model = mine === was ? carryBoth(theirSide, ourSide, edits) : carryBoth(ourSide, theirSide, edits);
  for (const { path, message } of problemsBeyond(model, [ourSide.model, separated]))
    conflicts.push({ path, message: `with the changes of both sides, ${message}` });
  const analysis = mine === was ? other : other === was || other === mine ? mine : undefined;
  return { model, version: finish(model, edits, analysis), conflicts, renumbered };
}
