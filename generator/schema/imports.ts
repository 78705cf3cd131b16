/** The definitions of a schema and of the files that it imports, which share one namespace. */
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { readText } from "../../src/support/files.ts";
import { type Located, type Mistakes, parseLocated } from "../document.ts";

type Sections = Partial<Record<"imports" | "definitions", Located>>;

/**
 * A file counts once, however many import it, so imports may form circles. An imported file may be a whole
 * schema, whose version and root then mean nothing. `onFile` hears of each file that is named.
 */
export function gatherDefinitions(
  file: string,
  sections: Sections,
  mistakes: Mistakes,
  onFile: (file: string) => void,
): Located[] {
  const seen = new Set([existsSync(file) ? realpathSync(file) : file]);
  const pending: [string, Sections][] = [[file, sections]];
  for (const [importer, { imports }] of pending)
    for (const at of imports?.list() ?? []) {
      const name = at.text();
      if (name === undefined) continue;
      const path = isAbsolute(name) ? name : join(dirname(importer), name);
      if (!name.includes("\0")) onFile(path);
      if (!existsSync(path) || !statSync(path).isFile()) at.report(`there is no file ${path}`);
      else if (seen.size < seen.add(realpathSync(path)).size) {
        const document = parseLocated(readText(path), path, mistakes);
        pending.push([path, document.mapping([], ["imports", "definitions", "version", "root_type"])]);
      }
    }
  return pending.flatMap(([, { definitions }]) => definitions?.list() ?? []);
}
