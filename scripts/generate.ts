// Regenerates generated/. Unlike `osteon generate`, it works while that folder is missing or broken.
import { generate } from "../generator/generate.ts";
import { repositoryPlan } from "../generator/jobs.ts";
import { InputError } from "../src/support/errors.ts";
import { packagePath } from "../src/support/package-path.ts";

try {
  const acceptBreaking = process.argv.includes("--accept-breaking");
  const { breaks } = await generate(repositoryPlan(packagePath()), { acceptBreaking });
  for (const message of breaks) console.error(`warning: ${message}`);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
