// What passes between the server, its threads and the process that analyses.
import type { OpenOptions } from "../../project/index.ts";

/** What `osteon open` was asked for, as plain data. */
export interface Setup {
  /** A project's folder, which may not exist yet, or a model file. */
  readonly project: string;
  /** What to make the project of, if there is none yet. */
  readonly binary: string | undefined;
  /** Another build, for the diff. */
  readonly against: string | undefined;
  readonly options: Omit<OpenOptions, "plugins" | "warn" | "progress">;
  readonly plugins: readonly string[];
}

export interface LaneRequest {
  readonly name: string;
  readonly request: unknown;
  /** Whether the stored model may have changed since the last request. */
  readonly isStale: boolean;
}

export interface LaneReply {
  /** The answer, as JSON. */
  readonly json?: string;
  /** Why there is none. `isBug` unless the request or the project is at fault. */
  readonly failure?: { readonly message: string; readonly isBug: boolean };
  /** Whether the model is no longer what the last reply was about. */
  readonly hasChanged: boolean;
}
