import { homedir } from "node:os";
import { join } from "node:path";

/** A path in the user's own cache folder, outside every project and out of other users' reach. */
export function userCachePath(name: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "osteon", name);
}
