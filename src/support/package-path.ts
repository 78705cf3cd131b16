import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const ROOT = dirname(createRequire(import.meta.url).resolve("osteon/package.json"));

/** The path of a file that ships with the package, from the sources and from the bundles alike. */
export function packagePath(...parts: string[]): string {
  return join(ROOT, ...parts);
}
