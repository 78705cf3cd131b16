// Which kind of file each path of `--with` is.
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../../support/errors.ts";
import { onFile, readRegularBytes, readRegularText } from "../../support/files.ts";
import type { FileStore } from "../store/file-store.ts";
import { storeAt } from "../target.ts";

export type LibraryFile =
  | { readonly kind: "binary"; readonly path: string }
  | { readonly kind: "header"; readonly path: string; readonly text: string }
  | { readonly kind: "project"; readonly path: string; readonly store: FileStore };

const COMMENT = /\/\*.*?\*\//gs;
const LINKER_SCRIPT = /^\s*(OUTPUT_FORMAT|GROUP|INPUT)\s*\(/;
const COMMAND = /OUTPUT_FORMAT\s*\([^)]*\)|\w+\s*\(/g;

export function filesAt(path: string): LibraryFile[] {
  if (!existsSync(path))
    throw new InputError(
      `there is no library ${path}; give its path with --with, or drop a project's libraries with --no-with`,
    );
  const isFolder = onFile("read", path, () => statSync(path).isDirectory());
  const store = isFolder || /\.ya?ml$/i.test(path) ? storeAt(path) : undefined;
  if (store) return [{ kind: "project", path, store }];
  const bytes = readRegularBytes(path);
  if (bytes.toString("latin1", 0, 8) === "!<thin>\n")
    throw new InputError(`${path}: a thin archive holds no code; give its objects, or an ordinary archive`);
  const isUtf16 = ["fffe", "feff"].includes(bytes.toString("hex", 0, 2));
  if (bytes.includes(0) && !isUtf16) return [{ kind: "binary", path }];
  const text = readRegularText(path);
  const script = text.replace(COMMENT, " ");
  if (text.startsWith("!<arch>")) return [];
  return LINKER_SCRIPT.test(script) ? inputsOf(script, dirname(path)) : [{ kind: "header", path, text }];
}

/** glibc's `libm.a` and `libc.so` are scripts for the linker, as in `GROUP ( /usr/lib/libm-2.36.a -lmvec )`. */
function inputsOf(script: string, folder: string): LibraryFile[] {
  return (script.replace(COMMAND, " ").match(/[^\s(),;"]+/g) ?? []).map((word) => {
    const names = word.startsWith("-l")
      ? [".so", ".a"].map((ending) => `lib${word.slice(2)}${ending}`)
      : [word];
    // In another system's root, the script's absolute paths are that system's.
    const paths = names.flatMap((name) => [join(folder, basename(name)), resolve(folder, name)]);
    return { kind: "binary", path: paths.find((each) => existsSync(each)) ?? paths[1] };
  });
}
