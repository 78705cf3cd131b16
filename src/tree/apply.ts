/** Applying a diff: every change or, if any does not fit, none. */
import { assign, assignable } from "./assign.ts";
import { DataReader, type DataSource, dataFor, isMapping, type Trail } from "./data-reader.ts";
import { DataWriter } from "./data-writer.ts";
import type { Change, Diff } from "./diff.ts";
import { Comparer } from "./equality.ts";
import type { AnyList } from "./keyed-list.ts";
import { compareElements, keyOf, keyText } from "./keys.ts";
import { type Element, layerOf, type TreeNode } from "./node.ts";
import { type FieldPlace, placeOf } from "./paths.ts";
import { ModelError, type Problem, summarise } from "./problems.ts";
import type { Field } from "./schema.ts";

type Undo = () => void;

/** After so many, the diff is for another model. */
const MAX_FAILURES = 100;

const END_AT_LIST = "to add or remove an element, end the path at its list or map";

export function apply(root: TreeNode, { changes, source }: Diff): void {
  const undos: Undo[] = [];
  const failures: { problem: Problem; trail: Trail }[] = [];
  for (const [index, change] of changes.entries()) {
    // The reader reports where in this change a value is wrong; all are looked up together at the end.
    const trails: Trail[] = [];
    const within: DataSource = {
      data: undefined,
      placesOf(found) {
        trails.push(...found);
        return [];
      },
    };
    try {
      undos.push(applyChange(root, change, new DataReader(layerOf(root), within)));
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      for (const [at, problem] of error.problems.entries())
        failures.push({ problem, trail: ["Changes", index, ...(trails[at] ?? [])] });
      if (failures.length >= MAX_FAILURES) break;
    }
  }
  if (failures.length === 0) return;
  for (const undo of undos.reverse()) undo();
  const places = source?.placesOf?.(failures.map(({ trail }) => trail));
  throw new ModelError(
    failures.map(({ problem, trail }, at) => ({
      ...problem,
      place: places?.[at] ?? `change ${Number(trail[1]) + 1}`,
    })),
  );
}

function refusal({ path }: Change, message: string): ModelError {
  return new ModelError([{ path, message }]);
}

function applyChange(root: TreeNode, change: Change, reader: DataReader): Undo {
  const place = placeOf(root, change.path);
  const { owner, field, step } = place;
  if (step !== undefined) throw refusal(change, END_AT_LIST);
  if (change.add === undefined && change.remove === undefined)
    throw refusal(change, "a change needs Add or Remove");
  if (field.isKind || (field.isKey && owner.$field?.shape === "keyed"))
    throw refusal(change, "to change a key or a Kind, remove the object and add another");
  if (owner.$struct.isEntry && field.isRequired && change.add === undefined)
    throw refusal(change, END_AT_LIST);
  if (isInPositionalList(owner)) throw refusal(change, "a positional list changes as a whole");
  return field.shape === "keyed" ? changeList(place, change, reader) : changeValue(place, change, reader);
}

function isInPositionalList(node: TreeNode): boolean {
  return (
    node.$owner !== undefined && (node.$field?.shape === "positional" || isInPositionalList(node.$owner))
  );
}

function changeList({ owner, field }: FieldPlace, change: Change, reader: DataReader): Undo {
  if (change.add !== undefined && change.remove !== undefined)
    throw refusal(change, "a change to a keyed list has Add or Remove, not both: use two changes");
  const isKeyAlone =
    isMapping(change.remove) && Object.keys(change.remove).length === field.struct?.key.length;
  const given = reader.element(
    field,
    change.add ?? (isKeyAlone ? withAnyKind(field, change.remove) : change.remove),
  ) as Element;
  reader.finish(change.path, [change.add === undefined ? "Remove" : "Add"]);
  const list = owner.$part(field.index) as AnyList;
  const present = list.$rival(given);
  const key = JSON.stringify(keyText(keyOf(given)));
  if (change.add !== undefined) {
    if (present !== undefined) throw refusal(change, `cannot add ${key}, which is already there`);
    list.add(given);
    return () => list.$remove(given);
  }
  if (present === undefined || compareElements(field, present, given) !== 0)
    throw refusal(change, `cannot remove ${key}, which is not there`);
  if (!isKeyAlone && !new Comparer().elements(present, given))
    throw refusal(
      change,
      `cannot remove ${key}, which differs from Remove; to remove it anyway, give its key alone`,
    );
  list.$remove(present);
  return () => void list.add(present);
}

/** A key need not include the `Kind`, without which no object can be read. */
function withAnyKind({ struct }: Field, key: unknown): unknown {
  if (!struct?.isAbstract || struct.key.some(({ isKind }) => isKind)) return key;
  return { Kind: [...struct.concrete.keys()][0], ...(key as object) };
}

function changeValue({ owner, field }: FieldPlace, change: Change, reader: DataReader): Undo {
  if (!field.isOptional && (change.add === undefined || change.remove === undefined))
    throw refusal(change, "a change to this field needs both Remove, the old value, and Add, the new one");
  const read = (side: "Add" | "Remove"): TreeNode => {
    const holder = layerOf(owner).create(owner.$struct);
    reader.fill(holder, field, dataFor(field, change, side.toLowerCase()));
    reader.finish(change.path, [side]);
    return holder;
  };
  const [expected, fresh] = [read("Remove"), read("Add")];
  if (!new Comparer().fields(owner, expected, field)) {
    const [wanted, found] = [expected, owner].map((node) => summarise(new DataWriter().value(node, field)));
    throw refusal(change, `expected ${wanted}, but the model has ${found}`);
  }
  const held = (node: TreeNode): unknown =>
    assignable(node, field, (referrer, { index }) => referrer.$values[index]);
  const old = held(owner);
  assign(owner, field, held(fresh));
  return () => assign(owner, field, old);
}
