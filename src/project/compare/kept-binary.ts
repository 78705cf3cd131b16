// A new build often overwrites the old one. So a project keeps a copy of its binary, for comparisons alone.
import { existsSync } from "node:fs";
import { InputError } from "../../support/errors.ts";
import { BinaryFile } from "../binary-file.ts";
import { Session } from "../session.ts";
import { FileStore, type ProjectStore } from "../store/file-store.ts";
import type { Opened } from "./builds.ts";

function describes({ model }: Opened, file: BinaryFile): boolean {
  try {
    return existsSync(file.path) && file.isDescribedBy(model);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** The same project, reading the copy if its binary is gone or has changed. */
export function withKeptBinary(opened: Opened, store: ProjectStore): Opened {
  const { session } = opened;
  const file = session.binary();
  if (!(store instanceof FileStore) || describes(opened, file)) return opened;
  const copy = new BinaryFile(store.keptBinaryPath, file.opening);
  if (describes(opened, copy))
    return { ...opened, session: new Session(store.folder, copy, undefined, session.options) };
  throw new InputError(
    `${file.path} is no longer the binary of ${store.folder}, which has no copy; ` +
      `\`osteon analyze <that binary> -o ${store.folder}\` says where it now is`,
  );
}
