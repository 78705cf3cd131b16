/** Python's questions about a program. python/osteon/_answers.py is the other end. */
import { engineOf } from "../../../mixins/project/engine.ts";
import type { Questions } from "../../../mixins/project/questions.ts";
import { type Filter, filterRegions } from "../../support/region-filters.ts";
import { Root } from "../../tree/index.ts";
import type { Handle, Handles } from "./handles.ts";

interface Question extends Handle {
  readonly question: keyof Questions;
  readonly parameters: readonly unknown[];
}

interface BareRegion {
  readonly index: number;
  readonly parent: BareRegion | undefined;
  readonly ownBlocks: readonly boolean[];
}

/** A filter of python/osteon/filters.py, whose tests have run. Each list has one entry for each region. */
interface AnsweredFilter extends Pick<Filter<never, never, never>, "selection" | "quantifier"> {
  readonly parents: readonly (number | null)[];
  /** What the tests of the contents said of its own blocks. */
  readonly answers?: readonly boolean[] | null;
  readonly matched?: readonly boolean[];
}

function filterAnswered({
  parents,
  answers,
  matched,
  selection = "all",
  quantifier = "some",
}: AnsweredFilter) {
  const regions: BareRegion[] = [];
  for (const [index, parent] of parents.entries())
    regions.push({ index, parent: regions[parent ?? -1], ownBlocks: answers ? [answers[index]] : [] });
  const filter: Filter<BareRegion, boolean, never> = {
    selection,
    quantifier,
    ...(answers && { block: (answer) => answer }),
    ...(matched && { region: ({ index }) => matched[index] }),
  };
  return filterRegions(regions, () => [], [filter])[0].map(({ index }) => index);
}

/** What JSON cannot hold goes under a key that no field of C can have. */
function packed(value: unknown): unknown {
  if (typeof value === "bigint") return { "an int": `${value}` };
  if (typeof value === "number") return Number.isSafeInteger(value) ? value : { "a float": `${value}` };
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Root) return value.toData();
  if (value instanceof Uint8Array) return { "some bytes": Buffer.from(value).toString("base64") };
  if (Array.isArray(value)) return value.map(packed);
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, packed(field)]));
}

export function questionMethods(handles: Handles) {
  return {
    filterRegions: filterAnswered,
    ask({ handle, question, parameters }: Question): unknown {
      const { questions } = engineOf(handles.model(handle));
      const given = parameters.map((each) => each ?? undefined);
      return packed(Reflect.apply(questions[question], questions, given));
    },
  };
}
