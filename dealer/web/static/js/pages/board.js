// The leaderboard: the lobby before the start, then the standings, then the result.

import { ignoreRefusal, poll, sendRequest } from "../api.js";
import { Heading } from "../board/heading.js";
import { renderLobby } from "../board/lobby.js";
import { renderOverview } from "../board/overview.js";
import { HeroCards } from "../components/cards.js";
import {
  isContestStage,
  isDecidingStage,
  OverallStandings,
  StageList,
} from "../components/contest.js";
import { CopyableText } from "../components/copyable-text.js";
import { TournamentBadges } from "../components/labels.js";
import { $, html, pageData, renderInto, showView } from "../dom.js";
import { formatCount, formatTime, formatTitle, isStage } from "../format.js";
import { pagePaths } from "../paths.js";
import { addPlayerListListener } from "../player-list.js";
import { subscribeToTournament } from "../stream.js";

const CONTEXT_INTERVAL_MS = 10_000;

let currentState, contest, listing;
let contextRequestCount = 0;

const getContextKey = (state) =>
  state && [state.tournament.id, state.tournament.state, state.winner].join();

function handleState(state) {
  const hasNewContext = getContextKey(state) !== getContextKey(currentState);
  currentState = state;
  if (hasNewContext) loadContext().catch(ignoreRefusal);
  renderPage();
}

/** Load the other tournaments and the contest, which the stream does not carry. */
async function loadContext() {
  const requestNumber = ++contextRequestCount;
  const responses = await Promise.all([
    sendRequest("GET /tournaments"),
    isStage(currentState.tournament) ? sendRequest("GET /contest") : null,
  ]);
  if (requestNumber !== contextRequestCount) return;
  [listing, contest] = responses;
  const { tournament } = currentState;
  const others = listing.tournaments.filter(
    ({ id, state, entrants }) => id !== tournament.id && (entrants || state === "open"),
  );
  const hasOverall =
    isContestStage(contest, tournament) &&
    !isDecidingStage(contest, tournament) &&
    contest.standings.length > 0;
  renderInto("#other-tournaments", html`<${TournamentList} tournaments=${others} />`);
  renderInto("#overall", hasOverall && html`<${OverallStandings} contest=${contest} />`);
  renderPage();
}

function renderPage() {
  if (!currentState) return;
  const { tournament } = currentState;
  document.title = `${formatTitle(tournament)} · dealer`;
  showView(tournament.state === "open" ? "lobby" : "overview");
  renderInto("#heading", html`<${Heading} ...${currentState} contest=${contest} />`);
  renderInto(
    "#context",
    html`<${StageList} contest=${contest} tournament=${tournament} />
      <${NextTournament} tournament=${tournament} />`,
  );
  renderInto(
    "#fairness",
    tournament.state !== "finished" && html`<${SeedCommitment} tournament=${tournament} />`,
  );
  if (tournament.state !== "open") renderOverview(currentState, contest);
  else renderLobby(currentState, !listing || listing.current === tournament.id);
}

/** Beside a result, a link to a newer tournament that entrants can join. */
function NextTournament({ tournament }) {
  const next = listing?.tournaments.find(({ id }) => id === listing.current);
  const isJoinable = next?.state === "open" && next.number > tournament.number;
  if (tournament.state !== "finished" || !isJoinable) return null;
  return html`
    <p class="notice">
      <span><bdi>${formatTitle(next)}</bdi> is open, with ${formatCount(next.entrants, "player")}.</span>
      <a class="button subtle" href=${pagePaths.tournament(next.id)}>Go to its lobby →</a>
    </p>
  `;
}

const SeedCommitment = ({ tournament }) => html`
  <h2>Fair shuffles</h2>
  <p class="muted">Every shoe comes from one seed, which is published at the end.</p>
  <${CopyableText} label="Commitment: the seed's SHA-256" text=${tournament.commitment} />
`;

function TournamentList({ tournaments }) {
  if (!tournaments.length) return html`<p class="muted">This is the only one so far.</p>`;
  const createItem = (tournament) => html`
    <li>
      <a class="name" href=${pagePaths.tournament(tournament.id)}>
        <bdi>${formatTitle(tournament)}</bdi>
      </a>
      <span class="muted">
        ${formatCount(tournament.entrants, "player")} · ${formatTime(tournament.created)}
      </span>
      <span><${TournamentBadges} tournament=${tournament} /></span>
    </li>
  `;
  return html`<ul class="tournament-list">${tournaments.map(createItem)}</ul>`;
}

renderInto("#hero-cards", html`<${HeroCards} />`);
addPlayerListListener(renderPage);
$("#lobby-search").oninput = renderPage;
subscribeToTournament(pageData.id, { onState: handleState });
poll(async () => {
  if (!currentState) return false;
  const { tournament } = currentState;
  const isFinished = tournament.state === "finished";
  if (isFinished && pageData.id !== "featured" && listing && (contest?.finished ?? true)) return true;
  if (!listing || tournament.state !== "running" || isStage(tournament)) await loadContext();
}, CONTEXT_INTERVAL_MS);
