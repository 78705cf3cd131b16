/** The search box, and the lists that it filters. */
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type Occurrence, SHORTEST_TEXT, type Slice } from "../../content/occurrences.ts";
import { within } from "../../content/place.ts";
import { LIST_OF, MOST_FOUND, type Row } from "../../content/questions.ts";
import { Icon } from "../parts/icon.tsx";
import { type Choice, handleListKey, LinkList } from "../parts/link-list.tsx";
import { Empty, Pending, Progress } from "../parts/messages.tsx";
import { Excerpt, RowContent } from "../parts/rows.tsx";
import { useAnswer, useSlices } from "../state/answers.ts";
import { NARROW, TABS, type Tab, useWorkspace } from "../state/workspace.ts";

type Hit = Row | Occurrence;

interface Results {
  readonly tab: Tab;
  readonly hits: Partial<Record<Tab, readonly Hit[]>>;
  /** Whether they are for what the box holds now. */
  readonly isCurrent: boolean;
  readonly scan?: Slice<Occurrence> | undefined;
  readonly error: string | undefined;
}

/** The very name of something wins over a part of a name in the chosen list. Code comes last, unless it is chosen. */
function bestTab(chosen: Tab, hits: Results["hits"], query: string): Tab {
  const tabs = [chosen, ...TABS].filter((tab) => hits[tab]?.length);
  const isNamed = (tab: Tab): boolean => (hits[tab]?.[0] as Row | undefined)?.name === query;
  return chosen === "Code"
    ? chosen
    : (tabs.find(isNamed) ?? tabs.at(0) ?? (query.length < SHORTEST_TEXT ? chosen : "Code"));
}

function useResults(query: string, chosen: Tab, isPinned: boolean): Results {
  const { source } = useWorkspace();
  const list = useAnswer("list", query === "" && chosen !== "Code" ? { name: chosen } : undefined);
  const found = useAnswer("search", query === "" ? undefined : { query });
  const named = useMemo(() => {
    const rows = found.latest ?? [];
    return Object.fromEntries(
      Object.values(LIST_OF).map((tab) => [tab, rows.filter(({ kind }) => LIST_OF[kind] === tab)]),
    );
  }, [found.latest]);
  const tab = query === "" || isPinned || found.latest === undefined ? chosen : bestTab(chosen, named, query);
  // The workbench has to decompile what it searches, so it does that only for one who is looking.
  const wantsLines = query.length >= SHORTEST_TEXT && (tab === "Code" || !source.isLive);
  const scan = useSlices("lines", wantsLines ? { query } : undefined, MOST_FOUND).value;
  if (query === "")
    return {
      tab,
      hits: { [tab]: list.value },
      isCurrent: list.value !== undefined || tab === "Code",
      error: list.error,
    };
  const hasLines = !wantsLines || (scan !== undefined && (scan.items.length > 0 || scan.done >= scan.total));
  return {
    tab,
    hits: { ...named, Code: scan?.items },
    isCurrent: found.value !== undefined && (tab !== "Code" || hasLines),
    scan,
    error: found.error,
  };
}

function Tabs({
  results: { tab: shown, hits },
  hasQuery,
  choose,
}: {
  results: Results;
  hasQuery: boolean;
  choose(tab: Tab): void;
}) {
  const countOf = (tab: Tab): string => {
    const count = hasQuery ? hits[tab]?.length : undefined;
    return count === undefined ? "" : count > 99 ? "99+" : `${count}`;
  };
  return (
    <div class="tabs">
      {TABS.map((tab, index) => (
        <button
          type="button"
          class="tab"
          aria-pressed={tab === shown}
          title={`${tab} (${index + 1})`}
          onClick={() => choose(tab)}
        >
          {tab}
          {countOf(tab) !== "" && countOf(tab) !== "0" && <small>{countOf(tab)}</small>}
        </button>
      ))}
    </div>
  );
}

function HitContent({ hit }: { hit: Hit }) {
  if ("kind" in hit) return <RowContent row={hit} />;
  return (
    <>
      <Excerpt occurrence={hit} />
      <small class="owner">{hit.owner}</small>
    </>
  );
}

export function Sidebar() {
  const { router, query: typed, tab: chosen, isSidebarShown, sheet } = useWorkspace();
  const query = typed.value.trim();
  /** The query for which a tab was clicked, which then stays even if it has nothing. */
  const [pinned, setPinned] = useState<string>();
  const results = useResults(query, chosen.value, pinned === query);
  const hits = results.hits[results.tab] ?? [];
  const place = router.view.value?.place ?? "";
  const listKey = `${results.tab} ${query}`;
  const [moved, setMoved] = useState({ key: "", cursor: -1 });
  const [awaited, setAwaited] = useState<string>();

  const here = useMemo(() => {
    const wanted = query === "" ? within(place) : place;
    return hits.findIndex((hit) => hit.place === wanted);
  }, [hits, place]);
  const cursor = moved.key === `${listKey} ${place}` ? moved.cursor : query === "" ? here : Math.max(here, 0);
  const follow = (index: number): void => {
    if (hits[index] === undefined) return;
    if (NARROW.matches) isSidebarShown.value = false;
    document.querySelector("main")?.focus();
    router.go(hits[index].place);
  };
  const choice: Choice = {
    count: hits.length,
    cursor,
    move: (to) => setMoved({ key: `${listKey} ${place}`, cursor: to }),
    // Enter may come before the answer to what was typed.
    choose: (index) => (results.isCurrent ? follow(index) : setAwaited(query)),
  };
  useLayoutEffect(() => {
    if (awaited === undefined || !results.isCurrent) return;
    setAwaited(undefined);
    if (awaited === query) follow(0);
  });
  // The lists show where the reader is, unless that would disturb a search.
  useLayoutEffect(() => {
    if (query === "" && sheet.value) chosen.value = LIST_OF[sheet.value.page.kind];
  }, [sheet.value?.page.path]);

  const chooseTab = (tab: Tab): void => {
    chosen.value = tab;
    setPinned(query);
  };
  const onInput = (event: Event): void => {
    typed.value = (event.target as HTMLInputElement).value;
  };
  const isSearching = results.tab === "Code" && query.length >= SHORTEST_TEXT;
  return (
    <nav class="sidebar" aria-label="Lists" aria-busy={!results.isCurrent} hidden={!isSidebarShown.value}>
      <label class="search-box">
        <Icon name="search" />
        <input
          class="search"
          aria-label="Search"
          placeholder="Name, address or text"
          spellcheck={false}
          value={typed.value}
          onInput={onInput}
          onKeyDown={(event) => handleListKey(event, choice)}
        />
        <kbd>/</kbd>
      </label>
      <Tabs results={results} hasQuery={query !== ""} choose={chooseTab} />
      {isSearching && results.scan && <Progress {...results.scan} />}
      {hits.length === 0 && results.isCurrent && (
        <Empty>
          {results.tab === "Code" && !isSearching
            ? "Type three characters or more to search all the C."
            : "Nothing found."}
        </Empty>
      )}
      {hits.length === 0 && !results.isCurrent && !results.scan && <Pending error={results.error} />}
      <LinkList
        label="Results"
        items={hits}
        choice={choice}
        revealKey={`${listKey} ${isSidebarShown.value} ${hits.length > 0}`}
      >
        {(hit) => <HitContent hit={hit} />}
      </LinkList>
    </nav>
  );
}
