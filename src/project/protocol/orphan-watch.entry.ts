/** Ends the engine when its Python has been killed. An idle engine sees its input close; a busy one cannot. */
import { workerData } from "node:worker_threads";

const INTERVAL_MILLISECONDS = 250;
const python: number = workerData;

setInterval(() => {
  try {
    process.kill(python, 0);
  } catch {
    process.kill(process.pid, "SIGKILL");
  }
}, INTERVAL_MILLISECONDS);
