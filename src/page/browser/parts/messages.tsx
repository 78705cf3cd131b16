/** What stands where content is missing, late or refused. */
import type { ComponentChildren } from "preact";

/** The engine's messages follow "osteon:" on a terminal. Here they stand alone. */
export function sentence(message: string): string {
  const text = message
    .trim()
    .replace(
      /^(there|this|that|the|a|an|another|nothing|cannot|only|no|in|internal|macros) /,
      (word) => word[0].toUpperCase() + word.slice(1),
    );
  return /[.?]$/.test(text) ? text : `${text}.`;
}

export function Notice({ text }: { text: string | undefined }) {
  return text === undefined ? null : (
    <p class="notice" role="alert">
      {sentence(text)}
    </p>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

/** For an answer that has not come. It fades in, so that a quick one shows nothing. */
export function Pending({ error, children = "Loading…" }: { error: string | undefined; children?: string }) {
  return error === undefined ? <p class="empty pending">{children}</p> : <Notice text={error} />;
}

export function Progress({ done, total }: { done: number; total: number }) {
  return done < total ? <progress value={done} max={total} /> : null;
}
