import { expect, test } from "vitest";
import { packagePath } from "../../src/support/package-path.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";

test.each(examplesOf("internals/decompiling.md").commands)(
  "$line prints what the page shows",
  ({ line, output }) => {
    expect(runExample(line, packagePath("examples"))).toBe(output);
  },
);
