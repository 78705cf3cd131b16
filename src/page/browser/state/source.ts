/** Where answers come from: the contents of a report, or the workbench's server. */
import type { AnswerTo, Calls, Questions, RequestOf, Status } from "../../content/questions.ts";
import { Catalogue } from "../../report/catalogue.ts";
import type { ReportData } from "../../report/data.ts";

export interface Source {
  /** Whether there is a project behind it. Otherwise it answers only `Questions`. */
  readonly isLive: boolean;
  ask<Name extends keyof Calls>(
    name: Name,
    request: RequestOf<Name>,
    abandoned?: AbortSignal,
  ): Promise<AnswerTo<Name>>;
  /** Tells each status, and `undefined` whenever the server is out of reach. */
  watch(listener: (status: Status | undefined) => void): void;
}

export const UNREACHABLE = "the server does not answer; run `osteon open` again";

export async function reportSource(base64: string): Promise<Source> {
  const packed = atob(base64);
  const bytes = new Uint8Array(packed.length);
  for (let index = 0; index < packed.length; index++) bytes[index] = packed.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const report: ReportData = await new Response(stream).json();
  const catalogue = new Catalogue(report);
  return {
    isLive: false,
    ask: async (name, request) => catalogue[name as keyof Questions](request as never) as never,
    watch: (listener) => listener({ name: report.overview.name, revision: "" }),
  };
}

export const serverSource: Source = {
  isLive: true,

  async ask(name, request, signal) {
    const init = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
      signal,
    };
    const response = await fetch(`/api/${name}${location.search}`, init).catch(() => {
      throw new Error(UNREACHABLE);
    });
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    const { answer, error } = isJson
      ? await response.json()
      : { answer: undefined, error: await response.text() };
    if (error !== undefined) throw new Error(error);
    return answer;
  },

  watch(listener) {
    let events: EventSource | undefined;
    const connect = (): void => {
      events?.close();
      events = new EventSource(`/status${location.search}`);
      events.onmessage = ({ data }) => listener(JSON.parse(data));
      events.onerror = () => listener(undefined);
    };
    // A browser keeps only six connections to a server, so tabs out of sight give theirs up.
    document.addEventListener("visibilitychange", () => (document.hidden ? events?.close() : connect()));
    connect();
  },
};
