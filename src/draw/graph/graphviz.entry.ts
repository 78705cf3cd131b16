// Graphviz starts only asynchronously, so it lays graphs out in a thread that the caller waits for.
import { instance } from "@viz-js/viz";
import { serve } from "../../support/blocking-worker.ts";

let graphviz: ReturnType<typeof instance> | undefined;

serve(async (dot: string) => {
  graphviz ??= instance();
  try {
    return (await graphviz).renderString(dot, { format: "json0" });
  } catch (error) {
    // A failure may leave its memory in any state.
    graphviz = undefined;
    throw error;
  }
});
