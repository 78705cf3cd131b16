import { watchFile } from "node:fs";
import type { Job, Plan } from "./jobs.ts";
import { loadModel } from "./load.ts";
import { ShippedMixins } from "./python/shipping.ts";

const POLL_MILLISECONDS = 200;

/**
 * Calls `run` now and after each change to a file of the plan, for as long as the process lives. Files
 * are polled, since that survives editors that save by renaming.
 */
export function watch(plan: Plan, run: () => Promise<void>): void {
  const watched = new Set<string>();
  let queue = Promise.resolve();
  const add = (file: string | undefined): void => {
    if (file === undefined || watched.has(file)) return;
    watched.add(file);
    watchFile(file, { interval: POLL_MILLISECONDS }, again);
  };
  const addFilesOf = async (job: Job): Promise<void> => {
    const model = await loadModel(job, add);
    if (plan.packageName) new ShippedMixins(model, plan.packageName).sources.forEach(add);
  };
  const again = (): void => {
    queue = queue.then(async () => {
      // `run` reports what is wrong; a manifest that cannot be read just names no more files.
      for (const job of plan.jobs) await addFilesOf(job).catch(() => undefined);
      await run();
    });
  };
  again();
}
