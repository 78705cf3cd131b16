import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Binary } from "../../generated/typescript/model.ts";
import { Project } from "../../src/project/index.ts";
import { scratch } from "../support/programs.ts";

export const open = (path) => Project.openSync(path, { warn: () => {} });

/** A model file with no binary, which holds these C declarations. */
export function declared(source) {
  const path = join(scratch(), "model.yml");
  writeFileSync(path, new Binary({ architecture: "x86_64", defaultAbi: "SystemV_x86_64" }).toYaml());
  const project = open(path);
  project.declare(source);
  return project;
}

const decode = (markup) =>
  markup.replace(/<[^>]*>/g, "").replace(/&#(\d+);/g, (_, code) => String.fromCharCode(Number(code)));
const contentsOf = (svg, tag) =>
  Array.from(svg.matchAll(new RegExp(`<${tag}\\b[^>]*>(.*?)</${tag}>`, "g")), ([, markup]) => decode(markup));

export const linesOf = (svg) => contentsOf(svg, "text");
export const tooltipsOf = (svg) => contentsOf(svg, "title");
export const arrowCount = (svg) => svg.split("<polygon").length - 1;
