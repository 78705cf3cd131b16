const cleanUps = [];

/** As `afterAll`, for a helper that is loaded once and serves many test files. */
export const afterThisFile = (cleanUp) => void cleanUps.push(cleanUp);

export async function runCleanUps() {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
}
