/** What is at a path, as plain data or as text. */
import { DataWriter } from "./data-writer.ts";
import type { Data } from "./descriptor.ts";
import type { Root } from "./entity.ts";
import type { Element } from "./node.ts";
import { elementAt, existingPlaceOf, isRootPath } from "./paths.ts";
import { dataToYaml } from "./yaml-data.ts";

/** The plain data of what is at a path. An absent polymorphic value is `null`. */
export function dataAt(root: Root, path: string): Data {
  const writer = new DataWriter();
  if (isRootPath(path)) return writer.object(root);
  const place = existingPlaceOf(root, path);
  if (place.step === undefined) return writer.value(place.owner, place.field);
  return writer.element(place.field, elementAt(place) as Element);
}

/** YAML for a struct or a list; the bare text of anything else, as a shell script wants it. */
export function yamlAt(root: Root, path: string): string {
  if (isRootPath(path)) return root.toYaml();
  const data = dataAt(root, path);
  if (typeof data !== "object") return `${data}\n`;
  return dataToYaml(data, existingPlaceOf(root, path).field, "").slice(1);
}
