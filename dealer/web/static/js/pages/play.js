// Play by hand. The felt shows the table's stream, and the controls show the player's view.

import { createAction } from "../actions.js";
import { ignoreRefusal, poll, sendRequest } from "../api.js";
import { Felt } from "../components/felt.js";
import { Stat, UnseenCards } from "../components/stats.js";
import { catchRefusals, requestChoice, showError } from "../dialogs.js";
import { $, html, renderInto, showView } from "../dom.js";
import {
  describeClock,
  describeRules,
  formatNumber,
  formatSigned,
  formatTitle,
  getSignClass,
  joinPhrases,
} from "../format.js";
import { apiPaths, pagePaths } from "../paths.js";
import { computeCover, isDone, renderControls, resetControls } from "../play/controls.js";
import { showLobby } from "../play/lobby.js";
import { updateOddsPanel } from "../play/odds-panel.js";
import { ClockNotice, getPrompt, RankNotice } from "../play/prompt.js";
import { deleteTicket, getActiveTicket, setActiveTicket, storeTicket } from "../play/seats.js";
import { createLiveScene } from "../scene.js";
import { subscribeToTournament } from "../stream.js";

/** Under the 10 s after which the server counts a silent player as absent. */
const REFRESH_INTERVAL_MS = 4000;
const LOST_SEAT_MESSAGES = {
  unauthorized: "The server no longer has your seat. Start a new game.",
  wrong_format: "The host made this a league or a ladder, which cannot be played by hand.",
};

/**
 * The active seat, or null in the lobby: its `ticket`, and as they arrive its `view`, `streamState`,
 * `profile` from `GET /v1/me`, and the tournament's `result`.
 */
let seat = null;
let unsubscribe;

// Joining and leaving

function enterLobby() {
  unsubscribe?.();
  seat = null;
  setActiveTicket(null);
  resetControls();
  unsubscribe = showLobby(takeSeat);
}

function takeSeat(ticket) {
  unsubscribe?.();
  const handCounts = { rounds: 0, wins: 0, losses: 0, pushes: 0 };
  const newSeat = (seat = { ticket, handCounts, requestCount: 0, appliedRequestNumber: 0 });
  storeTicket(ticket);
  setActiveTicket(ticket);
  $("#name").value = ticket.name;
  showView(null);
  resetControls();
  const onState = (state) => {
    newSeat.streamState = state;
    renderPage();
    refreshSeat(newSeat);
  };
  unsubscribe = subscribeToTournament(ticket.tournament, {
    table: ticket.table,
    onState,
    onRefusal: () => refreshSeat(newSeat),
  });
}

const leaveSeat = createAction("leave", async () => {
  const { ticket, view, streamState } = seat;
  const { practice, state } = streamState.tournament;
  // A player who is out as idle keeps the ticket, since the host can reinstate them.
  let choice = view.reason === "idle" && state !== "finished" ? "keep" : "leave";
  if (!isDone(view)) {
    choice = await (practice
      ? requestChoice("End this practice game? Its chips are lost.", { leave: ["End it", "danger"] })
      : requestChoice("Keep your seat in the tournament? Its clock runs while you are away.", {
          leave: ["Give it up", "danger"],
          keep: ["Keep it", "primary"],
        }));
  }
  if (choice === "leave") {
    await sendRequest("DELETE /me", { token: ticket.token });
    deleteTicket(ticket);
  }
  if (choice) enterLobby();
});

// The player's view

/** Any other refusal is ignored, since the next stream message or poll retries. */
function handleBackgroundError(target, error) {
  ignoreRefusal(error);
  if (target !== seat || !LOST_SEAT_MESSAGES[error.code]) return;
  deleteTicket(target.ticket);
  enterLobby();
  showError(LOST_SEAT_MESSAGES[error.code]);
}

const refreshSeat = (target) =>
  requestView(target).catch((error) => handleBackgroundError(target, error));

/** Send `move`, if given, and update the view. A response that arrives out of order is dropped. */
async function requestView(target, move) {
  const requestNumber = ++target.requestCount;
  const options = { token: target.ticket.token, query: { wait: 0 }, body: move };
  const view = await sendRequest(`${move ? "POST" : "GET"} /turn`, options);
  const order =
    target.view && (view.turn - target.view.turn || requestNumber - target.appliedRequestNumber);
  if (target !== seat || order < 0) return;
  Object.assign(target, { view, appliedRequestNumber: requestNumber });
  renderPage();
  Promise.all([updateHandCounts(target), updateProfile(target), updateResult(target)]).then(
    renderPage,
    (error) => handleBackgroundError(target, error),
  );
}

/** Load the strikes and the time bank after each turn, and follow a move to another table. */
async function updateProfile(target) {
  const { ticket, view, streamState } = target;
  const key = [view.match, view.turn, view.reason].join();
  if (key === target.profileKey || (target.profile && streamState?.tournament.practice)) return;
  const profile = await sendRequest("GET /me", { token: ticket.token });
  Object.assign(target, { profile, profileKey: key });
  if (target === seat && profile.table !== ticket.table)
    takeSeat({ ...ticket, table: profile.table });
}

/** Load the standings once the player is done, at most once in each refresh interval. */
async function updateResult(target) {
  const { ticket, view, streamState } = target;
  if (!isDone(view) || !(streamState?.tournament.entrants > 1)) return;
  const { tournament, graded } = streamState;
  const isFinal = tournament.state === "finished" && graded;
  const key = isFinal || `${tournament.state} ${Math.floor(Date.now() / REFRESH_INTERVAL_MS)}`;
  if (key === target.resultKey) return;
  target.result = await sendRequest(`GET ${apiPaths.tournament(ticket.tournament)}/standings`);
  target.resultKey = key;
}

/** `counts` come from the server's rounds, so they are correct after a reload or a missed round. */
async function updateHandCounts({ ticket: { name, tournament, table }, view, handCounts: counts }) {
  while (counts.rounds < (view.lastRound?.round ?? 0)) {
    const query = { table, after: counts.rounds, limit: 1000 };
    const { rounds } = await sendRequest(`GET ${apiPaths.tournament(tournament)}/rounds`, {
      query,
    });
    if (!rounds.length) return;
    for (const { round, players } of rounds.filter(({ round }) => round > counts.rounds)) {
      for (const { net } of players.find((player) => player.name === name)?.hands ?? []) {
        counts[net > 0 ? "wins" : net < 0 ? "losses" : "pushes"] += 1;
      }
      counts.rounds = round;
    }
  }
}

const submitMove = catchRefusals(async (move) => {
  const target = seat;
  const { turn, legal } = target.view;
  if (turn === target.turnInFlight || !legal.includes(move.action)) return;
  target.turnInFlight = turn;
  try {
    await requestView(target, { turn, ...move });
  } finally {
    target.turnInFlight = null;
  }
});

// Rendering

function SessionStats({ view: { chips }, handCounts, settings }) {
  const net = chips - settings.chips;
  const caption = html`<span class=${getSignClass(net)}>${net ? formatSigned(net) : "even"}</span>`;
  return html`
    <${Stat} label="Chips" value=${formatNumber(chips)} caption=${caption} />
    <${Stat} label="Wins" value=${formatNumber(handCounts.wins)} />
    <${Stat} label="Losses" value=${formatNumber(handCounts.losses)} />
    <${Stat} label="Pushes" value=${formatNumber(handCounts.pushes)} />
  `;
}

function Subtitle({ view, profile, settings }) {
  const progress = [
    `round ${formatNumber(view.round)} of ${formatNumber(view.rounds)}`,
    profile?.timeBankLeft != null && `${Math.floor(profile.timeBankLeft)} s in the bank`,
    profile?.strikes > 0 && `${profile.strikes} of ${settings.strikes} strikes`,
  ].filter(Boolean);
  const details = [describeClock(settings)[0], ...describeRules(view.rules)];
  return html`${joinPhrases(progress)}<span class="wide-only"> · ${joinPhrases(details)}</span>`;
}

/** A copy of `table` with its seats rotated, so that the seat of `ownName` is in the middle. */
function centerOwnSeat(table, ownName) {
  const { seats } = table;
  const firstIndex =
    seats.findIndex(({ name }) => name === ownName) - Math.floor((seats.length - 1) / 2);
  return { ...table, seats: [...seats.slice(firstIndex), ...seats.slice(0, firstIndex)] };
}

function renderPage() {
  if (!seat?.view || !seat.streamState) return;
  const { ticket, view, streamState, profile, result } = seat;
  const { tournament, tables, advice } = streamState;
  const props = { ...seat, tournament, settings: tournament.settings, ownName: ticket.name };
  const scene = createLiveScene(centerOwnSeat(tables[0], ticket.name));
  showView("seat");
  renderInto("#title", html`<bdi>${formatTitle(tournament)}</bdi>`);
  renderInto("#subtitle", html`<${Subtitle} ...${props} />`);
  $("#player-link").href = pagePaths.player(tournament.id, ticket.name);
  renderInto("#felt", html`<${Felt} scene=${scene} tournament=${tournament} ownName=${ticket.name} />`);
  renderInto("#shoe", html`<${UnseenCards} shoe=${view.shoe} decks=${view.rules.decks} />`);
  renderInto("#session-stats", html`<${SessionStats} ...${props} />`);
  renderInto(
    "#notices",
    html`${profile && html`<${ClockNotice} ...${props} />`}
      ${result && isDone(view) && html`<${RankNotice} ...${props} />`}`,
  );
  const prompt = getPrompt(view, streamState, ticket.name);
  renderControls({ view, prompt, onMove: submitMove, onLeave: leaveSeat });
  updateOddsPanel(view, { cover: computeCover(view), token: ticket.token, isAllowed: advice });
}

$("#new-game").onclick = leaveSeat;
$("#show-odds").onchange = renderPage;

const activeTicket = getActiveTicket();
if (activeTicket) takeSeat(activeTicket);
else enterLobby();
poll(async () => {
  const { tournament, graded } = seat?.streamState ?? {};
  const isSettled = tournament?.practice || (tournament?.state === "finished" && graded);
  if (tournament && !(isSettled && seat.view)) await refreshSeat(seat);
}, REFRESH_INTERVAL_MS);
