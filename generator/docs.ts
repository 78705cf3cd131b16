import type { ResolvedField } from "./resolved.ts";

/** A doc with its deprecation, for the outputs that have no tag of their own for that. */
export function fullDoc({ doc, deprecated }: Pick<ResolvedField, "doc" | "deprecated">): string {
  if (deprecated === undefined) return doc;
  return `${doc} ${deprecated === "" ? "Deprecated." : `Deprecated: ${deprecated}`}`.trim();
}
