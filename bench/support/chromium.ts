import { chromium, type Page } from "playwright-core";
import { run } from "./measure.ts";

export async function withChromium<Result>(work: (page: Page) => Promise<Result>): Promise<Result> {
  const browser = await chromium.launch({ executablePath: run("which", ["chromium"]).trim() });
  try {
    return await work(await browser.newPage({ viewport: { width: 1400, height: 800 } }));
  } finally {
    await browser.close();
  }
}

/** The milliseconds from a statement in the page until a condition holds there, and that has been painted. */
export function untilPainted(page: Page, statement: string, condition = "true"): Promise<number> {
  return page.evaluate(`(async () => {
    const start = performance.now();
    ${statement};
    do await new Promise(requestAnimationFrame);
    while (!(${condition}));
    await new Promise((done) => setTimeout(done));
    return performance.now() - start;
  })()`);
}
