import { InputError } from "../support/errors.ts";
import type { Data } from "./descriptor.ts";

/** Something wrong at one place in a model. */
export interface Problem {
  /** As in `/Functions/0x9000:Code_x86_64/Name`. */
  readonly path: string;
  readonly message: string;
  /** The file, line and column, as in `model.yml:12:5`, where it was read from text. */
  readonly place?: string;
}

const PROBLEMS_SHOWN = 50;

/** A model, a diff or a value that is wrong. Its message lists the problems, one on each line. */
export class ModelError extends InputError {
  override name = "ModelError";
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const lines = problems.slice(0, PROBLEMS_SHOWN).map(formatProblem);
    if (problems.length > PROBLEMS_SHOWN) lines.push(`and ${problems.length - PROBLEMS_SHOWN} more`);
    super(lines.join("\n"));
    this.problems = problems;
  }
}

export function formatProblem({ place, path, message }: Problem): string {
  return [place, path, message].filter(Boolean).join(": ");
}

/** A value as a message quotes it: briefly, and on one line. */
export function describe(value: unknown): string {
  if (typeof value === "string")
    return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value);
  if (Array.isArray(value)) return "a list";
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  const className: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  return className === undefined || className === "Object" ? "a mapping" : `an object of class ${className}`;
}

/** Plain data as a message quotes it: on one line, cut short if it is long. */
export function summarise(data: Data): string {
  const text = data === null ? "nothing" : JSON.stringify(data);
  return text.length > 200 ? `${text.slice(0, 200)}...` : text;
}
