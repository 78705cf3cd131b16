/** Hooks that ask a question, and ask it again whenever the model changes. */
import { useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../../../support/errors.ts";
import type { AnswerTo, ProjectQuestions, RequestOf } from "../../content/questions.ts";
import { useWorkspace } from "./workspace.ts";

export interface Answer<Value> {
  /** While the model's change is being taken in, the answer from before it. */
  readonly value?: Value;
  /** The last answer to any request, for a list that should not flicker while the reader types. */
  readonly latest?: Value;
  readonly error?: string;
}

/** An anchor that has a path is still the same question after a rename. */
const keyOf = (request: object | undefined): string | undefined =>
  request && JSON.stringify("path" in request && request.path ? { ...request, place: "" } : request);

function useLoaded<Value>(
  key: string | undefined,
  load: (report: (value: Value, isWhole: boolean) => void, abandoned: AbortSignal) => Promise<void>,
): Answer<Value> {
  const revision = useWorkspace().router.revision.value;
  const [state, setState] = useState<Answer<Value> & { key?: string; isWhole?: boolean }>({});
  useLayoutEffect(() => {
    if (key === undefined) return undefined;
    const loading = new AbortController();
    // A whole answer from before an edit is better than a part of the new one.
    const report = (value: Value, isWhole: boolean): void =>
      setState((old) =>
        loading.signal.aborted || (old.key === key && old.isWhole && !isWhole)
          ? old
          : { key, value, isWhole },
      );
    load(report, loading.signal).catch((error: unknown) => {
      if (!loading.signal.aborted) setState({ key, error: messageOf(error) });
    });
    return () => loading.abort();
  }, [key, revision]);
  return { ...(key !== undefined && state.key === key ? state : {}), latest: state.value };
}

/** With no request, nothing is asked. */
export function useAnswer<Name extends keyof ProjectQuestions>(
  name: Name,
  request: RequestOf<Name> | undefined,
): Answer<AnswerTo<Name>> {
  const { source } = useWorkspace();
  return useLoaded(keyOf(request), async (report, abandoned) => {
    if (request) report(await source.ask(name, request, abandoned), true);
  });
}

type Sliced = "uses" | "evidence" | "lines";

/** An answer that comes in slices, as far as it has come. It ends early once it has `most` items. */
export function useSlices<Name extends Sliced>(
  name: Name,
  request: Omit<RequestOf<Name>, "from"> | undefined,
  most = Number.POSITIVE_INFINITY,
): Answer<AnswerTo<Name>> {
  const { source } = useWorkspace();
  return useLoaded(keyOf(request), async (report, abandoned) => {
    let items: readonly unknown[] = [];
    for (let [done, total] = [0, 1]; done < total && !abandoned.aborted; ) {
      const slice = await source.ask(name, { ...request, from: done } as RequestOf<Name>, abandoned);
      items = [...items, ...slice.items].slice(0, most);
      [done, total] = [items.length >= most ? slice.total : slice.done, slice.total];
      report({ items, done, total } as AnswerTo<Name>, done >= total);
      // A report answers at once, and would never let the page be drawn.
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
}
