import type { Classes } from "../../../generated/typescript/classes.ts";
import type { Overview } from "../../../mixins/project/rows.ts";
import type { Page } from "../../page/content/page.ts";
import { printReport } from "../../page/html.ts";
import type { ReportData } from "../../page/report/data.ts";
import { formatAddress, metaAddressBits } from "../../support/address.ts";
import { classEntries } from "../pages/classes.ts";
import { Pages } from "../pages/pages.ts";
import { inListOrder, overviewOf, rowOf } from "../pages/rows.ts";
import { candidatesOf } from "../questions/search.ts";
import { produceClasses } from "./classes.ts";
import { produceOverview } from "./overview.ts";
import type { ArtifactRequest, Producer, Product } from "./producer.ts";

/** Every page that the workbench would make on demand. */
function gatherReport(request: ArtifactRequest): ReportData {
  const { model, functions, options, program, warn } = request;
  const source = new Pages({
    ...request,
    decompile(entries, how) {
      const bodies = request.decompile(entries, { optimisation: options.optimisation, ...how });
      for (const { warnings } of bodies) warnings.forEach(warn);
      return bodies;
    },
  });
  const others = [
    ...model.importedDynamicFunctions,
    ...model.globalVariables,
    ...model.importedVariables.filter((variable) => source.isListed(variable)),
    ...new Map(
      model.typeDefinitions.flatMap((each) => (source.placeOf(each) ? [[source.placeOf(each), each]] : [])),
    ).values(),
    ...model.strings,
  ];
  const pages = [...source.ofFunctions(functions), ...others.map((entity) => source.of(entity))];
  const extentsOf = ({ address, size }: Page, position: number): ReportData["extents"] =>
    position < functions.length && functions[position].codeRanges.length > 0
      ? functions[position].codeRanges.map((range) => [
          formatAddress(metaAddressBits(range.start)),
          range.size,
          position,
        ])
      : address === undefined
        ? []
        : [[address, size, position]];
  const index = [...candidatesOf(model, program())].flatMap((candidate) => {
    const row = rowOf(source, candidate.row);
    return row ? { ...candidate, row } : [];
  });
  return {
    overview: overviewOf(source, (produceOverview(request) as Product).data as Overview),
    classes: classEntries(
      source,
      () => (produceClasses({ ...request, isWholeBinary: true }) as Product).toModel?.() as Classes,
    ),
    pages,
    index: index.sort((left, right) => inListOrder(left.row, right.row)),
    extents: pages.flatMap(extentsOf),
  };
}

export const produceReport: Producer = (request) => ({ text: printReport(gatherReport(request)) });
