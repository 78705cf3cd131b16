// Reading a header runs the preprocessor, and copies what any file that it includes declares into the model. A stranger's
// project may remember any path. So each path that this user gives leaves a mark, outside every project.
import { existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InputError } from "../../support/errors.ts";
import { userCachePath } from "../../support/user-cache.ts";
import { digest } from "../memo/cache-file.ts";

const marks = new Set<string>();

const markOf = (path: string): string =>
  userCachePath(`given/${encodeURIComponent(digest(realpathSync(path)))}`);

export function markAsGiven(paths: readonly string[]): void {
  for (const mark of paths.filter((path) => existsSync(path)).map(markOf)) {
    marks.add(mark);
    try {
      mkdirSync(dirname(mark), { recursive: true });
      writeFileSync(mark, "");
    } catch {
      // A user with no cache folder gives the header each time.
    }
  }
}

export function requireGiven(header: string): void {
  const mark = markOf(header);
  if (!marks.has(mark) && !existsSync(mark))
    throw new InputError(
      `the project names the header ${header}, which you have not given; if you trust it, give it with --with, or else drop the project's libraries with --no-with`,
    );
}
