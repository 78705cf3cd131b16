import { cached } from "osteon/store";
import type { Board } from "../out/typescript/model.js";

function bill({ parts, prices }: Board): string {
  const names = new Map<string, string[]>();
  for (const { number, name } of parts) names.set(number, [...(names.get(number) ?? []), name]);
  const lines = Array.from(names, ([number, users]) => {
    const price = prices.get(number);
    return [number, price === undefined ? "?" : price * users.length, ...users].join(" ");
  });
  return lines.join("\n");
}

export function artifactMixin() {
  return {
    getArtifact(name: "bill", options?: object): string {
      return cached(this, [name, options], () => bill(this));
    },
  } satisfies ThisType<Board>;
}
