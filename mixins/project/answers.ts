// Code and answers are models of their own, which name the entities of a binary's model by path.
import type { Binary } from "../../generated/typescript/model.ts";
import { InputError } from "../../src/support/errors.ts";
import { type Entity, findAt, pathOf, type Root } from "../../src/tree/index.ts";
import { engineOf } from "./engine.ts";
import type { Questions } from "./questions.ts";

const binaries = new WeakMap<object, Binary>();

/** Gives the answer, whose paths now lead into `model`. */
export function bindAnswer<Answer extends Root>(answer: Answer, model: Binary): Answer {
  binaries.set(answer, model);
  return answer;
}

/** The model that a node is part of, or is an answer about. */
function binaryOf(node: Entity): Binary {
  const root = node.$tree?.root ?? node;
  const model = binaries.get(root) ?? (root.$struct.name === "Binary" ? (root as Binary) : undefined);
  if (model) return model;
  throw new InputError(`this ${node.$struct.name} does not come from an open project`);
}

export const questionsOf = (node: Entity): Questions => engineOf(binaryOf(node)).questions;

/** Nothing for an empty path, or if the model has nothing there. */
export function entityAt<Found>(node: Entity, path: string | undefined): Found | undefined {
  return path ? (findAt(binaryOf(node), path) as Found | undefined) : undefined;
}

export function requiredAt<Found>(node: Entity, path: string): Found {
  const found = entityAt<Found>(node, path);
  if (found !== undefined) return found;
  throw new InputError(`${path} is no longer in the model`);
}

export function functionAt<Found>(node: Entity, entry: bigint): Found {
  return requiredAt(node, `/Functions/${binaryOf(node).codeAddress(entry)}`);
}

/** How a question that is asked of `asker` names an entity. */
export function spell(asker: Entity, subject: Entity | string | number | bigint): string {
  if (typeof subject !== "object") return String(subject);
  if (subject.$tree?.root === binaryOf(asker)) return pathOf(subject);
  throw new InputError(`this ${subject.$struct.name} is not in the project's model`);
}
