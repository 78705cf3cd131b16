// The child process: runs the seeds of one kind, and reports each as a line of JSON on standard output.
import { writeSync } from "node:fs";
import { present } from "../../src/support/errors.ts";
import { BINARY_KINDS } from "./binary-kinds.ts";
import { MACHO_KINDS } from "./macho-kinds.ts";
import { OBJECT_KINDS } from "./object-kinds.ts";
import { PE_KINDS } from "./pe-kinds.ts";
import { TEXT_KINDS } from "./text-kinds.ts";
import { attempt, type Materials, type Outcome } from "./trial.ts";

export interface Order extends Materials {
  readonly kind: string;
  readonly first: number;
  readonly end: number;
}

export interface Report extends Outcome {
  readonly milliseconds: number;
  /** The peak of the process so far. */
  readonly megabytes: number;
}

const MAX_DETAIL = 1000;

const order: Order = JSON.parse(process.argv[2]);
const trial = present(
  [...BINARY_KINDS, ...MACHO_KINDS, ...PE_KINDS, ...OBJECT_KINDS, ...TEXT_KINDS].find(
    ({ name }) => name === order.kind,
  ),
).prepare(order);
for (let seed = order.first; seed < order.end; seed++) {
  const before = process.cpuUsage();
  const { end, detail } = attempt(trial, seed);
  const { user, system } = process.cpuUsage(before);
  const megabytes = process.resourceUsage().maxRSS / 1024;
  const report: Report = {
    end,
    detail: detail.slice(0, MAX_DETAIL),
    milliseconds: (user + system) / 1000,
    megabytes,
  };
  // At once, so that the parent knows which seed is running.
  writeSync(1, `${JSON.stringify(report)}\n`);
}
