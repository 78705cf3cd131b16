/**
 * The protocol between the engine and Python. Either side sends a request as JSON text, and waits for its
 * reply. While it waits, the other side may send requests of its own, to any depth.
 */
import { ScheduleError, VerificationError } from "../../steps/index.ts";
import { ConflictError } from "../../store/model-repository.ts";
import { InputError, messageOf } from "../../support/errors.ts";

/** Sends a request, and gives its reply. */
export type Exchange = (request: string) => string;

export interface Request {
  readonly method: string;
  readonly arguments: object;
  /** Handles that Python no longer holds. */
  readonly released?: readonly number[];
}

/** `callback` is a Python exception, on its way back to Python if Python began the call. */
type FailureKind = "input" | "schedule" | "verification" | "conflict" | "callback" | "internal";

interface Reply {
  readonly result?: unknown;
  readonly error?: { readonly kind: FailureKind; readonly message: string };
}

/** What Python code raised. The message is its traceback. */
class PythonError extends InputError {
  override name = "PythonError";
}

/** Runs `work`, and starts the message of what Python raises meanwhile with `culprit`. */
export function blaming<Result>(culprit: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof PythonError ? new PythonError(`${culprit}: ${error.message}`) : error;
  }
}

function kindOf(error: unknown): FailureKind {
  if (error instanceof PythonError) return "callback";
  if (error instanceof ConflictError) return "conflict";
  if (error instanceof ScheduleError) return "schedule";
  if (error instanceof VerificationError) return "verification";
  return error instanceof InputError || (error instanceof Error && "syscall" in error) ? "input" : "internal";
}

/** The reply that carries what `work` returns or throws. */
export function replyWith(work: () => unknown): string {
  try {
    return JSON.stringify({ result: work() } satisfies Reply);
  } catch (error) {
    const kind = kindOf(error);
    const details = process.env.OSTEON_DEBUG && error instanceof Error ? error.stack : messageOf(error);
    const message = kind === "internal" ? `internal error: ${details}` : messageOf(error);
    return JSON.stringify({ error: { kind, message } } satisfies Reply);
  }
}

export type CallPython = <Result = void>(method: string, parameters: object) => Result;

export function pythonCaller(exchange: Exchange): CallPython {
  return (method, parameters) => {
    const { result, error } = JSON.parse(exchange(JSON.stringify({ method, arguments: parameters })));
    if (error) throw new PythonError(error.message);
    return result;
  };
}
