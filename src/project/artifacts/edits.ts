import type { EditRow } from "../../../mixins/project/rows.ts";
import { UserEdits } from "../history/user-edits.ts";
import { columns, quote } from "./listing.ts";
import type { Producer } from "./producer.ts";

const LONGEST_SHOWN = 80;

const shortened = (text: string): string =>
  text === "" ? "" : quote(text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}...` : text);

/** The edits of the last commit's record. */
export const produceEdits: Producer = ({ model }) => {
  const data = UserEdits.fromStored(model.history.edits)
    .readValues(model)
    .all.map(
      ({ path, action, was, value = "", author, steps }): EditRow => ({
        path,
        action,
        author: author || steps.join(", "),
        was,
        value: typeof value === "string" ? value : JSON.stringify(value),
      }),
    );
  const rows = data.map(({ author, action, path, was, value }) => [
    author,
    action.toLowerCase(),
    path,
    shortened(value) + (was && `, was ${shortened(was)}`),
  ]);
  return { text: columns(["author", "action", "path", "value"], rows), data };
};
