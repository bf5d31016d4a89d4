// An entrant's matches in a league or a ladder, and their record against each opponent.

import { html, joinClasses } from "../dom.js";
import { formatNumber, formatPercent, getSignClass } from "../format.js";
import { pagePaths } from "../paths.js";
import { EmptyState, PlayerName } from "./labels.js";
import { PlayerLink } from "./links.js";

/** The label and the class of a match's result for the player in `seat`. */
function describeOutcome(state, seat) {
  if (seat.substitute) return ["Forfeit", "negative"];
  if (state !== "finished") return [state === "void" ? "Void" : "In play", "muted"];
  if (!seat.winShare) return [seat.reason ? `Lost, ${seat.reason}` : "Lost", "muted"];
  return [seat.winShare === 1 ? "Won" : "Shared", "positive"];
}

function Match({ match: { table, state, seats }, tournamentId, ownName }) {
  const ownSeat = seats.find(({ name, forfeitedBy }) => (forfeitedBy ?? name) === ownName);
  const [outcome, outcomeClass] = describeOutcome(state, ownSeat);
  const createSeat = (seat) => html`
    <li class=${joinClasses(seat === ownSeat && "own", seat.winShare > 0 && "won")}>
      <${PlayerName} name=${seat.name} />
      <b>${formatNumber(seat.chips)}</b>
    </li>
  `;
  return html`
    <li class="match">
      <div>
        <a href=${pagePaths.table(tournamentId, table)}>Match ${table}</a>
        <b class=${outcomeClass}>${outcome}</b>
      </div>
      <ul>${seats.toSorted((a, b) => b.chips - a.chips).map(createSeat)}</ul>
      ${seats.some(({ rounds }) => rounds > 0) &&
        html`<a class="button subtle" href=${pagePaths.round(tournamentId, table, 1)}
          aria-label="Replay match ${table}">Replay</a>`}
    </li>
  `;
}

export function MatchList({ matches, ...props }) {
  if (!matches.length) return html`<${EmptyState}>No match has started yet.<//>`;
  const createItem = (match) => html`<${Match} key=${match.table} match=${match} ...${props} />`;
  return html`<ol>${matches.map(createItem)}</ol>`;
}

export function OpponentRecords({ opponents, tournamentId }) {
  if (!opponents.length) return html`<${EmptyState}>No match has finished yet.<//>`;
  const createRow = ({ name, matches, wins, losses }) => html`
    <tr key=${name}>
      <th scope="row"><${PlayerLink} tournamentId=${tournamentId} name=${name} /></th>
      <td>${formatNumber(matches)}</td>
      <td class=${getSignClass(wins - losses)}>${formatNumber(wins)} – ${formatNumber(losses)}</td>
      <td class="muted">${formatPercent(wins / matches)}</td>
    </tr>
  `;
  return html`
    <table class="opponents">
      <thead>
        <tr>
          <th class="player-name">Opponent</th><th>Met</th>
          <th class="wins" title="This player's wins, then the opponent's">Wins</th><th>Won</th>
        </tr>
      </thead>
      <tbody>${opponents.map(createRow)}</tbody>
    </table>
  `;
}
