// What users keep on an entity for their own ends.
import type { Binary } from "../../generated/typescript/model.ts";

type Annotated = Pick<Binary, "tags">;

/** The attributes that hold it. Like names and comments, they change no code. */
export const USER_DATA = ["Tags"];

export const hasUserData = ({ tags }: Annotated): boolean => tags.length > 0;

/** Gives `heir` what `old` has, for an entity that takes another's place. */
export function inheritUserData<Heir extends Annotated>(heir: Heir, old: Annotated | undefined): Heir {
  for (const tag of old?.tags ?? []) heir.tags.add(tag);
  return heir;
}

export function clearUserData({ tags }: Annotated): void {
  tags.clear();
}
