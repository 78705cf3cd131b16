/**
 * The three-way merge of a project's model, for git and for two writers. If a side has analysed the binary again,
 * its recovered types differ in ways that nobody chose. So only edits can conflict: the result is one side's
 * analysis, with the edits of both carried onto it.
 */
import type { Binary } from "../../../generated/typescript/project-model.ts";
import { definitionPath } from "../../c/names/paths.ts";
import { type Conflict, dataAt, findAt, merge, problemsBeyond } from "../../tree/index.ts";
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
  /** The conflicts that no comparison of single places can find. */
  readonly clashes: Conflict[];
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

/**
 * A base that was typed by hand, or stored by Osteon 0.1.0, has edits that only its descendants have on record.
 * If one side still has the base's value as an edit, and the other has changed it, the edit was the base's.
 */
function withInheritedEdits(base: Side, ours: Side, theirs: Side): Side {
  const inherited = (keeper: Side, changer: Side): Edit[] => {
    const inBase = new UserEdits(keeper.edits.readValues(keeper.model).all).readValues(base.model);
    const inChanger = new UserEdits(inBase.all).readValues(changer.model);
    return inBase.all.filter(
      (edit) =>
        edit.action === "Set" &&
        outcomeOf(edit) === outcomeOf(keeper.edits.at(edit.path)) &&
        (changer.edits.at(edit.path) !== undefined || (isLabel(edit.path) && !inChanger.at(edit.path))),
    );
  };
  const edits = [...inherited(ours, theirs), ...inherited(theirs, ours), ...base.edits.all];
  return { model: base.model, edits: new UserEdits(edits) };
}

/** Where the name that an edit gives must be unique: in its list, or among functions and variables. */
function namespaceOf({ path }: Edit): string {
  const list = path.split("/").slice(0, -2).join("/");
  if (list === "/GlobalVariables") return "/Functions";
  return list === "/TypeDefinitions" && path.includes("-TypedefDefinition") ? "/Functions" : list;
}

/** The places to which theirs gave a name that ours gave to something else. */
function nameClashes(ours: UserEdits, theirs: UserEdits, merged: UserEdits): Conflict[] {
  const givenOnlyIn = (other: UserEdits): Edit[] =>
    merged.all.filter(
      (edit) =>
        edit.path.endsWith("/Name") && edit.value && outcomeOf(edit) !== outcomeOf(other.at(edit.path)),
    );
  const claimOf = (edit: Edit): string => `${namespaceOf(edit)} ${edit.value}`;
  const holders = new Map(givenOnlyIn(theirs).map((edit) => [claimOf(edit), edit.path]));
  return givenOnlyIn(ours).flatMap((edit) => {
    const holder = holders.get(claimOf(edit));
    return holder ? { path: edit.path, message: `theirs ${describe(edit)}, as ours made ${holder}` } : [];
  });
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
  const edits = new UserEdits(merged);
  return { edits, conflicts, clashes: nameClashes(ours.edits, theirs.edits, edits) };
}

/** `side` without the edits that the merge drops. Their places are as in `other`. */
function withoutDropped(side: Side, other: Side, merged: UserEdits): Side {
  const edits = new UserEdits(side.edits.all.filter(({ path }) => merged.at(path)));
  const undone = side.edits.all.flatMap((edit): Edit[] => {
    if (merged.at(edit.path) || findPlace(other.model, edit.path) === undefined) return [];
    if (edit.action === "Add")
      return findAt(other.model, edit.path) ? [] : [{ ...edit, action: "Remove", value: undefined }];
    const value = dataAt(other.model, edit.path);
    if (edit.action === "Remove") return value ? [{ ...edit, action: "Add", value }] : [];
    return value === undefined ? [] : [{ ...edit, value }];
  });
  if (undone.length === 0) return { model: side.model, edits };
  const model = side.model.clone();
  new UserEdits(undone).layOver(model);
  reconcile(model, [other.model, side.model], edits);
  return { model, edits };
}

/** `analysed`'s model, with both sides' edits on the uses that they were made for. */
function carryBoth(analysed: Side, other: Side, edits: UserEdits): Binary {
  const sides = [withoutDropped(other, analysed, edits), withoutDropped(analysed, other, edits)];
  const model = sides[1].model.clone();
  for (const side of sides) {
    edits.setWaiting(new Follower(side.model, side.edits).follow(model, edits));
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
  const mergeWith = (theirSide: Side): MergedEdits =>
    mergeEdits(
      base.coverage === "all" ? common : withInheritedEdits(common, ourSide, theirSide),
      ourSide,
      theirSide,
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
    const { edits, clashes } = mergeWith(theirSide);
    const version = finish(merged, edits.readValues(merged), mine);
    return { model: merged, version, conflicts: [...conflicts, ...(mine === "" ? [] : clashes)], renumbered };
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
  const { edits, conflicts, clashes } = mergeWith(theirSide);
  conflicts.push(...clashes);
  const model = mine === was ? carryBoth(theirSide, ourSide, edits) : carryBoth(ourSide, theirSide, edits);
  for (const { path, message } of problemsBeyond(model, [ourSide.model, separated]))
    conflicts.push({ path, message: `with the changes of both sides, ${message}` });
  const analysis = mine === was ? other : other === was || other === mine ? mine : undefined;
  return { model, version: finish(model, edits, analysis), conflicts, renumbered };
}
