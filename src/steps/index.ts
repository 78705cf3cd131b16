export { Step } from "./step.ts";
export {
  type RunOptions,
  ScheduleError,
  StepManager,
  type StepProgress,
  type StepReport,
  VerificationError,
} from "./step-manager.ts";
