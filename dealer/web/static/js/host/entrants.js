// The console's table of the selected tournament's entrants.

import { createAction } from "../actions.js";
import { ConnectionStatus, PlayerStatus } from "../components/labels.js";
import { PlayerLink } from "../components/links.js";
import { requestConfirmation } from "../dialogs.js";
import { $, html, renderInto } from "../dom.js";
import { formatCount, formatNumber, hasMatches } from "../format.js";
import { apiPaths } from "../paths.js";
import { compareNames, renderPlayerList } from "../player-list.js";
import { formatMargin, formatScore } from "../scores.js";
import { sendHostRequest } from "./session.js";

function EntrantButton({ standing: { name, status, reason }, tournament }) {
  const path = apiPaths.player(tournament.id, name);
  const removeEntrant = createAction(path, async () => {
    const message = html`Remove <bdi>${name}</bdi>? They cannot come back to their seat.`;
    if (await requestConfirmation(message, "Remove")) await sendHostRequest(`DELETE ${path}`);
  });
  const reinstateEntrant = createAction(path, () => sendHostRequest(`POST ${path}/reinstate`));
  const createButton = (label, action) =>
    html`<button class="subtle" onClick=${action} aria-label="${label} ${name}">${label}</button>`;
  if (tournament.state === "finished") return null;
  if (reason === "idle") return createButton("Reinstate", reinstateEntrant);
  return status === "playing" && createButton("Remove", removeEntrant);
}

function EntrantRow({ standing, tournament, isAbsent }) {
  const { name, table, rounds, matches, rank, score, scoreMargin, status } = standing;
  const { rankBy } = tournament.settings;
  const isOpen = tournament.state === "open";
  return html`
    <tr class=${status}>
      <th scope="row"><${PlayerLink} tournamentId=${tournament.id} name=${name} /></th>
      ${!hasMatches(tournament) && html`<td class="secondary">${table}</td>`}
      ${!isOpen &&
        html`
          <td class="secondary">${formatNumber(matches ?? rounds)}</td>
          <td class="secondary">${rank ?? "–"}</td>
          <td class="score">
            ${formatScore(rankBy, score)}<small> ${formatMargin(rankBy, scoreMargin)}</small>
          </td>
        `}
      <td class="state">
        ${isOpen
          ? html`<${ConnectionStatus} isConnected=${!isAbsent} />`
          : html`<${PlayerStatus} standing=${standing} isAbsent=${isAbsent} />`}
      </td>
      <td><${EntrantButton} standing=${standing} tournament=${tournament} /></td>
    </tr>
  `;
}

const HeaderRow = ({ tournament }) => html`
  <tr>
    <th class="player-name">Player</th>
    ${!hasMatches(tournament) && html`<th class="secondary">Table</th>`}
    ${tournament.state !== "open" &&
      html`
        <th class="secondary">${hasMatches(tournament) ? "Played" : "Rounds"}</th>
        <th class="secondary">Rank</th>
        <th class="score">Score</th>
      `}
    <th class="state">Status</th>
    <th class="action"><span class="visually-hidden">Action</span></th>
  </tr>
`;

export function renderEntrants({ tournament, standings, absent }) {
  const absentNames = new Set(absent);
  const connected = ` · ${formatNumber(standings.length - absent.length)} connected`;
  $("#bots").hidden = tournament.state !== "open";
  renderInto(
    "#entrants-count",
    formatCount(standings.length, "player") + (tournament.state === "finished" ? "" : connected),
  );
  renderInto(".entrants thead", html`<${HeaderRow} tournament=${tournament} />`);
  // Not sorted by rank, so that the buttons do not move during play.
  renderPlayerList(
    standings.toSorted((a, b) => a.table - b.table || compareNames(a, b)),
    (standing) => html`
      <${EntrantRow} key=${standing.name} standing=${standing} tournament=${tournament}
        isAbsent=${absentNames.has(standing.name)} />
    `,
  );
}
