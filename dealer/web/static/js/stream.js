// A tournament's server-sent event stream, merged into its full state.

import { $, renderInto } from "./dom.js";
import { apiPaths } from "./paths.js";

const RETRY_DELAY_MS = 1000;
const CONNECTION_LABELS = { live: "Live", lost: "Connection lost. Reconnecting…" };

/** `state` is "live", "lost", or "" for a page that has stopped updating. */
export function showConnectionStatus(state) {
  $("#connection").dataset.state = state;
  renderInto("#connection", CONNECTION_LABELS[state]);
}

/** Unranked players come last, those who played the most first. */
const compareRanks = (a, b) =>
  a.rank && b.rank ? a.rank - b.rank : !a.rank - !b.rank || b.rounds - a.rounds;

/**
 * Call `onState` with the full state of tournament `id`, or of its `table`, on every change.
 * `onRefusal` is called when the server responds without a stream, as for a deleted tournament.
 * A hidden tab closes its stream, since a browser allows only six connections to a host.
 * Returns a function that unsubscribes.
 */
export function subscribeToTournament(id, { table, onState, onRefusal }) {
  const standings = new Map();
  const tables = new Map();
  let source, retryTimer, animationFrame, leaders;

  function handleMessage({ type, data }) {
    const message = JSON.parse(data);
    if (type === "state") {
      standings.clear();
      tables.clear();
      showConnectionStatus("live");
    }
    for (const standing of message.standings) standings.set(standing.name, standing);
    for (const tableState of message.tables) tables.set(tableState.number, tableState);
    leaders = message.leaders ?? leaders;
    cancelAnimationFrame(animationFrame);
    animationFrame = requestAnimationFrame(() => {
      const ranked = [...standings.values()].sort(compareRanks);
      onState({ ...message, leaders, standings: ranked, tables: [...tables.values()] });
    });
  }

  function closeStream() {
    source?.close();
    clearTimeout(retryTimer);
    cancelAnimationFrame(animationFrame);
  }

  function openStream() {
    closeStream();
    if (document.hidden) return;
    if (!navigator.onLine) showConnectionStatus("lost");
    const query = table ? `table=${table}` : "gzip=true";
    source = new EventSource(`/v1${apiPaths.tournament(id)}/stream?${query}`);
    source.addEventListener("state", handleMessage);
    source.addEventListener("change", handleMessage);
    source.onerror = () => {
      const wasRefused = source.readyState === EventSource.CLOSED;
      source.close();
      showConnectionStatus("lost");
      const reopenStream = () => {
        openStream();
        if (wasRefused) onRefusal?.();
      };
      retryTimer = setTimeout(reopenStream, RETRY_DELAY_MS * (1 + Math.random()));
    };
  }

  const controller = new AbortController();
  for (const eventType of ["visibilitychange", "online", "offline"]) {
    addEventListener(eventType, openStream, { signal: controller.signal });
  }
  openStream();
  return () => {
    controller.abort();
    closeStream();
    showConnectionStatus("");
  };
}
