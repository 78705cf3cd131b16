// An edit's path, taken apart.
import type { Binary } from "../../../generated/typescript/model.ts";
import { USER_DATA } from "../../../mixins/base/user-data.ts";
import { type Entity, findAt } from "../../tree/index.ts";

/** In `/Functions/<entry>/LocalVariables/<location>/Name`, the function is the top and the local is the part. */
export interface Place {
  readonly list: string;
  readonly top: Entity | undefined;
  readonly part: Entity | undefined;
  /** The rest of the path. Empty for an edit that adds the element. */
  readonly attribute: string;
}

export const isUserData = (list: string): boolean => USER_DATA.some((each) => each === list);

export function placeIn(model: Binary, path: string): Place {
  const steps = path.split("/");
  const elementAt = (length: number): Entity | undefined => {
    if (steps.length < length || isUserData(steps[length - 2])) return undefined;
    const found = findAt(model, steps.slice(0, length).join("/"), false) as Partial<Entity> | undefined;
    return found?.$struct?.key.length ? (found as Entity) : undefined;
  };
  const [top, part] = [elementAt(3), elementAt(5)];
  return { list: steps[1], top, part, attribute: steps.slice(part ? 5 : top ? 3 : 1).join("/") };
}
