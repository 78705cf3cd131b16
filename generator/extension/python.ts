/**
 * An extension's project layer in Python. Importing it adds members to Osteon's classes. Their types cannot gain
 * members, so type checkers see subclasses, and `extend` gives an object as one of those.
 */
import { stringLiteral } from "../python/text.ts";
import { type ClassView, classView, fieldView, type MixinViews } from "../python/views.ts";
import type { ResolvedExtension } from "../resolved.ts";

export function extensionView({ name, osteon, holders }: ResolvedExtension, mixins: MixinViews) {
  const classes = osteon.structs.map((struct): ClassView => {
    const holder = holders.get(struct);
    const added = holder ? [...mixins.basesOf(holder), `_base.${holder.names.python}`] : [];
    const parent = struct.parent ? [struct.parent.names.python] : [];
    return {
      ...classView(struct, [...added, ...parent, `_project.${struct.names.python}`]),
      fields: struct.ownFields
        .filter(({ type }) => type.kind === "struct")
        .map((field) => fieldView(field, "", "_model.")),
    };
  });
  const names = classes.map((each) => each.name);
  return {
    extension: stringLiteral(name),
    classes,
    mixins: mixins.imports,
    exports: [...names, "extend"].sort().map(stringLiteral),
    // Children come first, since the first overload that fits is taken.
    overloads: names.toReversed(),
    additions: Array.from(holders, ([{ names }, holder]) => ({
      target: names.python,
      wire: stringLiteral(holder.names.wire),
      holder: holder.names.python,
      mixins: mixins.basesOf(holder).toReversed(),
    })),
  };
}
