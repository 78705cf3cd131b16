/** What an extension and its manifest add to Osteon's structs, apart from the extension's own. */
import { InputError } from "../../src/support/errors.ts";
import type { Additions } from "../manifest.ts";
import type { ResolvedExtension, ResolvedStruct } from "../resolved.ts";

/** Mixins of Osteon's structs, from either layer of the manifest, make up the extension's project layer. */
export function extensionLayers(
  { holders }: ResolvedExtension,
  additions: Additions,
  manifest: string,
): Additions {
  const { base, project, migrations } = additions;
  if (migrations.length > 0 || project?.accessors.length)
    throw new InputError(`${manifest}: an extension has no migrations, and its artifacts are plug-ins`);
  const isHolder = (struct: ResolvedStruct): boolean => [...holders.values()].includes(struct);
  const mixins = [...base.mixins, ...(project?.mixins ?? [])];
  return {
    base: { mixins: mixins.filter(({ struct }) => !isHolder(struct)), accessors: [] },
    project: { mixins: mixins.filter(({ struct }) => isHolder(struct)), accessors: [] },
    migrations,
  };
}
