import type { z } from "zod";
import type { Project } from "../../project/index.ts";

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly name: string;
  /** All that a model is told of it. */
  readonly description: string;
  readonly input: Shape;
  /** What to try after an error, beside what its message says. */
  readonly advice: string;
  /** Gives the whole result, which the server cuts into pages. */
  run(project: Project, input: z.infer<z.ZodObject<Shape>>): string;
}

/** Lets `run` take its types from `input`. */
export const tool = <Shape extends z.ZodRawShape>(definition: Tool<Shape>): Tool =>
  definition as unknown as Tool;
