import type { ResolvedMixin } from "./resolved.ts";

const DECLARATIONS = { typescript: /^\s*export\s+function\s+(\w+)/gm, python: /^class\s+(\w+)/gm };

/**
 * The names that a manifest may take from a source file. This only checks the manifest's entries: what
 * is mixed in is never found by reading source.
 */
export function exportsOf(source: string, language: ResolvedMixin["language"]): string[] {
  return Array.from(source.matchAll(DECLARATIONS[language]), ([, name]) => name);
}
