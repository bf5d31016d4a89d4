// The live view of one table.

import { ignoreRefusal, sendRequest } from "../api.js";
import { SmallCard } from "../components/cards.js";
import { Felt } from "../components/felt.js";
import { EmptyState, TournamentBadges } from "../components/labels.js";
import { Pagination } from "../components/links.js";
import { UnseenCards } from "../components/stats.js";
import { showError } from "../dialogs.js";
import { $, html, pageData, renderInto } from "../dom.js";
import { formatCount, formatNumber, hasMatches } from "../format.js";
import { apiPaths, pagePaths } from "../paths.js";
import { countFinishedRounds, createLiveScene } from "../scene.js";
import { subscribeToTournament } from "../stream.js";

const RECENT_ROUND_COUNT = 4;
const MIN_ANIMATED_ROUND_MS = 1000;
const PHASE_LABELS = { wager: "to wager", insurance: "to decide on insurance", play: "to play" };
const { id } = pageData.tournament;
let latestRound = {};

function TableStatus({ tournament: { state, settings }, table }) {
  const { phase, round, actor } = table;
  if (state === "open") return "Waiting for the start";
  if (phase === "over") return `Done after ${formatCount(countFinishedRounds(table), "round")}`;
  const progress = `Round ${formatNumber(round)} of ${formatNumber(settings.rounds)}`;
  return html`${progress} · <bdi>${actor}</bdi> ${PHASE_LABELS[phase]}`;
}

function RevealedCards({ codes }) {
  if (!codes.length) return html`<${EmptyState}>The shoe is fresh.<//>`;
  return codes.map((code, index) => html`<${SmallCard} key=${index} code=${code} />`).reverse();
}

function RecentRounds({ playedCount }) {
  if (!playedCount) return html`<p class="muted">No round has finished yet.</p>`;
  return Array.from({ length: Math.min(playedCount, RECENT_ROUND_COUNT) }, (_, index) => {
    const round = playedCount - index;
    return html`<a class="button"
      href=${pagePaths.round(id, pageData.table, round)}>${formatNumber(round)}</a>`;
  });
}

/** Disable the deal animation while rounds are too short for it to finish. */
function toggleAnimation(round) {
  if (round === latestRound.round) return;
  const duration = performance.now() - latestRound.startTime;
  $("#felt").classList.toggle("no-animation", duration < MIN_ANIMATED_ROUND_MS);
  latestRound = { round, startTime: performance.now() };
}

/** A table that the server has read from its journal has no `lastRound`, so fetch that round. */
async function showFinalRound({ tournament, tables: [table] }) {
  const { round, dealerTotal } = await sendRequest(
    `GET ${apiPaths.round(id, table.number, table.round)}`,
  );
  renderPage({ tournament, tables: [{ ...table, lastRound: { ...round, dealerTotal } }] });
}

function handleState(state) {
  const [{ phase, round, lastRound }] = state.tables;
  renderPage(state);
  if (phase === "over" && round && !lastRound) showFinalRound(state).catch(ignoreRefusal);
}

function renderPage({ tournament, tables: [table] }) {
  const state = table.phase === "over" && tournament.state !== "open" ? "finished" : tournament.state;
  const { shoe } = table;
  toggleAnimation(table.round);
  renderInto("#state", html`<${TournamentBadges} tournament=${{ ...tournament, state }} />`);
  renderInto("#subtitle", html`<${TableStatus} tournament=${tournament} table=${table} />`);
  renderInto("#felt", html`<${Felt} scene=${createLiveScene(table)} tournament=${tournament} />`);

  const unseenCount = shoe.unseen.reduce((sum, count) => sum + count);
  renderInto(
    "#shoe-count",
    `${formatCount(unseenCount, "card")} unseen · shoe ${formatNumber(shoe.number + 1)}`,
  );
  renderInto(
    "#shoe",
    html`<${UnseenCards} shoe=${shoe} decks=${tournament.settings.rules.decks} />`,
  );
  renderInto("#revealed", html`<${RevealedCards} codes=${table.revealed} />`);

  const playedCount = countFinishedRounds(table);
  renderInto("#recent-rounds", html`<${RecentRounds} playedCount=${playedCount} />`);
  $("#round-form").hidden = !playedCount;
  $("#round-form").elements.round.max = playedCount;
}

const getTablePath = (number) =>
  number >= 1 && number <= pageData.tables && pagePaths.table(id, number);

if (pageData.tables > 1 && !hasMatches(pageData.tournament)) {
  const [previousPath, nextPath] = [pageData.table - 1, pageData.table + 1].map(getTablePath);
  renderInto(
    "#pagination",
    html`<${Pagination} noun="table" previousPath=${previousPath} nextPath=${nextPath} />`,
  );
}
$("#round-form").onsubmit = (event) => {
  event.preventDefault();
  location.assign(pagePaths.round(id, pageData.table, event.target.elements.round.valueAsNumber));
};

/** A ladder deletes its older matches, and a launch deletes an unused tournament. */
function stopIfDeleted() {
  sendRequest(`GET ${apiPaths.table(id, pageData.table)}`).catch(({ isTransient }) => {
    if (isTransient) return;
    unsubscribe();
    showError("The server no longer has this table.");
  });
}

const unsubscribe = subscribeToTournament(id, {
  table: pageData.table,
  onState: handleState,
  onRefusal: stopIfDeleted,
});
