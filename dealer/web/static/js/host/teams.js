// The console's teams. A new token is held in memory for download, and is never displayed.

import { createAction } from "../actions.js";
import { Refusal } from "../api.js";
import { CopyButton } from "../components/copyable-text.js";
import { ConnectionStatus, EmptyState, PlayerName } from "../components/labels.js";
import { startDownload } from "../components/links.js";
import { requestConfirmation } from "../dialogs.js";
import { $, html, renderInto } from "../dom.js";
import { formatCount, formatMilliseconds, formatNumber, formatTime } from "../format.js";
import { apiPaths } from "../paths.js";
import { filterByName } from "../player-list.js";
import { sendHostRequest, sessionEvents } from "./session.js";

const newTokens = new Map();
const unsavedNames = new Set();
let teams = [];
let requestCount = 0;

export async function loadTeams() {
  const requestNumber = ++requestCount;
  const response = await sendHostRequest("GET /teams");
  if (requestNumber !== requestCount) return;
  teams = response.teams;
  renderTeams();
}

async function storeTokens(issued) {
  for (const { name, token } of issued) {
    newTokens.set(name, token);
    unsavedNames.add(name);
  }
  renderTeams();
  await loadTeams();
}

const addTeams = async (body) => storeTokens((await sendHostRequest("POST /teams", body)).teams);

async function readRosterText(file) {
  const text = await file.text();
  // A UTF-16 file without a byte order mark is valid UTF-8, with NUL characters.
  if (!/[\0\ufffd]/.test(text)) return text;
  throw new Refusal({ error: `the file ${file.name} is not UTF-8 text: save it as CSV UTF-8` });
}

/** An apostrophe stops a spreadsheet from evaluating a name as a formula. */
function formatNameCell(name) {
  const prefix = /^[=+\-@]/.test(name.normalize("NFKC")) ? "'" : "";
  return `"${prefix}${name.replaceAll('"', '""')}"`;
}

function downloadTokens() {
  const rows = [...newTokens].map(([name, token]) => `${formatNameCell(name)},${token}\r\n`);
  const file = new Blob(["\ufeffname,token\r\n", ...rows], { type: "text/csv" });
  startDownload(URL.createObjectURL(file), "team-tokens.csv");
  unsavedNames.clear();
}

function describeActivity({ connected, lastSeen, responseMs, slowestResponseMs }) {
  if (!connected) return lastSeen ? `seen ${formatTime(lastSeen)}` : "never seen";
  if (responseMs == null) return "no move yet";
  return `${formatMilliseconds(responseMs)} a move, slowest ${formatMilliseconds(slowestResponseMs)}`;
}

function TeamRow({ team }) {
  const { name, connected } = team;
  const reissueToken = createAction("teams", async () => {
    const message = html`Give <bdi>${name}</bdi> a new token? Its bot stops until it has that one.`;
    if (await requestConfirmation(message, "Reissue"))
      await storeTokens([await sendHostRequest(`POST ${apiPaths.team(name)}/token`)]);
  });
  const removeTeam = createAction("teams", async () => {
    const message = html`Remove the team <bdi>${name}</bdi>, from its unfinished tournaments too?`;
    if (!(await requestConfirmation(message, "Remove"))) return;
    await sendHostRequest(`DELETE ${apiPaths.team(name)}`);
    newTokens.delete(name);
    unsavedNames.delete(name);
    await loadTeams();
  });
  return html`
    <li>
      <${PlayerName} name=${name} />
      <span class="presence">
        <${ConnectionStatus} isConnected=${connected} />
        <small>${describeActivity(team)}</small>
      </span>
      <span class="row">
        ${newTokens.has(name) &&
          html`<${CopyButton} label="the token of ${name}" text=${newTokens.get(name)}>Copy token<//>`}
        <button class="subtle" onClick=${reissueToken}
          aria-label="Reissue the token of ${name}">Reissue</button>
        <button class="subtle" onClick=${removeTeam}
          aria-label="Remove the team ${name}">Remove</button>
      </span>
    </li>
  `;
}

function renderTeams() {
  const connectedCount = teams.filter(({ connected }) => connected).length;
  const matches = filterByName(teams, "#team-search");
  const emptyMessage = teams.length
    ? "No team has that name."
    : "With teams, each tournament enters them all, and refuses others unless it allows guests.";
  renderInto(
    "#teams-count",
    teams.length
      ? `${formatCount(teams.length, "team")} · ${formatNumber(connectedCount)} connected`
      : "Teams",
  );
  $("#team-search").hidden = !teams.length;
  renderInto(
    "#new-tokens",
    newTokens.size > 0 &&
      html`<p class="notice">
        <span>${formatCount(newTokens.size, "new token")}. The server cannot show a token again.</span>
        <button class="primary" onClick=${downloadTokens}>Download tokens</button>
      </p>`,
  );
  renderInto(
    "#teams",
    matches.length
      ? html`<ul>${matches.map((team) => html`<${TeamRow} key=${team.name} team=${team} />`)}</ul>`
      : html`<${EmptyState}>${emptyMessage}<//>`,
  );
}

$("#team-form").onsubmit = createAction("teams", async ({ target }) => {
  await addTeams({ names: [target.elements.team.value] });
  target.reset();
});
$("#import-roster").onclick = () => $("#roster-file").click();
$("#roster-file").onchange = createAction("teams", async ({ target }) => {
  const [file] = target.files;
  try {
    if (file) await addTeams({ csv: await readRosterText(file) });
  } finally {
    target.value = "";
  }
});
$("#team-search").oninput = renderTeams;
sessionEvents.addEventListener("signout", () => {
  newTokens.clear();
  unsavedNames.clear();
});
addEventListener("beforeunload", (event) => unsavedNames.size && event.preventDefault());
