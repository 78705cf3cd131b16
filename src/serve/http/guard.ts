// Who may talk to the server: whoever has its token, from its own page or from no page at all.
import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";

const SECRET_BYTES = 24;

const newSecret = (): string => randomBytes(SECRET_BYTES).toString("hex");

function isSame(given: string | null, secret: string): boolean {
  const [left, right] = [Buffer.from(given ?? ""), Buffer.from(secret)];
  return left.length === right.length && timingSafeEqual(left, right);
}

export class Guard {
  readonly token = newSecret();
  /** It leads to the token once. A browser is started with this, since other users can read its arguments. */
  ticket: string | undefined = newSecret();

  /** Why a request comes from the wrong place, if it does. `Host` stops a name that is rebound to this address. */
  foreignness({ headers: { host, origin }, socket }: IncomingMessage): string | undefined {
    const hosts = ["127.0.0.1", "localhost"].map(
      (name) => new URL(`http://${name}:${socket.localPort}`).host,
    );
    if (host === undefined || !hosts.includes(host)) return "the Host header names another server";
    return origin === undefined || origin === `http://${host}`
      ? undefined
      : "the request comes from another origin";
  }

  hasToken(url: URL): boolean {
    return isSame(url.searchParams.get("token"), this.token);
  }

  takeTicket(url: URL): boolean {
    const isGood = this.ticket !== undefined && isSame(url.searchParams.get("ticket"), this.ticket);
    if (isGood) this.ticket = undefined;
    return isGood;
  }
}
