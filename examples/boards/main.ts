// Runs a step of each language on a board, and commits the result.
import { loadSteps } from "osteon/project";
import { StepManager } from "osteon/steps";
import { openProject } from "osteon/store";
import { Board } from "./out/typescript/project-model.js";
import { place } from "./steps/place.js";

const project = openProject(Board, process.argv[2]);
const steps = [place, ...(await loadSteps<Board>(["steps/measure.py"]))];
new StepManager<Board>(steps).run(project.model, { verify: (board) => board.verify() });
project.commit();

for (const { name, length, vias } of project.model.nets)
  console.log(`${name} is ${length} mm long, with a via of ${vias[0]?.diameter} mm`);
console.log(project.model.bill());
