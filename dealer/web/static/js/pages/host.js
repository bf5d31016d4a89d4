// The host console: signing in, selecting a tournament, and running it.

import { createAction } from "../actions.js";
import { ignoreRefusal, poll, sendRequest } from "../api.js";
import { StageList } from "../components/contest.js";
import { CopyableText } from "../components/copyable-text.js";
import { TournamentBadges } from "../components/labels.js";
import { DownloadLinks } from "../components/links.js";
import { catchRefusals, requestChoice, requestConfirmation } from "../dialogs.js";
import { $, html, renderInto, showView } from "../dom.js";
import {
  describeRules,
  describeSettings,
  formatCount,
  formatNumber,
  formatTitle,
  isStage,
  joinPhrases,
} from "../format.js";
import { renderEntrants } from "../host/entrants.js";
import { ServerLoad } from "../host/load.js";
import {
  getHostToken,
  sendHostRequest,
  sessionEvents,
  signOut,
  storeHostToken,
} from "../host/session.js";
import { loadTeams } from "../host/teams.js";
import {
  catchSettingsRefusal,
  fillTournamentForm,
  getEditedId,
  readChangedSettings,
  readSettings,
} from "../host/tournament-form.js";
import { apiPaths, pagePaths } from "../paths.js";
import { addPlayerListListener } from "../player-list.js";
import { listStandingsNotes } from "../scores.js";
import { subscribeToTournament } from "../stream.js";

const REFRESH_INTERVAL_MS = 3000;
const COMMANDS_BY_STATE = {
  open: ["start", "Start"],
  running: ["pause", "Pause"],
  paused: ["resume", "Resume"],
};

let hostInfo, listing, contest, selectedId, currentState, unsubscribe;
let refreshCount = 0;

const findTournament = (id) => listing.tournaments.find((tournament) => tournament.id === id);
const sendCommand = (command, id, body) =>
  sendHostRequest(`POST ${apiPaths.tournament(id)}/${command}`, body);

/** Load what the stream does not carry. After a stage ends, select the one that follows it. */
async function refreshConsole() {
  const requestNumber = ++refreshCount;
  const responses = await Promise.all([
    sendHostRequest("GET /host"),
    sendRequest("GET /tournaments"),
  ]);
  if (hostInfo && requestNumber !== refreshCount) return;
  const wasFeatured = selectedId && selectedId === listing?.featured;
  [hostInfo, listing] = responses;
  const isSuperseded = wasFeatured && findTournament(selectedId)?.state === "finished";
  if (isSuperseded && listing.featured !== selectedId) selectTournament(listing.featured);
  if (getEditedId() && !hostInfo.lobbies[getEditedId()]) fillTournamentForm(hostInfo.defaults);
  const createOption = (tournament) => html`
    <option key=${tournament.id} value=${tournament.id}>
      ${tournament.number}. ${formatTitle(tournament)} (${tournament.state})
    </option>
  `;
  renderInto("#tournament-select", listing.tournaments.map(createOption));
  renderInto("#load", html`<${ServerLoad} ...${hostInfo} />`);
  $("#tournament-select").value = selectedId;
  renderPage();
  await loadTeams();
}

async function signIn(tokenOrLink) {
  storeHostToken(tokenOrLink);
  await selectDefaultTournament();
  fillTournamentForm(hostInfo.defaults);
}

/** Commands apply to the selected tournament, even if another becomes the current one. */
function selectTournament(id) {
  unsubscribe?.();
  $("#tournament-select").value = selectedId = id;
  unsubscribe = subscribeToTournament(id, {
    onState: handleState,
    onRefusal: () => selectDefaultTournament(id).catch(ignoreRefusal),
  });
}

/** Select the featured tournament if it is unfinished, or else the current, unless `keptId` exists. */
async function selectDefaultTournament(keptId) {
  await refreshConsole();
  if (findTournament(keptId)) return;
  const { featured, current } = listing;
  selectTournament(findTournament(featured)?.state === "finished" ? current : featured);
}

function handleState(state) {
  const [previous, { tournament }] = [currentState?.tournament, state];
  currentState = state;
  renderPage();
  if (previous?.id === tournament.id && previous.state === tournament.state) return;
  refreshConsole().catch(ignoreRefusal);
  if (isStage(tournament)) loadContest().catch(ignoreRefusal);
}

async function loadContest() {
  contest = await sendRequest("GET /contest");
  renderPage();
}

/** The open tournaments that players have joined, each with their number as `joined`. */
const listJoinedLobbies = () =>
  listing.tournaments
    .map((tournament) => ({ ...tournament, joined: hostInfo.lobbies[tournament.id]?.joined }))
    .filter(({ joined }) => joined);

const WaitingPlayers = ({ lobby }) => html`
  ${formatCount(lobby.joined, "player is", "players are")} waiting in <bdi>${formatTitle(lobby)}</bdi>.
`;

async function editTournament(tournament) {
  const { lobbies } = await sendHostRequest("GET /host");
  if (!lobbies[tournament.id]) return;
  hostInfo.lobbies = lobbies;
  fillTournamentForm(lobbies[tournament.id].options, tournament);
}

function CommandButtons({ tournament }) {
  const { id, state, entrants, settings } = tournament;
  const [command, label] = COMMANDS_BY_STATE[state];
  const endTournament = createAction("command", async () => {
    const unit = settings.format === "table" ? "round" : "match";
    const message = `End this tournament for good? A ${unit} in progress is void.`;
    if (await requestConfirmation(message, "End it")) await sendCommand("end", id);
  });
  const showEditForm = createAction("form", async () => {
    await editTournament(tournament);
    $("[data-key=title]").focus();
  });
  return html`
    <button class="primary" onClick=${createAction("command", () => sendCommand(command, id))}
      disabled=${!entrants && state === "open" && settings.format !== "ladder"}>${label}</button>
    <button class="danger" onClick=${endTournament}>End</button>
    ${state === "open" && html`<button onClick=${showEditForm}>Edit settings</button>`}
  `;
}

function listStatusNotes(state) {
  const { tournament, matchCounts, winner, graded } = state;
  if (tournament.state === "open") return [];
  const { finished, scheduled, playing } = matchCounts ?? {};
  const total = scheduled ? ` of ${formatNumber(scheduled)}` : "";
  return [
    matchCounts && `${formatNumber(finished)}${total} matches played, ${formatNumber(playing)} in play.`,
    winner && html`The winner is <b><bdi>${winner}</bdi></b>.`,
    ...listStandingsNotes(state),
    !graded && tournament.state !== "running" && "Skill and luck are still being graded.",
  ].filter(Boolean);
}

function TournamentSummary(state) {
  const { tournament } = state;
  const { id, settings } = tournament;
  const notes = listStatusNotes(state);
  const featureTournament = createAction("command", async () => {
    await sendCommand("feature", id);
    await refreshConsole();
  });
  return html`
    <div class="title-row">
      <h2 class="title"><bdi>${formatTitle(tournament)}</bdi></h2>
      <${TournamentBadges} tournament=${tournament} />
      ${listing.featured === id && html`<span class="badge">On the projector</span>`}
    </div>
    <p class="muted">
      ${joinPhrases(describeSettings(settings))}<br />${joinPhrases(describeRules(settings.rules))}
    </p>
    <div class="row">
      ${tournament.state !== "finished" && html`<${CommandButtons} tournament=${tournament} />`}
      ${listing.featured !== id &&
        html`<button onClick=${featureTournament}>Show on the projector</button>`}
      <a class="button" href=${pagePaths.tournament(id)} target="_blank">Leaderboard ↗</a>
      ${tournament.state !== "open" && html`<${DownloadLinks} ...${state} />`}
    </div>
    ${notes.length > 0 && html`<p>${notes.map((note) => [note, " "])}</p>`}
    ${hostInfo.codes[id] && html`<${CopyableText} label="Join code" text=${hostInfo.codes[id]} />`}
  `;
}

function renderPage() {
  if (!currentState) return;
  const { tournament } = currentState;
  const createNotice = (lobby) => html`
    <p class="notice">
      <span><${WaitingPlayers} lobby=${lobby} /></span>
      <button class="subtle" onClick=${() => selectTournament(lobby.id)}>Select it</button>
    </p>
  `;
  showView("console");
  renderInto(
    "#context",
    html`<${StageList} contest=${contest} tournament=${tournament} />
      ${listJoinedLobbies().filter(({ id }) => id !== tournament.id).map(createNotice)}`,
  );
  renderInto("#tournament-summary", html`<${TournamentSummary} ...${currentState} />`);
  renderEntrants(currentState);
}

/** Open a tournament, or apply its settings to one that players have joined. Resolves to it. */
async function openTournament(settings) {
  await refreshConsole();
  const [lobby] = listJoinedLobbies();
  let choice = "open";
  if (lobby && !settings.top && !lobby.settings.top) {
    const message = html`<${WaitingPlayers} lobby=${lobby} /> Bring them into this tournament?`;
    choice = await requestChoice(message, {
      open: ["Leave them there"],
      edit: ["Bring them over", "primary"],
    });
  }
  if (choice === "edit") return sendHostRequest(`PATCH ${apiPaths.tournament(lobby.id)}`, settings);
  // The console adds house bots after the tournament opens.
  return choice && sendHostRequest("POST /tournaments", { ...settings, bots: [] });
}

// Afterwards the form edits that tournament, so submitting it again opens no other.
$("#tournament-form").onsubmit = createAction("form", () =>
  catchSettingsRefusal(async () => {
    const tournament = await (getEditedId()
      ? sendHostRequest(`PATCH ${apiPaths.tournament(getEditedId())}`, readChangedSettings())
      : openTournament(readSettings()));
    if (!tournament) return;
    if (tournament.id !== selectedId) selectTournament(tournament.id);
    await refreshConsole();
    await editTournament(tournament);
    scrollTo(0, 0);
  }),
);
$("#new-tournament").onclick = () => fillTournamentForm(hostInfo.defaults);
$("#bots").onsubmit = createAction("bots", ({ target: { elements } }) => {
  const bots = Array(elements.copies.valueAsNumber).fill(elements.bot.value);
  return sendCommand("bots", currentState.tournament.id, { bots });
});
$("#sign-in").onsubmit = createAction("sign-in", async ({ target }) => {
  await signIn(target.elements.token.value);
  target.reset();
});
$("#sign-out").onclick = signOut;
$("#tournament-select").onchange = ({ target }) => selectTournament(target.value);
sessionEvents.addEventListener("signout", () => {
  unsubscribe?.();
  currentState = selectedId = hostInfo = null;
  showView("sign-in");
});
addPlayerListListener(renderPage);

const restoreSession = catchRefusals(async () => {
  const linkToken = location.hash.match(/^#token=(.+)/)?.[1];
  history.replaceState(null, "", location.pathname);
  const token = linkToken ?? getHostToken();
  try {
    await (token ? signIn(token) : signOut());
  } catch (error) {
    showView("sign-in");
    throw error;
  }
});
addEventListener("hashchange", () => location.hash.startsWith("#token=") && restoreSession());
restoreSession();
poll(async () => {
  if (currentState) await refreshConsole();
}, REFRESH_INTERVAL_MS);
