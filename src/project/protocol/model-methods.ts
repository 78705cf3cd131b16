/** What Python may ask about a model of any schema. */
import { readText, writeAtomically } from "../../support/files.ts";
import { isMapping } from "../../tree/data-reader.ts";
import { type Data, Diff, dataAt, Entity, merge, pathOf, type Root } from "../../tree/index.ts";
import { copyData, Literal } from "../../tree/literals.ts";
import { fieldPath, placeOf, valueAt } from "../../tree/paths.ts";
import type { Handle, Handles } from "./handles.ts";
import { pull, push } from "./mirror.ts";
import { classOf, type SchemaName } from "./root-classes.ts";

/** Plain data, or else YAML: the text, or the content of the file. */
interface Source {
  readonly data?: Data;
  readonly text?: string;
  readonly file?: string | null;
}

interface Reader<Result> {
  fromYaml(text: string, file?: string): Result;
  fromData(data: unknown): Result;
}

/** Python sends a number that JSON would spoil as `{ "$exact": text }`. */
function withExactNumbers(value: unknown, copy: () => unknown): unknown {
  return isMapping(value) && typeof value.$exact === "string" ? new Literal(value.$exact) : copy();
}

function read<Result>(reader: Reader<Result>, { data, text, file }: Source): Result {
  if (data !== undefined) return reader.fromData(copyData(data, withExactNumbers));
  return reader.fromYaml(text ?? readText(String(file)), file ?? undefined);
}

/** A diff and its inverse, since only a diff that was computed here knows how to write its values. */
function describeDiff(diff: Diff): object[] {
  return [diff, diff.invert()].map((each) => ({ data: each.toData(), text: each.toYaml() }));
}

/** A path as `pathOf` would spell it. It must lead somewhere. */
function canonicalPath(model: Root, path: string): string {
  if (model.get(path) === model) return "/";
  const place = placeOf(model, path);
  const value = valueAt(place);
  if (place.step !== undefined && value instanceof Entity) return pathOf(value);
  return fieldPath(place.owner, place.field.name) + (place.step === undefined ? "" : `/${place.step}`);
}

export function modelMethods(handles: Handles) {
  return {
    /** With no source, the model is new, and may lack what is required. */
    open(request: Source & { schema: SchemaName }) {
      const rootClass = classOf(request.schema);
      const isNew = (request.data ?? request.text ?? request.file) === undefined;
      return handles.open(isNew ? new rootClass() : read(rootClass, request));
    },
    fetch: ({ handle, field }: Handle & { field: string }) => dataAt(handles.model(handle), `/${field}`),
    push: ({ handle, since, changes }: Handle & { since: number; changes: [string, Data][] }) =>
      push(handles.model(handle), since, changes),
    pull: ({ handle, since, fetched }: Handle & { since: number; fetched: string[] }) =>
      pull(handles.model(handle), since, fetched),
    toYaml: ({ handle }: Handle) => handles.model(handle).toYaml(),
    save: ({ handle, file }: Handle & { file: string }) =>
      writeAtomically(file, handles.model(handle).toYaml()),
    verify: ({ handle }: Handle) => handles.model(handle).verify(),
    locate: ({ handle, path }: Handle & { path: string }) => canonicalPath(handles.model(handle), path),
    diff: ({ handle, other }: Handle & { other: number }) =>
      describeDiff(handles.model(handle).diff(handles.model(other))),
    readDiff: (source: Source) => describeDiff(read(Diff, source)),
    apply: (request: Handle & Source) => handles.model(request.handle).apply(read(Diff, request)),
    merge({ base, ours, theirs }: Record<"base" | "ours" | "theirs", number>) {
      const { merged, conflicts } = merge(handles.model(base), handles.model(ours), handles.model(theirs));
      return { opened: handles.open(merged), conflicts };
    },
  };
}
