// A thread that keeps the project open, and answers one request at a time.
import { parentPort, workerData } from "node:worker_threads";
import type { Edit, ProjectQuestions } from "../../page/content/questions.ts";
import { commitEdit } from "../../project/pages/edit.ts";
import { Pages } from "../../project/pages/pages.ts";
import { questionsOf } from "../../project/pages/project-pages.ts";
import { loadPlugins } from "../../project/plugins/load.ts";
import { codeOf, Project } from "../../project/project.ts";
import { InputError, messageOf, present } from "../../support/errors.ts";
import { revisionOf } from "../../tree/index.ts";
import type { LaneReply, LaneRequest, Setup } from "./messages.ts";

const setup: Setup = workerData;
const port = present(parentPort);
const plugins = await loadPlugins(setup.plugins);

function open() {
  // A function's warnings are in its C too.
  const options = { ...setup.options, plugins, warn: () => {} };
  const project = Project.openSync(setup.project, options);
  let other: Project | undefined;
  const against = (): Project | undefined => {
    other?.revert();
    other ??= setup.against === undefined ? undefined : Project.openSync(setup.against, options);
    return other;
  };
  const pages = new Pages(codeOf(project));
  return { project, pages, questions: questionsOf(project, pages, against) };
}

let opened: ReturnType<typeof open> | undefined;
let revision: number | undefined;

function answer({ name, request, isStale }: LaneRequest): unknown {
  if (isStale || name === "refresh") opened?.project.revert();
  opened ??= open();
  const { project, pages, questions } = opened;
  if (name === "refresh") return project.model.binaries.at(0)?.name ?? "";
  if (name === "edit") return commitEdit(project, pages, request as Edit);
  return questions[name as keyof ProjectQuestions](request as never);
}

port.on("message", (message: LaneRequest) => {
  let reply: Omit<LaneReply, "hasChanged">;
  try {
    reply = { json: JSON.stringify(answer(message)) };
  } catch (error) {
    if (process.env.OSTEON_DEBUG) console.error(error);
    reply = { failure: { message: messageOf(error), isBug: !(error instanceof InputError) } };
  }
  const earlier = revision;
  revision = opened && revisionOf(opened.project.model);
  port.postMessage({ ...reply, hasChanged: revision !== earlier } satisfies LaneReply);
});
