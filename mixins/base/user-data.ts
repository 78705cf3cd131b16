// What users keep on an entity for their own ends.
import type { Binary } from "../../generated/typescript/model.ts";

type Annotated = Pick<Binary, "tags" | "metadata">;

/** The attributes that hold it. Like names and comments, they change no code. */
export const USER_DATA = ["Tags", "Metadata"];

export const hasUserData = ({ tags, metadata }: Annotated): boolean => tags.length + metadata.size > 0;

/** Gives `heir` what `old` has, for an entity that takes another's place. Its own keys stay. */
export function inheritUserData<Heir extends Annotated>(heir: Heir, old: Annotated | undefined): Heir {
  for (const tag of old?.tags ?? []) heir.tags.add(tag);
  for (const [key, value] of old?.metadata ?? []) if (!heir.metadata.has(key)) heir.metadata.set(key, value);
  return heir;
}

export function clearUserData({ tags, metadata }: Annotated): void {
  metadata.clear();
  tags.clear();
}
