// HTTP on the loopback address: the page, a stream of statuses, and one route for each request. It reads no file
// that a request names.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { z } from "zod";
import type { Calls, Status } from "../../page/content/questions.ts";
import { printWorkbench } from "../../page/html.ts";
import { InputError, messageOf } from "../../support/errors.ts";
import { Guard } from "./guard.ts";
import { REQUESTS } from "./requests.ts";
import type { Workbench } from "./workbench.ts";

const ADDRESS = "127.0.0.1";
const MOST_REQUEST_BYTES = 1 << 20;
const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
}

/** What is past the limit is read and dropped, so that the sender gets to see the refusal. */
async function readJson(request: IncomingMessage): Promise<unknown> {
  if (!/^application\/json\b/.test(request.headers["content-type"] ?? ""))
    throw new HttpError(415, "a request must be application/json");
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MOST_REQUEST_BYTES) break;
    chunks.push(chunk);
  }
  request.resume();
  if (size > MOST_REQUEST_BYTES)
    throw new HttpError(413, `a request may have at most ${MOST_REQUEST_BYTES} bytes`);
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch (error) {
    throw new HttpError(400, `the request is not JSON: ${messageOf(error)}`);
  }
}

async function answer(
  workbench: Workbench,
  name: keyof Calls,
  request: IncomingMessage,
  response: ServerResponse,
) {
  const parsed = REQUESTS[name][1].safeParse(await readJson(request));
  if (!parsed.success) throw new HttpError(400, z.prettifyError(parsed.error));
  const abandoned = new AbortController();
  response.on("close", () => abandoned.abort());
  const { json = "null", failure } = await workbench.call(name, parsed.data, abandoned.signal);
  // A refusal is an ordinary answer, which a browser should not log as an error.
  const error = failure && (failure.isBug ? `internal error: ${failure.message}` : failure.message);
  send(
    response,
    failure?.isBug ? 500 : 200,
    "application/json",
    failure ? JSON.stringify({ error }) : `{"answer":${json}}`,
  );
}

function streamStatus(workbench: Workbench, response: ServerResponse): void {
  const write = (status: Status): void => void response.write(`data: ${JSON.stringify(status)}\n\n`);
  response.writeHead(200, { ...HEADERS, "content-type": "text/event-stream" });
  write(workbench.status);
  workbench.on("status", write);
  response.on("close", () => workbench.off("status", write));
}

export interface Served {
  readonly url: string;
  /** Leads there once. */
  readonly ticketUrl: string;
}

/** Port 0 is any free one. The workbench is started only once the port is ours. */
export async function serve(port: number, start: () => Workbench): Promise<Served> {
  const guard = new Guard();
  const page = printWorkbench();
  const server = createServer().listen(port, ADDRESS);
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? "another program uses it" : error.message;
    throw new InputError(`cannot listen on port ${port}: ${cause}; choose another with --port`);
  });
  const workbench = start();
  const base = `http://${ADDRESS}:${(server.address() as AddressInfo).port}`;

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const foreignness = guard.foreignness(request);
    if (foreignness !== undefined) throw new HttpError(403, foreignness);
    if (!URL.canParse(request.url ?? "", base)) throw new HttpError(400, "that is not a URL");
    const url = new URL(request.url ?? "", base);
    if (guard.takeTicket(url))
      return void response.writeHead(303, { ...HEADERS, location: `/?token=${guard.token}` }).end();
    if (!guard.hasToken(url))
      throw new HttpError(403, "this needs the token; use the whole URL that `osteon open` printed");
    const wanted = `${request.method} ${url.pathname}`;
    const name = /^POST \/api\/(\w+)$/.exec(wanted)?.[1];
    if (wanted === "GET /") send(response, 200, "text/html", page);
    else if (wanted === "GET /status") streamStatus(workbench, response);
    else if (name && Object.hasOwn(REQUESTS, name))
      await answer(workbench, name as keyof Calls, request, response);
    else throw new HttpError(404, "there is no such page");
  }

  server.on("request", (request, response) =>
    route(request, response).catch((error: unknown) =>
      send(response, error instanceof HttpError ? error.status : 500, "text/plain", `${messageOf(error)}\n`),
    ),
  );
  return { url: `${base}/?token=${guard.token}`, ticketUrl: `${base}/?ticket=${guard.ticket}` };
}
