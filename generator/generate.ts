/** A plan to its files. Generation touches nothing; writing and checking are two uses of its result. */

import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError, messageOf } from "../src/support/errors.ts";
import { readText } from "../src/support/files.ts";
import { type Baseline, incompatibilities } from "./compatibility.ts";
import { generateExtensionLayer } from "./extension/typescript.ts";
import type { Job, Plan } from "./jobs.ts";
import { generateJsonSchema } from "./json-schema.ts";
import { loadModel } from "./load.ts";
import { type Drift, findDrift, MARK, removeDrift } from "./output.ts";
import { generatePython } from "./python/index.ts";
import { shippedIn } from "./python/shipping.ts";
import { generateReference } from "./reference/index.ts";
import type { GeneratedFile, ResolvedModel } from "./resolved.ts";
import { descriptorText } from "./schema/describe.ts";
import { generateBaseLayer } from "./typescript/base-layer.ts";
import { generateProjectLayer } from "./typescript/project-layer.ts";

export interface GenerateOptions {
  /** Take the schema as the new baseline even if stored files would not open under it. */
  readonly acceptBreaking?: boolean;
}

export interface Outcome extends Drift {
  /** A message for each schema under which stored files would no longer open. */
  readonly breaks: readonly string[];
}

/** Brings the plan's folder up to date, and says what that took. */
export async function generate(plan: Plan, options: GenerateOptions = {}): Promise<Outcome> {
  const outcome = await compare(plan, options);
  removeDrift(outcome);
  return outcome;
}

/** Throws if the plan's folder is out of date, or if a schema has changed in a way that breaks stored files. */
export async function check(plan: Plan): Promise<void> {
  const { stale, leftOver, breaks } = await compare(plan, {});
  const drift = [
    ...stale.map(({ path }) => `${path} is out of date`),
    ...leftOver.map((path) => `${path} is left over`),
  ];
  if (drift.length > 0) drift.push("Generate again, without --check.");
  if (drift.length + breaks.length > 0) throw new InputError([...breaks, ...drift].join("\n"));
}

async function compare(plan: Plan, { acceptBreaking }: GenerateOptions): Promise<Outcome> {
  const files: GeneratedFile[] = [];
  const breaks: string[] = [];
  for (const job of plan.jobs) {
    const model = await loadModel(job);
    files.push(...filesOf(model, job, plan));
    if (!job.isStored || model.extension) continue;
    // The lock stays as it is while the schema breaks it, so that generating does not silence the check.
    const path = join(plan.folder, `${job.name}.lock.json`);
    const current = { descriptor: model.descriptor, migrations: model.migrations.map(({ to }) => to) };
    const reasons = acceptBreaking || !existsSync(path) ? [] : breaksAgainst(path, current);
    files.push({
      path,
      text: reasons.length > 0 ? readText(path).replaceAll("\r\n", "\n") : lockText(current),
    });
    if (reasons.length > 0) breaks.push(breakMessage(job, reasons));
  }
  return { ...findDrift(files, [...plan.ownFolders, ...shippedIn(join(plan.folder, "python"))]), breaks };
}

function filesOf(model: ResolvedModel, job: Job, { folder, repository, packageName }: Plan): GeneratedFile[] {
  const { name } = job;
  const note = `${MARK} from ${basename(job.schema).replace(/[^\w.-]/g, "_")}. Do not edit.`;
  const base = { path: join(folder, "typescript", `${name}.ts`), repository, note };
  const project = { ...base, path: join(folder, "typescript", `project-${name}.ts`) };
  const classes = [
    generateBaseLayer(model, base),
    ...generatePython(model, join(folder, "python"), {
      name: packageName ?? name,
      inRepository: repository !== undefined,
      isShipped: packageName !== undefined,
    }),
  ];
  // An extension has no files of its own to describe.
  if (model.extension)
    return [...classes, generateExtensionLayer(model, model.extension, project, base.path)];
  return [
    ...classes,
    ...(model.project ? [generateProjectLayer(model, model.project, project, base.path)] : []),
    { path: join(folder, "json-schema", `${name}.json`), text: generateJsonSchema(model, note) },
    { path: join(folder, "docs", `${name}.md`), text: generateReference(model, note) },
  ];
}

function lockText({ descriptor, migrations }: Baseline): string {
  const note = `${MARK}: the schema that stored files may have used. Keep it in version control.`;
  const parts = [
    `"note": "${note}"`,
    `"migrations": [${migrations.join(", ")}]`,
    `"descriptor": ${descriptorText(descriptor)}`,
  ];
  return `{\n${parts.join(",\n")}\n}\n`;
}

function breaksAgainst(lock: string, current: Baseline): string[] {
  const text = readText(lock);
  try {
    return incompatibilities(JSON.parse(text), current);
  } catch (error) {
    throw new InputError(`${lock} is damaged (${messageOf(error)}): restore it, or pass --accept-breaking`);
  }
}

function breakMessage({ schema }: Job, reasons: readonly string[]): string {
  return [
    `${schema}: stored files would no longer open as they did:`,
    ...reasons.map((reason) => `  ${reason}`),
    "Raise the version and name a migration in the manifest or, if no such files matter, pass --accept-breaking.",
  ].join("\n");
}
